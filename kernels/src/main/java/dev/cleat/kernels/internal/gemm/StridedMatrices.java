package dev.cleat.kernels.internal.gemm;

import dev.cleat.Buffer;
import java.util.Arrays;

/**
 * An operand of {@link Gemm}: a strided view of a buffer. Its last two axes are the rows and the
 * columns of a matrix, and any axes before them index a batch of matrices.
 */
public final class StridedMatrices {
  private final Buffer<?> buffer;
  private final long offset;
  private final long[] shape;
  private final long[] strides;

  private StridedMatrices(Buffer<?> buffer, long offset, long[] shape, long[] strides) {
    this.buffer = buffer;
    this.offset = offset;
    this.shape = shape;
    this.strides = strides;
  }

  /**
   * Returns a view of a buffer.
   *
   * @param offset the index in the buffer of the element whose coordinates are all 0
   * @param shape the size of each of at least two axes
   * @param strides the stride of each axis in elements, which may be 0 or negative
   * @throws IllegalArgumentException if the shape and the strides do not describe matrices
   * @throws IndexOutOfBoundsException if an element lies outside the buffer
   */
  public static StridedMatrices of(Buffer<?> buffer, long offset, long[] shape, long[] strides) {
    if (shape.length < 2
        || strides.length != shape.length
        || Arrays.stream(shape).anyMatch(size -> size < 0)) {
      throw new IllegalArgumentException(
          "shape must have two or more non-negative sizes with one stride each, but was %s with strides %s."
              .formatted(Arrays.toString(shape), Arrays.toString(strides)));
    }
    StridedMatrices view = new StridedMatrices(buffer, offset, shape.clone(), strides.clone());
    if (!view.isInBounds()) {
      throw new IndexOutOfBoundsException(
          "A view with offset %d, shape %s and strides %s exceeds a buffer of length %d."
              .formatted(
                  offset, Arrays.toString(shape), Arrays.toString(strides), buffer.length()));
    }
    return view;
  }

  /** Returns a row-major view of the start of a buffer. */
  public static StridedMatrices ofRowMajor(Buffer<?> buffer, long... shape) {
    long[] strides = new long[shape.length];
    long stride = 1;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      strides[axis] = stride;
      stride = Math.multiplyExact(stride, shape[axis]);
    }
    return of(buffer, 0, shape, strides);
  }

  Buffer<?> getBuffer() {
    return buffer;
  }

  int getRank() {
    return shape.length;
  }

  /** Returns the size of an axis, counted from the last. An absent axis has size 1. */
  long getSize(int axisFromEnd) {
    return axisFromEnd < shape.length ? shape[shape.length - 1 - axisFromEnd] : 1;
  }

  /** Returns the stride of an axis, counted from the last. It is 0 if the size is 1. */
  long getStride(int axisFromEnd) {
    return getSize(axisFromEnd) == 1 ? 0 : strides[shape.length - 1 - axisFromEnd];
  }

  /** Returns the first matrix of the batch. */
  Matrix getFirstMatrix() {
    long sliceBytes = buffer.placement().offset();
    int elementBytes = buffer.type().bytes();
    if (sliceBytes % elementBytes != 0) {
      throw new IllegalArgumentException(
          "A slice of %s must start at a multiple of %d bytes, but started at byte %d."
              .formatted(buffer.type(), elementBytes, sliceBytes));
    }
    return new Matrix(buffer, sliceBytes / elementBytes + offset, getStride(1), getStride(0));
  }

  String formatShape() {
    return Arrays.toString(shape);
  }

  private boolean isInBounds() {
    if (Arrays.stream(shape).anyMatch(size -> size == 0)) {
      return true;
    }
    long minIndex = offset;
    long maxIndex = offset;
    try {
      for (int axis = 0; axis < shape.length; axis++) {
        long extent = Math.multiplyExact(shape[axis] - 1, strides[axis]);
        minIndex = Math.addExact(minIndex, Math.min(0, extent));
        maxIndex = Math.addExact(maxIndex, Math.max(0, extent));
      }
    } catch (ArithmeticException overflow) {
      return false;
    }
    return minIndex >= 0 && maxIndex < buffer.length();
  }
}
