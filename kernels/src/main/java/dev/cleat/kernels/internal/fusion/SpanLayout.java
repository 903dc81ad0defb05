package dev.cleat.kernels.internal.fusion;

import dev.cleat.Context;
import dev.cleat.Range;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.KernelLaunches;

/**
 * How a launch partitions its elements into spans: contiguous ranges, one for each work-group. A
 * group processes its span in tiles of {@code groupSize * itemsPerThread} elements. The layout
 * depends only on the device and the element count, so floating-point results are reproducible.
 *
 * @param groupSize the work-items in a group, which is 1 for the CPU variants
 * @param itemsPerThread the elements that a work-item holds in registers at a time
 * @param spanCount the number of spans, and so of work-groups
 * @param spanLength the elements in each span but the last
 */
public record SpanLayout(int groupSize, int itemsPerThread, long spanCount, long spanLength) {
  /** The 32 KiB that OpenCL 1.2 guarantees, less 1 KiB for small local variables. */
  public static final int LOCAL_MEMORY_BUDGET = 31 << 10;

  private static final int MAX_GROUP_SIZE = 256;

  // Work-groups for each compute unit of a GPU.
  private static final int MIN_GROUPS_PER_UNIT = 4;
  private static final int MAX_GROUPS_PER_UNIT = 32;

  /** Many short spans keep the writes of the resident groups close together in memory. */
  private static final int ELEMENTWISE_GROUPS_PER_UNIT = 4096;

  /** The input bytes over which a group's final reduction is amortized. */
  private static final int MIN_BYTES_PER_GROUP = 128 << 10;

  private static final int SPANS_PER_CPU_CORE = 4;

  /** A CPU's spans start on a cache line, whatever the size of the elements. */
  private static final int CACHE_LINE_BYTES = 64;

  /** Fewer elements are not worth waking a core. */
  private static final int MIN_CPU_SPAN_LENGTH = 1 << 16;

  /** Fewer tiles are not worth the second launch that combines several spans. */
  private static final int MIN_TILES_PER_GPU_SPAN = 2;

  /** The four-byte elements that a GPU loads with one instruction. */
  private static final int VECTOR_LOAD_WIDTH = 4;

  /** Kernels count within a span in 32 bits. */
  private static final long MAX_SPAN_LENGTH = 1L << 30;

  /** Returns a layout with the largest groups that fit in local memory. */
  public static SpanLayout ofLocalMemory(
      Context context, long elementCount, int itemsPerThread, long localBytesPerThread) {
    int groupSize = computeGroupSize(context, localBytesPerThread);
    return of(context, elementCount, itemsPerThread, groupSize, MAX_GROUPS_PER_UNIT);
  }

  /** Returns a layout that on a GPU has this group size, and at most {@code groupsPerUnit}. */
  public static SpanLayout of(
      Context context, long elementCount, int itemsPerThread, int groupSize, int groupsPerUnit) {
    return createLayout(context, elementCount, itemsPerThread, groupSize, groupsPerUnit, 1);
  }

  /**
   * Returns a layout for a kernel whose work-items do not cooperate.
   *
   * @param relativeCost a CPU's work for one element, relative to mapping one number
   */
  public static SpanLayout ofElementwise(
      Context context, long elementCount, int itemsPerThread, int relativeCost) {
    return createLayout(
        context,
        elementCount,
        itemsPerThread,
        getMaxGroupSize(context),
        ELEMENTWISE_GROUPS_PER_UNIT,
        relativeCost);
  }

  /**
   * Returns the groups for each compute unit of a GPU, for a kernel that ends with a reduction
   * across the group. That step is a visible cost unless each group has much to read.
   */
  public static int computeGroupsPerUnit(BoundPipeline pipeline) {
    long elementsPerUnit = pipeline.length() / pipeline.context().device().computeUnits();
    int minSpanLength =
        Math.max(1, MIN_BYTES_PER_GROUP / pipeline.signature().getBytesPerElement());
    return Integer.highestOneBit(
        Math.clamp(elementsPerUnit / minSpanLength, MIN_GROUPS_PER_UNIT, MAX_GROUPS_PER_UNIT));
  }

