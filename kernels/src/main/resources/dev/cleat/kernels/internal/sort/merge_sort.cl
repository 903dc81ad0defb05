// A stable multiway merge sort, for inputs so small that launches cost more than comparisons. Each
// launch merges fan_in sorted runs of run_length into one, and both are powers of two.
//
// It merges by ranking: a work-item takes one key, and a binary search in each run counts the keys
// that precede it. Adjacent work-items probe the same addresses, so the caches serve most loads.
#include "sort_common.h"

// The binary searches that a work-item interleaves, to overlap their memory latency.
#define SEARCH_COUNT 8

KERNEL merge_runs(SORT_PARAMETERS, uint length, uint run_length, uint fan_in) {
  DECLARE_SORT_POINTERS;
  uint input_index = get_global_id(0);
  if (input_index >= length) {
    return;
  }
  bits_t bits = keys[input_index], key = bits_to_key(bits);
  uint output_index = input_index & -(run_length * fan_in),
       last_index = min(length, output_index + run_length * fan_in) - 1;
  for (uint first = output_index; first <= last_index; first += SEARCH_COUNT * run_length) {
    uint preceding_counts[SEARCH_COUNT] = {0};
    for (uint remaining = run_length; remaining > 0; remaining /= 2) {
      uint step = (remaining + 1) / 2;
      UNROLL for (uint k = 0; k < SEARCH_COUNT; k++) {
        uint probe = first + k * run_length + preceding_counts[k] + step - 1;
        bits_t other = bits_to_key(keys[min(probe, last_index)]);
        preceding_counts[k] +=
            (probe <= last_index) & ((other < key) | ((other == key) & (probe < input_index)))
                ? step
                : 0;
      }
    }
    UNROLL for (uint k = 0; k < SEARCH_COUNT; k++) output_index += preceding_counts[k];
  }
  // The clamp has an effect only if another host thread is modifying the keys.
  output_index = min(output_index, last_index);
  output_keys[output_index] = bits;
  if (HAS_PAYLOAD) {
    output_payload[output_index] = payload[input_index];
  }
}
