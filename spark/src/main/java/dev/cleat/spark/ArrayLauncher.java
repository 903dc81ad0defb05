package dev.cleat.spark;

import java.io.Serializable;
import java.util.Iterator;

/** Launches a kernel for each array of a partition, on behalf of an {@link ArrayFunction}. */
sealed interface ArrayLauncher<I, O> extends Serializable permits LambdaLauncher, SourceLauncher {
  /** The numbers of elements that one work-item reads and writes. */
  record ItemSize(int inputCount, int outputCount) implements Serializable {
    /** Returns the number of work-items for an input of {@code length} elements. */
    long countWorkItems(String kernelName, long length, String inputLabel) {
      if (length % inputCount != 0) {
        throw new IllegalArgumentException(
            "Each work-item of %s takes %s elements, but got %s. Each length must be a multiple of that."
                .formatted(kernelName, inputCount, inputLabel));
      }
      return length / inputCount;
    }
  }

  /** Whether the result is the modified input. */
  boolean isInPlace();

  /** Maps a partition that is not empty, lazily. */
  Iterator<O> mapPartition(Iterator<I> arrays, ItemSize itemSize);
}
