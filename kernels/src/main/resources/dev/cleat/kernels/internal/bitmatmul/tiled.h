// Shared definitions of the tiled product kernels, which TiledMultiplier.java launches. Each kernel
// file provides `pack` and `multiply`.
//
// `pack` copies b and then a into one scratch buffer, in the order in which `multiply` reads them,
// with TASK_WORDS words to a task. It pads k to a multiple of STEP_BITS, m to a multiple of
// ROW_ALIGNMENT, and n to a multiple of TILE_COLUMNS. The padding of b is zero, so `multiply` needs
// no bounds checks or masks until it stores.
//
// `multiply` processes tile tasks. A tile task is one TILE_ROWS x TILE_COLUMNS tile of c over one
// of `split_count` ranges of k (split-K). A step is STEP_BITS of k, and a panel is TILE_COLUMNS
// columns of b or c.
#include "product.h"

#define PACK_PARAMETERS \
  INPUT_WINDOW(a), INPUT_WINDOW(b), uint m, uint k, uint n, global ulong *restrict packed
#define MULTIPLY_PARAMETERS                                                            \
  global ulong *restrict packed, OUTPUT_WINDOW(c), uint m, uint k, uint n, uint width, \
      int store_mode, uint split_count

#define TILE_WORDS (TILE_COLUMNS / 64)
#define STEP_COUNT ((k + STEP_BITS - 1) / STEP_BITS)
#define PANEL_COUNT ((n + TILE_COLUMNS - 1) / TILE_COLUMNS)
#define ROW_TILE_COUNT ((m + TILE_ROWS - 1) / TILE_ROWS)
#define PACKED_ROWS ((m + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT)
#define PACKED_A_WORDS (PACKED_ROWS / 2 * STEP_COUNT * (STEP_BITS / 32))
#define PACKED_B_WORDS (PANEL_COUNT * TILE_WORDS * STEP_COUNT * STEP_BITS)
#define TILE_TASK_COUNT (ROW_TILE_COUNT * PANEL_COUNT * split_count)

typedef struct {
  uint first_row, panel, first_step, end_step;
} TileTask;

// Decodes a tile task's index. Tiles are ordered by swizzle_tile, in bands of `band_height` tiles.
INLINE TileTask get_tile_task(uint index, uint m, uint k, uint n, uint split_count,
                              uint band_height) {
  uint tile_count = ROW_TILE_COUNT * PANEL_COUNT;
  uint split = index / tile_count;
  uint steps_per_split = (STEP_COUNT + split_count - 1) / split_count;
  uint2 tile = swizzle_tile(index - split * tile_count, ROW_TILE_COUNT, PANEL_COUNT, band_height);
  TileTask task = {tile.y * TILE_ROWS, tile.x, split * steps_per_split,
                   min((split + 1) * steps_per_split, STEP_COUNT)};
  return task;
}

// Stores word x of a row of c. The last panel also zeroes the row's padding beyond it, which is
// always narrower than a panel.
INLINE void store_in_row(global ulong* row, uint x, ulong sum, uint n, uint width, int store_mode) {
  if (x < width) {
    store_sum(row + x, sum, store_mode);
  }
  if (x + TILE_WORDS < width && x + TILE_WORDS >= PANEL_COUNT * TILE_WORDS) {
    store_sum(row + x + TILE_WORDS, 0, store_mode);
  }
}
