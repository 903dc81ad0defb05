// Block copies and Kronecker products. Both assemble each result word from source bits at an
// arbitrary bit offset.
#include "tasks.h"

// Extracts the 64 bits that start at bit `shift` (0 to 63) of the 128-bit value high:low. It also
// applies to vectors, lane by lane.
#define FUNNEL_SHIFT(low, high, shift) ((low) >> (shift) | (high) << 1 << (63 - (shift)))

// Copies a `rows` x `columns` block that starts at bit `source_bit` of each source row to bit
// `target_bit` of each target row. It visits `word_count` words of each target row. With
// `clear_tail` it zeroes the bits after the block, and otherwise preserves them. Target word x is
// assembled from the source words x - word_lag and x - word_lag + 1.
//
// A task is TASK_ROWS x TASK_WORDS words of the target. On a GPU it is one word of several rows,
// which share their masks and have their loads in flight together. On a CPU it is a vector of eight
// words of one row.
kernel void copy_block(global const ulong* restrict source, ulong source_offset,
                       ulong source_stride, uint source_bit, global ulong* restrict target,
                       ulong target_offset, ulong target_stride, uint target_bit, ulong rows,
                       ulong columns, ulong word_count, int clear_tail) {
  ulong shift = (source_bit - target_bit) % 64, word_lag = (target_bit + 63 - source_bit) / 64;
  ulong source_word_count = columns == 0 ? 0 : bits_words(source_bit + columns);
  FOR_EACH_TASK_2D(band, task, ceil_div(rows, TASK_ROWS), ceil_div(word_count, TASK_WORDS)) {
    ulong x = task * TASK_WORDS;
#if CPU_VARIANT
    if (x > word_lag && x - word_lag + TASK_WORDS + 1 < source_word_count) {
      global const ulong* low = source + source_offset + band * source_stride + x - word_lag;
      vstore8(FUNNEL_SHIFT(vload8(0, low), vload8(0, low + 1), shift), 0,
              target + target_offset + band * target_stride + x);
      continue;
    }
#endif
    for (uint step = 0; step < TASK_WORDS && x < word_count; step++, x++) {
      ulong prefix_mask = bits_mask(target_bit, x), end_mask = bits_mask(target_bit + columns, x);
      ulong copy_mask = end_mask & ~prefix_mask, keep_mask = clear_tail ? prefix_mask : ~copy_mask;
      // For x < word_lag, `low` wraps around, and fails the same range check as an index past the
      // end.
      ulong low = x - word_lag, words[TASK_ROWS];
      UNROLL for (int i = 0; i < TASK_ROWS; i++) {
        ulong row_start = source_offset + min(band * TASK_ROWS + i, rows - 1) * source_stride;
        words[i] =
            FUNNEL_SHIFT(low < source_word_count ? source[row_start + low] : 0,
                         low + 1 < source_word_count ? source[row_start + low + 1] : 0, shift);
      }
      UNROLL for (int i = 0; i < TASK_ROWS; i++) {
        ulong row = band * TASK_ROWS + i, target_index = target_offset + row * target_stride + x;
        if (row < rows && keep_mask != ~0UL) {
          target[target_index] =
              (words[i] & copy_mask) | (keep_mask != 0 ? target[target_index] & keep_mask : 0);
        }
      }
    }
  }
}

// Returns word x of the Kronecker product of rows a and b. The word spans parts of consecutive
// copies of b, each selected by one bit of a. A null row stands for a row with all bits set.
INLINE ulong compute_kronecker_word(global const ulong* a, ulong a_columns, global const ulong* b,
                                    ulong b_columns, ulong x) {
  ulong a_column = x * 64 / b_columns, b_column = x * 64 - a_column * b_columns, word = 0;
  for (ulong filled_bits = 0; filled_bits < 64 && a_column < a_columns; a_column++) {
    if (!a || bits_get(a, 0, 0, a_column)) {
      ulong b_word = b_column / 64;
      word |= (b ? FUNNEL_SHIFT(b[b_word], b_word + 1 < bits_words(b_columns) ? b[b_word + 1] : 0,
                                b_column % 64)
                 : bits_mask(b_columns - b_column, 0))
              << filled_bits;
    }
    filled_bits += b_columns - b_column;
    b_column = 0;
  }
  return word;
}

// Writes the Kronecker product of a and b to c. A task is one word of c.
//
// With `expand_factors` it instead writes the a_rows + b_rows input rows of combine_factors: the
// product of each row of a with an all-set row, then that of an all-set row with each row of b.
kernel void kronecker(global const ulong* a, ulong a_rows, ulong a_columns, global const ulong* b,
                      ulong b_rows, ulong b_columns, int expand_factors, global ulong* c) {
  ulong a_stride = bits_stride(a_columns), b_stride = bits_stride(b_columns);
  ulong stride = bits_stride(a_columns * b_columns);
  FOR_EACH_TASK_2D(row, x, expand_factors ? a_rows + b_rows : a_rows * b_rows, stride) {
    ulong i = expand_factors ? row : row / b_rows, j = expand_factors ? row - a_rows : row % b_rows;
    c[row * stride + x] = compute_kronecker_word(i < a_rows ? a + i * a_stride : 0, a_columns,
                                                 j < b_rows ? b + j * b_stride : 0, b_columns, x);
  }
}

// A GPU loads 16 bytes at a time. A CPU's compiler vectorizes the scalar loop.
#if CPU_VARIANT
typedef ulong WordVector;
#else
typedef ulong2 WordVector;
#endif

// Computes each row of a Kronecker product as the AND of two rows of `factors`, which the kronecker
// kernel wrote with `expand_factors`. A task is one WordVector of c.
kernel void combine_factors(global const WordVector* restrict factors, ulong a_rows, ulong b_rows,
                            ulong stride, global WordVector* restrict c) {
  ulong vectors_per_row = stride / vec_step(WordVector);
  FOR_EACH_TASK_2D(row, x, a_rows * b_rows, vectors_per_row) {
    c[row * vectors_per_row + x] = factors[row / b_rows * vectors_per_row + x] &
                                   factors[(a_rows + row % b_rows) * vectors_per_row + x];
  }
}
