package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.internal.util.Sizes;
import java.math.BigDecimal;

/** Generates identity and random matrices on the device, with fills.cl. */
public final class MatrixFills {
  /** The words that one task generates, which amortize the hashing of their row's seed. */
  private static final int GPU_WORDS_PER_TASK = 8;

  private static final int CPU_WORDS_PER_TASK = 512;

  private MatrixFills() {}

  public static DeviceMatrix createIdentity(Context context, long size) {
    return DeviceMatrix.create(context, size, size, MatrixFills::fillIdentity);
  }

  /** Throws {@link IllegalArgumentException} unless {@code density} is a probability. */
  public static void checkDensity(double density) {
    if (!(density >= 0 && density <= 1)) {
      throw new IllegalArgumentException("density must be from 0 to 1, but was " + density + ".");
    }
  }

  /**
   * Overwrites a matrix with one block of the unbounded random matrix for a density and a seed.
   *
   * @param firstRow the row at which the block starts
   * @param firstColumn the column at which the block starts, a multiple of 64
   */
  public static void fillRandom(
      DeviceMatrix matrix, long firstRow, long firstColumn, double density, long seed) {
    checkDensity(density);
    if (density == 1) {
      matrix.clear();
      BitwiseOperation.complement(matrix, matrix);
      return;
    }
    // The density as an unsigned 64-bit fixed-point fraction.
    long threshold = new BigDecimal(Math.scalb(density, Long.SIZE)).longValue();
    long stride = matrix.stride();
    boolean cpuVariant = BitKernels.usesCpuVariants(matrix.getContext());
    // On a GPU, each LINE_WORDS adjacent work-items write whole cache lines together.
    long partsPerRow =
        cpuVariant
            ? Math.ceilDiv(stride, CPU_WORDS_PER_TASK)
            : Math.min(
                stride,
                Sizes.roundUp(Math.ceilDiv(stride, GPU_WORDS_PER_TASK), BitLayout.LINE_WORDS));
    BitKernels.run(
        getKernel(matrix, "fill_random"),
        matrix.rows() * (cpuVariant ? stride : partsPerRow),
        matrix,
        matrix.rows(),
        matrix.columns(),
        partsPerRow,
        firstRow,
        firstColumn / Long.SIZE,
        threshold,
        seed);
  }

  /** Returns a kernel of fills.cl. */
  static Kernel getKernel(DeviceMatrix matrix, String kernelName) {
    return BitKernels.getKernel(matrix.getContext(), "fills.cl", kernelName);
  }

  private static void fillIdentity(DeviceMatrix matrix) {
    BitKernels.run(
        getKernel(matrix, "fill_identity"), matrix.buffer().length(), matrix, matrix.rows());
  }
}
