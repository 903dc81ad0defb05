// The partial and final results of a reduction. Reduction.java allocates for the size of a
// partial_t, and reads a reduction_result_t.
#include "reducers.h"

// `count` is the number of elements that passed the filters.
typedef struct { acc_t acc; ulong count; uint fault; } partial_t;
typedef struct { total_t total; long count; uint fault; } reduction_result_t;

INLINE partial_t make_empty_partial(void) { return (partial_t){acc_identity(), 0, 0}; }

// Returns the reduction of all spans before one, once reduce_partials has run with SCAN_PARTIALS.
INLINE partial_t load_span_prefix(global const void* partials, ulong span_index) {
  partial_t prefix = make_empty_partial();
  if (span_index > 0) {
    prefix = ((global const partial_t*)partials)[span_index];
  }
  return prefix;
}
