// SHA-256 on GPUs: a work-item for each message, with its whole state in registers.
//
// It is compute-bound. RECORD_LENGTH, RECORD_ALIGNMENT and RECORD_PREFIX specialize hash_records,
// so that the padding folds into the rounds and the loads need no bounds tests. hash_ragged first
// sorts each group's messages by length, which reduces the divergence within a warp.
// Sha256Kernels.java describes the parameters.
#if USE_PTX
#include "ptx.h"
#endif
#ifdef RECORD_LENGTH
#define SHA256_BLOCK_LOOP _Pragma("unroll")
#endif
#include "offsets.h"
#include "dev/cleat/hash/sha256.h"

SHA256_INLINE void store_digest(uint8 digest, global uchar* digests, ulong i) {
  global uint4* halves = (global uint4*)digests + 2 * i;
  halves[0] = sha256_byte_swap4(digest.lo);
  halves[1] = sha256_byte_swap4(digest.hi);
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void hash_records(
    global const uchar* data, ulong data_offset, ulong length, uint alignment, ulong count,
    int prefix, global uchar* digests, ulong digests_offset) {
#ifdef RECORD_LENGTH
  length = RECORD_LENGTH, alignment = RECORD_ALIGNMENT, prefix = RECORD_PREFIX;
#endif
  ulong i = get_global_id(0);
  if (i < count) {
    store_digest(sha256_hash_prefixed(prefix, data + data_offset + i * length, length, alignment),
                 digests + digests_offset, i);
  }
}

#ifndef RECORD_LENGTH

// The buckets of the sort. Each covers one block count, or several if the group has long messages.
#define BUCKET_COUNT 16

// Sorts the group's messages by descending block count, with a counting sort. Returns the local ID
// of the message that this work-item is to hash.
SHA256_INLINE uint sort_by_block_count(uint block_count, local uint* counts,
                                       local uint* order) {
  uint local_id = get_local_id(0);
  local uint* max_block_count = counts + BUCKET_COUNT;
  if (local_id <= BUCKET_COUNT) counts[local_id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_max(max_block_count, block_count);
  barrier(CLK_LOCAL_MEM_FENCE);
  uint bucket = block_count >> (32 - clz(*max_block_count / BUCKET_COUNT)),
       rank = atomic_inc(counts + bucket);
  barrier(CLK_LOCAL_MEM_FENCE);
  SHA256_UNROLL for (uint k = 0; k < BUCKET_COUNT; k++) rank += k > bucket ? counts[k] : 0;
  order[rank] = local_id;
  barrier(CLK_LOCAL_MEM_FENCE);
  return order[local_id];
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void hash_ragged(
    global const uchar* data, ulong data_offset, global const void* offsets, int offset_type,
    ulong first, ulong max_length, ulong count, int prefix, global uchar* digests,
    ulong digests_offset) {
  local uint counts[BUCKET_COUNT + 1], order[GROUP_SIZE];
  ulong i = get_global_id(0), unsorted_length = 0;
  if (i < count) {
    unsorted_length = get_device_length(max_length, load_offset(offsets, offset_type, first + i),
                                        load_offset(offsets, offset_type, first + i + 1));
  }
  uint block_count = (uint)sha256_count_blocks(unsorted_length + (prefix != SHA256_NO_PREFIX));
  i = i - get_local_id(0) + sort_by_block_count(block_count, counts, order);
  if (i < count) {
    ulong from = load_offset(offsets, offset_type, first + i);
    ulong length =
        get_device_length(max_length, from, load_offset(offsets, offset_type, first + i + 1));
    store_digest(sha256_hash_prefixed(prefix, data + data_offset + from, length, 1),
                 digests + digests_offset, i);
  }
}

#endif
