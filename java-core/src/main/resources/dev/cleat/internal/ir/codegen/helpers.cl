// The operations of the IR whose meaning differs from that of any OpenCL C operator or built-in
// function. HelperLibrary instantiates those that a function uses.
//
// A template starts with "//:", its name and the types or categories of types that it is for. One
// whose name ends in a variant takes precedence for that variant.
//   $NAME      the name of the instance
//   $T, $U     the type, and the unsigned integer type of its width
//   $W         the unsigned type in which $T wraps without being promoted
//   $VARIANT   an address space, or the source type of a conversion
//   $ATOMIC    the prefix of the atomic functions for $T
//   @name(     a call of another template for the same type
// $BITS, $MIN, $MAX, $FRACTION_BITS and $BIAS are properties of $T.

//: abs signed
// NVIDIA's compiler assumes that an absolute value which it recognizes is positive. Oclgrind,
// which targets SPIR, lacks the intrinsic that its compiler substitutes for one.
$T $NAME($T x) {
#ifdef __SPIR__
  volatile
#endif
  $W sign = x < 0 ? ~($W)0 : 0;
#ifdef __NV_CL_C_VERSION
#if $BITS == 64
  __asm__("shr.s64 %0, %1, 63;" : "=l"(sign) : "l"(x));
#elif $BITS == 32
  __asm__("shr.s32 %0, %1, 31;" : "=r"(sign) : "r"(x));
#endif
#endif
  return ($T)((($W)x ^ sign) - sign);
}

//: divide signed
// A CPU traps on x / 0 and on MIN / -1, so neither divisor reaches the hardware.
$T $NAME($T a, $T b) {
  $T quotient = a / (b == 0 || b == -1 ? 1 : b);
  return b == -1 ? ($T)(0 - ($W)a) : quotient;
}

//: divide unsigned
$T $NAME($T a, $T b) { return a / (b == 0 ? 1 : b); }

//: truncated_remainder signed
$T $NAME($T a, $T b) { return a % (b == 0 || b == -1 ? 1 : b); }

//: truncated_remainder unsigned
$T $NAME($T a, $T b) { return a % (b == 0 ? 1 : b); }

//: floor_divide signed
$T $NAME($T a, $T b) {
  $T rest = @truncated_remainder(a, b);
  return @divide(a, b) - (rest != 0 && (rest ^ b) < 0);
}

//: floor_modulo signed
$T $NAME($T a, $T b) {
  $T rest = @truncated_remainder(a, b);
  return rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
}

//: sum_fits signed
bool $NAME($T a, $T b) {
  $T sum = ($T)(($W)a + ($W)b);
  return ((a ^ sum) & (b ^ sum)) >= 0;
}

//: sum_fits unsigned
bool $NAME($T a, $T b) { return ($T)(a + b) >= a; }

//: difference_fits signed
bool $NAME($T a, $T b) {
  $T difference = ($T)(($W)a - ($W)b);
  return ((a ^ b) & (a ^ difference)) >= 0;
}

//: difference_fits unsigned
bool $NAME($T a, $T b) { return a >= b; }

//: product_fits signed
bool $NAME($T a, $T b) { return mul_hi(a, b) == ($T)(($W)a * ($W)b) >> ($BITS - 1); }

//: product_fits unsigned
bool $NAME($T a, $T b) { return mul_hi(a, b) == 0; }

//: min integer
$T $NAME($T a, $T b) { return a < b ? a : b; }

//: max integer
$T $NAME($T a, $T b) { return a > b ? a : b; }

//: signum integer
$T $NAME($T x) { return x > 0 ? 1 : x == 0 ? 0 : ($T)-1; }

//: saturate integer
// The conversion of $MAX is exact, or rounds up to the first value that is out of range.
$T $NAME($VARIANT x) {
  bool is_above = x >= ($VARIANT)$MAX, is_below = x <= ($VARIANT)$MIN;
  $T inside = ($T)(is_above || is_below || x != x ? 0 : x);
  return is_above ? $MAX : is_below ? $MIN : inside;
}

//: bit_count integer
int $NAME($T x) { return popcount(($U)x); }

//: leading_zeros integer
int $NAME($T x) { return clz(($U)x); }

//: trailing_zeros integer
// OpenCL 1.2 has no ctz.
int $NAME($T x) { return popcount(($U)(~($W)x & (($W)x - 1))); }

//: highest_one_bit integer
$T $NAME($T x) { return x == 0 ? 0 : ($T)(($W)1 << ($BITS - 1 - clz(($U)x))); }

//: lowest_one_bit integer
$T $NAME($T x) { return ($T)(($W)x & (0 - ($W)x)); }

//: reverse_bytes integer
$T $NAME($T x) {
  $W result = 0;
  _Pragma("unroll") for (int shift = 0; shift < $BITS; shift += 8) {
    result = (result << 8) | ((($W)x >> shift) & 0xFF);
  }
  return ($T)result;
}

