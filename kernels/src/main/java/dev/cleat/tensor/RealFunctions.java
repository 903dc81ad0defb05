package dev.cleat.tensor;

import dev.cleat.kernels.internal.tensor.operation.Operator;

/**
 * The elementwise functions of real numbers on a {@link Tensor}. They convert integers and bools to
 * the default floating-point type, and have the accuracy of the device's built-in functions. An
 * argument outside the domain gives NaN.
 */
public sealed interface RealFunctions permits Tensor {
  /** {@return the square root of each element} */
  default Tensor sqrt() {
    return Tensor.apply(Operator.SQRT, this);
  }

  /** {@return <i>e</i> raised to each element} */
  default Tensor exp() {
    return Tensor.apply(Operator.EXP, this);
  }

  /** {@return {@code exp(x) - 1}, which is accurate near zero} */
  default Tensor expm1() {
    return Tensor.apply(Operator.EXPM1, this);
  }

  /** {@return the natural logarithm of each element} */
  default Tensor log() {
    return Tensor.apply(Operator.LOG, this);
  }

  /** {@return {@code log(1 + x)}, which is accurate near zero} */
  default Tensor log1p() {
    return Tensor.apply(Operator.LOG1P, this);
  }

  /** {@return the base-2 logarithm of each element} */
  default Tensor log2() {
    return Tensor.apply(Operator.LOG2, this);
  }

  /** {@return the base-10 logarithm of each element} */
  default Tensor log10() {
    return Tensor.apply(Operator.LOG10, this);
  }

  /** {@return the sine of each element, an angle in radians} */
  default Tensor sin() {
    return Tensor.apply(Operator.SIN, this);
  }

  /** {@return the cosine of each element, an angle in radians} */
  default Tensor cos() {
    return Tensor.apply(Operator.COS, this);
  }

  /** {@return the tangent of each element, an angle in radians} */
  default Tensor tan() {
    return Tensor.apply(Operator.TAN, this);
  }

  /** {@return the inverse sine of each element, in radians} */
  default Tensor asin() {
    return Tensor.apply(Operator.ASIN, this);
  }

  /** {@return the inverse cosine of each element, in radians} */
  default Tensor acos() {
    return Tensor.apply(Operator.ACOS, this);
  }

  /** {@return the inverse tangent of each element, in radians} */
  default Tensor atan() {
    return Tensor.apply(Operator.ATAN, this);
  }

  /** {@return the hyperbolic sine of each element} */
  default Tensor sinh() {
    return Tensor.apply(Operator.SINH, this);
  }

  /** {@return the hyperbolic cosine of each element} */
  default Tensor cosh() {
    return Tensor.apply(Operator.COSH, this);
  }

  /** {@return the hyperbolic tangent of each element} */
  default Tensor tanh() {
    return Tensor.apply(Operator.TANH, this);
  }

  /** {@return the inverse hyperbolic sine of each element} */
  default Tensor asinh() {
    return Tensor.apply(Operator.ASINH, this);
  }

  /** {@return the inverse hyperbolic cosine of each element} */
  default Tensor acosh() {
    return Tensor.apply(Operator.ACOSH, this);
  }

  /** {@return the inverse hyperbolic tangent of each element} */
  default Tensor atanh() {
    return Tensor.apply(Operator.ATANH, this);
  }

  /**
   * Computes the angle of each point whose y coordinate is in this tensor.
   *
   * @param x the x coordinate
   * @return the angles in radians, from -pi to pi
   */
  default Tensor atan2(Tensor x) {
    return Tensor.apply(Operator.ATAN2, this, x);
  }

  /**
   * Does what {@link #atan2(Tensor)} does, with a number.
   *
   * @param x the x coordinate
   * @return the angles in radians, from -pi to pi
   */
  default Tensor atan2(Number x) {
    return Tensor.apply(Operator.ATAN2, this, x);
  }

  /**
   * Computes {@code sqrt(x * x + y * y)} with no intermediate overflow.
   *
   * @param other the right operand
   * @return the Euclidean norms
   */
  default Tensor hypot(Tensor other) {
    return Tensor.apply(Operator.HYPOT, this, other);
  }

  /**
   * Does what {@link #hypot(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return the Euclidean norms
   */
  default Tensor hypot(Number other) {
    return Tensor.apply(Operator.HYPOT, this, other);
  }

  /**
   * Computes {@code log(exp(x) + exp(y))} with no intermediate overflow.
   *
   * @param other the right operand
   * @return the logarithms
   */
  default Tensor logaddexp(Tensor other) {
    return Tensor.apply(Operator.LOGADDEXP, this, other);
  }

  /**
   * Does what {@link #logaddexp(Tensor)} does, with a number.
   *
   * @param other the right operand
   * @return the logarithms
   */
  default Tensor logaddexp(Number other) {
    return Tensor.apply(Operator.LOGADDEXP, this, other);
  }

  /**
   * Combines the magnitude of each element with the sign of another.
   *
   * @param sign the source of the sign
   * @return the signed magnitudes
   */
  default Tensor copysign(Tensor sign) {
    return Tensor.apply(Operator.COPYSIGN, this, sign);
  }

  /**
   * Does what {@link #copysign(Tensor)} does, with a number.
   *
   * @param sign the source of the sign
   * @return the signed magnitudes
   */
  default Tensor copysign(Number sign) {
    return Tensor.apply(Operator.COPYSIGN, this, sign);
  }

  /**
   * Finds the adjacent floating-point number of each element.
   *
   * @param direction the value toward which to move
   * @return the adjacent numbers
   */
  default Tensor nextafter(Tensor direction) {
    return Tensor.apply(Operator.NEXTAFTER, this, direction);
  }

  /**
   * Does what {@link #nextafter(Tensor)} does, with a number.
   *
   * @param direction the value toward which to move
   * @return the adjacent numbers
   */
  default Tensor nextafter(Number direction) {
    return Tensor.apply(Operator.NEXTAFTER, this, direction);
  }
}
