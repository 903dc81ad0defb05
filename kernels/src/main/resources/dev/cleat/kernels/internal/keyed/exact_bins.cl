// Sums floats or narrow integers by dense keys on a GPU, with one integer atomic for each element.
// The key is the second input, inputs.v1.
//
// Each key has a superaccumulator: a 64-bit bin for each sign and each range of `digit_bits`
// exponents, to which a float adds its shifted significand. Integer addition is exact in any order,
// so the sum is correctly rounded and reproducible. A plane holds one bin of every key, which keeps
// the few planes that typical data touches in the cache. The last plane has flags.
//
// With USES_LOCAL_BINS, a group keeps the planes of WINDOW_LENGTH digits in local memory, followed
// by one word of flags for each key.
#define IN_ORDER 0

#define FRACTION_BITS 23
#define MIN_EXPONENT (-149)

// The bits of the last plane. Magnitudes never cancel, so only a zero needs a mark of presence.
#define HAS_ZERO 1
#define HAS_POSITIVE_INFINITY 2
#define HAS_NEGATIVE_INFINITY 4

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

#ifdef __ENDIAN_LITTLE__
#define LOW_WORD 0
#else
#define LOW_WORD 1
#endif

// Adds to a 64-bit bin with 32-bit atomics. Each carry is seen by exactly one addition.
#define ADD_BY_WORDS(words, amount)                                    \
  {                                                                    \
    uint low_ = (uint)(amount);                                        \
    uint carry_ = atomic_add((words) + LOW_WORD, low_) > ~low_;        \
    uint high_ = (uint)((amount) >> 32) + carry_;                      \
    if (high_ != 0) atomic_add((words) + (1 - LOW_WORD), high_);       \
  }

#define GET_FLAGS(bins, digit_count, key_count, key) \
  ((global uint*)((bins) + 2 * (ulong)(digit_count) * (key_count) + (key)))

typedef struct {
  global ulong* bins;
  local uint* local_words;
  ulong min_key;
  uint key_count, digit_bits, digit_reciprocal, digit_count, window_start;
} state_t;

INLINE void add_to_global_bin(global ulong* bin, ulong amount) {
#ifdef cl_khr_int64_base_atomics
  atom_add(bin, amount);
#else
  ADD_BY_WORDS((global uint*)bin, amount)
#endif
}

// Returns by how many bits a float's significand is shifted, relative to the smallest subnormal.
INLINE uint get_shift(value_t value) {
#if SUMS_FLOATS
  return max(as_uint(value) >> FRACTION_BITS & 0xFF, 1u) - 1;
#else
  return 0;
#endif
}

INLINE uint get_digit(const state_t* state, value_t value) {
  return get_shift(value) * state->digit_reciprocal >> 16;
}

INLINE void visit_element(const operands_t* operands, state_t* state, int slot, inputs_t inputs,
                          bool is_selected, value_t value, uint* fault) {
  uint key = (ulong)inputs.v1 - state->min_key, digit = get_digit(state, value);
#if SUMS_FLOATS
  uint magnitude_bits = as_uint(value) & INT_MAX, is_negative = as_uint(value) >> 31;
  ulong amount = (ulong)(magnitude_bits - (get_shift(value) << FRACTION_BITS))
                 << (get_shift(value) - digit * state->digit_bits);
  // A NaN counts as both infinities.
  uint flags = magnitude_bits == 0 ? HAS_ZERO
               : isfinite(value)   ? 0
               : isnan(value)      ? HAS_POSITIVE_INFINITY | HAS_NEGATIVE_INFINITY
                                   : HAS_POSITIVE_INFINITY << is_negative;
#else
  uint is_negative = (long)value < 0, flags = value == 0 ? HAS_ZERO : 0;
  ulong amount = abs((long)value);
#endif
  uint window_digit = digit - state->window_start;
  if (flags != 0) {
    if (USES_LOCAL_BINS) {
      atomic_or(state->local_words + 4 * WINDOW_LENGTH * state->key_count + key, flags);
    } else {
      atomic_or(GET_FLAGS(state->bins, state->digit_count, state->key_count, key), flags);
    }
  } else if (USES_LOCAL_BINS && window_digit < WINDOW_LENGTH) {
    ADD_BY_WORDS(state->local_words + 2 * ((2 * window_digit + is_negative) * state->key_count + key),
                 amount)
  } else {
    add_to_global_bin(state->bins + (ulong)(2 * digit + is_negative) * state->key_count + key, amount);
  }
}

