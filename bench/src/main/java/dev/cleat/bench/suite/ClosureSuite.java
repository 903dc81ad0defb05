package dev.cleat.bench.suite;

import static dev.cleat.bench.harness.Language.CLOJURE;
import static dev.cleat.bench.harness.Language.JAVA;

import dev.cleat.Context;
import dev.cleat.bench.harness.Formats;
import dev.cleat.bench.harness.Result;
import dev.cleat.bench.harness.ResultTable;
import dev.cleat.bench.harness.Timer;
import dev.cleat.bench.harness.Workload;
import dev.cleat.bench.peer.JavaBitMatrices;
import dev.cleat.bench.workload.AlgebraWorkloads;
import dev.cleat.bits.BitMatrix;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Transitive closures, against a breadth-first search from every node on one thread. The search
 * starts from adjacency arrays, whose construction is not timed. Cleat starts from the bit matrix.
 */
final class ClosureSuite {
  private static final int ROUND_COUNT = 5;
  private static final int PEER_ROUND_COUNT = 3;
  private static final int NODES_PER_BATCH = 5000;

  /** After this time the search stops, and its time is extrapolated to all nodes. */
  private static final double PEER_TIMEOUT_SECONDS = 1.5;

  /** A prime, so that the searched nodes are spread over the whole graph. */
  private static final int NODE_STRIDE = 1_000_003;

  private final Context context;
  private final ResultTable table = new ResultTable("Transitive closure");

  private ClosureSuite(Context context) {
    this.context = context;
  }

  static void run(SuiteConfig config) {
    new ClosureSuite(config.context()).measureAll();
  }

  private void measureAll() {
    SplittableRandom random = new SplittableRandom(1);
    int n = 60_000;
    int layerSize = n / 3;
    measureClosure("Random", n, 250_000, _ -> random.nextInt(n), _ -> random.nextInt(n));
    measureClosure("Acyclic", n, 250_000, _ -> 1 + random.nextInt(n - 1), random::nextInt);
    measureClosure(
        "Deep acyclic",
        n,
        250_000,
        _ -> random.nextInt(n - 50),
        node -> node + 1 + random.nextInt(50));
    measureClosure(
        "Three layers",
        n,
        250_000,
        _ -> random.nextInt(2 * layerSize),
        node -> (node / layerSize + 1) * layerSize + random.nextInt(layerSize));
    measureClosure("Chain", 20_000, 19_999, edge -> edge, node -> node + 1);
    measureClosure("Dense", 8191, 8_000_000, _ -> random.nextInt(8191), _ -> random.nextInt(8191));
    measureClosure(
        "Dense acyclic", 8191, 8_000_000, _ -> 1 + random.nextInt(8190), random::nextInt);
    measureClosure("Random", 1001, 2000, _ -> random.nextInt(1001), _ -> random.nextInt(1001));
    measureClosure("Random", 50, 100, _ -> random.nextInt(50), _ -> random.nextInt(50));
  }

  /** Edge e leads from the node {@code s = sourceOfEdge(e)} to {@code targetOfSource(s)}. */
  private void measureClosure(
      String graphKind,
      int nodeCount,
      int edgeCount,
      IntUnaryOperator sourceOfEdge,
      IntUnaryOperator targetOfSource) {
    long[] positions = new long[2 * edgeCount];
    for (int edge = 0; edge < edgeCount; edge++) {
      int source = sourceOfEdge.applyAsInt(edge);
      positions[2 * edge] = source;
      positions[2 * edge + 1] = targetOfSource.applyAsInt(source);
    }
    try (BitMatrix graph = BitMatrix.fromPositions(context, nodeCount, nodeCount, positions)) {
      int[][] successors =
          graph.toBitSets().stream().map(row -> row.stream().toArray()).toArray(int[][]::new);
      BitSet[] expectedRows = new BitSet[nodeCount];
      String name =
          Formats.format("%s, %,d nodes, %,d edges", graphKind, nodeCount, graph.cardinality());
      Workload workload =
          AlgebraWorkloads.createClosure(
              name, graph, result -> hasRows((BitMatrix) result, expectedRows));
      int batchSize = Math.max(1, NODES_PER_BATCH / nodeCount);
      double[] seconds =
          Timer.measureBatches(
              ROUND_COUNT,
              batchSize,
              workload.createTask(context, JAVA),
              workload.createTask(context, CLOJURE));

      double peerSeconds = searchAllNodes(successors, expectedRows);
      boolean isComplete = !Arrays.asList(expectedRows).contains(null);
      if (isComplete) {
        Runnable search = () -> searchAllNodes(successors, expectedRows);
        peerSeconds = Timer.measureBatches(PEER_ROUND_COUNT, batchSize, search)[0];
      }
      workload.verifyCalls(context);
      String peerName = isComplete ? "BFS, 1 thread" : "BFS, 1 thread, extrapolated";
      table.printResult(new Result(name, seconds[0], seconds[1], peerName, peerSeconds));
    }
  }

  /** Compares the rows that the search has filled. The others are null. */
  private static boolean hasRows(BitMatrix closure, BitSet[] expectedRows) {
    List<BitSet> rows = closure.toBitSets();
    return IntStream.range(0, expectedRows.length)
        .allMatch(node -> expectedRows[node] == null || expectedRows[node].equals(rows.get(node)));
  }

  /** Fills {@code rows} until the timeout, and returns the estimated seconds for all rows. */
  private static double searchAllNodes(int[][] successors, BitSet[] rows) {
    int nodeCount = successors.length;
    int[] queue = new int[nodeCount + 1];
    long startNanos = System.nanoTime();
    double seconds = 0;
    int searchedCount = 0;
    for (; searchedCount < nodeCount && seconds < PEER_TIMEOUT_SECONDS; searchedCount++) {
      int source = (int) ((long) searchedCount * NODE_STRIDE % nodeCount);
      rows[source] = JavaBitMatrices.searchBreadthFirst(successors, source, queue);
      seconds = (System.nanoTime() - startNanos) / 1e9;
    }
    return seconds * nodeCount / searchedCount;
  }
}
