package dev.cleat.kernels.internal.downsample;

import java.util.List;

/**
 * The statistics of the values in one block. {@code min}, {@code max} and {@code mean} cover the
 * finite values only, and are NaN if there are none.
 */
public record BlockStatistics(
    double min, double max, double mean, long nanCount, long infinityCount) {
  /** Returns the statistics of a block that contains only {@code value}. */
  static BlockStatistics of(double value) {
    double finiteValue = Double.isFinite(value) ? value : Double.NaN;
    return new BlockStatistics(
        finiteValue,
        finiteValue,
        finiteValue,
        Double.isNaN(value) ? 1 : 0,
        Double.isInfinite(value) ? 1 : 0);
  }

  /** Returns the extrema and counts over all {@code blocks}. The result's mean is NaN. */
  public static BlockStatistics mergeAll(List<BlockStatistics> blocks) {
    List<BlockStatistics> finiteBlocks =
        blocks.stream().filter(BlockStatistics::hasFiniteValues).toList();
    return new BlockStatistics(
        finiteBlocks.stream().mapToDouble(BlockStatistics::min).min().orElse(Double.NaN),
        finiteBlocks.stream().mapToDouble(BlockStatistics::max).max().orElse(Double.NaN),
        Double.NaN,
        blocks.stream().mapToLong(BlockStatistics::nanCount).sum(),
        blocks.stream().mapToLong(BlockStatistics::infinityCount).sum());
  }

  public boolean hasFiniteValues() {
    return !Double.isNaN(min);
  }

  public boolean hasNonFiniteValues() {
    return getNonFiniteCount() > 0;
  }

  public long getNonFiniteCount() {
    return nanCount + infinityCount;
  }
}
