// The product of doubles on Hopper's tensor cores, through mma.sync. hopper_panels.h has the
// pipeline.
//
// Each of eight warps accumulates 64 x 32 of a 128 x 128 tile in 128 registers. A packed block is a
// sequence of fragments of 16 vectors by 4 of k, in which each lane's two values are adjacent. So a
// warp loads a fragment with one instruction and without bank conflicts.
#include "hopper_panels.h"

#define FRAGMENT_VECTORS 16
#define FRAGMENT_DEPTH 4
#define FRAGMENT_BYTES (WARP_SIZE * 16)
#define FRAGMENTS_PER_PANEL (PANEL_VECTORS / FRAGMENT_VECTORS)
// A warp's share of the tile, in fragments.
#define WARP_HEIGHT 4
#define WARP_WIDTH 2
#define WARPS_ACROSS (FRAGMENTS_PER_PANEL / WARP_WIDTH)

kernel GROUP_SIZE_IS(PACK_GROUP_SIZE) void pack(PANEL_PARAMETERS, global uchar* restrict packed) {
  Block block = get_block(PANEL_ARGUMENTS);
  uint local_id = get_local_id(0), lane = local_id % WARP_SIZE;
  int vector = local_id / WARP_SIZE * FRAGMENT_VECTORS + lane / 4;
  double2 pairs[STEP_DEPTH / FRAGMENT_DEPTH];
  UNROLL for (int i = 0; i < STEP_DEPTH / FRAGMENT_DEPTH; i++) {
    int k = i * FRAGMENT_DEPTH + lane % 4;
    global const double* source =
        block.start + vector * block.vector_stride + k * block.depth_stride;
    int count = k < block.depth ? block.vector_count - vector : 0;
    pairs[i] =
        (double2)(count > 0 ? source[0] : 0, count > 8 ? source[8 * block.vector_stride] : 0);
  }
  global double2* target = (global double2*)(packed + BLOCK_OFFSET(block.panel, block.step));
  UNROLL for (int i = 0; i < STEP_DEPTH / FRAGMENT_DEPTH; i++) {
    target[i * PACK_GROUP_SIZE + local_id] = pairs[i];
  }
}

INLINE double2 load_fragment(uint address) {
  double low, high;
  PTX("ld.shared.v2.f64 {%0, %1}, [%2];" : "=d"(low), "=d"(high) : "r"(address) : "memory");
  return (double2)(low, high);
}

// Adds the product of 16 x 4 and 4 x 8 values to the sums of two rows by two columns.
INLINE void multiply_fragments(double sums[4], double2 rows, double column) {
  PTX("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6},"
      " {%0,%1,%2,%3};"
      : OPERANDS_4("+d", sums, 0)
      : "d"(rows.x), "d"(rows.y), "d"(column));
}

INLINE void store_pair(global double* c, long index, double2 pair, int count) {
  if (count >= 2 && index % 2 == 0) {
    *(global double2*)(c + index) = pair;
    return;
  }
  if (count > 0) {
    c[index] = pair.x;
  }
  if (count > 1) {
    c[index + 1] = pair.y;
  }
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
  uint first_a = warp / WARPS_ACROSS * WARP_HEIGHT, first_b = warp % WARPS_ACROSS * WARP_WIDTH;
  FOR_EACH_TILE(index) {
    Tile tile = get_tile(PANEL_ARGUMENTS, index);
    double sums[WARP_HEIGHT][2 * WARP_WIDTH][4] = {0};
    NO_UNROLL for (uint step = 0; step < tile.step_count; step++, ring = advance_stage(ring)) {
      await_barrier(get_full_barrier(ring), ring.phase);
      uint lane_address = get_stage_address(ring) + lane * 16;
      uint a_address = pin_to_register(lane_address + first_a * FRAGMENT_BYTES);
      uint b_address = pin_to_register(lane_address + PANEL_BYTES + first_b * FRAGMENT_BYTES);
      UNROLL for (int k = 0; k < STEP_DEPTH / FRAGMENT_DEPTH; k++) {
        double2 columns[WARP_WIDTH];
        UNROLL for (int j = 0; j < WARP_WIDTH; j++) {
          columns[j] = load_fragment(b_address + (k * FRAGMENTS_PER_PANEL + j) * FRAGMENT_BYTES);
        }
        UNROLL for (int i = 0; i < WARP_HEIGHT; i++) {
          double2 rows = load_fragment(a_address + (k * FRAGMENTS_PER_PANEL + i) * FRAGMENT_BYTES);
          UNROLL for (int j = 0; j < WARP_WIDTH; j++) {
            multiply_fragments(sums[i][2 * j], rows, columns[j].x);
            multiply_fragments(sums[i][2 * j + 1], rows, columns[j].y);
          }
        }
      }
      release_stage(ring, lane == 0);
    }
    UNROLL for (int i = 0; i < 2 * WARP_HEIGHT; i++) {
      int row = first_a * FRAGMENT_VECTORS + 8 * i + lane / 4;
      UNROLL for (int j = 0; j < 2 * WARP_WIDTH; j++) {
        int column = first_b * FRAGMENT_VECTORS + 8 * j + lane % 4 * 2;
        store_pair(c, tile.c_offset + row * ROW_STRIDE(c) + column,
                   (double2)(sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]),
                   row < tile.row_count ? tile.column_count - column : 0);
      }
    }
  }
}
