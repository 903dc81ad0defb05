package dev.cleat.kernels.internal.io.edgelist;

import java.math.BigDecimal;
import java.util.regex.Pattern;

/**
 * The lexical type of a field. A column's type is the maximum, in this order, of its fields' types.
 */
enum FieldType {
  /** Empty, or a marker such as NA. */
  MISSING,
  /** A date or a time of day. */
  DATE,
  /** An integer of nine or more digits, such as a Unix time. */
  LARGE_INTEGER,
  /** Any other unsigned integer. */
  INTEGER,
  /** An unsigned integer that is written like 2.0 or 2e0. */
  INTEGRAL_DECIMAL,
  /** Any other number. */
  REAL,
  /** Anything else. */
  TEXT;

  /** A comment at the end of a field. {@code Issue #7} has none. */
  static final Pattern TRAILING_COMMENT = Pattern.compile("\\s#(?!\\d).*");

  private static final int MAX_NUMBER_LENGTH = 40;
  private static final int MIN_LARGE_INTEGER_LENGTH = 9;
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(\\d++([.,]\\d*+)?|\\.\\d++)([eE][+-]?\\d{1,4})?");
  private static final Pattern DIGITS = Pattern.compile("\\+?\\d++");
  private static final Pattern DOT_AS_THOUSANDS_SEPARATOR = Pattern.compile("\\d{1,3}\\.\\d{3}");
  private static final Pattern MISSING_MARKER = Pattern.compile("(?i)(#?n/?a|nan|null|none|-)?");
  private static final Pattern DATE_OR_TIME =
      Pattern.compile(
          "(\\d{4}[-/]\\d\\d?[-/]\\d\\d?|\\d\\d?[-/.]\\d\\d?[-/.]\\d{4})([T ]\\d\\d?:.*)?"
              + "|\\d\\d?:\\d\\d(:\\d\\d(\\.\\d+)?)?");

  static FieldType of(String field) {
    String text = removeComment(field);
    if (DIGITS.matcher(text).matches()) {
      return text.length() < MIN_LARGE_INTEGER_LENGTH ? INTEGER : LARGE_INTEGER;
    }
    if (isNumber(text)) {
      return parseUnsignedInteger(text) >= 0 ? INTEGRAL_DECIMAL : REAL;
    }
    if (MISSING_MARKER.matcher(text).matches()) {
      return MISSING;
    }
    return DATE_OR_TIME.matcher(text).matches() ? DATE : TEXT;
  }

  boolean isNumber() {
    return compareTo(LARGE_INTEGER) >= 0 && compareTo(REAL) <= 0;
  }

  /** Parses 2, 2.0 and 2e0. Returns -1 for anything else, even 2.000, which may be 2000. */
  static long parseUnsignedInteger(String field) {
    String text = removeComment(field);
    if (!isNumber(text) || DOT_AS_THOUSANDS_SEPARATOR.matcher(text).matches()) {
      return -1;
    }
    try {
      return Math.max(-1, new BigDecimal(text).longValueExact());
    } catch (NumberFormatException | ArithmeticException _) {
      return -1;
    }
  }

  /** Whether a field that is a number has the value zero. */
  static boolean isZero(String number) {
    return new BigDecimal(removeComment(number).replace(',', '.')).signum() == 0;
  }

  private static boolean isNumber(String text) {
    return text.length() <= MAX_NUMBER_LENGTH && NUMBER.matcher(text).matches();
  }

  private static String removeComment(String field) {
    return field.indexOf('#') < 0
        ? field
        : TRAILING_COMMENT.matcher(field).replaceFirst("").strip();
  }
}
