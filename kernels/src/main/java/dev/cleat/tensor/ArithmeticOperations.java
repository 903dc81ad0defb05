package dev.cleat.tensor;

import dev.cleat.kernels.internal.tensor.operation.Operator;

/**
 * The elementwise arithmetic of a {@link Tensor}, whose comment has the rules for shapes and types.
 * Integers wrap around on overflow. Of these methods, only {@code multiply}, {@code minimum},
 * {@code maximum} and {@code clip} accept operands that are all {@code bool}, apart from the true
 * divisions.
 */
public sealed interface ArithmeticOperations permits Tensor {
  /**
   * Adds elementwise.
   *
   * @param other the right operand
   * @return the sums
   */
  default Tensor add(Tensor other) {
    return Tensor.apply(Operator.ADD, this, other);
  }

  /**
   * Does what {@link #add(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return the sums
   */
  default Tensor add(Number other) {
    return Tensor.apply(Operator.ADD, this, other);
  }

  /**
   * Subtracts elementwise.
   *
   * @param other the right operand
   * @return the differences
   */
  default Tensor subtract(Tensor other) {
    return Tensor.apply(Operator.SUBTRACT, this, other);
  }

  /**
   * Does what {@link #subtract(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return the differences
   */
  default Tensor subtract(Number other) {
    return Tensor.apply(Operator.SUBTRACT, this, other);
  }

  /**
   * Multiplies elementwise. See {@link Tensor#matmul} for the matrix product.
   *
   * @param other the right operand
   * @return the products
   */
  default Tensor multiply(Tensor other) {
    return Tensor.apply(Operator.MULTIPLY, this, other);
  }

  /**
   * Does what {@link #multiply(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return the products
   */
  default Tensor multiply(Number other) {
    return Tensor.apply(Operator.MULTIPLY, this, other);
  }

  /**
   * Divides elementwise. Two integers give a floating-point quotient.
   *
   * @param divisor the right operand
   * @return the quotients
   */
  default Tensor divide(Tensor divisor) {
    return Tensor.apply(Operator.DIVIDE, this, divisor);
  }

  /**
   * Does what {@link #divide(Tensor)} does, with a number.
   *
   * @param divisor the right operand
   * @return the quotients
   */
  default Tensor divide(Number divisor) {
    return Tensor.apply(Operator.DIVIDE, this, divisor);
  }

  /**
   * Divides, and rounds toward negative infinity. An integer division by zero gives 0.
   *
   * @param divisor the right operand
   * @return the rounded quotients
   */
  default Tensor floorDivide(Tensor divisor) {
    return Tensor.apply(Operator.FLOOR_DIVIDE, this, divisor);
  }

  /**
   * Does what {@link #floorDivide(Tensor)} does, with a number.
   *
   * @param divisor the right operand
   * @return the rounded quotients
   */
  default Tensor floorDivide(Number divisor) {
    return Tensor.apply(Operator.FLOOR_DIVIDE, this, divisor);
  }

  /**
   * Computes the remainder of {@code floorDivide}. An integer division by zero gives 0.
   *
   * @param divisor the right operand
   * @return the remainders, which have the divisor's sign
   */
  default Tensor remainder(Tensor divisor) {
    return Tensor.apply(Operator.REMAINDER, this, divisor);
  }

  /**
   * Does what {@link #remainder(Tensor)} does, with a number.
   *
   * @param divisor the right operand
   * @return the remainders, which have the divisor's sign
   */
  default Tensor remainder(Number divisor) {
    return Tensor.apply(Operator.REMAINDER, this, divisor);
  }

  /**
   * Raises each element to a power. For integers, a negative exponent truncates the result toward
   * zero if it is in a tensor, and is rejected if it is a number.
   *
   * @param exponent the right operand
   * @return the powers
   */
  default Tensor pow(Tensor exponent) {
    return Tensor.apply(Operator.POW, this, exponent);
  }

  /**
   * Does what {@link #pow(Tensor)} does, with a number.
   *
   * @param exponent the right operand
   * @return the powers
   */
  default Tensor pow(Number exponent) {
    return Tensor.apply(Operator.POW, this, exponent);
  }

  /**
   * Selects the smaller of each pair of elements, or NaN if either is NaN.
   *
   * @param other the right operand
   * @return the minima
   */
  default Tensor minimum(Tensor other) {
    return Tensor.apply(Operator.MINIMUM, this, other);
  }

  /**
   * Does what {@link #minimum(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return the minima
   */
  default Tensor minimum(Number other) {
    return Tensor.apply(Operator.MINIMUM, this, other);
  }

  /**
   * Selects the larger of each pair of elements, or NaN if either is NaN.
   *
   * @param other the right operand
   * @return the maxima
   */
  default Tensor maximum(Tensor other) {
    return Tensor.apply(Operator.MAXIMUM, this, other);
  }

  /**
   * Does what {@link #maximum(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return the maxima
   */
  default Tensor maximum(Number other) {
    return Tensor.apply(Operator.MAXIMUM, this, other);
  }

  /**
   * Limits each element to an interval. NaN stays NaN.
   *
   * @param min the lower bound
   * @param max the upper bound
   * @return the clamped elements
   */
  default Tensor clip(Tensor min, Tensor max) {
    return maximum(min).minimum(max);
  }

  /**
   * Limits each element to an interval. NaN stays NaN.
   *
   * @param min the lower bound
   * @param max the upper bound
   * @return the clamped elements
   */
  default Tensor clip(Number min, Number max) {
    return maximum(min).minimum(max);
  }

  /** {@return the negation of each element} */
  default Tensor negative() {
    return Tensor.apply(Operator.NEGATIVE, this);
  }

  /** {@return the same elements, which must be numeric} */
  default Tensor positive() {
    return Tensor.apply(Operator.POSITIVE, this);
  }

  /** {@return the absolute value of each element} */
  default Tensor abs() {
    return Tensor.apply(Operator.ABS, this);
  }

  /** {@return -1, 0 or 1 for each element, or NaN for NaN} */
  default Tensor sign() {
    return Tensor.apply(Operator.SIGN, this);
  }

  /** {@return the square of each element} */
  default Tensor square() {
    return Tensor.apply(Operator.SQUARE, this);
  }

  /** {@return 1 divided by each element, in floating point} */
  default Tensor reciprocal() {
    return Tensor.apply(Operator.RECIPROCAL, this);
  }

  /** {@return each element rounded toward negative infinity} */
  default Tensor floor() {
    return Tensor.apply(Operator.FLOOR, this);
  }

  /** {@return each element rounded toward positive infinity} */
  default Tensor ceil() {
    return Tensor.apply(Operator.CEIL, this);
  }

  /** {@return each element rounded toward zero} */
  default Tensor trunc() {
    return Tensor.apply(Operator.TRUNC, this);
  }

  /** {@return each element rounded to the nearest integer, with ties to even} */
  default Tensor round() {
    return Tensor.apply(Operator.ROUND, this);
  }
}
