package dev.cleat.bench.suite;

import static dev.cleat.bench.harness.Language.JAVA;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.peer.PlainJocl;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

/** Builds of sources that are in no cache, and how long they block another thread's launches. */
final class BuildSuite {
  private static final int ROUND_COUNT = 5;
  private static final int LENGTH = 256;
  private static final int MAX_KERNEL_COUNT = 60;
  private static final String KERNEL_NAME = "map0";

  private final Context context;
  private final PlainJocl jocl;
  private final Buffer<float[]> buffer;
  private final cl_mem peerBuffer;

  private BuildSuite(Context context, PlainJocl jocl) {
    this.context = context;
    this.jocl = jocl;
    buffer = context.buffer(Type.FLOAT, LENGTH);
    peerBuffer = jocl.createBuffer(buffer.bytes());
  }

  static void run(SuiteConfig config) {
    ResultTable table = new ResultTable("Builds");
    try (PlainJocl jocl = new PlainJocl(config.context().device())) {
      BuildSuite suite = new BuildSuite(config.context(), jocl);
      for (int kernelCount : new int[] {1, 7, MAX_KERNEL_COUNT}) {
        table.printResult(suite.measureFirstResult(kernelCount));
      }
      table.printResult(suite.measureBlockedLaunch());
    }
  }

  private Result measureFirstResult(int kernelCount) {
    Runnable clojure =
        () ->
            ClojureApi.createTask(
                    "cleat.bench.core/create-build-task",
                    createSource(kernelCount),
                    KERNEL_NAME,
                    buffer)
                .run();
    double[] seconds =
        Timer.measureMedians(
            ROUND_COUNT,
            () -> launchAndWait(buildKernel(kernelCount)),
            Tasks.runThenFinish(context, clojure),
            () -> launchAndWait(buildPeerKernel(kernelCount)));
    String name =
        "Source to first result, " + kernelCount + (kernelCount == 1 ? " kernel" : " kernels");
    return Result.of(name, PlainJocl.NAME, seconds);
  }

  private Result measureBlockedLaunch() {
    Kernel kernel = buildKernel(1);
    cl_kernel peerKernel = buildPeerKernel(1);
    double[] seconds = new double[ROUND_COUNT];
    double[] peerSeconds = new double[ROUND_COUNT];
    for (int round = 0; round < ROUND_COUNT; round++) {
      seconds[round] =
          measureLongestLaunch(
              () -> launchAndWait(kernel), () -> launchAndWait(buildKernel(MAX_KERNEL_COUNT)));
      peerSeconds[round] =
          measureLongestLaunch(
              () -> launchAndWait(peerKernel),
              () -> launchAndWait(buildPeerKernel(MAX_KERNEL_COUNT)));
    }
    return Result.of(
        "Longest launch during another thread's build",
        JAVA,
        Timer.computeMedian(seconds),
        PlainJocl.NAME,
        Timer.computeMedian(peerSeconds));
  }

  private static double measureLongestLaunch(Runnable launch, Runnable build) {
    launch.run();
    CompletableFuture<Void> pendingBuild = CompletableFuture.runAsync(build);
    double longestSeconds = 0;
    while (!pendingBuild.isDone()) {
      longestSeconds = Math.max(longestSeconds, Timer.measureOnce(launch));
    }
    pendingBuild.join();
    return longestSeconds;
  }

  private Kernel buildKernel(int kernelCount) {
    return context.kernel(createSource(kernelCount), KERNEL_NAME);
  }

  private cl_kernel buildPeerKernel(int kernelCount) {
    return jocl.buildKernel(createSource(kernelCount), KERNEL_NAME);
  }

  private void launchAndWait(Kernel kernel) {
    kernel.run(Range.of(LENGTH), buffer);
    context.finish();
  }

  private void launchAndWait(cl_kernel kernel) {
    jocl.setArgument(kernel, 0, peerBuffer);
    jocl.launchKernel(kernel, LENGTH);
    jocl.finish();
  }

  /** A random constant makes the source miss Cleat's cache and the driver's. */
  private static String createSource(int kernelCount) {
    int nonce = ThreadLocalRandom.current().nextInt(1 << 24);
    return IntStream.range(0, kernelCount)
        .mapToObj(index ->
            "kernel void map%d(global float* x) { size_t i = get_global_id(0); x[i] = pow(x[i], %d.5f) + %d; }"
                .formatted(index, index, nonce))
        .collect(Collectors.joining("\n"));
  }
}
