package dev.cleat.bench.suite;

import static dev.cleat.bench.harness.Language.JAVA;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.peer.PlainJocl;
import java.util.stream.Collectors;
import org.jocl.cl_kernel;

/**
 * Launches over prime global sizes, which no useful local size divides. They are compared with the
 * next power of two, and with the local size that the driver chooses.
 */
final class RangeSuite {
  private static final String SOURCE_1D =
      "kernel void increment(global int* x) { x[get_global_id(0)] += 1; }";
  private static final String SOURCE_2D =
      """
      kernel void increment(global int* x) {
        x[get_global_id(1) * get_global_size(0) + get_global_id(0)] += 1;
      }
      """;
  private static final int ROUND_COUNT = 9;
  private static final long WORK_ITEMS_PER_BATCH = 100L << 20;
  private static final int MIN_BATCH_SIZE = 10;
  private static final int MAX_BATCH_SIZE = 500;
  private static final int JOCL_BATCH_SIZE = 5;

  private final Context context;
  private final ResultTable table = new ResultTable("Prime ranges");

  private RangeSuite(Context context) {
    this.context = context;
  }

  static void run(SuiteConfig config) {
    RangeSuite suite = new RangeSuite(config.context());
    suite.compareWithPowerOfTwo(SOURCE_1D, Range.of(65_521), Range.of(1 << 16));
    suite.compareWithPowerOfTwo(SOURCE_1D, Range.of(1_048_573), Range.of(1 << 20));
    suite.compareWithPowerOfTwo(SOURCE_1D, Range.of(16_777_213), Range.of(1 << 24));
    suite.compareWithPowerOfTwo(SOURCE_2D, Range.of(4093, 2039), Range.of(4096, 2048));
    suite.compareWithJocl(Range.of(1 << 24));
    suite.compareWithJocl(Range.of(16_777_213));
  }

  private void compareWithPowerOfTwo(String source, Range prime, Range powerOfTwo) {
    int batchSize =
        Math.clamp(WORK_ITEMS_PER_BATCH / powerOfTwo.count(), MIN_BATCH_SIZE, MAX_BATCH_SIZE);
    Kernel kernel = context.kernel(source);
    try (Buffer<int[]> x = context.buffer(Type.INT, powerOfTwo.count())) {
      kernel.run(prime, x);
      Checks.verify(
          x.get(prime.count() - 1).equals(1) && x.get(prime.count()).equals(0), "range " + prime);
      double[] seconds =
          Timer.measureMedians(
              ROUND_COUNT,
              createLaunchBatch(kernel, prime, x, batchSize),
              ClojureApi.createTask(
                  "cleat.bench.core/create-range-task", kernel, prime.sizes(), x, batchSize),
              createLaunchBatch(kernel, powerOfTwo, x, batchSize));
      table.printResult(
          Result.of(
              "Range " + formatRange(prime),
              "Cleat at " + formatRange(powerOfTwo),
              Timer.divideAll(seconds, batchSize)));
    }
  }

  /**
   * Compares Cleat's local size with the driver's. Clojure is not timed, so that the two tasks
   * alternate and each batch starts with a switch of OpenCL context.
   */
  private void compareWithJocl(Range range) {
    try (PlainJocl jocl = new PlainJocl(context.device());
        Buffer<int[]> x = context.buffer(Type.INT, range.count())) {
      cl_kernel peerKernel = jocl.buildKernel(SOURCE_1D, "increment");
      jocl.setArgument(peerKernel, 0, jocl.createBuffer(x.bytes()));
      Runnable peer =
          () -> {
            Tasks.repeat(JOCL_BATCH_SIZE, () -> jocl.launchKernel(peerKernel, range.count())).run();
            jocl.finish();
          };
      Runnable cleat = createLaunchBatch(context.kernel(SOURCE_1D), range, x, JOCL_BATCH_SIZE);
      double[] seconds =
          Timer.divideAll(Timer.measureMedians(ROUND_COUNT, cleat, peer), JOCL_BATCH_SIZE);
      table.printResult(
          Result.of("Range " + formatRange(range), JAVA, seconds[0], PlainJocl.NAME, seconds[1]));
    }
  }

  private Runnable createLaunchBatch(Kernel kernel, Range range, Buffer<int[]> x, int batchSize) {
    return Tasks.runThenFinish(context, Tasks.repeat(batchSize, () -> kernel.run(range, x)));
  }

  private static String formatRange(Range range) {
    return range.sizes().stream()
        .map(size -> Formats.format("%,d", size))
        .collect(Collectors.joining(" × "));
  }
}
