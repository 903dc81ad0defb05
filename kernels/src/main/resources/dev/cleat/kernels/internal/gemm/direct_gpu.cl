// Matrix-vector products, thin products and batches of tiny ones on a GPU. They are limited by
// memory bandwidth, so the kernel reads a once, straight from global memory, and b from the cache.
//
// An output is one or four adjacent elements of a row of c. `lane_count` work-items share the depth
// of an output, and add their sums in a tree. If a is row-major, the lanes of an output are
// adjacent work-items. Otherwise adjacent work-items have adjacent rows. Either way, their loads
// coalesce.
#include "product.h"

// The number of loads from a that each work-item keeps in flight.
#define UNROLLED_LOADS 8

// Returns, in lane 0, the sum of `sum` over the lanes, which are `lane_stride` work-items apart.
INLINE Sum4 add_lanes(Sum4 sum, local Sum4* sums, uint lane, uint lane_count, uint lane_stride) {
  uint local_id = get_local_id(0);
  for (uint distance = lane_count / 2; distance > 0; distance /= 2) {
    if (lane >= distance && lane < 2 * distance) {
      sums[local_id] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < distance) {
      sum += sums[local_id + distance * lane_stride];
    }
  }
  return sum;
}

// Loads `width` columns of a row of b. Those beyond the matrix repeat its last column.
INLINE Sum4 load_columns(global const ELEMENT* row, long4 offsets, int width) {
  return width == 1 ? (Sum4)(LOAD(row, 0), 0, 0, 0) : gather_4(row, offsets);
}

#define DIRECT_PARAMETERS \
  PRODUCT_PARAMETERS, ulong first_output, ulong output_count, uint lane_count, int is_row_major

INLINE void multiply_direct(DIRECT_PARAMETERS, local Sum4* sums, int width) {
  uint local_id = get_local_id(0), outputs_per_group = GROUP_SIZE / lane_count;
  uint lane = is_row_major ? local_id % lane_count : local_id / outputs_per_group;
  ulong output = first_output + get_group_id(0) * outputs_per_group +
                 (is_row_major ? local_id / lane_count : local_id % outputs_per_group);
  ulong index = min(output, output_count - 1);
  long column = width == 1 ? 0 : take_coordinate(&index, ceil_div(COLUMN_COUNT, width)) * width;
  long row = take_coordinate(&index, ROW_COUNT);
  Task task = GET_TASK(index);
  long column_count = min((long)COLUMN_COUNT - column, (long)width);
  long4 column_offsets = get_offsets_4(column_count, COLUMN_STRIDE(b));

  long a_index = task.a_offset + row * ROW_STRIDE(a) + lane * COLUMN_STRIDE(a);
  long b_index = task.b_offset + column * COLUMN_STRIDE(b) + lane * ROW_STRIDE(b);
  long a_step = lane_count * COLUMN_STRIDE(a), b_step = lane_count * ROW_STRIDE(b);
  int remaining = output < output_count ? (task.depth + lane_count - 1 - lane) / lane_count : 0;
  Sum4 sum = 0;
  for (; remaining >= UNROLLED_LOADS; remaining -= UNROLLED_LOADS) {
    Sum factors[UNROLLED_LOADS];
    UNROLL for (int i = 0; i < UNROLLED_LOADS; i++, a_index += a_step) {
      factors[i] = LOAD(a, a_index);
    }
    UNROLL for (int i = 0; i < UNROLLED_LOADS; i++, b_index += b_step) {
      sum += factors[i] * load_columns(b + b_index, column_offsets, width);
    }
  }
  for (; remaining > 0; remaining--, a_index += a_step, b_index += b_step) {
    sum += LOAD(a, a_index) * load_columns(b + b_index, column_offsets, width);
  }
  sum = add_lanes(sum, sums, lane, lane_count, is_row_major ? 1 : outputs_per_group);

  Sum values[4] = {sum.s0, sum.s1, sum.s2, sum.s3};
  long c_index = task.c_offset + row * ROW_STRIDE(c) + column * COLUMN_STRIDE(c);
  UNROLL for (int i = 0; i < 4; i++) {
    if (i < width && i < column_count && lane == 0 && output < output_count) {
      store_sum(c, c_index + i * COLUMN_STRIDE(c), values[i], IS_SPLIT);
    }
  }
}

kernel GROUP_SIZE_IS(GROUP_SIZE) void multiply_direct_1(DIRECT_PARAMETERS) {
  local Sum4 sums[GROUP_SIZE];
  multiply_direct(PRODUCT_ARGUMENTS, first_output, output_count, lane_count, is_row_major, sums, 1);
}

kernel GROUP_SIZE_IS(GROUP_SIZE) void multiply_direct_4(DIRECT_PARAMETERS) {
  local Sum4 sums[GROUP_SIZE];
  multiply_direct(PRODUCT_ARGUMENTS, first_output, output_count, lane_count, is_row_major, sums, 4);
}

// Adds `split_count` consecutive arrays of `length` partial sums.
kernel GROUP_SIZE_IS(GROUP_SIZE) void add_partial_sums(global const Sum* restrict partial_sums,
                                                       global ELEMENT* restrict result,
                                                       ulong first_index, ulong length,
                                                       ulong split_count, uint lane_count) {
  local Sum4 sums[GROUP_SIZE];
  uint outputs_per_group = GROUP_SIZE / lane_count;
  uint lane = get_local_id(0) / outputs_per_group;
  ulong index =
      first_index + get_group_id(0) * outputs_per_group + get_local_id(0) % outputs_per_group;
  Sum4 sum = 0;
  for (ulong split = index < length ? lane : split_count; split < split_count;
       split += lane_count) {
    sum.s0 += partial_sums[split * length + index];
  }
  sum = add_lanes(sum, sums, lane, lane_count, outputs_per_group);
  if (lane == 0 && index < length) {
    STORE(result, index, sum.s0);
  }
}
