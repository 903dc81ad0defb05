// Reduces by dense keys on a CPU. Each span accumulates into a table of its own, with an entry for
// each key, and the tables are then combined in order. The key is the second input, inputs.v1.
#include "../reduce/reducers.h"

// A zeroed entry is an absent key.
typedef struct { acc_t acc; uint is_present; } entry_t;
typedef struct { global entry_t* table; ulong min_key; } state_t;

INLINE entry_t add_to_entry(const operands_t* operands, entry_t entry, acc_t acc, uint* fault) {
  acc_t preceding = entry.is_present ? entry.acc : acc_identity();
  return (entry_t){acc_combine(operands, preceding, acc, fault), 1};
}

INLINE void visit_element(const operands_t* operands, state_t* state, int slot, inputs_t inputs,
                          bool is_selected, value_t value, uint* fault) {
  global entry_t* entry = state->table + ((ulong)inputs.v1 - state->min_key);
  *entry = add_to_entry(operands, *entry, acc_from_value(value, inputs.index), fault);
}

#include "../fusion/span_loop.h"

KERNEL fill_tables(PIPELINE_PARAMETERS, ulong span_length, long min_key, ulong key_count,
                   global void* tables, FAULT_PARAMETERS) {
  const operands_t operands = OPERANDS_INITIALIZER;
  state_t state = {(global entry_t*)tables + get_group_id(0) * key_count, min_key};
  report_fault(fault_flags, nonce, process_span(&operands, span_length, &state));
}

KERNEL combine_tables(PIPELINE_PARAMETERS, ulong span_length, ulong table_count, ulong key_count,
                      global const void* tables, global void* totals, global uchar* presence,
                      FAULT_PARAMETERS) {
  const operands_t operands = OPERANDS_INITIALIZER;
  uint fault = 0;
  FOR_EACH_IN_SPAN(key, span_length, key_count) {
    entry_t combined = {acc_identity(), 0};
    for (ulong table = 0; table < table_count; table++) {
      entry_t entry = ((global const entry_t*)tables)[table * key_count + key];
      if (entry.is_present) {
        combined = add_to_entry(&operands, combined, entry.acc, &fault);
      }
    }
    presence[key] = combined.is_present;
    ((global total_t*)totals)[key] = acc_to_total(combined.acc, &fault);
  }
  report_fault(fault_flags, nonce, fault);
}
