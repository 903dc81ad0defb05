package dev.cleat.bench.suite;

import static dev.cleat.bench.harness.Language.JAVA;

import dev.cleat.Context;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.ClojureApi;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.Metric;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.workload.Semiring;
import dev.cleat.bits.BitMatrix;
import dev.cleat.bits.HostBitMatrix;
import dev.cleat.bits.Progress;
import java.util.ArrayList;
import java.util.List;

/**
 * Products of host matrices that stream through a context whose memory is limited to the size of
 * one operand, against the product of matrices that are resident on the device.
 */
final class StreamingSuite {
  /** The system property that overrides the memory limit, in bytes. */
  private static final String MEMORY_LIMIT_PROPERTY = "cleat.bench.cap";

  private static final String PEER_NAME = "Cleat, resident";
  private static final long SMALL_SIDE = 16_384;
  private static final long HUGE_SIDE = 131_072;
  private static final long HUGE_MIN_MEMORY_BYTES = 12L << 30;
  private static final int ROUND_COUNT = 3;

  private final SuiteConfig config;
  private final Context context;
  private final long side;
  private final long memoryLimitBytes;
  private final HostBitMatrix hostLeft;
  private final HostBitMatrix hostRight;
  private final HostBitMatrix hostProduct;
  private final ResultTable table = new ResultTable("Streamed products");
  private final List<String> notes = new ArrayList<>();

  private StreamingSuite(SuiteConfig config) {
    this.config = config;
    context = config.context();
    long memoryBytes = Math.min(context.device().globalMemory(), Runtime.getRuntime().maxMemory());
    side = config.isGpu() && memoryBytes >= HUGE_MIN_MEMORY_BYTES ? HUGE_SIDE : SMALL_SIDE;
    memoryLimitBytes = Long.getLong(MEMORY_LIMIT_PROPERTY, side * side / Byte.SIZE);
    hostLeft = HostBitMatrix.zeros(side, side);
    hostRight = HostBitMatrix.zeros(side, side);
    hostProduct = HostBitMatrix.zeros(side, side);
  }

  static void run(SuiteConfig config) {
    StreamingSuite suite = new StreamingSuite(config);
    Progress.silent().during(suite::measureAll).forEach(suite.table::printNote);
  }

  private List<String> measureAll() {
    measureProduct(Semiring.GF2);
    if (!config.isHeadline()) {
      measureProduct(Semiring.BOOLEAN);
    }
    return notes;
  }

  private void measureProduct(Semiring semiring) {
    boolean isGf2 = semiring == Semiring.GF2;
    String name =
        Formats.format(
            "%s, n = %,d, within %s", semiring, side, Formats.formatBytes(memoryLimitBytes));
    double density = semiring.getBalancedDensity(side);
    try (Context limitedContext = Context.open(context.device());
        BitMatrix left = BitMatrix.random(context, side, side, density, 1);
        BitMatrix right = BitMatrix.random(context, side, side, density, 2);
        BitMatrix expected = BitMatrix.zeros(context, side, side)) {
      hostLeft.randomize(context, density, 1);
      hostRight.randomize(context, density, 2);
      limitedContext.memory().limit(memoryLimitBytes);
      Runnable resident =
          Tasks.runThenFinish(
              context,
              isGf2 ? () -> left.gf2Product(right, expected) : () -> left.product(right, expected));
      Runnable java =
          isGf2
              ? () -> hostLeft.gf2Product(limitedContext, hostRight, hostProduct)
              : () -> hostLeft.product(limitedContext, hostRight, hostProduct);
      Runnable clojure =
          ClojureApi.createTask(
              "cleat.bench.bits/create-streaming-task",
              limitedContext,
              isGf2,
              hostProduct,
              hostLeft,
              hostRight);

      long bytesBefore = countTransferredBytes();
      double firstCallSeconds = Timer.measureOnce(java);
      long transferredBytes = countTransferredBytes() - bytesBefore;
      resident.run();
      try (BitMatrix actual = hostProduct.submatrix(context, 0, 0, side, side)) {
        Checks.verify(actual.contentEquals(expected), name);
      }

      double[] seconds = Timer.measureMedians(ROUND_COUNT, java, clojure, resident);
      Metric metric = Metric.ofThroughput(2e-12 * Math.pow((double) side, 3), "Top/s");
      table.printResult(Result.of(name, PEER_NAME, seconds), metric);
      if (isGf2 && !config.isHeadline()) {
        double allocatingSeconds =
            Timer.measureMedians(ROUND_COUNT, () -> hostLeft.gf2Product(limitedContext, hostRight))[
                0];
        table.printResult(
            Result.of(name + ", into a new matrix", JAVA, allocatingSeconds, PEER_NAME, seconds[2]),
            metric);
      }
      notes.add(
          Formats.format(
              "The %s product transfers %,d MiB at %.1f GB/s, and its device memory peaks at %,d MiB."
                  + " Its first call took %s.",
              semiring,
              transferredBytes >> 20,
              1e-9 * (double) transferredBytes / seconds[0],
              limitedContext.memory().peakBytes() >> 20,
              Formats.formatTime(firstCallSeconds)));
    }
  }

  private long countTransferredBytes() {
    return hostLeft.transferredBytes()
        + hostRight.transferredBytes()
        + hostProduct.transferredBytes();
  }
}
