// Loads, stores and transposes of lines. A line is eight 64-bit words: one cache line, and one
// AVX-512 register. It is the vector type of the CPU kernels.
#ifndef CLEAT_CACHE_LINES_H
#define CLEAT_CACHE_LINES_H

#include "tasks.h"

#define LINE_WORDS 8
#define LINE_BITS 512

// Marks a kernel that has large private arrays. Without the hint, Intel's compiler vectorizes
// across work-items, replicates the arrays for each lane, and overflows the stack.
#define SINGLE_ITEM_GROUP __attribute__((reqd_work_group_size(1, 1, 1), vec_type_hint(ulong8)))

// Loads a line, reading at most `word_count` words. The remaining words are zero.
INLINE ulong8 load_line(global const ulong* source, ulong word_count) {
  if (word_count >= LINE_WORDS) {
    return vload8(0, source);
  }
  ulong words[LINE_WORDS] = {0};
  for (uint i = 0; i < word_count; i++) {
    words[i] = source[i];
  }
  return vload8(0, words);
}

// Stores at most the first `word_count` words of a line.
INLINE void store_line(ulong8 line, global ulong* target, ulong word_count) {
  if (word_count >= LINE_WORDS) {
    vstore8(line, 0, target);
    return;
  }
  ulong words[LINE_WORDS];
  vstore8(line, 0, words);
  for (uint i = 0; i < word_count; i++) {
    target[i] = words[i];
  }
}

// Returns the mask of the bits whose column is below `columns`, for the line that starts at word
// `first_word` of a row.
INLINE ulong8 get_line_mask(ulong columns, ulong first_word) {
  ulong masks[LINE_WORDS];
  for (int i = 0; i < LINE_WORDS; i++) {
    masks[i] = bits_mask(columns, first_word + i);
  }
  return vload8(0, masks);
}

// Transposes an 8 x 8 matrix of words: swaps word j of line i with word i of line j.
INLINE void transpose_words(ulong8 lines[LINE_WORDS]) {
  UNROLL for (int round = 0; round < 3; round++) {
    ulong8 next[LINE_WORDS];
    UNROLL for (int i = 0; i < LINE_WORDS / 2; i++) {
      next[i] = (ulong8)(lines[2 * i].even, lines[2 * i + 1].even);
      next[i + LINE_WORDS / 2] = (ulong8)(lines[2 * i].odd, lines[2 * i + 1].odd);
    }
    UNROLL for (int i = 0; i < LINE_WORDS; i++) lines[i] = next[i];
  }
}

// Transposes 8 x 8 matrices of bit fields that are `field_bits` wide: within each run of eight
// fields, swaps field j of line i with field i of line j.
INLINE void transpose_fields(ulong8 lines[LINE_WORDS], int field_bits) {
  UNROLL for (int level = 0; level < 3; level++) {
    int distance = 1 << level, shift = distance * field_bits;
    ulong8 low_mask = ~0UL / ((1UL << shift) + 1);
    UNROLL for (int i = 0; i < LINE_WORDS; i++) {
      if ((i & distance) == 0) {
        ulong8 upper = lines[i], lower = lines[i + distance];
        lines[i] = (upper & low_mask) | (lower << shift & ~low_mask);
        lines[i + distance] = (upper >> shift & low_mask) | (lower & ~low_mask);
      }
    }
  }
}

#endif
