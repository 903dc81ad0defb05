// Definitions that the sort kernels share, and the counting phase of a radix pass. Keys move as
// their raw bits, so that a NaN keeps its sign and fraction. RadixSort.java defines:
//   HAS_PAYLOAD  A value of PAYLOAD_TYPE moves with each key.
//   USE_BALLOT   The device is an NVIDIA GPU with warp votes, and takes inline PTX.
#ifndef CLEAT_SORT_COMMON_H
#define CLEAT_SORT_COMMON_H

#include "../fusion/total_order.h"

#define DIGIT_BITS 8
#define RADIX (1 << DIGIT_BITS)

// Each digit has this many counters, which reduces the contention between equal digits.
#define REPLICA_COUNT 4

typedef PAYLOAD_TYPE payload_t;

// The input and the output of a pass. See SortBuffers.createArguments.
#define SORT_PARAMETERS                                                             \
  global const void *keys_base, ulong keys_offset, global const void *payload_base, \
      ulong payload_offset, global void *output_keys_base, global void *output_payload_base

#define DECLARE_SORT_POINTERS                                                          \
  global bits_t* keys = AT_BYTE_OFFSET(bits_t, keys_base, keys_offset);                \
  global payload_t* payload = AT_BYTE_OFFSET(payload_t, payload_base, payload_offset); \
  global bits_t* output_keys = output_keys_base;                                       \
  global payload_t* output_payload = output_payload_base

// An integer's digits come from its raw bits, so the top digit of a signed one is out of order.
// digit_of_rank() corrects that once for each digit value, instead of once for each key.
INLINE uint extract_digit(bits_t bits, uint shift) {
  bits_t key = IS_FLOATING ? bits_to_key(bits) : bits;
#if USE_BALLOT
  // One byte permutation selects the digit's byte, and fills the other three with zeros.
  uint digit;
  __asm__("prmt.b32 %0, %1, 0, %2;"
          : "=r"(digit)
          : "r"((uint)(KEY_BITS > 32 ? (ulong)key >> (shift & 32) : key)),
            "r"(0x4440 | shift / 8 % 4));
  return digit;
#else
  return key >> shift & (RADIX - 1);
#endif
}

// Returns the digit value that has a given rank in the sort order. It is its own inverse.
INLINE uint digit_of_rank(uint rank, uint shift) {
  return rank ^ (IS_SIGNED & !IS_FLOATING & (shift == KEY_BITS - DIGIT_BITS)) << (DIGIT_BITS - 1);
}

// Returns the index of this span's count for a digit. The layout is digit-major, so an exclusive
// scan turns the counts into output offsets.
INLINE ulong get_count_index(uint rank) { return rank * get_num_groups(0) + get_group_id(0); }

// Counts the digits at `shift` in each span. It also ORs the bits in which keys differ into the
// ulong at `differing_bits`, so that the host can skip the passes that would move nothing.
KERNEL count_digits(global const void* keys_base, ulong keys_offset, ulong length,
                    ulong span_length, uint shift, global uint* counts,
                    global void* differing_bits) {
  local uint histogram[RADIX * REPLICA_COUNT], group_differing[2];
  global const bits_t* keys = AT_BYTE_OFFSET(bits_t, keys_base, keys_offset);
  for (uint i = LOCAL_ID; i < RADIX * REPLICA_COUNT; i += GROUP_SIZE) {
    histogram[i] = 0;
  }
  if (LOCAL_ID == 0) {
    group_differing[0] = group_differing[1] = 0;
  }
  LOCAL_BARRIER();

#if CPU_VARIANT
#define COUNT_KEY(bits, k) \
  histogram[extract_digit(bits, shift) * REPLICA_COUNT + (k) % REPLICA_COUNT]++
#else
#define COUNT_KEY(bits, k) \
  atomic_inc(&histogram[extract_digit(bits, shift) * REPLICA_COUNT + LOCAL_ID % REPLICA_COUNT])
#endif
  bits_t first_key = bits_to_key(keys[0]), differing = 0;
  ulong i = get_span_start(span_length) + LOCAL_ID, end = get_span_end(span_length, length);
  for (; i + (ITEMS_PER_THREAD - 1) * GROUP_SIZE < end; i += TILE_SIZE) {
    bits_t thread_keys[ITEMS_PER_THREAD];
    UNROLL for (int k = 0; k < ITEMS_PER_THREAD; k++) thread_keys[k] = keys[i + k * GROUP_SIZE];
    UNROLL for (int k = 0; k < ITEMS_PER_THREAD; k++) {
      differing |= bits_to_key(thread_keys[k]) ^ first_key;
    }
    UNROLL for (int k = 0; k < ITEMS_PER_THREAD; k++) COUNT_KEY(thread_keys[k], k);
  }
  for (; i < end; i += GROUP_SIZE) {
    differing |= bits_to_key(keys[i]) ^ first_key;
    COUNT_KEY(keys[i], 0);
  }
  atomic_or(&group_differing[0], (uint)differing);
  atomic_or(&group_differing[1], (uint)((ulong)differing >> 32));
  LOCAL_BARRIER();

  for (uint digit = LOCAL_ID; digit < RADIX; digit += GROUP_SIZE) {
    uint sum = 0;
    for (uint replica = 0; replica < REPLICA_COUNT; replica++) {
      sum += histogram[digit * REPLICA_COUNT + (replica + digit) % REPLICA_COUNT];
    }
    counts[get_count_index(digit_of_rank(digit, shift))] = sum;
  }
  if (LOCAL_ID == 0) {
    atomic_or((global uint*)differing_bits, group_differing[0]);
    atomic_or((global uint*)differing_bits + 1, group_differing[1]);
  }
}

#endif
