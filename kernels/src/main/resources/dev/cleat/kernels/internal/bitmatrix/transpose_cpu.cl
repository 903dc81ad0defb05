// The transpose for CPUs. A task is a tile of 512 x 512 bits, so that whole cache lines are read
// and written. A tile is transposed in three passes of 8 x 8 transposes, each over eight lines at a
// time: of bits, then of bytes, then of words.
#include "cache_lines.h"

// The band height for swizzle_tile, in tiles.
#define SWIZZLE_HEIGHT 8

kernel SINGLE_ITEM_GROUP void transpose(global const ulong* restrict source, ulong offset,
                                        ulong source_stride, ulong rows, ulong columns,
                                        global ulong* restrict target) {
  ulong target_stride = bits_stride(rows);
  ulong row_tile_count = ceil_div(rows, LINE_BITS);
  ulong column_tile_count = ceil_div(columns, LINE_BITS);
  FOR_EACH_TASK(index, row_tile_count * column_tile_count) {
    uint2 tile_position = swizzle_tile(index, row_tile_count, column_tile_count, SWIZZLE_HEIGHT);
    ulong first_row = (ulong)tile_position.y * LINE_BITS;
    ulong first_column = (ulong)tile_position.x * LINE_BITS;
    uint height = min(rows - first_row, (ulong)LINE_BITS);
    uint width = min(columns - first_column, (ulong)LINE_BITS);
    uint block_count = bits_words(height);
    ulong8 tile[LINE_BITS], lines[LINE_WORDS];
    for (uint row = 0; row < 64 * block_count; row += LINE_WORDS) {
      UNROLL for (int i = 0; i < LINE_WORDS; i++) {
        lines[i] = row + i < height
                       ? load_line(source + offset + (first_row + row + i) * source_stride +
                                       first_column / 64,
                                   bits_words(width))
                       : 0;
      }
      transpose_fields(lines, 1);
      UNROLL for (int i = 0; i < LINE_WORDS; i++) tile[row + i] = lines[i];
    }
    for (uint row_group = 0; row_group < LINE_WORDS * block_count; row_group++) {
      ulong8* first_line = tile + row_group / LINE_WORDS * 64 + row_group % LINE_WORDS;
      UNROLL for (int i = 0; i < LINE_WORDS; i++) lines[i] = first_line[LINE_WORDS * i];
      transpose_fields(lines, 8);
      UNROLL for (int i = 0; i < LINE_WORDS; i++) first_line[LINE_WORDS * i] = lines[i];
    }
    for (uint column = 0; column < min(width, 64u); column++) {
      UNROLL for (int i = 0; i < LINE_WORDS; i++) {
        lines[i] = i < block_count ? tile[64 * i + column] : 0;
      }
      transpose_words(lines);
      UNROLL for (int i = 0; i < LINE_WORDS; i++) {
        if (64 * i + column < width) {
          store_line(lines[i],
                     target + (first_column + 64 * i + column) * target_stride + first_row / 64,
                     target_stride - first_row / 64);
        }
      }
    }
  }
}
