// Reduces each run of equal keys in sorted data. The key is the second input, inputs.v1.
//
// Level n of a pyramid holds the reduction of each aligned chunk of FAN_OUT^n elements that lies
// within one run. A work-item then covers its run from left to right with the largest chunks that
// fit, so a long run takes few steps, and the order of the operands is fixed.
#include "../reduce/reducers.h"

#define FAN_OUT (1 << FAN_OUT_BITS)

// Returns the reduction of [start, end), which lies in one run, with chunks up to `max_level`.
INLINE acc_t reduce_range(const operands_t* operands, global const acc_t* pyramid, uint max_level,
                          ulong start, ulong end, uint* fault) {
  acc_t acc = acc_identity();
  while (start < end) {
    uint shift = 0;
    ulong level_start = 0;
    for (uint level = 0; level < max_level; level++) {
      ulong chunk_length = (ulong)FAN_OUT << shift;
      if ((start & (chunk_length - 1)) != 0 || chunk_length > end - start) break;
      level_start += level == 0 ? 0 : operands->length >> shift;
      shift += FAN_OUT_BITS;
    }
    acc_t next;
    if (shift == 0) {
      value_t value = make_zero_value();
      apply_steps(operands, load_inputs(operands, start), &value, fault);
      next = acc_from_value(value, start);
    } else {
      next = pyramid[level_start + (start >> shift)];
    }
    acc = acc_combine(operands, acc, next, fault);
    start += (ulong)1 << shift;
  }
  return acc;
}

KERNEL build_level(PIPELINE_PARAMETERS, ulong span_length, uint level, ulong level_start,
                   global void* pyramid, FAULT_PARAMETERS) {
  const operands_t operands = OPERANDS_INITIALIZER;
  uint fault = 0, shift = level * FAN_OUT_BITS;
  FOR_EACH_IN_SPAN(chunk, span_length, length >> shift) {
    ulong start = chunk << shift, end = (chunk + 1) << shift;
    if (load_inputs(&operands, start).v1 == load_inputs(&operands, end - 1).v1) {
      ((global acc_t*)pyramid)[level_start + chunk] =
          reduce_range(&operands, pyramid, level - 1, start, end, &fault);
    }
  }
  report_fault(fault_flags, nonce, fault);
}

KERNEL reduce_runs(PIPELINE_PARAMETERS, ulong span_length, uint level_count, ulong run_count,
                   global const long* run_starts, global const void* pyramid, global void* totals,
                   FAULT_PARAMETERS) {
  const operands_t operands = OPERANDS_INITIALIZER;
  uint fault = 0;
  FOR_EACH_IN_SPAN(run, span_length, run_count) {
    ulong end = run + 1 < run_count ? run_starts[run + 1] : length;
    acc_t acc = reduce_range(&operands, pyramid, level_count, run_starts[run], end, &fault);
    ((global total_t*)totals)[run] = acc_to_total(acc, &fault);
  }
  report_fault(fault_flags, nonce, fault);
}
