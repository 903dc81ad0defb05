// The rounds of Philox4x32-10, for generated code and for dev/cleat/array/philox.h.
#ifndef CLEAT_PHILOX_ROUNDS_H
#define CLEAT_PHILOX_ROUNDS_H

// Applies the ten rounds to the counter words a, b, c and d in place. They are uints, or the low
// halves of the lanes of a ulong vector. `wide` is the matching 64-bit type, for the products.
// The multipliers and the Weyl increments of the key are those of the paper.
#define CLEAT_PHILOX_ROUNDS(wide, a, b, c, d, key)                \
  _Pragma("unroll") for (uint round = 0; round < 10; round++) {   \
    wide first = (a & 0xFFFFFFFFUL) * 0xD2511F53UL;               \
    wide second = (c & 0xFFFFFFFFUL) * 0xCD9E8D57UL;              \
    a = second >> 32 ^ b ^ (ulong)(key.x + round * 0x9E3779B9u);  \
    b = second;                                                   \
    c = first >> 32 ^ d ^ (ulong)(key.y + round * 0xBB67AE85u);   \
    d = first;                                                    \
  }

#endif
