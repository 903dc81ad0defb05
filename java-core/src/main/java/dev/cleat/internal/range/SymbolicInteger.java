package dev.cleat.internal.range;

/**
 * The value of a fixed-width integer expression.
 *
 * @param polynomial has the same low {@code type.bitCount()} bits as the value
 * @param exact whether the polynomial is known to equal the value
 * @param validity the check under which the other components hold. It fails if, for example, a
 *     signed operation may have overflowed; the value is then any value of the type.
 */
public record SymbolicInteger(
    IntegerType type, Polynomial polynomial, boolean exact, IntervalNode validity) {
  /** Returns whether the value is the polynomial's constant term in every launch. */
  public boolean isConstant() {
    return exact && polynomial.isConstant() && validity.isConstant(Interval.ZERO);
  }
}
