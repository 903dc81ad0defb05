package dev.cleat.kernels.internal.tensor.operation;

import static dev.cleat.kernels.internal.tensor.operation.Formulas.applyOperator;
import static dev.cleat.kernels.internal.tensor.operation.Formulas.applyToNumbersOrBools;
import static dev.cleat.kernels.internal.tensor.operation.Formulas.callFunction;
import static dev.cleat.kernels.internal.tensor.operation.Formulas.classifyNumber;
import static dev.cleat.kernels.internal.tensor.operation.Formulas.compareOperands;
import static dev.cleat.kernels.internal.tensor.operation.Formulas.divideUnlessByZero;
import static dev.cleat.kernels.internal.tensor.operation.Formulas.roundUnlessInteger;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.UnaryOperator;
import dev.cleat.kernels.internal.tensor.operation.Formulas.Formula;
import java.util.Locale;

/** The elementwise functions of the array API standard, each with its domain and its formula. */
@SuppressWarnings("ImmutableEnumChecker") // A formula has no state.
public enum Operator {
  ADD(Domain.NUMBER, applyOperator(BinaryOperator.ADD)),
  SUBTRACT(Domain.NUMBER, applyOperator(BinaryOperator.SUBTRACT)),
  MULTIPLY(Domain.ANY, applyToNumbersOrBools(BinaryOperator.MULTIPLY, BinaryOperator.AND)),
  DIVIDE(Domain.REAL, applyOperator(BinaryOperator.DIVIDE)),
  FLOOR_DIVIDE(Domain.NUMBER, divideUnlessByZero(BinaryOperator.FLOOR_DIVIDE)),
  REMAINDER(Domain.NUMBER, divideUnlessByZero(BinaryOperator.FLOOR_MODULO)),
  POW(Domain.NUMBER, Formulas::computePower),
  MINIMUM(Domain.ANY, applyToNumbersOrBools(BinaryOperator.MIN, BinaryOperator.AND)),
  MAXIMUM(Domain.ANY, applyToNumbersOrBools(BinaryOperator.MAX, BinaryOperator.OR)),
  NEGATIVE(Domain.NUMBER, applyOperator(UnaryOperator.NEGATE)),
  POSITIVE(Domain.NUMBER, (x, _) -> x),
  ABS(Domain.NUMBER, applyOperator(UnaryOperator.ABS)),
  SIGN(Domain.NUMBER, (x, _) -> Formulas.computeSign(x)),
  SQUARE(Domain.NUMBER, applyOperator(BinaryOperator.MULTIPLY)),
  RECIPROCAL(Domain.REAL, (x, _) -> Formulas.computeReciprocal(x)),
  FLOOR(Domain.NUMBER, roundUnlessInteger(MathFunction.FLOOR)),
  CEIL(Domain.NUMBER, roundUnlessInteger(MathFunction.CEIL)),
  TRUNC(Domain.NUMBER, roundUnlessInteger(MathFunction.TRUNC)),
  ROUND(Domain.NUMBER, roundUnlessInteger(MathFunction.RINT)),
  SQRT(Domain.REAL, callFunction(MathFunction.SQRT)),
  EXP(Domain.REAL, callFunction(MathFunction.EXP)),
  EXPM1(Domain.REAL, callFunction(MathFunction.EXPM1)),
  LOG(Domain.REAL, callFunction(MathFunction.LOG)),
  LOG1P(Domain.REAL, callFunction(MathFunction.LOG1P)),
  LOG2(Domain.REAL, callFunction(MathFunction.LOG2)),
  LOG10(Domain.REAL, callFunction(MathFunction.LOG10)),
  SIN(Domain.REAL, callFunction(MathFunction.SIN)),
  COS(Domain.REAL, callFunction(MathFunction.COS)),
  TAN(Domain.REAL, callFunction(MathFunction.TAN)),
  ASIN(Domain.REAL, callFunction(MathFunction.ASIN)),
  ACOS(Domain.REAL, callFunction(MathFunction.ACOS)),
  ATAN(Domain.REAL, callFunction(MathFunction.ATAN)),
  ATAN2(Domain.REAL, callFunction(MathFunction.ATAN2)),
  SINH(Domain.REAL, callFunction(MathFunction.SINH)),
  COSH(Domain.REAL, callFunction(MathFunction.COSH)),
  TANH(Domain.REAL, callFunction(MathFunction.TANH)),
  ASINH(Domain.REAL, callFunction(MathFunction.ASINH)),
  ACOSH(Domain.REAL, callFunction(MathFunction.ACOSH)),
  ATANH(Domain.REAL, callFunction(MathFunction.ATANH)),
  HYPOT(Domain.REAL, callFunction(MathFunction.HYPOT)),
  COPYSIGN(Domain.REAL, callFunction(MathFunction.COPY_SIGN)),
  NEXTAFTER(Domain.REAL, callFunction(MathFunction.NEXT_AFTER)),
  LOGADDEXP(Domain.REAL, Formulas::computeLogAddExp),
  EQUAL(Domain.PREDICATE, compareOperands(Comparison.EQUAL)),
  NOT_EQUAL(Domain.PREDICATE, compareOperands(Comparison.NOT_EQUAL)),
  LESS(Domain.PREDICATE, compareOperands(Comparison.LESS)),
  LESS_EQUAL(Domain.PREDICATE, compareOperands(Comparison.LESS_OR_EQUAL)),
  GREATER(Domain.PREDICATE, compareOperands(Comparison.GREATER)),
  GREATER_EQUAL(Domain.PREDICATE, compareOperands(Comparison.GREATER_OR_EQUAL)),
  ISNAN(Domain.PREDICATE, classifyNumber(MathFunction.IS_NAN, Constant.FALSE)),
  ISINF(Domain.PREDICATE, classifyNumber(MathFunction.IS_INFINITE, Constant.FALSE)),
  ISFINITE(Domain.PREDICATE, classifyNumber(MathFunction.IS_FINITE, Constant.TRUE)),
  SIGNBIT(Domain.PREDICATE, (x, _) -> Formulas.testSignBit(x)),
  LOGICAL_AND(Domain.LOGICAL, applyOperator(BinaryOperator.AND)),
  LOGICAL_OR(Domain.LOGICAL, applyOperator(BinaryOperator.OR)),
  LOGICAL_XOR(Domain.LOGICAL, applyOperator(BinaryOperator.XOR)),
  LOGICAL_NOT(Domain.LOGICAL, applyOperator(UnaryOperator.NOT)),
  BITWISE_AND(Domain.BITS, applyOperator(BinaryOperator.AND)),
  BITWISE_OR(Domain.BITS, applyOperator(BinaryOperator.OR)),
  BITWISE_XOR(Domain.BITS, applyOperator(BinaryOperator.XOR)),
  BITWISE_INVERT(Domain.BITS, applyOperator(UnaryOperator.NOT)),
  BITWISE_LEFT_SHIFT(Domain.INTEGER, Formulas::shiftLeft),
  BITWISE_RIGHT_SHIFT(Domain.INTEGER, Formulas::shiftRight);

  /** The types that a function accepts. The result has the operands' type, unless noted. */
  enum Domain {
    ANY,
    /** Any type but bool. */
    NUMBER,
    INTEGER,
    /** Integers and bool. */
    BITS,
    /** Integers and bools are converted to the default floating-point type. */
    REAL,
    /** Each operand is converted to bool. */
    LOGICAL,
    /** Any type, with a bool result. */
    PREDICATE
  }

  final Domain domain;
  final Formula formula;

  Operator(Domain domain, Formula formula) {
    this.domain = domain;
    this.formula = formula;
  }

  /** Returns the name in the standard, such as {@code floor_divide}. */
  String getName() {
    return name().toLowerCase(Locale.ROOT);
  }
}
