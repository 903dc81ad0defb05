// The layout of a dev.cleat.bits.BitMatrix, for kernels that take one as a `global ulong*`:
//
//   #include "dev/cleat/bits/bits.h"
//
// The bit at (row, column) is bit column % 64 of the word at row * stride + column / 64. All bits
// of a row beyond its last column are zero, and a kernel that writes must keep them so.
#ifndef CLEAT_BITS_H
#define CLEAT_BITS_H

// Returns the number of 64-bit words that hold `bit_count` bits.
static inline ulong bits_words(ulong bit_count) { return (bit_count + 63) / 64; }

// Returns the row stride, in words, of a matrix with `columns` columns. It equals
// BitMatrix.stride().
static inline ulong bits_stride(ulong columns) {
  ulong words = bits_words(columns);
  return words <= 1 ? words : words <= 32 ? (words + 1) & ~1UL : (words + 7) & ~7UL;
}

// Returns the mask of the bits in word `word_index` of a row whose column is below `columns`.
static inline ulong bits_mask(ulong columns, ulong word_index) {
  return word_index < columns / 64    ? ~0UL
         : word_index == columns / 64 ? (1UL << columns % 64) - 1
                                      : 0;
}

// Returns the bit at (row, column).
static inline bool bits_get(global const ulong* matrix, ulong stride, ulong row, ulong column) {
  return matrix[row * stride + column / 64] >> column % 64 & 1;
}

// Sets the bit at (row, column) atomically, so other work-items may concurrently change other bits
// of the same word.
static inline void bits_set(global ulong* matrix, ulong stride, ulong row, ulong column,
                            bool value) {
  volatile global uint* half_word = (volatile global uint*)(matrix + row * stride) + column / 32;
  if (value) {
    atomic_or(half_word, 1u << column % 32);
  } else {
    atomic_and(half_word, ~(1u << column % 32));
  }
}

#endif
