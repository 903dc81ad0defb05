package dev.cleat.kernels.internal.bitmatmul;

import dev.cleat.Kernel;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.bitmatrix.BitLayout;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.MatrixTranspose;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;
import dev.cleat.kernels.internal.device.KernelLaunches;
import java.util.List;

/**
 * The multipliers of product_untiled.cl, which suit tiny, thin and sparse operands. The literals in
 * the estimates are fitted coefficients, in nanoseconds.
 */
enum UntiledMultiplier implements Multiplier {
  /** Sums the rows of the right operand that the set bits of each left row select. */
  ADD_ROWS {
    @Override
    public void multiply(Product product) {
      if (usesCpuVariant(product)) {
        long stripCount = Math.ceilDiv(product.targetWords(), STRIP_WORDS);
        launchWithSplits(product, "add_rows", product.getRows() * stripCount);
      } else {
        SplitKConfig config = SplitKConfig.of(product);
        launchKernel(
            product,
            "add_rows",
            config.countWorkItems(),
            config.globalSplits(),
            config.countSplits());
      }
    }

    @Override
    public double estimateNanos(Product product, double density) {
      if (!usesCpuVariant(product)) {
        return SplitKConfig.of(product).estimateNanos();
      }
      double cacheMissPenalty = product.getDepth() > computeCachedDepth(product) ? 2.5 : 1;
      return estimateCpuAddRowsNanos(product, density, cacheMissPenalty);
    }
  },

  /** Runs {@link #ADD_ROWS} on a CPU in passes, each over as many rows as fit in the cache. */
  ADD_ROWS_IN_PASSES {
    @Override
    public void multiply(Product product) {
      long passDepth = computeCachedDepth(product);
      for (long start = 0; start < product.getDepth(); start += passDepth) {
        ADD_ROWS.multiply(
            product.sliceDepth(start, Math.min(start + passDepth, product.getDepth())));
      }
    }

    @Override
    public double estimateNanos(Product product, double density) {
      long passCount = Math.ceilDiv(product.getDepth(), computeCachedDepth(product));
      double resultWords = (double) product.getRows() * (double) product.targetWords();
      return passCount < 2
          ? Double.POSITIVE_INFINITY
          : estimateCpuAddRowsNanos(product, density, 1)
              + (double) passCount * (LAUNCH_NANOS + 0.8 * resultWords);
    }
  },

  /** Computes one result row in each SIMD lane of a CPU, for a narrow right operand. */
  ADD_ROWS_IN_LANES {
    @Override
    public void multiply(Product product) {
      launchWithSplits(product, "add_rows_in_lanes", countLaneTasks(product));
    }

    @Override
    public double estimateNanos(Product product, double density) {
      return product.targetWords() > MAX_LANE_TARGET_WORDS
          ? Double.POSITIVE_INFINITY
          : (double) countLaneTasks(product) * (20 + 0.6 * (double) product.getDepth());
    }
  },

  /** Transposes a right operand of at most 64 columns, and computes dot products of rows. */
  DOT_PRODUCTS {
    @Override
    public void multiply(Product product) {
      long m = product.getRows();
      long k = product.getDepth();
      long n = product.getColumns();
      long splitCount = computeSplitCount(product, m);
      clearUnlessAccumulating(product);
      try (DeviceMatrix transposed = DeviceMatrix.createUninitialized(product.getContext(), n, k)) {
        MatrixTranspose.transposeWindow(product.right(), transposed);
        BitKernels.runCoarse(
            getKernel(product, "add_dot_products"),
            m * splitCount,
            MatrixWindow.expandArguments(
                product.left(), transposed, product.target(), m, k, n, splitCount));
      }
    }

    @Override
    public double estimateNanos(Product product, double density) {
      if (product.getColumns() > Long.SIZE) {
        return Double.POSITIVE_INFINITY;
      }
      double rows = (double) product.getRows();
      double dotCount = rows * (double) product.getColumns();
      double depthWords = (double) product.left().countRowWords();
      return usesCpuVariant(product)
          ? 20_000 + 5 * rows + dotCount * (1 + 0.09 * depthWords) + 300 * depthWords
          : 15_000 + 0.02 * rows + dotCount * (0.001 + 0.004 * depthWords) + 3 * depthWords;
    }

    @Override
    public long countScratchWords(Product product) {
      return product.getColumns() * BitLayout.computeStride(product.getDepth());
    }
  };

  /** The words of a result row that one CPU task accumulates. */
  private static final int STRIP_WORDS = 256;

