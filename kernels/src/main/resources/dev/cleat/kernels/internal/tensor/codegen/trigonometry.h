// The sine and cosine of a vector of LANE_COUNT floats, within 2 ulp. Unlike a driver's, they have
// one branch for all lanes and do not inline the rare reduction of large arguments, so they both
// run and build faster. Cody and Waite's method reduces x to r + quadrant * pi / 2, with pi / 2 in
// three parts. The minimax polynomials on [-pi / 4, pi / 4] are those of Moshier's Cephes.

typedef CONCAT(float, LANE_COUNT) floats_t;
typedef CONCAT(uint, LANE_COUNT) uints_t;
#define AS_FLOATS CONCAT(as_float, LANE_COUNT)
#define AS_UINTS CONCAT(as_uint, LANE_COUNT)

#define MAX_FAST_ARGUMENT 65536.0f

// Adding this rounds a float to an integer, which is then in the low bits.
#define ROUNDING_BIAS 0x1.8p23f

__attribute__((noinline)) float compute_large_sine(float x, uint is_cosine) {
  return is_cosine ? cos(x) : sin(x);
}

INLINE floats_t multiply_add(floats_t a, floats_t b, float c) { return fma(a, b, (floats_t)c); }

// The cosine is the sine one quadrant further on.
INLINE floats_t compute_sine(floats_t x, uint is_cosine) {
  floats_t biased = multiply_add(x, M_2_PI_F, ROUNDING_BIAS);
  floats_t multiple = biased - ROUNDING_BIAS;
  uints_t quadrant = AS_UINTS(biased) + is_cosine;
  floats_t r = fma(multiple, (floats_t)-0x1.921fb4p0f, x);
  r = fma(multiple, (floats_t)-0x1.4442d0p-24f, r);
  r = fma(multiple, (floats_t)-0x1.846988p-48f, r);

  floats_t square = r * r;
  floats_t sine = multiply_add(square, -1.9515295891e-4f, 8.3321608736e-3f);
  sine = multiply_add(square, sine, -1.6666654611e-1f);
  // Adding zero to the cube keeps the sign of sin(-0).
  sine = fma(multiply_add(square, r, 0), sine, r);
  floats_t cosine = multiply_add(square, 2.443315711809948e-5f, -1.388731625493765e-3f);
  cosine = multiply_add(square, cosine, 4.166664568298827e-2f);
  cosine = multiply_add(square, multiply_add(square, cosine, -0.5f), 1);
  floats_t magnitude = (quadrant & 1) != 0 ? cosine : sine;
  floats_t result = AS_FLOATS(AS_UINTS(magnitude) ^ ((quadrant << 30) & 0x80000000));

  if (any(fabs(x) > MAX_FAST_ARGUMENT)) {
    union { floats_t vector; float lanes[LANE_COUNT]; } input = {x}, output = {result};
    UNROLL for (int lane = 0; lane < LANE_COUNT; lane++) {
      if (fabs(input.lanes[lane]) > MAX_FAST_ARGUMENT) {
        output.lanes[lane] = compute_large_sine(input.lanes[lane], is_cosine);
      }
    }
    result = output.vector;
  }
  return result;
}
