// Converts between a matrix and the column-major layout of the clm4rm library, in which uint x of a
// row is words[x * rows + row]. `words` holds `word_column_count` such columns of uints. They start
// at 64-bit word `first_word` of each matrix row, a multiple of LINE_WORDS.
//
// A task is one cache line of each of eight rows. It is transposed in registers, so both layouts
// are accessed contiguously.
#include "cache_lines.h"

// Loads eight rows of uint column x. Elements beyond the last row or column are zero.
INLINE uint8 load_column(global const uint* words, ulong rows, ulong word_column_count,
                         ulong first_row, ulong x) {
  if (x < word_column_count && first_row + LINE_WORDS <= rows) {
    return vload8(0, words + x * rows + first_row);
  }
  uint elements[LINE_WORDS] = {0};
  for (uint i = 0; x < word_column_count && first_row + i < rows; i++) {
    elements[i] = words[x * rows + first_row + i];
  }
  return vload8(0, elements);
}

// Stores eight rows of uint column x, except elements beyond the last row or column.
INLINE void store_column(uint8 column, global uint* words, ulong rows, ulong word_column_count,
                         ulong first_row, ulong x) {
  if (x < word_column_count && first_row + LINE_WORDS <= rows) {
    vstore8(column, 0, words + x * rows + first_row);
    return;
  }
  uint elements[LINE_WORDS];
  vstore8(column, 0, elements);
  for (uint i = 0; x < word_column_count && first_row + i < rows; i++) {
    words[x * rows + first_row + i] = elements[i];
  }
}

kernel void from_column_major(global ulong* restrict matrix, ulong rows, ulong columns,
                              ulong first_word, ulong word_column_count,
                              global const uint* restrict words) {
  ulong stride = bits_stride(columns);
  FOR_EACH_TASK_2D(line, band, ceil_div(word_column_count, 2 * LINE_WORDS),
                   ceil_div(rows, LINE_WORDS)) {
    ulong first_row = band * LINE_WORDS, x = first_word + line * LINE_WORDS;
    ulong8 lines[LINE_WORDS];
    UNROLL for (int i = 0; i < LINE_WORDS; i++) {
      ulong low_column = 2 * (line * LINE_WORDS + i);
      lines[i] = upsample(load_column(words, rows, word_column_count, first_row, low_column + 1),
                          load_column(words, rows, word_column_count, first_row, low_column)) &
                 bits_mask(columns, x + i);
    }
    transpose_words(lines);
    UNROLL for (int i = 0; i < LINE_WORDS; i++) {
      if (first_row + i < rows) {
        store_line(lines[i], matrix + (first_row + i) * stride + x, stride - x);
      }
    }
  }
}

kernel void to_column_major(global const ulong* restrict matrix, ulong rows, ulong columns,
                            ulong first_word, ulong word_column_count,
                            global uint* restrict words) {
  ulong stride = bits_stride(columns);
  FOR_EACH_TASK_2D(line, band, ceil_div(word_column_count, 2 * LINE_WORDS),
                   ceil_div(rows, LINE_WORDS)) {
    ulong first_row = band * LINE_WORDS, x = first_word + line * LINE_WORDS;
    ulong8 lines[LINE_WORDS];
    UNROLL for (int i = 0; i < LINE_WORDS; i++) {
      lines[i] = load_line(matrix + min(first_row + i, rows - 1) * stride + x, stride - x);
    }
    transpose_words(lines);
    UNROLL for (int i = 0; i < LINE_WORDS; i++) {
      ulong low_column = 2 * (line * LINE_WORDS + i);
      store_column(convert_uint8(lines[i]), words, rows, word_column_count, first_row, low_column);
      store_column(convert_uint8(lines[i] >> 32), words, rows, word_column_count, first_row,
                   low_column + 1);
    }
  }
}
