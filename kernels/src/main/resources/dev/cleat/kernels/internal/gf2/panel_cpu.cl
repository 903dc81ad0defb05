// Panel factorization for CPUs, in a single work-item. The basis stays in the L1 and L2 caches, and
// adding two rows takes one or two vector instructions. Dense rows complete the basis after
// slightly more than PANEL_WIDTH rows, and the remaining rows are never read.
//
// Eliminating each new pivot column from the whole basis would dominate the time, so that update is
// delayed: pending pivots are eliminated only from each other's rows. After MAX_PENDING_PIVOTS of
// them, one pass updates the older rows, with Four Russians tables of four columns each.
#include "panel.h"

#define MAX_PENDING_PIVOTS 32
#define NIBBLE_COUNT (PANEL_WIDTH / 4)

// Eliminates `pending_columns` from the basis rows of the first `older_count` pivots.
INLINE void apply_pending_pivots(global PanelRow* basis, PanelRow pending_columns,
                                 const short* older_pivots, int older_count) {
  PanelRow tables[MAX_PENDING_PIVOTS][16];
  short table_nibbles[MAX_PENDING_PIVOTS];
  ulong pending_words[PANEL_WORDS];
  int table_count = 0;
  STORE_ROW(pending_columns, pending_words);
  for (int nibble = 0; nibble < NIBBLE_COUNT; nibble++) {
    uint pivots = pending_words[nibble / 16] >> nibble % 16 * 4 & 15;
    if (pivots != 0) {
      tables[table_count][0] = 0;
      UNROLL for (int i = 0; i < 4; i++) {
        PanelRow update =
            pivots >> i & 1 ? basis[4 * nibble + i] ^ get_unit_row(4 * nibble + i) : 0;
        UNROLL for (int k = 0; k < 1 << i; k++) {
          tables[table_count][k + (1 << i)] = tables[table_count][k] ^ update;
        }
      }
      table_nibbles[table_count++] = nibble;
    }
  }
  for (int i = 0; i < older_count; i++) {
    global const ulong* words = (global const ulong*)(basis + older_pivots[i]);
    PanelRow row = basis[older_pivots[i]];
    if (is_nonzero(row & pending_columns)) {
      for (int t = 0; t < table_count; t++) {
        uint nibble = table_nibbles[t];
        row ^= tables[t][words[nibble / 16] >> nibble % 16 * 4 & 15];
      }
      basis[older_pivots[i]] = row;
    }
  }
}

// Searches the rows [first_row, row_limit). Sets result[RESULT_PIVOT_ROWS + j] to the matrix row
// that gives column j its pivot, or to -1.
kernel void find_pivots(PANEL_PARAMETERS, int first_row, int row_limit, global ulong* basis_words,
                        global int* result) {
  global PanelRow* basis = (global PanelRow*)basis_words;
  for (int j = 0; j < width; j++) {
    basis[j] = 0;
    result[RESULT_PIVOT_ROWS + j] = -1;
  }
  PanelRow free_columns = get_prefix_mask(width), pending_columns = 0;
  short pivot_columns[PANEL_WIDTH];
  int rank = 0, older_count = 0;
  for (int row = first_row; row < row_limit && rank < width; row++) {
    PanelRow candidate = load_panel_row(matrix + row * stride + first_word, width);
    if (!is_nonzero(candidate)) {
      continue;
    }
    candidate = reduce_row(candidate, basis, free_columns | pending_columns);
    candidate = (candidate & ~pending_columns) ^
                reduce_row(candidate & pending_columns, basis, ~pending_columns);
    if (is_nonzero(candidate & free_columns)) {
      int pivot_column = find_leading_column(candidate & free_columns);
      PanelRow pivot_mask = get_unit_row(pivot_column), update = candidate ^ pivot_mask;
      for (int i = older_count; i < rank; i++) {
        ulong pivot_bit =
            basis_words[pivot_columns[i] * PANEL_WORDS + pivot_column / 64] >> pivot_column % 64 &
            1;
        basis[pivot_columns[i]] ^= update & (PanelRow)(-pivot_bit);
      }
      basis[pivot_column] = candidate;
      free_columns ^= pivot_mask;
      pending_columns |= pivot_mask;
      result[RESULT_PIVOT_ROWS + pivot_column] = row;
      pivot_columns[rank++] = pivot_column;
      if (rank - older_count == MAX_PENDING_PIVOTS) {
        apply_pending_pivots(basis, pending_columns, pivot_columns, older_count);
        pending_columns = 0;
        older_count = rank;
      }
    }
  }
  apply_pending_pivots(basis, pending_columns, pivot_columns, older_count);
  result[RESULT_END_ROW] = result[RESULT_END_WORD] = 0;
}
