package dev.cleat.clj.semantics;

import static dev.cleat.internal.ir.ScalarType.FLOAT;
import static dev.cleat.internal.ir.ScalarType.INT;
import static dev.cleat.internal.ir.ScalarType.LONG;

import dev.cleat.clj.semantics.Numeric.Category;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.IrBuilder;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.UnaryOperator;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalOperation;
import java.util.List;

/** Clojure's arithmetic and bit operations. */
final class Arithmetic {
  /** What an integer operation does if its result is not a long. */
  enum Overflow {
    THROW,
    WRAP
  }

  static final Numeric ZERO = Numeric.ofLiteral(0);
  static final Numeric ONE = Numeric.ofLiteral(1);
  static final Numeric MINUS_ONE = Numeric.ofLiteral(-1);

  private Arithmetic() {}

  /** Compiles an addition, a subtraction or a multiplication. */
  static Numeric apply(
      Emitter emitter, BinaryOperator operator, Overflow overflow, Numeric left, Numeric right) {
    if (left.isInteger() && right.isInteger()) {
      return overflow == Overflow.WRAP
          ? applyWrapping(
              emitter, operator, Casts.wrapToLong(emitter, left), Casts.wrapToLong(emitter, right))
          : applyExact(
              emitter, operator, Casts.toLong(emitter, left), Casts.toLong(emitter, right));
    }
    Numeric result = applyToReals(emitter, operator, left, right);
    return left.range() == null || right.range() == null
        ? result
        : result.withRange(
            getMixedRange(
                emitter, operator, result.expression().type(), left.getRange(), right.getRange()));
  }

  static Numeric negate(Emitter emitter, Overflow overflow, Numeric number) {
    if (number.isInteger()) {
      return apply(emitter, BinaryOperator.SUBTRACT, overflow, ZERO, number);
    } else if (number.isMixed()) {
      return apply(emitter, BinaryOperator.MULTIPLY, overflow, MINUS_ONE, number);
    }
    Expression value = Casts.getExactReal(emitter, number);
    return number.withExpression(emitter.builder.apply(UnaryOperator.NEGATE, value));
  }

  /** Compiles {@code abs}, which leaves {@code Long.MIN_VALUE} unchanged. */
  static Numeric getAbsolute(Emitter emitter, Numeric number) {
    if (number.category() == Category.ULONG) {
      return number;
    }
    IntegerRange range =
        number.range() == null
            ? null
            : number.getRange().makeSymmetric().restrictTo(IntegerRange.of(Interval.NON_NEGATIVE));
    if (range == null || number.isMixed()) {
      Expression value = Casts.getExactReal(emitter, number);
      return number
          .withExpression(emitter.builder.apply(UnaryOperator.ABS, value))
          .withRange(range);
    }
    Expression value = Casts.convert(emitter, number, selectType(range, number, number));
    return Numeric.ofInteger(emitter.builder.apply(UnaryOperator.ABS, value), range.wrapToLong());
  }

  /** Compiles {@code /}, which needs a floating-point operand. */
  static Numeric divide(Emitter emitter, Numeric dividend, Numeric divisor) {
    if (dividend.isInteger() && divisor.isInteger()) {
      throw emitter.createError(Operators.RATIO_ERROR);
    }
    checkOneIsReal(emitter, dividend, divisor);
    return applyToReals(emitter, BinaryOperator.DIVIDE, dividend, divisor);
  }

  /** Compiles {@code quot}, {@code rem}, {@code mod} or, for integers, {@code floor-div}. */
  static Numeric divideWithRemainder(
      Emitter emitter, BinaryOperator operator, Numeric dividend, Numeric divisor) {
    if (dividend.isInteger() && divisor.isInteger()) {
      return divideIntegers(
          emitter, operator, Casts.toLong(emitter, dividend), Casts.toLong(emitter, divisor));
    }
    checkOneIsReal(emitter, dividend, divisor);
    Category category = Casts.promote(List.of(dividend, divisor));
    return Numeric.ofReal(
        category,
        divideReals(
            emitter,
            operator,
            Casts.convert(emitter, dividend, category),
            Casts.convert(emitter, divisor, category)));
  }

  /** Compiles {@code min} or {@code max}. Of two equal zeros, Clojure returns the right one. */
  static Numeric getExtremum(
      Emitter emitter, BinaryOperator operator, Numeric left, Numeric right) {
    Numeric shape = Shapes.join(emitter, left, right);
    Expression first = Shapes.convert(emitter, shape, left);
    Expression second = Shapes.convert(emitter, shape, right);
    IrBuilder builder = emitter.builder;
    if (shape.isInteger()) {
      return shape.withExpression(builder.apply(operator, first, second));
    }
    Comparison comparison = operator == BinaryOperator.MIN ? Comparison.LESS : Comparison.GREATER;
    Expression selectsFirst =
        builder.apply(
            BinaryOperator.OR,
            builder.apply(MathFunction.IS_NAN, first),
            builder.compare(comparison, first, second));
    return shape.withExpression(builder.select(selectsFirst, first, second));
  }

