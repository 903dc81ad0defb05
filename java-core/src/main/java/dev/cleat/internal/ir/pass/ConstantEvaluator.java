package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Compare;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.Intrinsic;
import dev.cleat.internal.ir.Expression.Unary;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.UnaryOperator;
import java.math.BigDecimal;
import java.math.BigInteger;

/** Evaluates an operation on constants, with the result that the device would compute. */
public final class ConstantEvaluator {
  private ConstantEvaluator() {}

  /** Returns the value of a node whose operands are all constants, or the node if it is unknown. */
  public static Expression evaluate(Expression node) {
    return switch (node) {
      case Unary(var operator, Constant operand) -> evaluateUnary(operator, operand);
      case Binary(var operator, Constant left, Constant right, _) ->
          left.type().isFloatingPoint()
              ? evaluateReal(operator, left, right)
              : new Constant(left.type(), evaluateInteger(operator, left, right));
      case Compare(var comparison, Constant left, Constant right) ->
          Constant.ofBool(evaluateComparison(comparison, left, right));
      case Convert(var mode, var type, Constant operand) -> evaluateConversion(mode, type, operand);
      case Intrinsic(var function, var arguments)
          when function == MathFunction.SQRT && arguments.getFirst() instanceof Constant operand ->
          Constant.ofReal(operand.type(), Math.sqrt(operand.toDouble()));
      default -> node;
    };
  }

  private static Constant evaluateUnary(UnaryOperator operator, Constant operand) {
    ScalarType type = operand.type();
    long bits = operand.bits();
    long signBit = 1L << (type.getBitCount() - 1);
    return new Constant(
        type,
        switch (operator) {
          case NOT -> ~bits;
          case NEGATE -> type.isFloatingPoint() ? bits ^ signBit : -bits;
          case ABS -> {
            if (type.isFloatingPoint()) {
              yield bits & ~signBit;
            }
            yield type.isSignedInteger() && bits < 0 ? -bits : bits;
          }
        });
  }

  /** A double has enough bits that rounding twice gives the correctly rounded float. */
  private static Constant evaluateReal(BinaryOperator operator, Constant left, Constant right) {
    double a = left.toDouble();
    double b = right.toDouble();
    return Constant.ofReal(
        left.type(),
        switch (operator) {
          case ADD -> a + b;
          case SUBTRACT -> a - b;
          case MULTIPLY -> a * b;
          case DIVIDE -> a / b;
          case REMAINDER -> a % b;
          case MIN -> Math.min(a, b);
          case MAX -> Math.max(a, b);
          default -> throw new IllegalArgumentException(operator + " needs integer operands.");
        });
  }

  private static long evaluateInteger(BinaryOperator operator, Constant left, Constant right) {
    ScalarType type = left.type();
    long a = left.bits();
    long b = right.bits();
    if (operator.isDivision() && b == 0) {
      return 0;
    }
    boolean isSigned = type.isSignedInteger();
    int shift = (int) b & (type.getBitCount() - 1);
    return switch (operator) {
      case ADD -> a + b;
      case SUBTRACT -> a - b;
      case MULTIPLY -> a * b;
      case DIVIDE -> isSigned ? a / b : Long.divideUnsigned(a, b);
      case REMAINDER -> isSigned ? a % b : Long.remainderUnsigned(a, b);
      case FLOOR_DIVIDE -> isSigned ? Math.floorDiv(a, b) : Long.divideUnsigned(a, b);
      case FLOOR_MODULO -> isSigned ? Math.floorMod(a, b) : Long.remainderUnsigned(a, b);
      case MIN -> toExact(left).min(toExact(right)).longValue();
      case MAX -> toExact(left).max(toExact(right)).longValue();
      case AND -> a & b;
      case OR -> a | b;
      case XOR -> a ^ b;
      case SHIFT_LEFT -> a << shift;
      case SHIFT_RIGHT -> isSigned ? a >> shift : a >>> shift;
      case SHIFT_RIGHT_UNSIGNED -> type.toUnsigned().wrap(a) >>> shift;
    };
  }

  private static boolean evaluateComparison(Comparison comparison, Constant left, Constant right) {
    ScalarType type = left.type();
    // The order of two integers is that of the sign of their difference and zero.
    double a = type.isFloatingPoint() ? left.toDouble() : toExact(left).compareTo(toExact(right));
    double b = type.isFloatingPoint() ? right.toDouble() : 0;
    return switch (comparison) {
      case EQUAL -> a == b;
      case NOT_EQUAL -> a != b;
      case LESS -> a < b;
      case LESS_OR_EQUAL -> a <= b;
      case GREATER -> a > b;
      case GREATER_OR_EQUAL -> a >= b;
      case IN_BOUNDS -> toExact(left).signum() >= 0 && a < b;
      case SUM_FITS -> fitsIn(type, toExact(left).add(toExact(right)));
      case DIFFERENCE_FITS -> fitsIn(type, toExact(left).subtract(toExact(right)));
      case PRODUCT_FITS -> fitsIn(type, toExact(left).multiply(toExact(right)));
    };
  }

  private static Constant evaluateConversion(Convert.Mode mode, ScalarType type, Constant operand) {
    boolean isReal = operand.type().isFloatingPoint();
    return switch (mode) {
      case WRAP, BIT_CAST -> new Constant(type, operand.bits());
      case SATURATE -> saturate(type, isReal ? truncate(operand.toDouble()) : toExact(operand));
      case ROUND -> {
        if (isReal) {
          yield Constant.ofReal(type, operand.toDouble());
        }
        yield type == ScalarType.FLOAT
            ? Constant.ofFloat(toExact(operand).floatValue())
            : Constant.ofDouble(toExact(operand).doubleValue());
      }
    };
  }

  /** Returns the integer part, or a value beyond every integer type in place of a larger one. */
  private static BigInteger truncate(double value) {
    return Double.isNaN(value)
        ? BigInteger.ZERO
        : new BigDecimal(Math.clamp(value, -0x1p64, 0x1p64)).toBigInteger();
  }

  private static boolean fitsIn(ScalarType type, BigInteger value) {
    return toExact(saturate(type, value)).equals(value);
  }

  private static Constant saturate(ScalarType type, BigInteger value) {
    BigInteger min = BigInteger.valueOf(type.getMinValue());
    BigInteger max = toExact(new Constant(type, type.getMaxValue()));
    return new Constant(type, value.max(min).min(max).longValue());
  }

  private static BigInteger toExact(Constant constant) {
    BigInteger value = BigInteger.valueOf(constant.bits());
    return constant.type() == ScalarType.ULONG && constant.bits() < 0
        ? value.add(BigInteger.ONE.shiftLeft(Long.SIZE))
        : value;
  }
}
