package dev.cleat.bits;

import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.graph.ReachabilitySearch;
import dev.cleat.kernels.internal.graph.TransitiveClosure;
import java.util.BitSet;

/**
 * Finds the paths in a directed graph. The graph is a square adjacency matrix, in which the bit at
 * (i, j) is set for an edge from node i to node j. A path has at least one edge, so a node reaches
 * itself only if it is on a cycle. The general exceptions of {@link BitMatrix} apply.
 */
public final class Reachability {
  private Reachability() {}

  /**
   * {@return the transitive closure, in which (i, j) is set if there is a path from i to j}
   *
   * <p>It merges the strongly connected components, and then adds one row for each edge between
   * them, at any graph depth. If that would be slower, it uses the blocked Warshall algorithm,
   * which takes the work of about one Boolean product. It reports its {@link Progress}, and can be
   * interrupted.
   *
   * @param graph the adjacency matrix
   * @throws IllegalArgumentException if {@code graph} is not square
   */
  public static BitMatrix closure(BitMatrix graph) {
    return BitMatrix.wrap(TransitiveClosure.compute(checkGraph(graph)));
  }

  /**
   * {@return the nodes to which there is a path from one of the sources} It reads the matrix at
   * most about once.
   *
   * @param graph the adjacency matrix
   * @param sources the nodes at which the paths start
   * @throws IllegalArgumentException if {@code graph} is not square
   * @throws IndexOutOfBoundsException if a source is not a node of the graph
   */
  public static BitSet from(BitMatrix graph, BitSet sources) {
    DeviceMatrix matrix = checkGraph(graph);
    if (sources.length() > matrix.rows()) {
      throw new IndexOutOfBoundsException(
          "sources must be nodes of the %s, but contains the source %s."
              .formatted(matrix, sources.length() - 1));
    }
    return ReachabilitySearch.findReachable(matrix, sources.stream().toArray());
  }

  private static DeviceMatrix checkGraph(BitMatrix graph) {
    DeviceMatrix matrix = graph.unwrap();
    matrix.checkOpen();
    matrix.getSize().checkSquare("graph");
    return matrix;
  }
}
