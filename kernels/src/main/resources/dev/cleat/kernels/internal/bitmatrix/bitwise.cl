// Elementwise Boolean operations. The result c may alias an operand.
//
// The binary operations map zeros to zero, so they treat a matrix as one flat array, padding
// included, with 16 bytes to a task. The complement masks the padding, with one word to a task.
#include "tasks.h"

#define DEFINE_BITWISE_KERNEL(name, op)                                                     \
  kernel void name(global const ulong* a, global const ulong* b, global ulong* c,           \
                   ulong word_count) {                                                      \
    FOR_EACH_TASK(i, word_count / 2) {                                                      \
      ((global ulong2*)c)[i] = ((global const ulong2*)a)[i] op((global const ulong2*)b)[i]; \
    }                                                                                       \
    if (word_count % 2 != 0 && get_global_id(0) == 0) {                                     \
      c[word_count - 1] = a[word_count - 1] op b[word_count - 1];                           \
    }                                                                                       \
  }

DEFINE_BITWISE_KERNEL(and_words, &)
DEFINE_BITWISE_KERNEL(or_words, |)
DEFINE_BITWISE_KERNEL(xor_words, ^)
DEFINE_BITWISE_KERNEL(and_not_words, &~)

kernel void complement(global const ulong* a, global ulong* c, ulong rows, ulong columns) {
  ulong stride = bits_stride(columns);
  FOR_EACH_TASK_2D(row, x, rows, stride) {
    c[row * stride + x] = ~a[row * stride + x] & bits_mask(columns, x);
  }
}
