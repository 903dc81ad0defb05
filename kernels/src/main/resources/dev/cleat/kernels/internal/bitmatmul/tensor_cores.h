// Operand packing for NVIDIA's 1-bit tensor cores, which compute the population count of the AND of
// a row of a and a column of b. The lowest bit of that count is their GF(2) product, and a nonzero
// count is their Boolean product.
//
// Both operands are packed as panels of K-major vectors, which are the rows of a and the columns of
// b. A chunk is 128 bits of k of one vector. A panel holds the first chunk of each of its vectors,
// then the second chunk of each, and so on. So any range of k is one contiguous copy, and the
// chunks of eight vectors are the 128 bytes that a tensor core reads at once without bank
// conflicts.
//
// Vector 8j + w of a panel of b is its column 32w + j. Lane q of a quad receives the counts of the
// vectors 8j + 2q and 8j + 2q + 1 for all j. They are therefore the bits of one word of c, and need
// no exchange between lanes.
#include "tiled.h"
#include "../bitmatrix/transpose_block.h"
#include "dev/cleat/kernels/internal/device/ptx.h"

#define CHUNK_BITS 128
#define CHUNK_BYTES 16
#define CHUNK_COUNT (STEP_COUNT * (STEP_BITS / CHUNK_BITS))
#define CHUNKS_PER_TASK (TASK_WORDS / 2)
// The last word of the scratch buffer counts the tile tasks that persistent work-groups have
// claimed.
#define TASK_COUNTER (packed + PACKED_B_WORDS + PACKED_A_WORDS)
// The bits of k that one mma or wgmma instruction consumes.
#define MMA_BITS 256

// A warp either transposes 128 x 256 bits of b into one chunk of each vector of a panel, or copies
// 256 chunks of a, in passes of eight rows by four chunks.
kernel void pack(PACK_PARAMETERS) {
  uint lane = get_global_id(0) % WARP_SIZE, warp = get_global_id(0) / WARP_SIZE;
  if (get_global_id(0) == 0) {
    *TASK_COUNTER = 0;
  }
  if (warp < PANEL_COUNT * CHUNK_COUNT) {
    uint chunk = warp / PANEL_COUNT, panel = warp % PANEL_COUNT, block[32];
    load_transposed(b + b_offset, b_stride, k, n, chunk * CHUNK_BITS + lane % 4 * 32,
                    panel * (TILE_COLUMNS / 32) + lane / 4, block);
    global uint* out =
        (global uint*)packed + (panel * CHUNK_COUNT + chunk) * TILE_COLUMNS * 4 + lane;
    UNROLL for (int j = 0; j < 32; j++) out[j * WARP_SIZE] = block[j];
    return;
  }
  global ulong2* out = (global ulong2*)(packed + PACKED_B_WORDS);
  uint first_chunk = (warp - PANEL_COUNT * CHUNK_COUNT) * CHUNKS_PER_TASK * 4 + lane / 8;
  uint word_count = (k + 63) / 64;
  ulong2 chunks[CHUNKS_PER_TASK];
  UNROLL for (uint i = 0; i < CHUNKS_PER_TASK; i++) {
    uint row = (first_chunk + 4 * i) / CHUNK_COUNT * 8 + lane % 8;
    uint x = (first_chunk + 4 * i) % CHUNK_COUNT * 2;
    global const ulong* source = a + a_offset + row * a_stride + x;
    chunks[i].x = row < m && x < word_count ? source[0] : 0;
    chunks[i].y = row < m && x + 1 < word_count ? source[1] : 0;
  }
  UNROLL for (uint i = 0; i < CHUNKS_PER_TASK; i++) {
    uint row = (first_chunk + 4 * i) / CHUNK_COUNT * 8 + lane % 8;
    uint chunk = (first_chunk + 4 * i) % CHUNK_COUNT;
    if (row < m) {
      out[(row / TILE_ROWS * CHUNK_COUNT + chunk) * TILE_ROWS + row % TILE_ROWS] = chunks[i];
    }
  }
}

// Shifts `bits` right by one, and inserts at the top the product bit that `count` represents.
INLINE uint shift_in_bit(uint bits, uint count) {
#if !IS_GF2
  __asm__("min.u32 %0, %0, 1;" : "+r"(count));
#endif
  __asm__("shf.r.clamp.b32 %0, %0, %1, 1;" : "+r"(bits) : "r"(count));
  return bits;
}
