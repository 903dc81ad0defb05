package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.Context;
import dev.cleat.Kernel;

/** Transposes matrices, with transpose_cpu.cl or transpose_gpu.cl. */
public final class MatrixTranspose {
  // The tile dimensions in bits, which must match the kernels.
  private static final int TILE_ROWS = 512;
  private static final int CPU_TILE_COLUMNS = 512;
  private static final int GPU_TILE_COLUMNS = 1024;

  private MatrixTranspose() {}

  /** Writes the transpose of {@code source} to {@code target}, which may be the same matrix. */
  public static void transpose(DeviceMatrix source, DeviceMatrix target) {
    source.checkTarget(target, source.columns(), source.rows());
    if (source.isAliasOf(target)) {
      try (DeviceMatrix copy = source.copy()) {
        transposeWindow(MatrixWindow.of(copy), target);
      }
    } else {
      transposeWindow(MatrixWindow.of(source), target);
    }
  }

  /** Writes all words of {@code target}, which must not overlap {@code source}. */
  public static void transposeWindow(MatrixWindow source, DeviceMatrix target) {
    Context context = target.getContext();
    boolean cpuVariant = BitKernels.usesCpuVariants(context);
    Kernel kernel =
        BitKernels.getKernel(
            context, cpuVariant ? "transpose_cpu.cl" : "transpose_gpu.cl", "transpose");
    long tileCount =
        Math.ceilDiv(source.rows(), TILE_ROWS)
            * Math.ceilDiv(source.columns(), cpuVariant ? CPU_TILE_COLUMNS : GPU_TILE_COLUMNS);
    BitKernels.runGroupPerTask(
        kernel,
        tileCount,
        MatrixWindow.expandArguments(source, source.rows(), source.columns(), target));
  }
}
