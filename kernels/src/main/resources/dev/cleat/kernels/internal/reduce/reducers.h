// The accumulators of reductions and scans. ReductionPlan.java selects one through REDUCER, and
// sets TOTAL_TYPE, the type of the result. Each defines a type acc_t and four functions:
//   acc_identity()                      the identity element
//   acc_from_value(v, index)            the accumulator for one element
//   acc_combine(operands, a, b, fault)  the associative operator; a precedes b
//   acc_to_total(a, fault)              the result, with FAULT_OVERFLOW if it does not fit
#include "checked_int.h"

#define REDUCE_COUNT 1
#define REDUCE_PLAIN_SUM 2
#define REDUCE_128_BIT_SUM 3
#define REDUCE_COMPENSATED_SUM 4
#define REDUCE_SCALED_PRODUCT 5
#define REDUCE_CHECKED_PRODUCT 6
#define REDUCE_GCD 7
#define REDUCE_LCM 8
#define REDUCE_EXTREMUM 9
#define REDUCE_ARG_EXTREMUM 10
#define REDUCE_PLAIN_PRODUCT 11
#define REDUCE_CUSTOM 12

// The signatures of the four functions.
#define ACC_IDENTITY INLINE acc_t acc_identity(void)
#define ACC_FROM_VALUE INLINE acc_t acc_from_value(acc_input_t v, long index)
#define ACC_COMBINE \
  INLINE acc_t acc_combine(const operands_t* operands, acc_t a, acc_t b, uint* fault)
#define ACC_TO_TOTAL INLINE total_t acc_to_total(acc_t a, uint* fault)
#define TOTAL_FROM_CHECKED_INT CONCAT(TOTAL_TYPE, _from_checked_int)

typedef TOTAL_TYPE total_t;

// Where possible acc_from_value takes a total_t, so that a scan can start from any total.
#if REDUCER == REDUCE_COUNT || REDUCER == REDUCE_ARG_EXTREMUM
typedef value_t acc_input_t;
#else
typedef total_t acc_input_t;
#endif

#if REDUCER == REDUCE_COUNT

typedef uchar acc_t;
ACC_IDENTITY { return 0; }
ACC_FROM_VALUE { return 0; }
ACC_COMBINE { return 0; }
ACC_TO_TOTAL { return 0; }

#elif REDUCER == REDUCE_PLAIN_SUM

// The total is wider than the values: long for integers, and double for floats.
typedef total_t acc_t;
ACC_IDENTITY { return 0; }
ACC_FROM_VALUE { return v; }
ACC_COMBINE { return a + b; }
ACC_TO_TOTAL { return a; }

#elif REDUCER == REDUCE_PLAIN_PRODUCT

typedef total_t acc_t;
ACC_IDENTITY { return 1; }
ACC_FROM_VALUE { return v; }
ACC_COMBINE { return a * b; }
ACC_TO_TOTAL { return a; }

#elif REDUCER == REDUCE_SCALED_PRODUCT

// The exponent is separate, so one partial product cannot overflow while another underflows.
typedef struct { total_t fraction; long exponent; } acc_t;
ACC_IDENTITY { return (acc_t){0.5f, 1}; }
ACC_FROM_VALUE {
  int exponent;
  total_t fraction = frexp(v, &exponent);
  return (acc_t){fraction, exponent};
}
ACC_COMBINE {
  total_t fraction = a.fraction * b.fraction;
  bool needs_scaling = fabs(fraction) < 0.5f;
  return (acc_t){needs_scaling ? 2 * fraction : fraction,
                 a.exponent + b.exponent - needs_scaling};
}
ACC_TO_TOTAL { return ldexp(a.fraction, (int)clamp(a.exponent, -4096L, 4096L)); }

#elif REDUCER == REDUCE_128_BIT_SUM

// 128 bits cannot overflow, so only the total is checked, whatever the order of the additions.
#define ACC_FIELD_TYPE ulong
typedef struct { ulong low, high; } acc_t;
ACC_IDENTITY { return (acc_t){0, 0}; }
ACC_FROM_VALUE { return (acc_t){v, -(ulong)(v < 0)}; }
ACC_COMBINE { return (acc_t){a.low + b.low, a.high + b.high + (a.low + b.low < b.low)}; }
ACC_TO_TOTAL {
  fault_if(a.high != (ulong)((total_t)a.low < 0 ? -1 : 0), FAULT_OVERFLOW, fault);
  return a.low;
}

#elif REDUCER == REDUCE_COMPENSATED_SUM

