// Transposes of 32 x 32 bit blocks in the registers of one GPU work-item.
#include "tasks.h"

// Transposes in place by recursive block swaps, in five rounds.
INLINE void transpose_block(uint block[32]) {
  UNROLL for (int level = 0; level < 5; level++) {
    int distance = 1 << level;
    uint low_mask = 0xFFFFFFFFu / ((1u << distance) + 1);
    UNROLL for (int i = 0; i < 32; i++) {
      if ((i & distance) == 0) {
        uint upper = block[i], lower = block[i + distance];
        block[i] = bitselect(lower << distance, upper, low_mask);
        block[i + distance] = bitselect(lower, upper >> distance, low_mask);
      }
    }
  }
}

// Loads and transposes the 32 x 32 block of a window that starts at (row, 32 * uint_index), so that
// block[i] holds column 32 * uint_index + i. Bits outside the window are zero.
INLINE void load_transposed(global const ulong* window, ulong stride, ulong rows, ulong columns,
                            ulong row, ulong uint_index, uint block[32]) {
  uint mask = bits_mask(columns, uint_index / 2) >> uint_index % 2 * 32;
  uint row_count = mask != 0 && row < rows ? min(rows - row, 32UL) : 0;
  global const uint* start = (global const uint*)(window + row * stride) + uint_index;
  UNROLL for (uint i = 0; i < 32; i++) block[i] = i < row_count ? start[2 * stride * i] : 0;
  UNROLL for (uint i = 0; i < 32; i++) block[i] &= mask;
  transpose_block(block);
}
