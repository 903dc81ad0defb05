package dev.cleat.internal.range;

/** A condition on symbolic integers. It can be kept in a variable and assumed later. */
public sealed interface Predicate {
  /** A condition of which nothing is known. */
  @SuppressWarnings("ClassInitializationDeadlock") // Only this field creates an Unknown.
  Predicate UNKNOWN = new Unknown();

  /** The greatest number of nodes of a predicate. */
  int MAX_SIZE = 48;

  /** The constraints on the two paths that leave a branch. */
  record Outcomes(Constraints whenTrue, Constraints whenFalse) {}

  /** Returns the constraints after a branch on this predicate, on a path with {@code entry}. */
  Outcomes split(Constraints entry);

  /** Returns the number of nodes. */
  default int size() {
    return 1;
  }

  /** Returns the negation. */
  default Predicate negate() {
    return new Not(this);
  }

  /** Returns the conjunction. {@code other} need be valid only where this predicate is true. */
  default Predicate and(Predicate other) {
    int size = size() + other.size() + 1;
    return size > MAX_SIZE ? UNKNOWN : new And(this, other, size);
  }

  /** Returns the disjunction. {@code other} need be valid only where this predicate is false. */
  default Predicate or(Predicate other) {
    return negate().and(other.negate()).negate();
  }

  /** See {@link #UNKNOWN}. */
  record Unknown() implements Predicate {
    @Override
    public Outcomes split(Constraints entry) {
      Constraints path = entry.markApproximate();
      return new Outcomes(path, path);
    }
  }

  /** The condition {@code value >= 0}, or an unknown one if {@code validity} fails. */
  record NonNegative(Polynomial value, IntervalNode validity) implements Predicate {
    @Override
    public Outcomes split(Constraints entry) {
      return new Outcomes(
          entry.assumeNonNegative(value, validity),
          entry.assumeNonNegative(Polynomial.of(-1).subtract(value), validity));
    }
  }

  /** The condition {@code value == 0}, or an unknown one if {@code validity} fails. */
  record Zero(Polynomial value, IntervalNode validity) implements Predicate {
    @Override
    public Outcomes split(Constraints entry) {
      return new Outcomes(entry.assumeZero(value, validity), entry.assumeNonZero(value, validity));
    }
  }

  /** A condition whose truth implies a second one, which adds constraints. */
  record Implying(Predicate condition, Predicate consequence) implements Predicate {
    @Override
    public Outcomes split(Constraints entry) {
      Outcomes outcomes = condition.split(entry);
      return new Outcomes(consequence.split(outcomes.whenTrue()).whenTrue(), outcomes.whenFalse());
    }

    @Override
    public int size() {
      return condition.size() + consequence.size();
    }
  }

  /** A negation. */
  record Not(Predicate operand) implements Predicate {
    @Override
    public Outcomes split(Constraints entry) {
      Outcomes outcomes = operand.split(entry);
      return new Outcomes(
          /* whenTrue= */ outcomes.whenFalse(), /* whenFalse= */ outcomes.whenTrue());
    }

    @Override
    public int size() {
      return operand.size();
    }

    @Override
    public Predicate negate() {
      return operand;
    }
  }

  /** A conjunction. */
  record And(Predicate left, Predicate right, int size) implements Predicate {
    @Override
    public Outcomes split(Constraints entry) {
      Outcomes first = left.split(entry);
      Outcomes second = right.split(first.whenTrue());
      return new Outcomes(second.whenTrue(), first.whenFalse().join(second.whenFalse()));
    }
  }
}
