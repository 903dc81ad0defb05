// The product on the tensor cores of NVIDIA Hopper GPUs, through wgmma. tensor_cores.h has the
// operand layout.
//
// The kernel is persistent: one work-group stays on each multiprocessor and computes a sequence of
// 192 x 256 tiles. Each of its three warpgroups accumulates 64 rows in 128 registers per work-item,
// which fills the register file. The tensor cores read both operands from a ring buffer in shared
// memory, which bulk copies (TMA) fill six steps ahead, also across tiles. No barrier stops the
// whole work-group, so the warpgroups drift apart, and two keep the tensor cores busy while the
// third stores its rows.
//
// Work-groups claim their next tile task from an atomic counter. With a static assignment, the
// faster multiprocessors would run ahead until they no longer share operands with the slower ones
// in the L2 cache.
#include "tensor_cores.h"

#define STAGE_COUNT 8
// A stage is refilled this many steps after its use, by when the slowest warpgroup has probably
// released it.
#define REFILL_LAG 2
// The band height for swizzle_tile, in tiles.
#define SWIZZLE_HEIGHT 12

#define A_BYTES (TILE_ROWS * STEP_BITS / 8)
#define B_BYTES (TILE_COLUMNS * STEP_BITS / 8)
#define STAGE_BYTES (A_BYTES + B_BYTES)
#define CONSUMER_WARP_COUNT (TILE_GROUP_SIZE / WARP_SIZE)
#include "dev/cleat/kernels/internal/device/hopper.h"

// The state of the producer, the first warp, which issues all copies. It has `remaining_steps`
// steps of tile task `task_index` left to copy, followed by the task in lane 0's `claimed_task`.
// Claims count from the first task that no work-group starts with.
typedef struct {
  RingCursor ring;
  uint task_index, remaining_steps, claimed_task;
  global const uchar *a, *b;
} ProducerState;

// Starts the copies for the work-group's next step. After the last task it publishes one stage that
// has no data and an out-of-range task index, which ends the main loop.
INLINE ProducerState produce_step(ProducerState producer, global ulong* packed, uint m, uint k,
                                  uint n, uint split_count) {
  if (producer.task_index >= TILE_TASK_COUNT) {
    return producer;
  }
  if (producer.remaining_steps == 0) {
    producer.task_index = broadcast_first_lane(producer.claimed_task) + get_num_groups(0);
    PTX("{ .reg .pred p; setp.eq.u32 p, %2, 0; @p atom.global.add.u32 %0, [%1], 1; }"
        : "+r"(producer.claimed_task)
        : "l"(TASK_COUNTER), "r"((uint)get_local_id(0))
        : "memory");
    TileTask task = get_tile_task(producer.task_index, m, k, n, split_count, SWIZZLE_HEIGHT);
    producer.remaining_steps = task.end_step - task.first_step;
    producer.a = (global const uchar*)(packed + PACKED_B_WORDS) +
                 (task.first_row / TILE_ROWS * STEP_COUNT + task.first_step) * A_BYTES;
    producer.b =
        (global const uchar*)packed + (task.panel * STEP_COUNT + task.first_step) * B_BYTES;
  }
  await_barrier(get_empty_barrier(producer.ring), producer.ring.phase ^ 1);
  PTX("{ .reg .pred one, copies; elect.sync _|one, -1; setp.ne.and.u32 copies, %1, 0, one;"
      "@one st.shared.u32 [%8], %9;"
      "@one mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
      "@copies " BULK_COPY
      " [%2], [%3], %4, [%0];"
      "@copies " BULK_COPY " [%5], [%6], %7, [%0]; }"
      :
      : "r"(get_full_barrier(producer.ring)),
        "r"(producer.task_index < TILE_TASK_COUNT ? STAGE_BYTES : 0),
        "r"(get_stage_address(producer.ring)), "l"(producer.a), "n"(A_BYTES),
        "r"(get_stage_address(producer.ring) + A_BYTES), "l"(producer.b), "n"(B_BYTES),
        "r"(get_task_slot(producer.ring)), "r"(producer.task_index)
      : "memory");
  producer.a += A_BYTES;
  producer.b += B_BYTES;
  producer.remaining_steps--;
  producer.ring = advance_stage(producer.ring);
  return producer;
}

