// Panel factorization for GPUs, in one work-group of PANEL_WIDTH work-items. Each holds one basis
// row and one candidate row of the current batch in registers.
//
// In each round, one work-item publishes its candidate through local memory, and the others
// eliminate its pivot column. So a pivot costs one barrier and no search. Only a round without a
// pivot is followed by a voting round, which elects the next work-item with an independent
// candidate.
//
// Dense rows complete the basis within two batches. Otherwise flag_independent_batches uses all
// compute units to find the later batches that can extend the basis, and find_pivots resumes with
// only those.
#include "panel.h"

#define NO_PIVOT (-1)
#define PANEL_GROUP __attribute__((reqd_work_group_size(PANEL_WIDTH, 1, 1)))
#define SEARCH_PARAMETERS                                                                      \
  PANEL_PARAMETERS, int first_row, int row_limit, global ulong *basis_words, global int *result, \
      global int *batch_flags, int resume

// Builds a basis from the rows [first_row, row_limit) or, with `resume`, extends it from their
// flagged batches. Sets result[RESULT_PIVOT_ROWS + j] to the matrix row that gives column j its
// pivot, or to -1.
kernel PANEL_GROUP void find_pivots(SEARCH_PARAMETERS) {
  // These arrays are double-buffered, so that a round's writes cannot race with the previous
  // round's reads.
  local PanelRow updates[2], pivot_masks[2];
  local int pivot_columns[2], votes[2];
  global PanelRow* basis = (global PanelRow*)basis_words;
  int local_id = get_local_id(0), rank = resume ? result[RESULT_RANK] : 0;
  int pivot_row = resume ? result[RESULT_PIVOT_ROWS + local_id] : -1;
  PanelRow basis_row = resume ? basis[local_id] : 0;
  PanelRow free_columns = resume ? basis[PANEL_WIDTH] : get_prefix_mask(width);
  for (int batch = 0; batch < ceil_div(row_limit - first_row, PANEL_WIDTH) && rank < width;
       batch++) {
    while (resume && batch_flags[batch] == 0 &&
           batch + 1 < ceil_div(row_limit - first_row, PANEL_WIDTH)) {
      batch++;
    }
    int batch_start = first_row + batch * PANEL_WIDTH;
    int batch_size = min(PANEL_WIDTH, row_limit - batch_start);
    basis[local_id] = basis_row;
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    PanelRow candidate =
        local_id < batch_size
            ? load_panel_row(matrix + (batch_start + local_id) * stride + first_word, width)
            : 0;
    candidate = reduce_row(candidate, basis, free_columns);
    if (local_id < 2) {
      votes[local_id] = 0;
    }
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    bool voting = true;
    for (int round = 1, publisher = 0; publisher < batch_size && rank < width; round++) {
      int slot = round % 2;
      if (voting) {
        // A later round's votes exceed all earlier ones, so the votes need no reset.
        if (local_id >= publisher && is_nonzero(candidate & free_columns)) {
          atomic_max(&votes[slot], (round + 1) * PANEL_WIDTH - 1 - local_id);
        }
      } else if (local_id == publisher) {
        int pivot_column = find_leading_column(candidate & free_columns);
        pivot_columns[slot] = is_nonzero(candidate & free_columns) ? pivot_column : NO_PIVOT;
        pivot_masks[slot] = get_unit_row(pivot_column);
        updates[slot] = candidate ^ get_unit_row(pivot_column);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      if (voting) {
        publisher = (round + 1) * PANEL_WIDTH - 1 - votes[slot];
        voting = false;
      } else {
        int pivot_column = pivot_columns[slot];
        voting = pivot_column == NO_PIVOT;
        if (!voting) {
          PanelRow pivot_mask = pivot_masks[slot], update = updates[slot];
          if (is_nonzero(candidate & pivot_mask)) {
            candidate ^= update;
          }
          if (is_nonzero(basis_row & pivot_mask)) {
            basis_row ^= update;
          }
          if (local_id == pivot_column) {
            basis_row = update ^ pivot_mask;
            pivot_row = batch_start + publisher;
          }
          free_columns ^= pivot_mask;
          rank++;
        }
        publisher++;
      }
    }
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  basis[local_id] = basis_row;
  result[RESULT_PIVOT_ROWS + local_id] = pivot_row;
  if (local_id == 0) {
    basis[PANEL_WIDTH] = free_columns;
    result[RESULT_RANK] = rank;
    result[RESULT_END_ROW] = result[RESULT_END_WORD] = 0;
  }
}

// Each work-group sets its batch flag to whether one of its rows is outside the span of the basis.
kernel PANEL_GROUP void flag_independent_batches(SEARCH_PARAMETERS) {
  local int has_independent_row;
  global const PanelRow* basis = (global const PanelRow*)basis_words;
  ulong row = first_row + get_global_id(0);
  PanelRow free_columns = basis[PANEL_WIDTH];
  if (get_local_id(0) == 0) {
    has_independent_row = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (row < row_limit && is_nonzero(free_columns) &&
      is_nonzero(free_columns &
                 reduce_row(load_panel_row(matrix + row * stride + first_word, width), basis,
                            free_columns))) {
    atomic_or(&has_independent_row, 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) {
    batch_flags[get_group_id(0)] = has_independent_row;
  }
}
