package dev.cleat.internal.ir;

import java.util.List;

/**
 * An intrinsic function. Unless its comment differs, it means what the method of that name in
 * {@link Math}, {@link Integer} or {@link Float} means, and its arguments and its result have one
 * type. Transcendental functions have the device's accuracy.
 */
public enum MathFunction {
  SQRT(Signature.REAL, 1),
  /** {@code 1 / sqrt(x)}, with the device's accuracy. */
  RSQRT(Signature.REAL, 1),
  /** {@code x * x}, which replaces {@code pow(x, 2)}. */
  SQUARE(Signature.REAL, 1),
  CBRT(Signature.REAL, 1),
  EXP(Signature.REAL, 1),
  EXP2(Signature.REAL, 1),
  EXPM1(Signature.REAL, 1),
  LOG(Signature.REAL, 1),
  LOG2(Signature.REAL, 1),
  LOG10(Signature.REAL, 1),
  LOG1P(Signature.REAL, 1),
  SIN(Signature.REAL, 1),
  COS(Signature.REAL, 1),
  TAN(Signature.REAL, 1),
  ASIN(Signature.REAL, 1),
  ACOS(Signature.REAL, 1),
  ATAN(Signature.REAL, 1),
  SINH(Signature.REAL, 1),
  COSH(Signature.REAL, 1),
  TANH(Signature.REAL, 1),
  ASINH(Signature.REAL, 1),
  ACOSH(Signature.REAL, 1),
  ATANH(Signature.REAL, 1),
  ERF(Signature.REAL, 1),
  ERFC(Signature.REAL, 1),
  FLOOR(Signature.REAL, 1),
  CEIL(Signature.REAL, 1),
  /** Rounds toward zero. */
  TRUNC(Signature.REAL, 1),
  RINT(Signature.REAL, 1),
  /**
   * Rounds ties up, to a floating-point value. {@code Math.round} is this and a saturating cast.
   */
  ROUND(Signature.REAL, 1),
  ULP(Signature.REAL, 1),
  POW(Signature.REAL, 2),
  ATAN2(Signature.REAL, 2),
  HYPOT(Signature.REAL, 2),
  IEEE_REMAINDER(Signature.REAL, 2),
  COPY_SIGN(Signature.REAL, 2),
  NEXT_AFTER(Signature.REAL, 2),
  FMA(Signature.REAL, 3),
  /** Takes a floating-point value and an int. */
  SCALB(Signature.SCALE, 2),
  /** Returns an int. */
  GET_EXPONENT(Signature.REAL_TO_INT, 1),
  IS_NAN(Signature.REAL_TO_BOOL, 1),
  IS_INFINITE(Signature.REAL_TO_BOOL, 1),
  IS_FINITE(Signature.REAL_TO_BOOL, 1),
  /** Takes any number. */
  SIGNUM(Signature.NUMBER, 1),
  /** Returns an int. */
  BIT_COUNT(Signature.INTEGER_TO_INT, 1),
  /** Returns an int. */
  LEADING_ZEROS(Signature.INTEGER_TO_INT, 1),
  /** Returns an int. */
  TRAILING_ZEROS(Signature.INTEGER_TO_INT, 1),
  HIGHEST_ONE_BIT(Signature.INTEGER, 1),
  LOWEST_ONE_BIT(Signature.INTEGER, 1),
  REVERSE(Signature.INTEGER, 1),
  REVERSE_BYTES(Signature.INTEGER, 1),
  /** The high half of the product, which is unsigned if the type is. */
  MULTIPLY_HIGH(Signature.INTEGER, 2),
  COMPRESS(Signature.INTEGER, 2),
  EXPAND(Signature.INTEGER, 2),
  /** Takes an integer and an int. */
  ROTATE_LEFT(Signature.ROTATE, 2),
  /** Takes an integer and an int. */
  ROTATE_RIGHT(Signature.ROTATE, 2),
  /** Rounds a float or a double once, to the bits of a half in a short. */
  TO_HALF_BITS(Signature.REAL_TO_SHORT, 1),
  /** Converts the bits of a half in a short to a float. */
  FROM_HALF_BITS(Signature.SHORT_TO_FLOAT, 1),
  /**
   * Words 0 and 1 of a Philox4x32-10 block, as a long. It takes three longs: the key, and the low
   * and the high half of the counter.
   */
  PHILOX_LOW(Signature.LONG, 3),
  /** Words 2 and 3 of the block of {@link #PHILOX_LOW}. */
  PHILOX_HIGH(Signature.LONG, 3);

  private enum Signature {
    REAL,
    SCALE,
    REAL_TO_INT,
    REAL_TO_BOOL,
    REAL_TO_SHORT,
    NUMBER,
    INTEGER,
    INTEGER_TO_INT,
    ROTATE,
    SHORT_TO_FLOAT,
    LONG
  }

  private final Signature signature;
  private final int arity;

  MathFunction(Signature signature, int arity) {
    this.signature = signature;
    this.arity = arity;
  }

  public int getArity() {
    return arity;
  }

  ScalarType getResultType(ScalarType firstType) {
    return switch (signature) {
      case REAL, SCALE, NUMBER, INTEGER, ROTATE, LONG -> firstType;
      case REAL_TO_INT, INTEGER_TO_INT -> ScalarType.INT;
      case REAL_TO_BOOL -> ScalarType.BOOL;
      case REAL_TO_SHORT -> ScalarType.SHORT;
      case SHORT_TO_FLOAT -> ScalarType.FLOAT;
    };
  }

  boolean accepts(List<Expression> arguments) {
    if (arguments.size() != arity) {
      return false;
    }
    ScalarType first = arguments.getFirst().type();
    boolean takesCount = signature == Signature.SCALE || signature == Signature.ROTATE;
    for (Expression argument : arguments.subList(1, arity)) {
      if (argument.type() != (takesCount ? ScalarType.INT : first)) {
        return false;
      }
    }
    return switch (signature) {
      case REAL, SCALE, REAL_TO_INT, REAL_TO_BOOL, REAL_TO_SHORT -> first.isFloatingPoint();
      case NUMBER -> first != ScalarType.BOOL;
      case INTEGER, INTEGER_TO_INT, ROTATE -> first.isInteger();
      case SHORT_TO_FLOAT -> first == ScalarType.SHORT;
      case LONG -> first == ScalarType.LONG;
    };
  }
}
