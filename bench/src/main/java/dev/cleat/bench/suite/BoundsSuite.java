package dev.cleat.bench.suite;

import static dev.cleat.bench.harness.Language.JAVA;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Program;
import dev.cleat.Range;
import dev.cleat.Scope;
import dev.cleat.Source;
import dev.cleat.Type;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.workload.TypicalKernels;
import dev.cleat.bench.workload.TypicalKernels.Launch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;

/** The cost of bounds checks in builds, launches and kernels, against the unchecked source. */
final class BoundsSuite {
  private static final String PEER_NAME = "Unchecked";
  private static final int ROUND_COUNT = 9;
  private static final int BUILD_ROUND_COUNT = 7;
  private static final double BATCH_SECONDS = 0.015;
  private static final int MAX_BATCH_SIZE = 200;
  private static final int TINY_LENGTH = 256;

  /** The host proves every access of this kernel, again whenever n changes. */
  private static final String PROVEN_SOURCE =
      """
      kernel void add_offset(global const int* x, global int* y, int n) {
        int i = get_global_id(0);
        if (i < n) y[i] = x[i] + OFFSET;
      }
      """;

  /** The outer access to x keeps its check. */
  private static final String DATA_DEPENDENT_SOURCE = PROVEN_SOURCE.replace("x[i]", "x[x[i]]");

  private final Context context;
  private final ResultTable table = new ResultTable("Bounds checks");
  private final Buffer<int[]> x;
  private final Buffer<int[]> y;

  private BoundsSuite(Context context) {
    this.context = context;
    x = context.buffer(Type.INT, TINY_LENGTH);
    y = context.buffer(Type.INT, TINY_LENGTH);
  }

  static void run(SuiteConfig config) {
    BoundsSuite suite = new BoundsSuite(config.context());
    suite.compareBuilds("Source to first result, proven", PROVEN_SOURCE);
    suite.compareBuilds("Source to first result, data-dependent", DATA_DEPENDENT_SOURCE);
    suite.compareLaunches("Launch with a changing bound, proven", PROVEN_SOURCE, 3_000, false);
    suite.compareLaunches("Launch, data-dependent", DATA_DEPENDENT_SOURCE, 3_000, false);
    suite.compareLaunches("Launch and wait, data-dependent", DATA_DEPENDENT_SOURCE, 1_000, true);
    suite.compareKernels(new TypicalKernels(config.context(), config.isGpu()));
  }

  private void compareBuilds(String name, String text) {
    double[] seconds =
        Timer.measureMedians(
            BUILD_ROUND_COUNT, () -> buildAndRun(text, true), () -> buildAndRun(text, false));
    table.printResult(Result.of(name, JAVA, seconds[0], PEER_NAME, seconds[1]));
  }

  /** A random constant makes the source miss Cleat's cache and the driver's. */
  private void buildAndRun(String text, boolean isChecked) {
    int nonce = ThreadLocalRandom.current().nextInt(1 << 30);
    try (Kernel kernel = context.kernel(createSource(text, nonce).withBoundsChecks(isChecked))) {
      kernel.run(Range.of(TINY_LENGTH), x, y, TINY_LENGTH);
      Checks.verify(y.get(0).equals(nonce), "first result");
    }
  }

  /** Times launches whose bound changes. If {@code isSynchronous}, each waits for the device. */
  private void compareLaunches(String name, String text, int launchCount, boolean isSynchronous) {
    Source source = createSource(text, 1);
    Kernel checked = context.kernel(source);
    Kernel unchecked = context.kernel(source.withBoundsChecks(false));
    double[] seconds =
        measureAndCompare(
            name,
            y,
            createLaunchLoop(checked, launchCount, isSynchronous),
            ClojureApi.createTask(
                "cleat.bench.bounds/create-bound-task", checked, x, y, launchCount, isSynchronous),
            createLaunchLoop(unchecked, launchCount, isSynchronous));
    Checks.verify(checked.isBoundsChecked(), name + " is checked");
    table.printResult(Result.of(name, PEER_NAME, Timer.divideAll(seconds, launchCount)));
  }

  private Runnable createLaunchLoop(Kernel kernel, int launchCount, boolean isSynchronous) {
    return () -> {
      for (int i = 0; i < launchCount; i++) {
        kernel.run(Range.of(TINY_LENGTH), x, y, i % TINY_LENGTH);
        if (isSynchronous) {
          context.finish();
        }
      }
      context.finish();
    };
  }

  private void compareKernels(TypicalKernels kernels) {
    Program checked = context.program(TypicalKernels.getSource());
    Program unchecked = context.program(TypicalKernels.getSource().withBoundsChecks(false));
    List<Result> results = new ArrayList<>();
    for (Supplier<Launch> factory : kernels.listFactories()) {
      try (Scope _ = context.scope()) {
        Launch launch = factory.get();
        String name = launch.kernelName();
        results.add(measureKernel(launch, checked.kernel(name), unchecked.kernel(name)));
        table.printResult(results.getLast());
      }
    }
    table.printMeanAndWorst(results, "kernels");
  }

  private Result measureKernel(Launch launch, Kernel checked, Kernel unchecked) {
    double launchSeconds = Timer.measureMedians(1, createBatch(unchecked, launch, 1))[0];
    int batchSize = Math.clamp(Math.round(BATCH_SECONDS / launchSeconds), 1, MAX_BATCH_SIZE);
    double[] seconds =
        measureAndCompare(
            launch.label(),
            launch.output(),
            createBatch(checked, launch, batchSize),
            ClojureApi.createTask(
                "cleat.bench.bounds/create-batch-task",
                checked,
                launch.range(),
                launch.arguments(),
                batchSize),
            createBatch(unchecked, launch, batchSize));
    Checks.verify(checked.isBoundsChecked(), launch.label() + " is checked");
    return Result.of(launch.label(), PEER_NAME, Timer.divideAll(seconds, batchSize));
  }

  private Runnable createBatch(Kernel kernel, Launch launch, int batchSize) {
    Object[] arguments = launch.arguments().toArray();
    return Tasks.runThenFinish(
        context, Tasks.repeat(batchSize, () -> kernel.run(launch.range(), arguments)));
  }

  /** Verifies that all tasks write the same bits to {@code output}, and returns their times. */
  private static double[] measureAndCompare(
      String name, Buffer<?> output, Runnable java, Runnable clojure, Runnable peer) {
    int[] expected = computeBits(peer, output);
    Checks.verify(Arrays.stream(expected).anyMatch(bits -> bits != 0), name + " without checks");
    Checks.verify(Arrays.equals(expected, computeBits(java, output)), name + " from Java");
    Checks.verify(Arrays.equals(expected, computeBits(clojure, output)), name + " from Clojure");
    return Timer.measureMedians(ROUND_COUNT, java, clojure, peer);
  }

  private static int[] computeBits(Runnable task, Buffer<?> output) {
    Buffer<int[]> bits = output.reinterpret(Type.INT).fill(0);
    task.run();
    return bits.read();
  }

  private static Source createSource(String text, int offset) {
    return Source.of(text.replace("OFFSET", Integer.toString(offset)));
  }
}
