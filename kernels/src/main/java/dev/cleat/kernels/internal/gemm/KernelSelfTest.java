package dev.cleat.kernels.internal.gemm;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Checks a multiplier with inline assembly against one product that the host computes. */
final class KernelSelfTest {
  // The product spans several tiles in each direction, and wraps around every ring buffer.
  private static final int ROWS = 131;
  private static final int DEPTH = 328;
  private static final int COLUMNS = 264;

  /**
   * Elements are integers of at most this magnitude, so that even a half holds each sum exactly.
   */
  private static final int MAX_MAGNITUDE = 2;

  /** An integer with more significant bits than a half has. */
  private static final int WIDE_FACTOR = 4097;

  private static final int HUGE_ELEMENT = 1 << 30;

  private KernelSelfTest() {}

  static boolean isCorrect(Context context, ElementType elementType, Multiplier multiplier) {
    SplittableRandom random = new SplittableRandom(0);
    int[] left = random.ints(ROWS * DEPTH, -MAX_MAGNITUDE, MAX_MAGNITUDE + 1).toArray();
    int[] right = random.ints(DEPTH * COLUMNS, -MAX_MAGNITUDE, MAX_MAGNITUDE + 1).toArray();
    if (elementType == ElementType.FLOAT) {
      addWideElements(left, right);
    }
    Type<?> type = elementType.getStorageType();
    try (Buffer<?> a = upload(context, type, left);
        Buffer<?> b = upload(context, type, right)) {
      int[] sums = multiplyOnHost(left, right);
      // The transposed product has each operand in the other orientation.
      return hasProduct(
              multiplier,
              StridedMatrices.ofRowMajor(a, ROWS, DEPTH),
              StridedMatrices.ofRowMajor(b, DEPTH, COLUMNS),
              sums)
          && hasProduct(
              multiplier,
              StridedMatrices.of(b, 0, new long[] {COLUMNS, DEPTH}, new long[] {1, COLUMNS}),
              StridedMatrices.of(a, 0, new long[] {DEPTH, ROWS}, new long[] {1, DEPTH}),
              transpose(sums));
    }
  }

  private static boolean hasProduct(
      Multiplier multiplier, StridedMatrices left, StridedMatrices right, int[] expected) {
    try (Buffer<?> product = Gemm.multiply(left, right, _ -> multiplier)) {
      return Objects.deepEquals(product.read(), product.type().toArray(expected));
    }
  }

  private static int[] transpose(int[] sums) {
    return IntStream.range(0, sums.length).map(i -> sums[i % ROWS * COLUMNS + i / ROWS]).toArray();
  }

  /**
   * Makes the float kernel need the low halves of both operands. It also adds one element that is
   * too large for the rest of its row, with factors of 0, so that the last tiles are recomputed.
   */
  private static void addWideElements(int[] left, int[] right) {
    for (int row = 0; row < ROWS; row++) {
      left[row * DEPTH] *= WIDE_FACTOR;
    }
    for (int column = 0; column < COLUMNS; column++) {
      right[COLUMNS + column] *= WIDE_FACTOR;
      right[(DEPTH - 1) * COLUMNS + column] = 0;
    }
    left[ROWS * DEPTH - 1] = HUGE_ELEMENT;
  }

  private static <A> Buffer<A> upload(Context context, Type<A> type, int[] values) {
    return context.buffer(type, type.toArray(values));
  }

  private static int[] multiplyOnHost(int[] left, int[] right) {
    int[] sums = new int[ROWS * COLUMNS];
    for (int i = 0; i < left.length; i++) {
      int sumsStart = i / DEPTH * COLUMNS;
      int rightStart = i % DEPTH * COLUMNS;
      for (int column = 0; column < COLUMNS; column++) {
        sums[sumsStart + column] += left[i] * right[rightStart + column];
      }
    }
    return sums;
  }
}
