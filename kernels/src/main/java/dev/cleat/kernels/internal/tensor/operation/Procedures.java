package dev.cleat.kernels.internal.tensor.operation;

import dev.cleat.Type;
import dev.cleat.array.Fn;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import org.jspecify.annotations.Nullable;

/** The elementwise functions that need statements, and so are not one IR expression. */
final class Procedures {
  /** A negative exponent gives the truncated reciprocal, which is 0 unless the base is 1 or -1. */
  private static final String INTEGER_POWER =
      """
      (x, y) -> {
        ulong result = (y >= 0 || x == 1 || x == -1) ? 1 : 0;
        ulong base = x;
        for (ulong exponent = y; exponent != 0; exponent >>= 1) {
          if (exponent & 1) result *= base;
          base *= base;
        }
        return result;
      }\
      """;

  /** The remainder is exact, so the quotient is within a rounding error of an integer. */
  private static final String REAL_FLOOR_DIVISION =
      """
      (x, y) -> {
        if (y == 0) return x / y;
        %1$s rest = fmod(x, y);
        %1$s quotient = rint((x - rest) / y) - (rest != 0 && (rest < 0) != (y < 0) ? 1 : 0);
        return quotient != 0 ? quotient : copysign(quotient, x / y);
      }\
      """;

  private static final String REAL_REMAINDER =
      """
      (x, y) -> {
        %1$s rest = fmod(x, y);
        if (rest == 0) return copysign(rest, y);
        return (rest < 0) != (y < 0) ? rest + y : rest;
      }\
      """;

  private Procedures() {}

  /**
   * Returns the function for operands of {@code type}, or null if the operator's formula applies.
   */
  static @Nullable Fn findProcedure(Operator operator, Type<?> type) {
    boolean isReal = ElementTypes.isFloatingPoint(type);
    String lambda =
        switch (operator) {
          case POW -> isReal ? null : INTEGER_POWER;
          case FLOOR_DIVIDE -> isReal ? REAL_FLOOR_DIVISION : null;
          case REMAINDER -> isReal ? REAL_REMAINDER : null;
          default -> null;
        };
    return lambda == null ? null : Fn.of(type, lambda.formatted(ElementTypes.getComputeType(type)));
  }
}
