package dev.cleat.bench.workload;

import static dev.cleat.bench.harness.Checks.containsText;
import static dev.cleat.bench.harness.Checks.hasBits;
import static dev.cleat.bench.harness.Checks.hasElements;
import static dev.cleat.bench.harness.Checks.isEqualTo;

import dev.cleat.Context;
import dev.cleat.bench.harness.Checks.BitFunction;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.harness.WorkloadGroup;
import dev.cleat.bench.peer.JavaArrays;
import dev.cleat.bits.BitMatrix;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/** The operations on n × n bit matrices that make at most one pass over device memory. */
public final class BitMatrixWorkloads {
  /** The target column of the unaligned copy. It is no multiple of the word size. */
  private static final int COLUMN_OFFSET = 37;

  /** The bytes that a device transfers to read one word at an arbitrary address. */
  private static final long CACHE_LINE_BYTES = 64;

  private final WorkloadGroup group;
  private final Context context;
  private final int n;
  private final BitMatrix a;
  private final BitMatrix b;
  private final BitMatrix output;
  private final long matrixBytes;

  private BitMatrixWorkloads(WorkloadGroup group) {
    this.group = group;
    context = group.getContext();
    n = group.getSize();
    a = group.addInput("a", BitMatrix.random(context, n, n, 0.5, 1));
    b = group.addInput("b", BitMatrix.random(context, n, n, 0.5, 2));
    output = group.addInput("output", BitMatrix.zeros(context, n, n));
    matrixBytes = a.buffer().bytes();
  }

  /** Adds the workloads to {@code group}. */
  public static void addAll(WorkloadGroup group) {
    BitMatrixWorkloads workloads = new BitMatrixWorkloads(group);
    workloads.addConstructionAndAccess();
    workloads.addElementwiseOperations();
    workloads.addRearrangements();
    workloads.addReductions();
    group.attachClojureCalls("cleat.bench.bits/create-matrix-calls");
  }

  private void addConstructionAndAccess() {
    add("zeros", 1, () -> BitMatrix.zeros(context, n, n), isSquareWith((_, _) -> false));
    add("identity", 1, () -> BitMatrix.identity(context, n), result -> countBits(result) == n);
    add("random", 1, () -> BitMatrix.random(context, n, n, 0.5, 1), isSquareWith(a::get))
        .withPeer(
            JavaArrays.NAME, () -> JavaArrays.generateLongs((int) (matrixBytes / Long.BYTES)));
    add("clear", 1, output::clear, isSquareWith((_, _) -> false));
    group.add(
        "get",
        () -> a.get(1, 2),
        isEqualTo(() -> ((Long) a.buffer().get(a.stride()) & (1L << 2)) != 0));
    group.add("set", () -> output.set(1, 2, true), _ -> output.get(1, 2));
    group.add("print", a::toString, containsText(Integer.toString(n % 1000)));
  }

  /** Besides sampling bits, the checks compare cardinalities by inclusion-exclusion. */
  private void addElementwiseOperations() {
    long commonCount = a.and(b, output).cardinality();
    long unionCount = a.cardinality() + b.cardinality() - commonCount;
    Predicate<Object> isXor =
        isSquareWith((i, j) -> a.get(i, j) != b.get(i, j))
            .and(result -> countBits(result) == unionCount - commonCount);
    add("and", 3, () -> a.and(b), isSquareWith((i, j) -> a.get(i, j) && b.get(i, j)));
    add(
        "or",
        3,
        () -> a.or(b),
        isSquareWith((i, j) -> a.get(i, j) || b.get(i, j))
            .and(result -> countBits(result) == unionCount));
    add("xor", 3, () -> a.xor(b), isXor);
    add("xor into", 3, () -> a.xor(b, output), isXor);
    add("and not", 3, () -> a.andNot(b), isSquareWith((i, j) -> a.get(i, j) && !b.get(i, j)));
    add("not", 2, a::not, isSquareWith((i, j) -> !a.get(i, j)));
  }

