package dev.cleat.bits;

import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;

/** Gives the tests of internal packages access to the representation of a {@link BitMatrix}. */
public final class MatrixAccess {
  private MatrixAccess() {}

  public static BitMatrix wrap(DeviceMatrix matrix) {
    return BitMatrix.wrap(matrix);
  }

  public static DeviceMatrix unwrap(BitMatrix matrix) {
    return matrix.unwrap();
  }

  /** Returns a window on the whole matrix. */
  public static MatrixWindow getWindow(BitMatrix matrix) {
    return MatrixWindow.of(matrix.unwrap());
  }
}
