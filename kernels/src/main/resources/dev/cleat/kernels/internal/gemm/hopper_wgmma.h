// The layout of packed halves for wgmma, and the map from its accumulators to elements of c.
//
// A chunk is eight consecutive k of one vector. A block holds, for each group of eight vectors,
// their first chunks, then their second chunks, and so on. A tensor core reads those 128 bytes at
// once without bank conflicts.
//
// Lane q of a quad receives the sums of the vectors 8j + 2q and 8j + 2q + 1 of b, for all j. `pack`
// permutes the columns of b so that these are runs of RUN_LENGTH adjacent columns, which the lane
// stores with one instruction.
#include "hopper_panels.h"

#define CHUNK_DEPTH 8
#define CHUNKS_PER_VECTOR (STEP_DEPTH / CHUNK_DEPTH)
#define ITEMS_PER_VECTOR (PACK_GROUP_SIZE / PANEL_VECTORS)
#define CHUNKS_PER_ITEM (CHUNKS_PER_VECTOR / ITEMS_PER_VECTOR)
// The size of one vector of a block of halves.
#define VECTOR_BYTES (2 * STEP_DEPTH)
#define WGMMA_DEPTH 16
// What a descriptor gains for the next WGMMA_DEPTH of k: two chunks of eight vectors, in 16 bytes.
#define DESCRIPTOR_STEP 16
#define RUN_LENGTH (IS_HALF ? 8 : 4)

// The vector of a block that this work-item packs. Its chunks are ITEMS_PER_VECTOR apart.
INLINE uint get_item_vector(Block block) {
  uint local_id = get_local_id(0);
  return block.is_depth_major ? local_id / ITEMS_PER_VECTOR : local_id % PANEL_VECTORS;
}

INLINE uint get_item_chunk(Block block, uint i) {
  uint local_id = get_local_id(0);
  return i * ITEMS_PER_VECTOR +
         (block.is_depth_major ? local_id % ITEMS_PER_VECTOR : local_id / PANEL_VECTORS);
}

// Returns the index in the packed block of this work-item's chunk i.
INLINE uint get_packed_index(Block block, uint i) {
  uint vector = get_item_vector(block);
  if (block.is_b) {
    vector = vector / (4 * RUN_LENGTH) * (4 * RUN_LENGTH) + vector % RUN_LENGTH / 2 * 8 +
             vector / RUN_LENGTH % 4 * 2 + vector % 2;
  }
  return (vector / 8 * CHUNKS_PER_VECTOR + get_item_chunk(block, i)) * 8 + vector % 8;
}

// Loads the bits of this work-item's chunks, with zeros beyond the matrix.
INLINE void load_chunks(Block block, JOIN(BITS, 8) chunks[CHUNKS_PER_ITEM]) {
  int vector = get_item_vector(block);
  global const BITS* start = (global const BITS*)block.start + vector * block.vector_stride;
  int depth = vector < block.vector_count ? block.depth : 0;
  if (block.depth_stride == 1 && depth >= STEP_DEPTH && (ulong)start % sizeof(chunks[0]) == 0) {
    UNROLL for (int i = 0; i < CHUNKS_PER_ITEM; i++) {
      chunks[i] = ((global const JOIN(BITS, 8)*)start)[get_item_chunk(block, i)];
    }
    return;
  }
  UNROLL for (int i = 0; i < CHUNKS_PER_ITEM; i++) {
    int first_k = get_item_chunk(block, i) * CHUNK_DEPTH;
    global const BITS* source = start + first_k * block.depth_stride;
    BITS x[CHUNK_DEPTH];
    UNROLL for (int j = 0; j < CHUNK_DEPTH; j++, source += block.depth_stride) {
      x[j] = j < depth - first_k ? *source : 0;
    }
    chunks[i] = (JOIN(BITS, 8))(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]);
  }
}

INLINE ulong describe_block(uint address) {
  return make_matrix_descriptor(address, 8 * 16, 8 * VECTOR_BYTES);
}

// The row of the tile for a lane's `i`th row, and the first column of its `run`th run.
#define TILE_ROW(i) (int)(16 * warp + 8 * (i) + lane / 4)
#define TILE_COLUMN(run) (int)((4 * (run) + lane % 4) * RUN_LENGTH)
// The accumulator of element `j` of that run in that row.
#define SUM_INDEX(i, run, j) ((run) * 2 * RUN_LENGTH + (j) / 2 * 4 + 2 * (i) + (j) % 2)
#define RUN_COUNT (COLUMNS_PER_TILE / 4 / RUN_LENGTH)
