package dev.cleat.bench.harness;

import dev.cleat.Buffer;
import dev.cleat.bits.BitMatrix;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Cheap checks of results. A sequence is a buffer, an array or a list. Sequences and matrices are
 * sampled at twelve evenly spaced indices, which include the first and the last.
 */
public final class Checks {
  /** The expected bits of a matrix. */
  public interface BitFunction {
    boolean getBit(int row, int column);
  }

  private static final int SAMPLE_COUNT = 12;
  private static final double RELATIVE_TOLERANCE = 1e-4;

  /** A prime that spreads the sampled columns, so that they do not follow the diagonal. */
  private static final long COLUMN_STRIDE = 7919;

  private Checks() {}

  /** Throws an exception that names the workload unless {@code isCorrect}. */
  public static void verify(boolean isCorrect, String workloadName) {
    if (!isCorrect) {
      throw new IllegalStateException(
          "The result of '" + workloadName + "' differs from the expected result.");
    }
  }

  /** Accepts a value that equals {@code expected}, within a tolerance for floating point. */
  public static Predicate<Object> isEqualTo(Callable<?> expected) {
    return result -> areEqual(result, Tasks.callUnchecked(expected));
  }

  /** Accepts a value whose string form contains {@code text}. */
  public static Predicate<Object> containsText(String text) {
    return result -> result.toString().contains(text);
  }

  /** Accepts a sequence of {@code length} elements, where element i equals {@code expected(i)}. */
  public static Predicate<Object> hasElements(long length, IntFunction<Object> expected) {
    return result ->
        getLength(result) == length
            && sampleIndices(length)
                .allMatch(i -> areEqual(getElement(result, i), expected.apply(i)));
  }

  /** Accepts a sequence with the same elements as the sequence that {@code expected} returns. */
  public static Predicate<Object> hasElementsOf(Callable<?> expected) {
    return result -> {
      Object sequence = Tasks.callUnchecked(expected);
      return hasElements(getLength(sequence), i -> getElement(sequence, i)).test(result);
    };
  }

  /** Accepts a bit matrix with these dimensions and bits. */
  public static Predicate<Object> hasBits(int rowCount, int columnCount, BitFunction expected) {
    return result ->
        result instanceof BitMatrix matrix
            && matrix.rows() == rowCount
            && matrix.columns() == columnCount
            && sampleIndices(rowCount)
                .allMatch(row -> {
                  int column = (int) ((row * COLUMN_STRIDE + columnCount - 1) % columnCount);
                  return matrix.get(row, column) == expected.getBit(row, column);
                });
  }

  /** Accepts an ascending sequence of {@code length} numbers that are not all equal. */
  public static Predicate<Object> isSorted(long length) {
    return result ->
        getLength(result) == length
            && isAscending(length, i -> getElement(result, i))
            && toDouble(getElement(result, 0)) < toDouble(getElement(result, length - 1));
  }

  /** Returns whether {@code key(i) <= key(i + 1)} at the sampled indices below {@code length}. */
  public static boolean isAscending(long length, IntFunction<Object> key) {
    return sampleIndices(length - 1)
        .allMatch(i -> toDouble(key.apply(i)) <= toDouble(key.apply(i + 1)));
  }

  public static double toDouble(Object number) {
    return ((Number) number).doubleValue();
  }

  public static Object getElement(Object sequence, long index) {
    return switch (sequence) {
      case Buffer<?> buffer -> buffer.get(index);
      case List<?> list -> list.get((int) index);
      default -> Array.get(sequence, (int) index);
    };
  }

  public static long getLength(Object sequence) {
    return switch (sequence) {
      case Buffer<?> buffer -> buffer.length();
      case List<?> list -> list.size();
      default -> Array.getLength(sequence);
    };
  }

  private static IntStream sampleIndices(long length) {
    return IntStream.range(0, length > 0 ? SAMPLE_COUNT : 0)
        .map(i -> (int) ((length - 1) * i / (SAMPLE_COUNT - 1)));
  }

  private static boolean areEqual(Object actual, Object expected) {
    if (actual instanceof Float || actual instanceof Double) {
      double error = Math.abs(toDouble(actual) - toDouble(expected));
      return error <= RELATIVE_TOLERANCE * (1 + Math.abs(toDouble(expected)));
    }
    if (actual instanceof Number actualNumber && expected instanceof Number expectedNumber) {
      return actualNumber.longValue() == expectedNumber.longValue();
    }
    return Objects.deepEquals(actual, expected);
  }
}
