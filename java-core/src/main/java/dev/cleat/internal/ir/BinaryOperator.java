package dev.cleat.internal.ir;

/**
 * An operation with Java's meaning whose result has the type of its left operand. The right operand
 * has that type too, except that a shift count has any integer type. Integers wrap to their own
 * width, with no promotion. An integer division by zero gives an unspecified value and never traps.
 */
public enum BinaryOperator {
  ADD,
  SUBTRACT,
  MULTIPLY,
  /** Truncating division of integers, or correctly rounded floating-point division. */
  DIVIDE,
  /** Java's {@code %}, which is {@code fmod} for floating-point operands. */
  REMAINDER,
  /** {@code Math.floorDiv}. */
  FLOOR_DIVIDE,
  /** {@code Math.floorMod}. */
  FLOOR_MODULO,
  /** {@code Math.min}: NaN propagates, and -0.0 is below 0.0. */
  MIN,
  /** {@code Math.max}. */
  MAX,
  /** The conjunction of bools or of the bits of integers. */
  AND,
  OR,
  XOR,
  /** A left shift. Each shift takes its count modulo the width of the left operand. */
  SHIFT_LEFT,
  /** An arithmetic shift of a signed integer, or a logical shift of an unsigned one. */
  SHIFT_RIGHT,
  /** A logical shift: Java's {@code >>>}. */
  SHIFT_RIGHT_UNSIGNED;

  public boolean isShift() {
    return this == SHIFT_LEFT || this == SHIFT_RIGHT || this == SHIFT_RIGHT_UNSIGNED;
  }

  public boolean isDivision() {
    return this == DIVIDE || this == REMAINDER || this == FLOOR_DIVIDE || this == FLOOR_MODULO;
  }

  boolean accepts(ScalarType left, ScalarType right) {
    return switch (this) {
      case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, MIN, MAX ->
          left == right && left != ScalarType.BOOL;
      case FLOOR_DIVIDE, FLOOR_MODULO -> left == right && left.isInteger();
      case AND, OR, XOR -> left == right && !left.isFloatingPoint();
      case SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> left.isInteger() && right.isInteger();
    };
  }
}
