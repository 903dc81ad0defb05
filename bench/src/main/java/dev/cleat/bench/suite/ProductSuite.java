package dev.cleat.bench.suite;

import static dev.cleat.bench.harness.Language.CLOJURE;
import static dev.cleat.bench.harness.Language.JAVA;

import dev.cleat.Context;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.Metric;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Tasks;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.peer.Cublas;
import dev.cleat.bench.peer.M4ri;
import dev.cleat.bench.workload.AlgebraWorkloads;
import dev.cleat.bench.workload.Semiring;
import dev.cleat.bits.BitMatrix;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** Bit matrix products, against cuBLAS on a GPU and against M4RI's GF(2) product on a CPU. */
final class ProductSuite {
  /** A product of random operands, rowCount × depth by depth × columnCount. */
  private record Case(
      Semiring semiring, long rowCount, long depth, long columnCount, double density) {
    static Case ofGf2(long rowCount, long depth, long columnCount) {
      return new Case(Semiring.GF2, rowCount, depth, columnCount, 0.5);
    }

    static Case ofSquare(Semiring semiring, long side) {
      return new Case(semiring, side, side, side, semiring.getBalancedDensity(side));
    }

    boolean isSquare() {
      return rowCount == depth && depth == columnCount;
    }

    double countOperations() {
      return 2.0 * (double) rowCount * (double) depth * (double) columnCount;
    }

    String getName() {
      String kind = semiring + (semiring == Semiring.BOOLEAN && density == 0.5 ? ", dense" : "");
      return isSquare()
          ? Formats.format("%s, n = %,d", kind, rowCount)
          : Formats.format("%s, %,d × %,d × %,d", kind, rowCount, depth, columnCount);
    }
  }

  private record PeerTiming(String name, double seconds) {}

  /** The system property that lists the product kernels to disable. */
  private static final String SKIP_PROPERTY = "cleat.bits.skip";

  private static final long FALLBACK_SIDE = 16_384;
  private static final long HUGE_SIDE = 131_072;
  private static final long HUGE_MIN_MEMORY_BYTES = 12L << 30;
  private static final long MIN_SIDE_SHOWN_AS_THROUGHPUT = 4096;

  /** Beside a GPU, M4RI only checks results, and larger products would take it too long. */
  private static final long MAX_M4RI_SIDE_BESIDE_GPU = 10_007;

  private static final double GPU_BUDGET_SECONDS = 0.1;

  /** On a CPU, the JIT compiler's threads slow the first rounds, so more rounds are needed. */
  private static final double CPU_BUDGET_SECONDS = 0.5;

  private static final int MIN_ROUND_COUNT = 7;
  private static final int WARM_UP_CALL_COUNT = 6000;
  private static final int CHECK_VECTOR_COUNT = 20;

  private final SuiteConfig config;
  private final ResultTable table = new ResultTable("Bit matrix products");
  private final Map<Case, PeerTiming> peerTimings = new HashMap<>();

  private ProductSuite(SuiteConfig config) {
    this.config = config;
  }

  static void run(SuiteConfig config) {
    new ProductSuite(config).measureAll();
  }

  private void measureAll() {
    Context context = config.context();
    List<Case> cases = createCases();
    if (config.isNvidiaGpu()) {
      measureCublas(cases);
    }
    warmUp(context);
    cases.forEach(product -> measureProduct(context, product, ""));
    if (config.isNvidiaGpu()) {
      measureFallback("wgmma", ", mma.sync kernel");
    }
    if (config.isGpu() || !config.isHeadline()) {
      measureFallback("wgmma,mma,gfni", ", portable kernel");
    }
    boolean fitsHugeOperands =
        config.isGpu() && context.device().globalMemory() >= HUGE_MIN_MEMORY_BYTES;
    if (fitsHugeOperands && !config.isHeadline()) {
      measureProduct(context, Case.ofSquare(Semiring.GF2, HUGE_SIDE), "");
      measureProduct(context, Case.ofSquare(Semiring.BOOLEAN, HUGE_SIDE), "");
    }
  }

  private List<Case> createCases() {
    List<Case> cases = new ArrayList<>();
    long largeSide = config.isGpu() ? 32_768 : 8192;
    long maxSide = config.isHeadline() && !config.isGpu() ? 10_007 : Long.MAX_VALUE;
    LongStream sides = LongStream.of(4096, 10_007, FALLBACK_SIDE, largeSide).sorted();
    for (long side : sides.filter(candidate -> candidate <= maxSide).toArray()) {
      cases.add(Case.ofSquare(Semiring.GF2, side));
      if (side == largeSide || !config.isHeadline()) {
        cases.add(Case.ofSquare(Semiring.BOOLEAN, side));
        if (!config.isGpu()) {
          // A CPU skips the zeros of a sparse operand. This case shows the rate without that gain.
          cases.add(new Case(Semiring.BOOLEAN, side, side, side, 0.5));
        }
      }
    }
    LongStream.of(64, 512, 1500).forEach(side -> cases.add(Case.ofSquare(Semiring.GF2, side)));
    cases.add(Case.ofGf2(1, largeSide, largeSide));
    cases.add(Case.ofGf2(largeSide, largeSide, 1));
    cases.add(Case.ofGf2(largeSide, 64, largeSide));
    cases.add(Case.ofGf2(64, 1 << 20, 64));
    cases.add(Case.ofGf2(1 << 20, 64, 64));
    return cases;
  }

