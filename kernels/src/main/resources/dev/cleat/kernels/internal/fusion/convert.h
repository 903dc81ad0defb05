// Range-checked conversions, named <to>_from_<from>, such as int_from_double(v, fault). A value
// that does not fit raises FAULT_RANGE. Fractions are truncated toward zero.
#ifndef CLEAT_CONVERT_H
#define CLEAT_CONVERT_H

#include "dev/cleat/array/exact.h"

#define DEFINE_CONVERSION(to, from, range_check)    \
  INLINE to to##_from_##from(from v, uint* fault) { \
    bool in_range = range_check;                    \
    fault_if(!in_range, FAULT_RANGE, fault);        \
    return (to)(in_range ? v : 0);                  \
  }

// An integer type's max_value + 1 is a power of two, so a floating-point type holds it exactly.
#define DEFINE_FROM_FLOATING(to, from, min_value, max_value) \
  DEFINE_CONVERSION(to, from, trunc(v) >= (from)(min_value) && v < 2 * (from)((max_value) / 2 + 1))

#ifdef cl_khr_fp64
#define DEFINE_FROM_DOUBLE(to, min_value, max_value) \
  DEFINE_FROM_FLOATING(to, double, min_value, max_value)
DEFINE_CONVERSION(float, double, isinf(v) || !isinf((float)v))
#else
#define DEFINE_FROM_DOUBLE(to, min_value, max_value)
#endif

#define DEFINE_TO_INTEGER(to, min_value, max_value)                                                \
  DEFINE_CONVERSION(to, long, v >= (long)(min_value) && (v < 0 || (ulong)v <= (ulong)(max_value))) \
  DEFINE_CONVERSION(to, ulong, v <= (ulong)(max_value))                                            \
  DEFINE_FROM_FLOATING(to, float, min_value, max_value)                                            \
  DEFINE_FROM_DOUBLE(to, min_value, max_value)

DEFINE_TO_INTEGER(char, CHAR_MIN, CHAR_MAX)
DEFINE_TO_INTEGER(uchar, 0, UCHAR_MAX)
DEFINE_TO_INTEGER(short, SHRT_MIN, SHRT_MAX)
DEFINE_TO_INTEGER(ushort, 0, USHRT_MAX)
DEFINE_TO_INTEGER(int, INT_MIN, INT_MAX)
DEFINE_TO_INTEGER(uint, 0, UINT_MAX)
DEFINE_TO_INTEGER(long, LONG_MIN, LONG_MAX)
DEFINE_TO_INTEGER(ulong, 0, ULONG_MAX)

// Rounds to the nearest half, with ties to even, and returns the float of the same value. It works
// on the bits, because Mesa optimizes away a vstore_half and vload_half of private memory.
// - A normal half has dropped_bits fewer fraction bits than the source type.
// - Below 2^-14 the halves are the multiples of 2^-24. So are the source type's numbers from
//   subnormal_bias up, so adding that rounds them.
// - From 65520 up, a number rounds to infinity.
#define DEFINE_TO_HALF(from, bits_t, dropped_bits, subnormal_bias)                            \
  INLINE float half_from_##from(from v, uint* fault) {                                        \
    from magnitude = fabs(v);                                                                 \
    bits_t bits = as_##bits_t(magnitude), ulp = (bits_t)1 << dropped_bits;                    \
    from normal = as_##from((bits + ulp / 2 - 1 + (bits >> dropped_bits & 1)) & -ulp);        \
    uint ulp_count = as_##bits_t(magnitude + subnormal_bias) - as_##bits_t(subnormal_bias);   \
    float finite = magnitude < 0x1p-14f ? ulp_count * 0x1p-24f : (float)normal;               \
    float rounded = magnitude < 65520 ? finite : isnan(v) ? NAN : INFINITY;                   \
    fault_if(isinf(rounded) && !isinf(v), FAULT_RANGE, fault);                                \
    return copysign(rounded, (float)v);                                                       \
  }

DEFINE_TO_HALF(float, uint, 13, 0x1p-1f)
#ifdef cl_khr_fp64
DEFINE_TO_HALF(double, ulong, 42, 0x1p28)
#endif

#endif
