package dev.cleat.internal.range;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A variable of a loop whose value follows a recurrence.
 *
 * @param initial the value before the loop
 * @param values the value at the start of an iteration, and then after each update
 * @param limits the values that the variable can hold, or null if it cannot overflow
 * @param validity the check that the recurrence holds, unless the variable overflows
 * @param terminatesIfPositive whether the loop is bounded if it continues only with positive values
 */
public record Induction(
    Polynomial initial,
    List<Polynomial> values,
    @Nullable Interval limits,
    IntervalNode validity,
    boolean terminatesIfPositive) {
  /** Returns the value at the start of an iteration. */
  public Polynomial getHeadValue() {
    return values.getFirst();
  }
}
