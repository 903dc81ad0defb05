// The product for any CPU, by the Method of Four Russians. tiled_cpu.h has the tiling and the
// kernels.
//
// For each 64 rows of b, it builds lookup tables of the sums of all subsets of five or six rows.
// Five or six bits of a then index the one cache line to add. The tables are as large as the L1
// cache allows, and each pass over the tile's sums consumes a whole word of a.
#include "tiled_cpu.h"

#define TABLE_COUNT 12
#define LOG2_LINE_BYTES 6
// The tables divide the 64 bits of a word of a. The first WIDE_TABLE_COUNT of them have one more
// index bit than the others.
#define NARROW_TABLE_BITS (64 / TABLE_COUNT)
#define WIDE_TABLE_COUNT (64 % TABLE_COUNT)
#define FIRST_BIT(table) ((table) * NARROW_TABLE_BITS + WIDE_TABLES_BEFORE(table))
#define FIRST_ENTRY(table) (((table) + WIDE_TABLES_BEFORE(table)) << NARROW_TABLE_BITS)
#define WIDE_TABLES_BEFORE(table) ((table) < WIDE_TABLE_COUNT ? (table) : WIDE_TABLE_COUNT)
#define TABLE_BITS(table) (NARROW_TABLE_BITS + ((table) < WIDE_TABLE_COUNT))

// Afterwards, line w holds word w of each of the eight rows.
INLINE void pack_a_block(ulong8 lines[LINE_WORDS]) { transpose_words(lines); }
INLINE void pack_b_block(ulong8 lines[LINE_WORDS]) {}
INLINE void unpack_c_block(ulong8 lines[LINE_WORDS]) {}

// With this layout a pass reads its words of a sequentially, so the processor prefetches them.
INLINE uint get_packed_a_index(uint block, uint line, uint block_count) {
  return line * block_count + block;
}

// Sets table[i] to the sum of the rows that the bits of i select, for all i below 2^index_bits.
INLINE void build_table(ulong8* table, global const ulong8* rows, int index_bits) {
  ulong8 low_sums[8];
  low_sums[0] = 0;
  UNROLL for (int bit = 0; bit < 3; bit++) {
    UNROLL for (int i = 0; i < 1 << bit; i++) {
      low_sums[(1 << bit) + i] = ADD(low_sums[i], rows[bit]);
    }
  }
  for (uint high = 0; high < 1u << (index_bits - 3); high++) {
    ulong8 sum =
        high == 0 ? 0 : ADD(table[8 * (high & (high - 1))], rows[3 + trailing_zeros(high)]);
    UNROLL for (int i = 0; i < 8; i++) table[8 * high + i] = ADD(sum, low_sums[i]);
  }
}

INLINE void multiply_step(ulong8* sums, global const ulong8* a, global const ulong8* b, uint rows,
                          uint word_count, uint block_count) {
  ulong8 tables[FIRST_ENTRY(TABLE_COUNT)];
  for (uint w = 0; w < word_count; w++) {
    for (int t = 0; t < TABLE_COUNT; t++) {
      build_table(tables + FIRST_ENTRY(t), b + 64 * w + FIRST_BIT(t), TABLE_BITS(t));
    }
    global const ulong* a_words = (global const ulong*)(a + get_packed_a_index(0, w, block_count));
    for (uint row = 0; row < rows; row++) {
      ulong word = a_words[row];
      ulong8 sum = sums[row];
      UNROLL for (int t = 0; t < TABLE_COUNT; t++) {
        // One rotation and a mask give the entry's offset in bytes.
        ulong offset = rotate(word, (ulong)(64 + LOG2_LINE_BYTES - FIRST_BIT(t))) &
                       ((1UL << TABLE_BITS(t)) - 1) << LOG2_LINE_BYTES;
        sum = ADD(sum, *(const ulong8*)((const uchar*)(tables + FIRST_ENTRY(t)) + offset));
      }
      sums[row] = sum;
    }
  }
}
