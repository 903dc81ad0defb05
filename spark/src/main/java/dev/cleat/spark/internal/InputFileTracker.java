package dev.cleat.spark.internal;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.function.UnaryOperator;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Keeps {@code input_file_name()} and the related SQL functions correct downstream of a transform
 * that reads ahead. Spark evaluates them from a thread-local variable that the file reader sets, so
 * this class records that variable for each input row and restores it for the matching output row.
 */
final class InputFileTracker {
  private record FileSplit(UTF8String path, long start, long length) {
    static FileSplit getCurrent() {
      return new FileSplit(
          InputFileBlockHolder.getInputFilePath(),
          InputFileBlockHolder.getStartOffset(),
          InputFileBlockHolder.getLength());
    }
  }

  /** The file split of each row that has been read but not yet emitted. */
  private final Deque<FileSplit> pendingSplits = new ArrayDeque<>();

  private FileSplit readerSplit = FileSplit.getCurrent();
  private FileSplit publishedSplit = readerSplit;

  private InputFileTracker() {}

  /** Applies a transform that emits exactly one row for each input row, in order. */
  static <T> Iterator<T> transformRows(Iterator<T> rows, UnaryOperator<Iterator<T>> transform) {
    InputFileTracker tracker = new InputFileTracker();
    Iterator<T> transformed = transform.apply(tracker.recordSplits(rows));
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return transformed.hasNext();
      }

      @Override
      public T next() {
        T row = transformed.next();
        tracker.publishSplit(tracker.pendingSplits.remove());
        return row;
      }
    };
  }

  private <T> Iterator<T> recordSplits(Iterator<T> rows) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        publishSplit(readerSplit);
        boolean hasNext = rows.hasNext();
        updateReaderSplit();
        return hasNext;
      }

      @Override
      public T next() {
        publishSplit(readerSplit);
        T row = rows.next();
        updateReaderSplit();
        pendingSplits.add(readerSplit);
        return row;
      }
    };
  }

  @SuppressWarnings("ReferenceEquality") // Spark creates a path object for each split.
  private void updateReaderSplit() {
    if (InputFileBlockHolder.getInputFilePath() != publishedSplit.path) {
      readerSplit = FileSplit.getCurrent();
      publishedSplit = readerSplit;
    }
  }

  private void publishSplit(FileSplit split) {
    if (!split.equals(publishedSplit)) {
      if (split.start < 0) {
        InputFileBlockHolder.unset();
      } else {
        InputFileBlockHolder.set(split.path.toString(), split.start, split.length);
      }
      publishedSplit = split;
    }
  }
}
