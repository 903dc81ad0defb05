package dev.cleat.internal.ir.range;

import static dev.cleat.internal.range.IntervalOperation.ADD;
import static dev.cleat.internal.range.IntervalOperation.MULTIPLY;
import static dev.cleat.internal.range.IntervalOperation.SUBTRACT;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.UnaryOperator;
import dev.cleat.internal.range.Atom.Variability;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntegerArithmetic;
import dev.cleat.internal.range.IntegerType;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.IntervalOperation;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.SymbolicInteger;

/**
 * The integer operators of the IR on symbolic values. They all wrap, so a sum or a product is known
 * only modulo its width until a use needs its exact value.
 */
final class Integers {
  private static final IntegerType INT = new IntegerType(Integer.SIZE, true);

  private final IntervalGraph graph;
  private final IntegerArithmetic arithmetic;

  Integers(IntervalGraph graph, IntegerArithmetic arithmetic) {
    this.graph = graph;
    this.arithmetic = arithmetic;
  }

  static IntegerType toIntegerType(ScalarType type) {
    return new IntegerType(type.getBitCount(), type.isSignedInteger());
  }

  SymbolicInteger apply(UnaryOperator operator, SymbolicInteger operand, Constraints path) {
    IntegerType type = operand.type();
    return switch (operator) {
      case NEGATE -> applyWrapping(SUBTRACT, arithmetic.createConstant(type, 0), operand, path);
      case NOT -> applyWrapping(SUBTRACT, arithmetic.createConstant(type, -1), operand, path);
      case ABS ->
          type.signed()
              ? arithmetic.convert(arithmetic.getMagnitude(operand, path), type, path)
              : operand;
    };
  }

  SymbolicInteger apply(
      BinaryOperator operator, SymbolicInteger left, SymbolicInteger right, Constraints path) {
    return switch (operator) {
      case ADD -> applyWrapping(ADD, left, right, path);
      case SUBTRACT -> applyWrapping(SUBTRACT, left, right, path);
      case MULTIPLY -> applyWrapping(MULTIPLY, left, right, path);
      case DIVIDE -> arithmetic.apply(IntervalOperation.DIVIDE, left, right, path);
      case REMAINDER -> arithmetic.apply(IntervalOperation.REMAINDER, left, right, path);
      case FLOOR_DIVIDE -> floorDivide(left, right, path);
      case FLOOR_MODULO -> floorModulo(left, right, path);
      case MIN -> arithmetic.apply(IntervalOperation.MIN, left, right, path);
      case MAX -> arithmetic.apply(IntervalOperation.MAX, left, right, path);
      case AND -> arithmetic.apply(IntervalOperation.AND, left, right, path);
      case OR -> arithmetic.apply(IntervalOperation.OR, left, right, path);
      case XOR -> arithmetic.apply(IntervalOperation.XOR, left, right, path);
      case SHIFT_LEFT -> arithmetic.apply(IntervalOperation.SHIFT_LEFT, left, right, path);
      case SHIFT_RIGHT -> arithmetic.apply(IntervalOperation.SHIFT_RIGHT, left, right, path);
      case SHIFT_RIGHT_UNSIGNED -> {
        SymbolicInteger shifted =
            arithmetic.apply(IntervalOperation.SHIFT_RIGHT, toUnsigned(left, path), right, path);
        yield arithmetic.convert(shifted, left.type(), path);
      }
    };
  }

  /**
   * Returns the check that a sum, a difference, a product, a left shift by a constant or a division
   * does not overflow.
   */
  IntervalNode checkNoOverflow(
      BinaryOperator operator, SymbolicInteger left, SymbolicInteger right, Constraints path) {
    if (operator.isDivision()) {
      return arithmetic.checkDivision(left, right, path);
    }
    SymbolicInteger first = arithmetic.makeExact(left, path);
    SymbolicInteger second = arithmetic.makeExact(right, path);
    Polynomial result =
        switch (operator) {
          case ADD -> first.polynomial().add(second.polynomial());
          case SUBTRACT -> first.polynomial().subtract(second.polynomial());
          case MULTIPLY -> first.polynomial().multiply(second.polynomial());
          default -> {
            long count = second.polynomial().getConstantTerm() & (left.type().bitCount() - 1);
            yield count < Long.SIZE - 1
                ? first.polynomial().multiply(1L << count)
                : Polynomial.UNKNOWN;
          }
        };
    return graph.requireBoth(
        graph.requireBoth(first.validity(), second.validity()),
        path.checkWithin(result, left.type().getRange()));
  }

  /** Returns the check that {@code value} is in the range of an int. */
  IntervalNode checkFitsInt(SymbolicInteger value, Constraints path) {
    return graph.apply(
        IntervalOperation.CHECK_WITHIN, arithmetic.getRange(value, path), INT.getRange());
  }

  /** Returns the check that a division of the operands, as ints, does not overflow. */
  IntervalNode checkIntDivision(SymbolicInteger dividend, Constraints path) {
    return graph.apply(
        IntervalOperation.CHECK_DISJOINT,
        arithmetic.getRange(dividend, path),
        Interval.of(Integer.MIN_VALUE));
  }

  private SymbolicInteger applyWrapping(
      IntervalOperation operation, SymbolicInteger left, SymbolicInteger right, Constraints path) {
    SymbolicInteger result =
        arithmetic.apply(operation, toUnsigned(left, path), toUnsigned(right, path), path);
    return arithmetic.convert(result, left.type(), path);
  }

  private SymbolicInteger toUnsigned(SymbolicInteger value, Constraints path) {
    return arithmetic.convert(value, new IntegerType(value.type().bitCount(), false), path);
  }

  /** Floor division equals truncating division if neither operand is negative. */
  private SymbolicInteger floorDivide(
      SymbolicInteger dividend, SymbolicInteger divisor, Constraints path) {
    return arithmetic.require(
        arithmetic.apply(IntervalOperation.DIVIDE, dividend, divisor, path),
        graph.requireBoth(checkAtLeast(dividend, 0, path), checkAtLeast(divisor, 0, path)));
  }

  /** The result is below a positive divisor and not negative, whatever the dividend is. */
  private SymbolicInteger floorModulo(
      SymbolicInteger dividend, SymbolicInteger divisor, Constraints path) {
    IntervalNode maxResult =
        graph.apply(SUBTRACT, arithmetic.getRange(divisor, path), Interval.of(1));
    IntervalNode range =
        graph.apply(
            ADD,
            graph.apply(IntervalOperation.HULL, maxResult, Interval.ZERO),
            checkAtLeast(divisor, 1, path));
    Variability variability =
        dividend.polynomial().getVariability().max(divisor.polynomial().getVariability());
    return arithmetic.createVariable(
        dividend.type(),
        graph.apply(IntervalOperation.INTERSECT, range, dividend.type().getRange()),
        variability.max(Variability.DERIVED));
  }

  IntervalNode checkAtLeast(SymbolicInteger value, long minValue, Constraints path) {
    return graph.apply(
        IntervalOperation.CHECK_SUBSET,
        arithmetic.getRange(value, path),
        new Interval(minValue, Interval.POSITIVE_INFINITY));
  }
}
