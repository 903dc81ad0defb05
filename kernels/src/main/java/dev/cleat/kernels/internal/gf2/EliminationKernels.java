package dev.cleat.kernels.internal.gf2;

import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Source;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.device.KernelLaunches;
import java.util.List;

/** Loads the elimination kernels, and defines the constants that the host shares with them. */
final class EliminationKernels {
  // Indices into the int array that a panel factorization returns. From RESULT_PIVOT_ROWS on, it
  // has the pivot row of each column of the panel, or -1.
  static final int RESULT_RANK = 0;
  static final int RESULT_END_ROW = 1;
  static final int RESULT_END_WORD = 2;
  static final int RESULT_PIVOT_ROWS = 3;

  /** The rows or words that one task of a scanning kernel reads. */
  static final int SCAN_LENGTH = 32;

  private EliminationKernels() {}

  /** Returns a kernel of elimination.cl. */
  static Kernel getKernel(Context context, String kernelName) {
    return KernelLaunches.getKernel(
        context,
        EliminationKernels.class,
        () -> loadSource(context, "elimination.cl").define("SCAN_LENGTH", SCAN_LENGTH),
        kernelName);
  }

  /** Returns a panel factorization kernel for panels of {@code panelWidth} columns. */
  static Kernel getPanelKernel(Context context, int panelWidth, String kernelName) {
    String fileName = BitKernels.usesCpuVariants(context) ? "panel_cpu.cl" : "panel_gpu.cl";
    return KernelLaunches.getKernel(
        context,
        List.of(fileName, panelWidth),
        () ->
            loadSource(context, fileName)
                .define("PANEL_WIDTH", panelWidth)
                .define("VECTOR_WIDTH", panelWidth / Long.SIZE),
        kernelName);
  }

  private static Source loadSource(Context context, String fileName) {
    return BitKernels.loadSource(context, EliminationKernels.class, fileName)
        .define("RESULT_RANK", RESULT_RANK)
        .define("RESULT_END_ROW", RESULT_END_ROW)
        .define("RESULT_END_WORD", RESULT_END_WORD)
        .define("RESULT_PIVOT_ROWS", RESULT_PIVOT_ROWS);
  }
}
