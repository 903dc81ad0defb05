package dev.cleat.kernels.internal.bitmatmul;

import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.internal.util.OutOfMemoryAdvice;
import dev.cleat.kernels.internal.bitmatrix.BlockCopies;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.MatrixFills;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;
import dev.cleat.kernels.internal.bitmatrix.Semiring;
import dev.cleat.kernels.internal.progress.ProgressTracker;

/** Products and powers of whole matrices: checks the operands, and handles aliased targets. */
public final class MatrixProducts {
  /** From this size on, a power waits for the device after each step, to stay interruptible. */
  private static final int MIN_AWAITED_POWER_ROWS = 2048;

  private static final String OUT_OF_MEMORY_ADVICE =
      "HostBitMatrix (cleat.bits.host in Clojure) streams a product of any size through the device.";

  private MatrixProducts() {}

  /** Returns {@code left * right} as a new matrix. */
  public static DeviceMatrix multiply(Semiring semiring, DeviceMatrix left, DeviceMatrix right) {
    checkOperands(left, right);
    return OutOfMemoryAdvice.callWithAdvice(
        OUT_OF_MEMORY_ADVICE,
        () ->
            DeviceMatrix.create(
                left.getContext(),
                left.rows(),
                right.columns(),
                result -> multiplyInto(semiring, left, right, result, false)));
  }

  /**
   * Writes {@code left * right} to {@code target} or, with {@code accumulate}, adds it. The target
   * may be an operand.
   */
  public static void multiplyInto(
      Semiring semiring,
      DeviceMatrix left,
      DeviceMatrix right,
      DeviceMatrix target,
      boolean accumulate) {
    checkOperands(left, right);
    left.checkTarget(target, left.rows(), right.columns());
    if (target.isAliasOf(left) || target.isAliasOf(right)) {
      try (DeviceMatrix result = multiply(semiring, left, right)) {
        if (accumulate) {
          semiring.getAddition().apply(target, result, target);
        } else {
          BlockCopies.copyInto(result, target, 0, 0);
        }
      }
      return;
    }
    Product product =
        Product.of(
            semiring,
            MatrixWindow.of(left),
            MatrixWindow.of(right),
            MatrixWindow.of(target),
            accumulate);
    OutOfMemoryAdvice.callWithAdvice(
        OUT_OF_MEMORY_ADVICE,
        () -> {
          ProductExecutor.execute(product);
          return target;
        });
  }

  /** Returns a power of a square matrix, by left-to-right binary exponentiation. */
  public static DeviceMatrix computePower(Semiring semiring, DeviceMatrix base, long exponent) {
    base.checkOpen();
    base.getSize().checkSquare("The base of a power");
    if (exponent < 0) {
      throw new IllegalArgumentException(
          "exponent must be non-negative, but was " + exponent + ".");
    }
    Context context = base.getContext();
    if (exponent == 0) {
      return MatrixFills.createIdentity(context, base.rows());
    }
    long highestBit = Long.highestOneBit(exponent);
    try (Scope scope = context.scope();
        ProgressTracker progress =
            ProgressTracker.start("power", Long.numberOfTrailingZeros(highestBit))) {
      DeviceMatrix result = base.copy();
      for (long bit = highestBit >> 1; bit != 0; bit >>= 1) {
        result = multiplyAndCloseLeft(semiring, result, result);
        if ((exponent & bit) != 0) {
          result = multiplyAndCloseLeft(semiring, result, base);
        }
        if (bit > 1 && base.rows() >= MIN_AWAITED_POWER_ROWS) {
          context.finish();
        }
        progress.advance(1);
      }
      return scope.keep(result);
    }
  }

  private static DeviceMatrix multiplyAndCloseLeft(
      Semiring semiring, DeviceMatrix left, DeviceMatrix right) {
    try (left) {
      return multiply(semiring, left, right);
    }
  }

  private static void checkOperands(DeviceMatrix left, DeviceMatrix right) {
    left.checkCompatible(right);
    left.getSize().checkRightOperand(right.getSize());
  }
}
