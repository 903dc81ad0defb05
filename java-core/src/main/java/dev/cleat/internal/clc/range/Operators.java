package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.range.Comparisons;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntegerArithmetic;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.IntervalOperation;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.Predicate;
import dev.cleat.internal.range.SymbolicInteger;
import java.util.OptionalLong;

/** The arithmetic and comparison operators of C, on abstract values. */
final class Operators {
  /** A value, with the type of the expression that it comes from. */
  record Operand(Value value, CType type) {}

  private final IntervalGraph graph;
  private final IntegerArithmetic arithmetic;
  private final Comparisons comparisons;
  private final Conversions conversions;

  Operators(IntervalGraph graph, IntegerArithmetic arithmetic, Conversions conversions) {
    this.graph = graph;
    this.arithmetic = arithmetic;
    this.conversions = conversions;
    comparisons = new Comparisons(graph, arithmetic);
  }

  /** Returns the size of the objects that a pointer or array refers to, which may be unknown. */
  static Polynomial getElementSize(CType pointerType) {
    return toPolynomial(Types.getSize(Types.getPointee(pointerType).type()));
  }

  static Polynomial toPolynomial(OptionalLong constant) {
    return constant.isPresent() ? Polynomial.of(constant.getAsLong()) : Polynomial.UNKNOWN;
  }

  /** Applies an operator that evaluates both operands. The caller converts the result. */
  Value apply(BinaryOperator operator, Operand left, Operand right, Constraints path) {
    if (operator.isComparison()) {
      return left.type instanceof CType.Vector || right.type instanceof CType.Vector
          ? Value.UNKNOWN
          : new Value.Condition(compare(operator, left, right, path));
    }
    if (isPointer(left) || isPointer(right)) {
      return isPointer(left)
          ? movePointer(left, right, operator == BinaryOperator.SUBTRACT, path)
          : movePointer(right, left, false, path);
    }
    if (left.value instanceof Value.Condition(var first)
        && right.value instanceof Value.Condition(var second)
        && (operator == BinaryOperator.BITWISE_AND || operator == BinaryOperator.BITWISE_OR)) {
      return new Value.Condition(
          operator == BinaryOperator.BITWISE_AND ? first.and(second) : first.or(second));
    }
    CType type =
        operator.isShift()
            ? Types.promoteInteger(left.type)
            : Types.getCommonType(left.type, right.type);
    if (type instanceof CType.Vector
        && (left.type == CType.Scalar.BOOL || right.type == CType.Scalar.BOOL)) {
      return Value.UNKNOWN;
    }
    CType.Scalar laneType = Conversions.getLaneType(type);
    return Conversions.createLanes(
        type,
        lane ->
            arithmetic.apply(
                toOperation(operator),
                conversions.getLane(left.value, lane, laneType, path),
                conversions.getLane(right.value, lane, laneType, path),
                path));
  }

  /** Returns the bitwise complement, which is {@code -1 - operand} and never overflows. */
  Value complement(Value operand, CType type, Constraints path) {
    return Conversions.createLanes(
        type,
        lane -> {
          SymbolicInteger value =
              conversions.getLane(operand, lane, Conversions.getLaneType(type), path);
          return arithmetic.create(
              value.type(),
              Polynomial.of(-1).subtract(value.polynomial()),
              value.exact() && value.type().signed(),
              value.validity());
        });
  }

  /** Adds or subtracts a number of elements. */
  Value movePointer(Operand pointer, Operand count, boolean backward, Constraints path) {
    if (!(pointer.value instanceof Value.Pointer start) || !Types.isInteger(count.type)) {
      return Value.UNKNOWN;
    }
    SymbolicInteger index = conversions.toIndex(count.value, path);
    Polynomial distance = index.polynomial().multiply(getElementSize(pointer.type));
    Polynomial offset = backward ? start.offset().subtract(distance) : start.offset().add(distance);
    return offset.isUnknown()
        ? Value.UNKNOWN
        : start.withOffset(offset, graph.requireBoth(start.validity(), index.validity()));
  }

  private Predicate compare(
      BinaryOperator operator, Operand left, Operand right, Constraints path) {
    return switch (operator) {
      case LESS -> createComparison(true, left, right, path);
      case GREATER -> createComparison(true, right, left, path);
      case LESS_OR_EQUAL -> createComparison(true, right, left, path).negate();
      case GREATER_OR_EQUAL -> createComparison(true, left, right, path).negate();
      case EQUAL -> createComparison(false, left, right, path);
      default -> createComparison(false, left, right, path).negate();
    };
  }

  /** Returns {@code left < right} if {@code less}, and otherwise {@code left == right}. */
  private Predicate createComparison(boolean less, Operand left, Operand right, Constraints path) {
    if (!less && (isZero(left.value) || isZero(right.value))) {
      return conversions.toPredicate(isZero(left.value) ? right.value : left.value, path).negate();
    }
    if (left.value instanceof Value.Pointer first
        && right.value instanceof Value.Pointer second
        && first.region() == second.region()) {
      IntervalNode validity =
          graph.requireBoth(checkInside(first, path), checkInside(second, path));
      return less
          ? Comparisons.createLess(first.offset(), second.offset(), validity)
          : new Predicate.Zero(second.offset().subtract(first.offset()), validity);
    }
    if (Types.getCommonType(left.type, right.type) instanceof CType.Scalar type
        && type.isInteger()) {
      SymbolicInteger first = conversions.toInteger(left.value, type, path);
      SymbolicInteger second = conversions.toInteger(right.value, type, path);
      return less
          ? comparisons.createLess(first, second, path)
          : comparisons.createEqual(first, second, path);
    }
    return Predicate.UNKNOWN;
  }

  /**
   * Returns the check that a pointer is in its region or at its end, so that it has not wrapped.
   */
  private IntervalNode checkInside(Value.Pointer pointer, Constraints path) {
    Polynomial remaining = pointer.region().byteSize.subtract(pointer.offset());
    return graph.requireBoth(
        pointer.validity(),
        graph.requireBoth(
            arithmetic.checkNoOverflow(pointer.offset(), Interval.NON_NEGATIVE, path),
            arithmetic.checkNoOverflow(remaining, Interval.NON_NEGATIVE, path)));
  }

  private static boolean isZero(Value value) {
    return value instanceof Value.Scalar(var integer)
        && integer.polynomial().equals(Polynomial.ZERO)
        && integer.validity().isConstant(Interval.ZERO);
  }

  private static boolean isPointer(Operand operand) {
    return Types.decayArray(operand.type) instanceof CType.Pointer;
  }

  private static IntervalOperation toOperation(BinaryOperator operator) {
    return switch (operator) {
      case ADD -> IntervalOperation.ADD;
      case SUBTRACT -> IntervalOperation.SUBTRACT;
      case MULTIPLY -> IntervalOperation.MULTIPLY;
      case DIVIDE -> IntervalOperation.DIVIDE;
      case REMAINDER -> IntervalOperation.REMAINDER;
      case SHIFT_LEFT -> IntervalOperation.SHIFT_LEFT;
      case SHIFT_RIGHT -> IntervalOperation.SHIFT_RIGHT;
      case BITWISE_AND -> IntervalOperation.AND;
      case BITWISE_OR -> IntervalOperation.OR;
      case BITWISE_XOR -> IntervalOperation.XOR;
      default ->
          throw new IllegalArgumentException(
              "operator must be arithmetic or bitwise, but was " + operator + ".");
    };
  }
}
