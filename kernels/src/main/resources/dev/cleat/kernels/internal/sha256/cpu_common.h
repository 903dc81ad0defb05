// Definitions that the CPU kernels share. Each work-item hashes one partition of the messages.
#include "offsets.h"
#include "compression.h"

#define UNROLL_FOR(i, count) SHA256_UNROLL for (int i = 0; i < count; i++)

// Whether the next block is the last of a message that has `remaining` bytes left.
#define IS_LAST_BLOCK(remaining, prefix) \
  ((remaining) <= SHA256_BLOCK_BYTES - SHA256_MIN_PADDING_BYTES - (prefix != SHA256_NO_PREFIX))

// Returns the first message of a partition, by binary search. All partitions have the same cost,
// which is their bytes plus one block for each message.
static ulong find_partition_start(ulong partition, global const void* offsets, int offset_type,
                                  ulong first, ulong count) {
  ulong first_offset = load_offset(offsets, offset_type, first), low = 0, high = count;
  ulong total_cost =
      load_offset(offsets, offset_type, first + count) - first_offset + count * SHA256_BLOCK_BYTES;
  ulong preceding_cost = total_cost * partition / get_global_size(0);
  while (low < high) {
    ulong middle = (low + high) / 2;
    if (load_offset(offsets, offset_type, first + middle) - first_offset +
            middle * SHA256_BLOCK_BYTES < preceding_cost) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}
