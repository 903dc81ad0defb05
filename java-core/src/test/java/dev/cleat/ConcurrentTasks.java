package dev.cleat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Runs a task on several threads concurrently. */
public final class ConcurrentTasks {
  private ConcurrentTasks() {}

  /**
   * Calls {@code task} with each thread index, and returns the results in order. Rethrows failures.
   */
  public static <T> List<T> runOnThreads(int threadCount, IntFunction<T> task) {
    List<CompletableFuture<T>> futures =
        IntStream.range(0, threadCount)
            .mapToObj(i ->
                CompletableFuture.supplyAsync(
                    () -> task.apply(i), runnable -> new Thread(runnable).start()))
            .toList();
    return futures.stream().map(CompletableFuture::join).toList();
  }
}
