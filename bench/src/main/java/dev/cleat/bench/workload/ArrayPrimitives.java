package dev.cleat.bench.workload;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Buffers;
import dev.cleat.array.Pipeline;
import dev.cleat.array.Reducer;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.harness.WorkloadGroup;
import dev.cleat.bench.peer.JavaArrays;
import dev.cleat.bench.peer.ParallelLoop;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The array primitives that other libraries also have. Every element of a result is checked. The
 * programs in {@code bench/peers} report their times under the same workload names.
 */
public final class ArrayPrimitives {
  /**
   * A workload with what the array suites need to compare it with plain Java.
   *
   * @param plainJava the same work in plain Java, as a function of the thread count
   * @param uploadInputs writes the workload's inputs from host arrays to the device
   */
  public record Primitive(Workload workload, IntFunction<Object> plainJava, Runnable uploadInputs) {
    public String getName() {
      return workload.getName();
    }

    public boolean isSort() {
      return getName().startsWith("sort");
    }
  }

  /** An input on the device and its copy on the host. */
  private record Input<A>(Buffer<A> buffer, A array) {
    void upload() {
      buffer.write(array);
    }
  }

  private static final int BIN_COUNT = 256;
  private static final double SUM_TOLERANCE = 1e-7;
  private static final double FLOAT_SCAN_TOLERANCE = 1e-4;

  private final WorkloadGroup group;
  private final int length;
  private final List<Primitive> primitives = new ArrayList<>();
  private final Input<float[]> x;
  private final Input<int[]> ints;
  private final float[] floatOutput;
  private final int[] intOutput;
  private final long[] longOutput;

  /** Adds the primitives to {@code group}. */
  public ArrayPrimitives(WorkloadGroup group) {
    this.group = group;
    length = group.getSize();
    x = addInput("x", Buffers.uniform(group.getContext(), Type.FLOAT, length, 1));
    ints = addInput("ints", Buffers.uniform(group.getContext(), Type.INT, length, 3));
    floatOutput = new float[length];
    intOutput = new int[length];
    longOutput = new long[length];
    addCopyAndSums();
    addScans();
    addFilterAndHistogram();
    addSorts();
    group.attachClojureCalls("cleat.bench.array/create-primitive-calls");
  }

  public List<Primitive> getPrimitives() {
    return List.copyOf(primitives);
  }

  /** Reads a result buffer of ints, longs or floats into an existing host array. */
  public void download(Buffer<?> result) {
    Type<?> type = result.type();
    readInto(
        result,
        type.equals(Type.INT) ? intOutput : type.equals(Type.LONG) ? longOutput : floatOutput);
  }

  private void addCopyAndSums() {
    Input<float[]> y = addInput("y", Buffers.uniform(group.getContext(), Type.FLOAT, length, 2));
    add(
        "copy",
        8,
        x.buffer::copy,
        result -> Arrays.equals(readAll(result, floatOutput), x.array),
        threadCount -> JavaArrays.copy(x.array, floatOutput, threadCount),
        x);
    IntFunction<Object> sum = threadCount -> JavaArrays.sum(x.array, threadCount);
    add("sum of floats", 4, () -> Pipeline.of(x.buffer).sum(), isNearSum(sum), sum, x);
    IntFunction<Object> squareSum =
        threadCount -> JavaArrays.sumSquaredDifferences(x.array, y.array, threadCount);
    add(
        "sum of squared differences",
        8,
        () -> Pipeline.of(x.buffer, y.buffer).map(Type.FLOAT, "(a, b) -> (a - b) * (a - b)").sum(),
        isNearSum(squareSum),
        squareSum,
        x,
        y);
  }

  private void addScans() {
    Input<int[]> smallInts =
        addInput("small-ints", Pipeline.of(ints.buffer).map(Type.INT, "v -> v & 3").toBuffer());
    int[] terms = smallInts.array;
    add(
        "scan of ints",
        8,
        () -> Pipeline.of(smallInts.buffer).scan(Reducer.SUM, Type.INT),
        result -> {
          int[] sums = readAll(result, intOutput);
          return holdsForAll(i -> sums[i] == (i == 0 ? 0 : sums[i - 1]) + terms[i]);
        },
        threadCount -> JavaArrays.scan(terms, intOutput, threadCount),
        smallInts);
    add(
        "scan of ints to longs",
        12,
        () -> Pipeline.of(smallInts.buffer).scan(Reducer.SUM),
        result -> {
          long[] sums = readAll(result, longOutput);
          return holdsForAll(i -> sums[i] == (i == 0 ? 0 : sums[i - 1]) + terms[i]);
        },
        threadCount -> JavaArrays.scan(terms, longOutput, threadCount),
        smallInts);
    add(
        "scan of floats",
        8,
        () -> Pipeline.of(x.buffer).scan(Reducer.SUM),
        result -> isPrefixSum(readAll(result, floatOutput), x.array),
        threadCount -> JavaArrays.scan(x.array, floatOutput, threadCount),
        x);
  }

  private void addFilterAndHistogram() {
    add(
        "filter half",
        6,
        () -> Pipeline.of(x.buffer).filter("v -> v > 0.5f").toBuffer(),
        result -> {
          int keptCount = JavaArrays.filterAboveHalf(x.array, floatOutput, ParallelLoop.CORE_COUNT);
          float[] kept = (float[]) ((Buffer<?>) result).read();
          return Arrays.equals(kept, 0, kept.length, floatOutput, 0, keptCount);
        },
        threadCount -> JavaArrays.filterAboveHalf(x.array, floatOutput, threadCount),
        x);
    add(
        "histogram of 256 bins",
        4,
        () -> Pipeline.of(x.buffer).histogram(BIN_COUNT, 0, 1),
        result ->
            Arrays.equals(
                (long[]) ((Buffer<?>) result).read(),
                JavaArrays.computeHistogram(x.array, BIN_COUNT, ParallelLoop.CORE_COUNT)),
        threadCount -> JavaArrays.computeHistogram(x.array, BIN_COUNT, threadCount),
        x);
  }

