package dev.cleat.internal.clc.ast;

import dev.cleat.internal.clc.ast.CType.Scalar;
import java.util.OptionalLong;

/** Evaluates scalar integer constant expressions as OpenCL C does. */
public final class ConstantEvaluator {
  private ConstantEvaluator() {}

  /**
   * Returns the value, sign- or zero-extended from the expression's type. It is empty if the
   * expression is not constant, or divides by zero. The time is linear in the expression's size.
   */
  public static OptionalLong evaluate(Expression expression) {
    if (!(expression.type() instanceof Scalar type) || !type.isInteger()) {
      return OptionalLong.empty();
    }
    OptionalLong value =
        switch (expression) {
          case Expression.IntegerLiteral literal -> OptionalLong.of(literal.value());
          case Expression.Unevaluated unevaluated -> unevaluated.value();
          case Expression.Identifier(_, _, Symbol.EnumConstant constant) -> constant.value();
          case Expression.Identifier(_, _, Symbol.Variable variable) -> variable.constantValue();
          case Expression.Cast cast -> evaluate(cast.operand());
          case Expression.Unary unary -> evaluateUnary(unary);
          case Expression.Binary binary -> evaluateBinary(binary);
          case Expression.Conditional conditional -> evaluateConditional(conditional);
          default -> OptionalLong.empty();
        };
    return value.isPresent() ? OptionalLong.of(type.wrapValue(value.getAsLong())) : value;
  }

  private static OptionalLong evaluateUnary(Expression.Unary unary) {
    OptionalLong operand = evaluate(unary.operand());
    if (operand.isEmpty()) {
      return operand;
    }
    return switch (unary.operator()) {
      case PLUS -> operand;
      case NEGATE -> OptionalLong.of(-operand.getAsLong());
      case BITWISE_NOT -> OptionalLong.of(~operand.getAsLong());
      case LOGICAL_NOT -> toValue(operand.getAsLong() == 0);
      default -> OptionalLong.empty();
    };
  }

  private static OptionalLong evaluateConditional(Expression.Conditional conditional) {
    OptionalLong condition = evaluate(conditional.condition());
    if (condition.isEmpty()) {
      return condition;
    }
    if (condition.getAsLong() == 0) {
      return evaluate(conditional.whenFalse());
    }
    Expression whenTrue = conditional.whenTrue();
    return whenTrue == null ? condition : evaluate(whenTrue);
  }

  private static OptionalLong evaluateBinary(Expression.Binary binary) {
    BinaryOperator operator = binary.operator();
    OptionalLong left = evaluate(binary.left());
    if (left.isEmpty()) {
      return left;
    }
    if (operator.isLogical()
        && (left.getAsLong() != 0) == (operator == BinaryOperator.LOGICAL_OR)) {
      return toValue(left.getAsLong() != 0);
    }
    OptionalLong right = evaluate(binary.right());
    CType operandType =
        operator.isShift()
            ? binary.type()
            : Types.getCommonType(binary.left().type(), binary.right().type());
    return right.isPresent() && operandType instanceof Scalar scalar
        ? applyOperator(operator, scalar, left.getAsLong(), right.getAsLong())
        : OptionalLong.empty();
  }

  /** Applies an operator in {@code type}. The caller converts the result to the result type. */
  private static OptionalLong applyOperator(
      BinaryOperator operator, Scalar type, long leftValue, long rightValue) {
    long left = type.wrapValue(leftValue);
    long right = type.wrapValue(rightValue);
    boolean isSigned = type.isSigned();
    int order = isSigned ? Long.compare(left, right) : Long.compareUnsigned(left, right);
    long shift = right & (type.getSize() * Byte.SIZE - 1);
    return switch (operator) {
      case COMMA -> OptionalLong.of(rightValue);
      case LOGICAL_OR, LOGICAL_AND -> toValue(right != 0);
      case BITWISE_OR -> OptionalLong.of(left | right);
      case BITWISE_XOR -> OptionalLong.of(left ^ right);
      case BITWISE_AND -> OptionalLong.of(left & right);
      case EQUAL -> toValue(order == 0);
      case NOT_EQUAL -> toValue(order != 0);
      case LESS -> toValue(order < 0);
      case GREATER -> toValue(order > 0);
      case LESS_OR_EQUAL -> toValue(order <= 0);
      case GREATER_OR_EQUAL -> toValue(order >= 0);
      case SHIFT_LEFT -> OptionalLong.of(left << shift);
      case SHIFT_RIGHT -> OptionalLong.of(isSigned ? left >> shift : left >>> shift);
      case ADD -> OptionalLong.of(left + right);
      case SUBTRACT -> OptionalLong.of(left - right);
      case MULTIPLY -> OptionalLong.of(left * right);
      case DIVIDE ->
          right == 0
              ? OptionalLong.empty()
              : OptionalLong.of(isSigned ? left / right : Long.divideUnsigned(left, right));
      case REMAINDER ->
          right == 0
              ? OptionalLong.empty()
              : OptionalLong.of(isSigned ? left % right : Long.remainderUnsigned(left, right));
    };
  }

  private static OptionalLong toValue(boolean condition) {
    return OptionalLong.of(condition ? 1 : 0);
  }
}
