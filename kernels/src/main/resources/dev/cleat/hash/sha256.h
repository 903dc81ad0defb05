// SHA-256 for your own kernels: #include "dev/cleat/hash/sha256.h".
//
//   uint8 sha256_global(global const uchar* message, ulong length)
//   uint8 sha256_private(const uchar* message, uint length)
//   uint8 sha256_again(uint8 digest)
//   void sha256_store(uint8 digest, global uchar* bytes)
//   void sha256_start(uint state[8]), and sha256_compress(uint state[8], uint block[16])
//
// Any other name in this file is internal. A digest is eight big-endian words, so s0 holds its
// first four bytes. Everything is inlined, so a constant length folds the padding into the rounds.
// Global memory is read in aligned words: up to three bytes before a message, and none after it.
#ifndef CLEAT_SHA256_H
#define CLEAT_SHA256_H

#include "../kernels/internal/sha256/compression.h"

#ifndef SHA256_EXTRACT_WORD
// Returns the big-endian word that starts at byte_offset within two consecutive words of memory.
#define SHA256_EXTRACT_WORD(low, high, byte_offset) \
  sha256_byte_swap((uint)(upsample(high, low) >> 8 * (byte_offset)))
#endif

#ifndef SHA256_BLOCK_LOOP
#define SHA256_BLOCK_LOOP _Pragma("unroll 1")
#endif

SHA256_INLINE uint sha256_byte_swap(uint word) { return SHA256_BYTE_SWAP(word); }

SHA256_INLINE uint4 sha256_byte_swap4(uint4 v) {
  return (uint4)(sha256_byte_swap(v.x), sha256_byte_swap(v.y), sha256_byte_swap(v.z),
                 sha256_byte_swap(v.w));
}

// Sets the initial hash value.
SHA256_INLINE void sha256_start(uint state[8]) {
  SHA256_UNROLL for (int i = 0; i < 8; i++) state[i] = SHA256_INITIAL_STATE[i];
}

// Compresses a block of big-endian words into the state, and overwrites the block.
SHA256_INLINE void sha256_compress(uint state[8], uint block[16]) {
  SHA256_COMPRESS(uint, state, block);
}

SHA256_INLINE uint8 sha256_state_to_digest(const uint s[8]) {
  return (uint8)(s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]);
}

SHA256_INLINE ulong sha256_count_blocks(ulong length) {
  return (length + SHA256_MIN_PADDING_BYTES + SHA256_BLOCK_BYTES - 1) / SHA256_BLOCK_BYTES;
}

// Writes the length, in bits, to the end of the last block.
SHA256_INLINE void sha256_set_length(uint block[16], ulong length) {
  block[14] = (uint)(length >> 29);
  block[15] = (uint)length << 3;
}

// Loads one block of a message that has `remaining` bytes from `bytes` on, and pads it with the end
// marker and zeros. The message's address and length are multiples of `alignment`.
SHA256_INLINE void sha256_load_block(uint block[16], global const uchar* bytes, int remaining,
                                     uint alignment) {
  if (alignment >= 16) {
    SHA256_UNROLL for (int j = 0; j < 16; j += 4) {
      uint4 quad = (uint4)(4 * j == remaining ? SHA256_END_MARKER : 0u, 0u, 0u, 0u);
      if (4 * j < remaining) quad = sha256_byte_swap4(((global const uint4*)bytes)[j / 4]);
      block[j] = quad.x, block[j + 1] = quad.y, block[j + 2] = quad.z, block[j + 3] = quad.w;
    }
    return;
  }
  int byte_offset = alignment >= 4 ? 0 : (int)((size_t)bytes & 3);
  int full_words = (remaining + byte_offset) >> 2, tail_bytes = (remaining + byte_offset) & 3;
  bytes -= byte_offset;
  // The word in which the message ends may reach past the buffer, so it is read in bytes.
  uint last_word = 0x80u << 8 * tail_bytes, words[17];
  SHA256_UNROLL for (int i = 0; i < 3; i++) {
    if (i < tail_bytes && full_words >= 0 && full_words < 17) {
      last_word |= (uint)bytes[4 * full_words + i] << 8 * i;
    }
  }
  SHA256_UNROLL for (int j = 0; j < 17; j++) {
    words[j] = j == full_words ? last_word : 0u;
    if (j < full_words) words[j] = ((global const uint*)bytes)[j];
  }
  SHA256_UNROLL for (int j = 0; j < 16; j++) {
    block[j] = SHA256_EXTRACT_WORD(words[j], words[j + 1], byte_offset);
  }
}

// Returns the digest of a prefix byte, unless that is SHA256_NO_PREFIX, followed by a message.
SHA256_INLINE uint8 sha256_hash_prefixed(int prefix, global const uchar* message, ulong length,
                                         uint alignment) {
  ulong total_length = length + (prefix != SHA256_NO_PREFIX),
        block_count = sha256_count_blocks(total_length);
  uint state[8], block[16], carry = prefix;
  sha256_start(state);
  SHA256_BLOCK_LOOP for (ulong i = 0; i < block_count; i++) {
    long remaining = (long)(length - i * SHA256_BLOCK_BYTES);
    sha256_load_block(block, message + i * SHA256_BLOCK_BYTES,
                      remaining < 2 * SHA256_BLOCK_BYTES ? (int)remaining : 2 * SHA256_BLOCK_BYTES,
                      alignment);
    if (prefix != SHA256_NO_PREFIX) {
      SHA256_SHIFT_IN_BYTE(uint, block, carry)
    }
    if (i == block_count - 1) sha256_set_length(block, total_length);
    sha256_compress(state, block);
  }
  return sha256_state_to_digest(state);
}

// Returns the digest of bytes in global memory, which may have any alignment.
SHA256_INLINE uint8 sha256_global(global const uchar* message, ulong length) {
  return sha256_hash_prefixed(SHA256_NO_PREFIX, message, length, 1);
}

// Returns the digest of bytes in private memory.
SHA256_INLINE uint8 sha256_private(const uchar* message, uint length) {
  uint state[8], block[16], block_count = (uint)sha256_count_blocks(length);
  sha256_start(state);
  for (uint i = 0; i < block_count; i++) {
    SHA256_UNROLL for (int j = 0; j < 16; j++) block[j] = 0;
    SHA256_UNROLL for (int j = 0; j < SHA256_BLOCK_BYTES; j++) {
      uint index = i * SHA256_BLOCK_BYTES + j,
           byte = index < length ? message[index] : index == length ? 0x80 : 0;
      block[j / 4] |= byte << (24 - 8 * (j % 4));
    }
    if (i == block_count - 1) sha256_set_length(block, length);
    sha256_compress(state, block);
  }
  return sha256_state_to_digest(state);
}

// Returns the digest of the 32 bytes of a digest.
SHA256_INLINE uint8 sha256_again(uint8 d) {
  uint state[8], block[16] = {d.s0, d.s1, d.s2, d.s3, d.s4, d.s5, d.s6, d.s7, SHA256_END_MARKER};
  sha256_start(state);
  sha256_set_length(block, 32);
  sha256_compress(state, block);
  return sha256_state_to_digest(state);
}

// Writes the 32 bytes of a digest, which may have any alignment.
SHA256_INLINE void sha256_store(uint8 digest, global uchar* bytes) {
  vstore16(as_uchar16(sha256_byte_swap4(digest.lo)), 0, bytes);
  vstore16(as_uchar16(sha256_byte_swap4(digest.hi)), 1, bytes);
}

#endif
