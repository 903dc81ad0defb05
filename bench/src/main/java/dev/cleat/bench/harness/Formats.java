package dev.cleat.bench.harness;

import java.util.Locale;

/** Formats the numbers in tables, independently of the default locale. */
public final class Formats {
  private Formats() {}

  /** Like {@link String#format}, in the root locale. */
  @SuppressWarnings("AnnotateFormatMethod") // The module has no Error Prone annotations.
  public static String format(String pattern, Object... arguments) {
    return String.format(Locale.ROOT, pattern, arguments);
  }

  /** Formats a time in s, ms or µs. */
  public static String formatTime(double seconds) {
    if (seconds >= 1) {
      return formatNumber(seconds) + " s";
    }
    return seconds >= 1e-3
        ? formatNumber(seconds * 1e3) + " ms"
        : formatNumber(seconds * 1e6) + " µs";
  }

  /** Formats a speed-up such as {@code 1.25x}. NaN gives the empty string. */
  public static String formatSpeedUp(double speedUp) {
    if (Double.isNaN(speedUp)) {
      return "";
    }
    return (speedUp < 0.1 ? format("%.3f", speedUp) : formatNumber(speedUp)) + "x";
  }

  /** Formats a size in the largest of B, KiB and MiB that divides it. */
  public static String formatBytes(long byteCount) {
    if (byteCount % (1 << 20) == 0) {
      return format("%,d MiB", byteCount >> 20);
    }
    return byteCount % (1 << 10) == 0
        ? format("%,d KiB", byteCount >> 10)
        : format("%,d B", byteCount);
  }

  /** Formats a number with two decimals below 10, one below 100 and none from there on. */
  public static String formatNumber(double value) {
    return format(value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
  }
}
