package dev.cleat.kernels.internal.io.csv;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Scans one cell as a decimal number with a given decimal mark. The digits before the mark can be
 * in groups of three. An instance holds the result of its last scan.
 */
final class NumberScanner {
  /** These are case-sensitive, since a title such as Na is no missing value. */
  private static final Set<String> MISSING_VALUES =
      Set.of(
          "", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "NULL", "null",
          "None");

  private static final Map<String, Double> INFINITIES =
      Map.of(
          "inf", Double.POSITIVE_INFINITY,
          "+inf", Double.POSITIVE_INFINITY,
          "-inf", Double.NEGATIVE_INFINITY,
          "infinity", Double.POSITIVE_INFINITY,
          "+infinity", Double.POSITIVE_INFINITY,
          "-infinity", Double.NEGATIVE_INFINITY);

  private static final char MINUS_SIGN = '\u2212';

  /** The apostrophes and no-break spaces that some locales put between groups of digits. */
  private static final String GROUP_SEPARATORS = "'\u2019\u00A0\u202F";

  private static final int GROUP_LENGTH = 3;

  /** Longer cells are text, which bounds the time of an exact conversion. */
  private static final int MAX_NUMBER_LENGTH = 1100;

  /** Any larger exponent gives zero or infinity too. */
  private static final int MAX_EXPONENT = 9999;

  /** Integers up to this magnitude, and the following powers of ten, are exact as doubles. */
  private static final long MAX_EXACT_SIGNIFICAND = 1L << 53;

  private static final double[] POWERS_OF_TEN = {
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22
  };

  // The number is digits[0, digitCount) times 10 to the exponent.
  private final char[] digits = new char[MAX_NUMBER_LENGTH];
  private int digitCount;
  private int exponent;
  private boolean isNegative;

  /** The value of the digits, unless that exceeds {@link #MAX_EXACT_SIGNIFICAND}. */
  private long significand;

  private boolean hasPointOrComma;

  /** Returns NaN for a missing value, an infinity for its name, and null for any other cell. */
  static @Nullable Double parseNonFinite(CharSequence cell) {
    String word = cell.toString().strip();
    return MISSING_VALUES.contains(word)
        ? Double.valueOf(Double.NaN)
        : INFINITIES.get(word.toLowerCase(Locale.ROOT));
  }

  /** Returns the comma for the point, and the point for the comma. */
  static char getOtherMark(char decimalMark) {
    return decimalMark == '.' ? ',' : '.';
  }

  /** Returns whether {@code cell} is a finite number. */
  boolean scan(CharSequence cell, char decimalMark) {
    int start = 0;
    int end = cell.length();
    while (start < end && cell.charAt(start) == ' ') {
      start++;
    }
    while (start < end && cell.charAt(end - 1) == ' ') {
      end--;
    }
    if (start == end || end - start > MAX_NUMBER_LENGTH) {
      return false;
    }
    digitCount = 0;
    exponent = 0;
    significand = 0;
    hasPointOrComma = false;
    isNegative = isMinus(cell.charAt(start));
    int index = isNegative || cell.charAt(start) == '+' ? start + 1 : start;
    index = scanGroups(cell, scanDigits(cell, index, end), end, getOtherMark(decimalMark));
    if (index < end && cell.charAt(index) == decimalMark) {
      hasPointOrComma = true;
      int fractionStart = index + 1;
      index = scanDigits(cell, fractionStart, end);
      exponent = fractionStart - index;
    }
    return digitCount > 0 && (index == end || scanExponent(cell, index, end));
  }

  /** Returns whether the number would change, or be none, with the other decimal mark. */
  boolean dependsOnMark() {
    return hasPointOrComma;
  }

  /** Returns the nearest double. */
  double toDouble() {
    double magnitude;
    if (significand > MAX_EXACT_SIGNIFICAND || Math.abs(exponent) >= POWERS_OF_TEN.length) {
      magnitude = Double.parseDouble(new String(digits, 0, digitCount) + "e" + exponent);
    } else if (exponent < 0) {
      magnitude = (double) significand / POWERS_OF_TEN[-exponent];
    } else {
      magnitude = (double) significand * POWERS_OF_TEN[exponent];
    }
    return isNegative ? -magnitude : magnitude;
  }

  /** Returns the exact value. */
  BigDecimal toDecimal() {
    BigDecimal magnitude =
        significand > MAX_EXACT_SIGNIFICAND
            ? new BigDecimal(digits, 0, digitCount).scaleByPowerOfTen(exponent)
            : BigDecimal.valueOf(significand, -exponent);
    return isNegative ? magnitude.negate() : magnitude;
  }

  /** Appends a run of digits, and returns the index after it. */
  private int scanDigits(CharSequence cell, int start, int end) {
    int index = start;
    for (; index < end && isDigit(cell.charAt(index)); index++) {
      char digit = cell.charAt(index);
      digits[digitCount++] = digit;
      if (significand <= MAX_EXACT_SIGNIFICAND) {
        significand = 10 * significand + (digit - '0');
      }
    }
    return index;
  }

  /** Scans the groups after the first. Returns the index of a malformed one, if there is one. */
  private int scanGroups(CharSequence cell, int start, int end, char groupMark) {
    if (start == end || digitCount == 0 || digitCount > GROUP_LENGTH || digits[0] == '0') {
      return start;
    }
    char separator = cell.charAt(start);
    if (separator != groupMark && (separator == '.' || GROUP_SEPARATORS.indexOf(separator) < 0)) {
      return start;
    }
    hasPointOrComma = separator == groupMark;
    int index = start;
    while (index < end && cell.charAt(index) == separator) {
      int groupEnd = scanDigits(cell, index + 1, end);
      if (groupEnd != index + 1 + GROUP_LENGTH) {
        return index;
      }
      index = groupEnd;
    }
    return index;
  }

  private boolean scanExponent(CharSequence cell, int start, int end) {
    if (Character.toLowerCase(cell.charAt(start)) != 'e' || start + 1 == end) {
      return false;
    }
    char sign = cell.charAt(start + 1);
    int digitsStart = isMinus(sign) || sign == '+' ? start + 2 : start + 1;
    int magnitude = 0;
    for (int i = digitsStart; i < end; i++) {
      if (!isDigit(cell.charAt(i))) {
        return false;
      }
      magnitude = Math.min(MAX_EXPONENT, 10 * magnitude + (cell.charAt(i) - '0'));
    }
    exponent += isMinus(sign) ? -magnitude : magnitude;
    return digitsStart < end;
  }

  private static boolean isDigit(char character) {
    return character >= '0' && character <= '9';
  }

  private static boolean isMinus(char character) {
    return character == '-' || character == MINUS_SIGN;
  }
}
