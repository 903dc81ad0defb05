package dev.cleat.spark.internal;

import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Supplier;

/** Lazy iterators that let a task hold one batch of its partition at a time. */
public final class BatchIterators {
  private BatchIterators() {}

  /**
   * Concatenates the results of {@code processBatch} until {@code input} is exhausted. Each call of
   * {@code processBatch} must consume at least one input item.
   */
  public static <R> Iterator<R> mapBatches(Iterator<?> input, Supplier<Iterator<R>> processBatch) {
    return mapBatches(input, processBatch, () -> {});
  }

  /** As above, and runs {@code onExhausted} whenever {@code hasNext} returns false. */
  public static <R> Iterator<R> mapBatches(
      Iterator<?> input, Supplier<Iterator<R>> processBatch, Runnable onExhausted) {
    return new Iterator<>() {
      private Iterator<R> results = Collections.emptyIterator();

      @Override
      public boolean hasNext() {
        while (!results.hasNext() && input.hasNext()) {
          results = processBatch.get();
        }
        if (!results.hasNext()) {
          onExhausted.run();
        }
        return results.hasNext();
      }

      @Override
      public R next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        return results.next();
      }
    };
  }

  /**
   * Returns a lazy view of the next {@code maxCount} items of {@code input}, or fewer at its end.
   */
  public static <T> Iterator<T> limit(Iterator<T> input, int maxCount) {
    return new Iterator<>() {
      private int remainingCount = maxCount;

      @Override
      public boolean hasNext() {
        return remainingCount > 0 && input.hasNext();
      }

      @Override
      public T next() {
        remainingCount--;
        return input.next();
      }
    };
  }
}
