package dev.cleat.bench.suite;

import static dev.cleat.bench.harness.Language.CLOJURE;
import static dev.cleat.bench.harness.Language.JAVA;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.Metric;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.peer.PlainJocl;
import dev.cleat.bench.workload.MemoryWorkloads;
import java.util.Arrays;
import org.jocl.cl_mem;

/** Transfers between a {@code float[]} and a buffer, timed until the data has arrived. */
final class TransferSuite {
  private static final int[] BYTE_COUNTS = {64, 4 << 10, 64 << 10, 1 << 20, 12_345_676, 256 << 20};
  private static final int ROUND_COUNT = 11;
  private static final int BYTES_PER_BATCH = 128 << 20;
  private static final int MAX_BATCH_SIZE = 2000;

  /** Larger transfers are shown as a bandwidth. */
  private static final int MAX_BYTES_SHOWN_AS_TIME = 1 << 20;

  private TransferSuite() {}

  static void run(SuiteConfig config) {
    ResultTable table = new ResultTable("Transfers");
    for (int byteCount : BYTE_COUNTS) {
      measureTransfers(config.context(), table, byteCount);
    }
  }

  /** The calls run without a scope, whose cost would show in a small transfer on a CPU. */
  private static void measureTransfers(Context context, ResultTable table, int byteCount) {
    float[] values = new float[byteCount / Float.BYTES];
    for (int i = 0; i < values.length; i++) {
      values[i] = (float) i;
    }
    float[] output = new float[values.length];
    int batchSize = Math.clamp(BYTES_PER_BATCH / byteCount, 1, MAX_BATCH_SIZE);
    String size = Formats.formatBytes(byteCount);
    Metric metric =
        byteCount > MAX_BYTES_SHOWN_AS_TIME
            ? Metric.ofThroughput(1e-9 * byteCount, "GB/s")
            : Metric.TIME;
    try (PlainJocl jocl = new PlainJocl(context.device());
        Buffer<float[]> buffer = context.buffer(Type.FLOAT, values.length)) {
      cl_mem peerBuffer = jocl.createBuffer(byteCount);
      Workload write = MemoryWorkloads.createWrite(buffer, values);
      double[] seconds =
          Timer.measureBatches(
              ROUND_COUNT,
              batchSize,
              Tasks.runThenFinish(context, Tasks.toTask(write.getCall(JAVA))),
              Tasks.runThenFinish(context, Tasks.toTask(write.getCall(CLOJURE))),
              () -> {
                jocl.writeBuffer(peerBuffer, values);
                jocl.finish();
              });
      table.printResult(Result.of("Upload " + size, PlainJocl.NAME, seconds), metric);

      Workload read = MemoryWorkloads.createReadInto(buffer, output);
      seconds =
          Timer.measureBatches(
              ROUND_COUNT,
              batchSize,
              Tasks.toTask(read.getCall(JAVA)),
              Tasks.toTask(read.getCall(CLOJURE)),
              () -> jocl.readBuffer(peerBuffer, output));
      table.printResult(Result.of("Download " + size, PlainJocl.NAME, seconds), metric);
      Checks.verify(Arrays.equals(values, buffer.read()), "transfer of " + size);
    }
  }
}
