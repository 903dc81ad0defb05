package dev.cleat.kernels.internal.gemm;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.internal.util.Sizes;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;

/**
 * A strided batch of integer-valued matrices on the host, with a reference product. Integer types
 * get values of their whole range. Floating-point types get small ones, whose sums are exact.
 */
final class HostOperand {
  /** How the elements lie in the buffer. */
  enum Layout {
    ROW_MAJOR,
    COLUMN_MAJOR,
    /** Row-major or column-major at random, with a pitch that is a multiple of eight. */
    PADDED,
    /** Random axis order, gaps, flips and offset. */
    SCATTERED;

    /** Returns the layout at {@code index}, cycling through all of them. */
    @SuppressWarnings("EnumOrdinal") // Any order covers all layouts.
    static Layout select(int index) {
      return values()[index % values().length];
    }
  }

  private static final int MAX_FLOAT_MAGNITUDE = 3;

  private final Type<?> type;
  private final long[] shape;
  private final long[] strides;
  private final long[] values;
  private long offset;

  HostOperand(Type<?> type, Layout layout, SplittableRandom random, long... shape) {
    this.type = type;
    this.shape = shape;
    strides = new long[shape.length];
    boolean isScattered = layout == Layout.SCATTERED;
    long length = isScattered ? 1 + random.nextInt(2) : 1;
    for (int axis : orderAxes(layout, random)) {
      boolean isFlipped = isScattered && random.nextBoolean();
      strides[axis] = isFlipped ? -length : length;
      offset += isFlipped ? length * Math.max(0, shape[axis] - 1) : 0;
      length *= shape[axis] + (isScattered ? random.nextInt(3) : 0);
      length = layout == Layout.PADDED ? Sizes.roundUp(length, 8) : length;
    }
    int padding = isScattered ? random.nextInt(9) : 0;
    offset += padding;
    values =
        isFloatingPoint(type)
            ? random
                .longs(length + padding, -MAX_FLOAT_MAGNITUDE, MAX_FLOAT_MAGNITUDE + 1)
                .toArray()
            : random.longs(length + padding).toArray();
  }

  StridedMatrices upload(Context context) {
    return StridedMatrices.of(upload(context, type), offset, shape, strides);
  }

  /** Returns the row-major product, as the array that reading a buffer of this type gives. */
  Object multiply(HostOperand right) {
    int rank = Math.max(shape.length, right.shape.length);
    long[] batchShape = new long[rank - 2];
    Arrays.setAll(batchShape, i -> getSize(i + 2) == 1 ? right.getSize(i + 2) : getSize(i + 2));
    int m = (int) getSize(1);
    int n = (int) right.getSize(0);
    int k = (int) getSize(0);
    long[] sums = new long[(int) LongStream.of(batchShape).reduce(m * (long) n, (x, y) -> x * y)];
    for (int row = 0; row < sums.length / Math.max(1, n); row++) {
      long leftStart = getMatrixOffset(row / m, batchShape) + row % m * getStride(1);
      long rightStart = right.getMatrixOffset(row / m, batchShape);
      long columnStride = right.getStride(0);
      for (int i = 0; i < k; i++) {
        long factor = values[(int) (leftStart + i * getStride(0))];
        long index = rightStart + i * right.getStride(1);
        for (int column = 0; column < n; column++, index += columnStride) {
          sums[row * n + column] += factor * right.values[(int) index];
        }
      }
    }
    return convertValues(type, sums);
  }

  @Override
  public String toString() {
    return "%s %s with strides %s and offset %d"
        .formatted(type, Arrays.toString(shape), Arrays.toString(strides), offset);
  }

  private <A> Buffer<A> upload(Context context, Type<A> typed) {
    return context.buffer(typed, convertValues(typed, values));
  }

  /** Returns the axes from the fastest to the slowest. */
  private int[] orderAxes(Layout layout, SplittableRandom random) {
    int[] axes = new int[shape.length];
    Arrays.setAll(axes, i -> shape.length - 1 - i);
    for (int i = 1; i < axes.length; i++) {
      int other =
          switch (layout) {
            case ROW_MAJOR -> i;
            case COLUMN_MAJOR -> i == 1 ? 0 : i;
            case PADDED -> i == 1 ? random.nextInt(2) : i;
            case SCATTERED -> random.nextInt(i + 1);
          };
      int axis = axes[i];
      axes[i] = axes[other];
      axes[other] = axis;
    }
    return axes;
  }

  private long getSize(int axisFromEnd) {
    return axisFromEnd < shape.length ? shape[shape.length - 1 - axisFromEnd] : 1;
  }

  private long getStride(int axisFromEnd) {
    return getSize(axisFromEnd) == 1 ? 0 : strides[shape.length - 1 - axisFromEnd];
  }

  private long getMatrixOffset(long batchIndex, long[] batchShapeFromEnd) {
    long matrixOffset = offset;
    long rest = batchIndex;
    for (int i = 0; i < batchShapeFromEnd.length; i++) {
      matrixOffset += rest % batchShapeFromEnd[i] * getStride(i + 2);
      rest /= batchShapeFromEnd[i];
    }
    return matrixOffset;
  }

  private static boolean isFloatingPoint(Type<?> type) {
    return List.of(Type.HALF, Type.FLOAT, Type.DOUBLE).contains(type);
  }

  private static <A> A convertValues(Type<A> type, long[] values) {
    Object array = Array.newInstance(type.arrayClass().componentType(), values.length);
    boolean isHalf = type.equals(Type.HALF);
    for (int i = 0; i < values.length; i++) {
      long value = values[i];
      switch (array) {
        case byte[] bytes -> bytes[i] = (byte) value;
        case short[] shorts -> shorts[i] = (short) value;
        case int[] ints -> ints[i] = (int) value;
        case long[] longs -> longs[i] = value;
        case float[] floats ->
            floats[i] =
                isHalf ? Float.float16ToFloat(Float.floatToFloat16((float) value)) : (float) value;
        default -> ((double[]) array)[i] = (double) value;
      }
    }
    return type.arrayClass().cast(array);
  }
}
