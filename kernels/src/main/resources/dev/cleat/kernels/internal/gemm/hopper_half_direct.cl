// The product of halves on Hopper's tensor cores, for operands that need no packing: each has a
// stride of 1, and its other strides and its offset are multiples of 16 bytes. The tiles and the
// ring buffer are those of hopper_panels.h, but a whole warpgroup fills the ring, with cp.async.
//
// A stage consists of boxes of 64 vectors by 64 of k: two of a, and then four of b. A box keeps the
// operand's orientation, which wgmma can transpose. It has 64 lines of eight chunks of 16 bytes.
// Chunk c of line r lies at position c ^ r % 8, so that neither the copies nor the tensor cores
// have bank conflicts.
#define PRODUCER_COUNT WARPGROUP_SIZE
#include "hopper_panels.h"

#define BOX_SIDE 64
#define CHUNK_LENGTH 8
#define CHUNKS_PER_LINE (BOX_SIDE / CHUNK_LENGTH)
#define LINE_BYTES 128
#define BOX_BYTES (BOX_SIDE * LINE_BYTES)
#define LINES_PER_COPY (WARPGROUP_SIZE / CHUNKS_PER_LINE)
#define WGMMA_DEPTH 16
// The bits of a matrix descriptor that select the swizzle of 128-byte lines.
#define SWIZZLE_128_BYTES (1UL << 62)

// Starts this work-item's copies of `box_count` boxes, with zeros beyond the depth. Boxes beyond
// the last vector are skipped, since their sums are never stored.
INLINE void copy_boxes(global const ushort* start, long vector_stride, long depth_stride,
                       int vector_count, int depth, uint address, int box_count) {
  bool is_depth_major = depth_stride == 1;
  long line_stride = is_depth_major ? vector_stride : depth_stride;
  uint line = (uint)get_local_id(0) % WARPGROUP_SIZE / CHUNKS_PER_LINE;
  uint chunk = (uint)get_local_id(0) % CHUNKS_PER_LINE;
  start += line * line_stride + chunk * CHUNK_LENGTH;
  address += line * LINE_BYTES + (chunk ^ line % 8) * 16;
  UNROLL for (int box = 0; box < box_count; box++, vector_count -= BOX_SIDE) {
    if (vector_count > 0) {
      int line_count = (is_depth_major ? vector_count : depth) - (int)line;
      int length = (is_depth_major ? depth : vector_count) - (int)chunk * CHUNK_LENGTH;
      int byte_count = 2 * min(max(length, 0), CHUNK_LENGTH);
      global const ushort* source = start + box * BOX_SIDE * vector_stride;
      UNROLL for (int i = 0; i < BOX_SIDE; i += LINES_PER_COPY) {
        PTX("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address + box * BOX_BYTES +
                                                                  i * LINE_BYTES),
            "l"(source + i * line_stride), "r"(i < line_count ? byte_count : 0)
            : "memory");
      }
    }
  }
}

INLINE void copy_stages(PANEL_PARAMETERS, RingCursor ring) {
  FOR_EACH_TILE(index) {
    Tile tile = get_tile(PANEL_ARGUMENTS, index);
    NO_UNROLL for (int k = 0; k < tile.depth; k += STEP_DEPTH, ring = advance_stage(ring)) {
      await_barrier(get_empty_barrier(ring), ring.phase ^ 1);
      copy_boxes((global const ushort*)a + tile.a_offset + k * COLUMN_STRIDE(a), ROW_STRIDE(a),
                 COLUMN_STRIDE(a), tile.row_count, tile.depth - k, get_stage_address(ring),
                 PANEL_VECTORS / BOX_SIDE);
      copy_boxes((global const ushort*)b + tile.b_offset + k * ROW_STRIDE(b), COLUMN_STRIDE(b),
                 ROW_STRIDE(b), tile.column_count, tile.depth - k,
                 get_stage_address(ring) + PANEL_BYTES, COLUMNS_PER_TILE / BOX_SIDE);
      PTX("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(get_full_barrier(ring))
          : "memory");
    }
  }
  PTX("cp.async.wait_all;" ::: "memory");
}

// Returns the descriptor of part `i` of the depth of consecutive boxes.
INLINE ulong describe_boxes(uint address, uint i, bool is_transposed) {
  address += i * WGMMA_DEPTH * (is_transposed ? LINE_BYTES : 2);
  return make_matrix_descriptor(address, is_transposed ? BOX_BYTES : 16, 8 * LINE_BYTES) |
         SWIZZLE_128_BYTES;
}

#define SUMS OPERANDS_128("+f", sums)

