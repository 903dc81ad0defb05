package dev.cleat.internal.ir;

import java.util.Arrays;
import java.util.List;

/** Rejects a node whose operands have the wrong types, at the call that constructs it. */
final class TypeRules {
  private TypeRules() {}

  static void require(boolean isValid, Object operation, Expression... operands) {
    if (!isValid) {
      throw createError(operation, Arrays.asList(operands));
    }
  }

  static IllegalArgumentException createError(Object operation, List<Expression> operands) {
    List<ScalarType> types = operands.stream().map(Expression::type).toList();
    return new IllegalArgumentException(
        operation + " cannot have operands of types " + types + ".");
  }
}
