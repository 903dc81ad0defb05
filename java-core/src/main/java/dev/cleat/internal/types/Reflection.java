package dev.cleat.internal.types;

import java.lang.reflect.InvocationTargetException;

/** Runs reflective operations without checked exceptions. */
final class Reflection {
  interface Operation<T> {
    T call() throws ReflectiveOperationException;
  }

  private Reflection() {}

  /** A runtime exception from the invoked method or constructor is rethrown unwrapped. */
  static <T> T callUnchecked(Operation<T> operation) {
    try {
      return operation.call();
    } catch (ReflectiveOperationException e) {
      throw e instanceof InvocationTargetException && e.getCause() instanceof RuntimeException cause
          ? cause
          : new IllegalStateException(e);
    }
  }
}
