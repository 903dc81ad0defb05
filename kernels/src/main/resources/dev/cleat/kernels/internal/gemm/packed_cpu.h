// The blocked product for CPUs, after Goto and van de Geijn.
//
// Each work-item computes whole tiles of c, and has its own scratch memory. For each BLOCK_DEPTH of
// k, it packs the tile's part of b into panels of MICRO_COLUMNS, and then its part of a, BLOCK_ROWS
// at a time. The micro-kernel keeps MICRO_ROWS x MICRO_COLUMNS sums in vector registers. Its panel
// of b stays in the L1 cache, and the block of a in the L2 cache. Between blocks of k, the sums lie
// in scratch memory in the order of their use.

// The sums fill 24 of AVX-512's 32 registers, or 12 of AVX2's 16.
#ifdef __AVX512F__
#define MICRO_VECTORS 4
#define LANE_COUNT JOIN(LANES_IN_64_BYTES_, SUM_BYTES)
#else
#define MICRO_VECTORS 2
#define LANE_COUNT JOIN(LANES_IN_32_BYTES_, SUM_BYTES)
#endif
#define LANES_IN_64_BYTES_4 16
#define LANES_IN_64_BYTES_8 8
#define LANES_IN_32_BYTES_4 8
#define LANES_IN_32_BYTES_8 4
#define MICRO_COLUMNS (MICRO_VECTORS * LANE_COUNT)

typedef JOIN(SUM, LANE_COUNT) Vector;

// Three rounds of unzipping transpose 8 x 8 values.
INLINE void transpose_8x8(Sum8 rows[8]) {
  UNROLL for (int round = 0; round < 3; round++) {
    Sum8 unzipped[8];
    UNROLL for (int i = 0; i < 4; i++) {
      unzipped[i] = (Sum8)(rows[2 * i].even, rows[2 * i + 1].even);
      unzipped[i + 4] = (Sum8)(rows[2 * i].odd, rows[2 * i + 1].odd);
    }
    UNROLL for (int i = 0; i < 8; i++) rows[i] = unzipped[i];
  }
}

// Copies 8 x 8 elements to rows that are `pitch` apart, with zeros beyond the counts.
INLINE void pack_8x8(global const ELEMENT* source, long row_stride, long column_stride,
                     int row_count, int column_count, global Sum* target, int pitch) {
  Sum8 rows[8];
  if (column_stride == 1 && column_count >= 8) {
    UNROLL for (int i = 0; i < 8; i++) rows[i] = i < row_count ? LOAD_8(source, i * row_stride) : 0;
  } else if (row_stride == 1 && row_count >= 8) {
    UNROLL for (int i = 0; i < 8; i++) {
      rows[i] = i < column_count ? LOAD_8(source, i * column_stride) : 0;
    }
    transpose_8x8(rows);
  } else {
    UNROLL for (int i = 0; i < 8; i++) *(global Sum8*)(target + i * pitch) = 0;
    NO_UNROLL for (int i = 0; i < min(row_count, 8); i++) {
      NO_UNROLL for (int j = 0; j < min(column_count, 8); j++) {
        target[i * pitch + j] = LOAD(source, i * row_stride + j * column_stride);
      }
    }
    return;
  }
  UNROLL for (int i = 0; i < 8; i++) *(global Sum8*)(target + i * pitch) = rows[i];
}

// Copies a matrix to row-major panels of `pitch` columns, each of which starts `panel_stride` after
// the last. It pads the matrix with zeros to the `padded` size, and reads along the smaller stride.
INLINE void pack_block(global const ELEMENT* source, long row_stride, long column_stride, int2 size,
                       int2 padded, global Sum* target, uint pitch, int panel_stride) {
  bool is_row_major = abs(column_stride) <= abs(row_stride);
  for (int outer = 0; outer < (is_row_major ? padded.y : padded.x); outer += 8) {
    for (int inner = 0; inner < (is_row_major ? padded.x : padded.y); inner += 8) {
      int row = is_row_major ? outer : inner, column = is_row_major ? inner : outer;
      pack_8x8(source + row * row_stride + column * column_stride, row_stride, column_stride,
               size.y - row, size.x - column,
               target + column / pitch * panel_stride + row * pitch + column % pitch, pitch);
    }
  }
}

INLINE void multiply_micro_tile(global const Sum* rows, global const Vector* panel, int depth,
                                Vector sums[MICRO_ROWS][MICRO_VECTORS]) {
  _Pragma("unroll 4") for (long k = 0; k < depth; k++) {
    UNROLL for (int i = 0; i < MICRO_ROWS; i++) {
      UNROLL for (int j = 0; j < MICRO_VECTORS; j++) {
        sums[i][j] += rows[i * A_PITCH + k] * panel[k * MICRO_VECTORS + j];
      }
    }
  }
}

