package dev.cleat.kernels.internal.sort;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.BufferOperands;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Launches segment_sort.cl, which replaces the radix passes over the low digits on a GPU. Once the
 * keys are sorted by their high digits, those that agree in them form a segment. Short segments are
 * then sorted in local memory.
 *
 * @param lowBitCount the low bits of the keys, which get no radix pass
 * @param windowLength one work-group takes the segments that start within this many keys, which is
 *     at most a tile
 * @param sampledDifferingBits the bits in which the sampled keys differ
 */
record SegmentSort(
    KernelSpec spec,
    SpanLayout layout,
    int lowBitCount,
    long windowLength,
    long sampledDifferingBits) {
  /** The indices from {@code from}, inclusive, to {@code to}, exclusive. */
  record IndexRange(long from, long to) {}

  static final int SAMPLE_COUNT = 4096;

  /** The highest mean segment length that is accepted, as a fraction of a tile. */
  private static final double MAX_TILE_FILL = 0.85;

  private static final int MIN_SAVED_PASS_COUNT = 2;

  /** Keys with more duplicates than this, on average, overfill the kernel's bins. */
  private static final int MAX_MEAN_DUPLICATE_COUNT = 16;

  /** Sorting this many keys costs as much as starting another sort, so closer ranges are merged. */
  private static final long MIN_GAP_BETWEEN_RANGES = 1 << 22;

  /** Samples the keys, and returns a plan if the sample predicts that it saves enough passes. */
  static Optional<SegmentSort> plan(KernelSpec spec, SpanLayout layout, Buffer<?> keys) {
    // The exponent takes most of a float's first digit, which leaves too few passes to save.
    if (keys.type().bytes() < Integer.BYTES || keys.type().equals(Type.FLOAT)) {
      return Optional.empty();
    }
    int digitCount = keys.type().bytes();
    int[] collisions = countSampleCollisions(spec, layout, keys);
    long differingBits =
        (long) collisions[digitCount + 1] << Integer.SIZE
            | Integer.toUnsignedLong(collisions[digitCount]);
    // The mean length of a key's segment is the key count times the probability of a collision.
    double keysPerCollision = (double) keys.length() / (SAMPLE_COUNT * (SAMPLE_COUNT - 1.0) / 2);
    long tileSize = (long) layout.groupSize() * layout.itemsPerThread();
    int lowDigitCount = 0;
    int savedPassCount = 0;
    while (lowDigitCount + 1 < digitCount
        && collisions[lowDigitCount + 1] * keysPerCollision <= MAX_TILE_FILL * (double) tileSize) {
      savedPassCount += (differingBits >>> (lowDigitCount * Byte.SIZE) & 0xFF) == 0 ? 0 : 1;
      lowDigitCount++;
    }
    if (savedPassCount < MIN_SAVED_PASS_COUNT
        || collisions[0] * keysPerCollision > MAX_MEAN_DUPLICATE_COUNT) {
      return Optional.empty();
    }
    // A window's last segment extends past it. With headroom, it needs no work-group of its own.
    long headroom =
        tileSize / 16 + (long) (1.5 * (collisions[lowDigitCount] + 1) * keysPerCollision);
    long windowLength = headroom < tileSize / 2 ? tileSize - headroom : tileSize;
    return Optional.of(
        new SegmentSort(spec, layout, lowDigitCount * Byte.SIZE, windowLength, differingBits));
  }

  /**
   * Sorts keys that are already in the order of their high digits.
   *
   * @return the ranges that exceed a tile, and so have not been written to {@code output}
   */
  List<IndexRange> sortSegments(SortBuffers input, SortBuffers output) {
    Context context = input.keys().context();
    long length = input.keys().length();
    long windowCount = Math.ceilDiv(length, windowLength);
    long groupCount = 2 * windowCount;
    Buffer.Placement keys = BufferOperands.getAlignedPlacement(input.keys());
    try (Buffer<long[]> bounds = context.uninitialized(Type.ULONG, groupCount + 1);
        Buffer<int[]> overflowFlags = context.buffer(Type.UINT, 1 + groupCount)) {
      spec.getKernel(context, "find_segment_bounds")
          .run(
              layout.createRange(Math.ceilDiv(windowCount, layout.groupSize())),
              keys,
              keys.offset(),
              length,
              lowBitCount,
              windowLength,
              bounds);
      spec.getKernel(context, "sort_segments")
          .run(
              layout.createRange(groupCount),
              input.createArguments(output, lowBitCount, bounds, overflowFlags));
      boolean hasOverflow = overflowFlags.slice(0, 1).read()[0] != 0;
      return hasOverflow ? collectLeftovers(overflowFlags.read(), bounds.read()) : List.of();
    }
  }

  /**
   * Returns at each index {@code d} the number of sampled pairs that agree above their lowest
   * {@code d} digits, followed by two words with the bits in which the sample differs.
   */
  private static int[] countSampleCollisions(KernelSpec spec, SpanLayout layout, Buffer<?> keys) {
    Buffer.Placement placement = BufferOperands.getAlignedPlacement(keys);
    long blockCount = SAMPLE_COUNT / layout.groupSize();
    try (Buffer<int[]> collisions = keys.context().buffer(Type.UINT, keys.type().bytes() + 2L)) {
      spec.getKernel(keys.context(), "count_sample_collisions")
          .run(
              layout.createRange(blockCount * blockCount),
              placement,
              placement.offset(),
              keys.length(),
              collisions);
      return collisions.read();
    }
  }

  private static List<IndexRange> collectLeftovers(int[] overflowFlags, long[] bounds) {
    List<IndexRange> ranges = new ArrayList<>();
    for (int group = 0; group + 1 < overflowFlags.length; group++) {
      if (overflowFlags[group + 1] != 0) {
        boolean extendsPrevious =
            !ranges.isEmpty() && bounds[group] - ranges.getLast().to < MIN_GAP_BETWEEN_RANGES;
        long from = extendsPrevious ? ranges.removeLast().from : bounds[group];
        ranges.add(new IndexRange(from, bounds[group + 1]));
      }
    }
    return ranges;
  }
}
