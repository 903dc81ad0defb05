package dev.cleat.clj.semantics;

import static dev.cleat.internal.ir.ScalarType.DOUBLE;
import static dev.cleat.internal.ir.ScalarType.FLOAT;
import static dev.cleat.internal.ir.ScalarType.INT;
import static dev.cleat.internal.ir.ScalarType.LONG;
import static dev.cleat.internal.ir.ScalarType.ULONG;

import dev.cleat.clj.semantics.Numeric.Category;
import dev.cleat.clj.semantics.Scalar.Kind;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.UnaryOperator;
import java.util.List;

/** Clojure's casts and numeric promotion, and the checks of operand types. */
public final class Casts {
  private static final double LONG_MAGNITUDE = 0x1p63;

  private Casts() {}

  /** Returns the number of {@code value}, which must always be one. */
  public static Numeric requireNumber(Emitter emitter, Value value) {
    if (!(value instanceof Scalar scalar)) {
      throw emitter.createTypeError("a number", value);
    }
    Numeric number = scalar.number();
    Kind firstKind = scalar.kinds().iterator().next();
    if (number == null || firstKind != Kind.NUMBER) {
      throw emitter.createError(
          "it needs a number, but may get %s.%s"
              .formatted(
                  firstKind, number == null ? " (if b 1 0) makes a number of a boolean." : ""));
    }
    return number;
  }

  /** Returns {@code number}, which must always be an integer. */
  static Numeric requireInteger(Emitter emitter, Numeric number) {
    if (number.isMixed()) {
      throw emitter.createMixedError();
    } else if (!number.isInteger()) {
      throw emitter.createError(
          "it needs an integer, but gets a %s."
              .formatted(emitter.getRealType(number.category()).getTypeName()));
    }
    return number;
  }

  /** Returns {@code value} as a long. It must always be an integer. */
  static Numeric requireLong(Emitter emitter, Value value) {
    return toLong(emitter, requireInteger(emitter, requireNumber(emitter, value)));
  }

  /**
   * Returns the category in which {@code numbers} are combined if they are not all integers. An
   * integer that a float could round promotes them to double, as in Clojure.
   */
  static Category promote(List<Numeric> numbers) {
    Category result = Category.WEAK_DOUBLE;
    for (Numeric number : numbers) {
      IntegerRange range = number.range();
      if (number.category() == Category.DOUBLE || (range != null && !range.isExactIn(FLOAT))) {
        return Category.DOUBLE;
      } else if (number.category() == Category.FLOAT) {
        result = Category.FLOAT;
      }
    }
    return result;
  }

  /** Converts {@code number} to an IR {@code type}, with no check. */
  static Expression convert(Emitter emitter, Numeric number, ScalarType type) {
    Expression value = number.expression();
    if (value.type() == type) {
      return value;
    } else if (value instanceof Constant constant && constant.type() != ULONG) {
      if (number.isInteger()) {
        return Constant.ofNumber(type, constant.bits());
      } else if (type.isFloatingPoint()) {
        return Constant.ofReal(type, constant.toDouble());
      }
    }
    // Most processors convert an int to floating point faster than a long.
    if (type.isFloatingPoint() && value.type() == LONG && number.getRange().fits(INT)) {
      value = emitter.builder.cast(INT, value);
    }
    return emitter.builder.cast(type, value);
  }

  /** Converts {@code number} to the IR type of a floating-point {@code category}. */
  static Expression convert(Emitter emitter, Numeric number, Category category) {
    return convert(emitter, number, emitter.getRealType(category));
  }

  /** Returns a floating-point number's value, which must not be a rounded integer. */
  static Expression getExactReal(Emitter emitter, Numeric number) {
    ScalarType type = emitter.getRealType(number.category());
    if (number.isMixed() && !number.getRange().isExactIn(type)) {
      throw emitter.createMixedError();
    }
    return convert(emitter, number, type);
  }

  /** Compiles {@code long}, which throws if the number is out of range. */
  static Numeric toLong(Emitter emitter, Numeric number) {
    if (number.category() == Category.ULONG) {
      Expression bits = convert(emitter, number, LONG);
      emitter.builder.check(
          emitter.builder.compare(Comparison.GREATER_OR_EQUAL, bits, Constant.ofLong(0)),
          emitter.createRangeSite(LONG));
      return Numeric.ofInteger(bits, number.getRange());
    } else if (!number.isInteger()) {
      checkMagnitude(emitter, getExactReal(emitter, number), LONG_MAGNITUDE, LONG);
    }
    return wrapToLong(emitter, number);
  }

