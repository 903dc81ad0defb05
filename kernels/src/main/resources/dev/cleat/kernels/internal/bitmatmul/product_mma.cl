// The product on NVIDIA tensor cores through mma.sync, for compute capability 8.0 and later.
// tensor_cores.h has the operand layout.
//
// Eight warps compute a 128 x 256 tile of c, and each accumulates 64 x 64 of it in 128 registers.
// The main loop is a multistage software pipeline: cp.async keeps two steps of 256 bits in flight
// into a ring buffer in local memory, and each warp loads the fragments of the next step while it
// multiplies those of the current one.
#include "tensor_cores.h"

// A fourth stage would need all 48 KiB of local memory, of which the driver reserves a few bytes.
#define STAGE_COUNT 3
// The period after which both the ring stage and the double-buffered fragments repeat.
#define UNROLLED_STEPS (2 * STAGE_COUNT)
// The band height for swizzle_tile, in tiles.
#define SWIZZLE_HEIGHT 16
#define A_CHUNKS (2 * TILE_ROWS)
#define STAGE_CHUNKS (2 * (TILE_ROWS + TILE_COLUMNS))
#define WARP_TILE_SIZE 64

typedef struct {
  uint a[4][4], b[4][4];
} Fragments;

// A work-item's source pointers for the next step, its target address in the first stage of the
// ring, and the number of steps still to copy.
typedef struct {
  global const uint4 *a, *b;
  uint ring_address;
  int remaining_steps;
} CopyState;

// Starts the asynchronous copy of the next step, if there is one, into a stage.
INLINE CopyState prefetch_step(CopyState copy_state, uint stage) {
  PTX("{ .reg .pred p; setp.gt.s32 p, %3, 0;"
      "@p cp.async.cg.shared.global [%0], [%1], 16;"
      "@p cp.async.cg.shared.global [%0 + %4], [%2], 16;"
      "@p cp.async.cg.shared.global [%0 + %4 + %5], [%2 + %5], 16;"
      "cp.async.commit_group; }"
      :
      : "r"(copy_state.ring_address + stage % STAGE_COUNT * STAGE_CHUNKS * CHUNK_BYTES),
        "l"(copy_state.a), "l"(copy_state.b), "r"(copy_state.remaining_steps),
        "n"(A_CHUNKS * CHUNK_BYTES), "n"(TILE_COLUMNS * CHUNK_BYTES)
      : "memory");
  copy_state.a += A_CHUNKS;
  copy_state.b += 2 * TILE_COLUMNS;
  copy_state.remaining_steps--;
  return copy_state;
}

// Waits until the work-group's copies are complete, except those of the latest `max_pending` steps.
#define AWAIT_COPIES(max_pending)                               \
  PTX("cp.async.wait_group %0;" ::"n"(max_pending) : "memory"); \
  barrier(CLK_LOCAL_MEM_FENCE)

INLINE void load_matrices(private uint* out, uint address) {
  PTX("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
      : "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])
      : "r"(address)
      : "memory");
}

INLINE void load_fragments(private Fragments* out, uint a, uint b, uint step) {
  uint stage = step % STAGE_COUNT * STAGE_CHUNKS * CHUNK_BYTES;
  UNROLL for (int i = 0; i < 4; i++) {
    load_matrices(out->a[i], a + stage + 16 * i * CHUNK_BYTES);
    load_matrices(out->b[i], b + stage + 16 * i * CHUNK_BYTES);
  }
}

// Multiplies two of the warp's four bands of 16 rows, starting at `first_band`.
INLINE void multiply_half(uint counts[4][8][4], private const Fragments* fragments,
                          int first_band) {
  UNROLL for (int i = first_band; i < first_band + 2; i++) {
    UNROLL for (int j = 0; j < 8; j++) {
      private uint* sum = counts[i][j];
      PTX("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc"
          " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])
          : "r"(fragments->a[i][0]), "r"(fragments->a[i][1]), "r"(fragments->a[i][2]),
            "r"(fragments->a[i][3]), "r"(fragments->b[j / 2][j % 2 * 2]),
            "r"(fragments->b[j / 2][j % 2 * 2 + 1]));
    }
  }
}

