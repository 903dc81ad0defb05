package dev.cleat.kernels.internal.tensor.format;

import dev.cleat.Type;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;

/**
 * Formats floating-point numbers as NumPy does: all in one notation, aligned at the decimal point,
 * and with the fewest digits that identify each.
 */
final class FloatFormatter {
  private static final int MAX_FRACTION_DIGITS = 8;
  private static final int MIN_EXPONENT_DIGITS = 2;
  private static final double MIN_POSITIONAL_MAGNITUDE = 1e-4;
  private static final double MAX_POSITIONAL_RATIO = 1e3;

  private final Type<?> type;
  private final double[] finiteValues;

  private FloatFormatter(Type<?> type, double[] values) {
    this.type = type;
    this.finiteValues = Arrays.stream(values).filter(Double::isFinite).toArray();
  }

  /** Returns the text of each value. The texts are aligned if they are padded on the left. */
  static List<String> formatAll(Type<?> type, double[] values) {
    FloatFormatter formatter = new FloatFormatter(type, values);
    var finiteTexts =
        (formatter.needsExponent() ? formatter.formatScientific() : formatter.formatPositional())
            .iterator();
    return Arrays.stream(values)
        .mapToObj(value -> Double.isFinite(value) ? finiteTexts.next() : formatNonFinite(value))
        .toList();
  }

  private static String formatNonFinite(double value) {
    return Double.isNaN(value) ? "nan" : formatSign(value) + "inf";
  }

  private static String formatSign(double value) {
    return Math.copySign(1, value) < 0 ? "-" : "";
  }

  private boolean needsExponent() {
    DoubleSummaryStatistics magnitudes =
        Arrays.stream(finiteValues).map(Math::abs).filter(value -> value > 0).summaryStatistics();
    double limit = type.equals(Type.DOUBLE) ? 1e8 : type.equals(Type.FLOAT) ? 1e6 : 1e3;
    return magnitudes.getCount() > 0
        && (magnitudes.getMax() >= limit
            || magnitudes.getMin() < roundToType(MIN_POSITIONAL_MAGNITUDE)
            || roundToType(magnitudes.getMax() / magnitudes.getMin()) > MAX_POSITIONAL_RATIO);
  }

  private List<String> formatPositional() {
    List<String> texts = Arrays.stream(finiteValues).mapToObj(this::formatPositional).toList();
    int maxLength = texts.stream().mapToInt(FloatFormatter::countFractionDigits).max().orElse(0);
    return texts.stream()
        .map(text -> text + " ".repeat(maxLength - countFractionDigits(text)))
        .toList();
  }

  private String formatPositional(double value) {
    BigDecimal digits = findShortestDecimal(value);
    if (digits.scale() > MAX_FRACTION_DIGITS) {
      digits = toExactMagnitude(value).setScale(MAX_FRACTION_DIGITS, RoundingMode.HALF_EVEN);
    }
    String text = digits.stripTrailingZeros().toPlainString();
    return formatSign(value) + (text.contains(".") ? text : text + ".");
  }

  private static int countFractionDigits(String text) {
    return text.length() - text.indexOf('.') - 1;
  }

  private List<String> formatScientific() {
    int precision = 1;
    int exponentLength = MIN_EXPONENT_DIGITS;
    for (double value : finiteValues) {
      BigDecimal digits = roundToPrecision(value, 1 + MAX_FRACTION_DIGITS, true);
      precision = Math.max(precision, digits.stripTrailingZeros().precision());
      exponentLength =
          Math.max(exponentLength, Integer.toString(Math.abs(getExponent(digits))).length());
    }
    int commonPrecision = precision;
    int commonExponentLength = exponentLength;
    return Arrays.stream(finiteValues)
        .mapToObj(value -> formatScientific(value, commonPrecision, commonExponentLength))
        .toList();
  }

  private String formatScientific(double value, int precision, int exponentLength) {
    BigDecimal rounded = roundToPrecision(value, precision, false);
    String digits = rounded.unscaledValue().toString();
    int exponent = getExponent(rounded);
    String exponentDigits = Integer.toString(Math.abs(exponent));
    return formatSign(value)
        + digits.charAt(0)
        + "."
        + digits.substring(1)
        + "0".repeat(precision - digits.length())
        + (exponent < 0 ? "e-" : "e+")
        + "0".repeat(Math.max(0, exponentLength - exponentDigits.length()))
        + exponentDigits;
  }

  private BigDecimal roundToPrecision(double value, int precision, boolean allowsFewerDigits) {
    BigDecimal shortest = findShortestDecimal(value);
    return shortest.precision() == precision
            || (allowsFewerDigits && shortest.precision() < precision)
        ? shortest
        : toExactMagnitude(value).round(new MathContext(precision, RoundingMode.HALF_EVEN));
  }

  private static int getExponent(BigDecimal decimal) {
    return decimal.precision() - decimal.scale() - 1;
  }

  private static BigDecimal toExactMagnitude(double value) {
    return new BigDecimal(Math.abs(value));
  }

  /** Returns the decimal with the fewest digits that rounds to the magnitude of {@code value}. */
  private BigDecimal findShortestDecimal(double value) {
    BigDecimal exact = toExactMagnitude(value);
    for (int precision = 1; ; precision++) {
      BigDecimal candidate = exact.round(new MathContext(precision, RoundingMode.HALF_EVEN));
      if (roundToType(candidate.doubleValue()) == Math.abs(value)) {
        return candidate;
      }
    }
  }

  private double roundToType(double value) {
    if (type.equals(Type.HALF)) {
      return Float.float16ToFloat(Float.floatToFloat16((float) value));
    }
    return type.equals(Type.FLOAT) ? (double) (float) value : value;
  }
}
