// Maps the bits of a number to an unsigned key whose order is that of Java's Arrays.sort: -0.0
// comes before 0.0, and every NaN last. ElementTypes.createTotalOrderDefines supplies:
//   BITS_TYPE      the unsigned integer type of the numbers' size
//   IS_SIGNED      whether the numbers can be negative
//   INFINITY_BITS  the bits of positive infinity, or 0 for integers
#ifndef CLEAT_TOTAL_ORDER_H
#define CLEAT_TOTAL_ORDER_H

#include "common.h"

typedef BITS_TYPE bits_t;

#define IS_FLOATING (INFINITY_BITS != 0)
#define KEY_BITS (8 * (uint)sizeof(bits_t))
#define SIGN_BIT ((bits_t)((bits_t)1 << (KEY_BITS - 1)))
#define MAX_KEY ((bits_t) ~(bits_t)0)

INLINE bool is_nan_bits(bits_t bits) {
  return IS_FLOATING ? (bits_t)(bits & ~SIGN_BIT) > INFINITY_BITS : false;
}

// Flips the sign bit, or all bits of a negative floating-point number.
INLINE bits_t bits_to_key(bits_t bits) {
  if (!IS_FLOATING) {
    return IS_SIGNED ? bits ^ SIGN_BIT : bits;
  }
  return is_nan_bits(bits) ? MAX_KEY : bits ^ (-(bits >> (KEY_BITS - 1)) | SIGN_BIT);
}

// The inverse of bits_to_key, except that a NaN loses its sign and payload.
INLINE bits_t key_to_bits(bits_t key) {
  return (IS_FLOATING & (key < SIGN_BIT)) ? ~key : IS_SIGNED ? key ^ SIGN_BIT : key;
}

#endif
