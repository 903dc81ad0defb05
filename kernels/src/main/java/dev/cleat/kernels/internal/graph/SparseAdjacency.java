package dev.cleat.kernels.internal.graph;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Type;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.bitmatrix.BitLayout;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Optional;

/**
 * A graph on the host in compressed sparse row form, whose entries are the nonzero 64-bit words of
 * the adjacency matrix. A sparse graph takes memory in proportion to its edges, and a dense graph
 * is still traversed 64 edges at a time.
 *
 * @param rowOffsets node v has the entries from {@code rowOffsets[v]} up to {@code rowOffsets[v +
 *     1]}
 * @param wordIndices for each entry, the index of its word within the row
 * @param words for each entry, its 64 bits
 */
@SuppressWarnings({"try", "ArrayRecordComponent"}) // The arrays are never compared or modified.
record SparseAdjacency(int[] rowOffsets, int[] wordIndices, long[] words) {
  private static final int BYTES_PER_ENTRY = Long.BYTES + Integer.BYTES;

  /** Limits the entries to a quarter of the Java heap. */
  static final long MAX_ENTRY_COUNT =
      Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 4 / BYTES_PER_ENTRY);

  /** Compresses a graph on the device and downloads it, unless it has too many nonzero words. */
  static Optional<SparseAdjacency> download(DeviceMatrix graph, long maxEntryCount) {
    Context context = graph.getContext();
    int nodeCount = (int) graph.rows();
    long stride = graph.stride();
    try (var _ = context.scope()) {
      // For each row: its number of nonzero words, and a mask that only the device uses.
      Buffer<int[]> rowCounts = context.uninitialized(Type.UINT, 2L * nodeCount);
      Kernel countKernel = GraphKernels.getKernel(context, "count_nonzero_words");
      BitKernels.runCoarse(countKernel, nodeCount, graph, stride, nodeCount, rowCounts);
      int[] hostRowCounts = rowCounts.read();
      int[] rowOffsets = new int[nodeCount + 1];
      for (int node = 0; node < nodeCount; node++) {
        rowOffsets[node + 1] = rowOffsets[node] + hostRowCounts[2 * node];
        if (rowOffsets[node + 1] > Math.min(maxEntryCount, MAX_ENTRY_COUNT)) {
          return Optional.empty();
        }
      }
      Buffer<int[]> wordIndices = context.uninitialized(Type.INT, rowOffsets[nodeCount]);
      Buffer<long[]> words = context.uninitialized(Type.ULONG, rowOffsets[nodeCount]);
      BitKernels.runCoarse(
          GraphKernels.getKernel(context, "list_nonzero_words"),
          nodeCount,
          graph,
          stride,
          nodeCount,
          rowCounts,
          context.buffer(rowOffsets),
          wordIndices,
          words);
      return Optional.of(new SparseAdjacency(rowOffsets, wordIndices.read(), words.read()));
    }
  }

  /** Returns the node that the lowest set bit of a nonzero word represents. */
  static int getLowestNode(int wordIndex, long word) {
    return wordIndex * Long.SIZE + Long.numberOfTrailingZeros(word);
  }

  int getNodeCount() {
    return rowOffsets.length - 1;
  }

  /** Returns the nodes that a path of at least one edge reaches, by breadth-first search. */
  BitSet findReachable(int[] sources) {
    long[] visited = new long[(int) BitLayout.countWords(getNodeCount())];
    int[] queue = Arrays.copyOf(sources, sources.length + getNodeCount());
    for (int head = 0, tail = sources.length; head < tail; head++) {
      for (int entry = rowOffsets[queue[head]]; entry < rowOffsets[queue[head] + 1]; entry++) {
        int wordIndex = wordIndices[entry];
        for (long unvisited = words[entry] & ~visited[wordIndex];
            unvisited != 0;
            unvisited &= unvisited - 1) {
          queue[tail++] = getLowestNode(wordIndex, unvisited);
        }
        visited[wordIndex] |= words[entry];
      }
    }
    return BitSet.valueOf(visited);
  }
}