  /** Compiles a bitwise AND, OR or XOR. */
  static Numeric applyBitwise(
      Emitter emitter, BinaryOperator operator, Numeric left, Numeric right) {
    Numeric first = Casts.toLong(emitter, Casts.requireInteger(emitter, left));
    Numeric second = Casts.toLong(emitter, Casts.requireInteger(emitter, right));
    IntegerRange range =
        operator == BinaryOperator.AND
            ? first.getRange().apply(IntervalOperation.AND, second.getRange())
            : IntegerRange.ANY_LONG;
    return applyUnchecked(emitter, operator, first, second, range);
  }

  /** Compiles a shift of a long, by the low six bits of {@code distance}. */
  static Numeric shift(Emitter emitter, BinaryOperator operator, Numeric number, Numeric distance) {
    Numeric value = Casts.toLong(emitter, Casts.requireInteger(emitter, number));
    Numeric count = Casts.toLong(emitter, Casts.requireInteger(emitter, distance));
    return Numeric.ofInteger(
        emitter.builder.apply(operator, Casts.convert(emitter, value, LONG), count.expression()),
        operator == BinaryOperator.SHIFT_RIGHT
            ? value.getRange().apply(IntervalOperation.HULL, ZERO.getRange())
            : IntegerRange.ANY_LONG);
  }

  /** Returns int if two longs are held as ints and their result fits one, and otherwise long. */
  static ScalarType selectType(IntegerRange resultRange, Numeric left, Numeric right) {
    return left.expression().type() == INT
            && right.expression().type() == INT
            && resultRange.fits(INT)
        ? INT
        : LONG;
  }

  private static Numeric applyExact(
      Emitter emitter, BinaryOperator operator, Numeric left, Numeric right) {
    IntegerRange range = getExactRange(operator, left.getRange(), right.getRange());
    if (range.isFinite()) {
      return applyUnchecked(emitter, operator, left, right, range);
    }
    return Numeric.ofInteger(
        emitter.builder.applyExact(
            operator,
            Casts.convert(emitter, left, LONG),
            Casts.convert(emitter, right, LONG),
            emitter.createArithmeticSite("long overflow")),
        range);
  }

  private static Numeric applyWrapping(
      Emitter emitter, BinaryOperator operator, Numeric left, Numeric right) {
    IntegerRange range = getExactRange(operator, left.getRange(), right.getRange());
    return applyUnchecked(emitter, operator, left, right, range.wrapToLong());
  }

  /** Applies {@code operator} to longs. A result whose range is one integer becomes a constant. */
  private static Numeric applyUnchecked(
      Emitter emitter, BinaryOperator operator, Numeric left, Numeric right, IntegerRange range) {
    if (range.typeBounds().low() == range.typeBounds().high()) {
      return Numeric.ofLiteral(range.typeBounds().low()).withStorageType(LONG);
    }
    ScalarType type = selectType(range, left, right);
    return Numeric.ofInteger(
        emitter.builder.apply(
            operator, Casts.convert(emitter, left, type), Casts.convert(emitter, right, type)),
        range);
  }

  private static Numeric applyToReals(
      Emitter emitter, BinaryOperator operator, Numeric left, Numeric right) {
    Category category = Casts.promote(List.of(left, right));
    return Numeric.ofReal(
        category,
        emitter.builder.apply(
            operator,
            Casts.convert(emitter, left, category),
            Casts.convert(emitter, right, category)));
  }

  private static IntegerRange getExactRange(
      BinaryOperator operator, IntegerRange left, IntegerRange right) {
    return left.apply(IntervalOperation.valueOf(operator.name()), right);
  }

  /**
   * Returns the range of a floating-point result whose operands may both be integers. It must equal
   * the integer result, so it may neither be rounded nor be a negative zero.
   */
  private static IntegerRange getMixedRange(
      Emitter emitter,
      BinaryOperator operator,
      ScalarType type,
      IntegerRange left,
      IntegerRange right) {
    IntegerRange range = getExactRange(operator, left, right);
    boolean mayBeNegativeZero =
        operator == BinaryOperator.MULTIPLY
            && (isZeroTimesNegative(left, right) || isZeroTimesNegative(right, left));
    if (mayBeNegativeZero
        || !(range.isExactIn(type) && left.isExactIn(type) && right.isExactIn(type))) {
      throw emitter.createMixedError();
    }
    return range;
  }

  private static boolean isZeroTimesNegative(IntegerRange first, IntegerRange second) {
    return IntegerRange.contains(first.valueBounds(), Interval.ZERO)
        && second.valueBounds().low() < 0;
  }

  private static void checkOneIsReal(Emitter emitter, Numeric left, Numeric right) {
    if (left.range() != null && right.range() != null) {
      throw emitter.createMixedError();
    }
  }

