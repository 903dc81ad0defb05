package dev.cleat.internal.range;

/** Translates comparisons of two fixed-width integers of one type to predicates. */
public final class Comparisons {
  private final IntervalGraph graph;
  private final IntegerArithmetic arithmetic;

  /** Creates the comparisons of one analysis. */
  public Comparisons(IntervalGraph graph, IntegerArithmetic arithmetic) {
    this.graph = graph;
    this.arithmetic = arithmetic;
  }

  /** Returns the predicate {@code left == right}. */
  public Predicate createEqual(SymbolicInteger left, SymbolicInteger right, Constraints path) {
    SymbolicInteger first = arithmetic.makeExact(left, path);
    SymbolicInteger second = arithmetic.makeExact(right, path);
    return new Predicate.Zero(
        second.polynomial().subtract(first.polynomial()),
        graph.requireBoth(first.validity(), second.validity()));
  }

  /** Returns the predicate {@code left < right}. */
  public Predicate createLess(SymbolicInteger left, SymbolicInteger right, Constraints path) {
    SymbolicInteger first = arithmetic.makeExact(left, path);
    SymbolicInteger second = arithmetic.makeExact(right, path);
    Predicate less =
        createLess(
            first.polynomial(),
            second.polynomial(),
            graph.requireBoth(first.validity(), second.validity()));
    if (right.type().signed()
        && second.polynomial().getVariability() == Atom.Variability.DATA
        && !second.validity().isConstant(Interval.ZERO)) {
      // A bound from memory that may have overflowed is still at most the type's maximum.
      var maxValue = Polynomial.of(right.type().getRange().high());
      return new Predicate.Implying(
          less, createLess(first.polynomial(), maxValue, first.validity()));
    }
    if (left.exact()
        || left.type().signed()
        || path.getRange(left.polynomial()).envelope.low() >= 0) {
      return less;
    }
    // In (uint) x < n, a negative x wraps to more than any n that a signed integer can hold.
    Interval signedRange = new IntegerType(left.type().bitCount(), true).getRange();
    IntervalNode validity =
        graph.requireBoth(
            graph.requireBoth(
                left.validity(), arithmetic.checkNoOverflow(left.polynomial(), signedRange, path)),
            graph.requireBoth(
                second.validity(), path.checkWithin(second.polynomial(), signedRange)));
    Predicate withinBounds =
        new Predicate.NonNegative(left.polynomial(), validity)
            .and(createLess(left.polynomial(), second.polynomial(), validity));
    return new Predicate.Implying(less, withinBounds);
  }

  /** Returns the predicate {@code left < right} on mathematical integers. */
  public static Predicate createLess(Polynomial left, Polynomial right, IntervalNode validity) {
    return new Predicate.NonNegative(right.subtract(left).subtract(Polynomial.ONE), validity);
  }
}
