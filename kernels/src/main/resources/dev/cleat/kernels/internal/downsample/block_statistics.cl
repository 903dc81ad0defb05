// Computes the minimum, maximum and sum of the finite values in each block, and counts its NaNs and
// infinities. See block_reduction.h for the kernel and for the functions that this file must define.
//
// A cell, which is also one load, is COLUMN_COUNT adjacent scalars, such as the lanes of a vector or
// the fields of a struct. Each has its own statistics_t. Scalars are stored as STORAGE_TYPE,
// compared as VALUE_TYPE and summed as SUM_TYPE. MASK_TYPE is the integer type as wide as
// VALUE_TYPE. Loops over COLUMN_COUNT are unrolled, which keeps the statistics in registers.
//
// If cells are contiguous, a CPU loads as many whole cells as fit in one vector. Each lane then
// always holds the same scalar of a cell, so one pass covers all of them.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#include "grid.h"

#define CONCAT_TOKENS(a, b) a##b
#define CONCAT(a, b) CONCAT_TOKENS(a, b)
#define CONVERT(type, x) CONCAT(convert_, type)(x)
// Scales by 2^-32, so that the sum of up to 2^32 finite values cannot overflow. This is needed only
// for floating-point values that are as wide as SUM_TYPE.
#define PRESCALE(x) \
  ((x) * (SUM_TYPE)((IS_FLOATING_POINT & (sizeof(STORAGE_TYPE) >= sizeof(SUM_TYPE))) ? 0x1p-32f : 1))

#define LANE_COUNT 16
#define CELLS_PER_VECTOR (LANE_COUNT / COLUMN_COUNT)
#define VALUE_VECTOR CONCAT(VALUE_TYPE, LANE_COUNT)
#define SUM_VECTOR CONCAT(SUM_TYPE, LANE_COUNT)
#define MASK_VECTOR CONCAT(MASK_TYPE, LANE_COUNT)

#if IS_HALF
#define LOAD_SCALAR(p, i) vload_half(i, p)
#define LOAD_VECTOR(p) vload_half16(0, p)
#elif IS_BOOL
#define LOAD_SCALAR(p, i) (VALUE_TYPE)((p)[i] != 0)
#define LOAD_VECTOR(p) CONVERT(VALUE_VECTOR, min(vload16(0, p), (uchar16)1))
#else
#define LOAD_SCALAR(p, i) (VALUE_TYPE)(p)[i]
#define LOAD_VECTOR(p) CONVERT(VALUE_VECTOR, vload16(0, p))
#endif

// weight is the number of finite values, prescaled like sum, so that the mean is sum / weight.
typedef struct { SUM_TYPE minimum, maximum, sum, weight, nan_count, infinity_count; } statistics_t;
typedef struct { statistics_t columns[COLUMN_COUNT]; } accumulator_t;

INLINE statistics_t merge_statistics(statistics_t a, statistics_t b) {
  statistics_t result = {b.minimum < a.minimum ? b.minimum : a.minimum,
                         b.maximum > a.maximum ? b.maximum : a.maximum,
                         a.sum + b.sum,
                         a.weight + b.weight,
                         a.nan_count + b.nan_count,
                         a.infinity_count + b.infinity_count};
  return result;
}

INLINE accumulator_t get_identity(void) {
  statistics_t empty = {INFINITY, -INFINITY, 0, 0, 0, 0};
  accumulator_t result;
#pragma unroll
  for (int i = 0; i < COLUMN_COUNT; i++) {
    result.columns[i] = empty;
  }
  return result;
}

INLINE accumulator_t merge_accumulators(accumulator_t a, accumulator_t b) {
#pragma unroll
  for (int i = 0; i < COLUMN_COUNT; i++) {
    a.columns[i] = merge_statistics(a.columns[i], b.columns[i]);
  }
  return a;
}

INLINE ulong count_loads(ulong from, ulong to) { return to - from; }

INLINE global const STORAGE_TYPE* get_cell_pointer(grid_t grid, ulong row, ulong column) {
  return (global const STORAGE_TYPE*)grid.origin + row * grid.row_stride +
         column * grid.column_stride;
}

