// A radix sort for CPUs, in which each work-item moves one long span. scatter_by_digit is one pass
// over all keys. After such a pass by the most significant digit (MSD), sort_buckets runs an LSD
// radix sort on each bucket while that is in one core's cache.
#include "sort_common.h"

#define DIGITS_PER_KEY (KEY_BITS / DIGIT_BITS)

// Each digit value is a stream of writes, and the hardware prefetcher cannot follow 256 of them.
// SPIR has no prefetch instruction.
#ifdef __SPIR__
#define PREFETCH_NEXT_LINE(address)
#else
#define PREFETCH_NEXT_LINE(address) __builtin_prefetch((global char*)(address) + 64, 1)
#endif

typedef struct { global bits_t* keys; global payload_t* payload; } sort_buffers_t;

// Moves key i to the cursor of its digit. The clamp to max_index has an effect only if another host
// thread has modified the keys since they were counted.
INLINE void scatter_key(sort_buffers_t from, sort_buffers_t to, ulong i, ulong max_index,
                        uint shift, ulong* cursors) {
  bits_t bits = from.keys[i];
  ulong index = min(cursors[extract_digit(bits, shift)]++, max_index);
  to.keys[index] = bits;
  PREFETCH_NEXT_LINE(to.keys + index);
  if (HAS_PAYLOAD) {
    to.payload[index] = from.payload[i];
    PREFETCH_NEXT_LINE(to.payload + index);
  }
}

INLINE void scatter_range(sort_buffers_t from, sort_buffers_t to, ulong start, ulong end,
                          ulong max_index, uint shift, ulong* cursors) {
  for (; start + 4 <= end; start += 4) {
    UNROLL for (uint k = 0; k < 4; k++) scatter_key(from, to, start + k, max_index, shift, cursors);
  }
  for (; start < end; start++) {
    scatter_key(from, to, start, max_index, shift, cursors);
  }
}

// `offsets` is the exclusive scan of count_digits' output. Only the GPU variant uses begin_bit.
KERNEL scatter_by_digit(SORT_PARAMETERS, ulong length, ulong span_length, uint begin_bit,
                        uint shift, global const ulong* offsets) {
  DECLARE_SORT_POINTERS;
  ulong cursors[RADIX];
  for (uint rank = 0; rank < RADIX; rank++) {
    cursors[digit_of_rank(rank, shift)] = offsets[get_count_index(rank)];
  }
  scatter_range((sort_buffers_t){keys, payload}, (sort_buffers_t){output_keys, output_payload},
                get_span_start(span_length), get_span_end(span_length, length), length - 1, shift,
                cursors);
}

// Each work-item sorts one bucket by the bits below end_bit, into the output. Bucket b starts at
// offsets[b * span_count], and a single work-item takes all keys. The scratch buffers may be the
// input.
KERNEL sort_buckets(SORT_PARAMETERS, ulong length, global void* scratch_keys,
                    global void* scratch_payload, uint end_bit, global const ulong* offsets,
                    ulong span_count) {
  DECLARE_SORT_POINTERS;
  ulong bucket = get_global_id(0);
  ulong start = bucket == 0 ? 0 : offsets[bucket * span_count];
  ulong end = bucket + 1 == get_global_size(0) ? length : offsets[(bucket + 1) * span_count];
  sort_buffers_t from = {keys, payload}, to = {output_keys, output_payload},
                 alternate = {scratch_keys, scratch_payload};

  // One read of the bucket counts the digits of all passes.
  ulong counts[DIGITS_PER_KEY][RADIX] = {{0}};
#define COUNT_LOW_DIGITS(digit_count)                           \
  for (ulong i = start; i < end; i++) {                         \
    bits_t bits = from.keys[i];                                 \
    UNROLL for (uint pass = 0; pass < (digit_count); pass++) {  \
      counts[pass][extract_digit(bits, pass * DIGIT_BITS)]++;   \
    }                                                           \
  }
  // The loop is specialized for each pass count. Counting a high digit, which all keys share, would
  // make each increment wait for the previous one.
  uint pass_count = (end_bit + DIGIT_BITS - 1) / DIGIT_BITS;
  UNROLL for (uint candidate = 1; candidate <= DIGITS_PER_KEY; candidate++) {
    if (candidate == pass_count) {
      COUNT_LOW_DIGITS(candidate)
    }
  }

  for (uint pass = 0; pass < pass_count; pass++) {
    ulong* cursors = counts[pass];
    ulong offset = start, max_count = 0;
    for (uint rank = 0; rank < RADIX; rank++) {
      uint digit = digit_of_rank(rank, pass * DIGIT_BITS);
      ulong count = cursors[digit];
      cursors[digit] = offset;
      offset += count;
      max_count = max(max_count, count);
    }
    // A pass is skipped if all keys have the same digit.
    if (max_count < end - start) {
      scatter_range(from, to, start, end, end - 1, pass * DIGIT_BITS, cursors);
      from = to;
      to = alternate;
      alternate = from;
    }
  }
  for (ulong i = start; from.keys != output_keys && i < end; i++) {
    output_keys[i] = from.keys[i];
    if (HAS_PAYLOAD) {
      output_payload[i] = from.payload[i];
    }
  }
}
