package dev.cleat.bench.workload;

import static dev.cleat.bench.harness.Checks.getElement;
import static dev.cleat.bench.harness.Checks.getLength;
import static dev.cleat.bench.harness.Checks.hasElements;
import static dev.cleat.bench.harness.Checks.isAscending;
import static dev.cleat.bench.harness.Checks.isEqualTo;
import static dev.cleat.bench.harness.Checks.isSorted;
import static dev.cleat.bench.harness.Checks.toDouble;
import static dev.cleat.bench.peer.ParallelLoop.runOnAllCores;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Type;
import dev.cleat.array.Buffers;
import dev.cleat.array.Pipeline;
import dev.cleat.array.Reducer;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.harness.WorkloadGroup;
import dev.cleat.bench.peer.JavaArrays;
import dev.cleat.bench.peer.ParallelLoop;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntToDoubleFunction;
import java.util.function.Predicate;

/**
 * The operations of {@code dev.cleat.array} other than the {@link ArrayPrimitives}. The inputs are
 * periodic with a prime period, so the host can compute an expected result from one period.
 */
public final class ArrayWorkloads {
  private static final int PERIOD = 1_000_003;

  /** The bytes that a GPU transfers to access one element at a random index. */
  private static final int SECTOR_BYTES = 32;

  private static final int RANDOM_SAMPLE_COUNT = 100;

  private final WorkloadGroup group;
  private final Context context;
  private final int length;
  private final float[] floatPeriod;
  private final int[] intPeriod;
  private final Buffer<float[]> x;
  private final Buffer<float[]> y;
  private final Buffer<float[]> output;
  private final Buffer<int[]> ints;

  /** The low byte of each of {@link #ints}. */
  private final Buffer<long[]> smallLongs;

  private final Pipeline<float[]> floats;

  private ArrayWorkloads(WorkloadGroup group) {
    this.group = group;
    context = group.getContext();
    length = group.getSize();
    floatPeriod = Buffers.uniform(context, Type.FLOAT, Math.min(length, PERIOD), 1).read();
    intPeriod = Buffers.uniform(context, Type.INT, floatPeriod.length, 2).read();
    x = group.addInput("x", repeatPeriod(context.buffer(floatPeriod)));
    y = group.addInput("y", x.copy());
    output = group.addInput("output", x.copy());
    ints = group.addInput("ints", repeatPeriod(context.buffer(intPeriod)));
    smallLongs =
        group.addInput("small-longs", Pipeline.of(ints).map(Type.LONG, "v -> v & 255").toBuffer());
    floats = Pipeline.of(x);
  }

  /** Adds the workloads to {@code group}. */
  public static void addAll(WorkloadGroup group) {
    ArrayWorkloads workloads = new ArrayWorkloads(group);
    workloads.addMapsAndFilters();
    workloads.addScans();
    workloads.addReductions();
    workloads.addPermutations();
    workloads.addArithmetic();
    group.attachClojureCalls("cleat.bench.array/create-array-calls");
  }

  private void addMapsAndFilters() {
    add(
        "map",
        12,
        () -> Pipeline.of(x, y).map(Type.FLOAT, "(a, b) -> 2 * a + b").toBuffer(),
        hasElements(length, i -> 3 * getFloat(i)));
    add(
        "map into",
        8,
        () -> floats.map(Type.FLOAT, "v -> 1 - v").into(output),
        hasElements(length, i -> 1 - getFloat(i)));
    add(
        "map with index",
        16,
        () -> Pipeline.of(smallLongs).map(Type.LONG, "v -> v + index").toBuffer(),
        hasElements(length, i -> i + getLowByte(i)));
    add(
        "convert",
        12,
        () -> Pipeline.of(smallLongs).convert(Type.INT).toBuffer(),
        hasElements(length, this::getLowByte));
    add("iota", 4, () -> Buffers.iota(context, Type.INT, length), hasElements(length, i -> i));
    add(
        "filter a hundredth",
        4,
        () -> floats.filter("v -> v < 0.01f").toBuffer(),
        result -> getLength(result) == countBelow(0.01f));
    add(
        "dedupe",
        16,
        () -> Buffers.dedupe(smallLongs),
        result -> getLength(result) > length * 0.9 && getLength(result) <= length);
  }

  private void addScans() {
    add(
        "scan of longs",
        16,
        () -> Pipeline.of(smallLongs).scan(Reducer.SUM),
        hasLastElement(() -> computeSum(this::getLowByte)));
    add(
        "exclusive scan",
        16,
        () -> Pipeline.of(smallLongs).exclusiveScan(Reducer.SUM, 0),
        hasLastElement(() -> computeSum(this::getLowByte) - getLowByte(length - 1)));
    add(
        "scan with a function",
        8,
        () -> Pipeline.of(ints).scan(Reducer.of("(a, b) -> a ^ b")),
        hasLastElement(this::computeXor));
  }