  /** Compiles {@code unchecked-long}, which saturates a floating-point number. */
  static Numeric wrapToLong(Emitter emitter, Numeric number) {
    if (number.category() == Category.LONG) {
      return number.withStorageType(LONG);
    }
    Expression value = number.isInteger() ? number.expression() : getExactReal(emitter, number);
    return Numeric.ofInteger(emitter.builder.cast(LONG, value), IntegerRange.ANY_LONG);
  }

  /** Compiles the checked cast to any integer {@code type}. */
  static Numeric toInteger(Emitter emitter, Numeric number, ScalarType type) {
    if (type == ULONG && number.category() == Category.ULONG) {
      return number;
    }
    Numeric wide = toLong(emitter, number);
    if (wide.getRange().fits(type)) {
      return wide.withStorageType(type);
    }
    Expression value = convert(emitter, wide, LONG);
    Constant min = Constant.ofLong(type.getMinValue());
    Constant max = Constant.ofLong(IntegerRange.getLimits(type).high());
    emitter.builder.check(
        emitter.emitAnd(
            emitter.builder.compare(Comparison.GREATER_OR_EQUAL, value, min),
            emitter.builder.compare(Comparison.LESS_OR_EQUAL, value, max)),
        emitter.createRangeSite(type));
    return narrow(emitter, wide, type);
  }

  /** Compiles an unchecked cast. As on the JVM, a floating-point number first saturates as int. */
  static Numeric wrapToInteger(Emitter emitter, Numeric number, ScalarType type) {
    if (number.isInteger()) {
      return narrow(emitter, wrapToLong(emitter, number), type);
    } else if (number.isMixed()
        && !IntegerRange.contains(IntegerRange.getLimits(INT), number.getRange().valueBounds())) {
      throw emitter.createMixedError();
    }
    return fromStorage(emitter, emitter.builder.cast(type, getExactReal(emitter, number)));
  }

  /** Compiles the unchecked cast to a floating-point {@code category}. */
  static Numeric toReal(Emitter emitter, Numeric number, Category category) {
    return Numeric.ofReal(category, convert(emitter, number, category));
  }

  /** Compiles {@code float}, which throws for a double that is too large. */
  static Numeric toFloat(Emitter emitter, Numeric number) {
    boolean isFiniteLiteral =
        number.expression() instanceof Constant constant
            && Math.abs(constant.toDouble()) <= Float.MAX_VALUE;
    if (!number.isInteger()
        && !isFiniteLiteral
        && emitter.getRealType(number.category()) == DOUBLE) {
      checkMagnitude(emitter, convert(emitter, number, DOUBLE), Float.MAX_VALUE, FLOAT);
    }
    return toReal(emitter, number, Category.FLOAT);
  }

  /** Returns the Clojure number for an IR value of any numeric type. */
  static Numeric fromStorage(Emitter emitter, Expression value) {
    ScalarType type = value.type();
    return switch (type) {
      case FLOAT -> Numeric.ofReal(Category.FLOAT, value);
      case DOUBLE -> Numeric.ofReal(Category.DOUBLE, value);
      case ULONG -> new Numeric(Category.ULONG, value, IntegerRange.of(type), type);
      case INT, LONG -> new Numeric(Category.LONG, value, IntegerRange.of(type), type);
      default -> {
        Expression wide = emitter.builder.cast(type == ScalarType.UINT ? LONG : INT, value);
        yield new Numeric(Category.LONG, wide, IntegerRange.of(type), type);
      }
    };
  }

  /** Keeps the low bits of a long that fit {@code type}. */
  private static Numeric narrow(Emitter emitter, Numeric number, ScalarType type) {
    IntegerRange range = number.getRange();
    if (range.fits(type)) {
      return number.withStorageType(type);
    }
    Numeric result = fromStorage(emitter, convert(emitter, number, type));
    IntegerRange limits = result.getRange();
    return IntegerRange.contains(limits.valueBounds(), range.valueBounds())
        ? result.withRange(new IntegerRange(limits.typeBounds(), range.valueBounds()))
        : result;
  }

  /** Checks that the magnitude of {@code value} is NaN or at most {@code limit}. */
  private static void checkMagnitude(
      Emitter emitter, Expression value, double limit, ScalarType targetType) {
    Expression isTooLarge =
        emitter.builder.compare(
            Comparison.GREATER,
            emitter.builder.apply(UnaryOperator.ABS, value),
            Constant.ofReal(value.type(), limit));
    emitter.builder.check(emitter.emitNot(isTooLarge), emitter.createRangeSite(targetType));
  }
}
