package dev.cleat.internal.ir;

/** An operation whose result has the type of its one operand. */
public enum UnaryOperator {
  /** Negation, which wraps for integers. */
  NEGATE,
  /** The logical complement of a bool, or the bitwise complement of an integer. */
  NOT,
  /** {@code Math.abs}, which leaves the minimum of a signed integer type unchanged. */
  ABS;

  boolean accepts(ScalarType type) {
    return this == NOT ? !type.isFloatingPoint() : type != ScalarType.BOOL;
  }
}