  /** The words of the right operand that are assumed to stay in a CPU's last-level cache. */
  private static final long CACHE_WORDS = 1 << 20;

  private static final int LANE_COUNT = 16;

  /** With wider rows, the lane kernel touches too many cache lines of the right operand. */
  private static final int MAX_LANE_TARGET_WORDS = 4;

  // The fewest words of the depth that justify a separate split.
  private static final int MIN_CPU_SPLIT_WORDS = 64;
  private static final int MIN_GPU_SPLIT_WORDS = 2;

  /**
   * Returns the store mode for a launch of any product kernel with {@code splitCount} splits of the
   * depth. Splits add to the target atomically, so a target to be overwritten is cleared first.
   */
  static int prepareTarget(Product product, long splitCount) {
    if (splitCount == 1) {
      return product.accumulate() ? Product.ACCUMULATE : Product.OVERWRITE;
    }
    clearUnlessAccumulating(product);
    return Product.ATOMIC_ACCUMULATE;
  }

  private static void clearUnlessAccumulating(Product product) {
    if (!product.accumulate()) {
      // A product of depth 0 writes zeros.
      ADD_ROWS.multiply(product.sliceDepth(0, 0));
    }
  }

  /** Returns how many rows of one strip of the right operand fit in {@link #CACHE_WORDS}. */
  private static long computeCachedDepth(Product product) {
    return Sizes.roundUp(CACHE_WORDS / Math.min(product.targetWords(), STRIP_WORDS), Long.SIZE);
  }

  private static long countLaneTasks(Product product) {
    return Math.ceilDiv(product.getRows(), LANE_COUNT) * product.targetWords();
  }

  private static double estimateCpuAddRowsNanos(
      Product product, double density, double cacheMissPenalty) {
    double targetWords = (double) product.targetWords();
    double setBitsPerRow = density * (double) product.getDepth();
    double scanNanos =
        0.5 * (double) product.left().countRowWords() * Math.ceil(targetWords / STRIP_WORDS);
    double addRowNanos = 1.5 + 0.1 * targetWords * cacheMissPenalty;
    return (double) product.getRows()
        * (8 + 0.4 * targetWords + scanNanos + setBitsPerRow * addRowNanos);
  }

  private static void launchWithSplits(Product product, String kernelName, long tasksPerSplit) {
    long splitCount = computeSplitCount(product, tasksPerSplit);
    launchKernel(product, kernelName, tasksPerSplit * splitCount, splitCount, splitCount);
  }

  /** Of the {@code splitCount} splits of a word, {@code globalSplits} write to the target. */
  private static void launchKernel(
      Product product, String kernelName, long taskCount, long globalSplits, long splitCount) {
    int storeMode = prepareTarget(product, globalSplits);
    BitKernels.runCoarse(
        getKernel(product, kernelName),
        taskCount,
        MatrixWindow.expandArguments(
            product.left(),
            product.right(),
            product.target(),
            product.getRows(),
            product.getDepth(),
            product.getColumns(),
            product.targetWords(),
            storeMode,
            splitCount));
  }

  /** Returns the number of splits of the depth (split-K) that gives the device enough tasks. */
  private static long computeSplitCount(Product product, long tasksPerSplit) {
    boolean cpuVariant = usesCpuVariant(product);
    long saturatingTaskCount =
        product.getContext().device().computeUnits()
            * (cpuVariant ? 1 : SplitKConfig.SATURATING_ITEMS_PER_UNIT);
    long maxSplitCount =
        product.left().countRowWords() / (cpuVariant ? MIN_CPU_SPLIT_WORDS : MIN_GPU_SPLIT_WORDS);
    return Math.max(1, Math.min(saturatingTaskCount / tasksPerSplit, maxSplitCount));
  }

  private static boolean usesCpuVariant(Product product) {
    return BitKernels.usesCpuVariants(product.getContext());
  }

  private static Kernel getKernel(Product product, String kernelName) {
    return KernelLaunches.getKernel(
        product.getContext(),
        List.of(UntiledMultiplier.class, product.semiring()),
        () ->
            product
                .loadSource("product_untiled.cl")
                .define("STRIP_WORDS", STRIP_WORDS)
                .define("BATCH_BITS", SplitKConfig.BATCH_BITS)
                .define("MAX_LOCAL_SPLITS", SplitKConfig.MAX_LOCAL_SPLITS)
                .define("LANE_COUNT", LANE_COUNT),
        kernelName);
  }
}
