package dev.cleat.bench.suite;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.peer.PlainJocl;
import java.util.Arrays;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

/** The cost of a launch with four arguments, of which one scalar changes. */
final class LaunchSuite {
  private static final int ROUND_COUNT = 9;
  private static final int LENGTH = 256;
  private static final String SOURCE =
      """
      kernel void add_offset(global const float* x, global float* y, float offset, int n) {
        int i = get_global_id(0);
        if (i < n) y[i] = x[i] + offset;
      }
      """;

  private LaunchSuite() {}

  static void run(SuiteConfig config) {
    ResultTable table = new ResultTable("Launches");
    table.printResult(measureLaunches(config.context(), "Launch with 4 arguments", 20_000, false));
    table.printResult(measureLaunches(config.context(), "Launch and wait", 3_000, true));
  }

  /** Times batches of launches. If {@code isSynchronous}, each launch waits for the device. */
  private static Result measureLaunches(
      Context context, String name, int launchCount, boolean isSynchronous) {
    Kernel kernel = context.kernel(SOURCE);
    Buffer<float[]> x = context.buffer(Type.FLOAT, LENGTH);
    Buffer<float[]> javaOutput = context.buffer(Type.FLOAT, LENGTH);
    Buffer<float[]> clojureOutput = context.buffer(Type.FLOAT, LENGTH);
    Runnable java =
        () -> {
          for (int i = 0; i < launchCount; i++) {
            kernel.run(Range.of(LENGTH), x, javaOutput, (float) i, LENGTH);
            if (isSynchronous) {
              context.finish();
            }
          }
          context.finish();
        };
    Runnable clojure =
        ClojureApi.createTask(
            "cleat.bench.core/create-launch-task",
            SOURCE,
            x,
            clojureOutput,
            launchCount,
            isSynchronous);
    try (PlainJocl jocl = new PlainJocl(context.device())) {
      cl_kernel peerKernel = jocl.buildKernel(SOURCE, "add_offset");
      cl_mem peerInput = jocl.createBuffer(x.bytes());
      cl_mem peerOutput = jocl.createBuffer(x.bytes());
      jocl.writeBuffer(peerInput, new float[LENGTH]);
      Runnable peer =
          () -> {
            for (int i = 0; i < launchCount; i++) {
              jocl.setArgument(peerKernel, 0, peerInput);
              jocl.setArgument(peerKernel, 1, peerOutput);
              jocl.setArgument(peerKernel, 2, (float) i);
              jocl.setArgument(peerKernel, 3, LENGTH);
              jocl.launchKernel(peerKernel, LENGTH);
              if (isSynchronous) {
                jocl.finish();
              }
            }
            jocl.finish();
          };
      double[] seconds = Timer.measureMedians(ROUND_COUNT, java, clojure, peer);
      float[] expected = new float[LENGTH];
      jocl.readBuffer(peerOutput, expected);
      Checks.verify(Arrays.equals(expected, javaOutput.read()), name + " from Java");
      Checks.verify(Arrays.equals(expected, clojureOutput.read()), name + " from Clojure");
      return Result.of(name, PlainJocl.NAME, Timer.divideAll(seconds, launchCount));
    }
  }
}
