package dev.cleat.internal.clc;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Runs recursive algorithms on a thread whose stack holds {@link #MAX_DEPTH} nesting levels. */
public final class LargeStack {
  /** The maximum depth of a syntax tree. Each operator or {@code else if} of a chain is a level. */
  public static final int MAX_DEPTH = 5000;

  /** The system reserves this much address space, and commits only the pages that are used. */
  private static final long STACK_BYTES = 64L << 20;

  private static final class Worker extends Thread {
    Worker(Runnable task) {
      super(null, task, "cleat-compiler", STACK_BYTES);
      setDaemon(true);
    }
  }

  private LargeStack() {}

  /**
   * Returns the result of {@code task}, or throws what it throws. A nested call runs on the same
   * thread. An interrupt of the caller stays pending.
   */
  public static <T> T call(Supplier<T> task) {
    if (Thread.currentThread() instanceof Worker) {
      return task.get();
    }
    try {
      return CompletableFuture.supplyAsync(task, runnable -> new Worker(runnable).start()).join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