  private void addRearrangements() {
    BitMatrix wideOutput =
        group.addInput("wide-output", BitMatrix.zeros(context, n, n + 2L * COLUMN_OFFSET));
    group.addInput("column-offset", (long) COLUMN_OFFSET);
    int factorSide = (int) Math.sqrt(n);
    BitMatrix factor =
        group.addInput("factor", BitMatrix.random(context, factorSide, factorSide, 0.5, 3));
    add("copy", 2, a::copy, isSquareWith(a::get));
    add(
        "copy at a bit offset",
        2,
        () -> a.copyTo(wideOutput, 0, COLUMN_OFFSET),
        _ ->
            wideOutput.cardinality() == a.cardinality()
                && wideOutput.submatrix(0, COLUMN_OFFSET, n, n).contentEquals(a));
    add(
        "submatrix",
        2,
        () -> a.submatrix(1, 3, n - 1, n - 3),
        hasBits(n - 1, n - 3, (i, j) -> a.get(i + 1, j + 3)));
    add("concat", 4, () -> a.concat(b), hasBits(n, 2 * n, (i, j) -> (j < n ? a : b).get(i, j % n)));
    add("stack", 4, () -> a.stack(b), hasBits(2 * n, n, (i, j) -> (i < n ? a : b).get(i % n, j)));
    add(
        "transpose",
        2,
        a::transpose,
        isSquareWith((i, j) -> a.get(j, i))
            .and(result -> Arrays.equals(((BitMatrix) result).rowCounts(), a.columnCounts())));
    add(
        "kronecker",
        1,
        () -> factor.kronecker(factor),
        hasBits(
            factorSide * factorSide,
            factorSide * factorSide,
            (i, j) ->
                factor.get(i / factorSide, j / factorSide)
                    && factor.get(i % factorSide, j % factorSide)));
  }

  private void addReductions() {
    BitMatrix copyOfA = group.addInput("copy-of-a", a.copy());
    BitMatrix zeros = group.addInput("zeros", BitMatrix.zeros(context, n, n));
    BitSet lastUnitVector = group.addInput("last-unit-vector", new BitSet());
    lastUnitVector.set(n - 1);
    Predicate<Object> isLastColumn =
        result ->
            result instanceof BitSet column
                && column.get(n / 2) == a.get(n / 2, n - 1)
                && column.cardinality() == a.columnCounts()[n - 1];
    add("cardinality", 1, a::cardinality, isEqualTo(() -> Arrays.stream(a.columnCounts()).sum()));
    add(
        "row counts",
        1,
        a::rowCounts,
        hasElements(n, i -> a.submatrix(i, 0, 1, n).toBitSets().getFirst().cardinality()));
    add(
        "column counts",
        1,
        a::columnCounts,
        hasElements(n, j -> a.submatrix(0, j, n, 1).cardinality()));
    add("equal", 2, () -> a.contentEquals(copyOfA), Boolean.TRUE::equals);
    group
        .add("first on diagonal", () -> zeros.firstOnDiagonal().isEmpty(), Boolean.TRUE::equals)
        .withTraffic(CACHE_LINE_BYTES * n);
    add("times a vector", 1, () -> a.times(lastUnitVector), isLastColumn);
    add("GF(2) times a vector", 1, () -> a.gf2Times(lastUnitVector), isLastColumn);
  }

  /**
   * Adds a workload whose reads and writes total {@code matrixCount} times the size of a matrix.
   */
  private Workload add(
      String name, int matrixCount, Callable<?> javaCall, Predicate<Object> resultCheck) {
    return group.add(name, javaCall, resultCheck).withTraffic(matrixCount * matrixBytes);
  }

  private Predicate<Object> isSquareWith(BitFunction expected) {
    return hasBits(n, n, expected);
  }

  private static long countBits(Object matrix) {
    return ((BitMatrix) matrix).cardinality();
  }
}
