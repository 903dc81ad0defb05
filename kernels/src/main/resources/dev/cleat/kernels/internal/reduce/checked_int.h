// Greatest common divisors, and overflow-checked products and least common multiples. An overflow
// is sticky, and only a factor of zero cancels it, so these operations are associative.
#ifndef CLEAT_CHECKED_INT_H
#define CLEAT_CHECKED_INT_H

#include "../device/trailing_zeros.h"
#include "dev/cleat/array/exact.h"

// An integer in sign-magnitude form. After an overflow, the magnitude only tells if it is zero.
typedef struct { ulong magnitude; uint is_negative, has_overflowed; } checked_int_t;

#define CHECKED_INT(v) ((checked_int_t){abs(v), (v) < 0, 0})
#define CHECKED_ABS(v) ((checked_int_t){abs(v), 0, 0})

// Stein's binary GCD of two odd numbers. a - b has the trailing zeros of |a - b|, so counting them
// need not wait for the comparison.
#define DEFINE_ODD_GCD(type)                                   \
  INLINE type gcd_of_odd_##type(type a, type b) {              \
    while (a != b) {                                           \
      type smaller = min(a, b), difference = a - b;            \
      a = (max(a, b) - smaller) >> trailing_zeros(difference); \
      b = smaller;                                             \
    }                                                          \
    return a;                                                  \
  }

DEFINE_ODD_GCD(uint)
DEFINE_ODD_GCD(ulong)

// If the operands' lengths differ by more bits, one Euclidean step pays off, even on a GPU.
#define GCD_DIVISION_THRESHOLD_BITS 8

INLINE ulong gcd_of_ulongs(ulong first, ulong second) {
  ulong a = max(first, second), b = min(first, second);
  if (b <= 1) {
    return b == 1 ? 1 : a;
  }
  a = a >> GCD_DIVISION_THRESHOLD_BITS > b ? a % b : a;
  if (a == 0) {
    return b;
  }
  uint common_shift = trailing_zeros(a | b);
  a >>= trailing_zeros(a);
  b >>= trailing_zeros(b);
  return ((a | b) > UINT_MAX ? gcd_of_odd_ulong(a, b) : gcd_of_odd_uint(a, b)) << common_shift;
}

// An overflow sets the lowest bit of the magnitude, so that it does not wrap around to zero.
INLINE checked_int_t checked_int_multiply(checked_int_t a, checked_int_t b) {
  bool overflows = mul_hi(a.magnitude, b.magnitude) != 0;
  return (checked_int_t){a.magnitude * b.magnitude | overflows, a.is_negative ^ b.is_negative,
                         a.has_overflowed | b.has_overflowed | overflows};
}

INLINE checked_int_t checked_int_lcm(checked_int_t a, checked_int_t b) {
  a.magnitude /= max(gcd_of_ulongs(a.magnitude, b.magnitude), 1UL);
  return checked_int_multiply(a, b);
}

// Returns the magnitude, and ignores the sign.
INLINE ulong ulong_from_checked_int(checked_int_t v, uint* fault) {
  fault_if(v.has_overflowed && v.magnitude != 0, FAULT_OVERFLOW, fault);
  return v.magnitude;
}

INLINE long long_from_checked_int(checked_int_t v, uint* fault) {
  ulong magnitude = ulong_from_checked_int(v, fault);
  fault_if(magnitude > (ulong)LONG_MAX + v.is_negative, FAULT_OVERFLOW, fault);
  return v.is_negative ? -magnitude : magnitude;
}

#endif