//: reverse integer
// Reverses the bytes, and then swaps the nibbles, the pairs and the bits in each. Oclgrind lacks
// the intrinsic that its compiler substitutes if the masks are constants.
$T $NAME($T x) {
#ifdef __SPIR__
  volatile
#endif
  $W nibbles = ~($W)0 / 17, pairs = ~($W)0 / 5, bits = ~($W)0 / 3;
  $W y = ($U)@reverse_bytes(x);
  y = ((y & nibbles) << 4) | ((y >> 4) & nibbles);
  y = ((y & pairs) << 2) | ((y >> 2) & pairs);
  return ($T)(((y & bits) << 1) | ((y >> 1) & bits));
}

//: multiply_high integer
$T $NAME($T a, $T b) { return mul_hi(a, b); }

//: compress integer
$T $NAME($T x, $T mask) {
  $W result = 0, target = 1;
  for ($W rest = ($U)mask; rest != 0; rest &= rest - 1, target <<= 1) {
    result |= (($W)x & rest & (0 - rest)) != 0 ? target : 0;
  }
  return ($T)result;
}

//: expand integer
$T $NAME($T x, $T mask) {
  $W result = 0, source = ($U)x;
  for ($W rest = ($U)mask; rest != 0; rest &= rest - 1, source >>= 1) {
    result |= (source & 1) != 0 ? rest & (0 - rest) : 0;
  }
  return ($T)result;
}

//: rotate_left integer
$T $NAME($T x, int count) { return ($T)rotate(($U)x, ($U)(count & ($BITS - 1))); }

//: rotate_right integer
$T $NAME($T x, int count) { return @rotate_left(x, (int)(0u - (uint)count)); }

//: philox long
ulong2 $NAME(long seed, long low, long high) {
  uint a = (uint)low, b = (uint)(low >> 32), c = (uint)high, d = (uint)(high >> 32);
  uint2 key = (uint2)((uint)seed, (uint)(seed >> 32));
  CLEAT_PHILOX_ROUNDS(ulong, a, b, c, d, key)
  return (ulong2)(upsample(b, a), upsample(d, c));
}

//: philox_low long
long $NAME(long seed, long low, long high) { return @philox(seed, low, high).x; }

//: philox_high long
long $NAME(long seed, long low, long high) { return @philox(seed, low, high).y; }

//: min real
// Equal operands differ at most in the sign of a zero.
$T $NAME($T a, $T b) { return a == b ? as_$T(as_$U(a) | as_$U(b)) : a != a || a < b ? a : b; }

//: max real
$T $NAME($T a, $T b) { return a == b ? as_$T(as_$U(a) & as_$U(b)) : a != a || a > b ? a : b; }

//: signum real
$T $NAME($T x) { return x > 0 ? ($T)1 : x < 0 ? ($T)-1 : x; }

//: square real
$T $NAME($T x) { return x * x; }

//: fma float
// rusticl's software version gives -0.0 for a product of -0.0 plus 0.0. No macro identifies rusticl,
// so the correction applies unless the driver is known not to need it.
float $NAME(float a, float b, float c) {
#if !defined(FP_FAST_FMAF) && !defined(__NV_CL_C_VERSION) && !defined(POCL_DEVICE_ADDRESS_BITS) && \
    !defined(__SPIR__)
  float result = fma(a, b, c);
  uint sign = (as_uint(a) ^ as_uint(b)) & as_uint(c) & 0x80000000u;
  return as_float((a == 0 || b == 0) && result == 0 ? sign : as_uint(result));
#else
  return fma(a, b, c);
#endif
}

//: pow real
// C gives 1 for these operands.
$T $NAME($T x, $T y) { return fabs(x) == 1 && !isfinite(y) ? ($T)NAN : pow(x, y); }

//: may_have_fraction real
// PoCL folds the rounding of a constant that fails this test to an undefined value.
bool $NAME($T x) { return fabs(x) < 0x1p$FRACTION_BITSf; }

//: floor real
$T $NAME($T x) { return @may_have_fraction(x) ? floor(x) : x; }

//: ceil real
$T $NAME($T x) { return @may_have_fraction(x) ? ceil(x) : x; }

//: trunc real
$T $NAME($T x) { return @may_have_fraction(x) ? trunc(x) : x; }

//: rint real
$T $NAME($T x) { return @may_have_fraction(x) ? rint(x) : x; }

//: round real
$T $NAME($T x) {
  $T below = @floor(x);
  return x - below >= 0.5f ? below + 1 : below;
}

//: ulp real
$T $NAME($T x) {
  $T size = fabs(x), above = as_$T(as_$U(size) + 1);
  return !isfinite(x) ? size : isinf(above) ? size - as_$T(as_$U(size) - 1) : above - size;
}

//: get_exponent real
int $NAME($T x) { return (int)((as_$U(x) << 1) >> ($FRACTION_BITS + 1)) - $BIAS; }

