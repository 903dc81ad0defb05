package dev.cleat.bench.suite;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.Metric;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Timer;
import dev.cleat.split.SplitKernel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A compute-bound kernel split over all devices, against a launch and a read on each one alone. */
final class SplitSuite {
  private static final String SOURCE =
      """
      kernel void iterate_hash(global uint* output, uint step_count) {
        uint hash = get_global_id(0);
        for (uint i = 0; i < step_count; i++) hash = (hash ^ hash >> 15) * 0x2C1B3C6Du + i;
        output[get_global_id(0)] = hash;
      }
      """;

  private static final int LENGTH = 1 << 20;
  private static final int ROUND_COUNT = 5;
  private static final int MIN_STEP_COUNT = 16;

  /** The launches in which the split kernel learns each device's share of the range. */
  private static final int CALIBRATION_LAUNCH_COUNT = 5;

  /** The target time of a launch. A slower device runs fewer steps, and its time is scaled up. */
  private static final double LAUNCH_SECONDS = 0.1;

  private SplitSuite() {}

  static void run(SuiteConfig config) {
    List<Context> contexts = new ArrayList<>();
    try {
      Device.all().forEach(device -> contexts.add(Context.open(device)));
      measureSplit(config.context().kernel(SOURCE), contexts);
    } finally {
      contexts.forEach(Context::close);
    }
  }

  private static void measureSplit(Kernel kernel, List<Context> contexts) {
    String name =
        "Hash steps on " + contexts.size() + (contexts.size() == 1 ? " device" : " devices");
    int[] expected = new int[LENGTH];
    int[] actual = new int[LENGTH];
    long stepCount = calibrateStepCount(kernel, expected);
    createSingleDeviceTask(kernel, expected, stepCount).run();
    SplitKernel split = SplitKernel.of(kernel, contexts);
    Runnable java = () -> split.run(Range.of(LENGTH), new SplitKernel.Result(actual), stepCount);
    Tasks.repeat(CALIBRATION_LAUNCH_COUNT, java).run();
    Checks.verify(Arrays.equals(expected, actual), name);
    Runnable clojure =
        ClojureApi.createTask("cleat.bench.tools/create-split-task", split, actual, stepCount);

    ResultTable table = new ResultTable("Split launches");
    Metric metric = Metric.ofThroughput(1e-9 * LENGTH * (double) stepCount, "G/s");
    for (int i = 0; i < contexts.size(); i++) {
      Kernel peerKernel = contexts.get(i).kernel(SOURCE);
      long peerStepCount = Math.min(stepCount, calibrateStepCount(peerKernel, actual));
      Runnable peer = createSingleDeviceTask(peerKernel, actual, peerStepCount);
      double[] seconds = Timer.measureMedians(ROUND_COUNT, java, clojure, peer);
      seconds[2] *= (double) stepCount / (double) peerStepCount;
      table.printResult(Result.of(name, "device " + i + " alone", seconds), metric);
    }
    for (int i = 0; i < contexts.size(); i++) {
      table.printNote(
          Formats.format(
              "Device %d runs %.2f%% of the range: %s",
              i, 100 * split.shares().get(i), contexts.get(i).device()));
    }
  }

  /** Returns the smallest power of two of steps for which a launch takes the target time. */
  private static long calibrateStepCount(Kernel kernel, int[] output) {
    long stepCount = MIN_STEP_COUNT;
    createSingleDeviceTask(kernel, output, stepCount).run();
    while (Timer.measureOnce(createSingleDeviceTask(kernel, output, stepCount)) < LAUNCH_SECONDS) {
      stepCount *= 2;
    }
    return stepCount;
  }

  private static Runnable createSingleDeviceTask(Kernel kernel, int[] output, long stepCount) {
    return () -> {
      try (Buffer<int[]> buffer = kernel.context().uninitialized(Type.UINT, LENGTH)) {
        kernel.run(Range.of(LENGTH), buffer, stepCount);
        buffer.readInto(output);
      }
    };
  }
}
