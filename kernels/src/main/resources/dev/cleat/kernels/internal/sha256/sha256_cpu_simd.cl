// Multi-buffer SHA-256 on CPUs: sixteen messages at once, one in each lane of a vector.
//
// Each step loads one block of every message as a vector, and transposes these into sixteen vectors
// of corresponding words. Padding is done by vector arithmetic. With AVX-512, the throughput is
// several times that of the latency-bound SHA-NI instructions. A few work-items each take a long
// partition of the messages. In hash_ragged, a lane takes the next message as soon as its own has
// ended. Sha256Kernels.java describes the parameters.
#if defined(__AVX512F__) && !defined(__SPIR__) && !defined(__asm__)
// An empty assembly statement keeps the compiler from splitting the 512-bit vectors, and from
// reassociating the additions of a round into a longer dependency chain.
#define OPAQUE(x) ({ uint16 opaque = (x); __asm__("" : "+v"(opaque)); opaque; })
#define SHA256_ROUND_ADD(x, y, t) (OPAQUE(x) + OPAQUE(y))
#endif
#include "../device/trailing_zeros.h"
#include "cpu_common.h"

// The lanes' irregular addresses defeat the hardware prefetcher. OpenCL's prefetch() does nothing.
#if defined(__x86_64__) && !defined(__SPIR__)
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address))
#else
#define PREFETCH(address)
#endif
#define PREFETCH_DISTANCE 2048

#define LANE_COUNT 16
#define VECTOR_KERNEL kernel __attribute__((vec_type_hint(uint16)))

typedef struct __attribute__((packed)) {
  uint16 words;
} unaligned_block_t;

typedef union {
  uint16 vector;
  uint lane[LANE_COUNT];
  uchar bytes[SHA256_BLOCK_BYTES];
} word_vector_t;

typedef union {
  long16 vector;
  long lane[LANE_COUNT];
} long_vector_t;

// The state of the message in each lane. `position` is the byte offset of its next block, and
// `remaining` its bytes from there. With a prefix, `carry` is the byte that precedes that block.
typedef struct {
  word_vector_t state[8];
  uint16 carry;
  long_vector_t position, remaining, length;
} lanes_t;

// Interleaves eight lanes of x and y, from lane n on. It is one shuffle instruction.
#define INTERLEAVED_INDICES(n) n, n + 16, n + 1, n + 17, n + 2, n + 18, n + 3, n + 19
#define INTERLEAVE(x, y, n) \
  __builtin_shufflevector(x, y, INTERLEAVED_INDICES(n), INTERLEAVED_INDICES(n + 4))

// Transposes by perfect shuffles: each pass interleaves the first half of the rows with the second.
// Four passes transpose sixteen rows, and three turn eight rows into sixteen digests.
#define TRANSPOSE(rows, count, passes)                               \
  UNROLL_FOR(pass, passes) {                                         \
    uint16 next[count];                                              \
    UNROLL_FOR(i, count / 2) {                                       \
      next[2 * i] = INTERLEAVE(rows[i], rows[i + count / 2], 0);     \
      next[2 * i + 1] = INTERLEAVE(rows[i], rows[i + count / 2], 8); \
    }                                                                \
    UNROLL_FOR(i, count) rows[i] = next[i];                          \
  }

// Loads a block that extends past the end of the data, byte by byte.
static __attribute__((noinline)) void load_partial_block(word_vector_t* block,
                                                         global const uchar* data, long position,
                                                         long end) {
  block->vector = 0;
  for (long i = position; i < end; i++) block->bytes[i - position] = data[i];
}

// Starts new messages in the lanes whose mask is set.
SHA256_INLINE void reset_lanes(lanes_t* lanes, int16 mask, int prefix) {
  UNROLL_FOR(i, 8) {
    lanes->state[i].vector = mask ? (uint16)SHA256_INITIAL_STATE[i] : lanes->state[i].vector;
  }
  lanes->carry = mask ? (uint16)prefix : lanes->carry;
}

// Compresses the next block in every lane. The data may be read up to `end`.
static __attribute__((noinline)) void compress_next_blocks(lanes_t* lanes, global const uchar* data,
                                                           long end, int prefix) {
  uint16 w[16];
  word_vector_t rows[LANE_COUNT];
  UNROLL_FOR(i, LANE_COUNT) {
    long position = lanes->position.lane[i];
    PREFETCH(data + position + PREFETCH_DISTANCE);
    if (position + SHA256_BLOCK_BYTES <= end) {
      rows[i].vector = ((global const unaligned_block_t*)(data + position))->words;
    } else {
      load_partial_block(rows + i, data, position, end);
    }
  }
  UNROLL_FOR(i, LANE_COUNT) w[i] = rows[i].vector;
  TRANSPOSE(w, 16, 4)
  // Clear the bytes after the end of each message, and insert its end marker.
  long16 wide_remaining = lanes->remaining.vector;
  int16 remaining = __builtin_convertvector(
      wide_remaining < SHA256_BLOCK_BYTES ? wide_remaining : SHA256_BLOCK_BYTES, int16);
  UNROLL_FOR(j, 16) {
    int16 bits = 8 * remaining - 32 * j;
    uint16 word = SHA256_BYTE_SWAP(w[j]),
           marker = bits < 0 ? 0 : (uint16)SHA256_END_MARKER >> as_uint16(bits);
    w[j] = bits >= 32 ? word : (word | marker) & -marker;
  }
  long16 total_length = lanes->length.vector;
  if (prefix != SHA256_NO_PREFIX) {
    SHA256_SHIFT_IN_BYTE(uint16, w, lanes->carry)
    total_length += 1;
  }
  w[14] =
      IS_LAST_BLOCK(remaining, prefix) ? __builtin_convertvector(total_length >> 29, uint16) : w[14];
  w[15] =
      IS_LAST_BLOCK(remaining, prefix) ? __builtin_convertvector(total_length << 3, uint16) : w[15];
  lanes->position.vector += SHA256_BLOCK_BYTES;
  lanes->remaining.vector -= SHA256_BLOCK_BYTES;
  uint16 state[8];
  UNROLL_FOR(i, 8) state[i] = lanes->state[i].vector;
  SHA256_COMPRESS(uint16, state, w);
  UNROLL_FOR(i, 8) lanes->state[i].vector = state[i];
}

