// Stream compaction in two launches. mark_spans evaluates the filters, stores one bit for each
// element, and counts the selected elements of each span. compact_spans reads those bits instead of
// filtering again, so it need not load the rejected elements. The order is kept.
//
// MAP_AFTER_FILTER says that a map follows a filter, and must not see the elements that it rejects.
#include "../device/trailing_zeros.h"
#include "../fusion/group_scan.h"

// A mask has one bit for each of MASK_BITS consecutive elements.
typedef MASK_TYPE mask_t;
#define MASK_BITS ITEMS_PER_THREAD

// If fewer than one in this many elements are selected, a GPU can leave most sectors unread.
#define SPARSE_RATIO 24

INLINE mask_t evaluate_filters(const operands_t* operands, inputs_t inputs, uint* max_fault) {
  uint fault = 0;
  value_t value = make_zero_value();
  bool is_selected = apply_steps(operands, inputs, &value, &fault);
  *max_fault = max(*max_fault, fault);
  return is_selected;
}

// A span's summary is the number of selected elements in x, and its highest fault code in y.
KERNEL mark_spans(PIPELINE_PARAMETERS, ulong span_length, global void* masks,
                  global uint2* summaries) {
  const operands_t operands = OPERANDS_INITIALIZER;
  ulong end = get_span_end(span_length, length);
  uint count = 0, fault = 0;
  for (ulong m = get_span_start(span_length) / MASK_BITS + LOCAL_ID; m * MASK_BITS < end;
       m += GROUP_SIZE) {
    mask_t mask = 0;
    if (m * MASK_BITS + MASK_BITS > end) {
      _Pragma("unroll 1") for (uint k = 0; k < end % MASK_BITS; k++) {
        mask |= evaluate_filters(&operands, load_inputs(&operands, m * MASK_BITS + k), &fault) << k;
      }
    } else {
      UNROLL for (uint k = 0; k < MASK_BITS; k++) {
        mask |= evaluate_filters(&operands, load_inputs(&operands, m * MASK_BITS + k), &fault) << k;
      }
    }
    ((global mask_t*)masks)[m] = mask;
    count += popcount(mask);
  }
  local uint2 scratch[GROUP_SCRATCH_LENGTH];
  uint2 thread_summary = (uint2)(count, fault), span_summary;
#define COMBINE_SUMMARIES(a, b) (uint2)(a.x + b.x, max(a.y, b.y))
  GROUP_REDUCE(uint2, scratch, thread_summary, span_summary, COMBINE_SUMMARIES)
  if (LOCAL_ID == 0) {
    summaries[get_group_id(0)] = span_summary;
  }
}

// Writes the elements of a mask whose bit 0 is input_index, and returns the next output index.
INLINE ulong write_selected(const operands_t* operands, mask_t mask, ulong input_index,
                            ulong output_index, global stored_t* target) {
  for (; mask != 0; mask &= mask - 1, output_index++) {
    STORE_VALUE(apply_maps(operands, load_inputs(operands, input_index + trailing_zeros(mask))),
                output_index, target);
  }
  return output_index;
}

KERNEL compact_spans(PIPELINE_PARAMETERS, ulong span_length, global const void* masks_base,
                     global const uint2* summaries, global void* target_base) {
  const operands_t operands = OPERANDS_INITIALIZER;
  global const mask_t* masks = masks_base;
  global stored_t* target = target_base;
  ulong start = get_span_start(span_length), end = get_span_end(span_length, length),
        output_index = 0;
  for (uint span = LOCAL_ID; span < get_group_id(0); span += GROUP_SIZE) {
    output_index += summaries[span].x;
  }

#if CPU_VARIANT
  for (ulong output_end = output_index + summaries[get_group_id(0)].x; start < end;
       start += MASK_BITS) {
    mask_t mask = masks[start / MASK_BITS];
    // A dense mask is written without branches: every element is stored, and the next one
    // overwrites a rejected one. That empties the mask.
    if (!MAP_AFTER_FILTER & (popcount(mask) > MASK_BITS / 4) &
        (output_index + MASK_BITS <= output_end)) {
      _Pragma("unroll 8") for (uint k = 0; k < MASK_BITS;
                               k++, output_index += mask & 1, mask >>= 1) {
        STORE_VALUE(apply_maps(&operands, load_inputs(&operands, start + k)), output_index, target);
      }
    }
    output_index = write_selected(&operands, mask, start, output_index, target);
  }
#else
  local union { ulong offsets[GROUP_SCRATCH_LENGTH]; uint counts[GROUP_SCRATCH_LENGTH]; } scratch;
  local ulong span_output_start;
  ulong preceding_count;
  GROUP_REDUCE(ulong, scratch.offsets, output_index, preceding_count, PLUS)
  if (LOCAL_ID == 0) {
    span_output_start = preceding_count;
  }
  LOCAL_BARRIER();
  output_index = span_output_start;

  // In a sparse span, each work-item takes a contiguous subrange, and loads only what is selected.
  bool is_sparse = summaries[get_group_id(0)].x < (end - start) / SPARSE_RATIO;
  ulong from = start + LOCAL_ID * (span_length / GROUP_SIZE),
        to = is_sparse ? min(end, from + span_length / GROUP_SIZE) : 0;
  uint prefix = 0, selected_count;
  for (ulong i = from; i < to; i += MASK_BITS) {
    prefix += popcount(masks[i / MASK_BITS]);
  }
  GROUP_EXCLUSIVE_SCAN(uint, scratch.counts, prefix, selected_count, 0, PLUS)
  LOCAL_BARRIER();
  for (ulong i = from, next_index = output_index + prefix; i < to; i += MASK_BITS) {
    next_index = write_selected(&operands, masks[i / MASK_BITS], i, next_index, target);
  }

  // In a dense span, each work-item scans one mask of a tile, and shares it with its prefix above
  // it. The elements are then taken in striped order, so both loads and stores are coalesced.
  local uint prefixed_masks[GROUP_SIZE];
  for (start = is_sparse ? end : start; start < end;
       start += TILE_SIZE, output_index += selected_count) {
    uint tile_length = min(end - start, (ulong)TILE_SIZE);
    uint mask = LOCAL_ID * MASK_BITS < tile_length ? masks[start / MASK_BITS + LOCAL_ID] : 0;
    inputs_t inputs[ITEMS_PER_THREAD];
    UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
      inputs[k] = load_inputs(&operands, start + min(k * GROUP_SIZE + LOCAL_ID, tile_length - 1));
    }
    prefix = popcount(mask);
    GROUP_EXCLUSIVE_SCAN(uint, scratch.counts, prefix, selected_count, 0, PLUS)
    prefixed_masks[LOCAL_ID] = prefix << MASK_BITS | mask;
    LOCAL_BARRIER();
    UNROLL for (uint k = 0; k < ITEMS_PER_THREAD; k++) {
      uint i = k * GROUP_SIZE + LOCAL_ID, entry = prefixed_masks[i / MASK_BITS],
           bit = 1u << i % MASK_BITS;
      if (entry & bit) {
        uint rank = (entry >> MASK_BITS) + popcount(entry & (bit - 1));
        STORE_VALUE(apply_maps(&operands, inputs[k]), output_index + rank, target);
      }
    }
  }
#endif
}