  private static Numeric divideIntegers(
      Emitter emitter, BinaryOperator operator, Numeric dividend, Numeric divisor) {
    if (dividend.expression() instanceof Constant numerator
        && divisor.expression() instanceof Constant denominator
        && operator == BinaryOperator.DIVIDE
        && denominator.bits() != 0) {
      return Numeric.ofLiteral(numerator.bits() / denominator.bits()).withStorageType(LONG);
    }
    boolean isQuotient =
        operator == BinaryOperator.DIVIDE || operator == BinaryOperator.FLOOR_DIVIDE;
    IntegerRange range = (isQuotient ? dividend : divisor).getRange().makeSymmetric().wrapToLong();
    // The only quotient of ints that exceeds an int is that of Integer.MIN_VALUE and -1.
    boolean fitsInt =
        dividend.getRange().fits(INT)
            && divisor.getRange().fits(INT)
            && (!isQuotient || range.fits(INT) || divisor.getRange().typeBounds().low() >= 0);
    ScalarType type = fitsInt ? INT : LONG;
    return Numeric.ofInteger(
        emitter.builder.divideChecked(
            operator,
            Casts.convert(emitter, dividend, type),
            Casts.convert(emitter, divisor, type),
            emitter.createDivisionSite()),
        fitsInt ? range.restrictTo(IntegerRange.of(INT)) : range);
  }

  private static Expression divideReals(
      Emitter emitter, BinaryOperator operator, Expression dividend, Expression divisor) {
    IrBuilder builder = emitter.builder;
    Constant zero = Constant.ofReal(dividend.type(), 0);
    builder.check(
        builder.compare(Comparison.NOT_EQUAL, divisor, zero), emitter.createDivisionSite());
    builder.check(
        emitter.emitAnd(
            builder.apply(MathFunction.IS_FINITE, dividend),
            emitter.emitNot(builder.apply(MathFunction.IS_NAN, divisor))),
        emitter.createRangeSite(dividend.type()));
    if (operator == BinaryOperator.DIVIDE) {
      return getRealQuotient(emitter, dividend, divisor);
    }
    Expression remainder = getRealRemainder(emitter, dividend, divisor);
    if (operator == BinaryOperator.REMAINDER) {
      return remainder;
    }
    Expression haveEqualSigns =
        builder.compare(
            Comparison.EQUAL,
            builder.compare(Comparison.GREATER, dividend, zero),
            builder.compare(Comparison.GREATER, divisor, zero));
    return builder.select(
        builder.apply(
            BinaryOperator.OR, builder.compare(Comparison.EQUAL, remainder, zero), haveEqualSigns),
        remainder,
        builder.apply(BinaryOperator.ADD, remainder, divisor));
  }

  private static Expression getRealQuotient(
      Emitter emitter, Expression dividend, Expression divisor) {
    IrBuilder builder = emitter.builder;
    Expression quotient;
    if (dividend.type() == FLOAT) {
      // A quotient that is rounded to a float may reach the next integer, unlike Clojure's double.
      Expression remainder = builder.apply(BinaryOperator.REMAINDER, dividend, divisor);
      Expression multiple = builder.apply(BinaryOperator.SUBTRACT, dividend, remainder);
      quotient =
          builder.apply(MathFunction.RINT, builder.apply(BinaryOperator.DIVIDE, multiple, divisor));
    } else {
      quotient =
          builder.apply(
              MathFunction.TRUNC, builder.apply(BinaryOperator.DIVIDE, dividend, divisor));
      builder.check(
          emitter.emitNot(builder.apply(MathFunction.IS_INFINITE, quotient)),
          emitter.createRangeSite(dividend.type()));
    }
    Constant zero = Constant.ofReal(dividend.type(), 0);
    return builder.select(builder.compare(Comparison.EQUAL, quotient, zero), zero, quotient);
  }

  private static Expression getRealRemainder(
      Emitter emitter, Expression dividend, Expression divisor) {
    IrBuilder builder = emitter.builder;
    if (dividend.type() != FLOAT) {
      Expression quotient = getRealQuotient(emitter, dividend, divisor);
      return builder.apply(
          BinaryOperator.SUBTRACT,
          dividend,
          builder.apply(BinaryOperator.MULTIPLY, quotient, divisor));
    }
    // Clojure divides floats as doubles, which leaves their remainder exact, as fmod does.
    Constant zero = Constant.ofFloat(0);
    Expression remainder = builder.apply(BinaryOperator.REMAINDER, dividend, divisor);
    Expression isPositiveZero =
        emitter.emitAnd(
            builder.compare(Comparison.EQUAL, remainder, zero),
            builder.compare(Comparison.NOT_EQUAL, dividend, zero));
    return builder.select(
        builder.apply(MathFunction.IS_INFINITE, divisor),
        Constant.ofFloat(Float.NaN),
        builder.select(isPositiveZero, zero, remainder));
  }
}
