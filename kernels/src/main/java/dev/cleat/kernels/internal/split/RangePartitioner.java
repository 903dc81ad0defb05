package dev.cleat.kernels.internal.split;

import dev.cleat.Range;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Divides a range into equal chunks along its last dimension of size greater than 1. A run of
 * consecutive chunks therefore owns a contiguous slice of each array.
 *
 * @param chunkSize the number of IDs of {@code dimension} in a chunk; the last chunk may have fewer
 */
record RangePartitioner(Range range, int dimension, long chunkSize) {
  /**
   * The preferred number of work-items in a chunk. Partitions that are multiples of it all get the
   * same local size, so the driver compiles the kernel only once.
   */
  private static final long TYPICAL_LOCAL_SIZE = 256;

  /** Chunks are made smaller if there would otherwise be too few to balance the load. */
  private static final long MIN_CHUNK_COUNT = 64;

  /** Returns the partitioner of a non-empty range. Chunks never divide an explicit work-group. */
  static RangePartitioner of(Range range) {
    List<Long> sizes = range.sizes();
    int dimension = sizes.size() - 1;
    while (dimension > 0 && sizes.get(dimension) == 1) {
      dimension--;
    }
    if (!range.localSizes().isEmpty()) {
      return new RangePartitioner(range, dimension, range.localSizes().get(dimension));
    }
    long size = sizes.get(dimension);
    long workItemsPerId = range.count() / size;
    long maxChunkSize = Math.min(TYPICAL_LOCAL_SIZE / workItemsPerId, size / MIN_CHUNK_COUNT);
    return new RangePartitioner(range, dimension, Long.highestOneBit(Math.max(1, maxChunkSize)));
  }

  /** Returns the partitions in order, by the index of each device that gets work. */
  Map<Integer, Range> assignPartitions(LoadBalancer loadBalancer) {
    long[] chunkCounts = loadBalancer.assignChunks(getChunkCount());
    Map<Integer, Range> partitions = new LinkedHashMap<>();
    long firstChunk = 0;
    for (int i = 0; i < chunkCounts.length; i++) {
      if (chunkCounts[i] > 0) {
        partitions.put(i, createPartition(firstChunk, chunkCounts[i]));
      }
      firstChunk += chunkCounts[i];
    }
    return partitions;
  }

  long getChunkCount() {
    return Math.ceilDiv(range.sizes().get(dimension), chunkSize);
  }

  /** Returns the subrange that consists of {@code chunkCount} chunks from {@code firstChunk}. */
  Range createPartition(long firstChunk, long chunkCount) {
    long[] sizes = toArray(range.sizes());
    long[] offsets = toArray(range.offsets());
    offsets[dimension] += firstChunk * chunkSize;
    sizes[dimension] = Math.min(chunkCount * chunkSize, sizes[dimension] - firstChunk * chunkSize);
    Range partition = Range.of(sizes).offset(offsets);
    return range.localSizes().isEmpty() ? partition : partition.local(toArray(range.localSizes()));
  }

  private static long[] toArray(List<Long> values) {
    return values.stream().mapToLong(Long::longValue).toArray();
  }
}
