package dev.cleat.internal.range;

import static dev.cleat.internal.range.Interval.NEGATIVE_INFINITY;
import static dev.cleat.internal.range.Interval.POSITIVE_INFINITY;

/** A mutable array of intervals, on which operations run without allocating. Not thread-safe. */
public final class Registers {
  /**
   * The greatest lower bound that is stored, and the negation of the least upper bound. Widening to
   * it keeps a saturated lower bound distinct from positive infinity.
   */
  private static final long MAX_LOWER_BOUND = 1L << 62;

  private final long[] bounds;

  /** The inputs that changed since the last run, as bits at their indices modulo 64. */
  long changedInputs = -1;

  Registers(int count) {
    bounds = new long[2 * count];
  }

  /** Stores the interval from {@code low} to {@code high} in the input register {@code index}. */
  public void setInput(int index, long low, long high) {
    if (low != getLow(index) || high != getHigh(index)) {
      set(index, low, high);
      changedInputs |= 1L << index;
    }
  }

  void set(int index, long low, long high) {
    boolean empty = low > high;
    bounds[2 * index] = empty ? Interval.EMPTY.low() : Math.min(low, MAX_LOWER_BOUND);
    bounds[2 * index + 1] = empty ? Interval.EMPTY.high() : Math.max(high, -MAX_LOWER_BOUND);
  }

  void set(int index, Interval interval) {
    set(index, interval.low(), interval.high());
  }

  void setUnbounded(int index) {
    set(index, NEGATIVE_INFINITY, POSITIVE_INFINITY);
  }

  long getLow(int index) {
    return bounds[2 * index];
  }

  long getHigh(int index) {
    return bounds[2 * index + 1];
  }

  /** Returns the interval in register {@code index}. */
  public Interval get(int index) {
    return new Interval(getLow(index), getHigh(index));
  }

  /** Returns whether the check in register {@code index} passed: it holds no element but zero. */
  public boolean hasPassed(int index) {
    return getLow(index) >= 0 && getHigh(index) <= 0;
  }
}
