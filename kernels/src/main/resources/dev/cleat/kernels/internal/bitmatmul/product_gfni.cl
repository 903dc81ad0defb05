// The GF(2) product for x86 CPUs with GFNI and AVX-512. tiled_cpu.h has the tiling and the kernels.
//
// One vgf2p8affineqb multiplies eight pairs of 8 x 8 bit matrices, which is 4,096 multiply-adds.
// Here one such matrix of a is broadcast and multiplied by eight of b. Sixteen registers accumulate
// 16 x 512 bits of c over a step of 512 bits of k, whose 32 KiB of b stay in the L1 cache.
#include "tiled_cpu.h"

#define BLOCKS_PER_PASS (ROW_ALIGNMENT / LINE_WORDS)
// The 8 x 8 matrix in which byte r has only bit 7 - r set.
#define ANTIDIAGONAL 0x0102040810204080UL

// Multiplies 8 x 8 bit matrices, one to a word: bit 7 - i of byte r of the result is the dot
// product of byte r of `rows` with byte i of `columns`.
INLINE ulong8 multiply_8x8(ulong8 rows, ulong8 columns) {
  ulong8 product;
  __asm__("vgf2p8affineqb $0, %2, %1, %0" : "=v"(product) : "v"(rows), "v"(columns));
  return product;
}

// Afterwards, word w of line j is the 8 x 8 matrix formed by byte 8w + j of the eight rows. The
// conversion is its own inverse.
INLINE void pack_a_block(ulong8 lines[LINE_WORDS]) { transpose_fields(lines, 8); }
INLINE void unpack_c_block(ulong8 lines[LINE_WORDS]) { transpose_fields(lines, 8); }

// Like pack_a_block, but the bytes of each 8 x 8 matrix are its columns, from last to first.
INLINE void pack_b_block(ulong8 lines[LINE_WORDS]) {
  ulong8 reversed[LINE_WORDS];
  UNROLL for (int i = 0; i < LINE_WORDS; i++) reversed[i] = lines[LINE_WORDS - 1 - i];
  transpose_fields(reversed, 8);
  UNROLL for (int i = 0; i < LINE_WORDS; i++) {
    lines[i] = multiply_8x8(ANTIDIAGONAL, reversed[i]);
  }
}

INLINE uint get_packed_a_index(uint block, uint line, uint block_count) {
  return block * LINE_WORDS + line;
}

INLINE void multiply_step(ulong8* sums, global const ulong8* a, global const ulong8* b, uint rows,
                          uint word_count, uint block_count) {
  for (uint row = 0; row < rows; row += ROW_ALIGNMENT) {
    ulong8 accumulators[ROW_ALIGNMENT];
    UNROLL for (int i = 0; i < ROW_ALIGNMENT; i++) accumulators[i] = sums[row + i];
    for (uint w = 0; w < word_count; w++) {
      global const ulong* a_words = (global const ulong*)(a + row) + w;
      // Two bytes of k per iteration let one three-input XOR (truth table 0x96) add both products.
      NO_UNROLL for (uint byte = 0; byte < 8; byte += 2) {
        global const ulong8* lines = b + 64 * w + LINE_WORDS * byte;
        UNROLL for (int j = 0; j < LINE_WORDS; j++) {
          UNROLL for (int row_block = 0; row_block < BLOCKS_PER_PASS; row_block++) {
            global const ulong* a_word = a_words + (row_block * LINE_WORDS + byte) * LINE_WORDS;
            __asm__("vpternlogq $0x96, %2, %1, %0"
                    : "+v"(accumulators[row_block * LINE_WORDS + j])
                    : "v"(multiply_8x8(a_word[0], lines[j])),
                      "v"(multiply_8x8(a_word[LINE_WORDS], lines[LINE_WORDS + j])));
          }
        }
      }
    }
    UNROLL for (int i = 0; i < ROW_ALIGNMENT; i++) sums[row + i] = accumulators[i];
  }
}
