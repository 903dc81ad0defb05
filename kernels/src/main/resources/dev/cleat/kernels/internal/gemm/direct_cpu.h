// Matrix-vector products, thin products and batches of tiny ones on a CPU. They are limited by
// memory bandwidth, so the kernel reads a once, in place, and along its stride of 1 if it has one.
//
// A strip is up to STRIP_ROWS rows by four columns of c, whose sums lie in private memory.

// The depth of b that multiply_rows copies at once.
#define CHUNK_DEPTH 4096
// The fewest adjacent elements of a for which vector loads pay.
#define MIN_VECTOR_RUN 16

// A strip's operands. `size` is its number of columns and rows.
typedef struct {
  global const ELEMENT *a, *b;
  long a_row_stride, a_depth_stride, b_depth_stride, b_column_stride;
  int2 size;
  int depth;
} Strip;

// Returns the horizontal sums of four vectors.
INLINE Sum4 add_lanes(Sum8 sums[4]) {
  Sum8 first = (Sum8)(sums[0].lo + sums[0].hi, sums[1].lo + sums[1].hi);
  Sum8 second = (Sum8)(sums[2].lo + sums[2].hi, sums[3].lo + sums[3].hi);
  Sum8 pairs = (Sum8)(first.even + first.odd, second.even + second.odd);
  return pairs.even + pairs.odd;
}

// For an a with adjacent k: dot products of four rows at a time with contiguous columns of b.
INLINE void multiply_rows(Strip strip, Sum sums[4][STRIP_ROWS]) {
  Sum columns[4][CHUNK_DEPTH];
  for (int first_k = 0; first_k < strip.depth; first_k += CHUNK_DEPTH) {
    int depth = min(CHUNK_DEPTH, strip.depth - first_k);
    for (int j = 0; j < strip.size.x; j++) {
      global const ELEMENT* source =
          strip.b + first_k * strip.b_depth_stride + j * strip.b_column_stride;
      int k = 0;
      for (; strip.b_depth_stride == 1 && k + 8 <= depth; k += 8) {
        vstore8(LOAD_8(source, k), 0, columns[j] + k);
      }
      NO_UNROLL for (; k < depth; k++) columns[j][k] = LOAD(source, k * strip.b_depth_stride);
    }
    for (int row = 0; row < strip.size.y; row += 4) {
      global const ELEMENT* start = strip.a + row * strip.a_row_stride + first_k;
      long4 offsets = get_offsets_4(strip.size.y - row, strip.a_row_stride);
      for (int j = 0; j < strip.size.x; j++) {
        Sum8 lanes[4] = {0, 0, 0, 0};
        long k = 0;
        for (; k + 8 <= depth; k += 8) {
          Sum8 factors = vload8(0, columns[j] + k);
          lanes[0] += LOAD_8(start, k) * factors;
          lanes[1] += LOAD_8(start, offsets.s1 + k) * factors;
          lanes[2] += LOAD_8(start, offsets.s2 + k) * factors;
          lanes[3] += LOAD_8(start, offsets.s3 + k) * factors;
        }
        Sum4 total = add_lanes(lanes);
        NO_UNROLL for (; k < depth; k++) total += gather_4(start + k, offsets) * columns[j][k];
        vstore4(first_k == 0 ? total : total + vload4(0, sums[j] + row), 0, sums[j] + row);
      }
    }
  }
}

// For an a with adjacent rows: adds multiples of four columns of a at a time to the sums.
INLINE void multiply_columns(Strip strip, Sum sums[4][STRIP_ROWS]) {
  for (int j = 0; j < strip.size.x; j++) {
    for (int row = 0; row < strip.size.y; row++) {
      sums[j][row] = 0;
    }
  }
  for (int k = 0; k < strip.depth; k += 4) {
    global const ELEMENT* start = strip.a + k * strip.a_depth_stride;
    long stride = strip.a_depth_stride;
    int count = min(4, strip.depth - k);
    for (int j = 0; j < strip.size.x; j++) {
      global const ELEMENT* column = strip.b + k * strip.b_depth_stride + j * strip.b_column_stride;
      long row = 0;
      if (count == 4) {
        Sum4 factors = gather_4(column, get_offsets_4(4, strip.b_depth_stride));
        for (; row + 8 <= strip.size.y; row += 8) {
          Sum8 terms = LOAD_8(start, row) * factors.s0;
          terms += LOAD_8(start, stride + row) * factors.s1;
          terms += LOAD_8(start, 2 * stride + row) * factors.s2;
          terms += LOAD_8(start, 3 * stride + row) * factors.s3;
          vstore8(vload8(0, sums[j] + row) + terms, 0, sums[j] + row);
        }
      }
      for (int i = 0; i < count && row < strip.size.y; i++) {
        Sum factor = LOAD(column, i * strip.b_depth_stride);
        for (long rest = row; rest < strip.size.y; rest++) {
          sums[j][rest] += LOAD(start, i * stride + rest) * factor;
        }
      }
    }
  }
}

// For any strides: blocks of 4 x 4 sums.
INLINE void multiply_gathered(Strip strip, Sum sums[4][STRIP_ROWS]) {
  long4 b_offsets = get_offsets_4(strip.size.x, strip.b_column_stride);
  for (int row = 0; row < strip.size.y; row += 4) {
    long4 a_offsets = get_offsets_4(strip.size.y - row, strip.a_row_stride);
    Sum4 block[4] = {0, 0, 0, 0};
    NO_UNROLL for (int k = 0; k < strip.depth; k++) {
      Sum4 rows =
          gather_4(strip.a + row * strip.a_row_stride + k * strip.a_depth_stride, a_offsets);
      Sum4 columns = gather_4(strip.b + k * strip.b_depth_stride, b_offsets);
      block[0] += rows * columns.s0;
      block[1] += rows * columns.s1;
      block[2] += rows * columns.s2;
      block[3] += rows * columns.s3;
    }
    UNROLL for (int j = 0; j < 4; j++) vstore4(block[j], 0, sums[j] + row);
  }
}

CPU_KERNEL multiply_direct(PRODUCT_PARAMETERS, ulong strip_count, int strip_rows) {
  Sum sums[4][STRIP_ROWS];
  FOR_EACH_IN_SHARE(strip_index, strip_count) {
    ulong index = strip_index;
    long column = take_coordinate(&index, ceil_div(COLUMN_COUNT, 4)) * 4;
    long row = take_coordinate(&index, ceil_div(ROW_COUNT, strip_rows)) * strip_rows;
    Task task = GET_TASK(index);
    Strip strip = {a + task.a_offset + row * ROW_STRIDE(a),
                   b + task.b_offset + column * COLUMN_STRIDE(b),
                   ROW_STRIDE(a),
                   COLUMN_STRIDE(a),
                   ROW_STRIDE(b),
                   COLUMN_STRIDE(b),
                   (int2)((int)min(COLUMN_COUNT - column, 4UL),
                          (int)min(ROW_COUNT - row, (ulong)strip_rows)),
                   task.depth};
    if (COLUMN_STRIDE(a) == 1 && task.depth >= MIN_VECTOR_RUN) {
      multiply_rows(strip, sums);
    } else if (ROW_STRIDE(a) == 1 && strip.size.y >= MIN_VECTOR_RUN) {
      multiply_columns(strip, sums);
    } else {
      multiply_gathered(strip, sums);
    }
    for (int j = 0; j < strip.size.x; j++) {
      store_sums(c, task.c_offset + row * ROW_STRIDE(c) + (column + j) * COLUMN_STRIDE(c),
                 ROW_STRIDE(c), sums[j], strip.size.y, IS_SPLIT);
    }
  }
}
