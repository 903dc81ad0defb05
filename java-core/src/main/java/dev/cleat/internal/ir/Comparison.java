package dev.cleat.internal.ir;

/** A test of two operands of one type. Only {@link #NOT_EQUAL} holds if an operand is NaN. */
public enum Comparison {
  EQUAL,
  NOT_EQUAL,
  LESS,
  LESS_OR_EQUAL,
  GREATER,
  GREATER_OR_EQUAL,
  /** {@code 0 <= left && left < right}, for integers. The right operand must not be negative. */
  IN_BOUNDS,
  /** The exact sum of two integers is in the range of their type. */
  SUM_FITS,
  /** The exact difference of two integers is in the range of their type. */
  DIFFERENCE_FITS,
  /** The exact product of two integers is in the range of their type. */
  PRODUCT_FITS;

  boolean accepts(ScalarType type) {
    return switch (this) {
      case EQUAL, NOT_EQUAL -> true;
      case LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL -> type != ScalarType.BOOL;
      case IN_BOUNDS, SUM_FITS, DIFFERENCE_FITS, PRODUCT_FITS -> type.isInteger();
    };
  }
}