kernel __attribute__((reqd_work_group_size(TILE_GROUP_SIZE, 1, 1))) void multiply(
    MULTIPLY_PARAMETERS) {
  local uint4 stages[STAGE_COUNT * STAGE_CHUNKS] __attribute__((aligned(128)));
  uint local_id = get_local_id(0), lane = local_id % WARP_SIZE, ring_address = (uint)(size_t)stages;
  uint warp_row = local_id / WARP_SIZE / 4 * WARP_TILE_SIZE, warp_column = local_id / WARP_SIZE % 4;
  TileTask task = get_tile_task(get_group_id(0), m, k, n, split_count, SWIZZLE_HEIGHT);
  CopyState copy_state = {
      (global const uint4*)(packed + PACKED_B_WORDS) + task.first_row * CHUNK_COUNT +
          task.first_step * A_CHUNKS + local_id,
      (global const uint4*)packed +
          (task.panel * CHUNK_COUNT + 2 * task.first_step) * TILE_COLUMNS + local_id,
      pin_to_register(ring_address + local_id * CHUNK_BYTES), task.end_step - task.first_step};
  uint a_address =
      pin_to_register(ring_address + (lane / 16 * TILE_ROWS + warp_row + lane % 16) * CHUNK_BYTES);
  uint b_address =
      pin_to_register(ring_address + (A_CHUNKS + lane / 8 % 2 * TILE_COLUMNS +
                                      warp_column * WARP_TILE_SIZE + lane / 16 * 8 + lane % 8) *
                                         CHUNK_BYTES);

  uint counts[4][8][4] = {{{0}}};
  Fragments fragments[2];
  UNROLL for (uint stage = 0; stage < STAGE_COUNT; stage++) {
    copy_state = prefetch_step(copy_state, stage);
  }
  AWAIT_COPIES(STAGE_COUNT - 1);
  load_fragments(&fragments[0], a_address, b_address, 0);
  while (copy_state.remaining_steps > -STAGE_COUNT) {
    UNROLL for (uint i = 0; i < UNROLLED_STEPS; i++) {
      if (copy_state.remaining_steps > -STAGE_COUNT) {
        multiply_half(counts, &fragments[i % 2], 0);
        AWAIT_COPIES(STAGE_COUNT - 2);
        load_fragments(&fragments[1 - i % 2], a_address, b_address, i + 1);
        copy_state = prefetch_step(copy_state, i);
        multiply_half(counts, &fragments[i % 2], 2);
      }
    }
  }

  // Each warp holds one byte of every 32 bits of its rows, so the words are assembled in the ring's
  // local memory.
  barrier(CLK_LOCAL_MEM_FENCE);
  local uchar* bytes = (local uchar*)stages;
  UNROLL for (int i = 0; i < 4; i++) {
    UNROLL for (int element = 0; element < 4; element++) {
      uint bits = 0, row = warp_row + 16 * i + element / 2 * 8 + lane / 4;
      UNROLL for (int j = 0; j < 8; j++) bits = shift_in_bit(bits, counts[i][j][element]);
      bytes[row * TILE_WORDS * 8 + lane % 4 * 8 + element % 2 * 4 + warp_column] = bits >> 24;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint word = local_id; word < TILE_ROWS * TILE_WORDS; word += TILE_GROUP_SIZE) {
    uint row = task.first_row + word / TILE_WORDS;
    if (row < m) {
      store_in_row(c + c_offset + row * c_stride, task.panel * TILE_WORDS + word % TILE_WORDS,
                   ((local ulong*)stages)[word], n, width, store_mode);
    }
  }
}
