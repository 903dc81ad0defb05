// The product of floats on Hopper's tensor cores, which multiply only halves at full speed.
// hopper_panels.h has the pipeline, and hopper_wgmma.h the layout.
//
// Each vector is scaled by a power of two, so that its largest magnitude is just below 2^15. Each
// element is then split into the nearest half, `high`, and the half nearest to the rest, `low`. The
// product is high * high + high * low + low * high. Tensor cores truncate as they accumulate, so
// they sum only one step, with the small terms first. Ordinary additions sum the steps.
//
// The split has a relative error of at most 2^-23, except in tiny elements, whose low part is
// subnormal. `multiply` bounds their effect on each element of c. If it could exceed 2^-22 of the
// sum of the terms' magnitudes, or if a vector is not finite, or if the result could leave the
// range of normal floats, it flags the tile. The portable kernel then recomputes flagged tiles.
#define BITS uint
#include "hopper_wgmma.h"

#define LOW_PART_OFFSET (PANEL_BYTES / 2)
#define MANTISSA_BITS 23
#define EXPONENT_BIAS 127
#define MIN_EXPONENT (-126)
// The exponent of a scaled vector's largest element.
#define SCALED_EXPONENT 14
// With a larger scale, 2^31 scaled products, each less than 2^30, could overflow.
#define MAX_RESULT_EXPONENT 66
#define NON_FINITE_EXPONENT 1000

// A nonzero scaled element below this is tiny.
#define TINY_LIMIT 0x1p-2f
// A tiny element has an error of 2^-25, and a factor below 2^15. That is 2^-22 of this magnitude.
#define MAGNITUDE_PER_TINY 0x1p12f
// A scaled element from this on is large. Counts of them bound the terms' magnitudes from below.
#define LARGE_LIMIT 0x1p7f

typedef struct __attribute__((aligned(16))) {
  uint max_magnitude_bits, large_count, tiny_count, padding;
} VectorStatistics;

// Returns the exponent of the power of two by which a vector is divided.
INLINE int get_scale_exponent(uint max_magnitude_bits) {
  int exponent = (int)(max_magnitude_bits >> MANTISSA_BITS) - EXPONENT_BIAS - SCALED_EXPONENT;
  return max_magnitude_bits == 0                   ? 0
         : max_magnitude_bits >= as_uint(INFINITY) ? NON_FINITE_EXPONENT
                                                   : max(exponent, MIN_EXPONENT);
}

INLINE float get_power_of_two(int exponent) {
  return as_float((uint)(exponent + EXPONENT_BIAS) << MANTISSA_BITS);
}

INLINE float2 convert_from_half_pair(uint pair) {
  float low, high;
  __asm__("{ .reg .b16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y; }"
          : "=f"(low), "=f"(high)
          : "r"(pair));
  return (float2)(low, high);
}

#define ITEM_STATISTICS \
  ((global VectorStatistics*)statistics + block.panel * PANEL_VECTORS + get_item_vector(block))

// Finds each vector's largest magnitude. `statistics` starts as zeros.
kernel GROUP_SIZE_IS(PACK_GROUP_SIZE) void find_maxima(PANEL_PARAMETERS, global uint* statistics) {
  Block block = get_block(PANEL_ARGUMENTS);
  uint8 chunks[CHUNKS_PER_ITEM], maxima = 0;
  load_chunks(block, chunks);
  UNROLL for (int i = 0; i < CHUNKS_PER_ITEM; i++) maxima = max(maxima, chunks[i] & INT_MAX);
  uint4 quad = max(maxima.lo, maxima.hi);
  atomic_max(&ITEM_STATISTICS->max_magnitude_bits, max(max(quad.x, quad.y), max(quad.z, quad.w)));
}

// Writes the high parts of a block followed by its low parts, and counts its elements.
kernel GROUP_SIZE_IS(PACK_GROUP_SIZE) void pack(PANEL_PARAMETERS, global uchar* restrict packed,
                                                global uint* statistics) {
  Block block = get_block(PANEL_ARGUMENTS);
  float scale = get_power_of_two(-get_scale_exponent(ITEM_STATISTICS->max_magnitude_bits));
  uint8 chunks[CHUNKS_PER_ITEM];
  load_chunks(block, chunks);
  global uint4* target = (global uint4*)(packed + BLOCK_OFFSET(block.panel, block.step));
  uint large_count = 0, tiny_count = 0;
  UNROLL for (int i = 0; i < CHUNKS_PER_ITEM; i++) {
    float8 chunk = as_float8(chunks[i]);
    float2 pairs[4] = {chunk.s01, chunk.s23, chunk.s45, chunk.s67};
    uint high[4], low[4];
    UNROLL for (int j = 0; j < 4; j++) {
      float2 scaled = pairs[j] * scale;
      high[j] = convert_to_half_pair(scaled.x, scaled.y);
      float2 rest = scaled - convert_from_half_pair(high[j]);
      low[j] = convert_to_half_pair(rest.x, rest.y);
      large_count += (fabs(scaled.x) >= LARGE_LIMIT) + (fabs(scaled.y) >= LARGE_LIMIT);
      tiny_count += ((fabs(scaled.x) < TINY_LIMIT) & (pairs[j].x != 0)) +
                    ((fabs(scaled.y) < TINY_LIMIT) & (pairs[j].y != 0));
    }
    uint index = get_packed_index(block, i);
    target[index] = (uint4)(high[0], high[1], high[2], high[3]);
    target[index + LOW_PART_OFFSET / 16] = (uint4)(low[0], low[1], low[2], low[3]);
  }
  atomic_add(&ITEM_STATISTICS->large_count, large_count);
  if (tiny_count != 0) {
    atomic_add(&ITEM_STATISTICS->tiny_count, tiny_count);
  }
}

