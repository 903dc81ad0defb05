package dev.cleat.bench.suite;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.ChildProcess;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Language;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.TemporaryDirectory;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.peer.TensorLibrary;
import dev.cleat.bench.peer.TensorLibrary.Timing;
import dev.cleat.bench.workload.TensorWorkloads.Case;
import dev.cleat.tensor.Tensor;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/**
 * Tensor expressions and reductions against PyTorch on a GPU, and against NumPy on a CPU. Each time
 * includes building the graph, allocating the result and waiting for the device.
 */
public final class TensorSuite {
  private static final int ROUND_COUNT = 21;
  private static final int SMALL_BATCH_SIZE = 200;
  private static final int WARM_UP_SIDE = 256;
  private static final double TOLERANCE = 1e-4;
  private static final Case SMALL_CASE = new Case("haversine", "haversine", 1, 1000);

  private TensorSuite() {}

  static void compareExpressions(SuiteConfig config) {
    long scale = config.isGpu() ? 16 : 1;
    long side = config.isGpu() ? 16_384 : 4096;
    List<Case> largeCases =
        List.of(
            new Case("standardize", "standardize the columns", scale << 18, 64),
            new Case("softmax", "row softmax", scale << 14, 1000),
            new Case("stencil", "5-point stencil", side, side),
            new Case("nearest", "nearest of 64 centroids", scale << 16, 32),
            new Case("haversine", "haversine", 1, scale << 23));
    List<Case> cases = Stream.concat(largeCases.stream(), Stream.of(SMALL_CASE)).toList();
    Map<TensorLibrary, List<Timing>> peers = new EnumMap<>(TensorLibrary.class);
    for (TensorLibrary library :
        config.isGpu()
            ? List.of(TensorLibrary.PYTORCH, TensorLibrary.TORCH_COMPILE)
            : List.of(TensorLibrary.NUMPY)) {
      peers.put(library, measurePeer(library, cases));
    }
    warmUp(config.context(), cases);
    // The small case goes first, since its many calls complete the warm-up.
    List<double[]> seconds =
        cases.reversed().stream().map(each -> measureCase(config, each)).toList().reversed();
    double firstCallSeconds = measureFirstCall();
    ResultTable table = new ResultTable("Tensor expressions");
    peers.forEach((library, timings) -> {
      List<Result> results = createResults(cases, seconds, library, timings);
      List<Result> largeResults = results.subList(0, largeCases.size());
      largeResults.forEach(table::printResult);
      table.printSummary(
          "Geometric mean against " + library,
          computeMeanSpeedUp(largeResults, Language.JAVA),
          computeMeanSpeedUp(largeResults, Language.CLOJURE));
      table.printResult(results.getLast());
      table.printResult(
          Result.of(
              SMALL_CASE.formatName() + ", first call",
              Language.JAVA,
              firstCallSeconds,
              library.toString(),
              timings.getLast().firstCallSeconds()));
    });
    table.printNote("Cleat's first call is in a new JVM with empty caches.");
  }

  /** Reduces and scans each axis of tall, square and wide matrices. */
  static void compareAxes(SuiteConfig config) {
    long side = config.isGpu() ? 8192 : 4096;
    long size = side * side;
    List<Case> cases = new ArrayList<>(List.of(new Case("sum", "sum", 1, size)));
    for (String operation : List.of("sum", "argmax", "cumsum")) {
      for (long columnCount : new long[] {3, 64, side, size / 3}) {
        for (int axis = 0; axis < 2; axis++) {
          String title = operation + " along axis " + axis;
          cases.add(new Case(operation + axis, title, size / columnCount, columnCount));
        }
      }
    }
    cases.add(new Case("symmetrize", "sum with the transpose", side, side));
    TensorLibrary library = config.isGpu() ? TensorLibrary.PYTORCH : TensorLibrary.NUMPY;
    List<Timing> timings = measurePeer(library, cases);
    warmUp(config.context(), cases);
    List<double[]> seconds = cases.stream().map(each -> measureCase(config, each)).toList();
    createResults(cases, seconds, library, timings)
        .forEach(new ResultTable("Tensor axes")::printResult);
  }

