package dev.cleat.kernels.internal.bitmatmul;

import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;

/**
 * Split-K launch configuration for the GPU variant of the {@code add_rows} kernel. Each word of the
 * result is summed by {@code localSplits * globalSplits} work-items, which divide the depth.
 *
 * @param resultWords the number of words in the result
 * @param batchCount the depth, in units of {@link #BATCH_BITS}
 * @param localSplits the work-items of one word within a work-group, a power of two. They combine
 *     their sums in local memory.
 * @param globalSplits the work-groups of one word. They combine their sums with global atomics.
 */
record SplitKConfig(long resultWords, long batchCount, int localSplits, long globalSplits) {
  /** The bits of the depth that a work-item processes at a time. */
  static final int BATCH_BITS = 16;

  /** With more local splits, a work-group would read less than a cache line of each row. */
  static final int MAX_LOCAL_SPLITS = 16;

  /** The work-items that saturate one compute unit of a GPU. */
  static final int SATURATING_ITEMS_PER_UNIT = 2048;

  /** Global splits need a launch that clears the target, which costs as much as 8 batches. */
  private static final int MIN_BATCHES_PER_SPLIT = 8;

  static SplitKConfig of(Product product) {
    long resultWords = product.getRows() * product.targetWords();
    long batchCount = Math.ceilDiv(product.getDepth(), BATCH_BITS);
    long itemsPerWord =
        product.getContext().device().computeUnits() * SATURATING_ITEMS_PER_UNIT / resultWords;
    int localSplits =
        Integer.highestOneBit(Math.clamp(Math.min(itemsPerWord, batchCount), 1, MAX_LOCAL_SPLITS));
    long globalSplits =
        Math.min(itemsPerWord, batchCount / MIN_BATCHES_PER_SPLIT) / MAX_LOCAL_SPLITS;
    return new SplitKConfig(resultWords, batchCount, localSplits, Math.max(1, globalSplits));
  }

  /** Returns the number of work-items that sum one word. */
  long countSplits() {
    return localSplits * globalSplits;
  }

  /** Returns the global size, which has whole work-groups for each global split. */
  long countWorkItems() {
    return Sizes.roundUp(resultWords * localSplits, BitKernels.GROUP_SIZE) * globalSplits;
  }

  /** See {@link Multiplier#estimateNanos}. The launch is bound by throughput or by latency. */
  double estimateNanos() {
    double throughputNanos = (double) resultWords * (0.007 + 0.012 * (double) batchCount);
    double latencyNanos = 1000.0 * (double) Math.ceilDiv(batchCount, countSplits());
    return Math.max(throughputNanos, latencyNanos)
        + (globalSplits > 1 ? Multiplier.LAUNCH_NANOS : 0);
  }
}
