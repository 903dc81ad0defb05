package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.CType.Scalar;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.clc.ast.UnaryOperator;

/** The result types of the operators. An operand of unknown type gives an unknown result. */
final class ExpressionTypes {
  private ExpressionTypes() {}

  /** Returns {@code element}, or a vector of it if {@code shape} is a vector. */
  static CType replaceElement(CType shape, Scalar element) {
    return switch (shape) {
      case CType.Vector vector -> new CType.Vector(element, vector.length());
      case CType.Unknown _ -> shape;
      default -> element;
    };
  }

  /** Returns the type of a comparison or logical operation on values of {@code operand}. */
  static CType getTruthType(CType operand) {
    return replaceElement(
        operand,
        operand instanceof CType.Vector vector
            ? Scalar.getInteger(vector.element().getSize(), true)
            : Scalar.INT);
  }

  static CType getUnaryType(UnaryOperator operator, Expression operand) {
    return switch (operator) {
      case PLUS, NEGATE, BITWISE_NOT -> Types.promoteInteger(operand.type());
      case LOGICAL_NOT -> getTruthType(operand.type());
      case DEREFERENCE -> getPointee(operand);
      case ADDRESS_OF -> new CType.Pointer(Types.getObjectType(operand));
      case PRE_INCREMENT, PRE_DECREMENT, POST_INCREMENT, POST_DECREMENT -> operand.type();
    };
  }

  static CType getPointee(Expression pointer) {
    if (Types.decayArray(pointer.type()) instanceof CType.Pointer(var pointee)) {
      return pointee.type();
    }
    throw new UnsupportedSourceException(
        "it dereferences a value that is not known to be a pointer", pointer.location());
  }

  static CType getBinaryType(
      BinaryOperator operator, Expression leftOperand, Expression rightOperand, Scalar sizeType) {
    CType left = Types.decayArray(leftOperand.type());
    CType right = Types.decayArray(rightOperand.type());
    if (operator == BinaryOperator.COMMA) {
      return right;
    }
    if (operator.isShift()) {
      return Types.promoteInteger(left);
    }
    boolean hasPointer = left instanceof CType.Pointer || right instanceof CType.Pointer;
    if (operator.isComparison() || operator.isLogical()) {
      return hasPointer ? Scalar.INT : getTruthType(Types.getCommonType(left, right));
    }
    if (left instanceof CType.Pointer && right instanceof CType.Pointer) {
      return Scalar.getInteger(sizeType.getSize(), true);
    }
    if (hasPointer) {
      return left instanceof CType.Pointer ? left : right;
    }
    return Types.getCommonType(left, right);
  }

  static CType getConditionalType(Expression condition, Expression whenTrue, Expression whenFalse) {
    CType first = Types.decayArray(whenTrue.type());
    CType second = Types.decayArray(whenFalse.type());
    if (first instanceof CType.Pointer || second instanceof CType.Pointer) {
      return getCompositePointerType(whenTrue, whenFalse);
    }
    if (first == Scalar.VOID || second == Scalar.VOID) {
      return Scalar.VOID;
    }
    CType common = Types.getCommonType(first, second);
    if (condition.type() instanceof CType.Vector
        && first instanceof Scalar scalar
        && common instanceof Scalar promoted) {
      return replaceElement(condition.type(), scalar.equals(second) ? scalar : promoted);
    }
    return first instanceof Scalar || !Types.isSameType(first, second) ? common : first;
  }

  private static CType getCompositePointerType(Expression whenTrue, Expression whenFalse) {
    if (!(Types.decayArray(whenTrue.type()) instanceof CType.Pointer(var first))) {
      return Types.decayArray(whenFalse.type());
    }
    if (!(Types.decayArray(whenFalse.type()) instanceof CType.Pointer(var second))
        || isNullPointer(whenFalse)) {
      return new CType.Pointer(first);
    }
    if (isNullPointer(whenTrue)) {
      return new CType.Pointer(second);
    }
    QualifiedType pointee =
        Types.isSameType(first.type(), second.type()) ? first : QualifiedType.of(Scalar.VOID);
    AddressSpace space =
        first.addressSpace() == second.addressSpace() ? first.addressSpace() : AddressSpace.DEFAULT;
    return new CType.Pointer(
        pointee.withQualifiers(
            space,
            first.isConst() || second.isConst(),
            first.isVolatile() || second.isVolatile(),
            false));
  }

  /**
   * Returns whether an expression is {@code NULL}, or a literal zero with or without a cast to
   * {@code void *}.
   */
  static boolean isNullPointer(Expression expression) {
    return switch (expression) {
      case Expression.Predefined predefined -> predefined.name().equals("NULL");
      case Expression.IntegerLiteral literal -> literal.value() == 0;
      case Expression.Cast(_, var type, Expression.IntegerLiteral literal) ->
          literal.value() == 0
              && Types.getPointee(type.type()).equals(QualifiedType.of(Scalar.VOID));
      default -> false;
    };
  }

  /** Returns the type of a selection of vector components. */
  static CType getSwizzleType(CType.Vector vector, String components) {
    int length =
        switch (components) {
          case "lo", "hi", "even", "odd" -> (vector.length() + 1) / 2;
          default ->
              components.length() - (Character.toLowerCase(components.charAt(0)) == 's' ? 1 : 0);
        };
    return length <= 1 ? vector.element() : new CType.Vector(vector.element(), length);
  }
}
