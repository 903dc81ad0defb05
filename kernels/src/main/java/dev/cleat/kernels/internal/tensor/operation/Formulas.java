package dev.cleat.kernels.internal.tensor.operation;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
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

/** The IR of the elementwise functions, with the standard's special cases. */
final class Formulas {
  /** Builds a function of two operands of one type. A unary function gets its operand twice. */
  interface Formula {
    Expression build(Expression x, Expression y);
  }

  private static final float MIN_HALF = 0x1p-24f;

  private Formulas() {}

  static Formula applyOperator(UnaryOperator operator) {
    return (x, _) -> new Unary(operator, x);
  }

  static Formula applyOperator(BinaryOperator operator) {
    return (x, y) -> new Binary(operator, x, y);
  }

  static Formula applyToNumbersOrBools(BinaryOperator forNumbers, BinaryOperator forBools) {
    return (x, y) -> new Binary(x.type() == ScalarType.BOOL ? forBools : forNumbers, x, y);
  }

  static Formula callFunction(MathFunction function) {
    return (x, y) -> new Intrinsic(function, List.of(x, y).subList(0, function.getArity()));
  }

  static Formula roundUnlessInteger(MathFunction function) {
    return (x, _) -> x.type().isFloatingPoint() ? call(function, x) : x;
  }

  static Formula classifyNumber(MathFunction predicate, Constant resultForIntegers) {
    return (x, _) -> x.type().isFloatingPoint() ? call(predicate, x) : resultForIntegers;
  }

  static Formula compareOperands(Comparison comparison) {
    return (x, y) -> new Compare(comparison, convertBoolToInt(x), convertBoolToInt(y));
  }

  /** An integer division by zero gives 0, as in NumPy, so that {@code where} can guard it. */
  static Formula divideUnlessByZero(BinaryOperator operator) {
    return (x, y) -> new Select(isEqual(y, 0), y, new Binary(operator, x, y));
  }

  /** Unlike in Java, the sign of -0.0 is 0.0. */
  static Expression computeSign(Expression x) {
    return new Select(isEqual(x, 0), new Constant(x.type(), 0), call(MathFunction.SIGNUM, x));
  }

  static Expression computeReciprocal(Expression x) {
    return new Binary(BinaryOperator.DIVIDE, Constant.ofNumber(x.type(), 1), x);
  }

  /** Unlike in Java, 1 to any power is 1, and so is -1 to an infinite power. */
  static Expression computePower(Expression x, Expression y) {
    Expression isOne =
        new Binary(
            BinaryOperator.OR,
            isEqual(x, 1),
            new Binary(BinaryOperator.AND, isEqual(x, -1), call(MathFunction.IS_INFINITE, y)));
    return new Select(isOne, Constant.ofNumber(x.type(), 1), call(MathFunction.POW, x, y));
  }

  /** Equal operands have the distance 0 even if they are infinite. */
  static Expression computeLogAddExp(Expression x, Expression y) {
    Expression distance =
        new Select(
            new Compare(Comparison.EQUAL, x, y),
            Constant.ofNumber(x.type(), 0),
            new Unary(UnaryOperator.ABS, new Binary(BinaryOperator.SUBTRACT, x, y)));
    Expression ratio = call(MathFunction.EXP, new Unary(UnaryOperator.NEGATE, distance));
    return new Binary(
        BinaryOperator.ADD, new Binary(BinaryOperator.MAX, x, y), call(MathFunction.LOG1P, ratio));
  }

  /** The adjacent half has the adjacent bit pattern, except at zero. */
  static Expression findNextHalf(Expression x, Expression y) {
    Expression growsInMagnitude =
        new Binary(BinaryOperator.XOR, new Compare(Comparison.LESS, x, y), testSignBit(x));
    Expression step =
        new Select(
            growsInMagnitude,
            new Constant(ScalarType.SHORT, 1),
            new Constant(ScalarType.SHORT, -1));
    Expression bits = new Binary(BinaryOperator.ADD, call(MathFunction.TO_HALF_BITS, x), step);
    Expression neighbor =
        new Select(
            isEqual(x, 0),
            call(MathFunction.COPY_SIGN, Constant.ofFloat(MIN_HALF), y),
            call(MathFunction.FROM_HALF_BITS, bits));
    Expression differs =
        new Binary(
            BinaryOperator.OR,
            new Compare(Comparison.LESS, x, y),
            new Compare(Comparison.GREATER, x, y));
    return new Select(differs, neighbor, call(MathFunction.NEXT_AFTER, x, y));
  }

  static Expression testSignBit(Expression x) {
    Expression bits =
        x.type().isFloatingPoint()
            ? new Convert(Convert.Mode.BIT_CAST, x.type().toSigned(), x)
            : convertBoolToInt(x);
    return new Compare(Comparison.LESS, bits, new Constant(bits.type(), 0));
  }

  static Expression shiftLeft(Expression x, Expression count) {
    return shiftOrFill(BinaryOperator.SHIFT_LEFT, x, count, new Constant(x.type(), 0));
  }

  static Expression shiftRight(Expression x, Expression count) {
    Expression signBits =
        new Select(testSignBit(x), new Constant(x.type(), -1), new Constant(x.type(), 0));
    return shiftOrFill(BinaryOperator.SHIFT_RIGHT, x, count, signBits);
  }

  /** Unlike in Java, a count beyond the type's width shifts all bits out. */
  private static Expression shiftOrFill(
      BinaryOperator shift, Expression x, Expression count, Expression fill) {
    Constant width = new Constant(x.type(), x.type().getBitCount());
    return new Select(
        new Compare(Comparison.IN_BOUNDS, count, width), new Binary(shift, x, count), fill);
  }

  private static Expression convertBoolToInt(Expression x) {
    return x.type() == ScalarType.BOOL ? new Convert(Convert.Mode.WRAP, ScalarType.INT, x) : x;
  }

  private static Expression isEqual(Expression x, long value) {
    return new Compare(Comparison.EQUAL, x, Constant.ofNumber(x.type(), value));
  }

  private static Expression call(MathFunction function, Expression... arguments) {
    return new Intrinsic(function, List.of(arguments));
  }
}
