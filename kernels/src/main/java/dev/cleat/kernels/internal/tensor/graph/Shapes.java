package dev.cleat.kernels.internal.tensor.graph;

import java.util.Arrays;

/** Arithmetic on shapes, which list the size of each axis, outermost first. */
public final class Shapes {
  private Shapes() {}

  /** Returns the element count. Throws if a size is negative, or the sizes overflow a long. */
  public static long getSize(long[] shape) {
    long product = 1;
    boolean isEmpty = false;
    for (long size : shape) {
      if (size < 0 || (size > 0 && product > Long.MAX_VALUE / size)) {
        throw new IllegalArgumentException(
            "shape must have non-negative sizes whose product fits in a long, but was %s."
                .formatted(format(shape)));
      }
      isEmpty |= size == 0;
      product *= Math.max(size, 1);
    }
    return isEmpty ? 0 : product;
  }

  /** Returns the strides, in elements, with which the last axis is contiguous. */
  public static long[] getRowMajorStrides(long[] shape) {
    long[] strides = new long[shape.length];
    long stride = 1;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      strides[axis] = stride;
      stride *= shape[axis];
    }
    return strides;
  }

  /** Returns the shape to which both shapes broadcast, or throws if there is none. */
  public static long[] broadcast(long[] first, long[] second) {
    long[] result = (first.length >= second.length ? first : second).clone();
    for (int i = 1; i <= Math.min(first.length, second.length); i++) {
      long firstSize = first[first.length - i];
      long secondSize = second[second.length - i];
      if (firstSize != secondSize && firstSize != 1 && secondSize != 1) {
        throw new IllegalArgumentException(
            "Cannot broadcast the shapes %s and %s: the sizes %s and %s must be equal, or one must be 1."
                .formatted(format(first), format(second), firstSize, secondSize));
      }
      result[result.length - i] = firstSize == 1 ? secondSize : firstSize;
    }
    return result;
  }

  /** Returns a shape as text, such as {@code [2, 3]}. */
  public static String format(long[] shape) {
    return Arrays.toString(shape);
  }
}
