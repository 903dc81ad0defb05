package dev.cleat.bench.peer;

import static dev.cleat.bench.peer.ParallelLoop.runInChunks;
import static dev.cleat.bench.peer.ParallelLoop.runOnAllCores;

import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Array algorithms as tuned Java loops. Results go to an {@code output} array that the caller has
 * allocated, and {@code threadCount} is the number of chunks that run in parallel.
 */
public final class JavaArrays {
  public static final String NAME = "plain Java";

  private JavaArrays() {}

  public static float[] copy(float[] input, float[] output, int threadCount) {
    runInChunks(
        input.length,
        threadCount,
        (_, start, end) -> {
          System.arraycopy(input, start, output, start, end - start);
          return 0;
        });
    return output;
  }

  public static double sum(float[] input, int threadCount) {
    return Arrays.stream(
            runInChunks(input.length, threadCount, (_, start, end) -> sumRange(input, start, end)))
        .sum();
  }

  public static double sumSquaredDifferences(float[] x, float[] y, int threadCount) {
    double[] chunkSums =
        runInChunks(
            x.length,
            threadCount,
            (_, start, end) -> {
              // Two accumulators hide the latency of an addition.
              double evenSum = 0;
              double oddSum = 0;
              int i = start;
              for (; i + 1 < end; i += 2) {
                evenSum += square(x[i] - y[i]);
                oddSum += square(x[i + 1] - y[i + 1]);
              }
              return evenSum + oddSum + (i < end ? square(x[i] - y[i]) : 0);
            });
    return Arrays.stream(chunkSums).sum();
  }

  /** Computes the inclusive prefix sum. */
  public static int[] scan(int[] input, int[] output, int threadCount) {
    double[] offsets =
        computeOffsets(input.length, threadCount, (_, start, end) -> sumRange(input, start, end));
    runInChunks(
        input.length,
        threadCount,
        (chunk, start, end) -> {
          int sum = (int) offsets[chunk];
          for (int i = start; i < end; i++) {
            sum += input[i];
            output[i] = sum;
          }
          return 0;
        });
    return output;
  }

  /** Computes the inclusive prefix sum as longs. */
  public static long[] scan(int[] input, long[] output, int threadCount) {
    double[] offsets =
        computeOffsets(input.length, threadCount, (_, start, end) -> sumRange(input, start, end));
    runInChunks(
        input.length,
        threadCount,
        (chunk, start, end) -> {
          long sum = (long) offsets[chunk];
          for (int i = start; i < end; i++) {
            sum += input[i];
            output[i] = sum;
          }
          return 0;
        });
    return output;
  }

  /** Computes the inclusive prefix sum, with a double as the accumulator. */
  public static float[] scan(float[] input, float[] output, int threadCount) {
    double[] offsets =
        computeOffsets(input.length, threadCount, (_, start, end) -> sumRange(input, start, end));
    runInChunks(
        input.length,
        threadCount,
        (chunk, start, end) -> {
          double sum = offsets[chunk];
          for (int i = start; i < end; i++) {
            sum += input[i];
            output[i] = (float) sum;
          }
          return 0;
        });
    return output;
  }

  /** Keeps the non-negative inputs above 0.5, without branching on them. Returns their count. */
  public static int filterAboveHalf(float[] input, float[] output, int threadCount) {
    double[] offsets =
        computeOffsets(
            input.length,
            threadCount,
            (_, start, end) -> {
              int count = 0;
              for (int i = start; i < end; i++) {
                count += countIfAboveHalf(input[i]);
              }
              return count;
            });
    double[] outputEnds =
        runInChunks(
            input.length,
            threadCount,
            (chunk, start, end) -> {
              // Every element is stored, so trailing rejects would overwrite the next chunk's
              // output.
              int lastKept = end - 1;
              while (lastKept >= start && input[lastKept] <= 0.5f) {
                lastKept--;
              }
              int outputIndex = (int) offsets[chunk];
              for (int i = start; i <= lastKept; i++) {
                output[outputIndex] = input[i];
                outputIndex += countIfAboveHalf(input[i]);
              }
              return outputIndex;
            });
    return (int) outputEnds[threadCount - 1];
  }

  /** Counts inputs from [0, 1) in {@code binCount} equal bins. */
  public static long[] computeHistogram(float[] input, int binCount, int threadCount) {
    long[] totals = new long[binCount];
    runInChunks(
        input.length,
        threadCount,
        (_, start, end) -> {
          int[] counts = new int[binCount];
          for (int i = start; i < end; i++) {
            counts[(int) (input[i] * binCount)]++;
          }
          synchronized (totals) {
            Arrays.setAll(totals, bin -> totals[bin] + counts[bin]);
          }
          return 0;
        });
    return totals;
  }

