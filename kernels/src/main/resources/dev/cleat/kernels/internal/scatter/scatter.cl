// Writes each value of a pipeline to the index that its second input, inputs.v1, holds.
//
// With CHECK_ONLY, the output is a zeroed bitmap with one bit for each element of the target. Each
// index sets its bit, which detects duplicates. Indices that are out of bounds fault in both modes.
#define IN_ORDER 0

// The highest code is reported, so this must be less than FAULT_INDEX.
#define FAULT_DUPLICATE 1

typedef struct { global void* output; ulong target_length; } state_t;

INLINE void visit_element(const operands_t* operands, state_t* state, int slot, inputs_t inputs,
                          bool is_selected, value_t value, uint* fault) {
  ulong index = inputs.v1;
  if (index >= state->target_length) {
    *fault = FAULT_INDEX;
  } else if (CHECK_ONLY) {
    uint bit = 1u << index % 32;
    *fault = atomic_or((global uint*)state->output + index / 32, bit) & bit ? FAULT_DUPLICATE : 0;
  } else if (is_selected) {
    STORE_VALUE(value, index, (global stored_t*)state->output);
  }
}

#include "../fusion/span_loop.h"

KERNEL scatter_spans(PIPELINE_PARAMETERS, ulong span_length, global void* output_base,
                     ulong output_offset, ulong target_length, FAULT_PARAMETERS) {
  const operands_t operands = OPERANDS_INITIALIZER;
  state_t state = {AT_BYTE_OFFSET(char, output_base, output_offset), target_length};
  report_fault(fault_flags, nonce, process_span(&operands, span_length, &state));
}
