package dev.cleat.internal.util;

import java.util.Locale;

/** Rounds and formats sizes. */
public final class Sizes {
  private static final String UNIT_PREFIXES = "KMGT";
  private static final int BITS_PER_UNIT = 10;

  private Sizes() {}

  /**
   * Returns the smallest multiple of the positive {@code multiple} that is at least {@code value}.
   */
  public static long roundUp(long value, long multiple) {
    return Math.ceilDiv(value, multiple) * multiple;
  }

  /** Formats a byte count in binary units, such as {@code 512 B} or {@code 1.5 MiB}. */
  public static String formatBytes(long bytes) {
    int log2 = Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1);
    int exponent = Math.min(UNIT_PREFIXES.length(), log2 / BITS_PER_UNIT);
    return exponent == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT,
            "%.1f %ciB",
            bytes / (double) (1L << (BITS_PER_UNIT * exponent)),
            UNIT_PREFIXES.charAt(exponent - 1));
  }
}
