package dev.cleat.bench.harness;

import dev.cleat.Context;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/** Adapters between calls, which return a result to check, and the tasks that a timer runs. */
public final class Tasks {
  /** A call without a result. */
  public interface Action {
    void run() throws Exception;
  }

  private Tasks() {}

  /** Returns the result of {@code call}, and wraps a checked exception in an unchecked one. */
  public static <T> T callUnchecked(Callable<T> call) {
    try {
      return call.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns a call that runs {@code action} and returns {@code target}, which it modifies. */
  public static Callable<Object> toCall(Object target, Action action) {
    return () -> {
      action.run();
      return target;
    };
  }

  /** Returns a task that makes {@code call} and discards its result. */
  public static Runnable toTask(Callable<?> call) {
    return () -> callUnchecked(call);
  }

  /** Returns a task that runs {@code task} {@code count} times. */
  public static Runnable repeat(int count, Runnable task) {
    return () -> {
      for (int i = 0; i < count; i++) {
        task.run();
      }
    };
  }

  /** Returns a task that runs {@code task} and then waits for the device. */
  public static Runnable runThenFinish(Context context, Runnable task) {
    return () -> {
      task.run();
      context.finish();
    };
  }

  /** Returns a task that makes {@code call}, closes its result and waits for the device. */
  public static Runnable toBlockingTask(Context context, Callable<?> call) {
    return () -> {
      callInScope(context, call, _ -> {});
      context.finish();
    };
  }

  /** Makes {@code call}, passes its result to {@code consumer} and closes what both created. */
  public static void callInScope(Context context, Callable<?> call, Consumer<Object> consumer) {
    try (var _ = context.scope()) {
      consumer.accept(callUnchecked(call));
    }
  }
}
