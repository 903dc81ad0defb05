package dev.cleat.bench.workload;

import static dev.cleat.bench.harness.Checks.hasBits;
import static dev.cleat.bench.harness.Checks.isEqualTo;
import static dev.cleat.bench.harness.ClojureApi.bindArguments;
import static dev.cleat.bench.peer.JavaBitMatrices.findReachable;

import dev.cleat.Context;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.harness.WorkloadGroup;
import dev.cleat.bench.peer.JavaBitMatrices;
import dev.cleat.bits.BitMatrix;
import dev.cleat.bits.Gf2;
import dev.cleat.bits.HostBitMatrix;
import dev.cleat.bits.Reachability;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Products, eliminations and closures of bit matrices. The peers work on BitSet rows. */
public final class AlgebraWorkloads {
  /** A cubic algorithm takes n³ steps for an input of n² bits. */
  private static final double CUBIC_GROWTH_EXPONENT = 1.5;

  private static final int THIN_COLUMN_COUNT = 64;

  private final WorkloadGroup group;
  private final Context context;
  private final int n;

  private AlgebraWorkloads(WorkloadGroup group) {
    this.group = group;
    context = group.getContext();
    n = group.getSize();
  }

  /** Adds the workloads to {@code group}, whose size is the side of the matrices. */
  public static void addAll(WorkloadGroup group) {
    AlgebraWorkloads workloads = new AlgebraWorkloads(group);
    workloads.addBooleanProducts();
    workloads.addGf2Products();
    workloads.addEliminations();
    workloads.addReachability();
    group.attachClojureCalls("cleat.bench.bits/create-algebra-calls");
  }

  /** Returns a workload that multiplies into a new matrix. */
  public static Workload createProduct(
      String name, Semiring semiring, BitMatrix left, BitMatrix right, Predicate<Object> check) {
    String function = semiring == Semiring.GF2 ? "cleat.bits/gf2-product" : "cleat.bits/product";
    return new Workload(name, () -> semiring.multiply(left, right), check)
        .withClojureCall(bindArguments(function, left, right));
  }

  /** Returns a workload that computes the reduced row echelon form over GF(2). */
  public static Workload createEchelon(String name, BitMatrix matrix, Predicate<Object> check) {
    return new Workload(name, () -> Gf2.echelon(matrix), check)
        .withClojureCall(bindArguments("cleat.bits/echelon", matrix));
  }

  /** Returns a workload that computes the rank of an invertible matrix over GF(2). */
  public static Workload createRank(String name, BitMatrix invertible) {
    return new Workload(name, () -> Gf2.rank(invertible), isEqualTo(invertible::rows))
        .withClojureCall(bindArguments("cleat.bits/rank", invertible));
  }

  /** Returns a workload that inverts a matrix over GF(2). */
  public static Workload createInverse(String name, BitMatrix invertible, Predicate<Object> check) {
    return new Workload(name, () -> Gf2.inverse(invertible).orElseThrow(), check)
        .withClojureCall(bindArguments("cleat.bits/inverse", invertible));
  }

  /** Returns a workload that computes the transitive closure of an adjacency matrix. */
  public static Workload createClosure(String name, BitMatrix graph, Predicate<Object> check) {
    return new Workload(name, () -> Reachability.closure(graph), check)
        .withClojureCall(bindArguments("cleat.bits/closure", graph));
  }

  private void addBooleanProducts() {
    double density = Semiring.BOOLEAN.getBalancedDensity(n);
    BitMatrix sparse = group.addInput("sparse", BitMatrix.random(context, n, n, density, 2));
    BitMatrix output = group.addInput("output", BitMatrix.zeros(context, n, n));
    List<BitSet> rows = sparse.toBitSets();
    Predicate<Object> isSquare = isProduct(rows, rows, n, false);
    Callable<?> peer = () -> JavaBitMatrices.multiply(rows, rows, false);
    addCubic(createProduct("product", Semiring.BOOLEAN, sparse, sparse, isSquare), peer);
    addCubic(new Workload("add product", () -> output.addProduct(sparse, sparse), isSquare), peer);
    addCubic(new Workload("power", () -> sparse.power(2), isSquare), peer);
  }

