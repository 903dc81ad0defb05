// Attributes and index arithmetic that tiled kernels share.
#ifndef CLEAT_TILING_H
#define CLEAT_TILING_H

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")
#define GROUP_SIZE_IS(size) __attribute__((reqd_work_group_size(size, 1, 1)))

INLINE ulong ceil_div(ulong dividend, ulong divisor) { return (dividend + divisor - 1) / divisor; }

// Maps a linear index to tile coordinates (x: column, y: row) in grouped order: bands of
// `band_height` tile rows, each traversed column by column. Tiles with nearby indices share both
// rows and columns, which improves cache reuse.
INLINE uint2 swizzle_tile(uint index, uint row_tile_count, uint column_tile_count,
                          uint band_height) {
  uint first_tile_row = index / column_tile_count / band_height * band_height;
  uint height = min(band_height, row_tile_count - first_tile_row);
  uint index_in_band = index - first_tile_row * column_tile_count;
  return (uint2)(index_in_band / height, first_tile_row + index_in_band % height);
}

#endif
