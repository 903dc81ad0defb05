package dev.cleat.clj.semantics;

import static dev.cleat.internal.range.IntervalOperation.HULL;
import static dev.cleat.internal.range.IntervalOperation.INTERSECT;
import static dev.cleat.internal.range.IntervalOperation.SUBTRACT;

import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.range.IntegerType;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalOperation;
import java.util.function.UnaryOperator;

/**
 * The bounds of an integer, as part of its type. The IR's prover, not this range, removes checks.
 *
 * @param typeBounds bounds that follow from the types of the inputs. They select 32-bit or 64-bit
 *     arithmetic, so new argument values leave the generated code unchanged.
 * @param valueBounds bounds that also use the magnitudes of the arguments. They only decide whether
 *     the integer is combined with a float in single or in double precision.
 */
public record IntegerRange(Interval typeBounds, Interval valueBounds) {
  public static final IntegerRange ANY_LONG = of(Interval.UNBOUNDED);

  /** The number of bits in the significand of a float. */
  public static final int FLOAT_PRECISION = 24;

  private static final int DOUBLE_PRECISION = 53;

  public static IntegerRange of(Interval bounds) {
    return new IntegerRange(bounds, bounds);
  }

  /** Returns the range of an integer {@code type}. */
  public static IntegerRange of(ScalarType type) {
    return of(getLimits(type));
  }

  /** Returns the values of an integer {@code type}. */
  public static Interval getLimits(ScalarType type) {
    return new IntegerType(type.getBitCount(), type.isSignedInteger()).getRange();
  }

  /** Returns the integers whose magnitude has at most {@code bitCount} bits, which is below 63. */
  public static Interval getSymmetricBounds(int bitCount) {
    long maxMagnitude = (1L << bitCount) - 1;
    return new Interval(-maxMagnitude, maxMagnitude);
  }

  /** Returns the range of the exact result of {@code operation}. */
  public IntegerRange apply(IntervalOperation operation, IntegerRange other) {
    return new IntegerRange(
        operation.apply(typeBounds, other.typeBounds),
        operation.apply(valueBounds, other.valueBounds));
  }

  /** Returns the intersection, but keeps each interval whose intersection is empty. */
  IntegerRange restrictTo(IntegerRange other) {
    return new IntegerRange(
        restrict(typeBounds, other.typeBounds), restrict(valueBounds, other.valueBounds));
  }

  /** Returns the range of these exact results after they wrap to a long. */
  IntegerRange wrapToLong() {
    return map(bounds -> isFinite(bounds) ? bounds : Interval.UNBOUNDED);
  }

  /** Returns the range that also contains the negation of each element. */
  IntegerRange makeSymmetric() {
    return map(bounds -> HULL.apply(bounds, SUBTRACT.apply(Interval.ZERO, bounds)));
  }

  IntegerRange map(UnaryOperator<Interval> function) {
    return new IntegerRange(function.apply(typeBounds), function.apply(valueBounds));
  }

  /** Whether an exact result with this range cannot overflow a long. */
  boolean isFinite() {
    return isFinite(typeBounds);
  }

  /** Whether the integer {@code type} holds the value for all arguments. */
  boolean fits(ScalarType type) {
    return contains(getLimits(type), typeBounds);
  }

  /** Whether the floating-point {@code type} holds the value, and distinguishes its neighbours. */
  boolean isExactIn(ScalarType type) {
    int precision = type == ScalarType.FLOAT ? FLOAT_PRECISION : DOUBLE_PRECISION;
    return contains(getSymmetricBounds(precision), valueBounds);
  }

  static boolean contains(Interval outer, Interval inner) {
    return outer.low() <= inner.low() && inner.high() <= outer.high();
  }

  private static Interval restrict(Interval bounds, Interval limits) {
    Interval intersection = INTERSECT.apply(bounds, limits);
    return intersection.equals(Interval.EMPTY) ? bounds : intersection;
  }

  private static boolean isFinite(Interval bounds) {
    return bounds.low() != Interval.NEGATIVE_INFINITY
        && bounds.high() != Interval.POSITIVE_INFINITY;
  }
}
