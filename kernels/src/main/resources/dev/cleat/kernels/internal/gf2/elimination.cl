// The steps of blocked Gaussian elimination other than the panel factorization and the products.
#include "../bitmatrix/tasks.h"

// Bounds the block that a panel's trailing update can change. It raises result[RESULT_END_ROW] to
// one past the last row with a set bit in the panel, and result[RESULT_END_WORD] to one past the
// last nonzero word of any pivot row. The panel has `width` columns from word `first_word` on.
//
// A task scans SCAN_LENGTH rows, or SCAN_LENGTH words of a pivot row, backwards. So a dense matrix
// costs one read per task.
kernel void find_update_bounds(global const ulong* matrix, ulong stride, ulong first_word,
                               int width, int first_row, int row_limit, global int* result) {
  ulong row_task_count = ceil_div(row_limit - first_row, SCAN_LENGTH);
  ulong span_count = ceil_div(stride - first_word, SCAN_LENGTH);
  int end_row = 0, end_word = 0;
  FOR_EACH_TASK(task, row_task_count + width * span_count) {
    if (task < row_task_count) {
      ulong first = first_row + task * SCAN_LENGTH, row_bits = 0;
      for (ulong end = min(first + SCAN_LENGTH, (ulong)row_limit); end > first && row_bits == 0;
           end--) {
        for (int i = 0; i < bits_words(width); i++) {
          row_bits |= matrix[(end - 1) * stride + first_word + i];
        }
        end_row = row_bits != 0 ? end : end_row;
      }
    } else {
      int pivot_row = result[RESULT_PIVOT_ROWS + (task - row_task_count) % width];
      ulong span = span_count - 1 - (task - row_task_count) / width;
      ulong first = max(first_word + span * SCAN_LENGTH, (ulong)end_word);
      ulong end = pivot_row < 0 ? 0 : min(first_word + (span + 1) * SCAN_LENGTH, stride);
      while (end > first && matrix[pivot_row * stride + end - 1] == 0) {
        end--;
      }
      end_word = end > first ? end : end_word;
    }
  }
  if (end_row > 0) {
    atomic_max(result + RESULT_END_ROW, end_row);
  }
  if (end_word > 0) {
    atomic_max(result + RESULT_END_WORD, end_word);
  }
}

// Lowers *result to the lowest word index at which any row in [first_row, row_limit) has a set bit
// in the columns [first_column, end_column). A task is SCAN_LENGTH words of a row.
kernel void find_first_nonzero_word(global const ulong* matrix, ulong stride, int first_row,
                                    int row_limit, int first_column, int end_column,
                                    global int* result) {
  ulong first_word = first_column / 64, end_word = bits_words(end_column), min_word = end_word;
  FOR_EACH_TASK_2D(y, span, row_limit - first_row, ceil_div(end_word - first_word, SCAN_LENGTH)) {
    for (ulong x = first_word + span * SCAN_LENGTH;
         x < min(first_word + (span + 1) * SCAN_LENGTH, min_word); x++) {
      if (matrix[(first_row + y) * stride + x] & bits_mask(end_column, x) &
          ~bits_mask(first_column, x)) {
        min_word = x;
      }
    }
  }
  if (min_word < end_word) {
    atomic_min(result, (int)min_word);
  }
}

// Moves the pivot rows to `pivot_rows`, and zeroes the `pivot_count` rows from `first_row` on. Move
// y copies matrix row moves[2y] to row moves[2y + 1] of `pivot_rows`, and replaces it with matrix
// row first_row + y. No two moves share a row. Words before `first_word` are not copied. A task is
// one word of a move.
kernel void extract_pivot_rows(global ulong* matrix, ulong stride, ulong first_word, int first_row,
                               global const int* moves, int pivot_count, global ulong* pivot_rows) {
  FOR_EACH_TASK_2D(y, x, pivot_count, stride) {
    ulong source_index = moves[2 * y] * stride + x, vacated_index = (first_row + y) * stride + x;
    if (x >= first_word) {
      pivot_rows[moves[2 * y + 1] * stride + x] = matrix[source_index];
      matrix[source_index] = matrix[vacated_index];
    }
    matrix[vacated_index] = 0;
  }
}

// Scatters source row y to target row row_indices[y] or, with `gather`, copies source row
// row_indices[y] to target row y. A task is one word.
kernel void move_rows(global const ulong* restrict source, ulong stride,
                      global const int* row_indices, int row_count, int gather,
                      global ulong* restrict target) {
  FOR_EACH_TASK_2D(y, x, row_count, stride) {
    ulong compact_index = y * stride + x, sparse_index = row_indices[y] * stride + x;
    target[gather ? compact_index : sparse_index] = source[gather ? sparse_index : compact_index];
  }
}

// Gathers or scatters columns, by assembling each target word from runs of adjacent source bits.
// The runs of word x are plan[plan[x]] up to plan[plan[x + 1]]. Each run has two entries: 64 *
// source word + left rotation, and the mask of its bits in the target word.
//
// A task is word x of eight rows, so that a run is one vector operation.
kernel void move_columns(global const ulong* restrict source, ulong source_offset,
                         ulong source_stride, global const ulong* plan, ulong rows,
                         global ulong* restrict target, ulong target_stride) {
  FOR_EACH_TASK_2D(band, x, ceil_div(rows, 8), target_stride) {
    ulong words[8], loaded_word = ~0UL;
    ulong8 source_words = 0, target_words = 0;
    for (ulong run = plan[x]; run < plan[x + 1]; run += 2) {
      if (plan[run] / 64 != loaded_word) {
        loaded_word = plan[run] / 64;
        UNROLL for (int i = 0; i < 8; i++) {
          words[i] =
              source[source_offset + min(8 * band + i, rows - 1) * source_stride + loaded_word];
        }
        source_words = vload8(0, words);
      }
      ulong rotation = plan[run] % 64;
      target_words |=
          (source_words << rotation | source_words >> (64 - rotation) % 64) & plan[run + 1];
    }
    vstore8(target_words, 0, words);
    UNROLL for (int i = 0; i < 8; i++) {
      if (8 * band + i < rows) {
        target[(8 * band + i) * target_stride + x] = words[i];
      }
    }
  }
}