  /** Returns the largest GPU group size, a power of two, whose local memory fits the budget. */
  public static int computeGroupSize(Context context, long localBytesPerThread) {
    long limit =
        Math.min(
            context.device().maxGroupSize(),
            LOCAL_MEMORY_BUDGET / Math.max(1, localBytesPerThread));
    return Integer.highestOneBit(Math.clamp(limit, 1, MAX_GROUP_SIZE));
  }

  /** Returns the GPU group size for a kernel that local memory does not limit. */
  public static int getMaxGroupSize(Context context) {
    return computeGroupSize(context, 0);
  }

  /**
   * Returns how many elements fit in {@code budgetBytes}: a power of two up to {@code maxItems}.
   */
  public static int computeItemsPerThread(int budgetBytes, long elementBytes, int maxItems) {
    return (int) Long.highestOneBit(Math.max(1, Math.min(maxItems, budgetBytes / elementBytes)));
  }

  /**
   * Merges spans until there are at most {@code maxSpanCount}, or they reach their length limit.
   */
  public SpanLayout withMaxSpanCount(long maxSpanCount, long elementCount) {
    long factor = Math.min(MAX_SPAN_LENGTH / spanLength, Math.ceilDiv(spanCount, maxSpanCount));
    return coverElements(elementCount, spanLength * Math.max(1, factor));
  }

  /** Returns a layout with spans of the same length that covers another number of elements. */
  public SpanLayout withElementCount(long elementCount) {
    return coverElements(elementCount, spanLength);
  }

  public SpanLayout withItemsPerThread(int itemCount) {
    return new SpanLayout(groupSize, itemCount, spanCount, spanLength);
  }

  /** Returns {@code LOAD_WIDTH}: the consecutive elements that a work-item loads as one vector. */
  public int computeLoadWidth(BoundPipeline pipeline) {
    boolean canVectorize =
        groupSize > 1
            && itemsPerThread % VECTOR_LOAD_WIDTH == 0
            && pipeline.isAlignedTo(VECTOR_LOAD_WIDTH * Integer.BYTES);
    return canVectorize ? VECTOR_LOAD_WIDTH : 1;
  }

  /** Returns the range with one work-group for each span. */
  public Range createRange() {
    return createRange(spanCount);
  }

  /** Returns a range of {@code groupCount} work-groups of this layout's size. */
  public Range createRange(long groupCount) {
    return KernelLaunches.createRange(groupCount, groupSize);
  }

  private SpanLayout coverElements(long elementCount, long length) {
    return new SpanLayout(
        groupSize, itemsPerThread, Math.max(1, Math.ceilDiv(elementCount, length)), length);
  }

  private static SpanLayout createLayout(
      Context context,
      long elementCount,
      int itemsPerThread,
      int gpuGroupSize,
      int groupsPerUnit,
      int relativeCost) {
    boolean isCpu = DeviceCapabilities.of(context).prefersCpuKernels();
    int groupSize = isCpu ? 1 : gpuGroupSize;
    long granularity = (long) (isCpu ? CACHE_LINE_BYTES : groupSize) * itemsPerThread;
    long maxSpanCount =
        context.device().computeUnits() * (isCpu ? SPANS_PER_CPU_CORE : groupsPerUnit);
    long minLength =
        isCpu ? MIN_CPU_SPAN_LENGTH / relativeCost : MIN_TILES_PER_GPU_SPAN * granularity;
    long targetLength =
        Math.min(MAX_SPAN_LENGTH, Math.max(minLength, Math.ceilDiv(elementCount, maxSpanCount)));
    long length = Sizes.roundUp(targetLength, granularity);
    return new SpanLayout(
        groupSize, itemsPerThread, Math.max(1, Math.ceilDiv(elementCount, length)), length);
  }
}
