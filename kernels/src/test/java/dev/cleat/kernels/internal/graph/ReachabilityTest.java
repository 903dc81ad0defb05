package dev.cleat.kernels.internal.graph;

import static dev.cleat.bits.MatrixAccess.unwrap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.Context;
import dev.cleat.bits.BitMatrix;
import dev.cleat.bits.Interrupts;
import dev.cleat.bits.Reachability;
import dev.cleat.bits.ReferenceMatrix;
import dev.cleat.bits.TestContexts;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests each closure and reachability algorithm against a plain breadth-first search. */
@SuppressWarnings("try")
class ReachabilityTest {
  private final SplittableRandom random = new SplittableRandom(2027);

  @Tag("small")
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void smallGraphUsesEveryKernel(boolean cpuVariants) {
    try (Context cl = TestContexts.open(cpuVariants)) {
      ReferenceMatrix graph =
          ReferenceMatrix.of(70, 70, (i, j) -> j == i + 11 || j == i + 23 || i == j + 66);
      checkSparseAlgorithms(cl, graph, computeClosure(graph), "small");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyGraphFamilyMatchesTheReference(boolean cpuVariants) {
    try (Context cl = TestContexts.open(cpuVariants)) {
      for (int n : new int[] {0, 1, 2, 63, 64, 65, 200, 513}) {
        checkAllAlgorithms(
            cl,
            ReferenceMatrix.ofRandom(random, n, n, 1.2 / Math.max(2, n)),
            "near the percolation threshold");
        checkAllAlgorithms(cl, ReferenceMatrix.ofRandom(random, n, n, 0.5), "dense");
        checkAllAlgorithms(cl, createShuffledGraph(n, (i, j) -> j == i + 1), "chain");
        checkAllAlgorithms(cl, createShuffledGraph(n, (i, j) -> j == (i + 1) % n), "ring");
        checkAllAlgorithms(
            cl,
            createShuffledGraph(n, (i, j) -> j > i && random.nextBoolean()),
            "dense and acyclic");
        checkAllAlgorithms(
            cl,
            createShuffledGraph(n, (i, j) -> j / 9 >= i / 9 && random.nextInt(5) == 0),
            "clusters");
        checkAllAlgorithms(cl, createShuffledGraph(n, (i, j) -> i == j && i % 2 == 0), "loops");
        checkAllAlgorithms(
            cl, ReferenceMatrix.of(n, n, (i, j) -> i != j && Math.abs(i - j) < 70), "band");
      }
      ReferenceMatrix wide = ReferenceMatrix.ofRandom(random, 9000, 9000, 0.8 / 9000);
      checkSparseAlgorithms(cl, wide, computeClosure(wide), "wide");
    }
  }

  @Test
  void longPathDoesNotOverflowTheCallStack() {
    try (Context cl = Context.open()) {
      long n = 20_000;
      long[] edges = LongStream.range(1, 2 * n - 1).map(i -> i / 2).toArray();
      BitMatrix closure = Reachability.closure(BitMatrix.fromPositions(cl, n, n, edges));
      assertThat(closure.rowCounts())
          .isEqualTo(LongStream.range(0, n).map(i -> n - 1 - i).toArray());
      assertThat(closure.columnCounts()).isEqualTo(LongStream.range(0, n).toArray());
    }
  }

  @Test
  void errorMessagesContainTheValue() {
    try (Context cl = Context.open()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Reachability.closure(BitMatrix.zeros(cl, 2, 3)))
          .withMessageContaining("2 x 3");
      BitSet onlyNode7 = BitSet.valueOf(new long[] {1 << 7});
      assertThatThrownBy(() -> Reachability.from(BitMatrix.zeros(cl, 7, 7), onlyNode7))
          .isInstanceOf(IndexOutOfBoundsException.class)
          .hasMessageContaining("source 7");
    }
  }

  @Test
  void interruptPreservesTheGraphAndLeaksNoMemory() {
    try (Context cl = Context.open()) {
      BitMatrix graph = BitMatrix.random(cl, 9000, 9000, 2e-4, 1);
      long[] before = graph.positions();
      assertThatThrownBy(
              () -> Interrupts.warmUpAndInterrupt(() -> Reachability.closure(graph).close()))
          .isInstanceOf(CancellationException.class);
      assertThat(cl.memory().live()).hasSize(1);
      assertThat(graph.positions()).isEqualTo(before);
    }
  }

  private void checkAllAlgorithms(Context cl, ReferenceMatrix graph, String kind) {
    ReferenceMatrix expected = computeClosure(graph);
    checkSparseAlgorithms(cl, graph, expected, kind);
    try (ProgressTracker progress = ProgressTracker.start("test", 1);
        BitMatrix paths = graph.upload(cl)) {
      BlockedWarshall.computeInPlace(unwrap(paths), graph.rows() % 2 == 0 ? 64 : 150, progress);
      expected.assertMatches(paths, "Warshall, " + kind);
    }
  }

  private void checkSparseAlgorithms(
      Context cl, ReferenceMatrix graph, ReferenceMatrix expected, String kind) {
    int n = graph.rows();
    try (var _ = cl.scope();
        ProgressTracker progress = ProgressTracker.start("test", 1)) {
      BitMatrix matrix = graph.upload(cl);
      expected.assertMatches(Reachability.closure(matrix), "closure, " + kind);
      SparseAdjacency adjacency =
          SparseAdjacency.download(unwrap(matrix), Long.MAX_VALUE).orElseThrow();
      BitMatrix target = BitMatrix.zeros(cl, n, n).not();
      new ClosureSchedule(
              TarjanSearch.findComponents(adjacency, Long.MAX_VALUE, random.nextInt(9), progress)
                  .orElseThrow())
          .writeClosure(unwrap(target), progress);
      expected.assertMatches(target, "components, " + kind);
      for (int sourceCount : n == 0 ? new int[] {0} : new int[] {0, 1, 40}) {
        BitSet sources = new BitSet();
        IntStream.range(0, sourceCount).forEach(i -> sources.set(random.nextInt(n)));
        BitSet expectedReachable = findReachable(graph, sources);
        int[] sourceArray = sources.stream().toArray();
        assertThat(Reachability.from(matrix, sources)).as(kind).isEqualTo(expectedReachable);
        assertThat(adjacency.findReachable(sourceArray)).as(kind).isEqualTo(expectedReachable);
        assertThat(
                ReachabilitySearch.searchOnDevice(
                    unwrap(matrix), sourceArray, BitKernels.usesCpuVariants(cl) ? 1 : 16))
            .as(kind)
            .isEqualTo(expectedReachable);
      }
    }
    assertThat(cl.memory().live()).isEmpty();
  }

  private ReferenceMatrix createShuffledGraph(int n, ReferenceMatrix.BitFunction hasEdge) {
    List<Integer> permutation = new ArrayList<>(IntStream.range(0, n).boxed().toList());
    Collections.shuffle(permutation, new Random(random.nextLong()));
    return ReferenceMatrix.of(
        n, n, (i, j) -> hasEdge.getBit(permutation.get(i), permutation.get(j)));
  }

  private static ReferenceMatrix computeClosure(ReferenceMatrix graph) {
    List<BitSet> rows = new ArrayList<>();
    for (int node = 0; node < graph.rows(); node++) {
      BitSet source = new BitSet();
      source.set(node);
      rows.add(findReachable(graph, source));
    }
    return new ReferenceMatrix(graph.rows(), graph.rows(), rows);
  }

  private static BitSet findReachable(ReferenceMatrix graph, BitSet sources) {
    BitSet visited = new BitSet();
    ArrayDeque<Integer> queue = new ArrayDeque<>(sources.stream().boxed().toList());
    while (!queue.isEmpty()) {
      BitSet unvisited = (BitSet) graph.rowBits().get(queue.remove()).clone();
      unvisited.andNot(visited);
      visited.or(unvisited);
      unvisited.stream().forEach(queue::add);
    }
    return visited;
  }
}
