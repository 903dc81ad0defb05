package dev.cleat.kernels.internal.render;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;

/**
 * A linear scale between two finite values. It works for any two distinct doubles, even if their
 * difference overflows or is subnormal.
 *
 * @param integerTicks whether ticks are restricted to integers
 */
public record Axis(double low, double high, boolean integerTicks) {
  /** A labeled mark at {@code fraction} of the axis's length, from 0 to 1. */
  public record Tick(double fraction, String label) {}

  private static final int MAX_HORIZONTAL_INTERVAL_COUNT = 10;
  private static final BigDecimal MILLION = BigDecimal.valueOf(1_000_000);

  /**
   * Returns an axis that covers {@code min} to {@code max}. If they are equal, the axis is padded
   * on both sides. If they are NaN, which means that there is no data, it runs from 0 to 1.
   *
   * @param marginFraction the padding at each end, as a fraction of {@code max - min}
   */
  public static Axis ofDataRange(
      double min, double max, double marginFraction, boolean integerTicks) {
    if (Double.isNaN(min)) {
      return new Axis(0, 1, integerTicks);
    }
    double margin =
        min < max
            ? marginFraction * max - marginFraction * min
            : Math.max(integerTicks || min == 0 ? 1 : Double.MIN_VALUE, Math.abs(min) / 10);
    return new Axis(
        Math.max(-Double.MAX_VALUE, min - margin),
        Math.min(Double.MAX_VALUE, max + margin),
        integerTicks);
  }

  /** Returns an axis of {@code cellCount} unit cells, each centered on its index. */
  public static Axis ofCells(long cellCount) {
    return new Axis(-0.5, cellCount - 0.5, true);
  }

  /** Maps {@code value} linearly, so that {@code low} is 0 and {@code high} is 1. */
  public double toFraction(double value) {
    return Double.isFinite(high - low)
        ? (value - low) / (high - low)
        : (value / 2 - low / 2) / (high / 2 - low / 2);
  }

  /** Returns up to {@code maxIntervalCount + 1} ticks, 1, 2 or 5 times a power of ten apart. */
  public List<Tick> computeTicks(int maxIntervalCount) {
    BigDecimal start = BigDecimal.valueOf(low);
    BigDecimal end = BigDecimal.valueOf(high);
    BigDecimal step = computeTickStep(end.subtract(start), Math.max(1, maxIntervalCount));
    boolean labelsInMillions =
        step.compareTo(MILLION.movePointLeft(1)) >= 0
            && Math.max(-low, high) >= 2e6
            && Math.max(-low, high) < 1e10;
    List<Tick> ticks = new ArrayList<>();
    BigDecimal value = start.divide(step, 0, RoundingMode.CEILING).multiply(step);
    for (; value.compareTo(end) <= 0; value = value.add(step)) {
      String label =
          labelsInMillions && value.signum() != 0
              ? LabelFormatter.formatDecimal(value.divide(MILLION)) + "M"
              : LabelFormatter.formatDecimal(value);
      ticks.add(new Tick(toFraction(value.doubleValue()), label));
    }
    return ticks;
  }

  /**
   * Returns as many ticks as fit along a horizontal axis without overlapping labels. {@code width}
   * and {@code characterWidth} have the same unit.
   */
  List<Tick> computeHorizontalTicks(double width, double characterWidth) {
    int intervalCount = Math.min(MAX_HORIZONTAL_INTERVAL_COUNT, (int) (width / characterWidth / 4));
    for (; ; intervalCount--) {
      List<Tick> ticks = computeTicks(intervalCount);
      if (intervalCount <= 1
          || ticks.size() < 2
          || (getMaxLabelLength(ticks) + 2) * characterWidth
              <= (ticks.get(1).fraction - ticks.get(0).fraction) * width) {
        return ticks;
      }
    }
  }

  public static int getMaxLabelLength(List<Tick> ticks) {
    return ticks.stream().mapToInt(tick -> tick.label.length()).max().orElse(0);
  }

  private BigDecimal computeTickStep(BigDecimal range, int maxIntervalCount) {
    BigDecimal powerOfTen = BigDecimal.ONE.scaleByPowerOfTen(range.precision() - range.scale() - 3);
    if (integerTicks) {
      powerOfTen = powerOfTen.max(BigDecimal.ONE);
    }
    for (; ; powerOfTen = powerOfTen.scaleByPowerOfTen(1)) {
      for (int multiplier : new int[] {1, 2, 5}) {
        BigDecimal step = powerOfTen.multiply(BigDecimal.valueOf(multiplier));
        if (step.multiply(BigDecimal.valueOf(maxIntervalCount)).compareTo(range) >= 0) {
          return step;
        }
      }
    }
  }
}