// Transposes the lanes' states into digests.
SHA256_INLINE void extract_digests(const lanes_t* lanes, uint8 digests[LANE_COUNT]) {
  uint16 rows[8];
  UNROLL_FOR(i, 8) rows[i] = SHA256_BYTE_SWAP(lanes->state[i].vector);
  TRANSPOSE(rows, 8, 3)
  UNROLL_FOR(i, 8) digests[2 * i] = rows[i].lo, digests[2 * i + 1] = rows[i].hi;
}

VECTOR_KERNEL void hash_records(global const uchar* data, ulong data_offset, ulong length,
                                uint alignment, ulong count, int prefix, global uchar* digests,
                                ulong digests_offset) {
  global uint8* output = (global uint8*)(digests + digests_offset);
  ulong partition = get_global_id(0), partition_count = get_global_size(0),
        end_index = count * (partition + 1) / partition_count;
  long16 lane_indices = (long16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  lanes_t lanes;
  lanes.length.vector = length;
  for (ulong i = count * partition / partition_count; i < end_index; i += LANE_COUNT) {
    // Lanes beyond the partition repeat message i.
    long16 lane_offsets = lane_indices < (long)(end_index - i) ? lane_indices * (long)length : 0;
    lanes.position.vector = (long)(data_offset + i * length) + lane_offsets;
    lanes.remaining.vector = length;
    reset_lanes(&lanes, -1, prefix);
    for (long remaining = length; !IS_LAST_BLOCK(remaining + SHA256_BLOCK_BYTES, prefix);
         remaining -= SHA256_BLOCK_BYTES) {
      compress_next_blocks(&lanes, data, data_offset + count * length, prefix);
    }
    uint8 lane_digests[LANE_COUNT];
    extract_digests(&lanes, lane_digests);
    UNROLL_FOR(k, LANE_COUNT) if (i + k < end_index) output[i + k] = lane_digests[k];
  }
}

// Returns one bit for each lane whose mask is set.
SHA256_INLINE uint mask_to_bits(int16 mask) {
  int16 bits = mask & (int16)1 << (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  int8 bits8 = bits.lo | bits.hi;
  int4 bits4 = bits8.lo | bits8.hi;
  return bits4.x | bits4.y | bits4.z | bits4.w;
}

#define FOR_EACH_SET_BIT(k, bits) \
  for (uint rest = bits, k; k = trailing_zeros(rest), rest; rest &= rest - 1)

VECTOR_KERNEL void hash_ragged(global const uchar* data, ulong data_offset,
                               global const void* offsets, int offset_type, ulong first,
                               ulong max_length, ulong count, int prefix, global uchar* digests,
                               ulong digests_offset) {
  global uint8* output = (global uint8*)(digests + digests_offset);
  ulong next = find_partition_start(get_global_id(0), offsets, offset_type, first, count);
  ulong end_index = find_partition_start(get_global_id(0) + 1, offsets, offset_type, first, count);
  long end = data_offset + load_offset(offsets, offset_type, first + count);
  lanes_t lanes = {0};
  ulong message_indices[LANE_COUNT];
  int16 ended_mask = -1;
  for (uint active_lanes = 0;;) {
    FOR_EACH_SET_BIT(k, mask_to_bits(ended_mask)) {
      ulong from = 0, length = 0;
      if (next < end_index) {
        from = load_offset(offsets, offset_type, first + next);
        length = get_device_length(max_length, from,
                                   load_offset(offsets, offset_type, first + next + 1));
        message_indices[k] = next++;
        active_lanes |= 1 << k;
      }
      lanes.position.lane[k] = data_offset + from;
      lanes.remaining.lane[k] = lanes.length.lane[k] = length;
    }
    if (!active_lanes) return;
    reset_lanes(&lanes, ended_mask, prefix);
    compress_next_blocks(&lanes, data, end, prefix);
    ended_mask = __builtin_convertvector(
        IS_LAST_BLOCK(lanes.remaining.vector + SHA256_BLOCK_BYTES, prefix), int16);
    uint finished_lanes = mask_to_bits(ended_mask) & active_lanes;
    if (finished_lanes) {
      uint8 lane_digests[LANE_COUNT];
      extract_digests(&lanes, lane_digests);
      FOR_EACH_SET_BIT(k, finished_lanes) output[message_indices[k]] = lane_digests[k];
      active_lanes &= ~finished_lanes;
    }
  }
}