  private void addReductions() {
    Buffer<double[]> doubles = group.addInput("doubles", floats.convert(Type.DOUBLE).toBuffer());
    Buffer<long[]> signs =
        group.addInput(
            "signs", Pipeline.of(smallLongs).map(Type.LONG, "v -> (v & 2) - 1").toBuffer());
    add("sum of doubles", 8, () -> Pipeline.of(doubles).sum(), isSumOf(this::getFloat));
    add("sum of longs", 8, () -> Pipeline.of(smallLongs).sum(), isSumOf(this::getLowByte));
    add(
        "product of longs",
        8,
        () -> Pipeline.of(signs).reduce(Reducer.PRODUCT).orElseThrow(),
        isEqualTo(() -> computeSum(i -> getSign(i) < 0 ? 1 : 0) % 2 == 0 ? 1 : -1));
    add("dot of floats", 8, () -> Buffers.dot(x, y), isSumOf(i -> getFloat(i) * getFloat(i)));
    add(
        "dot of longs",
        16,
        () -> Buffers.dot(smallLongs, signs),
        isSumOf(i -> getLowByte(i) * getSign(i)));
    add(
        "count",
        4,
        () -> floats.filter("v -> v < 0.5f").count(),
        isEqualTo(() -> countBelow(0.5f)));
    add("min", 4, floats::min, isEqualTo(() -> getFloat(findExtremeIndex(-1))));
    add("max", 4, floats::max, isEqualTo(() -> getFloat(findExtremeIndex(1))));
    add("argmin", 4, floats::argMin, isEqualTo(() -> findExtremeIndex(-1)));
    add("argmax", 4, floats::argMax, isEqualTo(() -> findExtremeIndex(1)));
    add(
        "reduce with a function",
        4,
        () -> Pipeline.of(ints).reduce(Reducer.of("(a, b) -> a ^ b")).orElseThrow(),
        isEqualTo(this::computeXor));
    add(
        "reduce by gcd",
        8,
        () -> Pipeline.of(smallLongs).reduce(Reducer.GCD).orElseThrow(),
        isEqualTo(() -> 1));
    add(
        "histogram of integers",
        8,
        () -> Pipeline.of(smallLongs).histogram(256),
        hasElements(256, bin -> computeSum(i -> getLowByte(i) == bin ? 1 : 0)));
    int binCount = 1 << 16;
    group
        .add(
            "histogram of 65,536 bins",
            () -> floats.histogram(binCount, 0, 1),
            result -> Arrays.stream((long[]) ((Buffer<?>) result).read()).sum() == length)
        .withTraffic((long) Float.BYTES * length + (long) Long.BYTES * binCount);
  }

  private void addPermutations() {
    Buffer<float[]> keys = group.addInput("keys", Buffers.uniform(context, Type.FLOAT, length, 3));
    Buffer<long[]> randomLongs = Buffers.uniform(context, Type.LONG, length, 4);
    Buffer<long[]> indices = group.addInput("indices", Buffers.argsort(keys));
    add(
            "argsort",
            96,
            () -> Buffers.argsort(keys),
            result ->
                isAscending(length, i -> keys.get((Long) getElement(result, i)))
                    && !getElement(result, 0).equals(getElement(result, 1)))
        .withPeer("parallelSort", () -> sortOnHost(randomLongs));
    add(
            "unique",
            32,
            () -> Buffers.unique(smallLongs),
            result ->
                isSorted(Arrays.stream(intPeriod).map(v -> v & 255).distinct().count())
                    .test(result))
        .withPeer("parallelSort", () -> sortOnHost(smallLongs));
    // These two peers run only beside a CPU device, so a GPU's inputs are not downloaded.
    boolean isCpu = context.device().kind() == Device.Kind.CPU;
    long[] hostIndices = isCpu ? indices.read() : new long[0];
    float[] hostInput = isCpu ? x.read() : new float[0];
    float[] hostOutput = new float[hostInput.length];
    add(
            "gather",
            12 + SECTOR_BYTES,
            () -> Buffers.gather(x, indices),
            hasElements(length, i -> x.get((Long) indices.get(i))))
        .withPeer(JavaArrays.NAME, () -> JavaArrays.gather(hostInput, hostIndices, hostOutput));
    add(
            "scatter",
            12 + 2 * SECTOR_BYTES,
            () -> Buffers.scatter(x, indices, output),
            _ -> hasElements(length, i -> output.get((Long) indices.get(i))).test(x))
        .withPeer(JavaArrays.NAME, () -> JavaArrays.scatter(hostInput, hostIndices, hostOutput));
  }

