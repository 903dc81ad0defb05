// The portable tiled product for GPUs. TiledGpuMultiplier.java includes this file once for each
// tile shape, with its own TILE_ROWS, TILE_COLUMNS, ITEM_ROWS, ITEM_COLUMNS, TILE_STEP and
// TILE_KERNEL.
//
// A work-group computes one tile of c, and each work-item accumulates ITEM_ROWS x ITEM_COLUMNS of
// it in registers, as blocks of 4 x 4. A step is TILE_STEP of the depth. Its operands lie in local
// memory with k as the outer index, so that a work-item reads four rows or columns in one load.
// That memory is double-buffered: the global loads of the next step are in flight during the
// multiplications of this one, and a step needs one barrier.
//
// The operands need no packing. Adjacent work-items load along whichever axis has the smaller
// stride, so any transposition coalesces.
#include "product.h"

#ifndef CLEAT_GEMM_TILED_GPU_H
#define CLEAT_GEMM_TILED_GPU_H

#define ITEMS_DOWN (TILE_ROWS / ITEM_ROWS)
#define ITEMS_ACROSS (TILE_COLUMNS / ITEM_COLUMNS)
#define TILE_GROUP_SIZE (ITEMS_DOWN * ITEMS_ACROSS)
// A vector is a row of a or a column of b. The work-group loads this many at once.
#define VECTORS_PER_LOAD (TILE_GROUP_SIZE / TILE_STEP)
#define A_LOAD_COUNT (TILE_ROWS / VECTORS_PER_LOAD)
#define B_LOAD_COUNT (TILE_COLUMNS / VECTORS_PER_LOAD)
// The lengths in Sum4 of one k in local memory. The padding avoids bank conflicts in the stores.
#define A_PITCH (TILE_ROWS / 4 + 1)
#define B_PITCH (TILE_COLUMNS / 4 + 1)

// A work-item's share of the loads of one operand: one k of each step, in `vector_count` vectors
// that are `stride` apart.
typedef struct {
  long index, stride;
  int k, first_vector, vector_count;
} Loader;

INLINE Loader create_loader(long offset, long vector_stride, long depth_stride,
                            ulong remaining_vectors, int step, int vectors_per_load) {
  uint local_id = get_local_id(0);
  bool is_depth_major = abs(depth_stride) < abs(vector_stride);
  int k = is_depth_major ? local_id % step : local_id / vectors_per_load;
  int vector = is_depth_major ? local_id / step : local_id % vectors_per_load;
  int vector_limit = (int)min(remaining_vectors, (ulong)SHRT_MAX);
  Loader loader = {offset + vector * vector_stride + k * depth_stride,
                   vectors_per_load * vector_stride, k, vector,
                   (vector_limit - vector + vectors_per_load - 1) / vectors_per_load};
  return loader;
}

// Loads the next step of matrix x into x_values, with zeros beyond the matrix.
#define LOAD_STEP(x, load_count, depth_stride)                                     \
  {                                                                                \
    int count = x##_loader.k < remaining_depth ? x##_loader.vector_count : 0;      \
    long index = x##_loader.index;                                                 \
    UNROLL for (int i = 0; i < load_count; i++, index += x##_loader.stride) {      \
      x##_values[i] = i < count ? LOAD(x, index) : 0;                              \
    }                                                                              \
    x##_loader.index += TILE_STEP * depth_stride;                                  \
  }

#define STORE_STEP(x, load_count)                                                         \
  UNROLL for (int i = 0; i < load_count; i++) {                                           \
    ((local Sum*)x##_tile[buffer][x##_loader.k])[x##_loader.first_vector +                \
                                                 i * VECTORS_PER_LOAD] = x##_values[i];   \
  }

#endif

