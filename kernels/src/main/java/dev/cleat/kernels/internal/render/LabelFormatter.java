package dev.cleat.kernels.internal.render;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Formats numbers, and sanitizes, truncates and wraps text, for labels and captions. */
public final class LabelFormatter {
  /** The width of text output, in characters. */
  public static final int TERMINAL_WIDTH = 80;

  private static final int SIGNIFICANT_DIGITS = 5;

  /** Control characters other than newline, bidirectional controls, and what XML forbids. */
  private static final Pattern UNPRINTABLE_CHARACTER =
      Pattern.compile(
          "[\\p{Cc}\\p{Cs}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}\\x{FFFE}\\x{FFFF}&&[^\\n]]");

  private LabelFormatter() {}

  /** Replaces each tab with two spaces, and each unprintable character with U+FFFD. */
  static String sanitizeText(String text) {
    return UNPRINTABLE_CHARACTER.matcher(text.replace("\t", "  ")).replaceAll("\uFFFD");
  }

  /** Returns {@code text} as one sanitized line of at most {@code maxLength} code points. */
  public static String truncateText(String text, int maxLength) {
    String line = sanitizeText(text).replace('\n', ' ');
    return line.codePointCount(0, line.length()) <= maxLength
        ? line
        : line.substring(0, line.offsetByCodePoints(0, maxLength - 1)) + "…";
  }

  /** Returns sanitized lines of at most {@code maxLength}, broken at spaces where possible. */
  public static List<String> wrapText(String text, int maxLength) {
    List<String> lines = new ArrayList<>();
    Pattern.compile(
            "\\S.{0," + (maxLength - 1) + "}(?= |$)|\\S{" + maxLength + "}", Pattern.MULTILINE)
        .matcher(sanitizeText(text))
        .results()
        .forEach(line -> lines.add(line.group()));
    return lines;
  }

  /** Formats {@code value} with thousands separators. */
  public static String formatInteger(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  /** Formats a count with a singular or plural noun, such as "1 row" or "1,000 rows". */
  public static String formatCount(long count, String noun) {
    return formatInteger(count) + " " + noun + (count == 1 ? "" : "s");
  }

  /** Formats a finite value: exactly if it is an integer below 2^53, else to five digits. */
  public static String formatNumber(double value) {
    return formatNumber(value, SIGNIFICANT_DIGITS);
  }

  private static String formatNumber(double value, int significantDigits) {
    return value == Math.rint(value) && Math.abs(value) < 0x1p53
        ? formatInteger((long) value)
        : formatDecimal(new BigDecimal(value, new MathContext(significantDigits)));
  }

  /** Formats two finite values with enough significant digits to distinguish them. */
  public static List<String> formatNumberPair(double first, double second) {
    int digits = SIGNIFICANT_DIGITS;
    while (first != second
        && formatNumber(first, digits - 1).equals(formatNumber(second, digits - 1))) {
      digits++;
    }
    return List.of(formatNumber(first, digits), formatNumber(second, digits));
  }

  /** Formats all digits of {@code value}, in scientific notation if that avoids many zeros. */
  static String formatDecimal(BigDecimal value) {
    BigDecimal stripped = value.stripTrailingZeros();
    int exponent = stripped.precision() - stripped.scale() - 1;
    return exponent < -4 || stripped.scale() < -6
        ? stripped.movePointLeft(exponent).stripTrailingZeros().toPlainString() + "e" + exponent
        : String.format(Locale.ROOT, "%,." + Math.max(0, stripped.scale()) + "f", stripped);
  }

  /** Returns the length of the longest of {@code labels}, or 0 if there are none. */
  static int getMaxLength(List<String> labels) {
    return labels.stream().mapToInt(String::length).max().orElse(0);
  }
}
