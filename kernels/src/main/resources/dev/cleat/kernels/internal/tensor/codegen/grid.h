// The loop skeleton of fused tensor kernels. KernelWriter.java generates their bodies, and
// LaunchGrid.java their arguments. No size is compiled in.
//
// Values are vectors of LANE_COUNT elements along one dimension, the lane dimension. On a CPU they
// are adjacent, and load as a vector. On a GPU they are 2^lane_shift apart, with one work-item for
// each offset, so that loads coalesce at any alignment and all of a work-item's are in flight at
// once. A tile is the elements that those work-items hold together. Lanes and rows beyond the end
// repeat valid ones, so that no load needs a branch.
//
//   rows        the flattened parallel dimensions. A work-item holds ROW_COPY_COUNT at a time.
//   iterations  the loop over one row: its tiles, for each index of the other reduced dimensions.
//               With COLUMN_LAYOUT the lane dimension is parallel, and its tiles count as rows.
//   chunks      ranges of iterations that go to different work-groups. A reduction then stores
//               partial results, which a second launch combines in a fixed order.
#include "dev/cleat/kernels/internal/fusion/common.h"

// Unrolling is only a hint, which a CPU's compiler may decline for a GPU variant.
#pragma clang diagnostic ignored "-Wpass-failed"

// The types of kernel parameters are macros, since Cleat builds a probe to resolve a typedef.
#define index_t INDEX_TYPE
typedef CONCAT(INDEX_TYPE, LANE_COUNT) lanes_t;
typedef CONCAT(int, LANE_COUNT) mask_t;
#define TO_MASK CONCAT(convert_int, LANE_COUNT)

// A divisor with its multiplier, after Granlund and Montgomery. See LaunchGrid.encodeDivisor.
#define divisor_t ulong
#if HAS_64_BIT_INDICES
INLINE index_t get_divisor(divisor_t divisor) { return (index_t)divisor; }
INLINE index_t divide_index(index_t index, divisor_t divisor) { return (index_t)(index / divisor); }
#else
INLINE index_t get_divisor(divisor_t divisor) { return (index_t)(divisor >> 32); }
INLINE index_t divide_index(index_t index, divisor_t divisor) {
  uint shift = 32 - clz((uint)get_divisor(divisor) - 1);
  return (index_t)((mul_hi((uint)index, (uint)divisor) + (uint)index) >> shift);
}
#endif

// Returns the innermost coordinate of a flattened index, and leaves the others in *index.
INLINE index_t pop_coordinate(index_t* index, divisor_t extent) {
  index_t quotient = divide_index(*index, extent);
  index_t coordinate = *index - quotient * get_divisor(extent);
  *index = quotient;
  return coordinate;
}

// Whether a float is a power of two whose reciprocal is normal too.
INLINE bool has_exact_reciprocal(float value) {
  uint magnitude = as_uint(value) & 0x7FFFFFFF;
  return (magnitude & 0x7FFFFF) == 0 && magnitude >= 0x800000 && magnitude < 0x7F000000;
}

#define GRID_PARAMETERS                                                                     \
  index_t first_group, int lane_shift, int step_shift, index_t rows_per_group,              \
      index_t row_count, divisor_t chunk_count, index_t chunk_length, index_t iteration_count, \
      divisor_t tile_count, index_t lane_extent
#define PARTIALS_PARAMETERS global ulong *partials, long field_length, index_t partial_count

#if CPU_VARIANT
#define LANE_SHIFT 0
#define ITERATION_SHIFT 0
#else
#define LANE_SHIFT lane_shift
#define ITERATION_SHIFT step_shift
#endif
#define LANE_STEP (1 << LANE_SHIFT)
#define TEAM_SIZE (1 << TEAM_SHIFT)

// A team is the work-items that share a row's reductions. Their local IDs are TEAM_STRIDE apart.
#if COLUMN_LAYOUT
#define TEAM_SHIFT ITERATION_SHIFT
#define TEAM_STRIDE (GROUP_SIZE >> TEAM_SHIFT)
#define TEAM_MEMBER ((int)LOCAL_ID / TEAM_STRIDE)
#define ITERATION_OFFSET TEAM_MEMBER
#define ROW_OFFSET ((int)LOCAL_ID & (TEAM_STRIDE - 1))
#define ROW_STEP TEAM_STRIDE
#else
#define TEAM_SHIFT (LANE_SHIFT + ITERATION_SHIFT)
#define TEAM_STRIDE 1
#define TEAM_MEMBER ((int)LOCAL_ID & (TEAM_SIZE - 1))
#define ITERATION_OFFSET (TEAM_MEMBER >> LANE_SHIFT)
#define ROW_OFFSET ((int)LOCAL_ID >> TEAM_SHIFT)
#define ROW_STEP (GROUP_SIZE >> TEAM_SHIFT)
#endif