INLINE accumulator_t reduce_load(grid_t grid, ulong row, ulong from, ulong to, ulong load_index) {
  accumulator_t result;
#pragma unroll
  for (int i = 0; i < COLUMN_COUNT; i++) {
    VALUE_TYPE value = LOAD_SCALAR(get_cell_pointer(grid, row, from + load_index), i);
    bool is_finite = fabs(value) < INFINITY;
    statistics_t statistics = {is_finite ? value : INFINITY,
                               is_finite ? value : -INFINITY,
                               is_finite ? PRESCALE((SUM_TYPE)value) : 0,
                               is_finite ? PRESCALE((SUM_TYPE)1) : 0,
                               value != value,
                               !is_finite && value == value};
    result.columns[i] = statistics;
  }
  return result;
}

#if IS_CPU
INLINE accumulator_t reduce_strip(grid_t grid, ulong top, ulong bottom, ulong from, ulong to) {
  // A vector load may extend beyond its last whole cell, but not beyond the block.
  ulong scalars_per_row = (to - from) * COLUMN_COUNT;
  ulong vectors_per_row =
      grid.column_stride != COLUMN_COUNT || scalars_per_row < LANE_COUNT
          ? 0
          : (scalars_per_row - LANE_COUNT) / (CELLS_PER_VECTOR * COLUMN_COUNT) + 1;
  VALUE_VECTOR minimum = INFINITY;
  VALUE_VECTOR maximum = -INFINITY;
  SUM_VECTOR sum = 0;
  // The counts are floating-point, because Oclgrind miscounts with integer masks. A float count is
  // exact up to 2^24 in each lane of a strip.
  VALUE_VECTOR finite_count = 0;
  VALUE_VECTOR nan_count = 0;
  accumulator_t result = get_identity();
  for (ulong row = top; row < bottom; row++) {
    global const STORAGE_TYPE* p = get_cell_pointer(grid, row, from);
    for (ulong i = 0; i < vectors_per_row; i++, p += CELLS_PER_VECTOR * COLUMN_COUNT) {
      VALUE_VECTOR values = LOAD_VECTOR(p);
      MASK_VECTOR is_finite =
          IS_FLOATING_POINT ? (values < INFINITY) & (values > -INFINITY) : (MASK_VECTOR)-1;
      minimum = (is_finite & (values < minimum)) ? values : minimum;
      maximum = (is_finite & (values > maximum)) ? values : maximum;
      sum += PRESCALE(CONVERT(SUM_VECTOR, is_finite ? values : (VALUE_VECTOR)0));
      finite_count += is_finite ? (VALUE_VECTOR)1 : (VALUE_VECTOR)0;
      nan_count += (IS_FLOATING_POINT ? values != values : (MASK_VECTOR)0) ? (VALUE_VECTOR)1
                                                                           : (VALUE_VECTOR)0;
    }
    for (ulong cell = vectors_per_row * CELLS_PER_VECTOR; cell < to - from; cell++) {
      result = merge_accumulators(result, reduce_load(grid, row, from, to, cell));
    }
  }
  if (vectors_per_row > 0) {
    // The lanes of each vector accumulator, in the order of the fields of statistics_t.
    SUM_TYPE fields[6][LANE_COUNT];
    vstore16(CONVERT(SUM_VECTOR, minimum), 0, fields[0]);
    vstore16(CONVERT(SUM_VECTOR, maximum), 0, fields[1]);
    vstore16(sum, 0, fields[2]);
    vstore16(PRESCALE(CONVERT(SUM_VECTOR, finite_count)), 0, fields[3]);
    vstore16(CONVERT(SUM_VECTOR, nan_count), 0, fields[4]);
    vstore16(CONVERT(SUM_VECTOR,
                     (VALUE_TYPE)(vectors_per_row * (bottom - top)) - finite_count - nan_count),
             0, fields[5]);
#pragma unroll
    for (int i = 0; i < CELLS_PER_VECTOR * COLUMN_COUNT; i++) {
      statistics_t lane = {fields[0][i], fields[1][i], fields[2][i],
                           fields[3][i], fields[4][i], fields[5][i]};
      result.columns[i % COLUMN_COUNT] = merge_statistics(result.columns[i % COLUMN_COUNT], lane);
    }
  }
  return result;
}
#endif

#include "block_reduction.h"
