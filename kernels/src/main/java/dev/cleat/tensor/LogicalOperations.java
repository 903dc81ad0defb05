package dev.cleat.tensor;

import dev.cleat.kernels.internal.tensor.operation.Operator;

/**
 * The elementwise comparisons, logic and bit operations of a {@link Tensor}. NaN differs from every
 * number, and from itself. The logical operations treat every nonzero element as true. The bitwise
 * ones need integers or bools.
 */
public sealed interface LogicalOperations permits Tensor {
  /**
   * Tests {@code x == y} for each pair of elements.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor equal(Tensor other) {
    return Tensor.apply(Operator.EQUAL, this, other);
  }

  /**
   * Does what {@link #equal(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor equal(Number other) {
    return Tensor.apply(Operator.EQUAL, this, other);
  }

  /**
   * Tests {@code x != y} for each pair of elements.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor notEqual(Tensor other) {
    return Tensor.apply(Operator.NOT_EQUAL, this, other);
  }

  /**
   * Does what {@link #notEqual(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor notEqual(Number other) {
    return Tensor.apply(Operator.NOT_EQUAL, this, other);
  }

  /**
   * Tests {@code x < y} for each pair of elements.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor less(Tensor other) {
    return Tensor.apply(Operator.LESS, this, other);
  }

  /**
   * Does what {@link #less(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor less(Number other) {
    return Tensor.apply(Operator.LESS, this, other);
  }

  /**
   * Tests {@code x <= y} for each pair of elements.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor lessEqual(Tensor other) {
    return Tensor.apply(Operator.LESS_EQUAL, this, other);
  }

  /**
   * Does what {@link #lessEqual(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor lessEqual(Number other) {
    return Tensor.apply(Operator.LESS_EQUAL, this, other);
  }

  /**
   * Tests {@code x > y} for each pair of elements.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor greater(Tensor other) {
    return Tensor.apply(Operator.GREATER, this, other);
  }

  /**
   * Does what {@link #greater(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor greater(Number other) {
    return Tensor.apply(Operator.GREATER, this, other);
  }

  /**
   * Tests {@code x >= y} for each pair of elements.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor greaterEqual(Tensor other) {
    return Tensor.apply(Operator.GREATER_EQUAL, this, other);
  }

  /**
   * Does what {@link #greaterEqual(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor greaterEqual(Number other) {
    return Tensor.apply(Operator.GREATER_EQUAL, this, other);
  }

  /** {@return whether each element is NaN} */
  default Tensor isNan() {
    return Tensor.apply(Operator.ISNAN, this);
  }

  /** {@return whether each element is infinite} */
  default Tensor isInf() {
    return Tensor.apply(Operator.ISINF, this);
  }

  /** {@return whether each element is neither infinite nor NaN} */
  default Tensor isFinite() {
    return Tensor.apply(Operator.ISFINITE, this);
  }

  /** {@return whether the sign bit of each element is set, as it is for -0.0} */
  default Tensor signbit() {
    return Tensor.apply(Operator.SIGNBIT, this);
  }

  /**
   * Computes the conjunction of each pair of elements.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor logicalAnd(Tensor other) {
    return Tensor.apply(Operator.LOGICAL_AND, this, other);
  }

  /**
   * Computes the disjunction of each pair of elements.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor logicalOr(Tensor other) {
    return Tensor.apply(Operator.LOGICAL_OR, this, other);
  }

  /**
   * Computes the exclusive disjunction of each pair of elements.
   *
   * @param other the right operand
   * @return a {@code bool} tensor
   */
  default Tensor logicalXor(Tensor other) {
    return Tensor.apply(Operator.LOGICAL_XOR, this, other);
  }

  /** {@return whether each element is zero or false} */
  default Tensor logicalNot() {
    return Tensor.apply(Operator.LOGICAL_NOT, this);
  }

  /**
   * Computes {@code x & y} for each pair of elements.
   *
   * @param other the right operand
   * @return the combined bits
   */
  default Tensor bitwiseAnd(Tensor other) {
    return Tensor.apply(Operator.BITWISE_AND, this, other);
  }

  /**
   * Does what {@link #bitwiseAnd(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return the combined bits
   */
  default Tensor bitwiseAnd(Number other) {
    return Tensor.apply(Operator.BITWISE_AND, this, other);
  }

  /**
   * Computes {@code x | y} for each pair of elements.
   *
   * @param other the right operand
   * @return the combined bits
   */
  default Tensor bitwiseOr(Tensor other) {
    return Tensor.apply(Operator.BITWISE_OR, this, other);
  }

  /**
   * Does what {@link #bitwiseOr(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return the combined bits
   */
  default Tensor bitwiseOr(Number other) {
    return Tensor.apply(Operator.BITWISE_OR, this, other);
  }

  /**
   * Computes {@code x ^ y} for each pair of elements.
   *
   * @param other the right operand
   * @return the combined bits
   */
  default Tensor bitwiseXor(Tensor other) {
    return Tensor.apply(Operator.BITWISE_XOR, this, other);
  }

  /**
   * Does what {@link #bitwiseXor(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return the combined bits
   */
  default Tensor bitwiseXor(Number other) {
    return Tensor.apply(Operator.BITWISE_XOR, this, other);
  }

  /** {@return the bitwise complement of each element} */
  default Tensor bitwiseInvert() {
    return Tensor.apply(Operator.BITWISE_INVERT, this);
  }

  /**
   * Shifts each integer to the left.
   *
   * @param count the number of bits. A count that is negative or at least the type's width gives 0.
   * @return the shifted integers
   */
  default Tensor bitwiseLeftShift(Tensor count) {
    return Tensor.apply(Operator.BITWISE_LEFT_SHIFT, this, count);
  }

  /**
   * Does what {@link #bitwiseLeftShift(Tensor)} does, with a number.
   *
   * @param count the number of bits. A count that is negative or at least the type's width gives 0.
   * @return the shifted integers
   */
  default Tensor bitwiseLeftShift(Number count) {
    return Tensor.apply(Operator.BITWISE_LEFT_SHIFT, this, count);
  }

  /**
   * Shifts each integer to the right, and extends the sign of a signed type.
   *
   * @param count the number of bits. A count that is negative or at least the type's width shifts
   *     all bits out.
   * @return the shifted integers
   */
  default Tensor bitwiseRightShift(Tensor count) {
    return Tensor.apply(Operator.BITWISE_RIGHT_SHIFT, this, count);
  }

  /**
   * Does what {@link #bitwiseRightShift(Tensor)} does, with a number.
   *
   * @param count the number of bits. A count that is negative or at least the type's width shifts
   *     all bits out.
   * @return the shifted integers
   */
  default Tensor bitwiseRightShift(Number count) {
    return Tensor.apply(Operator.BITWISE_RIGHT_SHIFT, this, count);
  }
}
