package dev.cleat.bench.suite;

import static dev.cleat.bench.harness.Language.CLOJURE;
import static dev.cleat.bench.harness.Language.JAVA;

import dev.cleat.Context;
import dev.cleat.bench.harness.Checks;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.peer.M4ri;
import dev.cleat.bench.workload.AlgebraWorkloads;
import dev.cleat.bits.BitMatrix;
import dev.cleat.bits.Gf2;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Gaussian elimination over GF(2), against M4RI. Cleat's time includes copying the input, and
 * M4RI's does not. If M4RI is installed, every result is compared with its result bit for bit.
 */
final class EliminationSuite {
  private static final int SIDE = 16_384;
  private static final int ROUND_COUNT = 7;
  private static final int MAX_BATCH_SIZE = 500;

  private final SuiteConfig config;
  private final Context context;
  private final ResultTable table = new ResultTable("Elimination over GF(2)");
  private long seed;

  private EliminationSuite(SuiteConfig config) {
    this.config = config;
    context = config.context();
  }

  static void run(SuiteConfig config) {
    new EliminationSuite(config).measureAll();
  }

  private void measureAll() {
    if (config.isGpu()) {
      measureEchelon("dense", () -> createDense(2 * SIDE, 2 * SIDE));
    }
    for (int side : new int[] {SIDE, 10_007, 4096, 1000, 300, 64}) {
      measureEchelon("dense", () -> createDense(side, side));
    }
    measureEchelon("3 set bits per row", () -> createRandom(SIDE, SIDE, 3.0 / SIDE));
    measureEchelon("dense", () -> createDense(64, 1_000_000));
    if (!config.isHeadline()) {
      measureEchelon(
          "half rank", () -> createDense(SIDE, SIDE / 2).gf2Product(createDense(SIDE / 2, SIDE)));
      measureEchelon("duplicated columns", () -> createWithDuplicatedColumns(SIDE, SIDE));
      measureEchelon("duplicated columns", () -> createWithDuplicatedColumns(1_000_000, 64));
      measureEchelon("identity", () -> BitMatrix.identity(context, SIDE));
      measureEchelon("dense", () -> createDense(SIDE / 4, 4 * SIDE));
      measureEchelon("dense", () -> createDense(4 * SIDE, SIDE / 4));
    }
    if (config.isGpu() || !config.isHeadline()) {
      measureRankAndInverse();
    }
  }

  private void measureEchelon(String inputKind, Supplier<BitMatrix> matrixFactory) {
    try (var _ = context.scope()) {
      BitMatrix matrix = matrixFactory.get();
      String name =
          Formats.format("Echelon form, %s, %,d × %,d", inputKind, matrix.rows(), matrix.columns());
      Optional<M4ri.Output> m4ri = M4ri.measureEchelon(getPeerRoundCount(matrix), matrix);
      Predicate<Object> matchesM4ri =
          result ->
              m4ri.stream()
                  .allMatch(output ->
                      output.matrixEquals((BitMatrix) result) && output.rank() == Gf2.rank(matrix));
      // The time grows about as the bit count to the power 1.2, so batches take similar times.
      int batchSize = (int) Math.clamp(1e9 / Math.pow(countBits(matrix), 1.2), 1, MAX_BATCH_SIZE);
      measureWorkload(AlgebraWorkloads.createEchelon(name, matrix, matchesM4ri), batchSize, m4ri);
    }
  }

  private void measureRankAndInverse() {
    try (var _ = context.scope()) {
      BitMatrix matrix =
          Stream.generate(() -> createDense(SIDE, SIDE))
              .filter(candidate -> Gf2.rank(candidate) == SIDE)
              .findFirst()
              .orElseThrow();
      String dimensions = Formats.format(", dense, %,d × %,d", SIDE, SIDE);
      Optional<M4ri.Output> rank = M4ri.measureRank(getPeerRoundCount(matrix), matrix);
      rank.ifPresent(output -> Checks.verify(output.rank() == SIDE, "M4RI's rank"));
      measureWorkload(AlgebraWorkloads.createRank("Rank" + dimensions, matrix), 1, rank);

      // M4RI inverts A by reducing [A | I] to [I | inverse of A].
      BitMatrix identity = BitMatrix.identity(context, SIDE);
      Optional<M4ri.Output> reduced = M4ri.measureEchelon(1, matrix.concat(identity));
      Predicate<Object> matchesM4ri =
          result ->
              reduced.stream().allMatch(it -> it.matrixEquals(identity.concat((BitMatrix) result)));
      measureWorkload(
          AlgebraWorkloads.createInverse("Inverse" + dimensions, matrix, matchesM4ri), 1, reduced);
    }
  }

  private void measureWorkload(Workload workload, int batchSize, Optional<M4ri.Output> m4ri) {
    workload.verifyCalls(context);
    double[] seconds =
        Timer.measureBatches(
            ROUND_COUNT,
            batchSize,
            workload.createTask(context, JAVA),
            workload.createTask(context, CLOJURE));
    double peerSeconds = m4ri.map(M4ri.Output::seconds).orElse(Double.NaN);
    table.printResult(
        new Result(workload.getName(), seconds[0], seconds[1], M4ri.NAME, peerSeconds));
  }

  /** Returns M4RI's round count. On a GPU machine, large inputs get one, to limit GPU idle time. */
  private int getPeerRoundCount(BitMatrix matrix) {
    if (countBits(matrix) < 1e7) {
      return 101;
    }
    return config.isGpu() && countBits(matrix) > 2e7 ? 1 : 3;
  }

  private BitMatrix createWithDuplicatedColumns(long rowCount, long columnCount) {
    BitMatrix twoOnes = createRandom(1, 2, 1);
    return createDense(rowCount, columnCount / 2).kronecker(twoOnes);
  }

  private BitMatrix createDense(long rowCount, long columnCount) {
    return createRandom(rowCount, columnCount, 0.5);
  }

  private BitMatrix createRandom(long rowCount, long columnCount, double density) {
    return BitMatrix.random(context, rowCount, columnCount, density, ++seed);
  }

  private static double countBits(BitMatrix matrix) {
    return (double) matrix.rows() * (double) matrix.columns();
  }
}
