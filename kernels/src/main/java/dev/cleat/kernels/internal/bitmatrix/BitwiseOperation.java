package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.Kernel;

/** The elementwise operations of bitwise.cl. The target may be one of the operands. */
public enum BitwiseOperation {
  AND("and", "and_words"),
  OR("or", "or_words"),
  XOR("xor", "xor_words"),
  AND_NOT("and-not", "and_not_words");

  private static final String FILE_NAME = "bitwise.cl";

  private final String displayName;
  private final String kernelName;

  BitwiseOperation(String displayName, String kernelName) {
    this.displayName = displayName;
    this.kernelName = kernelName;
  }

  /** Returns the result as a new matrix. */
  public DeviceMatrix apply(DeviceMatrix left, DeviceMatrix right) {
    return left.createSameSize(result -> apply(left, right, result));
  }

  /** Writes the result to {@code target}. */
  public void apply(DeviceMatrix left, DeviceMatrix right, DeviceMatrix target) {
    left.checkCompatible(right);
    if (left.rows() != right.rows() || left.columns() != right.columns()) {
      throw new IllegalArgumentException(
          "The operands of %s must have the same shape, but are a %s and a %s."
              .formatted(displayName, left, right));
    }
    left.checkTarget(target, left.rows(), left.columns());
    long wordCount = target.buffer().length();
    Kernel kernel = BitKernels.getKernel(left.getContext(), FILE_NAME, kernelName);
    BitKernels.run(kernel, Math.ceilDiv(wordCount, 2), left, right, target, wordCount);
  }

  /** Writes the complement of {@code matrix} to {@code target}. */
  public static void complement(DeviceMatrix matrix, DeviceMatrix target) {
    matrix.checkTarget(target, matrix.rows(), matrix.columns());
    Kernel kernel = BitKernels.getKernel(matrix.getContext(), FILE_NAME, "complement");
    BitKernels.run(
        kernel, target.buffer().length(), matrix, target, matrix.rows(), matrix.columns());
  }
}
