// The main loop of a kernel: applies the pipeline to each element of a group's span, and passes the
// result to visit_element(). The including file first defines that function and its state_t.
//
// A work-item loads ITEMS_PER_THREAD elements before it uses any. That keeps many loads in flight
// on a GPU, and lets a CPU vectorize even when the target is also an input. Options:
//   IN_ORDER     Each work-item takes a contiguous subrange (blocked), as it always does on a CPU.
//                Otherwise the group takes one tile after another with coalesced loads (striped).
//   LOAD_WIDTH   the consecutive elements that a work-item takes, which the compiler loads as one
//   GRID_STRIDE  Ignores the spans and runs a grid-stride loop over all tiles, which memory serves
//                slightly faster.

// `slot` is the element's index among those that the work-item holds. Returns its fault code.
INLINE uint process_element(const operands_t* operands, inputs_t inputs, state_t* state, int slot) {
  uint fault = 0;
  value_t value = make_zero_value();
  bool is_selected = apply_steps(operands, inputs, &value, &fault);
  visit_element(operands, state, slot, inputs, is_selected, value, &fault);
  return fault;
}

// Returns the highest fault code of this work-item's elements, or 0.
INLINE uint process_span(const operands_t* operands, ulong span_length, state_t* state) {
#if IN_ORDER || CPU_VARIANT
#define THREAD_OFFSET 0
#define SLOT_OFFSET(k) (k)
#define BATCH_EXTENT ITEMS_PER_THREAD
#define TAIL_STRIDE 1
  ulong subrange_length =
            (span_length / GROUP_SIZE + ITEMS_PER_THREAD - 1) / ITEMS_PER_THREAD * ITEMS_PER_THREAD,
        stride = ITEMS_PER_THREAD;
  ulong start = get_span_start(span_length) + LOCAL_ID * subrange_length;
  ulong end = min(get_span_end(span_length, operands->length), start + subrange_length);
#else
#define THREAD_OFFSET LOCAL_ID
#define SLOT_OFFSET(k) ((k) / LOAD_WIDTH * GROUP_SIZE * LOAD_WIDTH + (k) % LOAD_WIDTH)
#define BATCH_EXTENT TILE_SIZE
#define TAIL_STRIDE GROUP_SIZE
  ulong start = GRID_STRIDE ? get_group_id(0) * TILE_SIZE : get_span_start(span_length);
  ulong stride = GRID_STRIDE ? get_num_groups(0) * TILE_SIZE : TILE_SIZE;
  ulong end = GRID_STRIDE ? operands->length : get_span_end(span_length, operands->length);
#endif
  uint fault = 0;
  for (; start + BATCH_EXTENT <= end; start += stride) {
    // The mask changes nothing, but proves the alignment to the compiler.
    ulong thread_start = (start & -(ulong)LOAD_WIDTH) + THREAD_OFFSET * LOAD_WIDTH;
    inputs_t inputs[ITEMS_PER_THREAD];
    UNROLL for (int k = 0; k < ITEMS_PER_THREAD; k++) {
      inputs[k] = load_inputs(operands, thread_start + SLOT_OFFSET(k));
    }
    UNROLL for (int k = 0; k < ITEMS_PER_THREAD; k++) {
      fault = max(fault, process_element(operands, inputs[k], state, k));
    }
  }
  _Pragma("unroll 1") for (ulong i = start + THREAD_OFFSET; i < end; i += TAIL_STRIDE) {
    fault = max(fault, process_element(operands, load_inputs(operands, i), state, 0));
  }
  return fault;
}
