// Fills a buffer with random numbers from Philox4x32-10. Each block of 16 bytes depends only on the
// seed, which is the key, and on its index and stream, which form the counter.
//
// GENERATE_BATCH names one of the generate_ functions. A batch is one block on a GPU, and eight on
// a CPU, one in each vector lane.
#include "../fusion/common.h"
#include "dev/cleat/array/philox.h"

// PER_BLOCK is the vector type with one lane for each block of a batch. PER_WORD has one lane for
// each 64-bit word, which is two for each block. Both also widen the names of conversions.
#if CPU_VARIANT
#define PER_BLOCK(type) type##8
#define PER_WORD(type) type##16

INLINE ulong16 generate_bits(long batch_index, ulong seed, uint stream) {
  ulong8 a = (ulong)batch_index * 8 + (ulong8)(0, 1, 2, 3, 4, 5, 6, 7), b = a >> 32, c = stream,
         d = 0;
  CLEAT_PHILOX_ROUNDS(ulong8, a, b, c, d, as_uint2(seed))
  ulong16 bits;
  bits.even = (a & 0xFFFFFFFFUL) | b << 32;
  bits.odd = (c & 0xFFFFFFFFUL) | d << 32;
  return bits;
}
#else
#define PER_BLOCK(type) type
#define PER_WORD(type) type##2

INLINE ulong2 generate_bits(long batch_index, ulong seed, uint stream) {
  return as_ulong2(
      philox((uint4)((uint)batch_index, (uint)(batch_index >> 32), stream, 0), as_uint2(seed)));
}
#endif

typedef PER_WORD(ulong) batch_t;

// Uniform and normal numbers use different counters, so they are independent for the same seed.
#define UNIFORM_STREAM 0
#define NORMAL_STREAM 1

INLINE batch_t generate_uniform_integer(long batch_index, ulong seed) {
  return generate_bits(batch_index, seed, UNIFORM_STREAM);
}

// Converts the low half of each word to a float in [0, 1), with 24 random bits.
INLINE PER_WORD(float) to_unit_floats(batch_t bits) {
  return PER_WORD(convert_float)(PER_WORD(convert_uint)(bits) >> 8) * 0x1p-24f;
}

INLINE batch_t pack_floats(PER_WORD(float) low, PER_WORD(float) high) {
  return PER_WORD(convert_ulong)(PER_WORD(as_uint)(low)) |
         PER_WORD(convert_ulong)(PER_WORD(as_uint)(high)) << 32;
}

INLINE batch_t generate_uniform_float(long batch_index, ulong seed) {
  batch_t bits = generate_uniform_integer(batch_index, seed);
  return pack_floats(to_unit_floats(bits), to_unit_floats(bits >> 32));
}

// The Box-Muller transform makes two normal numbers from a radius, which comes from a uniform
// number in (0, 1], and an angle, which is a uniform fraction of a revolution.
#define BOX_MULLER_RADIUS(nonzero) sqrt(-2 * log(nonzero))

INLINE batch_t generate_normal_float(long batch_index, ulong seed) {
  batch_t bits = generate_bits(batch_index, seed, NORMAL_STREAM);
  PER_WORD(float) nonzero =
      (PER_WORD(convert_float)(PER_WORD(convert_uint)(bits)) + 0.5f) * 0x1p-32f;
  PER_WORD(float) radius = BOX_MULLER_RADIUS(nonzero), angle = to_unit_floats(bits >> 32);
  return pack_floats(radius * cospi(2 * angle), radius * sinpi(2 * angle));
}

#ifdef cl_khr_fp64

// Converts each word to a double in [0, 1), with 53 random bits.
INLINE PER_WORD(double) to_unit_doubles(batch_t bits) {
  return PER_WORD(convert_double)(bits >> 11) * 0x1p-53;
}

INLINE batch_t generate_uniform_double(long batch_index, ulong seed) {
  return PER_WORD(as_ulong)(to_unit_doubles(generate_uniform_integer(batch_index, seed)));
}

INLINE batch_t generate_normal_double(long batch_index, ulong seed) {
  PER_WORD(double) unit = to_unit_doubles(generate_bits(batch_index, seed, NORMAL_STREAM)), normals;
  PER_BLOCK(double) radius = BOX_MULLER_RADIUS(1 - unit.even);
  normals.even = radius * cospi(2 * unit.odd);
  normals.odd = radius * sinpi(2 * unit.odd);
  return PER_WORD(as_ulong)(normals);
}

#endif

// The elements of a span are batches. The buffer may end within the last one.
KERNEL fill_random(global void* target, ulong byte_count, ulong span_length, long seed) {
  ulong full_batch_count = byte_count / sizeof(batch_t),
        end = get_span_end(span_length, full_batch_count + (byte_count % sizeof(batch_t) != 0));
  for (ulong index = get_span_start(span_length) + LOCAL_ID; index < end; index += GROUP_SIZE) {
    batch_t batch = GENERATE_BATCH(index, seed);
    if (index < full_batch_count) {
      ((global batch_t*)target)[index] = batch;
    } else {
      union { batch_t vector; uchar bytes[sizeof(batch_t)]; } tail = {batch};
      for (uint i = 0; i < byte_count % sizeof(batch_t); i++) {
        ((global uchar*)target)[full_batch_count * sizeof(batch_t) + i] = tail.bytes[i];
      }
    }
  }
}