#include "../fusion/span_loop.h"

KERNEL fill_bins(PIPELINE_PARAMETERS, ulong span_length, long min_key, uint key_count,
                 uint digit_bits, uint digit_count, global ulong* bins, local uint* local_words) {
  local uint max_digit;
  const operands_t operands = OPERANDS_INITIALIZER;
  state_t state = {bins, local_words, min_key, key_count, digit_bits, 0xFFFF / digit_bits + 1,
                   digit_count, 0};
#if USES_LOCAL_BINS
  uint local_bin_count = 2 * WINDOW_LENGTH * key_count;
  for (uint i = LOCAL_ID; i < 2 * local_bin_count + key_count; i += GROUP_SIZE) {
    local_words[i] = 0;
  }
  if (LOCAL_ID == 0) max_digit = WINDOW_LENGTH - 1;
  LOCAL_BARRIER();
  // The window ends at the largest digit in a sample. It affects only the speed.
  ulong sample_index = min(get_span_start(span_length) + LOCAL_ID, length - 1);
  value_t sample = apply_maps(&operands, load_inputs(&operands, sample_index));
  if (isfinite((float)sample)) atomic_max(&max_digit, get_digit(&state, sample));
  LOCAL_BARRIER();
  state.window_start = max_digit - (WINDOW_LENGTH - 1);
#endif
  process_span(&operands, span_length, &state);
#if USES_LOCAL_BINS
  LOCAL_BARRIER();
  for (uint i = LOCAL_ID; i < local_bin_count; i += GROUP_SIZE) {
    ulong amount = upsample(local_words[2 * i + 1 - LOW_WORD], local_words[2 * i + LOW_WORD]);
    if (amount != 0) add_to_global_bin(bins + 2 * state.window_start * key_count + i, amount);
  }
  for (uint key = LOCAL_ID; key < key_count; key += GROUP_SIZE) {
    uint flags = local_words[2 * local_bin_count + key];
    if (flags != 0) atomic_or(GET_FLAGS(bins, digit_count, key_count, key), flags);
  }
#endif
}

KERNEL round_bins(ulong span_length, uint key_count, uint digit_bits, uint digit_count,
                  global const ulong* bins, global void* totals, global uchar* presence) {
  FOR_EACH_IN_SPAN(key, span_length, key_count) {
    uint flags = *GET_FLAGS(bins, digit_count, key_count, key);
    ulong any_bits = flags;
    // The sum is `high`, followed by the digits from the last to the first.
    ushort digits[MAX_DIGIT_COUNT];
    long high = 0;
    for (uint digit = 0; digit < digit_count; digit++) {
      ulong positive = bins[2 * (ulong)digit * key_count + key];
      ulong negative = bins[(2 * (ulong)digit + 1) * key_count + key];
      any_bits |= positive | negative;
      high += (long)(positive - negative);
#if SUMS_FLOATS
      digits[digit] = high & ((1 << digit_bits) - 1);
      high >>= digit_bits;
#endif
    }
    presence[key] = any_bits != 0;
#if SUMS_FLOATS
    // Digits that do not fit set the lowest bit, so that the conversion rounds only once.
    int exponent = MIN_EXPONENT;
    for (int digit = digit_count - 1; digit >= 0; digit--) {
      if (abs(high) < (ulong)1 << (62 - digit_bits)) {
        high = high * (1 << digit_bits) + digits[digit];
      } else {
        high |= digits[digit] != 0;
        exponent += digit_bits;
      }
    }
    float non_finite_sum = (flags & HAS_POSITIVE_INFINITY ? INFINITY : 0.0f) -
                           (flags & HAS_NEGATIVE_INFINITY ? INFINITY : 0.0f);
    ((global float*)totals)[key] =
        non_finite_sum != 0 ? non_finite_sum : ldexp((float)high, exponent);
#else
    ((global long*)totals)[key] = high;
#endif
  }
}