// Knuth's TwoSum accumulates each addition's rounding error, for floats that have no wider type.
#define ACC_FIELD_TYPE total_t
typedef struct { total_t sum, error; } acc_t;
ACC_IDENTITY { return (acc_t){0, 0}; }
ACC_FROM_VALUE { return (acc_t){v, -(total_t)0}; }
ACC_COMBINE {
  total_t sum = a.sum + b.sum, b_virtual = sum - a.sum;
  return (acc_t){sum, a.error + (b.error + ((a.sum - (sum - b_virtual)) + (b.sum - b_virtual)))};
}
ACC_TO_TOTAL { return isfinite(a.error) ? a.sum + a.error : a.sum; }

#elif REDUCER == REDUCE_CHECKED_PRODUCT

typedef checked_int_t acc_t;
ACC_IDENTITY { return CHECKED_INT(1); }
ACC_FROM_VALUE { return CHECKED_INT(v); }
ACC_COMBINE { return checked_int_multiply(a, b); }
ACC_TO_TOTAL { return TOTAL_FROM_CHECKED_INT(a, fault); }

#elif REDUCER == REDUCE_LCM

typedef checked_int_t acc_t;
ACC_IDENTITY { return CHECKED_INT(1); }
ACC_FROM_VALUE { return CHECKED_ABS(v); }
ACC_COMBINE { return checked_int_lcm(a, b); }
ACC_TO_TOTAL { return TOTAL_FROM_CHECKED_INT(a, fault); }

#elif REDUCER == REDUCE_GCD

typedef ulong acc_t;
ACC_IDENTITY { return 0; }
ACC_FROM_VALUE { return abs(v); }
ACC_COMBINE { return gcd_of_ulongs(a, b); }
ACC_TO_TOTAL { return TOTAL_FROM_CHECKED_INT(CHECKED_ABS(a), fault); }

#elif REDUCER == REDUCE_EXTREMUM || REDUCER == REDUCE_ARG_EXTREMUM

#include "../fusion/total_order.h"

typedef union { value_t value; bits_t bits; } value_bits_t;

// The result is the value with the lowest rank. As in Math.min and Math.max, NaN propagates.
INLINE bits_t get_extremum_rank(value_t v) {
  bits_t bits = ((value_bits_t){.value = v}).bits;
  return is_nan_bits(bits) ? 0 : FIND_MAX ? ~bits_to_key(bits) : bits_to_key(bits);
}

#if REDUCER == REDUCE_EXTREMUM
typedef bits_t acc_t;
ACC_IDENTITY { return MAX_KEY; }
ACC_FROM_VALUE { return get_extremum_rank(v); }
ACC_COMBINE { return min(a, b); }
ACC_TO_TOTAL { return ((value_bits_t){.bits = key_to_bits(FIND_MAX ? ~a : a)}).value; }
#elif PACK_INDEX
// The rank and the index have 32 bits each, so one min compares both.
typedef ulong acc_t;
ACC_IDENTITY { return ULONG_MAX; }
ACC_FROM_VALUE { return (ulong)get_extremum_rank(v) << 32 | index; }
ACC_COMBINE { return min(a, b); }
ACC_TO_TOTAL { return (uint)a; }
#else
#define ACC_FIELD_TYPE ulong
typedef struct { ulong rank, index; } acc_t;
ACC_IDENTITY { return (acc_t){MAX_KEY, LONG_MAX}; }
ACC_FROM_VALUE { return (acc_t){get_extremum_rank(v), index}; }
ACC_COMBINE {
  bool takes_b = (b.rank < a.rank) | ((b.rank == a.rank) & (b.index < a.index));
  return (acc_t){takes_b ? b.rank : a.rank, takes_b ? b.index : a.index};
}
ACC_TO_TOTAL { return a.index; }
#endif

#else

// REDUCE_CUSTOM: the user's function, which need not commute. It has no identity, so the value is
// optional. Only present[0] is used. The rest replaces padding, which NVIDIA copies through memory.
typedef struct {
  value_t value;
  FLAG_TYPE present[(__alignof__(value_t) + sizeof(FLAG_TYPE) - 1) / sizeof(FLAG_TYPE)];
} acc_t;
ACC_IDENTITY { return (acc_t){make_zero_value(), {0}}; }
ACC_FROM_VALUE { return (acc_t){v, {1}}; }
ACC_COMBINE {
  if (a.present[0] && b.present[0]) {
    b.value = combine_values(operands, a.value, b.value, fault);
  }
  return b.present[0] ? b : a;
}
ACC_TO_TOTAL { return a.value; }

#endif
