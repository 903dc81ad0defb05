// The `pack` and `multiply` kernels of the tiled CPU products. A work-item accumulates a tile that
// is one line (512 bits) wide in a private array, which stays in the L2 cache, while the current
// step of b stays in the L1 cache.
//
// The including file defines the five functions that are declared below. A block is one line of
// each of eight consecutive rows.
#include "../bitmatrix/cache_lines.h"
#include "tiled.h"

// Convert a block of an operand to the packed layout, and a block of sums back to rows.
INLINE void pack_a_block(ulong8 lines[LINE_WORDS]);
INLINE void pack_b_block(ulong8 lines[LINE_WORDS]);
INLINE void unpack_c_block(ulong8 lines[LINE_WORDS]);

// Returns the index, within one packed step of a, of a line of one of `block_count` blocks. It must
// be linear in `block`.
INLINE uint get_packed_a_index(uint block, uint line, uint block_count);

// The microkernel: adds the product of the first `word_count` words of one step of a with b to
// `rows` lines of `sums`. b has one line for each of the step's 512 rows.
INLINE void multiply_step(ulong8* sums, global const ulong8* a, global const ulong8* b, uint rows,
                          uint word_count, uint block_count);

// Loads the block of a window that starts at word x of `row`. Bits outside the window are zero.
INLINE void load_lines(ulong8 lines[LINE_WORDS], global const ulong* window, ulong stride,
                       uint rows, uint columns, uint row, uint x) {
  global const ulong* address = window + row * stride + x;
  if (row + LINE_WORDS <= rows && x + LINE_WORDS <= columns / 64) {
    UNROLL for (int i = 0; i < LINE_WORDS; i++) lines[i] = vload8(0, address + i * stride);
    return;
  }
  ulong8 mask = get_line_mask(columns, x);
  UNROLL for (int i = 0; i < LINE_WORDS; i++) {
    lines[i] = row + i < rows ? load_line(address + i * stride, bits_words(columns) - x) & mask : 0;
  }
}

// Packs both operands into strips that are one line wide: b by panels, and a by steps.
kernel SINGLE_ITEM_GROUP void pack(PACK_PARAMETERS) {
  ulong8 lines[LINE_WORDS];
  FOR_EACH_TASK_2D(block, panel, (k + 63) / 64 * LINE_WORDS, PANEL_COUNT) {
    load_lines(lines, b + b_offset, b_stride, k, n, block * LINE_WORDS, panel * LINE_WORDS);
    pack_b_block(lines);
    global ulong8* out =
        (global ulong8*)packed + panel * STEP_COUNT * STEP_BITS + block * LINE_WORDS;
    UNROLL for (int i = 0; i < LINE_WORDS; i++) out[i] = lines[i];
  }
  FOR_EACH_TASK_2D(block, step, PACKED_ROWS / LINE_WORDS, STEP_COUNT) {
    load_lines(lines, a + a_offset, a_stride, m, k, block * LINE_WORDS, step * LINE_WORDS);
    pack_a_block(lines);
    global ulong8* out = (global ulong8*)(packed + PACKED_B_WORDS) + step * PACKED_ROWS;
    UNROLL for (int i = 0; i < LINE_WORDS; i++) {
      out[get_packed_a_index(block, i, PACKED_ROWS / LINE_WORDS)] = lines[i];
    }
  }
}

INLINE void store_sums(global ulong* target, ulong8 sums, uint word_count, int store_mode) {
  if (word_count >= LINE_WORDS && store_mode != ATOMIC_ACCUMULATE) {
    vstore8(store_mode == OVERWRITE ? sums : ADD(sums, vload8(0, target)), 0, target);
    return;
  }
  ulong words[LINE_WORDS];
  vstore8(sums, 0, words);
  for (uint i = 0; i < min(word_count, (uint)LINE_WORDS); i++) {
    store_sum(target + i, words[i], store_mode);
  }
}

kernel SINGLE_ITEM_GROUP void multiply(MULTIPLY_PARAMETERS) {
  TileTask task = get_tile_task(get_global_id(0), m, k, n, split_count, 1);
  uint rows = min(PACKED_ROWS - task.first_row, (uint)TILE_ROWS), x = task.panel * LINE_WORDS;
  uint block_count = PACKED_ROWS / LINE_WORDS;
  global const ulong8* a = (global const ulong8*)(packed + PACKED_B_WORDS) +
                           get_packed_a_index(task.first_row / LINE_WORDS, 0, block_count);
  global const ulong8* b = (global const ulong8*)packed + task.panel * STEP_COUNT * STEP_BITS;
  ulong8 sums[TILE_ROWS];
  for (uint row = 0; row < rows; row++) {
    sums[row] = 0;
  }
  for (uint step = task.first_step; step < task.end_step; step++) {
    multiply_step(sums, a + step * PACKED_ROWS, b + step * STEP_BITS, rows,
                  min((k + 63) / 64 - step * LINE_WORDS, (uint)LINE_WORDS), block_count);
  }
  for (uint row = 0; row < rows; row += LINE_WORDS) {
    unpack_c_block(sums + row);
  }
  for (uint row = 0; row < min(rows, m - task.first_row); row++) {
    store_sums(c + c_offset + (task.first_row + row) * c_stride + x, sums[row], width - x,
               store_mode);
  }
}
