package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.pass.PrintfFormat.Conversion;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;

/**
 * Formats values as C's printf does, in any locale. Java's own formatter differs in its rounding,
 * in {@code %g}, and in the precision of integers. A value that does not suit its conversion is
 * printed by one that does.
 */
final class PrintfFormatter {
  /** An argument, as the device stored it. */
  record Value(PrintfType type, ByteBuffer bytes) {
    String string() {
      String text = StandardCharsets.ISO_8859_1.decode(bytes.duplicate()).toString();
      return text.substring(0, text.indexOf('\0'));
    }
  }

  private static final int DEFAULT_PRECISION = 6;
  private static final int MAX_WIDTH = 9999;

  private final String flags;
  private final int width;
  private final int precision;
  private final Conversion conversion;

  private PrintfFormatter(Conversion conversion, int width, int precision) {
    this.conversion = conversion;
    this.flags = conversion.flags() + (width < 0 ? "-" : "");
    this.width = Math.abs(width);
    this.precision = precision;
  }

  /** Appends a character for each byte. A conversion that has no value stays as it is written. */
  static void append(StringBuilder out, PrintfFormat format, List<Value> values) {
    Iterator<Value> next = values.iterator();
    int left = values.size();
    for (int i = 0; i < format.conversions().size(); i++) {
      out.append(format.texts().get(i));
      Conversion conversion = format.conversions().get(i);
      if (!conversion.isKnown() || left <= conversion.countStarArguments()) {
        out.append(conversion).append(conversion.letter().isBlank() ? conversion.letter() : "");
        continue;
      }
      left -= 1 + conversion.countStarArguments();
      int width = readNumber(conversion.width(), next);
      String digits = conversion.precision();
      int precision = digits.isEmpty() ? -1 : readNumber(digits.substring(1), next);
      Value value = next.next();
      Conversion used =
          matchesType(conversion, value.type) ? conversion : conversion.adaptTo(value.type);
      PrintfFormatter text =
          new PrintfFormatter(used, width, used.precision().isEmpty() ? -1 : precision);
      for (int lane = 0; lane < value.type.lanes(); lane++) {
        out.append(lane == 0 ? "" : ",").append(text.formatLane(value, lane));
      }
    }
    out.append(format.texts().get(format.conversions().size()));
  }

  private static boolean matchesType(Conversion conversion, PrintfType type) {
    return conversion
        .expectedType()
        .filter(expected -> expected.kind().equals(type.kind()))
        .isPresent();
  }

  private static int readNumber(String digits, Iterator<Value> next) {
    if (!digits.equals("*")) {
      return digits.isEmpty() ? 0 : Integer.parseInt(digits);
    }
    Value value = next.next();
    return Math.clamp(value.type.readIntegerLane(value.bytes, 0), -MAX_WIDTH, MAX_WIDTH);
  }

  private String formatLane(Value value, int lane) {
    if (conversion.isFloating()) {
      return formatFloat(value.type.readFloatLane(value.bytes, lane));
    }
    return switch (conversion.letter()) {
      case "s" -> {
        String text = value.string();
        yield pad(
            "",
            precision < 0 ? text : text.substring(0, Math.min(precision, text.length())),
            false);
      }
      case "c" ->
          pad(
              "",
              Character.toString((int) value.type.readIntegerLane(value.bytes, 0) & 0xff),
              false);
      case "p" -> pad("0x", Long.toHexString(value.type.readIntegerLane(value.bytes, 0)), false);
      default -> formatInteger(value.type.readIntegerLane(value.bytes, lane));
    };
  }

  private String formatInteger(long bits) {
    char letter = conversion.letter().charAt(0);
    int unused =
        switch (conversion.length()) {
          case "hh" -> 56;
          case "h" -> 48;
          case "l" -> 0;
          default -> 32;
        };
    boolean signed = letter == 'd' || letter == 'i';
    long value = signed ? bits << unused >> unused : bits << unused >>> unused;
    boolean negative = signed && value < 0;
    int radix = letter == 'o' ? 8 : letter == 'x' || letter == 'X' ? 16 : 10;
    String digits =
        value == 0 && precision == 0 ? "" : Long.toUnsignedString(negative ? -value : value, radix);
    digits = "0".repeat(Math.max(0, precision - digits.length())) + digits;
    if (hasFlag('#') && radix == 8 && !digits.startsWith("0")) {
      digits = "0" + digits;
    }
    String prefix =
        signed ? formatSign(negative) : hasFlag('#') && radix == 16 && value != 0 ? "0x" : "";
    return applyLetterCase(pad(prefix, digits, precision < 0));
  }

