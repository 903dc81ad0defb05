package dev.cleat.bench.peer;

import java.util.stream.IntStream;

/** Splits a range of indices into equal chunks, which run in the common fork-join pool. */
public final class ParallelLoop {
  /** The loop over one chunk, from {@code start} up to but excluding {@code end}. */
  public interface Body {
    double run(int chunkIndex, int start, int end);
  }

  public static final int CORE_COUNT = Runtime.getRuntime().availableProcessors();

  private static final int MIN_PARALLEL_LENGTH = 10_000;

  private ParallelLoop() {}

  /** Runs one chunk per core, or a single chunk if {@code length} is small. */
  public static double[] runOnAllCores(int length, Body body) {
    return runInChunks(length, length < MIN_PARALLEL_LENGTH ? 1 : CORE_COUNT, body);
  }

  /** Returns the result of each chunk. A single chunk runs on the calling thread. */
  public static double[] runInChunks(int length, int chunkCount, Body body) {
    if (chunkCount == 1) {
      return new double[] {body.run(0, 0, length)};
    }
    return IntStream.range(0, chunkCount)
        .parallel()
        .mapToDouble(chunk ->
            body.run(
                chunk,
                (int) ((long) length * chunk / chunkCount),
                (int) (length * (chunk + 1L) / chunkCount)))
        .toArray();
  }
}