#define FOR_EACH_SUM(i, j) \
  UNROLL for (int i = 0; i < MICRO_ROWS; i++) UNROLL for (int j = 0; j < MICRO_VECTORS; j++)

// Multiplies packed blocks of `size.y` rows and `size.x` columns. The sums start from `saved_sums`
// unless `is_first`. They go back there unless `is_last`, and otherwise to c at `c_index`.
// Returns the address of the next block's saved sums.
INLINE global Vector* multiply_blocks(global const Sum* a_block, global const Sum* b_block,
                                      int panel_stride, int2 size, int depth,
                                      global Vector* saved_sums, bool is_first, bool is_last,
                                      global void* c, long c_index, long c_stride, bool is_split) {
  for (int column = 0; column < size.x; column += MICRO_COLUMNS, b_block += panel_stride) {
    for (int row = 0; row < size.y; row += MICRO_ROWS) {
      Vector sums[MICRO_ROWS][MICRO_VECTORS];
      FOR_EACH_SUM(i, j) sums[i][j] = 0;
      multiply_micro_tile(a_block + row * A_PITCH, (global const Vector*)b_block, depth, sums);
      if (!is_first) {
        FOR_EACH_SUM(i, j) sums[i][j] += saved_sums[i * MICRO_VECTORS + j];
      }
      if (is_last) {
        Sum results[MICRO_ROWS][MICRO_COLUMNS];
        FOR_EACH_SUM(i, j) JOIN(vstore, LANE_COUNT)(sums[i][j], j, results[i]);
        NO_UNROLL for (int i = 0; i < min(MICRO_ROWS, size.y - row); i++) {
          store_sums(c, c_index + (row + i) * c_stride + column, 1, results[i],
                     min(MICRO_COLUMNS, size.x - column), is_split);
        }
      } else {
        FOR_EACH_SUM(i, j) saved_sums[i * MICRO_VECTORS + j] = sums[i][j];
      }
      saved_sums += is_first && is_last ? 0 : MICRO_ROWS * MICRO_VECTORS;
    }
  }
  return saved_sums;
}

INLINE int round_up(int value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

// `scratch` has `scratch_length` values for each work-item: a block of a, a block of b with
// `panel_depth` rows, and the sums of a tile.
CPU_KERNEL multiply_packed(PRODUCT_PARAMETERS, ulong tile_count, int tile_rows, int tile_columns,
                           global Sum* restrict scratch, ulong scratch_length, int panel_depth) {
  global Sum* a_block = scratch + get_group_id(0) * scratch_length;
  global Sum* b_block = a_block + BLOCK_ROWS * A_PITCH;
  int panel_stride = panel_depth * MICRO_COLUMNS;
  FOR_EACH_IN_SHARE(tile, tile_count) {
    ulong index = tile;
    long first_column =
        take_coordinate(&index, ceil_div(COLUMN_COUNT, tile_columns)) * tile_columns;
    long first_row = take_coordinate(&index, ceil_div(ROW_COUNT, tile_rows)) * tile_rows;
    Task task = GET_TASK(index);
    int row_count = (int)min(ROW_COUNT - first_row, (ulong)tile_rows);
    int column_count = (int)min(COLUMN_COUNT - first_column, (ulong)tile_columns);
    for (int k = 0; k < task.depth; k += BLOCK_DEPTH) {
      int depth = min(BLOCK_DEPTH, task.depth - k);
      pack_block(b + task.b_offset + k * ROW_STRIDE(b) + first_column * COLUMN_STRIDE(b),
                 ROW_STRIDE(b), COLUMN_STRIDE(b), (int2)(column_count, depth),
                 (int2)(round_up(column_count, MICRO_COLUMNS), depth), b_block, MICRO_COLUMNS,
                 panel_stride);
      global Vector* saved_sums = (global Vector*)(b_block + panel_depth * tile_columns);
      for (int row = 0; row < row_count; row += BLOCK_ROWS) {
        int height = min(BLOCK_ROWS, row_count - row);
        pack_block(a + task.a_offset + (first_row + row) * ROW_STRIDE(a) + k * COLUMN_STRIDE(a),
                   ROW_STRIDE(a), COLUMN_STRIDE(a), (int2)(depth, height),
                   (int2)(depth, round_up(height, MICRO_ROWS)), a_block, A_PITCH, 0);
        long c_index = task.c_offset + (first_row + row) * ROW_STRIDE(c) + first_column;
        saved_sums = multiply_blocks(a_block, b_block, panel_stride, (int2)(column_count, height),
                                     depth, saved_sums, k == 0, k + depth == task.depth, c, c_index,
                                     ROW_STRIDE(c), IS_SPLIT);
      }
    }
  }
}