//: next_after real
$T $NAME($T x, $T direction) {
  $T neighbor = as_$T((x < direction) == (x > 0) ? as_$U(x) + 1 : as_$U(x) - 1);
  $T first = copysign(as_$T(($U)1), direction);
  return x != x || direction != direction ? x + direction
      : x == direction ? direction : x == 0 ? first : neighbor;
}

//: ieee_remainder real
$T $NAME($T a, $T b) { return remainder(a, b); }

//: copy_sign real
$T $NAME($T magnitude, $T sign) { return copysign(magnitude, sign); }

//: scalb real
// Beyond this range of exponents, every result overflows or underflows.
$T $NAME($T x, int exponent) { return ldexp(x, clamp(exponent, -3 * $BIAS, 3 * $BIAS)); }

//: is_nan real
bool $NAME($T x) { return x != x; }

//: is_infinite real
bool $NAME($T x) { return isinf(x); }

//: is_finite real
bool $NAME($T x) { return isfinite(x); }

//: from_half_bits short
float $NAME(short bits) { return vload_half(0, (const half*)&bits); }

//: to_half_bits float
short $NAME(float x) {
  short bits;
  vstore_half_rte(x, 0, (half*)&bits);
  return bits;
}

//: to_half_bits double
// Rounding to an odd float first makes the second rounding correct.
short $NAME(double x) {
  float nearest = (float)x;
  uint odd = (as_uint(nearest) - (fabs((double)nearest) > fabs(x))) | 1;
  short bits;
  vstore_half_rte(nearest == x || x != x ? nearest : as_float(odd), 0, (half*)&bits);
  return bits;
}

//: atomic_add integer
$T $NAME(volatile $VARIANT $T* p, $T x) { return $ATOMIC_add(p, x); }

//: atomic_min integer
$T $NAME(volatile $VARIANT $T* p, $T x) { return $ATOMIC_min(p, x); }

//: atomic_max integer
$T $NAME(volatile $VARIANT $T* p, $T x) { return $ATOMIC_max(p, x); }

//: atomic_and integer
$T $NAME(volatile $VARIANT $T* p, $T x) { return $ATOMIC_and(p, x); }

//: atomic_or integer
$T $NAME(volatile $VARIANT $T* p, $T x) { return $ATOMIC_or(p, x); }

//: atomic_xor integer
$T $NAME(volatile $VARIANT $T* p, $T x) { return $ATOMIC_xor(p, x); }

//: atomic_exchange integer real
$T $NAME(volatile $VARIANT $T* p, $T x) {
  return as_$T($ATOMIC_xchg((volatile $VARIANT $U*)p, as_$U(x)));
}

//: atomic_compare_exchange integer real
$T $NAME(volatile $VARIANT $T* p, $T expected, $T x) {
  return as_$T($ATOMIC_cmpxchg((volatile $VARIANT $U*)p, as_$U(expected), as_$U(x)));
}

//: atomic_update real
// $OPERATION is the template that computes the new value. Oclgrind, which targets SPIR, would
// report the first read as a data race.
$T $NAME(volatile $VARIANT $T* p, $T x) {
  volatile $VARIANT $U* bits = (volatile $VARIANT $U*)p;
#ifdef __SPIR__
  $U expected, found = 0;
#else
  $U expected, found = *bits;
#endif
  do {
    expected = found;
    found = $ATOMIC_cmpxchg(bits, expected, as_$U(@$OPERATION(as_$T(expected), x)));
  } while (found != expected);
  return as_$T(found);
}

//: atomic_add_global float
// NVIDIA's instruction flushes subnormal numbers. With a term this large, a subnormal operand is
// lost in rounding anyway, and no sum is subnormal.
float $NAME(volatile global float* p, float x) {
#ifdef __NV_CL_C_VERSION
  if (fabs(x) >= 0x1p-100f) {
    float previous;
    __asm__ volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(previous) : "l"(p), "f"(x) : "memory");
    return previous;
  }
#endif
  return @atomic_looped_add(p, x);
}

//: private_update integer real
$T $NAME($T* p, $T x) {
  $T previous = *p;
  *p = @$OPERATION(previous, x);
  return previous;
}

//: private_compare_exchange integer real
$T $NAME($T* p, $T expected, $T x) {
  $T previous = *p;
  *p = as_$U(previous) == as_$U(expected) ? x : previous;
  return previous;
}

//: add real
$T $NAME($T a, $T b) { return a + b; }

//: add integer
$T $NAME($T a, $T b) { return ($T)(($W)a + ($W)b); }

//: and integer
$T $NAME($T a, $T b) { return a & b; }

//: or integer
$T $NAME($T a, $T b) { return a | b; }

//: xor integer
$T $NAME($T a, $T b) { return a ^ b; }

//: exchange integer real
$T $NAME($T a, $T b) { return b; }
