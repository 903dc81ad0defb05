package dev.cleat.kernels.internal.graph;

import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.bitmatrix.BitLayout;
import dev.cleat.kernels.internal.device.KernelLaunches;

/** Loads graphs.cl, and defines the constants that the host shares with it. */
final class GraphKernels {
  /** The words of each row that one GPU work-group of compute_root_rows writes: a memory sector. */
  static final int STRIP_WORDS = 4;

  /** The queued rows that the breadth-first search processes between two barriers. */
  private static final int ROWS_PER_ROUND = 16;

  private GraphKernels() {}

  static Kernel getKernel(Context context, String kernelName) {
    return KernelLaunches.getKernel(
        context,
        GraphKernels.class,
        () ->
            BitKernels.loadSource(context, GraphKernels.class, "graphs.cl")
                .define("STRIP_WORDS", STRIP_WORDS)
                .define("ROWS_PER_ROUND", ROWS_PER_ROUND)
                .define("COPY_WORDS", getCopyWords(context)),
        kernelName);
  }

  /** Returns the words that one task of copy_root_rows copies. */
  static int getCopyWords(Context context) {
    return BitKernels.usesCpuVariants(context) ? BitLayout.LINE_WORDS : 1;
  }
}
