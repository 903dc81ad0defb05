package dev.cleat.bench.suite;

import static dev.cleat.bench.harness.Language.CLOJURE;
import static dev.cleat.bench.harness.Language.JAVA;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.Metric;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.harness.WorkloadGroup;
import dev.cleat.bench.workload.BitMatrixWorkloads;
import dev.cleat.bits.BitMatrix;
import java.util.List;
import java.util.concurrent.Callable;

/** The memory-bound operations on bit matrices, against the bandwidth of a device copy. */
final class BitOperationSuite {
  private static final List<String> HEADLINE_WORKLOADS =
      List.of("and", "copy at a bit offset", "transpose");
  private static final List<String> WORKLOADS =
      List.of("and", "or", "xor", "copy at a bit offset", "transpose");
  private static final int ROUND_COUNT = 9;

  /** The calls that are enqueued before each wait for the device. */
  private static final int BATCH_SIZE = 4;

  private BitOperationSuite() {}

  static void run(SuiteConfig config) {
    Context context = config.context();
    ResultTable table = new ResultTable("Bit matrix operations");
    for (int side : config.isGpu() ? List.of(65_536, 50_021) : List.of(32_768, 20_011)) {
      try (WorkloadGroup group = new WorkloadGroup(context, side)) {
        BitMatrixWorkloads.addAll(group);
        Buffer<long[]> copySource = BitMatrix.random(context, side, side, 0.5, 1).buffer();
        Buffer<long[]> copyTarget = copySource.copy();
        Runnable copyBatch =
            createBatch(context, Tasks.toCall(copyTarget, () -> copySource.copyTo(copyTarget)));
        for (String name : config.isHeadline() ? HEADLINE_WORKLOADS : WORKLOADS) {
          Workload workload = group.getWorkload(name);
          double[] seconds =
              Timer.measureMedians(
                  ROUND_COUNT,
                  createBatch(context, workload.getCall(JAVA)),
                  createBatch(context, workload.getCall(CLOJURE)),
                  copyBatch);
          workload.verifyCalls(context);
          double trafficBytes = (double) workload.getTrafficBytes();
          // Scales the copy to the workload's traffic. A copy reads and writes each byte.
          seconds[2] *= trafficBytes / (2.0 * (double) copySource.bytes());
          table.printResult(
              Result.of(Formats.format("%s, n = %,d", name, side), "device copy", seconds),
              Metric.ofThroughput(1e-9 * trafficBytes * BATCH_SIZE, "GB/s"));
        }
      }
    }
  }

  private static Runnable createBatch(Context context, Callable<?> call) {
    return Tasks.runThenFinish(
        context, Tasks.repeat(BATCH_SIZE, () -> Tasks.callInScope(context, call, _ -> {})));
  }
}
