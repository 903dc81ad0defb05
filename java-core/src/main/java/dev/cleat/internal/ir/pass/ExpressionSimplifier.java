package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.ArrayLength;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Compare;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.Intrinsic;
import dev.cleat.internal.ir.Expression.Select;
import dev.cleat.internal.ir.Expression.Unary;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.UnaryOperator;
import java.util.List;
import java.util.Objects;

/** Folds constants and applies algebraic identities, at the root of an expression. */
final class ExpressionSimplifier {
  private ExpressionSimplifier() {}

  /** Returns an expression with the value of {@code node}, whose operands are simplified. */
  static Expression simplify(Expression node) {
    return switch (ConstantEvaluator.evaluate(node)) {
      case ArrayLength(Array array) when !array.isParameter() -> Constant.ofLong(array.length());
      case Unary(var operator, var operand)
          when operator == UnaryOperator.NOT && operand.type() == ScalarType.BOOL ->
          operand.negate();
      case Binary binary -> simplifyBinary(binary);
      case Compare compare -> simplifyComparison(FloatNarrower.narrowComparison(compare));
      case Select select -> simplifySelect(select);
      case Convert convert -> simplifyConversion(FloatNarrower.narrowConversion(convert));
      case Intrinsic intrinsic -> simplifyIntrinsic(intrinsic);
      case Expression other -> other;
    };
  }

  /** Returns whether a conversion within one kind of number keeps every value of {@code source}. */
  static boolean isLossless(ScalarType source, ScalarType target) {
    if (source.isFloatingPoint() || target.isFloatingPoint()) {
      return source == ScalarType.FLOAT && target == ScalarType.DOUBLE;
    }
    return source == ScalarType.BOOL
        || (source.getBitCount() < target.getBitCount()
            && (target.isSignedInteger() || source.isUnsignedInteger()));
  }

  private static Expression simplifyBinary(Binary binary) {
    ScalarType type = binary.type();
    if (type.isFloatingPoint()) {
      return replaceDivisionByPowerOfTwo(binary);
    }
    boolean isCommutative =
        switch (binary.operator()) {
          case ADD, MULTIPLY, AND, OR, XOR -> true;
          default -> false;
        };
    boolean isSwapped = isCommutative && binary.left() instanceof Constant;
    Expression other = isSwapped ? binary.right() : binary.left();
    if (!((isSwapped ? binary.left() : binary.right()) instanceof Constant constant)) {
      return binary;
    }
    long bits = constant.bits();
    boolean isAllOnes = bits == type.wrap(-1);
    return switch (binary.operator()) {
      case ADD, SUBTRACT, XOR, SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED ->
          bits == 0 ? other : binary;
      case DIVIDE, FLOOR_DIVIDE -> bits == 1 ? other : binary;
      case MULTIPLY -> bits == 1 ? other : (bits == 0 ? constant : binary);
      case AND -> isAllOnes ? other : (bits == 0 ? constant : binary);
      case OR -> bits == 0 ? other : (isAllOnes ? constant : binary);
      case REMAINDER, FLOOR_MODULO, MIN, MAX -> binary;
    };
  }

  /** The driver would do this too, but not once the divisor has become an argument. */
  private static Expression replaceDivisionByPowerOfTwo(Binary binary) {
    if (binary.operator() == BinaryOperator.DIVIDE && binary.right() instanceof Constant divisor) {
      int exponent = Math.getExponent(divisor.toDouble());
      if (Math.abs(exponent) < Float.MAX_EXPONENT
          && Math.abs(divisor.toDouble()) == Math.scalb(1.0, exponent)) {
        Constant reciprocal = Constant.ofReal(binary.type(), 1 / divisor.toDouble());
        return new Binary(BinaryOperator.MULTIPLY, binary.left(), reciprocal);
      }
    }
    return binary;
  }

  private static Expression simplifyComparison(Compare compare) {
    if (!(compare.right() instanceof Constant right)) {
      return compare;
    }
    // Bytecode holds a condition in an int, and compares that with zero.
    return switch (compare.left()) {
      case Select(var condition, Constant ifTrue, Constant ifFalse) ->
          compareChoice(compare.comparison(), condition, ifTrue, ifFalse, right);
      case Convert(_, var type, var operand) when operand.type() == ScalarType.BOOL ->
          compareChoice(
              compare.comparison(),
              operand,
              Constant.ofNumber(type, 1),
              Constant.ofNumber(type, 0),
              right);
      case Expression left when left.type() == ScalarType.BOOL ->
          compareChoice(compare.comparison(), left, Constant.TRUE, Constant.FALSE, right);
      default -> compare;
    };
  }

  private static Expression compareChoice(
      Comparison comparison,
      Expression condition,
      Constant ifTrue,
      Constant ifFalse,
      Constant right) {
    return simplifySelect(
        new Select(
            condition,
            ConstantEvaluator.evaluate(new Compare(comparison, ifTrue, right)),
            ConstantEvaluator.evaluate(new Compare(comparison, ifFalse, right))));
  }

  private static Expression simplifySelect(Select select) {
    Expression condition = select.condition();
    if (condition instanceof Constant constant) {
      return constant.bits() != 0 ? select.ifTrue() : select.ifFalse();
    } else if (select.type() != ScalarType.BOOL) {
      return select;
    } else if (select.ifFalse() instanceof Constant constant) {
      return simplify(
          constant.bits() == 0
              ? new Binary(BinaryOperator.AND, condition, select.ifTrue())
              : new Binary(BinaryOperator.OR, condition.negate(), select.ifTrue()));
    } else if (select.ifTrue() instanceof Constant constant) {
      return constant.bits() == 0
          ? new Binary(BinaryOperator.AND, condition.negate(), select.ifFalse())
          : new Binary(BinaryOperator.OR, condition, select.ifFalse());
    }
    return select;
  }

  private static Expression simplifyConversion(Convert convert) {
    ScalarType type = convert.type();
    Expression operand = convert.operand();
    if (operand.type() == type) {
      return operand;
    }
    if (convert.mode() == Convert.Mode.WRAP
        && operand instanceof Convert(var innerMode, var innerType, var source)
        && innerMode == Convert.Mode.WRAP
        && (type.getBitCount() <= innerType.getBitCount()
            || isLossless(source.type(), innerType))) {
      return simplifyConversion(new Convert(Convert.Mode.WRAP, type, source));
    }
    if (convert.mode() == Convert.Mode.ROUND
        && type == ScalarType.FLOAT
        && operand.type() == ScalarType.DOUBLE) {
      return Objects.requireNonNullElse(FloatNarrower.narrow(operand), convert);
    }
    return convert;
  }

  private static Expression simplifyIntrinsic(Intrinsic intrinsic) {
    List<Expression> arguments = intrinsic.arguments();
    if (intrinsic.function() == MathFunction.POW
        && arguments.getLast() instanceof Constant exponent
        && exponent.toDouble() == 2) {
      return simplify(new Intrinsic(MathFunction.SQUARE, List.of(arguments.getFirst())));
    }
    return intrinsic;
  }
}
