package dev.cleat.kernels.internal.plot;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.downsample.BlockStatistics;
import dev.cleat.kernels.internal.downsample.ColumnHistogram;
import dev.cleat.kernels.internal.downsample.ScalarColumn;
import dev.cleat.kernels.internal.render.Axis;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The counts of equal-width bins that together span {@code axis}. */
record HistogramBins(Axis axis, List<Long> counts) {
  /** Below these magnitudes, bin edges halfway between two integers are exactly representable. */
  private static final double DOUBLE_HALF_INTEGER_LIMIT = 0x1p51;

  private static final double FLOAT_HALF_INTEGER_LIMIT = 0x1p22;

  /**
   * Returns at most {@code maxBinCount} bins that cover all finite values of {@code column}. For an
   * integer column, every bin spans the same number of integers. Constant floating-point data
   * yields three bins, with all values in the middle one.
   *
   * @param statistics the statistics of the entire column
   */
  static HistogramBins ofDataRange(
      Buffer<?> buffer, ScalarColumn column, BlockStatistics statistics, int maxBinCount) {
    if (!statistics.hasFiniteValues()) {
      return new HistogramBins(new Axis(0, 1, false), List.of(0L));
    }
    boolean isInteger = !column.isFloatingPoint();
    double min = statistics.min();
    double max = statistics.max();
    double halfIntegerLimit =
        DeviceCapabilities.of(buffer.context()).getWidestFloatType().equals(Type.DOUBLE)
            ? DOUBLE_HALF_INTEGER_LIMIT
            : FLOAT_HALF_INTEGER_LIMIT;
    if (isInteger && Math.max(-min, max) < halfIntegerLimit) {
      double binWidth = Math.ceil((max - min + 1) / maxBinCount);
      int binCount = (int) Math.ceil((max - min + 1) / binWidth);
      Axis axis = new Axis(min - 0.5, min - 0.5 + binCount * binWidth, true);
      return ofRange(buffer, column, binCount, axis);
    }
    Axis axis = Axis.ofDataRange(min, max, 0, isInteger);
    return min == max
        ? new HistogramBins(axis, List.of(0L, buffer.length() - statistics.getNonFiniteCount(), 0L))
        : ofRange(buffer, column, maxBinCount, axis);
  }

  /** Returns {@code binCount} bins that span {@code axis}. Values outside it are not counted. */
  static HistogramBins ofRange(Buffer<?> buffer, ScalarColumn column, int binCount, Axis axis) {
    long[] counts =
        ColumnHistogram.computeCounts(buffer, column, binCount, axis.low(), axis.high());
    return new HistogramBins(axis, Arrays.stream(counts).boxed().toList());
  }

  long getMaxCount() {
    return counts.stream().mapToLong(Long::longValue).max().orElse(0);
  }

  long getTotalCount() {
    return sumCounts(counts);
  }

  /**
   * Merges each run of {@code mergeFactor} adjacent bins into one. If the last run is incomplete,
   * the axis is extended so that all bins have the same width.
   */
  HistogramBins mergeBins(int mergeFactor) {
    List<Long> mergedCounts = new ArrayList<>();
    for (int i = 0; i < counts.size(); i += mergeFactor) {
      mergedCounts.add(sumCounts(counts.subList(i, Math.min(counts.size(), i + mergeFactor))));
    }
    double extensionFraction = (double) mergedCounts.size() * mergeFactor / counts.size() - 1;
    double extension = extensionFraction * axis.high() - extensionFraction * axis.low();
    double high = Math.min(Double.MAX_VALUE, axis.high() + extension);
    return new HistogramBins(new Axis(axis.low(), high, axis.integerTicks()), mergedCounts);
  }

  private static long sumCounts(List<Long> counts) {
    return counts.stream().mapToLong(Long::longValue).sum();
  }
}
