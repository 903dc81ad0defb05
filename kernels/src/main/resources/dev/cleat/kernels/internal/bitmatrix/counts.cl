// Population counts of a whole matrix or of a sample, and extraction of the diagonal.
#include "tasks.h"

// The increments of the R2 low-discrepancy sequence: 2^64 divided by the plastic number, and by its
// square.
#define R2_ROW_STEP 0xC13FA9A902A6328FUL
#define R2_WORD_STEP 0x91E10DA5C79E7B1DUL

// Adds atomically to a 64-bit total. OpenCL 1.2 guarantees only 32-bit atomics, so the carry is a
// separate operation.
INLINE void add_to_total(global ulong* total, uint amount) {
  volatile global uint* halves = (volatile global uint*)total;
  if (amount != 0 && atomic_add(halves, amount) + amount < amount) {
    atomic_inc(halves + 1);
  }
}

INLINE uint count_word(global const ulong* a, global const ulong* b, int count_differences,
                       ulong i) {
  return popcount(count_differences ? a[i] ^ b[i] : a[i]);
}

// Adds to `total` the number of set bits in a or, with `count_differences`, in a XOR b. The GPU
// variant is a grid-stride loop over `item_count` work-items.
kernel void count_set_bits(global const ulong* a, global const ulong* b, int count_differences,
                           ulong word_count, ulong item_count, global ulong* total) {
#if CPU_VARIANT
  ulong bit_count = 0;
  FOR_EACH_TASK(i, word_count) bit_count += count_word(a, b, count_differences, i);
  add_to_total(total, (uint)bit_count);
  atomic_add((volatile global uint*)total + 1, (uint)(bit_count >> 32));
#else
  local uint group_bit_count;
  if (get_local_id(0) == 0) {
    group_bit_count = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint bit_count = 0;
  for (ulong i = get_global_id(0); i < word_count; i += item_count) {
    bit_count += count_word(a, b, count_differences, i);
  }
  atomic_add(&group_bit_count, bit_count);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    add_to_total(total, group_bit_count);
  }
#endif
}

// Counts the set bits in `sample_count` words of a window, which the R2 sequence spreads evenly
// over it. Runs as a single work-item.
kernel void count_sampled_bits(global const ulong* words, ulong offset, ulong stride, ulong rows,
                               ulong columns, uint sample_count, global ulong* total) {
  ulong bit_count = 0;
  for (uint i = 0; i < sample_count; i++) {
    ulong row = mul_hi(i * R2_ROW_STEP, rows), x = mul_hi(i * R2_WORD_STEP, bits_words(columns));
    bit_count += popcount(words[offset + row * stride + x] & bits_mask(columns, x));
  }
  *total = bit_count;
}

// Packs the first `length` bits of the diagonal into bytes. A task is one byte.
kernel void read_diagonal(global const ulong* matrix, ulong stride, ulong length,
                          global uchar* diagonal) {
  FOR_EACH_TASK(task, ceil_div(length, 8)) {
    uint bits = 0;
    UNROLL for (uint bit = 0; bit < 8; bit++) {
      ulong i = 8 * task + bit;
      bits |= (i < length && bits_get(matrix, stride, i, i)) << bit;
    }
    diagonal[task] = bits;
  }
}
