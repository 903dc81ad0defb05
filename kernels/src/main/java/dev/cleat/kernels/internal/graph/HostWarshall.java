package dev.cleat.kernels.internal.graph;

import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.HostThreshold;
import java.nio.LongBuffer;
import java.util.BitSet;

/** Warshall's algorithm on the host, for graphs below the {@link HostThreshold}. */
final class HostWarshall {
  private HostWarshall() {}

  /** Returns all words of the transitive closure, in the device layout. */
  static long[] computeClosure(DeviceMatrix graph) {
    long[] words = graph.buffer().read();
    int stride = (int) graph.stride();
    for (int intermediate = 0; intermediate < graph.rows(); intermediate++) {
      for (int rowOffset = 0; rowOffset < words.length; rowOffset += stride) {
        long maskIfReached = -(words[rowOffset + intermediate / Long.SIZE] >>> intermediate & 1);
        for (int i = 0; i < stride; i++) {
          words[rowOffset + i] |= words[intermediate * stride + i] & maskIfReached;
        }
      }
    }
    return words;
  }

  /** Returns the union of the sources' rows in the transitive closure. */
  static BitSet findReachable(DeviceMatrix graph, int[] sources) {
    long[] words = computeClosure(graph);
    int stride = (int) graph.stride();
    BitSet reachable = new BitSet();
    for (int source : sources) {
      reachable.or(BitSet.valueOf(LongBuffer.wrap(words, source * stride, stride)));
    }
    return reachable;
  }
}
