package dev.cleat.internal.types;

import dev.cleat.Type;
import java.math.BigInteger;

/** Formats Java values as the replacement text of an OpenCL C macro. */
public final class MacroLiterals {
  /** Matches text that would continue past its {@code #define} line or end it early. */
  private static final String MULTILINE_REGEX = "(?s).*([\r\n]|/\\*).*|.*\\\\\\s*";

  private MacroLiterals() {}

  /**
   * Returns {@code value} as OpenCL C.
   *
   * @param macroName the macro's name, for error messages
   * @param value a number, a boolean, a {@link Type} or one line of code
   * @throws IllegalArgumentException if {@code value} is anything else
   */
  public static String formatValue(String macroName, Object value) {
    if (value instanceof Boolean flag) {
      return flag ? "1" : "0";
    }
    if (value instanceof Type<?> type) {
      return type.name();
    }
    if (value instanceof Number number) {
      String literal = Values.isInteger(number) ? formatInteger(number) : formatFloat(number);
      return literal.startsWith("-") ? "(" + literal + ")" : literal;
    }
    if (value instanceof CharSequence text) {
      String code = text.toString();
      if (code.matches(MULTILINE_REGEX)) {
        throw new IllegalArgumentException(
            "The value of %s must be one line of code, without a /* comment: %s"
                .formatted(macroName, code));
      }
      return code;
    }
    throw new IllegalArgumentException(
        "The value of %s must be a number, a boolean, a type or code, but got %s."
            .formatted(macroName, Values.describe(value)));
  }

  /** A Float becomes a {@code float} expression, and any other number a {@code double}. */
  private static String formatFloat(Number number) {
    double value = number.doubleValue();
    if (!Double.isFinite(value)) {
      String constant = Double.isNaN(value) ? "NAN" : value > 0 ? "INFINITY" : "-INFINITY";
      return number instanceof Float ? constant : "(1.0 * " + constant + ")";
    }
    return number instanceof Float ? number + "f" : Double.toString(value);
  }

  private static String formatInteger(Number number) {
    BigInteger value = new BigInteger(number.toString());
    // The minimum of a signed type has no literal, since its magnitude needs a wider type.
    if (value.equals(BigInteger.valueOf(Long.MIN_VALUE))) {
      return "LONG_MIN";
    } else if (number.equals(Integer.MIN_VALUE)) {
      return "INT_MIN";
    }
    return value + (value.bitLength() == Long.SIZE ? "UL" : number instanceof Long ? "L" : "");
  }
}
