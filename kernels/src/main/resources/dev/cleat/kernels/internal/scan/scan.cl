// A prefix scan. By default it is the second phase of a reduce-then-scan: each span starts from the
// prefix that reduce.cl has computed, so no group waits for another, and the order of all additions
// is fixed. With USE_LOOK_BACK a span is one tile, whose prefix comes from decoupled_look_back.h.
//
// A GPU loads a tile in striped order, which is coalesced, and transposes it through local memory
// so that each work-item has ITEMS_PER_THREAD consecutive elements. That number is odd, which
// avoids bank conflicts. Scan.java also defines:
//   EXCLUSIVE        The scan starts from `initial_value`, and each result omits its own element.
//   WRAPPING_SUM     Signed integers are summed as unsigned ones of the result's width.
//   TOTAL_TO_RESULT  the expression that converts `total` to RESULT_TYPE, which may set `fault`
//   STORE_RESULT     the statement that stores a result through a RESULT_STORAGE_TYPE pointer
#include "../fusion/convert.h"
#include "../fusion/group_scan.h"
#include "../reduce/partials.h"
#if USE_LOOK_BACK
#include "decoupled_look_back.h"
#endif

#define COMBINE_ACCS(a, b) acc_combine(&operands, a, b, &fault)

typedef RESULT_TYPE result_t;

INLINE value_t evaluate_element(const operands_t* operands, inputs_t inputs, uint* max_fault) {
  uint fault = 0;
  value_t value = make_zero_value();
  apply_steps(operands, inputs, &value, &fault);
  *max_fault = max(*max_fault, fault);
  return value;
}

// With WRAPPING_SUM, every prefix is exact up to the first that overflows. The sign bit of this
// expression shows that overflow, when the element that causes it is added.
#define OVERFLOW_BITS(prefix, next) ((prefix ^ (prefix + next)) & (next ^ (prefix + next)))
#define WRAPPING_FAULT (sizeof(result_t) == sizeof(long) ? FAULT_OVERFLOW : FAULT_RANGE)

// Adds an element to `running`, and returns the element's inclusive or exclusive prefix.
INLINE acc_t advance_prefix(const operands_t* operands, acc_t* running, acc_t next, bool is_last,
                            uint* fault) {
  acc_t previous = *running;
  if (!(EXCLUSIVE & is_last)) {
    *running = acc_combine(operands, previous, next, fault);
#if WRAPPING_SUM
    fault_if((result_t)OVERFLOW_BITS(previous, next) < 0, WRAPPING_FAULT, fault);
#endif
  }
  return EXCLUSIVE ? previous : *running;
}

#if CPU_VARIANT && REDUCER == REDUCE_PLAIN_SUM
// The elements that a CPU holds in its registers.
#define SIMD_BATCH_SIZE 16

typedef CONCAT(TOTAL_TYPE, 8) total8_t;

// Scans a batch in place. Three shifts and additions scan a vector of eight, and only the addition
// of `carry` depends on the preceding vector.
INLINE void scan_batch(const operands_t* operands, acc_t* accs, total8_t* carry,
                       total8_t* overflow_bits) {
  // The compiler turns a constant zero into a masked shuffle, which has a false dependency on AMD.
  const total8_t zero = (total_t)(operands->length >> 63);
  UNROLL for (uint k = 0; k < SIMD_BATCH_SIZE; k += 8) {
    acc_t* a = accs + k;
    // Without this addition the shifts merge with the loads, which AVX2 then does lane by lane.
    total8_t values = zero + (total8_t)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]),
             sums = values;
    sums += (total8_t)(zero.s0, sums.s012, sums.s3456);
    sums += (total8_t)(zero.s01, sums.s01, sums.s2345);
    sums += (total8_t)(zero.lo, sums.lo);
    total8_t prefixes = *carry + (EXCLUSIVE ? (total8_t)(zero.s0, sums.s012, sums.s3456) : sums);
    union { total8_t vector; acc_t lanes[8]; } unpacked = {prefixes};
    UNROLL for (uint j = 0; j < 8; j++) a[j] = unpacked.lanes[j];
#if WRAPPING_SUM
    total8_t previous = *carry + sums - values;
    *overflow_bits |= OVERFLOW_BITS(previous, values);
#endif
    *carry += sums.s7;
  }
}
#endif

INLINE result_t acc_to_result(acc_t acc, uint* max_fault) {
  uint fault_code = 0, *fault = &fault_code;
  total_t total = acc_to_total(acc, fault);
  result_t result = TOTAL_TO_RESULT;
  *max_fault = max(*max_fault, fault_code);
  return result;
}

INLINE void scan_element(const operands_t* operands, acc_t* running, ulong i, bool is_last,
                         global RESULT_STORAGE_TYPE* target, uint* fault) {
  value_t value = evaluate_element(operands, load_inputs(operands, i), fault);
  acc_t prefix = advance_prefix(operands, running, acc_from_value(value, 0), is_last, fault);
  STORE_RESULT(acc_to_result(prefix, fault), i, target);
}

