package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.internal.ir.ScalarType;
import dev.cleat.kernels.internal.tensor.graph.ReduceOperator;
import java.util.List;
import java.util.Locale;

/**
 * The state of a reduction, as one or two fields, and the OpenCL C that updates it for scalars and
 * vectors alike. Each operator commutes, so the order of the elements affects only rounding.
 *
 * @param type the type of the elements, which has at least 32 bits
 * @param isCompensated whether a sum has a second field for its rounding errors (Knuth's TwoSum)
 */
public record Accumulator(ReduceOperator operator, ScalarType type, boolean isCompensated) {
  /**
   * Returns the accumulator for elements of a type.
   *
   * @param isShort whether there are so few elements that floats can be added as they are
   */
  public static Accumulator select(
      ReduceOperator operator, ScalarType elementType, boolean isShort, boolean usesFp64) {
    if (operator != ReduceOperator.SUM && operator != ReduceOperator.PRODUCT) {
      boolean isNarrow = elementType.getBitCount() < Integer.SIZE;
      return new Accumulator(operator, isNarrow ? ScalarType.INT : elementType, false);
    }
    if (!elementType.isFloatingPoint()) {
      // Unsigned arithmetic wraps, and gives the same bits for signed elements.
      return new Accumulator(operator, ScalarType.ULONG, false);
    }
    ScalarType type = usesFp64 && !isShort ? ScalarType.DOUBLE : elementType;
    return new Accumulator(
        operator, type, operator == ReduceOperator.SUM && !isShort && type == elementType);
  }

  List<ScalarType> getFieldTypes(ScalarType indexType) {
    if (operator.findsPosition()) {
      return List.of(type, indexType);
    }
    return isCompensated ? List.of(type, type) : List.of(type);
  }

  /** Whether combining an element twice changes nothing. */
  boolean isIdempotent() {
    return operator.findsPosition()
        || operator == ReduceOperator.MIN
        || operator == ReduceOperator.MAX;
  }

  /** Returns the scalar value of each field for no elements. */
  List<String> formatIdentity(ScalarType indexType) {
    String value =
        switch (operator) {
          case SUM, WIDENED_SUM -> "0";
          case PRODUCT -> "1";
          case MIN, ARGMIN -> type.isFloatingPoint() ? "INFINITY" : formatLimit(type, "_MAX");
          case MAX, ARGMAX ->
              type.isFloatingPoint()
                  ? "-INFINITY"
                  : type.isSignedInteger() ? formatLimit(type, "_MIN") : "0";
        };
    if (operator.findsPosition()) {
      return List.of(value, formatLimit(indexType, "_MAX"));
    }
    return isCompensated ? List.of(value, "0") : List.of(value);
  }

  /** Returns the statement that combines the variables {@code other} into {@code fields}. */
  String formatCombine(
      List<String> fields, List<String> other, ScalarType indexType, int laneCount) {
    String a = fields.getFirst();
    String b = other.getFirst();
    String typeName = VectorSyntax.formatType(type, laneCount);
    String comparison =
        operator == ReduceOperator.MIN || operator == ReduceOperator.ARGMIN ? "<" : ">";
    if (operator.findsPosition()) {
      String precedes = other.getLast() + " < " + fields.getLast();
      String condition =
          type.isFloatingPoint()
              ? "(%2$s %3$s %1$s) | ((%2$s == %1$s) & precedes)"
                  + " | ((%2$s != %2$s) & ((%1$s == %1$s) | precedes))"
              : "(%2$s %3$s %1$s) | ((%2$s == %1$s) & precedes)";
      return "{ %s precedes = %s, replaces = %s; %s = replaces ? %s : %4$s; %s = %s ? %s : %6$s; }"
          .formatted(
              VectorSyntax.formatType(type.toSigned(), laneCount),
              VectorSyntax.formatConversion(type.toSigned(), laneCount, precedes),
              condition.formatted(a, b, comparison),
              a,
              b,
              fields.getLast(),
              VectorSyntax.formatConversion(indexType.toSigned(), laneCount, "replaces"),
              other.getLast());
    }
    if (isCompensated) {
      return ("{ %1$s sum = %2$s + %3$s, added = sum - %2$s;"
              + " %4$s = (%4$s + %5$s) + ((%2$s - (sum - added)) + (%3$s - added)); %2$s = sum; }")
          .formatted(typeName, a, b, fields.getLast(), other.getLast());
    }
    if (isIdempotent()) {
      return type.isFloatingPoint()
          ? "%1$s = ((%2$s %3$s %1$s) | (%2$s != %2$s)) ? %2$s : %1$s;".formatted(a, b, comparison)
          : "%1$s = %2$s %3$s %1$s ? %2$s : %1$s;".formatted(a, b, comparison);
    }
    return a + (operator == ReduceOperator.PRODUCT ? " *= " : " += ") + b + ";";
  }

  /** Returns the expression for the result. */
  String formatResult(List<String> fields, int laneCount) {
    if (operator.findsPosition()) {
      return VectorSyntax.formatConversion(ScalarType.LONG, laneCount, fields.getLast());
    }
    return isCompensated
        ? "isfinite(%2$s) ? %1$s + %2$s : %1$s".formatted(fields.getFirst(), fields.getLast())
        : fields.getFirst();
  }

  private static String formatLimit(ScalarType type, String suffix) {
    return type.getTypeName().toUpperCase(Locale.ROOT) + suffix;
  }
}
