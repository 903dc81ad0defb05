// Two sorting networks with which a group sorts a tile in local memory. With IS_STABLE, each key
// has its source index in a parallel array, which breaks ties.
#ifndef CLEAT_SORTING_NETWORKS_H
#define CLEAT_SORTING_NETWORKS_H

#include "../fusion/total_order.h"

// The consecutive keys that a work-item sorts in its registers. Twice an odd number avoids bank
// conflicts.
#define NETWORK_SIZE 10

#define COMPARE_EXCHANGE(keys, indices, i, j)                                \
  {                                                                          \
    bits_t a_ = keys[i], b_ = keys[j];                                       \
    if (IS_STABLE) {                                                         \
      uint index_a_ = indices[i], index_b_ = indices[j];                     \
      bool swap_ = (b_ < a_) | ((b_ == a_) & (index_b_ < index_a_));         \
      keys[i] = swap_ ? b_ : a_, indices[i] = swap_ ? index_b_ : index_a_;   \
      keys[j] = swap_ ? a_ : b_, indices[j] = swap_ ? index_a_ : index_b_;   \
    } else {                                                                 \
      keys[i] = min(a_, b_), keys[j] = max(a_, b_);                          \
    }                                                                        \
  }

// Networks with the fewest comparators: one sorts the five keys from index i, and Batcher's
// odd-even merge joins two sorted runs of five. CE(i, j) is the compare-exchange.
#define SORT_FIVE(CE, i)                                                            \
  CE(i, i + 1) CE(i + 3, i + 4) CE(i + 2, i + 4) CE(i + 2, i + 3) CE(i + 1, i + 4)  \
  CE(i, i + 3) CE(i, i + 2) CE(i + 1, i + 3) CE(i + 1, i + 2)
#define MERGE_FIVES(CE)                                                             \
  CE(0, 5) CE(4, 9) CE(4, 5) CE(2, 7) CE(2, 4) CE(5, 7) CE(1, 6) CE(3, 8) CE(3, 6)  \
  CE(1, 2) CE(3, 4) CE(5, 6) CE(7, 8)

// A block odd-even transposition sort, for keys that are out of order only within ranges of at most
// max_unsorted_length. NETWORK_SIZE sentinels of MAX_KEY must follow them. The blocks of successive
// phases overlap by half, so after the first phase both halves of each block are sorted.
INLINE void sort_nearly_sorted(local bits_t* keys, local ushort* source_indices, uint key_count,
                               uint max_unsorted_length) {
  for (uint phase = 0; phase * (NETWORK_SIZE / 2) + 1 < max_unsorted_length + NETWORK_SIZE / 2;
       phase++) {
    for (uint first = phase % 2 * (NETWORK_SIZE / 2) + LOCAL_ID * NETWORK_SIZE; first < key_count;
         first += GROUP_SIZE * NETWORK_SIZE) {
      bits_t block_keys[NETWORK_SIZE];
      uint block_indices[NETWORK_SIZE];
      UNROLL for (uint k = 0; k < NETWORK_SIZE; k++) {
        block_keys[k] = keys[first + k];
        block_indices[k] = IS_STABLE ? source_indices[first + k] : 0;
      }
#define EXCHANGE_IN_BLOCK(i, j) COMPARE_EXCHANGE(block_keys, block_indices, i, j)
      if (phase == 0) {
        SORT_FIVE(EXCHANGE_IN_BLOCK, 0)
        SORT_FIVE(EXCHANGE_IN_BLOCK, 5)
      }
      MERGE_FIVES(EXCHANGE_IN_BLOCK)
      UNROLL for (uint k = 0; k < NETWORK_SIZE; k++) {
        keys[first + k] = block_keys[k];
        if (IS_STABLE) {
          source_indices[first + k] = block_indices[k];
        }
      }
    }
    LOCAL_BARRIER();
  }
}

// A bitonic sort of any number of keys, including 0. All its comparators point the same way, so
// those that reach past the end can be omitted.
INLINE void sort_bitonic(local bits_t* keys, local ushort* source_indices, uint key_count) {
  for (uint merge_size = 2, stride = 1; merge_size / 2 < key_count;) {
    for (uint pair = LOCAL_ID; pair < key_count; pair += GROUP_SIZE) {
      uint i = 2 * pair - (pair & (stride - 1)),
           j = i ^ (2 * stride == merge_size ? merge_size - 1 : stride);
      if (j < key_count) COMPARE_EXCHANGE(keys, source_indices, i, j)
    }
    LOCAL_BARRIER();
    merge_size *= stride == 1 ? 2 : 1;
    stride = stride == 1 ? merge_size / 2 : stride / 2;
  }
}

#endif
