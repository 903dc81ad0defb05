// The compression function of SHA-256 (FIPS 180-4), as macros for a uint or a vector of uints.
//
// Sixteen rounds are unrolled, so the message schedule stays in registers and no variable is
// moved. A GPU unrolls all 64, which folds the words that are constants. Each rotation is one
// instruction, as is each Boolean function of three words on a device with lop3 or vpternlog.
#ifndef CLEAT_SHA256_COMPRESSION_H
#define CLEAT_SHA256_COMPRESSION_H

#define SHA256_INLINE static inline __attribute__((always_inline))
#define SHA256_UNROLL _Pragma("unroll")

#define SHA256_BLOCK_BYTES 64
// Padding adds at least the end marker, which is a byte with its top bit set, and a 64-bit length.
#define SHA256_MIN_PADDING_BYTES 9
#define SHA256_END_MARKER 0x80000000u
// The `prefix` of a message that is not preceded by the leaf or node byte of a Merkle tree.
#define SHA256_NO_PREFIX (-1)

constant uint SHA256_INITIAL_STATE[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

constant uint SHA256_K[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

// Rotates right. Compilers optimize shifts best, but emit a funnel shift, which Oclgrind lacks.
#ifdef __SPIR__
#define SHA256_ROTR(x, n) rotate(x, (__typeof__(x))(32 - (n)))
#else
#define SHA256_ROTR(x, n) ((x) >> (n) | (x) << (32 - (n)))
#endif
#define SHA256_BIG_SIGMA(x, i, j, k) \
  (SHA256_ROTR(x, i) ^ SHA256_ROTR(x, j) ^ SHA256_ROTR(x, k))
#define SHA256_SMALL_SIGMA(x, i, j, k) (SHA256_ROTR(x, i) ^ SHA256_ROTR(x, j) ^ (x) >> (k))

// The byte swap, and the addition in round t. A kernel may define its own first.
#ifndef SHA256_BYTE_SWAP
#define SHA256_BYTE_SWAP(x) \
  ((SHA256_ROTR(x, 8) & 0xff00ff00u) | (SHA256_ROTR(x, 24) & 0x00ff00ffu))
#endif
#ifndef SHA256_ROUND_ADD
#define SHA256_ROUND_ADD(x, y, t) ((x) + (y))
#endif

// A CPU's compiler takes many seconds over 64 unrolled rounds, and gains little from them.
#if defined(SHA256_UNROLL_ALL) || defined(__NV_CL_C_VERSION) || defined(__NVPTX__) || \
    defined(__AMDGCN__)
#define SHA256_ROUND_LOOP SHA256_UNROLL
#else
#define SHA256_ROUND_LOOP _Pragma("unroll 1")
#endif

// Compresses the block w[16] into state[8], and overwrites w. `word` is their element type.
#define SHA256_COMPRESS(word, state, w)                                                     \
  do {                                                                                      \
    word a = state[0], b = state[1], c = state[2], d = state[3];                            \
    word e = state[4], f = state[5], g = state[6], h = state[7];                            \
    SHA256_ROUND_LOOP for (int t = 0; t < 64; t += 16) {                                    \
      if (t > 0) {                                                                          \
        SHA256_UNROLL for (int j = 0; j < 16; j++) {                                        \
          word w_minus_15 = w[(j + 1) & 15], w_minus_2 = w[(j + 14) & 15];                  \
          word next = w[(j + 9) & 15] + w[j];                                               \
          next = SHA256_SMALL_SIGMA(w_minus_15, 7, 18, 3) + next;                           \
          w[j] = SHA256_SMALL_SIGMA(w_minus_2, 17, 19, 10) + next;                          \
        }                                                                                   \
      }                                                                                     \
      SHA256_UNROLL for (int j = 0; j < 16; j++) {                                          \
        word t1 = SHA256_ROUND_ADD(g ^ (e & (f ^ g)), h + (w[j] + SHA256_K[t + j]), t + j); \
        t1 = SHA256_ROUND_ADD(SHA256_BIG_SIGMA(e, 6, 11, 25), t1, t + j);                   \
        word t1_plus_maj = SHA256_ROUND_ADD((a & b) | (c & (a | b)), t1, t + j);            \
        h = g, g = f, f = e, e = SHA256_ROUND_ADD(d, t1, t + j);                            \
        d = c, c = b, b = a,                                                                \
        a = SHA256_ROUND_ADD(SHA256_BIG_SIGMA(b, 2, 13, 22), t1_plus_maj, t + j);           \
      }                                                                                     \
    }                                                                                       \
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;                             \
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;                             \
  } while (0)

// Shifts the block w[16] by one byte toward its end. The low byte of `carry` enters at the start,
// and is replaced by the byte that leaves at the end.
#define SHA256_SHIFT_IN_BYTE(word, w, carry)         \
  SHA256_UNROLL for (int j = 0; j < 16; j++) {       \
    word merged = (w[j] & ~0xffu) | (carry & 0xffu); \
    carry = w[j], w[j] = SHA256_ROTR(merged, 8);     \
  }

#endif