#define DECLARE_GRID                                                  \
  index_t row_block = first_group + (index_t)get_group_id(0);         \
  const index_t chunk = pop_coordinate(&row_block, chunk_count);      \
  const index_t first_row = row_block * rows_per_group + ROW_OFFSET;  \
  const index_t iteration_end = min(iteration_count, (chunk + 1) * chunk_length)

// A loop with a separate counter, since a compiler unrolls it only if it knows the trip count.
#define FOR_STEPS(index, first, end, shift)                                                \
  for (index_t index = (first), remaining = ((end) - index + (1 << (shift)) - 1) >> (shift); \
       remaining > 0; remaining--, index += 1 << (shift))
#define FOR_EACH_ITERATION \
  FOR_STEPS(iteration, chunk * chunk_length + ITERATION_OFFSET, iteration_end, ITERATION_SHIFT)

#define GET_ROW(copy) min(row + (copy) * ROW_STEP, row_count - 1)
#define IS_ROW_VALID(copy) (row + (copy) * ROW_STEP < row_count)

#if CPU_VARIANT

#define FOR_EACH_ROW                                                                       \
  for (index_t row = first_row; row < min(first_row + rows_per_group, row_count); \
       row += ROW_COPY_COUNT)

// The last tile moves back to overlap the previous one, so that it is a whole vector too.
#define DECLARE_LANES(tile, offset)                                                             \
  const index_t tile_start = (tile) * LANE_COUNT;                                               \
  const index_t first_lane = max(min(tile_start, lane_extent - LANE_COUNT), (index_t)0);        \
  const lanes_t lanes = min(first_lane + LANE_NUMBERS, (lanes_t)(lane_extent - 1));             \
  const mask_t is_lane_valid = (TO_MASK(LANE_NUMBERS) >= (int)(tile_start - first_lane)) &      \
                               (TO_MASK(LANE_NUMBERS) < (int)min(lane_extent, (index_t)LANE_COUNT))
#define HAS_WHOLE_VECTORS (lane_extent >= LANE_COUNT)

#else

#define FOR_EACH_ROW for (index_t row = first_row, is_first = 1; is_first; is_first = 0)

#define DECLARE_LANES(tile, offset)                                                          \
  const lanes_t unclamped_lanes = ((tile) * LANE_COUNT + LANE_NUMBERS) * LANE_STEP + (offset); \
  const lanes_t lanes = min(unclamped_lanes, (lanes_t)(lane_extent - 1));                    \
  const mask_t is_lane_valid = TO_MASK(unclamped_lanes < lane_extent)

#define DECLARE_SCRATCH(lane_count) \
  local ulong scratch[GROUP_SIZE * (lane_count)] __attribute__((aligned(8 * (lane_count))))

// Defines exchange_<type>, which returns the value of the work-item whose ID differs by a bit.
#define DEFINE_LOCAL_EXCHANGE(name, type)                            \
  INLINE type name(type value, int distance, local ulong* scratch) { \
    local type* slots = (local type*)scratch;                        \
    LOCAL_BARRIER();                                                 \
    slots[LOCAL_ID] = value;                                         \
    LOCAL_BARRIER();                                                 \
    return slots[LOCAL_ID ^ distance];                               \
  }

// FOR_EACH_PARTNER is a butterfly over the team, after which each member has the same result.
#if HAS_WARP_SHUFFLE && !COLUMN_LAYOUT
#define WARP_SIZE 32
#define FOR_EACH_PARTNER \
  UNROLL for (int distance = 1; distance < GROUP_SIZE; distance *= 2) if (distance < TEAM_SIZE)
#define DEFINE_EXCHANGE(type)                                                   \
  DEFINE_LOCAL_EXCHANGE(exchange_between_warps_##type, type)                    \
  INLINE type exchange_##type(type value, int distance, local ulong* scratch) { \
    if (distance >= WARP_SIZE) {                                                \
      return exchange_between_warps_##type(value, distance, scratch);           \
    }                                                                           \
    union { type value; uint words[sizeof(type) / 4]; } bits = {value};         \
    UNROLL for (int i = 0; i < sizeof(type) / 4; i++) {                         \
      asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;"                     \
                   : "+r"(bits.words[i]) : "r"(distance));                      \
    }                                                                           \
    return bits.value;                                                          \
  }
#else
#define FOR_EACH_PARTNER \
  for (int distance = TEAM_STRIDE; distance < TEAM_STRIDE * TEAM_SIZE; distance *= 2)
#define DEFINE_EXCHANGE(type) DEFINE_LOCAL_EXCHANGE(exchange_##type, type)
#endif

#endif

#define FOR_EACH_PARTIAL FOR_STEPS(part, TEAM_MEMBER, partial_count, TEAM_SHIFT)
#define PARTIAL(type, field, part, copy) \
  ((global type*)(partials + (field) * field_length))[(long)(part) * row_count + GET_ROW(copy)]
