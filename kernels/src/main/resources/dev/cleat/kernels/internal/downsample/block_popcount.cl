// Counts the set bits in each block of a bit matrix. A column is a bit, and a load is a 64-bit word.
// See block_reduction.h for the kernel and for the functions that this file must define.
#include "grid.h"

typedef ulong accumulator_t;

INLINE accumulator_t get_identity(void) { return 0; }

INLINE accumulator_t merge_accumulators(accumulator_t a, accumulator_t b) { return a + b; }

INLINE ulong count_loads(ulong from, ulong to) { return (to - 1) / 64 - from / 64 + 1; }

INLINE global const ulong* get_word_pointer(grid_t grid, ulong row, ulong column) {
  return (global const ulong*)grid.origin + row * grid.row_stride + column / 64;
}

// The bits of word load_index that lie in the columns [from, to).
INLINE ulong get_word_mask(ulong from, ulong to, ulong load_index) {
  return (load_index == 0 ? ~0UL << from % 64 : ~0UL) &
         (load_index == count_loads(from, to) - 1 ? ~0UL >> (63 - (to - 1) % 64) : ~0UL);
}

INLINE accumulator_t reduce_load(grid_t grid, ulong row, ulong from, ulong to, ulong load_index) {
  return popcount(get_word_pointer(grid, row, from)[load_index] &
                  get_word_mask(from, to, load_index));
}

INLINE accumulator_t reduce_strip(grid_t grid, ulong top, ulong bottom, ulong from, ulong to) {
  ulong last_index = count_loads(from, to) - 1;
  ulong first_mask = get_word_mask(from, to, 0);
  ulong last_mask = last_index == 0 ? 0 : get_word_mask(from, to, last_index);
  ulong bit_count = 0;
  for (ulong row = top; row < bottom; row++) {
    global const ulong* words = get_word_pointer(grid, row, from);
    bit_count += popcount(words[0] & first_mask) + popcount(words[last_index] & last_mask);
    for (ulong i = 1; i < last_index; i++) {
      bit_count += popcount(words[i]);
    }
  }
  return bit_count;
}

#include "block_reduction.h"
