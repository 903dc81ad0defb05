package dev.cleat.kernels.internal.graph;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.HostThreshold;
import dev.cleat.kernels.internal.device.KernelLaunches;
import java.util.BitSet;

/** Finds the nodes that are reachable from a set of sources, on the host or on the device. */
@SuppressWarnings("try") // The scope is not referenced; it only closes temporary buffers.
public final class ReachabilitySearch {
  /** A GPU searches with one work-group, so the host is faster up to this many nonzero words. */
  private static final int MAX_HOST_WORDS_PER_NODE = 32;

  /** On the device, a small closure takes about as long as this many searches. */
  private static final int SEARCHES_PER_CLOSURE = 8;

  private ReachabilitySearch() {}

  /** Returns the nodes that a path of at least one edge reaches from one of the sources. */
  public static BitSet findReachable(DeviceMatrix graph, int[] sources) {
    if (sources.length == 0) {
      return new BitSet();
    }
    if (HostThreshold.isHostFaster(graph, SEARCHES_PER_CLOSURE * graph.rows())) {
      return HostWarshall.findReachable(graph, sources);
    }
    if (BitKernels.usesCpuVariants(graph.getContext())) {
      return searchOnDevice(graph, sources, 1);
    }
    return SparseAdjacency.download(graph, MAX_HOST_WORDS_PER_NODE * graph.rows())
        .map(adjacency -> adjacency.findReachable(sources))
        .orElseGet(() -> searchOnDevice(graph, sources, BitKernels.GROUP_SIZE));
  }

  /** Runs a breadth-first search in one work-group of {@code groupSize} work-items. */
  static BitSet searchOnDevice(DeviceMatrix graph, int[] sources, int groupSize) {
    Context context = graph.getContext();
    try (var _ = context.scope()) {
      Buffer<int[]> queue =
          context.uninitialized(Type.INT, sources.length + graph.rows()).write(0, sources);
      Buffer<long[]> visited = context.buffer(Type.ULONG, graph.stride());
      GraphKernels.getKernel(context, "search_breadth_first")
          .run(
              KernelLaunches.createRange(1, groupSize),
              graph,
              graph.stride(),
              graph.rows(),
              queue,
              sources.length,
              visited);
      return BitSet.valueOf(visited.read());
    }
  }
}