  /** The traffic is that of a radix sort, which reads and writes everything once per key byte. */
  private void addSorts() {
    Context context = group.getContext();
    Input<long[]> longs = addInput("longs", Buffers.uniform(context, Type.LONG, length, 4));
    Input<float[]> normal =
        addInput("normal-floats", Buffers.normal(context, Type.FLOAT, length, 5));
    add(
        "sort of ints",
        32,
        () -> Buffers.sort(ints.buffer),
        result -> {
          int[] sorted = readAll(result, intOutput);
          return holdsForAll(i -> i == 0 || sorted[i - 1] <= sorted[i])
              && isPermutation(i -> sorted[i], i -> ints.array[i]);
        },
        threadCount -> JavaArrays.sort(ints.array, intOutput, threadCount),
        ints);
    add(
        "sort of normal floats",
        32,
        () -> Buffers.sort(normal.buffer),
        result -> {
          float[] sorted = readAll(result, floatOutput);
          return holdsForAll(i -> i == 0 || sorted[i - 1] <= sorted[i])
              && isPermutation(
                  i -> Float.floatToRawIntBits(sorted[i]),
                  i -> Float.floatToRawIntBits(normal.array[i]));
        },
        threadCount -> JavaArrays.sort(normal.array, floatOutput, threadCount),
        normal);
    add(
        "sort of longs",
        128,
        () -> Buffers.sort(longs.buffer),
        result -> {
          long[] sorted = readAll(result, longOutput);
          return holdsForAll(i -> i == 0 || sorted[i - 1] <= sorted[i])
              && isPermutation(i -> sorted[i], i -> longs.array[i]);
        },
        threadCount -> JavaArrays.sort(longs.array, longOutput, threadCount),
        longs);
    add(
        "sort of floats by int keys",
        64,
        () -> {
          Buffers.Sorted<int[], float[]> sorted = Buffers.sortByKey(ints.buffer, x.buffer);
          return List.of(sorted.keys(), sorted.values());
        },
        result -> {
          int[] keys = readAll(Checks.getElement(result, 0), intOutput);
          float[] values = readAll(Checks.getElement(result, 1), floatOutput);
          return holdsForAll(i -> i == 0 || keys[i - 1] <= keys[i])
              && isPermutation(
                  i -> JavaArrays.packPair(keys[i], values[i]),
                  i -> JavaArrays.packPair(ints.array[i], x.array[i]));
        },
        threadCount -> JavaArrays.sortByKey(ints.array, x.array, longOutput, threadCount),
        ints,
        x);
  }

  private void add(
      String name,
      long trafficPerElement,
      Callable<?> javaCall,
      Predicate<Object> resultCheck,
      IntFunction<Object> plainJava,
      Input<?>... inputs) {
    Workload workload =
        group.add(name, javaCall, resultCheck).withTraffic(trafficPerElement * length);
    Primitive primitive =
        new Primitive(workload, plainJava, () -> Arrays.stream(inputs).forEach(Input::upload));
    if (primitive.isSort()) {
      workload.withPeer("parallelSort", () -> plainJava.apply(ParallelLoop.CORE_COUNT));
    }
    primitives.add(primitive);
  }

  private <A> Input<A> addInput(String name, Buffer<A> buffer) {
    return new Input<>(group.addInput(name, buffer), buffer.read());
  }

  /** Reads a result that must be as long as the input into {@code output}, and returns that. */
  private <A> A readAll(Object result, A output) {
    Checks.verify(Checks.getLength(result) == length, "length of " + result);
    readInto((Buffer<?>) result, output);
    return output;
  }

  @SuppressWarnings("unchecked") // The callers pass an array of the buffer's element type.
  private static void readInto(Buffer<?> buffer, Object output) {
    ((Buffer<Object>) buffer).readInto(output);
  }

  private boolean holdsForAll(IntPredicate condition) {
    return IntStream.range(0, length).parallel().allMatch(condition);
  }

  /** Compares two multisets by the sums of their elements' hashes. */
  private boolean isPermutation(IntToLongFunction actual, IntToLongFunction expected) {
    return IntStream.range(0, length)
            .parallel()
            .mapToLong(i -> hashLong(actual.applyAsLong(i)) - hashLong(expected.applyAsLong(i)))
            .sum()
        == 0;
  }

  /** A non-linear bijection: multiplications by an odd constant, with XOR-shifts. */
  private static long hashLong(long value) {
    long hash = (value ^ (value >>> 32)) * 0x9e3779b97f4a7c15L;
    hash = (hash ^ (hash >>> 29)) * 0x9e3779b97f4a7c15L;
    return hash ^ (hash >>> 32);
  }

  private static Predicate<Object> isNearSum(IntFunction<Object> plainJava) {
    return result -> {
      double expected = Checks.toDouble(plainJava.apply(ParallelLoop.CORE_COUNT));
      return Math.abs(Checks.toDouble(result) / expected - 1) < SUM_TOLERANCE;
    };
  }

  private static boolean isPrefixSum(float[] sums, float[] terms) {
    double expected = 0;
    for (int i = 0; i < terms.length; i++) {
      expected += terms[i];
      if (!(Math.abs(sums[i] - expected) <= FLOAT_SCAN_TOLERANCE * expected)) {
        return false;
      }
    }
    return true;
  }
}
