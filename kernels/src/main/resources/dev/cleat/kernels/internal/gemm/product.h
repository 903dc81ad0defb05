// Shared definitions of the kernels that compute a batch of products c = a * b, where a is m x k,
// b is k x n and c is m x n. Product.java encodes their arguments.
//
// Matrices hold values of type ELEMENT, and products are accumulated in type SUM. A task is one
// split of the depth k of one product of the batch. If there are several splits, c holds the
// partial sums of each as values of type SUM. Offsets and strides are in elements.
#ifndef CLEAT_GEMM_PRODUCT_H
#define CLEAT_GEMM_PRODUCT_H

#include "dev/cleat/kernels/internal/device/tiling.h"

#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define JOIN_TOKENS(x, y) x##y
#define JOIN(x, y) JOIN_TOKENS(x, y)

typedef SUM Sum;
typedef JOIN(SUM, 4) Sum4;

#if IS_HALF
#define LOAD(pointer, index) vload_half(0, (pointer) + (index))
#define STORE(pointer, index, sum) vstore_half_rte(sum, 0, (pointer) + (index))
#else
#define LOAD(pointer, index) ((Sum)(pointer)[index])
#define STORE(pointer, index, sum) ((pointer)[index] = (ELEMENT)(sum))
#endif

// `sizes` holds m, k and n, and a layout holds an offset, a row stride and a column stride. The
// other five lanes hold the size or the stride of each task axis. The first axis is the split.
#define PRODUCT_PARAMETERS                                                                     \
  global const ELEMENT *a, global const ELEMENT *b, global void *c, long8 sizes, long8 a_layout, \
      long8 b_layout, long8 c_layout, long split_depth
#define PRODUCT_ARGUMENTS a, b, c, sizes, a_layout, b_layout, c_layout, split_depth

#define ROW_COUNT ((ulong)sizes.s0)
#define COLUMN_COUNT ((ulong)sizes.s2)
#define IS_SPLIT (sizes.s3 > 1)
#define ROW_STRIDE(matrix) matrix##_layout.s1
#define COLUMN_STRIDE(matrix) matrix##_layout.s2

// The offsets of a task's three matrices, and its share of k.
typedef struct {
  long a_offset, b_offset, c_offset;
  int depth;
} Task;

// Divides `*index` by `size`, and returns the remainder. The common cases need no division.
INLINE ulong take_coordinate(ulong* index, ulong size) {
  ulong dividend = *index;
  *index = size == 1 ? dividend : dividend < size ? 0 : dividend / size;
  return dividend - *index * size;
}

#define ADD_TASK_AXIS(lane)                                \
  if (index != 0) {                                        \
    long coordinate = take_coordinate(&index, sizes.lane); \
    task.a_offset += coordinate * a_layout.lane;           \
    task.b_offset += coordinate * b_layout.lane;           \
    task.c_offset += coordinate * c_layout.lane;           \
  }

INLINE Task decode_task(ulong index, long8 sizes, long8 a_layout, long8 b_layout, long8 c_layout,
                        long split_depth) {
  long split = take_coordinate(&index, sizes.s3);
  Task task = {a_layout.s0 + split * a_layout.s3, b_layout.s0 + split * b_layout.s3,
               c_layout.s0 + split * c_layout.s3,
               (int)min(split_depth, sizes.s1 - split * split_depth)};
  ADD_TASK_AXIS(s4)
  ADD_TASK_AXIS(s5)
  ADD_TASK_AXIS(s6)
  ADD_TASK_AXIS(s7)
  return task;
}

#define GET_TASK(index) decode_task(index, sizes, a_layout, b_layout, c_layout, split_depth)

// Returns the offsets of four elements that are `stride` apart. Those from `count` on repeat the
// last valid one.
INLINE long4 get_offsets_4(long count, long stride) {
  return min((long4)(0, 1, 2, 3), (long4)(count - 1)) * stride;
}

// Loads four elements. The first offset is 0.
INLINE Sum4 gather_4(global const ELEMENT* start, long4 offsets) {
  return (Sum4)(LOAD(start, 0), LOAD(start, offsets.s1), LOAD(start, offsets.s2),
                LOAD(start, offsets.s3));
}

// Stores an element of c: a partial sum if `is_split`, and otherwise a result.
INLINE void store_sum(global void* c, long index, Sum sum, bool is_split) {
  if (is_split) {
    ((global Sum*)c)[index] = sum;
  } else {
    STORE((global ELEMENT*)c, index, sum);
  }
}

// Stores the first `count` of four adjacent elements of a row of c, whose column stride must be 1.
INLINE void store_sums_4(global void* c, long index, Sum4 sums, int count, bool is_split) {
  if (count < 4 || index % 4 != 0) {
    Sum values[4] = {sums.s0, sums.s1, sums.s2, sums.s3};
    UNROLL for (int i = 0; i < 4; i++) {
      if (i < count) {
        store_sum(c, index + i, values[i], is_split);
      }
    }
  } else if (is_split) {
    *(global Sum4*)((global Sum*)c + index) = sums;
  } else {
#if IS_HALF
    vstorea_half4_rte(sums, 0, (global half*)c + index);
#else
    *(global JOIN(ELEMENT, 4)*)((global ELEMENT*)c + index) =
        JOIN(JOIN(convert_, ELEMENT), 4)(sums);
#endif
  }
}

#endif