  private void addArithmetic() {
    Callable<?> gcdPeer =
        () ->
            runOnAllCores(
                length,
                (_, start, end) -> {
                  long sum = 0;
                  for (int i = start; i < end; i++) {
                    sum += computeGcd(i);
                  }
                  return (double) sum;
                });
    add("gcd", 20, () -> Buffers.gcd(ints, smallLongs), hasElements(length, this::computeGcd))
        .withPeer(JavaArrays.NAME, gcdPeer);
    add("lcm", 20, () -> Buffers.lcm(ints, smallLongs), hasElements(length, this::computeLcm))
        .withPeer(JavaArrays.NAME, gcdPeer);
    add("uniform", 4, () -> Buffers.uniform(context, Type.FLOAT, length, 1), hasMeanSquare(1 / 3.0))
        .withPeer(JavaArrays.NAME, () -> JavaArrays.generateFloats(length, false));
    add("normal", 4, () -> Buffers.normal(context, Type.FLOAT, length, 1), hasMeanSquare(1))
        .withPeer(JavaArrays.NAME, () -> JavaArrays.generateFloats(length, true));
    add(
            "normal doubles",
            8,
            () -> Buffers.normal(context, Type.DOUBLE, length, 1),
            hasMeanSquare(1))
        .withPeer(JavaArrays.NAME, () -> JavaArrays.generateFloats(length, true));
  }

  private Workload add(
      String name, long trafficPerElement, Callable<?> javaCall, Predicate<Object> resultCheck) {
    return group.add(name, javaCall, resultCheck).withTraffic(trafficPerElement * length);
  }

  private <A> Buffer<A> repeatPeriod(Buffer<A> period) {
    Buffer<A> repeated = context.uninitialized(period.type(), length);
    for (long offset = 0; offset < length; offset += PERIOD) {
      long count = Math.min(PERIOD, length - offset);
      period.slice(0, count).copyTo(repeated.slice(offset, offset + count));
    }
    return repeated;
  }

  private float getFloat(int index) {
    return floatPeriod[index % PERIOD];
  }

  private int getLowByte(int index) {
    return intPeriod[index % PERIOD] & 255;
  }

  private int getSign(int index) {
    return (getLowByte(index) & 2) - 1;
  }

  private long computeGcd(int index) {
    long a = Math.abs((long) intPeriod[index % PERIOD]);
    for (long b = getLowByte(index); b != 0; ) {
      long remainder = a % b;
      a = b;
      b = remainder;
    }
    return a;
  }

  private long computeLcm(int index) {
    return Math.abs((long) intPeriod[index % PERIOD]) * getLowByte(index) / computeGcd(index);
  }

  /** Returns how often the element at {@code periodIndex} of the period occurs in the input. */
  private int countOccurrences(int periodIndex) {
    return length / PERIOD + (periodIndex < length % PERIOD ? 1 : 0);
  }

  /** Returns the sum of {@code term(i)} over all indices of the input. */
  private double computeSum(IntToDoubleFunction term) {
    double[] chunkSums =
        runOnAllCores(
            floatPeriod.length,
            (_, start, end) -> {
              double sum = 0;
              for (int i = start; i < end; i++) {
                sum += term.applyAsDouble(i) * countOccurrences(i);
              }
              return sum;
            });
    return Arrays.stream(chunkSums).sum();
  }

  private long countBelow(float limit) {
    return (long) computeSum(i -> getFloat(i) < limit ? 1 : 0);
  }

  private int computeXor() {
    int xor = 0;
    for (int i = 0; i < intPeriod.length; i++) {
      xor ^= countOccurrences(i) % 2 == 0 ? 0 : intPeriod[i];
    }
    return xor;
  }

  /** Returns the first index of the maximum if {@code sign} is 1, or of the minimum if -1. */
  private int findExtremeIndex(int sign) {
    int extremeIndex = 0;
    for (int i = 0; i < floatPeriod.length; i++) {
      extremeIndex = sign * floatPeriod[i] > sign * floatPeriod[extremeIndex] ? i : extremeIndex;
    }
    return extremeIndex;
  }

  private Predicate<Object> isSumOf(IntToDoubleFunction term) {
    return isEqualTo(() -> computeSum(term));
  }

  private Predicate<Object> hasLastElement(Callable<?> expected) {
    return result ->
        getLength(result) == length && isEqualTo(expected).test(getElement(result, length - 1));
  }

  /** Accepts random numbers whose last hundred have a mean square within 50% of the expected. */
  private Predicate<Object> hasMeanSquare(double expected) {
    return result -> {
      List<Object> sample =
          List.copyOf(((Buffer<?>) result).slice(length - RANDOM_SAMPLE_COUNT, length));
      double squareSum = sample.stream().mapToDouble(v -> toDouble(v) * toDouble(v)).sum();
      return Math.abs(squareSum / RANDOM_SAMPLE_COUNT / expected - 1) < 0.5;
    };
  }

  private static long[] sortOnHost(Buffer<long[]> buffer) {
    return JavaArrays.sortInPlace(buffer.read(), ParallelLoop.CORE_COUNT);
  }
}
