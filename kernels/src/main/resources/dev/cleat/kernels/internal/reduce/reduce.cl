// A two-level reduction. In reduce_spans each group reduces its span to a partial, and
// reduce_partials then combines those in order. No atomic decides the order of two additions, so a
// floating-point sum is reproducible.
//
// With SCAN_PARTIALS, reduce_partials also replaces each partial by its exclusive prefix. That is
// the first phase of the reduce-then-scan in scan.cl.
#include "../fusion/group_scan.h"
#include "partials.h"

// Independent accumulators, which a CPU keeps in the lanes of its vectors.
#define LANE_COUNT (CPU_VARIANT && !IN_ORDER ? ITEMS_PER_THREAD : 1)

// An accumulator with two fields of ACC_FIELD_TYPE is stored as a structure of arrays, so that each
// field has its own vectors.
#ifndef ACC_FIELD_TYPE
#define ACC_FIELD_TYPE acc_t
#endif
#define FIELD_COUNT (sizeof(acc_t) / sizeof(ACC_FIELD_TYPE))

typedef union { acc_t acc; ACC_FIELD_TYPE fields[FIELD_COUNT]; } acc_fields_t;
typedef struct { ACC_FIELD_TYPE fields[FIELD_COUNT][LANE_COUNT]; uint counts[LANE_COUNT]; } state_t;

INLINE acc_t get_lane_acc(const state_t* state, int lane) {
  acc_fields_t split;
  UNROLL for (uint f = 0; f < FIELD_COUNT; f++) split.fields[f] = state->fields[f][lane];
  return split.acc;
}

INLINE void set_lane_acc(state_t* state, int lane, acc_t acc) {
  acc_fields_t split = {acc};
  UNROLL for (uint f = 0; f < FIELD_COUNT; f++) state->fields[f][lane] = split.fields[f];
}

INLINE void visit_element(const operands_t* operands, state_t* state, int slot, inputs_t inputs,
                          bool is_selected, value_t value, uint* fault) {
  acc_t next = is_selected ? acc_from_value(value, inputs.index) : acc_identity();
  set_lane_acc(state, slot % LANE_COUNT,
               acc_combine(operands, get_lane_acc(state, slot % LANE_COUNT), next, fault));
  state->counts[slot % LANE_COUNT] += is_selected;
}

#include "../fusion/span_loop.h"

INLINE partial_t combine_partials(const operands_t* operands, partial_t a, partial_t b) {
  uint fault = a.fault != 0 ? a.fault : b.fault;
  acc_t acc = acc_combine(operands, a.acc, b.acc, &fault);
  return (partial_t){acc, a.count + b.count, fault};
}

#define COMBINE_PARTIALS(a, b) combine_partials(&operands, a, b)

INLINE void write_reduction_result(partial_t aggregate, global void* result) {
  if (LOCAL_ID == 0) {
    total_t total = acc_to_total(aggregate.acc, &aggregate.fault);
    *(global reduction_result_t*)result =
        (reduction_result_t){total, aggregate.count, aggregate.fault};
  }
}

// Writes a partial for each span, or the result if there is only one span.
KERNEL reduce_spans(PIPELINE_PARAMETERS, ulong span_length, global void* partials,
                    global void* result) {
  local partial_t scratch[GROUP_SCRATCH_LENGTH];
  const operands_t operands = OPERANDS_INITIALIZER;
  state_t state;
  UNROLL for (int k = 0; k < LANE_COUNT; k++) {
    set_lane_acc(&state, k, acc_identity());
    state.counts[k] = 0;
  }
  partial_t thread_partial = make_empty_partial(), aggregate;
  thread_partial.fault = process_span(&operands, span_length, &state);
#if CPU_VARIANT
  // A loop that is not unrolled keeps the lanes in an array, which the compiler then vectorizes.
  _Pragma("unroll 1")
#endif
  for (int k = 0; k < LANE_COUNT; k++) {
    thread_partial = COMBINE_PARTIALS(
        thread_partial, ((partial_t){get_lane_acc(&state, k), state.counts[k], 0}));
  }
  GROUP_REDUCE(partial_t, scratch, thread_partial, aggregate, COMBINE_PARTIALS)
  if (get_num_groups(0) == 1) {
    write_reduction_result(aggregate, result);
  } else if (LOCAL_ID == 0) {
    ((global partial_t*)partials)[get_group_id(0)] = aggregate;
  }
}

// Runs as a single group.
KERNEL reduce_partials(PIPELINE_PARAMETERS, uint partial_count, global void* partials_base,
                       global void* result) {
  local partial_t scratch[GROUP_SCRATCH_LENGTH];
  const operands_t operands = OPERANDS_INITIALIZER;
  global partial_t* partials = partials_base;
  uint partials_per_thread = (partial_count + GROUP_SIZE - 1) / GROUP_SIZE;
  uint start = LOCAL_ID * partials_per_thread,
       end = min(partial_count, start + partials_per_thread);
  partial_t running = make_empty_partial(), aggregate;
  for (uint i = start; i < end; i++) {
    running = COMBINE_PARTIALS(running, partials[i]);
  }
#if SCAN_PARTIALS
  GROUP_EXCLUSIVE_SCAN(partial_t, scratch, running, aggregate, make_empty_partial(),
                       COMBINE_PARTIALS)
  for (uint i = start; i < end; i++) {
    partial_t partial = partials[i];
    partials[i] = running;
    running = COMBINE_PARTIALS(running, partial);
  }
#else
  GROUP_REDUCE(partial_t, scratch, running, aggregate, COMBINE_PARTIALS)
#endif
  write_reduction_result(aggregate, result);
}
