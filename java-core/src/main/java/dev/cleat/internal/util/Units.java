package dev.cleat.internal.util;

import java.time.Duration;
import java.util.Locale;

/** Formats durations and throughputs with three significant digits and a decimal unit prefix. */
public final class Units {
  private Units() {}

  /** Returns text such as {@code 12.3 µs}. */
  public static String formatDuration(Duration duration) {
    return formatScaled((double) duration.toNanos(), "ns", "µs", "ms", "s");
  }

  /** Returns text such as {@code 21.8 GB/s}. */
  public static String formatRate(double bytesPerSecond) {
    return formatScaled(bytesPerSecond, "B/s", "kB/s", "MB/s", "GB/s", "TB/s");
  }

  /** {@code value} is in the first of the {@code units}, and each unit is 1000 times the last. */
  private static String formatScaled(double value, String... units) {
    // Each threshold is the smallest value that rounds to the next power of ten.
    int unitIndex = 0;
    for (; value >= 999.5 && unitIndex < units.length - 1; unitIndex++) {
      value /= 1000;
    }
    int decimalCount = unitIndex == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return String.format(Locale.ROOT, "%." + decimalCount + "f %s", value, units[unitIndex]);
  }
}