  private String formatFloat(double value) {
    String sign = formatSign(Double.doubleToRawLongBits(value) < 0 && !Double.isNaN(value));
    if (!Double.isFinite(value)) {
      return applyLetterCase(pad(sign, Double.isNaN(value) ? "nan" : "inf", false));
    }
    int digits = precision < 0 ? DEFAULT_PRECISION : precision;
    BigDecimal exact = new BigDecimal(Math.abs(value));
    return applyLetterCase(
        switch (conversion.letter().toLowerCase(Locale.ROOT)) {
          case "f" -> pad(sign, formatFixed(exact, digits), true);
          case "e" -> pad(sign, formatScientific(exact, digits), true);
          case "g" -> pad(sign, formatGeneral(exact, Math.max(1, digits)), true);
          default -> pad(sign + "0x", formatHexFloat(Math.abs(value)), true);
        });
  }

  private String formatFixed(BigDecimal value, int decimals) {
    return value.setScale(decimals, RoundingMode.HALF_EVEN).toPlainString()
        + (decimals == 0 && hasFlag('#') ? "." : "");
  }

  private String formatScientific(BigDecimal value, int decimals) {
    int exponent = computeExponent(value, decimals + 1);
    return formatFixed(value.scaleByPowerOfTen(-exponent), decimals)
        + (exponent < 0 ? "e-" : "e+")
        + (Math.abs(exponent) < 10 ? "0" : "")
        + Math.abs(exponent);
  }

  private String formatGeneral(BigDecimal value, int digits) {
    int exponent = computeExponent(value, digits);
    String text =
        exponent < -4 || exponent >= digits
            ? formatScientific(value, digits - 1)
            : formatFixed(value, digits - 1 - exponent);
    return hasFlag('#') || !text.contains(".") ? text : text.replaceFirst("\\.?0*(?=e|$)", "");
  }

  private String formatHexFloat(double value) {
    int exponent = value == 0 ? 0 : Math.max(Math.getExponent(value), Double.MIN_EXPONENT);
    int kept = precision < 0 ? 13 : Math.min(precision, 13);
    long scaled = (long) Math.rint(Math.scalb(value, 4 * kept - exponent));
    String digits = Long.toHexString(scaled | 16L << (4 * kept)).substring(1);
    String fraction =
        precision < 0
            ? digits.substring(1).replaceFirst("0+$", "")
            : digits.substring(1) + "0".repeat(precision - kept);
    return digits.charAt(0)
        + (fraction.isEmpty() && !hasFlag('#') ? "" : "." + fraction)
        + (exponent < 0 ? "p" : "p+")
        + exponent;
  }

  /** The power of ten of the first digit, after rounding to so many. */
  private static int computeExponent(BigDecimal value, int digits) {
    BigDecimal rounded = value.round(new MathContext(digits, RoundingMode.HALF_EVEN));
    return rounded.precision() - rounded.scale() - 1;
  }

  private String formatSign(boolean negative) {
    return negative ? "-" : hasFlag('+') ? "+" : hasFlag(' ') ? " " : "";
  }

  private String pad(String prefix, String body, boolean takesZeros) {
    int paddingLength = Math.max(0, width - prefix.length() - body.length());
    if (hasFlag('-')) {
      return prefix + body + " ".repeat(paddingLength);
    }
    return takesZeros && hasFlag('0')
        ? prefix + "0".repeat(paddingLength) + body
        : " ".repeat(paddingLength) + prefix + body;
  }

  private String applyLetterCase(String text) {
    return Character.isUpperCase(conversion.letter().charAt(0))
        ? text.toUpperCase(Locale.ROOT)
        : text;
  }

  private boolean hasFlag(char flag) {
    return flags.indexOf(flag) >= 0;
  }
}
