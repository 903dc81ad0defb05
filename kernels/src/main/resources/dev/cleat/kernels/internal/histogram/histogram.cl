// A histogram with privatized counters where they fit, and with global atomics otherwise.
//   HAS_RANGE        The values are of type REAL, and bin_index.h finds their bins. Otherwise they
//                    are bin indices, which the pipeline has checked.
//   LOCAL_BIN_COUNT  If it is not 0, a group counts in local memory, and adds its counts to the
//                    result at the end.
//   ROW_PER_SPAN     Each span counts in its own row of `counts`, which the host then sums.
//   NEEDS_CARRY      A count may exceed 32 bits.
// A private histogram has an extra bin at its end, for the values outside the range.
#include "bin_index.h"

#define IN_ORDER 0
#define IS_PRIVATIZED (LOCAL_BIN_COUNT + ROW_PER_SPAN > 0)

typedef struct { REAL low, high, bin_width, scale, edge_tolerance; } bin_range_t;
#if ROW_PER_SPAN
typedef global uint* private_counts_t;
#else
typedef local uint* private_counts_t;
#endif
typedef struct {
  private_counts_t private_counts;
  global uint* global_counts;
  ulong bin_count;
  bin_range_t range;
} state_t;

// OpenCL 1.2 has no 64-bit atomics, so a count is two words. Without NEEDS_CARRY the atomic's
// result is unused, and a GPU does not wait for it.
INLINE void add_to_global_count(global uint* counts, ulong bin, uint amount) {
  if (!NEEDS_CARRY) {
    atomic_add(&counts[2 * bin], amount);
  } else if (atomic_add(&counts[2 * bin], amount) + amount < amount) {
    atomic_inc(&counts[2 * bin + 1]);
  }
}

// Returns the bin of a value, or bin_count if it is outside the range.
INLINE ulong get_bin_index(const state_t* state, value_t value) {
#if HAS_RANGE
  bin_range_t range = state->range;
  long bin = CONCAT(find_bin_, REAL)(value, range.low, range.high, state->bin_count,
                                     range.bin_width, range.scale, range.edge_tolerance,
                                     EDGE_BYTES);
  // The upper end of the range belongs to the last bin.
  return bin < 0 ? state->bin_count : min((ulong)bin, state->bin_count - 1);
#else
  return value;
#endif
}

INLINE void visit_element(const operands_t* operands, state_t* state, int slot, inputs_t inputs,
                          bool is_selected, value_t value, uint* fault) {
  ulong bin = get_bin_index(state, value);
  if (!is_selected | (HAS_RANGE & (bin == state->bin_count))) {
    return;
  } else if (!IS_PRIVATIZED) {
    add_to_global_count(state->global_counts, bin, 1);
  } else if (CPU_VARIANT) {
    state->private_counts[bin]++;
  } else {
    atomic_inc(&state->private_counts[bin]);
  }
}

#include "../fusion/span_loop.h"

#if CPU_VARIANT && HAS_RANGE && IS_PRIVATIZED
#define LANE_COUNT 16
#define VECTOR(type) CONCAT(type, LANE_COUNT)

// Bins 16 values with vector arithmetic, and calls get_bin_index only for those near an edge.
INLINE void count_value_vector(state_t* state, const REAL* values) {
  bin_range_t range = state->range;
  // Positions start at 1 here. NaNs and values outside the range are clamped to the middle of the
  // bin before the first or after the last. The unsigned min below maps both to the extra bin.
  VECTOR(REAL) position = (vload16(0, values) - range.low) * range.scale + 1,
               max_position = state->bin_count + (REAL)1.5f;
  position = position > (REAL)0.5f ? position : (REAL)0.5f;
  position = position < max_position ? position : max_position;
  int16 truncated = convert_int16(position);
  VECTOR(REAL) center_distance =
      fabs(position - CONCAT(convert_, VECTOR(REAL))(truncated) - (REAL)0.5f);
  int16 near_edge = convert_int16(center_distance >= (REAL)0.5f - range.edge_tolerance);
  uint16 extra_bin = (uint)state->bin_count;
  union { uint16 vector; uint lanes[LANE_COUNT]; } bins = {
      min(as_uint16(truncated - 1), extra_bin)};
  int8 near_edge8 = near_edge.lo | near_edge.hi;
  long2 near_edge2 = as_long2(near_edge8.lo | near_edge8.hi);
  if ((near_edge2.x | near_edge2.y) != 0) {
    union { int16 vector; int lanes[LANE_COUNT]; } needs_exact_bin = {near_edge};
    for (uint k = 0; k < LANE_COUNT; k++) {
      bins.lanes[k] = needs_exact_bin.lanes[k] ? get_bin_index(state, values[k]) : bins.lanes[k];
    }
  }
  UNROLL for (uint k = 0; k < LANE_COUNT; k++) state->private_counts[bins.lanes[k]]++;
}

// The vectorized replacement for process_span. An element that a filter rejects becomes NaN.
INLINE uint count_span(const operands_t* operands, ulong span_length, state_t* state) {
  ulong i = get_span_start(span_length), end = get_span_end(span_length, operands->length);
  uint max_fault = 0;
  for (; i + LANE_COUNT <= end; i += LANE_COUNT) {
    REAL values[LANE_COUNT];
    UNROLL for (uint k = 0; k < LANE_COUNT; k++) {
      uint fault = 0;
      value_t value = 0;
      values[k] = apply_steps(operands, load_inputs(operands, i + k), &value, &fault) ? value : NAN;
      max_fault = max(max_fault, fault);
    }
    count_value_vector(state, values);
  }
  for (; i < end; i++) {
    max_fault = max(max_fault, process_element(operands, load_inputs(operands, i), state, 0));
  }
  return max_fault;
}
#else
#define count_span process_span
#endif

KERNEL histogram_spans(PIPELINE_PARAMETERS, ulong span_length, ulong bin_count, REAL low, REAL high,
                       REAL bin_width, REAL scale, REAL edge_tolerance, global void* counts,
                       FAULT_PARAMETERS) {
#if ROW_PER_SPAN
  private_counts_t private_counts = (private_counts_t)counts + get_group_id(0) * (bin_count + 1);
#else
  local uint private_counts[LOCAL_BIN_COUNT + 1];
#endif
  const operands_t operands = OPERANDS_INITIALIZER;
  state_t state = {
      private_counts, counts, bin_count, {low, high, bin_width, scale, edge_tolerance}};
  uint private_bin_count = IS_PRIVATIZED ? bin_count : 0;
  for (uint bin = LOCAL_ID; bin <= private_bin_count; bin += GROUP_SIZE) {
    private_counts[bin] = 0;
  }
  LOCAL_BARRIER();
  report_fault(fault_flags, nonce, count_span(&operands, span_length, &state));
  LOCAL_BARRIER();
  for (uint bin = LOCAL_ID; bin < (ROW_PER_SPAN ? 0 : private_bin_count); bin += GROUP_SIZE) {
    if (private_counts[bin] != 0) {
      add_to_global_count(counts, bin, private_counts[bin]);
    }
  }
}