#define STEP_SUMS OPERANDS_64("+f", step_sums, 0)

// Issues the asynchronous wgmmas for one step of two parts. The first step sums start from zero.
INLINE void start_multiply(float step_sums[64], uint a_address, uint b_address, bool is_first) {
  UNROLL for (uint i = 0; i < STEP_DEPTH / WGMMA_DEPTH; i++) {
    PTX(HOPPER_ONLY "{ .reg .pred keep; setp.ne.u32 keep, %66, 0;"
                    " wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {" REFERENCES_64
                    "}, %64, %65, keep, 1, 1, 0, 0; }"
        : STEP_SUMS
        : "l"(describe_block(a_address) + i * DESCRIPTOR_STEP),
          "l"(describe_block(b_address) + i * DESCRIPTOR_STEP), "r"((uint)(i > 0 || !is_first)));
  }
}

// Returns an element of c from its scaled sum, and sets `*is_unreliable` if it must be recomputed.
INLINE float unscale_sum(float sum, VectorStatistics row, VectorStatistics column, int depth,
                         bool* is_unreliable) {
  int exponent =
      get_scale_exponent(row.max_magnitude_bits) + get_scale_exponent(column.max_magnitude_bits);
  // At least this many terms have two large factors.
  int large_term_count = (int)(row.large_count + column.large_count) - depth;
  float min_magnitude = fmax(fabs(sum), large_term_count * (LARGE_LIMIT * LARGE_LIMIT));
  // A vector of zeros, such as the padding, makes the sum exact unless the other is not finite.
  bool has_terms = min(row.max_magnitude_bits, column.max_magnitude_bits) != 0;
  *is_unreliable |=
      (exponent < MIN_EXPONENT) | (exponent > MAX_RESULT_EXPONENT) |
      (has_terms & ((row.tiny_count + column.tiny_count) * MAGNITUDE_PER_TINY > min_magnitude));
  return sum * get_power_of_two(exponent);
}

kernel GROUP_SIZE_IS(MULTIPLY_GROUP_SIZE) void multiply(PANEL_PARAMETERS,
                                                        global const uchar* packed,
                                                        global const uint* restrict statistics,
                                                        global uint* restrict tile_flags) {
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
  FOR_EACH_TILE(index) {
    Tile tile = get_tile(PANEL_ARGUMENTS, index);
    uint step_count = broadcast_first_lane(tile.step_count);
    float sums[64] = {0}, step_sums[64];
    NO_UNROLL for (uint step = 0; step < step_count; step++, ring = advance_stage(ring)) {
      await_barrier(get_full_barrier(ring), ring.phase);
      uint rows = get_stage_address(ring) + warpgroup_offset;
      uint columns = get_stage_address(ring) + PANEL_BYTES;
      PTX(HOPPER_ONLY "wgmma.fence.sync.aligned;" : STEP_SUMS::"memory");
      start_multiply(step_sums, rows + LOW_PART_OFFSET, columns, true);
      start_multiply(step_sums, rows, columns + LOW_PART_OFFSET, false);
      start_multiply(step_sums, rows, columns, false);
      PTX(HOPPER_ONLY "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
          : STEP_SUMS::"memory");
      release_stage(ring, lane == 0);
      UNROLL for (int i = 0; i < 64; i++) sums[i] += step_sums[i];
    }

    global const VectorStatistics* vectors = (global const VectorStatistics*)statistics;
    bool is_unreliable = false;
    UNROLL for (int run = 0; run < RUN_COUNT; run++) {
      UNROLL for (int i = 0; i < 2; i++) {
        float values[RUN_LENGTH];
        UNROLL for (int j = 0; j < RUN_LENGTH; j++) {
          values[j] = unscale_sum(sums[SUM_INDEX(i, run, j)],
                                  (vectors + tile.a_panel * PANEL_VECTORS)[TILE_ROW(i)],
                                  (vectors + tile.b_panel * PANEL_VECTORS)[TILE_COLUMN(run) + j],
                                  tile.depth, &is_unreliable);
        }
        store_sums_4(c, tile.c_offset + TILE_ROW(i) * ROW_STRIDE(c) + TILE_COLUMN(run),
                     (float4)(values[0], values[1], values[2], values[3]),
                     TILE_ROW(i) < tile.row_count ? tile.column_count - TILE_COLUMN(run) : 0, true);
      }
    }
    if (is_unreliable) {
      tile_flags[tile.row_major_index] = 1;
    }
  }
}
