// Reduces each row to its population count, or to its dot product with a vector. Long rows are
// divided into slices with separate partial results, which the host combines, so the output needs
// neither clearing nor global atomics.
//
// A task is `slice_words` words of a band of `band_rows` rows, a power of two. A GPU assigns it one
// work-group, whose work-items are divided evenly among the rows.
#include "tasks.h"

// The number of loads that a GPU work-item issues before it uses their results.
#define LOADS_IN_FLIGHT 4

// The values of REDUCTION. They must match RowReduction.java.
enum { POPCOUNT, BOOLEAN_DOT, GF2_DOT };

INLINE ulong accumulate_word(ulong sum, ulong word, ulong vector_word) {
  word &= REDUCTION == POPCOUNT ? ~0UL : vector_word;
  return REDUCTION == POPCOUNT  ? sum + popcount(word)
         : REDUCTION == GF2_DOT ? sum ^ word
                                : sum | word;
}

// Reduces the words x, x + word_step, ... below `end_word`. For a dot product it returns a count
// whose parity (GF2_DOT) or being nonzero (BOOLEAN_DOT) is the result.
INLINE uint reduce_words(global const ulong* row, global const ulong* vector, ulong x,
                         ulong end_word, uint word_step) {
  ulong sum = 0;
#if CPU_VARIANT
  for (; x < end_word; x += word_step) {
    sum = accumulate_word(sum, row[x], vector[x]);
  }
#else
  while (x < end_word) {
    UNROLL for (int i = 0; i < LOADS_IN_FLIGHT; i++, x += word_step) {
      sum = accumulate_word(sum, x < end_word ? row[x] : 0, x < end_word ? vector[x] : 0);
    }
  }
#endif
  return REDUCTION == POPCOUNT ? sum : popcount(sum);
}

// A result is the uint count of one row, or a byte with the dot products of eight rows.
#define ROWS_PER_RESULT (REDUCTION == POPCOUNT ? 1 : 8)

#if CPU_VARIANT
typedef const uint* SumPointer;
#else
typedef local const uint* SumPointer;
#endif

INLINE void store_result(global uchar* results, ulong rows, ulong slice, ulong row,
                         SumPointer sums) {
  ulong result_index = slice * ceil_div(rows, ROWS_PER_RESULT) + row / ROWS_PER_RESULT;
  if (REDUCTION == POPCOUNT) {
    ((global uint*)results)[result_index] = *sums;
    return;
  }
  uint bits = 0;
  UNROLL for (uint i = 0; i < ROWS_PER_RESULT; i++) {
    bits |= (REDUCTION == GF2_DOT ? sums[i] % 2 : sums[i] != 0) << i;
  }
  results[result_index] = bits;
}

kernel void reduce_rows(global const ulong* matrix, global const ulong* vector, ulong rows,
                        ulong stride, uint band_rows, ulong slice_words, global uchar* results) {
  ulong band_count = ceil_div(rows, band_rows);
#if CPU_VARIANT
  FOR_EACH_TASK_2D(slice, band, ceil_div(stride, slice_words), band_count) {
    ulong first_word = slice * slice_words, end_word = min(first_word + slice_words, stride);
    for (ulong first_row = band * band_rows; first_row < min(rows, (band + 1) * band_rows);
         first_row += ROWS_PER_RESULT) {
      uint sums[ROWS_PER_RESULT];
      for (uint y = 0; y < ROWS_PER_RESULT; y++) {
        sums[y] = first_row + y < rows ? reduce_words(matrix + (first_row + y) * stride, vector,
                                                      first_word, end_word, 1)
                                       : 0;
      }
      store_result(results, rows, slice, first_row, sums);
    }
  }
#else
  local uint sums[GROUP_SIZE];
  uint local_id = get_local_id(0);
  uint items_per_row = GROUP_SIZE / band_rows;
  uint y = local_id / items_per_row;
  ulong slice = get_group_id(0) / band_count;
  ulong first_row = (get_group_id(0) - slice * band_count) * band_rows;
  ulong first_word = slice * slice_words, end_word = min(first_word + slice_words, stride);
  sums[local_id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (first_row + y < rows) {
    atomic_add(sums + y,
               reduce_words(matrix + (first_row + y) * stride, vector,
                            first_word + local_id % items_per_row, end_word, items_per_row));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (local_id * ROWS_PER_RESULT < min(rows - first_row, (ulong)band_rows)) {
    store_result(results, rows, slice, first_row + local_id * ROWS_PER_RESULT,
                 sums + local_id * ROWS_PER_RESULT);
  }
#endif
}
