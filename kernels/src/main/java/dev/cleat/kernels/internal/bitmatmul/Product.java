package dev.cleat.kernels.internal.bitmatmul;

import dev.cleat.Context;
import dev.cleat.Source;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;
import dev.cleat.kernels.internal.bitmatrix.Semiring;

/**
 * Describes one product: {@code target = left * right}, or {@code target += left * right} with
 * {@code accumulate}. The target must share no word with an operand. In GEMM terms, the rows, the
 * depth and the columns are M, K and N.
 *
 * @param targetWords the words to write in each row of the target. When the product overwrites,
 *     they may include the row's padding.
 */
public record Product(
    Semiring semiring,
    MatrixWindow left,
    MatrixWindow right,
    MatrixWindow target,
    long targetWords,
    boolean accumulate) {
  // The kernels' store modes, which must match product.h.
  static final int OVERWRITE = 0;
  static final int ACCUMULATE = 1;
  static final int ATOMIC_ACCUMULATE = 2;

  /** Without {@code accumulate}, the target must span whole rows, whose padding is zeroed too. */
  public static Product of(
      Semiring semiring,
      MatrixWindow left,
      MatrixWindow right,
      MatrixWindow target,
      boolean accumulate) {
    long targetWords = accumulate ? target.countRowWords() : target.stride();
    return new Product(semiring, left, right, target, targetWords, accumulate);
  }

  public double countMultiplyAdds() {
    return (double) getRows() * (double) getDepth() * (double) getColumns();
  }

  Context getContext() {
    return target.getContext();
  }

  long getRows() {
    return left.rows();
  }

  long getDepth() {
    return left.columns();
  }

  long getColumns() {
    return right.columns();
  }

  /** Returns a kernel file of this package, configured for this product's device and semiring. */
  Source loadSource(String fileName) {
    return BitKernels.loadSource(getContext(), Product.class, fileName)
        .define("IS_GF2", semiring == Semiring.GF2 ? 1 : 0);
  }

  /** Returns the subproduct that computes the rows [start, end) of the target. */
  Product sliceRows(long start, long end) {
    return new Product(
        semiring,
        left.getBlock(start, 0, end - start, getDepth()),
        right,
        target.getBlock(start, 0, end - start, getColumns()),
        targetWords,
        accumulate);
  }

  /** Returns the subproduct that computes the columns [start, end) of the target. */
  Product sliceColumns(long start, long end) {
    return new Product(
        semiring,
        left,
        right.getBlock(0, start, getDepth(), end - start),
        target.getBlock(0, start, getRows(), end - start),
        (end == getColumns() ? targetWords : end / Long.SIZE) - start / Long.SIZE,
        accumulate);
  }

  /** Returns the subproduct over [start, end) of the depth. It must run after the lower ranges. */
  Product sliceDepth(long start, long end) {
    return new Product(
        semiring,
        left.getBlock(0, start, getRows(), end - start),
        right.getBlock(start, 0, end - start, getColumns()),
        target,
        start > 0 ? target.countRowWords() : targetWords,
        accumulate || start > 0);
  }
}