// Work-group i has tile `first_tile + i`, counted from the first tile of task `first_task`. With
// HAS_TILE_FLAGS, it returns at once unless its flag is set.
kernel GROUP_SIZE_IS(TILE_GROUP_SIZE) void TILE_KERNEL(PRODUCT_PARAMETERS, ulong first_task,
#ifdef HAS_TILE_FLAGS
                                                       global const uint* tile_flags,
#endif
                                                       ulong first_tile) {
  local Sum4 a_tile[2][TILE_STEP][A_PITCH], b_tile[2][TILE_STEP][B_PITCH];
  ulong tile_index = first_tile + get_group_id(0);
#ifdef HAS_TILE_FLAGS
  if (!tile_flags[tile_index]) {
    return;
  }
#endif
  ulong first_column =
      take_coordinate(&tile_index, ceil_div(COLUMN_COUNT, TILE_COLUMNS)) * TILE_COLUMNS;
  ulong first_row = take_coordinate(&tile_index, ceil_div(ROW_COUNT, TILE_ROWS)) * TILE_ROWS;
  Task task = GET_TASK(first_task + tile_index);
  Loader a_loader =
      create_loader(task.a_offset + first_row * ROW_STRIDE(a), ROW_STRIDE(a), COLUMN_STRIDE(a),
                    ROW_COUNT - first_row, TILE_STEP, VECTORS_PER_LOAD);
  Loader b_loader =
      create_loader(task.b_offset + first_column * COLUMN_STRIDE(b), COLUMN_STRIDE(b),
                    ROW_STRIDE(b), COLUMN_COUNT - first_column, TILE_STEP, VECTORS_PER_LOAD);
  uint x = (uint)get_local_id(0) % ITEMS_ACROSS, y = (uint)get_local_id(0) / ITEMS_ACROSS;

  Sum a_values[A_LOAD_COUNT], b_values[B_LOAD_COUNT];
  Sum4 sums[ITEM_ROWS][ITEM_COLUMNS / 4];
  UNROLL for (int i = 0; i < ITEM_ROWS; i++) {
    UNROLL for (int j = 0; j < ITEM_COLUMNS / 4; j++) sums[i][j] = 0;
  }
  int remaining_depth = task.depth;
  LOAD_STEP(a, A_LOAD_COUNT, COLUMN_STRIDE(a))
  LOAD_STEP(b, B_LOAD_COUNT, ROW_STRIDE(b))
  int buffer = 0;
  STORE_STEP(a, A_LOAD_COUNT)
  STORE_STEP(b, B_LOAD_COUNT)
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    remaining_depth -= TILE_STEP;
    LOAD_STEP(a, A_LOAD_COUNT, COLUMN_STRIDE(a))
    LOAD_STEP(b, B_LOAD_COUNT, ROW_STRIDE(b))
    UNROLL for (int k = 0; k < TILE_STEP; k++) {
      UNROLL for (int i = 0; i < ITEM_ROWS / 4; i++) {
        Sum4 rows = a_tile[buffer][k][y + i * ITEMS_DOWN];
        UNROLL for (int j = 0; j < ITEM_COLUMNS / 4; j++) {
          Sum4 columns = b_tile[buffer][k][x + j * ITEMS_ACROSS];
          sums[4 * i][j] += rows.s0 * columns;
          sums[4 * i + 1][j] += rows.s1 * columns;
          sums[4 * i + 2][j] += rows.s2 * columns;
          sums[4 * i + 3][j] += rows.s3 * columns;
        }
      }
    }
    buffer ^= 1;
    STORE_STEP(a, A_LOAD_COUNT)
    STORE_STEP(b, B_LOAD_COUNT)
  } while (remaining_depth > 0);

  int row_count = (int)min(ROW_COUNT - first_row, (ulong)TILE_ROWS);
  int column_count = (int)min(COLUMN_COUNT - first_column, (ulong)TILE_COLUMNS);
  UNROLL for (int i = 0; i < ITEM_ROWS; i++) {
    int row = 4 * (y + i / 4 * ITEMS_DOWN) + i % 4;
    UNROLL for (int j = 0; j < ITEM_COLUMNS / 4; j++) {
      int column = 4 * (x + j * ITEMS_ACROSS);
      store_sums_4(c, task.c_offset + (first_row + row) * ROW_STRIDE(c) + first_column + column,
                   sums[i][j], row < row_count ? column_count - column : 0, IS_SPLIT);
    }
  }
}

#undef TILE_ROWS
#undef TILE_COLUMNS
#undef ITEM_ROWS
#undef ITEM_COLUMNS
#undef TILE_STEP
#undef TILE_KERNEL
