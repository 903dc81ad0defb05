// Shared definitions of the product kernels, which compute c = a * b over GF(2) if IS_GF2, and
// otherwise over the Boolean semiring. a is m x k, b is k x n, and c is m x n.
//
// All three are windows (see MatrixWindow.java), so the bits of a row's last word beyond the
// window's columns may belong to other data. A kernel writes `width` words of each row of c. When
// it overwrites c, `width` includes the row's padding.
#ifndef CLEAT_PRODUCT_H
#define CLEAT_PRODUCT_H

#include "../bitmatrix/tasks.h"

#if IS_GF2
#define ADD(x, y) ((x) ^ (y))
#define ATOMIC_ADD atomic_xor
#else
#define ADD(x, y) ((x) | (y))
#define ATOMIC_ADD atomic_or
#endif

// The three kernel parameters of a window. The offset and stride are in words.
#define INPUT_WINDOW(name) global const ulong *name, ulong name##_offset, ulong name##_stride
#define OUTPUT_WINDOW(name) global ulong *name, ulong name##_offset, ulong name##_stride

// The values of `store_mode`, which must match Product.java. ATOMIC_ACCUMULATE is for split-K
// launches, in which several work-items add to each word of c.
enum { OVERWRITE, ACCUMULATE, ATOMIC_ACCUMULATE };

INLINE void store_sum(global ulong* word, ulong sum, int store_mode) {
  if (store_mode == OVERWRITE) {
    *word = sum;
  } else if (store_mode == ACCUMULATE) {
    *word = ADD(*word, sum);
  } else {
    UNROLL for (int i = 0; i < 2; i++) {
      uint half_word = sum >> 32 * i;
      if (half_word != 0) {
        ATOMIC_ADD((volatile global uint*)word + i, half_word);
      }
    }
  }
}

#endif
