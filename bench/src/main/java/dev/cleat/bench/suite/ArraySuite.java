package dev.cleat.bench.suite;

import static dev.cleat.bench.harness.Language.CLOJURE;
import static dev.cleat.bench.harness.Language.JAVA;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.Language;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.harness.WorkloadGroup;
import dev.cleat.bench.peer.ArrayLibrary;
import dev.cleat.bench.peer.JavaArrays;
import dev.cleat.bench.peer.ParallelLoop;
import dev.cleat.bench.workload.ArrayPrimitives;
import dev.cleat.bench.workload.ArrayPrimitives.Primitive;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** The {@link ArrayPrimitives} against CUB on a GPU, and against plain Java and PyOpenCL. */
final class ArraySuite {
  private static final int ROUND_COUNT = 11;
  private static final int SLOW_SORT_ROUND_COUNT = 3;
  private static final int ELEMENTS_PER_BATCH = 1_000_000;
  private static final int MAX_BATCH_SIZE = 200;

  /** Long enough to take the same code paths as the large inputs. */
  private static final int WARM_UP_LENGTH = 450_001;

  /** A longer array is sorted in plain Java on all cores only. */
  private static final int MAX_SEQUENTIAL_SORT_LENGTH = 100_000;

  private static final List<String> HEADLINE_SIZE_WORKLOADS =
      List.of("sum of floats", "sort of ints");
  private static final List<String> SIZE_WORKLOADS =
      List.of(
          "sum of floats",
          "sum of squared differences",
          "scan of ints to longs",
          "filter half",
          "sort of ints");

  private ArraySuite() {}

  /** Compares with the inputs on the device, at a tiny, an odd and a large length. */
  static void compareWithLibraries(SuiteConfig config) {
    Context context = config.context();
    List<Integer> lengths = List.of(1000, 10_000_019, config.isGpu() ? 1 << 28 : 1 << 24);
    List<ArrayLibrary> libraries =
        config.isGpu()
            ? List.of(ArrayLibrary.measureCub(config.isNvidiaGpu(), lengths))
            : config.isHeadline() ? List.of() : List.of(ArrayLibrary.measurePyOpenCl(lengths));
    ResultTable table = new ResultTable("Arrays");
    warmUp(context, _ -> true);
    for (int length : lengths) {
      try (WorkloadGroup group = new WorkloadGroup(context, length)) {
        for (Primitive primitive : new ArrayPrimitives(group).getPrimitives()) {
          Workload workload = primitive.workload();
          workload.verifyCalls(context);
          double[] seconds =
              measureTasks(
                  length,
                  workload.createTask(context, JAVA),
                  workload.createTask(context, CLOJURE));
          String name = formatName(primitive, length);
          if (!config.isGpu()) {
            double peerSeconds = measurePlainJava(primitive, length);
            table.printResult(
                new Result(name, seconds[0], seconds[1], JavaArrays.NAME, peerSeconds));
          }
          for (ArrayLibrary library : libraries) {
            double peerSeconds = library.getSeconds(length, primitive.getName());
            table.printResult(
                new Result(name, seconds[0], seconds[1], library.getName(), peerSeconds));
          }
        }
      }
    }
  }

  /** Shows from which length the device beats plain Java, without and with the transfers. */
  static void compareSizes(SuiteConfig config) {
    List<String> workloadNames = config.isHeadline() ? HEADLINE_SIZE_WORKLOADS : SIZE_WORKLOADS;
    Predicate<Primitive> isSelected = primitive -> workloadNames.contains(primitive.getName());
    ResultTable table = new ResultTable("Arrays against the host");
    warmUp(config.context(), isSelected);
    for (int length = 1000; length <= 10_000_000; length *= config.isHeadline() ? 100 : 10) {
      try (WorkloadGroup group = new WorkloadGroup(config.context(), length)) {
        ArrayPrimitives primitives = new ArrayPrimitives(group);
        for (Primitive primitive : primitives.getPrimitives()) {
          if (isSelected.test(primitive)) {
            compareWithHost(group, primitives, primitive, table);
          }
        }
      }
    }
  }

  private static void compareWithHost(
      WorkloadGroup group, ArrayPrimitives primitives, Primitive primitive, ResultTable table) {
    Context context = group.getContext();
    Workload workload = primitive.workload();
    workload.verifyCalls(context);
    Function<Language, Runnable> hostToHost =
        language ->
            () -> {
              primitive.uploadInputs().run();
              Tasks.callInScope(
                  context,
                  workload.getCall(language),
                  result -> {
                    if (result instanceof Buffer<?> buffer) {
                      primitives.download(buffer);
                    }
                  });
            };
    double[] seconds =
        measureTasks(
            group.getSize(),
            workload.createTask(context, JAVA),
            workload.createTask(context, CLOJURE),
            hostToHost.apply(JAVA),
            hostToHost.apply(CLOJURE));
    double peerSeconds = measurePlainJava(primitive, group.getSize());
    String name = formatName(primitive, group.getSize());
    table.printResult(
        new Result(name + ", on the device", seconds[0], seconds[1], JavaArrays.NAME, peerSeconds));
    table.printResult(
        new Result(name + ", host to host", seconds[2], seconds[3], JavaArrays.NAME, peerSeconds));
  }

  private static void warmUp(Context context, Predicate<Primitive> isSelected) {
    try (WorkloadGroup group = new WorkloadGroup(context, WARM_UP_LENGTH)) {
      for (Primitive primitive : new ArrayPrimitives(group).getPrimitives()) {
        if (isSelected.test(primitive)) {
          Timer.warmUp(primitive.workload().createTask(context, JAVA));
          Timer.warmUp(primitive.workload().createTask(context, CLOJURE));
        }
      }
    }
  }

  /** Returns the shorter of plain Java's times on one thread and on all cores. */
  private static double measurePlainJava(Primitive primitive, int length) {
    Runnable sequential = Tasks.toTask(() -> primitive.plainJava().apply(1));
    Runnable parallel = Tasks.toTask(() -> primitive.plainJava().apply(ParallelLoop.CORE_COUNT));
    double[] seconds =
        primitive.isSort() && length > MAX_SEQUENTIAL_SORT_LENGTH
            ? Timer.measureMedians(SLOW_SORT_ROUND_COUNT, parallel)
            : measureTasks(length, sequential, parallel);
    return Arrays.stream(seconds).min().orElseThrow();
  }

  private static double[] measureTasks(int length, Runnable... tasks) {
    int batchSize = Math.clamp(ELEMENTS_PER_BATCH / length, 1, MAX_BATCH_SIZE);
    return Timer.measureBatches(ROUND_COUNT, batchSize, tasks);
  }

  private static String formatName(Primitive primitive, int length) {
    return Formats.format("%s, n = %,d", primitive.getName(), length);
  }
}
