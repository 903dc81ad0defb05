// SHA-256 with the SHA extensions of x86 (SHA-NI), for CPUs that have them and no AVX-512.
//
// Each sha256rnds2 depends on the previous one, which leaves the unit idle half the time. So a
// work-item interleaves the rounds of two streams, each of which takes the next message as soon as
// its own has ended. These are SSE instructions, which a dirty upper half of a register slows down,
// so all vectors have 128 bits, and vzeroupper runs first.
// Sha256Kernels.java describes the parameters.
#include "cpu_common.h"

#define STREAM_COUNT 2
#define VECTOR_BYTES 16

typedef struct __attribute__((packed)) {
  uchar16 bytes;
} unaligned_vector_t;

// The message that a stream is hashing, with its state in the register layout of sha256rnds2.
// `position` is the byte offset of its next block. A prefix counts as the byte before the message.
typedef struct {
  uint4 abef, cdgh;
  long position, remaining, length;
  ulong message_index;
} stream_t;

// The input: messages between offsets or, if `offsets` is null, records of max_length bytes.
typedef struct {
  global const uchar* data;
  global const void* offsets;
  int offset_type;
  ulong data_offset, first, max_length;
  long end;
} message_input_t;

SHA256_INLINE uint4 run_two_rounds(uint4 cdgh, uint4 abef, uint4 words) {
  __asm__("sha256rnds2 %2, %1, %0" : "+x"(cdgh) : "x"(abef), "Yz"(words));
  return cdgh;
}

// Returns the next four words of the message schedule, from the previous sixteen.
SHA256_INLINE uint4 extend_schedule(uint4 a, uint4 b, uint4 c, uint4 d) {
  __asm__("sha256msg1 %1, %0" : "+x"(a) : "x"(b));
  a += (uint4)(c.yzw, d.x);
  __asm__("sha256msg2 %1, %0" : "+x"(a) : "x"(d));
  return a;
}

SHA256_INLINE uint4 to_big_endian_words(uchar16 bytes) {
  return as_uint4(bytes.s32107654ba98fedc);
}

// Loads sixteen bytes that extend outside the data, one by one.
static __attribute__((noinline)) uchar16 load_partial_vector(global const uchar* data,
                                                             long position, long end) {
  union { uchar16 vector; uchar elements[VECTOR_BYTES]; } bytes = {(uchar16)0};
  _Pragma("unroll 1") for (long i = max(position, 0L);
                           i < end && i < position + VECTOR_BYTES; i++) {
    bytes.elements[i - position] = data[i];
  }
  return bytes.vector;
}

