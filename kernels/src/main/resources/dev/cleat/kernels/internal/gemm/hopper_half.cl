// The product of halves on Hopper's tensor cores. Each of two warpgroups accumulates 64 x 256 of a
// tile in floats. hopper_panels.h has the pipeline, and hopper_wgmma.h the layout.
#define BITS ushort
#include "hopper_wgmma.h"

#define SUMS OPERANDS_128("+f", sums)

kernel GROUP_SIZE_IS(PACK_GROUP_SIZE) void pack(PANEL_PARAMETERS, global uchar* restrict packed) {
  Block block = get_block(PANEL_ARGUMENTS);
  ushort8 chunks[CHUNKS_PER_ITEM];
  load_chunks(block, chunks);
  global uint4* target = (global uint4*)(packed + BLOCK_OFFSET(block.panel, block.step));
  UNROLL for (int i = 0; i < CHUNKS_PER_ITEM; i++) {
    target[get_packed_index(block, i)] = as_uint4(chunks[i]);
  }
}

// Issues one asynchronous wgmma. Without `accumulate`, the sums start from zero.
INLINE void start_multiply(float sums[128], ulong a, ulong b, uint accumulate) {
  PTX(HOPPER_ONLY "{ .reg .pred keep; setp.ne.u32 keep, %130, 0;"
                  " wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {" REFERENCES_128
                  "}, %128, %129, keep, 1, 1, 0, 0; }"
      : SUMS
      : "l"(a), "l"(b), "r"(accumulate));
}

kernel GROUP_SIZE_IS(MULTIPLY_GROUP_SIZE) void multiply(PANEL_PARAMETERS,
                                                        global const uchar* packed) {
  uint local_id = get_local_id(0), lane = local_id % WARP_SIZE;
  uint warp = broadcast_first_lane(local_id / WARP_SIZE);
  RingCursor ring = initialize_ring(local_id);
  if (warp == CONSUMER_WARP_COUNT) {
    if (local_id == PRODUCER_ID) {
      produce_stages(PANEL_ARGUMENTS, packed, ring);
    }
    return;
  }
  uint warpgroup_offset = warp / (WARPGROUP_SIZE / WARP_SIZE) * WARPGROUP_ROWS * VECTOR_BYTES;
  float sums[128];
  FOR_EACH_TILE(index) {
    Tile tile = get_tile(PANEL_ARGUMENTS, index);
    uint step_count = broadcast_first_lane(tile.step_count);
    RingCursor previous_stage = ring;
    NO_UNROLL for (uint step = 0; step < step_count; step++) {
      await_barrier(get_full_barrier(ring), ring.phase);
      ulong rows = describe_block(get_stage_address(ring) + warpgroup_offset);
      ulong columns = describe_block(get_stage_address(ring) + PANEL_BYTES);
      PTX(HOPPER_ONLY "wgmma.fence.sync.aligned;" : SUMS::"memory");
      UNROLL for (uint i = 0; i < STEP_DEPTH / WGMMA_DEPTH; i++) {
        start_multiply(sums, rows + i * DESCRIPTOR_STEP, columns + i * DESCRIPTOR_STEP,
                       i > 0 || step > 0);
      }
      PTX(HOPPER_ONLY "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::
              : "memory");
      release_stage(previous_stage, (step > 0) & (lane == 0));
      previous_stage = ring;
      ring = advance_stage(ring);
    }
    PTX(HOPPER_ONLY "wgmma.wait_group.sync.aligned 0;" : SUMS::"memory");
    release_stage(previous_stage, lane == 0);

    UNROLL for (int i = 0; i < 2; i++) {
      long row_start = tile.c_offset + TILE_ROW(i) * ROW_STRIDE(c);
      int column_count = TILE_ROW(i) < tile.row_count ? tile.column_count : 0;
      UNROLL for (int run = 0; run < RUN_COUNT; run++) {
        long start = row_start + TILE_COLUMN(run);
        int count = column_count - TILE_COLUMN(run);
#define RUN_SUM(j) sums[SUM_INDEX(i, run, j)]
#define RUN_PAIR(j) convert_to_half_pair(RUN_SUM(j), RUN_SUM(j + 1))
        if (!IS_SPLIT && count >= RUN_LENGTH && row_start % RUN_LENGTH == 0) {
          *(global uint4*)((global half*)c + start) =
              (uint4)(RUN_PAIR(0), RUN_PAIR(2), RUN_PAIR(4), RUN_PAIR(6));
        } else {
          UNROLL for (int j = 0; j < RUN_LENGTH; j += 4) {
            store_sums_4(c, start + j,
                         (float4)(RUN_SUM(j), RUN_SUM(j + 1), RUN_SUM(j + 2), RUN_SUM(j + 3)),
                         count - j, IS_SPLIT);
          }
        }
      }
    }
  }
}
