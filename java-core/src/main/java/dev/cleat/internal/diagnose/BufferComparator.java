package dev.cleat.internal.diagnose;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.Type;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Compares two buffers: integers exactly, and floating-point numbers within a relative tolerance.
 *
 * <p>A sum whose terms cancel keeps their rounding error. So the tolerance is relative to the
 * larger of the expected value and the median magnitude of a sample of the expected values.
 */
final class BufferComparator {
  private static final long DOWNLOAD_CHUNK_BYTES = 8 << 20;

  /** Above this size, the bytes are first compared on the device. */
  private static final long DEVICE_COMPARISON_THRESHOLD = 1 << 20;

  /** Must match compare_bytes.cl. */
  private static final int BYTES_PER_WORK_ITEM = 16;

  private static final int GROUP_SIZE = 256;
  private static final int SAMPLE_COUNT = 255;

  private final double tolerance;

  BufferComparator(double tolerance) {
    this.tolerance = tolerance;
  }

  /** Describes the first element that differs, as an element of the parameter {@code name}. */
  Optional<String> findMismatch(String name, Buffer<?> expected, Buffer<?> actual) {
    if (expected.bytes() > DEVICE_COMPARISON_THRESHOLD && hasEqualBytesOnDevice(expected, actual)) {
      return Optional.empty();
    }
    long chunkLength = Math.max(1, DOWNLOAD_CHUNK_BYTES / expected.type().bytes());
    for (long start = 0; start < expected.length(); start += chunkLength) {
      long end = Math.min(expected.length(), start + chunkLength);
      int indexInChunk = findMismatchIndex(expected.slice(start, end), actual.slice(start, end));
      if (indexInChunk >= 0) {
        long index = start + indexInChunk;
        return Optional.of(
            "%s[%s] is %s, not %s".formatted(name, index, actual.get(index), expected.get(index)));
      }
    }
    return Optional.empty();
  }

  /** Most variants produce identical bytes, which then need no download. */
  private static boolean hasEqualBytesOnDevice(Buffer<?> a, Buffer<?> b) {
    Context context = a.context();
    Kernel kernel =
        context.cached(
            BufferComparator.class,
            () ->
                context.kernel(
                    Source.resource(BufferComparator.class, "compare_bytes.cl")
                        .withBoundsChecks(false)));
    Range range =
        Range.of(a.bytes() / BYTES_PER_WORK_ITEM + 1)
            .tiled(Math.min(GROUP_SIZE, kernel.maxGroupSize()));
    Buffer.Placement aBytes = a.reinterpret(Type.UCHAR).placement();
    Buffer.Placement bBytes = b.reinterpret(Type.UCHAR).placement();
    try (Buffer<int[]> mismatchFlag = context.buffer(Type.INT, 1)) {
      kernel.run(range, aBytes, aBytes.offset(), bBytes, bBytes.offset(), a.bytes(), mismatchFlag);
      return mismatchFlag.read()[0] == 0;
    }
  }

  /** Returns the index of the first element that differs, or -1. */
  private int findMismatchIndex(Buffer<?> expected, Buffer<?> actual) {
    if (Arrays.equals(
        expected.reinterpret(Type.CHAR).read(), actual.reinterpret(Type.CHAR).read())) {
      return -1;
    }
    Object expectedArray = expected.read();
    Object actualArray = actual.read();
    int length = Array.getLength(expectedArray);
    IntPredicate matches =
        switch (expectedArray) {
          case float[] a when actualArray instanceof float[] b ->
              createFloatMatcher(length, i -> a[i], i -> b[i]);
          case double[] a when actualArray instanceof double[] b ->
              createFloatMatcher(length, i -> a[i], i -> b[i]);
          case Object[] a when actualArray instanceof Object[] b -> createStructMatcher(a, b);
          default -> i -> Array.get(expectedArray, i).equals(Array.get(actualArray, i));
        };
    int itemIndex = IntStream.range(0, length).filter(matches.negate()).findFirst().orElse(-1);
    return Math.floorDiv(itemIndex, expected.type().lanes());
  }

  private IntPredicate createFloatMatcher(
      int length, IntToDoubleFunction expected, IntToDoubleFunction actual) {
    double median = computeMedianMagnitude(sampleIndices(length).mapToDouble(expected));
    return i -> isClose(expected.applyAsDouble(i), actual.applyAsDouble(i), median);
  }

  /** Each scalar of the struct has its own median. */
  private IntPredicate createStructMatcher(Object[] expected, Object[] actual) {
    List<List<Number>> samples =
        sampleIndices(expected.length).mapToObj(i -> flattenToNumbers(expected[i])).toList();
    double[] medians = new double[samples.getFirst().size()];
    Arrays.setAll(
        medians,
        scalar ->
            computeMedianMagnitude(
                samples.stream().mapToDouble(sample -> sample.get(scalar).doubleValue())));
    return i -> {
      List<Number> a = flattenToNumbers(expected[i]);
      List<Number> b = flattenToNumbers(actual[i]);
      return IntStream.range(0, a.size())
          .allMatch(scalar -> isMatch(a.get(scalar), b.get(scalar), medians[scalar]));
    };
  }

  private static IntStream sampleIndices(int length) {
    return IntStream.range(0, SAMPLE_COUNT).map(i -> (int) ((long) i * length / SAMPLE_COUNT));
  }

  private static double computeMedianMagnitude(DoubleStream samples) {
    return samples
        .map(value -> Double.isFinite(value) ? Math.abs(value) : 0)
        .sorted()
        .toArray()[SAMPLE_COUNT / 2];
  }

  private boolean isClose(double expected, double actual, double median) {
    return Double.compare(expected, actual) == 0
        || (Double.isFinite(expected)
            && Math.abs(expected - actual) <= tolerance * Math.max(Math.abs(expected), median));
  }

  private boolean isMatch(Number expected, Number actual, double median) {
    return (expected instanceof Float || expected instanceof Double)
        ? isClose(expected.doubleValue(), actual.doubleValue(), median)
        : expected.equals(actual);
  }

  private static List<Number> flattenToNumbers(Object value) {
    return switch (value) {
      case Number number -> List.of(number);
      case Boolean flag -> List.of(flag ? 1 : 0);
      default ->
          getMembers(value).stream().flatMap(member -> flattenToNumbers(member).stream()).toList();
    };
  }

  /** Returns the fields of a struct, or the items of a vector or an array. */
  private static Collection<?> getMembers(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.values();
    } else if (value instanceof Collection<?> items) {
      return items;
    } else if (value.getClass().isArray()) {
      return IntStream.range(0, Array.getLength(value)).mapToObj(i -> Array.get(value, i)).toList();
    }
    List<Object> fields = new ArrayList<>();
    for (RecordComponent component : value.getClass().getRecordComponents()) {
      try {
        Method accessor = component.getAccessor();
        accessor.setAccessible(true);
        fields.add(accessor.invoke(value));
      } catch (ReflectiveOperationException e) {
        throw new IllegalStateException("Cannot read " + component + " of " + value, e);
      }
    }
    return List.copyOf(fields);
  }
}
