package dev.cleat.kernels.internal.reduce;

import dev.cleat.array.Fn;

/** The associative operator of a reduction or scan, for elements of any type. */
public sealed interface ReduceOperator {
  /** An operator that reducers.h implements. */
  enum BuiltIn implements ReduceOperator {
    COUNT("a count"),
    SUM("a sum"),
    PRODUCT("a product"),
    MIN("a minimum"),
    MAX("a maximum"),
    ARG_MIN("an argmin"),
    ARG_MAX("an argmax"),
    GCD("a greatest common divisor"),
    LCM("a least common multiple");

    /** How error messages refer to the operator's input. */
    final String inputDescription;

    BuiltIn(String description) {
      inputDescription = "The input of ".concat(description);
    }
  }

  /** A user's function of two elements, which need not be commutative. */
  record Custom(Fn function) implements ReduceOperator {}
}
