package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.UnaryOperator;
import dev.cleat.kernels.internal.tensor.codegen.VectorSyntax.Value;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Formats the IR's operations that one OpenCL C operator or built-in applies to whole vectors. */
final class VectorOperations {
  private VectorOperations() {}

  /** Returns the operation at the root of {@code expression}, or null if it has no vector form. */
  static @Nullable String format(Expression expression, List<Value> operands, int laneCount) {
    List<String> vectors = operands.stream().map(value -> value.formatAsVector(laneCount)).toList();
    ScalarType type = expression.type();
    return switch (expression) {
      case Expression.Unary unary when type.isFloatingPoint() ->
          (unary.operator() == UnaryOperator.ABS ? "fabs(" : "-(") + vectors.getFirst() + ")";
      case Expression.Binary binary -> formatBinary(binary, vectors, laneCount);
      case Expression.Compare compare -> formatComparison(compare, vectors, laneCount);
      case Expression.Select _ ->
          "-%s ? %s : %s"
              .formatted(
                  VectorSyntax.formatConversion(type.toSigned(), laneCount, vectors.getFirst()),
                  vectors.get(1),
                  vectors.get(2));
      case Convert convert
          when convert.mode() == Convert.Mode.ROUND || convert.mode() == Convert.Mode.WRAP ->
          VectorSyntax.formatConversion(type, laneCount, vectors.getFirst());
      case Expression.Intrinsic intrinsic when hasVectorBuiltIn(intrinsic.function()) ->
          intrinsic.function().name().toLowerCase(Locale.ROOT).replace("_", "")
              + ("(" + String.join(", ", vectors) + ")");
      default -> null;
    };
  }

  private static @Nullable String formatBinary(
      Expression.Binary binary, List<String> vectors, int laneCount) {
    ScalarType type = binary.type();
    String operator =
        switch (binary.operator()) {
          case ADD -> "+";
          case SUBTRACT -> "-";
          case MULTIPLY -> "*";
          case DIVIDE -> type.isFloatingPoint() ? "/" : null;
          case AND -> "&";
          case OR -> "|";
          case XOR -> "^";
          default -> null;
        };
    if (operator == null) {
      return null;
    }
    // Only unsigned integers are defined to wrap.
    return type.isSignedInteger()
        ? "as_%s(as_%s(%s) %s as_%2$s(%s))"
            .formatted(
                VectorSyntax.formatType(type, laneCount),
                VectorSyntax.formatType(type.toUnsigned(), laneCount),
                vectors.getFirst(),
                operator,
                vectors.getLast())
        : vectors.getFirst() + " " + operator + " " + vectors.getLast();
  }

  private static @Nullable String formatComparison(
      Expression.Compare compare, List<String> vectors, int laneCount) {
    String operator =
        switch (compare.comparison()) {
          case EQUAL -> "==";
          case NOT_EQUAL -> "!=";
          case LESS -> "<";
          case LESS_OR_EQUAL -> "<=";
          case GREATER -> ">";
          case GREATER_OR_EQUAL -> ">=";
          default -> null;
        };
    // A vector comparison gives -1 where it holds.
    return operator == null
        ? null
        : VectorSyntax.formatConversion(
            ScalarType.BOOL,
            laneCount,
            "-(%s %s %s)".formatted(vectors.getFirst(), operator, vectors.getLast()));
  }

  private static boolean hasVectorBuiltIn(MathFunction function) {
    return switch (function) {
      case SQRT, RSQRT, CBRT, EXP, EXP2, EXPM1, LOG, LOG2, LOG10, LOG1P, POW, HYPOT -> true;
      case SIN, COS, TAN, ASIN, ACOS, ATAN, ATAN2, SINH, COSH, TANH, ASINH, ACOSH, ATANH -> true;
      case ERF, ERFC, FLOOR, CEIL, TRUNC, RINT, COPY_SIGN, FMA -> true;
      default -> false;
    };
  }
}
