package dev.cleat.internal.ir.bytecode.capture;

import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads the arguments of a launch from a lambda, and tests the assumptions of its compilation. It
 * makes no reflective lookup.
 */
public final class CapturePlan {
  /** Derives a value from that of the step {@code source}, and tests it with {@code guard}. */
  record Step(
      int source, Function<Object, @Nullable Object> reader, Predicate<@Nullable Object> guard) {}

  /** The index of the lambda itself, which precedes the values of the steps. */
  static final int ROOT_INDEX = 0;

  private final Step[] steps;
  private final int[] argumentIndices;

  CapturePlan(List<Step> steps, List<Integer> argumentIndices) {
    this.steps = steps.toArray(Step[]::new);
    this.argumentIndices = argumentIndices.stream().mapToInt(Integer::intValue).toArray();
  }

  /** Returns the arguments, or null if the compiled code does not suit the current values. */
  @SuppressWarnings("NullAway") // The guards ensure that no source and no argument is null.
  public Object @Nullable [] readArguments(Object lambda) {
    @Nullable Object[] values = new Object[steps.length + 1];
    values[ROOT_INDEX] = lambda;
    for (int i = 0; i < steps.length; i++) {
      Step step = steps[i];
      Object value = step.reader.apply(values[step.source]);
      if (!step.guard.test(value)) {
        return null;
      }
      values[i + 1] = value;
    }
    Object[] arguments = new Object[argumentIndices.length];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = values[argumentIndices[i]];
    }
    return arguments;
  }
}