// The main loop for one tile. An operand is transposed if its lines run across its vectors. That is
// an immediate of wgmma, so the loop is a macro.
#define MULTIPLY_TILE(is_a_transposed, is_b_transposed)                                          \
  NO_UNROLL for (uint step = 0; step < step_count; step++) {                                     \
    await_barrier(get_full_barrier(ring), ring.phase);                                           \
    PTX(HOPPER_ONLY "fence.proxy.async.shared::cta; wgmma.fence.sync.aligned;"                   \
        : SUMS::"memory");                                                                       \
    UNROLL for (uint i = 0; i < STEP_DEPTH / WGMMA_DEPTH; i++) {                                 \
      PTX(HOPPER_ONLY "{ .reg .pred keep; setp.ne.u32 keep, %130, 0;"                            \
                      " wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16 {" REFERENCES_128    \
                      "}, %128, %129, keep, 1, 1, " #is_a_transposed ", " #is_b_transposed "; }" \
          : SUMS                                                                                 \
          : "l"(describe_boxes(get_stage_address(ring) + warpgroup_offset, i, is_a_transposed)), \
            "l"(describe_boxes(get_stage_address(ring) + PANEL_BYTES, i, is_b_transposed)),      \
            "r"((uint)(i > 0 || step > 0)));                                                     \
    }                                                                                            \
    PTX(HOPPER_ONLY "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::       \
            : "memory");                                                                         \
    release_stage(previous_stage, (step > 0) & (lane == 0));                                     \
    previous_stage = ring;                                                                       \
    ring = advance_stage(ring);                                                                  \
  }                                                                                              \
  PTX(HOPPER_ONLY "wgmma.wait_group.sync.aligned 0;" : SUMS::"memory");

// A lane has two columns of each eight. Neighbors exchange theirs, so that each has four adjacent
// ones of each 16, and a quad stores a whole sector of 32 bytes. `pairs` has this lane's values for
// the first and the second eight columns, and the result has its values for four adjacent ones.
INLINE uint2 exchange_with_neighbor(uint2 pairs, bool is_odd) {
  uint value = is_odd ? pairs.x : pairs.y;
  PTX("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+r"(value));
  return is_odd ? (uint2)(value, pairs.y) : (uint2)(pairs.x, value);
}

// Stores this lane's sums as halves, in rows of c that are aligned to four elements.
INLINE void store_aligned(global half* c, long row_stride, Tile tile, float sums[128], uint warp,
                          uint lane) {
  int row = 16 * warp + lane / 4, column = lane % 2 * 8 + lane % 4 / 2 * 4;
  UNROLL for (int i = 0; i < 2; i++, row += 8) {
    global uint2* target = (global uint2*)(c + tile.c_offset + row * row_stride + column);
    int count = row < tile.row_count ? tile.column_count - column : 0;
    UNROLL for (int j = 0; j < COLUMNS_PER_TILE / 16; j++) {
      int first = 8 * j + 2 * i;
      uint2 halves =
          exchange_with_neighbor((uint2)(convert_to_half_pair(sums[first], sums[first + 1]),
                                         convert_to_half_pair(sums[first + 4], sums[first + 5])),
                                 lane % 2);
      if (16 * j < count) {
        target[4 * j] = halves;
      }
    }
  }
}

// Stores this lane's sums one by one.
INLINE void store_elements(global void* c, long row_stride, Tile tile, float sums[128], uint warp,
                           uint lane, bool is_split) {
  int row = 16 * warp + lane / 4, column = lane % 4 * 2;
  UNROLL for (int i = 0; i < 2; i++, row += 8) {
    long start = tile.c_offset + row * row_stride + column;
    int count = row < tile.row_count ? tile.column_count - column : 0;
    UNROLL for (int j = 0; j < COLUMNS_PER_TILE / 4; j++) {
      int offset = j / 2 * 8 + j % 2;
      if (offset < count) {
        store_sum(c, start + offset, sums[j / 2 * 4 + 2 * i + j % 2], is_split);
      }
    }
  }
}

kernel GROUP_SIZE_IS(MULTIPLY_GROUP_SIZE) void multiply(PANEL_PARAMETERS) {
  uint local_id = get_local_id(0), lane = local_id % WARP_SIZE;
  uint warp = broadcast_first_lane(local_id / WARP_SIZE);
  RingCursor ring = initialize_ring(local_id);
  if (warp >= CONSUMER_WARP_COUNT) {
    copy_stages(PANEL_ARGUMENTS, ring);
    return;
  }
  uint warpgroup_offset = warp / (WARPGROUP_SIZE / WARP_SIZE) * BOX_BYTES;
  float sums[128];
  FOR_EACH_TILE(index) {
    Tile tile = get_tile(PANEL_ARGUMENTS, index);
    uint step_count = broadcast_first_lane(tile.step_count);
    RingCursor previous_stage = ring;
    if (COLUMN_STRIDE(a) == 1 && ROW_STRIDE(b) == 1) {
      MULTIPLY_TILE(0, 0)
    } else if (COLUMN_STRIDE(a) == 1) {
      MULTIPLY_TILE(0, 1)
    } else if (ROW_STRIDE(b) == 1) {
      MULTIPLY_TILE(1, 0)
    } else {
      MULTIPLY_TILE(1, 1)
    }
    release_stage(previous_stage, lane == 0);
    if (IS_SPLIT) {
      store_elements(c, ROW_STRIDE(c), tile, sums, warp, lane, true);
    } else if (COLUMN_COUNT % 4 == 0) {
      store_aligned(c, ROW_STRIDE(c), tile, sums, warp, lane);
    } else {
      store_elements(c, ROW_STRIDE(c), tile, sums, warp, lane, false);
    }
  }
}
