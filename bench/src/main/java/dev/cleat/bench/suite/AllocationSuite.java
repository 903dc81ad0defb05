package dev.cleat.bench.suite;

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
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.peer.PlainJocl;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;

/** Allocates a zeroed buffer, uses it in a launch of one work-item, waits and releases it. */
final class AllocationSuite {
  private static final int ROUND_COUNT = 9;
  private static final String SOURCE = "kernel void increment(global int* x) { x[0] += 1; }";

  private AllocationSuite() {}

  static void run(SuiteConfig config) {
    ResultTable table = new ResultTable("Allocation");
    table.printResult(measureAllocation(config.context(), 4 << 10, 1000));
    table.printResult(measureAllocation(config.context(), 16 << 20, 50));
  }

  private static Result measureAllocation(Context context, int byteCount, int batchSize) {
    String name = "Allocate, zero, use and free " + Formats.formatBytes(byteCount);
    Kernel kernel = context.kernel(SOURCE);
    int length = byteCount / Integer.BYTES;
    Runnable java =
        () -> {
          try (Buffer<int[]> buffer = context.buffer(Type.INT, length)) {
            kernel.run(Range.of(1), buffer);
            context.finish();
          }
        };
    Runnable clojure =
        ClojureApi.createTask("cleat.bench.core/create-allocation-task", kernel, length);
    try (PlainJocl jocl = new PlainJocl(context.device())) {
      cl_kernel peerKernel = jocl.buildKernel(SOURCE, "increment");
      Runnable peer =
          () -> {
            cl_mem buffer = jocl.createZeroedBuffer(byteCount);
            jocl.setArgument(peerKernel, 0, buffer);
            jocl.launchKernel(peerKernel, 1);
            jocl.finish();
            jocl.releaseBuffer(buffer);
          };
      double[] seconds = Timer.measureBatches(ROUND_COUNT, batchSize, java, clojure, peer);
      try (Buffer<int[]> recycled = context.buffer(Type.INT, length)) {
        Checks.verify(recycled.get(0).equals(0), name);
      }
      return Result.of(name, PlainJocl.NAME, seconds);
    }
  }
}
