// Writes each element's value to the same index of a target.
#define IN_ORDER 0

typedef global stored_t* state_t;

INLINE void visit_element(const operands_t* operands, state_t* target, int slot, inputs_t inputs,
                          bool is_selected, value_t value, uint* fault) {
  STORE_VALUE(value, inputs.index, *target);
}

#include "../fusion/span_loop.h"

KERNEL map_spans(PIPELINE_PARAMETERS, ulong span_length, global void* target_base,
                 ulong target_offset, FAULT_PARAMETERS) {
  const operands_t operands = OPERANDS_INITIALIZER;
  state_t target = AT_BYTE_OFFSET(stored_t, target_base, target_offset);
  report_fault(fault_flags, nonce, process_span(&operands, span_length, &target));
}
