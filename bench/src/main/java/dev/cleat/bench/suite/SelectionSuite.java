package dev.cleat.bench.suite;

import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Reducer;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.peer.TensorLibrary;
import dev.cleat.bench.workload.TensorWorkloads;
import dev.cleat.tensor.Tensor;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;

/** Top-k and sums by key, against PyTorch on a GPU and against NumPy on a CPU. */
final class SelectionSuite {
  private static final int ROUND_COUNT = 9;
  private static final double TOLERANCE = 1e-5;

  /** {@code count} is k for a top-k, and otherwise the number of keys. */
  private record Case(boolean isTopK, long rowCount, long rowLength, long count) {
    String formatName() {
      String size =
          rowCount == 1
              ? Formats.format("n = %,d", rowLength)
              : Formats.format("%,d × %,d", rowCount, rowLength);
      return Formats.format(isTopK ? "top %,d, %s" : "sum by %,d keys, %s", count, size);
    }

    String formatArgument() {
      String shape = ":" + rowCount + "x" + rowLength;
      return isTopK ? "topk=" + count + shape : "sum_by_key=" + count + shape + shape;
    }
  }

  private SelectionSuite() {}

  static void run(SuiteConfig config) {
    long length = 1L << (config.isGpu() ? 28 : 24);
    List<Case> cases =
        List.of(
            new Case(true, 1, length, 100),
            new Case(true, 1, 10_000_019, 100),
            new Case(true, 1, 1000, 100),
            new Case(true, length >> 12, 1000, 10),
            new Case(false, 1, length, 100),
            new Case(false, 1, length, 1_000_000),
            new Case(false, 1, 10_000_019, 5003),
            new Case(false, 1, 1000, 100));
    TensorLibrary library = config.isGpu() ? TensorLibrary.PYTORCH : TensorLibrary.NUMPY;
    List<TensorLibrary.Timing> timings =
        library.measureCases(cases.stream().map(Case::formatArgument).toList());
    for (boolean isTopK : new boolean[] {true, false}) {
      Runnable[] tasks = createTasks(config.context(), new Case(isTopK, 1, 5000, 10));
      Timer.warmUp(() -> List.of(tasks).forEach(Runnable::run));
    }
    ResultTable table = new ResultTable("Top-k and sums by key");
    for (int i = 0; i < cases.size(); i++) {
      double[] seconds =
          Timer.measureMedians(ROUND_COUNT, createTasks(config.context(), cases.get(i)));
      table.printResult(
          new Result(
              cases.get(i).formatName(),
              seconds[0],
              seconds[1],
              library.toString(),
              timings.get(i).seconds()));
    }
  }

  /** Checks the results, and returns the tasks for Java and for Clojure. */
  private static Runnable[] createTasks(Context context, Case workload) {
    long[] shape = {workload.rowCount, workload.rowLength};
    Tensor matrix = TensorWorkloads.createInput(context, 0, shape);
    Callable<?> javaCall;
    Callable<?> clojureCall;
    Tensor expectedFirst;
    if (workload.isTopK) {
      javaCall = () -> matrix.topK(workload.count).values();
      clojureCall = ClojureApi.bindArguments("cleat.tensor/top-k", matrix, workload.count);
      expectedFirst = matrix.get(0).max();
    } else {
      Tensor values = matrix.flatten().subtract(0.25).evaluate();
      Tensor fractions = TensorWorkloads.createInput(context, 1, shape).flatten();
      Tensor keys = fractions.multiply(workload.count).astype(Type.INT).evaluate();
      javaCall = () -> values.reduceByKey(keys, Reducer.SUM).values();
      Object plus = ClojureApi.getFunction("clojure.core/+");
      clojureCall = ClojureApi.bindArguments("cleat.tensor/reduce-by-key", plus, keys, values);
      expectedFirst = Tensor.where(keys.equal(keys.min()), values, 0).sum();
    }
    double expected = expectedFirst.toDoubleArray()[0];
    for (Callable<?> call : List.of(javaCall, clojureCall)) {
      Object result = Tasks.callUnchecked(call);
      Tensor values =
          (Tensor)
              (result instanceof Map<?, ?>
                  ? ClojureApi.call("cleat.bench.tensor/get-values", result)
                  : result);
      double first = Checks.toDouble(values.buffer().get(0));
      Checks.verify(
          Math.abs(first - expected) <= TOLERANCE * Math.abs(expected), workload.formatName());
    }
    return new Runnable[] {
      Tasks.toBlockingTask(context, javaCall), Tasks.toBlockingTask(context, clojureCall)
    };
  }
}
