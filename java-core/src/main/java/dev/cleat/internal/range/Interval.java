package dev.cleat.internal.range;

/**
 * A set of consecutive mathematical integers, which is empty if {@code low > high}.
 *
 * @param low the least element, or {@link #NEGATIVE_INFINITY}
 * @param high the greatest element, or {@link #POSITIVE_INFINITY}
 */
public record Interval(long low, long high) {
  /** The lower bound of an interval that has none. */
  public static final long NEGATIVE_INFINITY = Long.MIN_VALUE;

  /** The upper bound of an interval that has none. */
  public static final long POSITIVE_INFINITY = Long.MAX_VALUE;

  public static final Interval EMPTY = new Interval(1, 0);
  public static final Interval ZERO = new Interval(0, 0);
  public static final Interval UNBOUNDED = new Interval(NEGATIVE_INFINITY, POSITIVE_INFINITY);
  public static final Interval NON_NEGATIVE = new Interval(0, POSITIVE_INFINITY);
  public static final Interval NEGATIVE = new Interval(NEGATIVE_INFINITY, -1);

  /** Returns the interval that holds only {@code value}. */
  public static Interval of(long value) {
    return new Interval(value, value);
  }
}
