// Kernels that initialize a matrix, or set bits at given positions.
#include "tasks.h"

// The increment of SplitMix64: 2^64 divided by the golden ratio.
#define GOLDEN_GAMMA 0x9E3779B97F4A7C15UL

// Writes the `size` x `size` identity matrix. A task is one word.
kernel void fill_identity(global ulong* matrix, ulong size) {
  ulong stride = bits_stride(size);
  FOR_EACH_TASK_2D(row, x, size, stride) {
    matrix[row * stride + x] = (ulong)(x == row / 64) << row % 64;
  }
}

// The finalizer of SplitMix64.
INLINE ulong mix64(ulong z) {
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9UL;
  z = (z ^ z >> 27) * 0x94D049BB133111EBUL;
  return z ^ z >> 31;
}

// Sets each bit with the probability threshold / 2^64. Each bit lazily draws a uniform binary
// fraction, one digit per round, and is set if that fraction is below the threshold. A round
// decides half of the undecided bits, so a word takes about seven rounds at any density.
//
// A word depends only on `seed` and its position, offset by (first_row, first_word), so a large
// matrix can be generated in blocks. A task is one of `part_count` parts of a row.
kernel void fill_random(global ulong* matrix, ulong rows, ulong columns, ulong part_count,
                        ulong first_row, ulong first_word, long threshold, long seed) {
  ulong stride = bits_stride(columns);
  FOR_EACH_TASK_2D(row, part, rows, part_count) {
    ulong row_seed = mix64(mix64(seed + GOLDEN_GAMMA) + first_row + row);
    FOR_EACH_IN_PART(x, stride, part, part_count) {
      ulong state = mix64(row_seed + (first_word + x) * GOLDEN_GAMMA);
      ulong undecided = bits_mask(columns, x), word = 0;
      for (ulong digits = threshold; digits != 0 && undecided != 0; digits <<= 1) {
        state += GOLDEN_GAMMA;
        ulong differs = mix64(state) & undecided;
        word |= digits >> 63 ? differs : 0;
        undecided ^= differs;
      }
      matrix[row * stride + x] = word;
    }
  }
}

kernel void set_bit(global ulong* matrix, ulong stride, ulong row, ulong column, int value) {
  bits_set(matrix, stride, row, column, value);
}

// Sets the bits at `pair_count` (row, column) pairs. A task is one pair.
kernel void set_bits(global ulong* matrix, ulong stride, global const ulong* pairs,
                     ulong pair_count) {
  FOR_EACH_TASK(i, pair_count) bits_set(matrix, stride, pairs[2 * i], pairs[2 * i + 1], true);
}