  /** The child JVM, which prints the seconds of its first tensor kernel. */
  public static void main(String[] args) {
    try (Context context = Context.open()) {
      Tensor zeros = Tensor.of(context, new float[(int) SMALL_CASE.columnCount()]);
      IO.println(
          Timer.measureOnce(() -> {
            float[] distances = SMALL_CASE.apply(List.of(zeros, zeros)).toFloatArray();
            Checks.verify(distances[0] > 0, SMALL_CASE.formatName());
          }));
    }
  }

  private static double measureFirstCall() {
    try (TemporaryDirectory caches = new TemporaryDirectory()) {
      Map<String, String> environment = FirstCallSuite.createCacheEnvironment(caches);
      return Double.parseDouble(ChildProcess.runJvm(TensorSuite.class, environment));
    }
  }

  private static List<Timing> measurePeer(TensorLibrary library, List<Case> cases) {
    return library.measureCases(cases.stream().map(Case::formatArgument).toList());
  }

  /** Returns the seconds from Java and from Clojure. */
  private static double[] measureCase(SuiteConfig config, Case workload) {
    Runnable[] tasks = createTasks(config.context(), workload);
    return Timer.measureBatches(
        ROUND_COUNT, workload.equals(SMALL_CASE) ? SMALL_BATCH_SIZE : 1, tasks);
  }

  /** Runs each expression on small inputs, until the JIT compiler has compiled its host code. */
  private static void warmUp(Context context, List<Case> cases) {
    cases.stream()
        .map(Case::expression)
        .distinct()
        .map(expression -> new Case(expression, expression, WARM_UP_SIDE, WARM_UP_SIDE))
        .flatMap(each -> Stream.of(createTasks(context, each)))
        .forEach(Timer::warmUp);
  }

  /** Checks the results, and returns the tasks for Java and for Clojure. */
  private static Runnable[] createTasks(Context context, Case workload) {
    List<Tensor> inputs = workload.createInputs(context);
    Callable<?> javaCall =
        () -> {
          Tensor result = workload.apply(inputs);
          return result.toBuffer(result.dtype());
        };
    Callable<?> clojureCall =
        (Callable<?>)
            ClojureApi.call("cleat.bench.tensor/create-call", workload.expression(), inputs);
    for (Callable<?> call : List.of(javaCall, clojureCall)) {
      Tasks.callInScope(context, call, result -> verifyResult(workload, (Buffer<?>) result));
    }
    return new Runnable[] {
      Tasks.toBlockingTask(context, javaCall), Tasks.toBlockingTask(context, clojureCall)
    };
  }

  private static void verifyResult(Case workload, Buffer<?> result) {
    for (long position : new long[] {result.length() / 3, result.length() - 1}) {
      double expected = workload.computeExpected(position);
      double error = Math.abs(Checks.toDouble(result.get(position)) - expected);
      Checks.verify(error <= TOLERANCE * Math.abs(expected), workload.formatName());
    }
  }

  private static List<Result> createResults(
      List<Case> cases, List<double[]> seconds, TensorLibrary library, List<Timing> timings) {
    List<Result> results = new ArrayList<>();
    for (int i = 0; i < cases.size(); i++) {
      results.add(
          new Result(
              cases.get(i).formatName(),
              seconds.get(i)[0],
              seconds.get(i)[1],
              library.toString(),
              timings.get(i).seconds()));
    }
    return results;
  }

  private static double computeMeanSpeedUp(List<Result> results, Language language) {
    return Math.exp(
        results.stream()
            .mapToDouble(result -> Math.log(result.getSpeedUp(language)))
            .average()
            .orElseThrow());
  }
}
