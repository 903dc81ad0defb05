package dev.cleat.bench.suite;

import static dev.cleat.bench.harness.Language.JAVA;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Buffers;
import dev.cleat.array.Pipeline;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.workload.ToolWorkloads;
import dev.cleat.bits.BitMatrix;

/** Views of 1 GiB, rendered to SVG and text, against a reduction that reads the same bytes once. */
final class ViewSuite {
  private static final String PEER_NAME = "one reduction";
  private static final int ROUND_COUNT = 5;

  // The sides of squares of 1 GiB.
  private static final int FLOAT_SIDE = 1 << 14;
  private static final long BIT_SIDE = 92_672;

  /** One element has this value. A view shows it as the maximum only if it read every element. */
  private static final int OUTLIER = 99;

  private final SuiteConfig config;
  private final ResultTable table = new ResultTable("Views");

  private ViewSuite(SuiteConfig config) {
    this.config = config;
  }

  static void run(SuiteConfig config) {
    new ViewSuite(config).measureAll();
  }

  private void measureAll() {
    Context context = config.context();
    long length = (long) FLOAT_SIDE * FLOAT_SIDE;
    try (Buffer<float[]> x = Buffers.normal(context, Type.FLOAT, length, 1)) {
      x.set(length / 3, OUTLIER);
      String maximum = " to " + OUTLIER;
      Runnable sum = () -> Pipeline.of(x).sum();
      measureView(ToolWorkloads.createLinePlot("Line plot of float", x, maximum), sum);
      measureView(ToolWorkloads.createHistogram("Histogram", x, maximum), sum);
      measureView(ToolWorkloads.createHeatMap("Heat map", x, FLOAT_SIDE, maximum), sum);
      if (!config.isHeadline()) {
        Buffer<float[]> float4s = x.reinterpret(Type.FLOAT.vector(4));
        measureView(ToolWorkloads.createLinePlot("Line plot of float4", float4s, maximum), sum);
        Buffer<byte[]> bytes = x.reinterpret(Type.UCHAR);
        measureView(ToolWorkloads.createLinePlot("Line plot of uchar", bytes, "0 to 255"), sum);
      }
    }
    // The extra bit makes the number of set bits differ from the dimensions.
    try (BitMatrix matrix = BitMatrix.identity(context, BIT_SIDE).set(0, 1, true)) {
      measureView(ToolWorkloads.createMatrixView("Bit matrix", matrix), matrix::cardinality);
    }
  }

  /** The first call includes the builds, unless the disk cache has them. */
  private void measureView(Workload workload, Runnable peer) {
    Context context = config.context();
    context.finish();
    double firstCallSeconds = Timer.measureOnce(workload.createTask(context, JAVA));
    workload.verifyCalls(context);
    Result result = workload.compareWithPeer(context, ROUND_COUNT, PEER_NAME, peer);
    if (!config.isHeadline()) {
      String name = workload.getName() + ", first call";
      table.printResult(Result.of(name, JAVA, firstCallSeconds, PEER_NAME, result.peerSeconds()));
    }
    table.printResult(result);
  }
}