  public static int[] sort(int[] input, int[] output, int threadCount) {
    System.arraycopy(input, 0, output, 0, input.length);
    if (threadCount == 1) {
      Arrays.sort(output);
    } else {
      Arrays.parallelSort(output);
    }
    return output;
  }

  public static float[] sort(float[] input, float[] output, int threadCount) {
    System.arraycopy(input, 0, output, 0, input.length);
    if (threadCount == 1) {
      Arrays.sort(output);
    } else {
      Arrays.parallelSort(output);
    }
    return output;
  }

  public static long[] sort(long[] input, long[] output, int threadCount) {
    System.arraycopy(input, 0, output, 0, input.length);
    return sortInPlace(output, threadCount);
  }

  /** Sorts the pairs as longs made by {@link #packPair}, and leaves them packed. */
  public static long[] sortByKey(int[] keys, float[] values, long[] output, int threadCount) {
    runInChunks(
        keys.length,
        threadCount,
        (_, start, end) -> {
          for (int i = start; i < end; i++) {
            output[i] = packPair(keys[i], values[i]);
          }
          return 0;
        });
    return sortInPlace(output, threadCount);
  }

  /** Returns a long with {@code key} in the high half and the bits of {@code value} in the low. */
  public static long packPair(int key, float value) {
    return ((long) key << 32) | Integer.toUnsignedLong(Float.floatToRawIntBits(value));
  }

  public static long[] sortInPlace(long[] values, int threadCount) {
    if (threadCount == 1) {
      Arrays.sort(values);
    } else {
      Arrays.parallelSort(values);
    }
    return values;
  }

  /** Sets {@code output[i] = input[indices[i]]}, on all cores. */
  public static float[] gather(float[] input, long[] indices, float[] output) {
    runOnAllCores(
        indices.length,
        (_, start, end) -> {
          for (int i = start; i < end; i++) {
            output[i] = input[(int) indices[i]];
          }
          return 0;
        });
    return output;
  }

  /** Sets {@code output[indices[i]] = input[i]}, on all cores. */
  public static float[] scatter(float[] input, long[] indices, float[] output) {
    runOnAllCores(
        indices.length,
        (_, start, end) -> {
          for (int i = start; i < end; i++) {
            output[(int) indices[i]] = input[i];
          }
          return 0;
        });
    return output;
  }

  /** Fills new arrays with {@code length} uniform or normal floats in total, on all cores. */
  public static double[] generateFloats(int length, boolean isNormal) {
    return runOnAllCores(
        length,
        (chunk, start, end) -> {
          SplittableRandom random = new SplittableRandom(chunk);
          float[] values = new float[end - start];
          for (int i = 0; i < values.length; i++) {
            values[i] = isNormal ? (float) random.nextGaussian() : random.nextFloat();
          }
          return values[0];
        });
  }

  /** Fills new arrays with {@code length} random longs in total, on all cores. */
  public static double[] generateLongs(int length) {
    return runOnAllCores(
        length,
        (chunk, start, end) ->
            (double) new SplittableRandom(chunk).longs(end - start).toArray()[0]);
  }

  /** Returns, for each chunk, the sum of {@code chunkTotal} over the chunks before it. */
  private static double[] computeOffsets(int length, int chunkCount, ParallelLoop.Body chunkTotal) {
    double[] totals =
        runInChunks(
            length,
            chunkCount,
            (chunk, start, end) -> chunk == chunkCount - 1 ? 0 : chunkTotal.run(chunk, start, end));
    double[] offsets = new double[chunkCount];
    for (int chunk = 1; chunk < chunkCount; chunk++) {
      offsets[chunk] = offsets[chunk - 1] + totals[chunk - 1];
    }
    return offsets;
  }

  /** Four accumulators hide the latency of an addition. */
  private static double sumRange(float[] input, int start, int end) {
    double sum0 = 0;
    double sum1 = 0;
    double sum2 = 0;
    double sum3 = 0;
    int i = start;
    for (; i + 3 < end; i += 4) {
      sum0 += input[i];
      sum1 += input[i + 1];
      sum2 += input[i + 2];
      sum3 += input[i + 3];
    }
    for (; i < end; i++) {
      sum0 += input[i];
    }
    return sum0 + sum1 + sum2 + sum3;
  }

  private static int sumRange(int[] input, int start, int end) {
    int sum = 0;
    for (int i = start; i < end; i++) {
      sum += input[i];
    }
    return sum;
  }

  private static float square(float value) {
    return value * value;
  }

  /** Returns 1 or 0. Non-negative floats are ordered like their bit patterns. */
  private static int countIfAboveHalf(float value) {
    return (Float.floatToRawIntBits(0.5f) - Float.floatToRawIntBits(value)) >>> 31;
  }
}