INLINE uint await_task_index(RingCursor ring) {
  uint index;
  await_barrier(get_full_barrier(ring), ring.phase);
  PTX("ld.shared.u32 %0, [%1];" : "=r"(index) : "r"(get_task_slot(ring)) : "memory");
  return broadcast_first_lane(index);
}

// Returns the descriptor for 256 bits of k of a panel of `vector_count` vectors.
INLINE ulong describe_panel(uint address, uint vector_count) {
  return make_matrix_descriptor(address, vector_count * CHUNK_BYTES, 8 * CHUNK_BYTES);
}

#define COUNTS OPERANDS_128("+r", counts)

// Issues one asynchronous wgmma. Without `accumulate`, the counts start from zero.
INLINE void start_multiply(uint counts[128], ulong a, ulong b, uint accumulate) {
  PTX(HOPPER_ONLY
      "{ .reg .pred keep; setp.ne.u32 keep, %130, 0;"
      " wgmma.mma_async.sync.aligned.m64n256k256.s32.b1.b1.and.popc {" REFERENCES_128
      "}, %128, %129, keep; }"
      : COUNTS
      : "l"(a), "l"(b), "r"(accumulate));
}

kernel __attribute__((reqd_work_group_size(TILE_GROUP_SIZE, 1, 1))) void multiply(
    MULTIPLY_PARAMETERS) {
  uint local_id = get_local_id(0);
  uint lane = local_id % WARP_SIZE;
  uint warp = broadcast_first_lane(local_id / WARP_SIZE);
  uint counts[128];
  uint warpgroup_offset = warp / (WARPGROUP_SIZE / WARP_SIZE) * WARPGROUP_ROWS * CHUNK_BYTES;
  RingCursor ring = initialize_ring(local_id);
  ProducerState producer = {ring, 0, 0, get_group_id(0) - get_num_groups(0), 0, 0};
  NO_UNROLL for (int i = 0; i < STAGE_COUNT - REFILL_LAG && warp == 0; i++) {
    producer = produce_step(producer, packed, m, k, n, split_count);
  }

  for (uint index = await_task_index(ring); index < TILE_TASK_COUNT;
       index = await_task_index(ring)) {
    TileTask task = get_tile_task(index, m, k, n, split_count, SWIZZLE_HEIGHT);
    RingCursor previous_stage = ring;
    for (uint step = task.first_step; step < task.end_step; step++) {
      bool is_first_step = step == task.first_step;
      await_barrier(get_full_barrier(ring), ring.phase);
      ulong a = describe_panel(get_stage_address(ring) + warpgroup_offset, TILE_ROWS);
      ulong b = describe_panel(get_stage_address(ring) + A_BYTES, TILE_COLUMNS);
      PTX(HOPPER_ONLY "wgmma.fence.sync.aligned;" : COUNTS::"memory");
      UNROLL for (uint i = 0; i < STEP_BITS / MMA_BITS; i++) {
        start_multiply(counts, a + 2 * i * TILE_ROWS, b + 2 * i * TILE_COLUMNS,
                       i > 0 || !is_first_step);
      }
      PTX(HOPPER_ONLY "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::
              : "memory");
      release_stage(previous_stage, !is_first_step & (lane == 0));
      if (warp == 0) {
        producer = produce_step(producer, packed, m, k, n, split_count);
      }
      previous_stage = ring;
      ring = advance_stage(ring);
    }
    PTX(HOPPER_ONLY "wgmma.wait_group.sync.aligned 0;" : COUNTS::"memory");
    release_stage(previous_stage, lane == 0);

    uint bits[4] = {0};
    UNROLL for (int i = 0; i < 128; i++) bits[i % 4] = shift_in_bit(bits[i % 4], counts[i]);
    UNROLL for (int i = 0; i < 2; i++) {
      uint row = task.first_row + 16 * warp + 8 * i + lane / 4;
      if (row < m) {
        store_in_row(c + c_offset + row * c_stride, task.panel * TILE_WORDS + lane % 4,
                     upsample(bits[2 * i + 1], bits[2 * i]), n, width, store_mode);
      }
    }
  }
}