// ScanStrategy.java describes `prefix_state` and `partials_per_span`.
KERNEL scan_spans(PIPELINE_PARAMETERS, ulong span_length, global void* prefix_state,
                  uint partials_per_span, global const void* initial_value,
                  global void* target_base, FAULT_PARAMETERS) {
  const operands_t operands = OPERANDS_INITIALIZER;
  global RESULT_STORAGE_TYPE* target = target_base;
#if USE_LOOK_BACK
  local uint tile_index, prefix_distance;
  if (LOCAL_ID == 0) {
    tile_index = atomic_inc((global uint*)prefix_state);
  }
  LOCAL_BARRIER();
  ulong start = tile_index * span_length;
  partial_t span_prefix = make_empty_partial();
#else
  ulong start = get_span_start(span_length);
  partial_t span_prefix = load_span_prefix(prefix_state, get_group_id(0) * partials_per_span);
#endif
  ulong end = min(start + span_length, length);
  uint fault = span_prefix.fault;
  acc_t running = span_prefix.acc;
#if EXCLUSIVE
  running = COMBINE_ACCS(acc_from_value(*(global const total_t*)initial_value, 0), running);
#endif

#if CPU_VARIANT
  ulong i = start;
#ifdef SIMD_BATCH_SIZE
  uint faults[SIMD_BATCH_SIZE] = {0};
  total8_t carry = running, overflow_bits = 0;
  for (; i + SIMD_BATCH_SIZE < end; i += SIMD_BATCH_SIZE) {
    acc_t accs[SIMD_BATCH_SIZE];
    UNROLL for (uint k = 0; k < SIMD_BATCH_SIZE; k++) {
      accs[k] =
          acc_from_value(evaluate_element(&operands, load_inputs(&operands, i + k), &faults[k]), 0);
    }
    scan_batch(&operands, accs, &carry, &overflow_bits);
    UNROLL for (uint k = 0; k < SIMD_BATCH_SIZE; k++) {
      STORE_RESULT(acc_to_result(accs[k], &faults[k]), i + k, target);
    }
  }
  UNROLL for (uint k = 0; k < SIMD_BATCH_SIZE; k++) fault = max(fault, faults[k]);
  running = carry.s0;
#if WRAPPING_SUM
  fault_if(any(CONCAT(as_, CONCAT(RESULT_TYPE, 8))(overflow_bits)), WRAPPING_FAULT, &fault);
#endif
#endif
  // The first iteration is peeled, so the compiler knows that a custom accumulator holds a value.
  if (i + 1 < end) {
    scan_element(&operands, &running, i++, false, target, &fault);
    for (; i + 1 < end; i++) {
      scan_element(&operands, &running, i, false, target, &fault);
    }
  }
  if (i < end) {
    scan_element(&operands, &running, i, end == length, target, &fault);
  }
#else
  local acc_t scratch[GROUP_SCRATCH_LENGTH];
  local union { value_t values[TILE_SIZE]; result_t results[TILE_SIZE]; } tile;
  uint thread_start = LOCAL_ID * ITEMS_PER_THREAD;
  for (; start < end; start += TILE_SIZE) {
    uint tile_length = min(end - start, (ulong)TILE_SIZE);
    inputs_t inputs[ITEMS_PER_THREAD];
    if (tile_length == TILE_SIZE) {
      UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
        inputs[k] = load_inputs(&operands, start + LOCAL_ID + k * GROUP_SIZE);
      }
      UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
        tile.values[k * GROUP_SIZE + LOCAL_ID] = evaluate_element(&operands, inputs[k], &fault);
      }
    } else {
      _Pragma("unroll 1") for (uint i = LOCAL_ID; i < TILE_SIZE; i += GROUP_SIZE) {
        inputs_t clamped = load_inputs(&operands, start + min(i, tile_length - 1));
        tile.values[i] = evaluate_element(&operands, clamped, &fault);
      }
    }
    LOCAL_BARRIER();

    // An exclusive scan never adds its last element, which must not cause an overflow.
    uint added_count = tile_length - (EXCLUSIVE && start + tile_length == length);
    value_t values[ITEMS_PER_THREAD];
    acc_t thread_acc = acc_identity(), aggregate;
    UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
      values[k] = tile.values[thread_start + k];
      thread_acc = COMBINE_ACCS(
          thread_acc,
          thread_start + k < added_count ? acc_from_value(values[k], 0) : acc_identity());
    }
    GROUP_EXCLUSIVE_SCAN(acc_t, scratch, thread_acc, aggregate, acc_identity(), COMBINE_ACCS)
#if USE_LOOK_BACK
    running = COMBINE_ACCS(
        running,
        look_back(&operands, prefix_state, tile_index, aggregate, scratch, &prefix_distance));
#endif
    thread_acc = COMBINE_ACCS(running, thread_acc);
    running = COMBINE_ACCS(running, aggregate);
    UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
      if (thread_start + k < tile_length) {
        // If a result overwrites only its own value, reloading the value saves its register.
        value_t value =
            sizeof(value_t) == sizeof(result_t) ? tile.values[thread_start + k] : values[k];
        acc_t prefix = advance_prefix(&operands, &thread_acc, acc_from_value(value, 0),
                                      thread_start + k == added_count, &fault);
        tile.results[thread_start + k] = acc_to_result(prefix, &fault);
      }
    }
    LOCAL_BARRIER();

    UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
      uint i = k * GROUP_SIZE + LOCAL_ID;
      if (i < tile_length) {
        STORE_RESULT(tile.results[i], start + LOCAL_ID + k * GROUP_SIZE, target);
      }
    }
    if (USE_LOOK_BACK) {
      break;
    }
    LOCAL_BARRIER();
  }
#endif
  report_fault(fault_flags, nonce, fault);
}
