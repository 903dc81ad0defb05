package dev.cleat.clj.semantics;

import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.range.Interval;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A Clojure number. One with a floating-point category and a range is <em>mixed</em>: Clojure
 * sometimes has an integer there, which the device holds as a floating-point number.
 *
 * @param category the number's class in Clojure
 * @param expression the value. A long may be held as an int, and a literal has its full precision.
 * @param range the bounds of the integers that it may be, or null if it is never an integer
 * @param storageType the element type in which an integer is stored, or null for a literal, which
 *     adapts to the other branches
 */
public record Numeric(
    Category category,
    Expression expression,
    @Nullable IntegerRange range,
    @Nullable ScalarType storageType) {
  /** The classes of numbers. */
  public enum Category {
    LONG,
    ULONG,
    FLOAT,
    DOUBLE,
    /** A literal or closed-over double, which is rounded when it is combined with a float. */
    WEAK_DOUBLE
  }

  public static Numeric ofLiteral(long value) {
    Constant constant = value == (int) value ? Constant.ofInt((int) value) : Constant.ofLong(value);
    return new Numeric(Category.LONG, constant, IntegerRange.of(Interval.of(value)), null);
  }

  public static Numeric ofLiteral(double value) {
    return ofReal(Category.WEAK_DOUBLE, Constant.ofDouble(value));
  }

  /** Returns the long that an int or long {@code expression} holds. */
  public static Numeric ofInteger(Expression expression, IntegerRange range) {
    return new Numeric(Category.LONG, expression, range, ScalarType.LONG);
  }

  /** Returns a number that is never an integer. */
  public static Numeric ofReal(Category category, Expression expression) {
    return new Numeric(category, expression, null, null);
  }

  boolean isInteger() {
    return category == Category.LONG || category == Category.ULONG;
  }

  boolean isMixed() {
    return range != null && !isInteger();
  }

  /** Returns the range of an integer or mixed number. */
  IntegerRange getRange() {
    return Objects.requireNonNull(range);
  }

  Numeric withExpression(Expression newExpression) {
    return new Numeric(category, newExpression, range, storageType);
  }

  Numeric withRange(@Nullable IntegerRange newRange) {
    return new Numeric(category, expression, newRange, storageType);
  }

  Numeric withStorageType(@Nullable ScalarType newStorageType) {
    return new Numeric(category, expression, range, newStorageType);
  }
}
