// Shared definitions of the panel factorization kernels, which find the pivots in a panel: up to
// PANEL_WIDTH columns of a matrix, from a given row down. One row of the panel is one vector.
//
// The kernels run an incremental Gauss-Jordan elimination: they read rows one at a time, and keep a
// fully reduced basis of the rows read so far. basis[j] is the row whose pivot is column j, or
// zero. Its bits in the pivot columns would form the identity, so they instead record which of the
// selected matrix rows it is the sum of, each identified by its pivot column. This in-place
// inversion halves the work, and yields the inverse of the pivot block.
//
// On a GPU, basis[PANEL_WIDTH] holds the mask of the free columns, which have no pivot yet.
// EliminationKernels.java defines the RESULT_ indices of the `result` array.
#include "../bitmatrix/tasks.h"

#define PANEL_WORDS (PANEL_WIDTH / 64)
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define PanelRow JOIN(ulong, VECTOR_WIDTH)
#define LOAD_ROW(address) JOIN(vload, VECTOR_WIDTH)(0, address)
#define STORE_ROW(row, address) JOIN(vstore, VECTOR_WIDTH)(row, 0, address)

// The panel has `width` columns, and starts at word `first_word` of each row.
#define PANEL_PARAMETERS global const ulong *matrix, ulong stride, ulong first_word, int width

constant ulong WORD_INDICES[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// Returns the row in which only bit j is set.
INLINE PanelRow get_unit_row(int j) {
  return select((PanelRow)0, (PanelRow)(1UL << j % 64),
                LOAD_ROW(WORD_INDICES) == (PanelRow)(j / 64));
}

// Returns the row in which the first `count` bits are set.
INLINE PanelRow get_prefix_mask(int count) {
  PanelRow word_indices = LOAD_ROW(WORD_INDICES);
  PanelRow full_word_count = count / 64;
  PanelRow partial_mask = (1UL << count % 64) - 1;
  return select(select((PanelRow)0, partial_mask, word_indices == full_word_count), (PanelRow)~0UL,
                word_indices < full_word_count);
}

INLINE bool is_nonzero(PanelRow row) {
  ulong words[PANEL_WORDS], combined = 0;
  STORE_ROW(row, words);
  UNROLL for (int i = 0; i < PANEL_WORDS; i++) combined |= words[i];
  return combined != 0;
}

// Returns the lowest column with a set bit. The row must be nonzero.
INLINE int find_leading_column(PanelRow row) {
  ulong words[PANEL_WORDS], leading_word = 0;
  int bit_offset = 0;
  STORE_ROW(row, words);
  UNROLL for (int i = PANEL_WORDS - 1; i >= 0; i--) {
    bit_offset = words[i] != 0 ? 64 * i : bit_offset;
    leading_word = words[i] != 0 ? words[i] : leading_word;
  }
  return bit_offset + trailing_zeros(leading_word);
}

INLINE PanelRow load_panel_row(global const ulong* address, int width) {
  if (width == PANEL_WIDTH) {
    return LOAD_ROW(address);
  }
  ulong words[PANEL_WORDS];
  UNROLL for (int i = 0; i < PANEL_WORDS; i++) words[i] = 64 * i < width ? address[i] : 0;
  return LOAD_ROW(words) & get_prefix_mask(width);
}

// Reduces a row by the basis. The result has the encoding of a basis row: the remainder in
// `free_columns`, and the combination of selected rows in the other columns.
INLINE PanelRow reduce_row(PanelRow row, global const PanelRow* basis, PanelRow free_columns) {
  ulong pivots[PANEL_WORDS];
  STORE_ROW(row & ~free_columns, pivots);
  PanelRow sum = row & free_columns;
  UNROLL for (int i = 0; i < PANEL_WORDS; i++) {
    for (ulong remaining_bits = pivots[i]; remaining_bits != 0;
         remaining_bits &= remaining_bits - 1) {
      sum ^= basis[64 * i + trailing_zeros(remaining_bits)];
    }
  }
  return sum;
}