  private void addGf2Products() {
    BitMatrix dense = group.addInput("dense", BitMatrix.random(context, n, n, 0.5, 1));
    HostBitMatrix hostMatrix = group.addInput("host-matrix", HostBitMatrix.copyOf(dense));
    List<BitSet> rows = dense.toBitSets();
    Predicate<Object> isSquare = isProduct(rows, rows, n, true);
    Callable<?> peer = () -> JavaBitMatrices.multiply(rows, rows, true);
    addCubic(createProduct("GF(2) product", Semiring.GF2, dense, dense, isSquare), peer);
    addCubic(new Workload("GF(2) power", () -> dense.gf2Power(2), isSquare), peer);
    addCubic(
        new Workload(
            "GF(2) product of host matrices",
            () -> hostMatrix.gf2Product(context, hostMatrix),
            result -> isSquare.test(((HostBitMatrix) result).submatrix(context, 0, 0, n, n))),
        peer);
    BitMatrix thin = BitMatrix.random(context, n, THIN_COLUMN_COUNT, 0.5, 3);
    List<BitSet> thinRows = thin.toBitSets();
    Predicate<Object> isThinProduct = isProduct(rows, thinRows, THIN_COLUMN_COUNT, true);
    group
        .add(createProduct("thin GF(2) product", Semiring.GF2, dense, thin, isThinProduct))
        .withPeer(JavaBitMatrices.NAME, () -> JavaBitMatrices.multiply(rows, thinRows, true));
  }

  private void addEliminations() {
    BitMatrix matrix = group.addInput("invertible", createInvertibleMatrix());
    BitMatrix rightSide = group.addInput("right-side", BitMatrix.random(context, n, 1, 0.5, 6));
    BitMatrix augmented = group.addInput("augmented", matrix.concat(rightSide));
    BitMatrix identity = BitMatrix.identity(context, n);
    List<BitSet> rows = matrix.toBitSets();
    Callable<?> peer = () -> JavaBitMatrices.eliminateForward(rows);
    addCubic(createRank("rank", matrix), peer);
    addCubic(
        createEchelon("echelon", matrix, result -> identity.contentEquals((BitMatrix) result)),
        peer);
    addCubic(
        new Workload(
            "solve",
            () -> Gf2.solve(matrix, rightSide).orElseThrow(),
            isSolutionOf(matrix, rightSide)),
        peer);
    addCubic(createInverse("inverse", matrix, isSolutionOf(matrix, identity)), peer);
    addCubic(
        new Workload(
            "null space",
            () -> Gf2.nullSpace(augmented),
            result ->
                result instanceof BitMatrix basis
                    && basis.get(n, 0)
                    && augmented.gf2Product(basis).cardinality() == 0),
        peer);
  }

  private void addReachability() {
    BitMatrix graph = group.addInput("graph", BitMatrix.random(context, n, n, 2.0 / n, 5));
    List<BitSet> rows = graph.toBitSets();
    int source =
        IntStream.range(0, n)
            .boxed()
            .max(Comparator.comparingInt(node -> rows.get(node).cardinality()))
            .orElseThrow();
    BitSet sources = group.addInput("sources", new BitSet());
    sources.set(source);
    Callable<?> search = () -> findReachable(rows, source);
    Predicate<Object> hasSourceRow =
        result ->
            isEqualTo(search)
                .test(((BitMatrix) result).submatrix(source, 0, 1, n).toBitSets().getFirst());
    group
        .add(createClosure("closure", graph, hasSourceRow))
        .withPeer(
            JavaBitMatrices.NAME,
            () -> IntStream.range(0, n).parallel().mapToObj(i -> findReachable(rows, i)).toList());
    group
        .add("reachable", () -> Reachability.from(graph, sources), isEqualTo(search))
        .withPeer(JavaBitMatrices.NAME, search);
  }

  private void addCubic(Workload workload, Callable<?> peerCall) {
    group
        .add(workload)
        .withPeer(JavaBitMatrices.NAME, peerCall)
        .withGrowthExponent(CUBIC_GROWTH_EXPONENT);
  }

  /** Returns L Lᵀ for a random unit lower triangular matrix L. */
  private BitMatrix createInvertibleMatrix() {
    List<BitSet> rows = BitMatrix.random(context, n, n, 0.5, 4).toBitSets();
    for (int i = 0; i < n; i++) {
      rows.get(i).clear(i, n);
      rows.get(i).set(i);
    }
    BitMatrix lower = BitMatrix.fromBitSets(context, n, rows);
    return lower.gf2Product(lower.transpose());
  }

  private static Predicate<Object> isProduct(
      List<BitSet> left, List<BitSet> right, int columnCount, boolean isGf2) {
    return hasBits(
        left.size(),
        columnCount,
        (row, column) -> JavaBitMatrices.multiplyRow(left.get(row), right, isGf2).get(column));
  }

  /** Accepts a matrix X for which {@code matrix} X = {@code rightSide} over GF(2). */
  private static Predicate<Object> isSolutionOf(BitMatrix matrix, BitMatrix rightSide) {
    return result -> matrix.gf2Product((BitMatrix) result).contentEquals(rightSide);
  }
}
