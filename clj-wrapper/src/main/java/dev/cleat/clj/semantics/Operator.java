package dev.cleat.clj.semantics;

import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A function of Clojure or a static method that the compiler implements.
 *
 * @param minArity the minimum number of arguments
 * @param maxArity the maximum number of arguments, or {@link #VARIADIC}
 * @param body emits a call
 */
public record Operator(int minArity, int maxArity, BiFunction<Emitter, List<Value>, Value> body)
    implements DeviceFunction {
  static final int VARIADIC = Integer.MAX_VALUE;

  /** Returns why a function rejects {@code argumentCount} arguments, or null if it accepts them. */
  public static @Nullable String findArityError(int minArity, int maxArity, int argumentCount) {
    if (minArity <= argumentCount && argumentCount <= maxArity) {
      return null;
    }
    String expected =
        maxArity == VARIADIC
            ? "at least " + minArity
            : minArity + (minArity == maxArity ? "" : " to " + maxArity);
    boolean isSingular = (maxArity == VARIADIC ? minArity : maxArity) == 1;
    return "it takes %s argument%s, but gets %s."
        .formatted(expected, isSingular ? "" : "s", argumentCount);
  }

  @Override
  public Value call(Emitter emitter, List<Value> arguments) {
    String error = findArityError(minArity, maxArity, arguments.size());
    if (error != null) {
      throw emitter.createError(error);
    }
    return body.apply(emitter, arguments);
  }
}
