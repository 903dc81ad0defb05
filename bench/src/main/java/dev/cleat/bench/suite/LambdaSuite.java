package dev.cleat.bench.suite;

import com.aparapi.device.OpenCLDevice;
import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.KernelBody;
import dev.cleat.Program;
import dev.cleat.Range;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.MarkdownTable;
import dev.cleat.bench.harness.MarkdownTable.Column;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.lambda.Algorithm;
import dev.cleat.bench.lambda.AparapiLaunch;
import dev.cleat.bench.lambda.ArrayLambdas;
import dev.cleat.bench.lambda.BufferLambdas;
import dev.cleat.bench.lambda.ReloadingClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Kernels in Java and Clojure, with checks, against unchecked OpenCL C and against Aparapi. */
final class LambdaSuite {
  private static final String C_PEER_NAME = "Unchecked C";
  private static final int ROUND_COUNT = 7;
  private static final double BATCH_SECONDS = 0.01;
  private static final int MAX_BATCH_SIZE = 100;
  private static final int TINY_LENGTH = 250;
  private static final int COMPILE_SIZE = 50;
  private static final int LAUNCH_COUNT = 10_000;
  private static final int WARM_UP_BATCH_SIZE = 100;

  private final Context context;
  private final boolean isGpu;
  private final Program program;

  private LambdaSuite(SuiteConfig config) {
    context = config.context();
    isGpu = config.isGpu();
    program = context.program(Algorithm.getSource().withBoundsChecks(false));
  }

  static void compareWithC(SuiteConfig config) {
    LambdaSuite suite = new LambdaSuite(config);
    ResultTable table = new ResultTable("Lambdas on buffers");
    suite.compareAlgorithms(table, suite::measureOnBuffers);
    table.printResult(suite.compareLaunches());
    suite.printCompileTimes();
  }

  static void compareWithAparapi(SuiteConfig config) {
    LambdaSuite suite = new LambdaSuite(config);
    ResultTable table = new ResultTable("Lambdas from Java array to Java array");
    Optional<OpenCLDevice> device = AparapiLaunch.findDevice(config.context().device());
    if (device.isPresent()) {
      suite.compareAlgorithms(table, each -> suite.measureOnArrays(each, device.get()));
    } else {
      table.printNote("Aparapi does not find the device.");
    }
  }

  private void compareAlgorithms(ResultTable table, Function<Algorithm, Result> measure) {
    List<Result> results = new ArrayList<>();
    for (Algorithm algorithm : Algorithm.values()) {
      try (Scope _ = context.scope()) {
        results.add(measure.apply(algorithm));
        table.printResult(results.getLast());
      }
    }
    table.printMeanAndWorst(results, "kernels");
  }

  /** The peer's time is the shorter one of two ranges: the lambda's, and whole work-groups. */
  private Result measureOnBuffers(Algorithm algorithm) {
    int size = algorithm.getSize(isGpu);
    Range range = algorithm.createRange(size);
    Range paddedRange = algorithm.createPaddedRange(size);
    List<Buffer<?>> buffers = createBuffers(algorithm, size);
    Kernel kernel = program.kernel(algorithm.getKernelName());
    Object[] arguments = Stream.concat(Stream.of(size), buffers.stream()).toArray();
    List<Runnable> tasks =
        List.of(
            createJavaTask(range, BufferLambdas.createBody(algorithm, size, buffers)),
            createClojureTask(algorithm, size, buffers),
            () -> kernel.run(range, arguments),
            () -> kernel.run(paddedRange, arguments));
    verifyOutputs(
        algorithm,
        tasks,
        task -> {
          buffers.getLast().reinterpret(Type.INT).fill(0);
          task.run();
          return buffers.getLast().read();
        });
    double launchSeconds = Timer.measureOnce(Tasks.runThenFinish(context, tasks.getLast()));
    int batchSize = Math.clamp(Math.round(BATCH_SECONDS / launchSeconds), 1, MAX_BATCH_SIZE);
    double[] seconds = measureBatches(tasks, batchSize);
    seconds[2] = Math.min(seconds[2], seconds[3]);
    return Result.of(algorithm.formatLabel(size), C_PEER_NAME, seconds);
  }

  private Result measureOnArrays(Algorithm algorithm, OpenCLDevice device) {
    int size = algorithm.getSize(isGpu);
    List<Object> arrays = algorithm.createArrays(size);
    try (AparapiLaunch peer = new AparapiLaunch(device, algorithm, size, arrays)) {
      List<Runnable> tasks =
          List.of(
              createJavaTask(
                  algorithm.createRange(size), ArrayLambdas.createBody(algorithm, size, arrays)),
              createClojureTask(algorithm, size, arrays),
              peer);
      verifyOutputs(algorithm, tasks, task -> computeOutput(task, arrays.getLast()));
      return Result.of(algorithm.formatLabel(size), AparapiLaunch.NAME, measureBatches(tasks, 1));
    }
  }

