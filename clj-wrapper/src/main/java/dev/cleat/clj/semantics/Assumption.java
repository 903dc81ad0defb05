package dev.cleat.clj.semantics;

import dev.cleat.internal.ir.Expression;

/** What the outcome of a test implies for the type of a scalar, in the branch that it selects. */
public sealed interface Assumption {
  /** Returns {@code scalar} with the narrower type, if this assumption is about it. */
  Scalar refine(Scalar scalar);

  /** The bool {@code truth} has the value {@code isTrue}. */
  record Truth(Expression truth, boolean isTrue) implements Assumption {
    @Override
    public Scalar refine(Scalar scalar) {
      return scalar.truth().equals(truth)
          ? scalar.restrictTo(isTrue ? Scalar.TRUTHY : Scalar.FALSY)
          : scalar;
    }
  }

  /** The loop variable {@code counter} is within {@code range}. */
  record Bounds(Expression counter, IntegerRange range) implements Assumption {
    @Override
    public Scalar refine(Scalar scalar) {
      Numeric number = scalar.number();
      return number != null && number.expression().equals(counter)
          ? scalar.withNumber(number.withRange(number.getRange().restrictTo(range)))
          : scalar;
    }
  }
}