  /** Lets the JIT compile the host code, which is much of a short product's time. */
  private void warmUp(Context context) {
    for (int side : config.isGpu() ? List.of(700, 3000) : List.of(700)) {
      try (BitMatrix matrix = BitMatrix.random(context, side, side, 0.5, 0)) {
        Workload workload =
            AlgebraWorkloads.createProduct("warm-up", Semiring.GF2, matrix, matrix, _ -> true);
        Tasks.repeat(WARM_UP_CALL_COUNT, workload.createTask(context, CLOJURE)).run();
      }
    }
  }

  private void measureCublas(List<Case> cases) {
    List<Cublas.Timing> timings =
        Cublas.measureProducts(
            cases.stream()
                .map(c -> new Cublas.Problem(c.rowCount, c.depth, c.columnCount, c.density))
                .toList());
    for (int i = 0; i < timings.size(); i++) {
      peerTimings.put(
          cases.get(i), new PeerTiming(timings.get(i).name(), timings.get(i).seconds()));
    }
  }

  /** Measures the kernel that a device without {@code disabledKernels} would run. */
  private void measureFallback(String disabledKernels, String nameSuffix) {
    String previousValue = System.getProperty(SKIP_PROPERTY, "");
    System.setProperty(SKIP_PROPERTY, disabledKernels);
    try (Context context = Context.open(config.context().device())) {
      measureProduct(context, Case.ofSquare(Semiring.GF2, FALLBACK_SIDE), nameSuffix);
      if (config.isGpu() && !config.isHeadline()) {
        measureProduct(context, Case.ofSquare(Semiring.BOOLEAN, FALLBACK_SIDE), nameSuffix);
      }
    } finally {
      System.setProperty(SKIP_PROPERTY, previousValue);
    }
  }

  private void measureProduct(Context context, Case product, String nameSuffix) {
    try (BitMatrix left =
            BitMatrix.random(context, product.rowCount, product.depth, product.density, 1);
        BitMatrix right =
            BitMatrix.random(context, product.depth, product.columnCount, product.density, 2)) {
      Optional<M4ri.Output> m4ri = measureM4ri(product, left, right);
      Predicate<Object> isProduct =
          result ->
              passesFreivaldsTest(product.semiring, left, right, (BitMatrix) result)
                  && m4ri.stream().allMatch(output -> output.matrixEquals((BitMatrix) result));
      Workload workload =
          AlgebraWorkloads.createProduct(
              product.getName() + nameSuffix, product.semiring, left, right, isProduct);
      workload.verifyCalls(context);

      Runnable java = workload.createTask(context, JAVA);
      double budgetSeconds = config.isGpu() ? GPU_BUDGET_SECONDS : CPU_BUDGET_SECONDS;
      int roundCount =
          product.rowCount == HUGE_SIDE
              ? 1
              : Math.max(MIN_ROUND_COUNT, (int) (budgetSeconds / Timer.measureOnce(java)));
      double[] seconds =
          Timer.measureMedians(roundCount, java, workload.createTask(context, CLOJURE));
      PeerTiming peer = getPeerTiming(product);
      table.printResult(
          new Result(workload.getName(), seconds[0], seconds[1], peer.name, peer.seconds),
          product.isSquare() && product.rowCount >= MIN_SIDE_SHOWN_AS_THROUGHPUT
              ? Metric.ofThroughput(1e-12 * product.countOperations(), "Top/s")
              : Metric.TIME);
    }
  }

  /** Runs M4RI on a GF(2) product. Beside a CPU, its time is recorded as the peer's. */
  private Optional<M4ri.Output> measureM4ri(Case product, BitMatrix left, BitMatrix right) {
    if (product.semiring != Semiring.GF2) {
      return Optional.empty();
    }
    if (config.isGpu()) {
      return product.rowCount == product.depth && product.rowCount <= MAX_M4RI_SIDE_BESIDE_GPU
          ? M4ri.measureProduct(1, left, right)
          : Optional.empty();
    }
    int roundCount = product.countOperations() < 1e11 ? 21 : 3;
    Optional<M4ri.Output> output = M4ri.measureProduct(roundCount, left, right);
    output.ifPresent(it -> peerTimings.put(product, new PeerTiming(M4ri.NAME, it.seconds())));
    return output;
  }

  /** M4RI has no Boolean product, so on a CPU the peer is the GF(2) product of the same shape. */
  private PeerTiming getPeerTiming(Case product) {
    return config.isGpu()
        ? peerTimings.getOrDefault(product, new PeerTiming("cuBLAS", Double.NaN))
        : peerTimings.getOrDefault(
            Case.ofGf2(product.rowCount, product.depth, product.columnCount),
            new PeerTiming(M4ri.NAME, Double.NaN));
  }

  /** Returns whether (left right) v = left (right v) for random vectors v. */
  private static boolean passesFreivaldsTest(
      Semiring semiring, BitMatrix left, BitMatrix right, BitMatrix product) {
    SplittableRandom random = new SplittableRandom(3);
    int columnCount = (int) right.columns();
    for (int i = 0; i < CHECK_VECTOR_COUNT; i++) {
      // More than three set bits would saturate a Boolean result, and hide errors.
      int flipCount = semiring == Semiring.GF2 ? columnCount : 1 + i % 3;
      BitSet vector = new BitSet();
      random.ints(flipCount, 0, columnCount).forEach(vector::flip);
      BitSet expected = semiring.multiply(left, semiring.multiply(right, vector));
      if (!semiring.multiply(product, vector).equals(expected)) {
        return false;
      }
    }
    return true;
  }
}
