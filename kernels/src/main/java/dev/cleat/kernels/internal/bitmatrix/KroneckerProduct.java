package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.Context;

/**
 * Computes Kronecker products, with blocks.cl. The one-pass algorithm assembles every result word
 * from shifted operand bits. The two-pass algorithm expands each operand row to the result's width
 * once, and then computes each result row as the AND of two expanded rows.
 */
public final class KroneckerProduct {
  // The second launch pays off from this result size, and this many result rows per expanded row.
  private static final int MIN_TWO_PASS_WORDS_PER_UNIT = 1 << 12;
  private static final int MIN_TWO_PASS_ROW_REUSE = 4;

  private static final double DIMENSION_LIMIT = 0x1p62;

  private KroneckerProduct() {}

  /** Returns the Kronecker product as a new matrix. */
  public static DeviceMatrix compute(DeviceMatrix left, DeviceMatrix right) {
    left.checkCompatible(right);
    if ((double) left.rows() * (double) right.rows() >= DIMENSION_LIMIT
        || (double) left.columns() * (double) right.columns() >= DIMENSION_LIMIT) {
      throw new IllegalArgumentException(
          "A Kronecker product must have fewer than 2^62 rows and columns, but the operands are a %s and a %s."
              .formatted(left, right));
    }
    return DeviceMatrix.create(
        left.getContext(),
        left.rows() * right.rows(),
        left.columns() * right.columns(),
        result -> writeProduct(left, right, result));
  }

  /** Runs the two-pass algorithm. The stride of {@code target} must be even. */
  static void writeInTwoPasses(DeviceMatrix left, DeviceMatrix right, DeviceMatrix target) {
    Context context = target.getContext();
    try (DeviceMatrix expandedRows =
        DeviceMatrix.createUninitialized(context, left.rows() + right.rows(), target.columns())) {
      launchKronecker(left, right, true, expandedRows);
      BitKernels.run(
          BlockCopies.getKernel(context, "combine_factors"),
          target.buffer().length() / 2,
          expandedRows,
          left.rows(),
          right.rows(),
          target.stride(),
          target);
    }
  }

  private static void writeProduct(DeviceMatrix left, DeviceMatrix right, DeviceMatrix target) {
    long minWordCount = MIN_TWO_PASS_WORDS_PER_UNIT * target.getContext().device().computeUnits();
    if (target.buffer().length() >= minWordCount
        && target.stride() > 1
        && left.rows() + right.rows() <= target.rows() / MIN_TWO_PASS_ROW_REUSE) {
      writeInTwoPasses(left, right, target);
    } else {
      launchKronecker(left, right, false, target);
    }
  }

  private static void launchKronecker(
      DeviceMatrix left, DeviceMatrix right, boolean expandFactors, DeviceMatrix target) {
    BitKernels.run(
        BlockCopies.getKernel(target.getContext(), "kronecker"),
        target.buffer().length(),
        left,
        left.rows(),
        left.columns(),
        right,
        right.rows(),
        right.columns(),
        expandFactors ? 1 : 0,
        target);
  }
}
