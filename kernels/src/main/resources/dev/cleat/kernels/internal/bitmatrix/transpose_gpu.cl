// The transpose for GPUs, with one work-group for each tile of 512 rows and 1,024 columns.
//
// Work-items transpose blocks of 32 x 32 bits in registers, and then exchange them through local
// memory. Both sides are coalesced: 32 adjacent work-items read 128 bytes of a row, and 16 adjacent
// work-items write 64 bytes of a row.
#include "transpose_block.h"

#define TILE_ROWS 512
#define TILE_COLUMNS 1024
// The size of a tile in 32 x 32 blocks.
#define BLOCK_ROWS (TILE_ROWS / 32)
#define BLOCK_COLUMNS (TILE_COLUMNS / 32)
#define BLOCKS_PER_ITEM (BLOCK_ROWS * BLOCK_COLUMNS / GROUP_SIZE)
// The rows of each block that are exchanged at a time. It limits the use of local memory.
#define ROWS_PER_EXCHANGE 8
// The band height for swizzle_tile, in tiles. It keeps both the reads and the writes of concurrent
// work-groups local.
#define SWIZZLE_HEIGHT 8

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void transpose(
    global const ulong* restrict source, ulong offset, ulong source_stride, ulong rows,
    ulong columns, global ulong* restrict target) {
  // The padding avoids bank conflicts when a column of the array is read.
  local uint exchange[ROWS_PER_EXCHANGE][BLOCK_ROWS][BLOCK_COLUMNS + 32 / BLOCK_ROWS];
  uint local_id = get_local_id(0), blocks[BLOCKS_PER_ITEM][32];
  ulong2 tile = convert_ulong2(swizzle_tile(get_group_id(0), ceil_div(rows, TILE_ROWS),
                                            ceil_div(columns, TILE_COLUMNS), SWIZZLE_HEIGHT));
  UNROLL for (uint b = 0; b < BLOCKS_PER_ITEM; b++) {
    uint y = (b * GROUP_SIZE + local_id) / BLOCK_COLUMNS;
    load_transposed(source + offset, source_stride, rows, columns, tile.y * TILE_ROWS + 32 * y,
                    tile.x * BLOCK_COLUMNS + local_id % BLOCK_COLUMNS, blocks[b]);
  }

  ulong uint_stride = 2 * bits_stride(rows);
  ulong uint_index = tile.y * BLOCK_ROWS + local_id % BLOCK_ROWS;
  UNROLL for (uint first_row = 0; first_row < 32; first_row += ROWS_PER_EXCHANGE) {
    if (first_row > 0) {
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    UNROLL for (uint b = 0; b < BLOCKS_PER_ITEM; b++) {
      UNROLL for (uint i = 0; i < ROWS_PER_EXCHANGE; i++) {
        exchange[i][(b * GROUP_SIZE + local_id) / BLOCK_COLUMNS][local_id % BLOCK_COLUMNS] =
            blocks[b][first_row + i];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint b = 0; b < BLOCKS_PER_ITEM; b++) {
      uint x = (b * GROUP_SIZE + local_id) / BLOCK_ROWS;
      ulong row = tile.x * TILE_COLUMNS + 32 * x;
      uint row_count = uint_index < uint_stride && row < columns ? min(columns - row, 32UL) : 0;
      global uint* start = (global uint*)target + row * uint_stride + uint_index;
      UNROLL for (uint i = 0; i < ROWS_PER_EXCHANGE; i++) {
        if (first_row + i < row_count) {
          start[uint_stride * (first_row + i)] = exchange[i][local_id % BLOCK_ROWS][x];
        }
      }
    }
  }
}