// Loads the words of a stream's next block, with its prefix and padding.
SHA256_INLINE void load_block(uint4 w[4], const stream_t* stream, const message_input_t* input,
                              int prefix) {
  uchar16 bytes[4];
  if (stream->position >= 0 && stream->position + SHA256_BLOCK_BYTES <= input->end) {
    UNROLL_FOR(j, 4) {
      bytes[j] = ((global const unaligned_vector_t*)(input->data + stream->position))[j].bytes;
    }
  } else {
    UNROLL_FOR(j, 4) {
      bytes[j] = load_partial_vector(input->data, stream->position + VECTOR_BYTES * j, input->end);
    }
  }
  if (prefix != SHA256_NO_PREFIX && stream->remaining == stream->length) {
    bytes[0].s0 = prefix;
  }
  if (stream->remaining < SHA256_BLOCK_BYTES) {
    char16 remaining = (char)stream->remaining;
    UNROLL_FOR(j, 4) {
      char16 indices = (char)(VECTOR_BYTES * j);
      indices += (char16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
      bytes[j] = (bytes[j] & as_uchar16(indices < remaining)) |
                 (as_uchar16(indices == remaining) & (uchar)0x80);
    }
  }
  UNROLL_FOR(j, 4) w[j] = to_big_endian_words(bytes[j]);
  if (IS_LAST_BLOCK(stream->remaining, SHA256_NO_PREFIX)) {
    w[3].zw = as_uint2(8 * stream->length).yx;
  }
}

SHA256_INLINE void start_message(stream_t* stream, const message_input_t* input,
                                 ulong message_index, int prefix) {
  ulong from = message_index * input->max_length, length = input->max_length;
  if (input->offsets) {
    from = load_offset(input->offsets, input->offset_type, input->first + message_index);
    length = get_device_length(
        length, from,
        load_offset(input->offsets, input->offset_type, input->first + message_index + 1));
  }
  constant uint* h = SHA256_INITIAL_STATE;
  long prefix_length = prefix != SHA256_NO_PREFIX;
  *stream = (stream_t){(uint4)(h[5], h[4], h[1], h[0]), (uint4)(h[7], h[6], h[3], h[2]),
                       input->data_offset + from - prefix_length, length + prefix_length,
                       length + prefix_length, message_index};
}

SHA256_INLINE void store_digest(const stream_t* stream, global uchar* digests) {
  global uint4* halves = (global uint4*)digests + 2 * stream->message_index;
  halves[0] = to_big_endian_words(as_uchar16((uint4)(stream->abef.wz, stream->cdgh.wz)));
  halves[1] = to_big_endian_words(as_uchar16((uint4)(stream->abef.yx, stream->cdgh.yx)));
}

// Compresses the next block of every stream.
SHA256_INLINE void compress_next_blocks(stream_t streams[STREAM_COUNT],
                                        const message_input_t* input, int prefix) {
  uint4 w[STREAM_COUNT][4], abef[STREAM_COUNT], cdgh[STREAM_COUNT];
  UNROLL_FOR(k, STREAM_COUNT) {
    load_block(w[k], streams + k, input, prefix);
    abef[k] = streams[k].abef, cdgh[k] = streams[k].cdgh;
  }
  UNROLL_FOR(t, 16) UNROLL_FOR(k, STREAM_COUNT) {
    uint4* schedule = w[k];
    if (t >= 4) {
      schedule[t % 4] = extend_schedule(schedule[t % 4], schedule[(t + 1) % 4],
                                        schedule[(t + 2) % 4], schedule[(t + 3) % 4]);
    }
    constant uint* c = SHA256_K + 4 * t;
    uint4 words = schedule[t % 4] + (uint4)(c[0], c[1], c[2], c[3]);
    cdgh[k] = run_two_rounds(cdgh[k], abef[k], words);
    abef[k] = run_two_rounds(abef[k], cdgh[k], words.zwzw);
  }
  UNROLL_FOR(k, STREAM_COUNT) {
    streams[k].abef += abef[k], streams[k].cdgh += cdgh[k];
    streams[k].position += SHA256_BLOCK_BYTES, streams[k].remaining -= SHA256_BLOCK_BYTES;
  }
}

// Hashes the messages from `next` to end_index. A stream that finds none left repeats the last one,
// and its result is discarded.
SHA256_INLINE void hash_partition(const message_input_t* input, ulong next, ulong end_index,
                                  int prefix, global uchar* digests) {
  stream_t streams[STREAM_COUNT];
  ulong pending_count = end_index - next;
  if (pending_count == 0) return;
  bool is_active[STREAM_COUNT];
  UNROLL_FOR(k, STREAM_COUNT) {
    is_active[k] = next < end_index;
    start_message(streams + k, input, is_active[k] ? next++ : end_index - 1, prefix);
  }
  __builtin_ia32_vzeroupper();
  while (pending_count > 0) {
    compress_next_blocks(streams, input, prefix);
    UNROLL_FOR(k, STREAM_COUNT) {
      if (IS_LAST_BLOCK(streams[k].remaining + SHA256_BLOCK_BYTES, SHA256_NO_PREFIX)) {
        if (is_active[k]) {
          store_digest(streams + k, digests);
          pending_count--;
        }
        is_active[k] = next < end_index;
        start_message(streams + k, input, is_active[k] ? next++ : end_index - 1, prefix);
      }
    }
  }
}

kernel void hash_records(global const uchar* data, ulong data_offset, ulong length, uint alignment,
                         ulong count, int prefix, global uchar* digests, ulong digests_offset) {
  ulong partition = get_global_id(0), partition_count = get_global_size(0);
  message_input_t input = {data, 0, 0, data_offset, 0, length, data_offset + count * length};
  hash_partition(&input, count * partition / partition_count,
                 count * (partition + 1) / partition_count, prefix, digests + digests_offset);
}

kernel void hash_ragged(global const uchar* data, ulong data_offset, global const void* offsets,
                        int offset_type, ulong first, ulong max_length, ulong count, int prefix,
                        global uchar* digests, ulong digests_offset) {
  long end = data_offset + load_offset(offsets, offset_type, first + count);
  message_input_t input = {data, offsets, offset_type, data_offset, first, max_length, end};
  hash_partition(&input, find_partition_start(get_global_id(0), offsets, offset_type, first, count),
                 find_partition_start(get_global_id(0) + 1, offsets, offset_type, first, count),
                 prefix, digests + digests_offset);
}
