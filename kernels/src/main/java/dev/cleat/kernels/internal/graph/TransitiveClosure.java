package dev.cleat.kernels.internal.graph;

import dev.cleat.Context;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.HostThreshold;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.util.Optional;

/**
 * Selects and runs the fastest closure algorithm: {@link HostWarshall} for tiny graphs, {@link
 * TarjanSearch} with a {@link ClosureSchedule} if the condensation is sparse and shallow enough,
 * and otherwise {@link BlockedWarshall}.
 */
public final class TransitiveClosure {
  /**
   * Approximate speeds of a device. They affect only the choice of algorithm.
   *
   * @param productOperationsPerSecond the bit operations per second in a Boolean product
   * @param rowBytesPerSecond the throughput of adding one row to another
   * @param secondsPerLevel the latency between two rows of which one depends on the other
   */
  private record CostModel(
      double productOperationsPerSecond, double rowBytesPerSecond, double secondsPerLevel) {
    static CostModel of(Context context) {
      DeviceCapabilities capabilities = DeviceCapabilities.of(context);
      double unitCount = (double) context.device().computeUnits();
      return capabilities.prefersCpuKernels()
          ? new CostModel(10e12 * unitCount, 10e9 * Math.sqrt(unitCount), 0)
          : new CostModel(
              (capabilities.hasBinaryMma() ? 25e12 : 1e12) * unitCount, 5e9 * unitCount, 1e-6);
    }
  }

  /** The host's time for one word or one edge of a graph. */
  private static final double HOST_STEP_SECONDS = 10e-9;

  /** The fixed cost of the launches and waits in {@link BlockedWarshall}. */
  private static final double WARSHALL_OVERHEAD_SECONDS = 1e-3;

  /** A CPU adds this many words of a row in the time that it takes to add a single node. */
  private static final int CPU_WORDS_PER_NODE = 16;

  private TransitiveClosure() {}

  /** Returns the transitive closure of a square adjacency matrix as a new matrix. */
  public static DeviceMatrix compute(DeviceMatrix graph) {
    try (ProgressTracker progress = ProgressTracker.start("closure", 1)) {
      return graph.createSameSize(closure -> writeClosure(graph, closure, progress));
    }
  }

  private static void writeClosure(
      DeviceMatrix graph, DeviceMatrix closure, ProgressTracker progress) {
    if (HostThreshold.isHostFaster(graph, graph.rows())) {
      closure.buffer().write(HostWarshall.computeClosure(graph));
      return;
    }
    Optional<Condensation> condensation = condenseIfFaster(graph, progress);
    if (condensation.isPresent()) {
      new ClosureSchedule(condensation.get()).writeClosure(closure, progress);
    } else {
      graph.buffer().copyTo(closure.buffer());
      BlockedWarshall.computeInPlace(closure, progress);
    }
  }

  /** Gives up as soon as one phase is estimated to take longer than {@link BlockedWarshall}. */
  private static Optional<Condensation> condenseIfFaster(
      DeviceMatrix graph, ProgressTracker progress) {
    Context context = graph.getContext();
    CostModel cost = CostModel.of(context);
    double nodeCount = (double) graph.rows();
    double warshallSeconds =
        WARSHALL_OVERHEAD_SECONDS
            + 2 * nodeCount * nodeCount * nodeCount / cost.productOperationsPerSecond;
    double secondsPerEdge = HOST_STEP_SECONDS + nodeCount / Byte.SIZE / cost.rowBytesPerSecond;
    long maxEdgeCount = (long) (warshallSeconds / secondsPerEdge);
    int maxInlinedLinks =
        BitKernels.usesCpuVariants(context) ? (int) graph.stride() / CPU_WORDS_PER_NODE : 0;
    return SparseAdjacency.download(graph, (long) (warshallSeconds / HOST_STEP_SECONDS))
        .flatMap(adjacency ->
            TarjanSearch.findComponents(adjacency, maxEdgeCount, maxInlinedLinks, progress))
        .filter(condensation -> condensation.maxLevel() * cost.secondsPerLevel < warshallSeconds);
  }
}