  /** Each launch evaluates the lambda expression again, as a loop in a program does. */
  private Result compareLaunches() {
    float[] ones = new float[TINY_LENGTH];
    Arrays.fill(ones, 1);
    Buffer<float[]> x = context.buffer(ones);
    Buffer<float[]> y = context.buffer(Type.FLOAT, TINY_LENGTH);
    Kernel kernel = program.kernel(Algorithm.SAXPY.getKernelName());
    float a = 2.5f;
    List<Runnable> tasks =
        List.of(
            () ->
                context.parallelFor(
                    Range.of(TINY_LENGTH), i -> y.setFloat(i, a * x.getFloat(i) + y.getFloat(i))),
            createClojureTask(Algorithm.SAXPY, TINY_LENGTH, List.of(x, y)),
            () -> kernel.run(Range.of(TINY_LENGTH), TINY_LENGTH, x, y));
    verifyOutputs(
        Algorithm.SAXPY,
        tasks,
        task -> {
          y.fill(0f);
          task.run();
          return y.read();
        });
    tasks.forEach(
        task -> Timer.warmUp(Tasks.runThenFinish(context, Tasks.repeat(WARM_UP_BATCH_SIZE, task))));
    return Result.of("Repeated launch", C_PEER_NAME, measureBatches(tasks, LAUNCH_COUNT));
  }

  /**
   * Times the first launch of code that was just reloaded. It is compiled again, and then finds its
   * program in the context, so the time excludes the driver's build.
   */
  private void printCompileTimes() {
    Algorithm[] algorithms = Algorithm.values();
    double[][] javaSeconds = new double[algorithms.length][ROUND_COUNT];
    double[][] clojureSeconds = new double[algorithms.length][ROUND_COUNT];
    for (int round = 0; round < ROUND_COUNT; round++) {
      ReloadingClassLoader loader = new ReloadingClassLoader();
      ClojureApi.call("clojure.core/load", "/cleat/bench/lambda");
      for (int i = 0; i < algorithms.length; i++) {
        List<Buffer<?>> buffers = createBuffers(algorithms[i], COMPILE_SIZE);
        KernelBody body = loader.createBody(algorithms[i], COMPILE_SIZE, buffers);
        javaSeconds[i][round] =
            Timer.measureOnce(createJavaTask(algorithms[i].createRange(COMPILE_SIZE), body));
        clojureSeconds[i][round] =
            Timer.measureOnce(createClojureTask(algorithms[i], COMPILE_SIZE, buffers));
        context.finish();
      }
    }
    MarkdownTable table =
        new MarkdownTable(
            "Compile times, without the driver's build",
            List.of(
                Column.ofText("Kernel"), Column.ofNumbers("Java"), Column.ofNumbers("Clojure")));
    for (int i = 0; i < algorithms.length; i++) {
      table.printRow(
          List.of(
              algorithms[i].getKernelName(),
              Formats.formatTime(Timer.computeMedian(javaSeconds[i])),
              Formats.formatTime(Timer.computeMedian(clojureSeconds[i]))));
    }
  }

  private double[] measureBatches(List<Runnable> tasks, int batchSize) {
    Runnable[] batches =
        tasks.stream()
            .map(task -> Tasks.runThenFinish(context, Tasks.repeat(batchSize, task)))
            .toArray(Runnable[]::new);
    return Timer.divideAll(Timer.measureMedians(ROUND_COUNT, batches), batchSize);
  }

  private List<Buffer<?>> createBuffers(Algorithm algorithm, int size) {
    return algorithm.createArrays(size).stream().<Buffer<?>>map(this::createBuffer).toList();
  }

  private Buffer<?> createBuffer(Object array) {
    return array instanceof float[] floats ? context.buffer(floats) : context.buffer((int[]) array);
  }

  private Runnable createJavaTask(Range range, KernelBody body) {
    return body instanceof KernelBody.Int1D linear
        ? () -> context.parallelFor(range, linear)
        : () -> context.parallelFor(range, (KernelBody.Int2D) body);
  }

  private static Runnable createClojureTask(Algorithm algorithm, int size, List<?> operands) {
    return ClojureApi.createTask(
        "cleat.bench.lambda/create-task",
        algorithm.getKernelName(),
        algorithm.createRange(size),
        size,
        operands);
  }

  /** Verifies that each task has the output of the last one, which is the peer. */
  private static void verifyOutputs(
      Algorithm algorithm, List<Runnable> tasks, Function<Runnable, Object> computeOutput) {
    Object expected = computeOutput.apply(tasks.getLast());
    for (int i = 0; i < tasks.size() - 1; i++) {
      Checks.verify(
          algorithm.areOutputsClose(expected, computeOutput.apply(tasks.get(i))),
          algorithm.getKernelName() + ", implementation " + i);
    }
  }

  /** Clears the array {@code output}, runs {@code task}, and returns a copy of the array. */
  private static Object computeOutput(Runnable task, Object output) {
    if (output instanceof float[] floats) {
      Arrays.fill(floats, 0);
      task.run();
      return floats.clone();
    }
    int[] ints = (int[]) output;
    Arrays.fill(ints, 0);
    task.run();
    return ints.clone();
  }
}
