package dev.cleat.kernels.internal.scan;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.SpanLayout;
import dev.cleat.kernels.internal.reduce.Reduction;
import dev.cleat.kernels.internal.reduce.ReductionPlan;

/**
 * How each span of a scan obtains its prefix, the reduction of all elements before it: by
 * reduce-then-scan, or in a single pass by decoupled look-back.
 *
 * @param prefixState the prefixes that a reduction has computed, or the zeroed tile status words of
 *     decoupled_look_back.h
 * @param partialsPerSpan how many of the reduction's spans make one span of the scan
 */
record ScanStrategy(
    SpanLayout layout, Buffer<?> prefixState, long partialsPerSpan, boolean usesLookBack) {
  /** The local memory for one work-item's part of a GPU tile. */
  private static final int TILE_BYTES_PER_THREAD = 88;

  private static final int MAX_ITEMS_PER_THREAD = 16;

  /** Look-back adds a long latency to each tile, so tiles are as large as NVIDIA's 48 KiB allow. */
  private static final int LOOK_BACK_TILE_BYTES_PER_THREAD = 156;

  /**
   * Selects a strategy, and launches the reduction if it needs one. Call it in a scope.
   *
   * @param elementBytes the size of an input or a result, whichever is larger
   * @param placeholder any buffer, to pass as the state that a single span never reads
   */
  static ScanStrategy prepare(ReductionPlan plan, int elementBytes, Buffer<?> placeholder) {
    BoundPipeline pipeline = plan.pipeline();
    Context context = pipeline.context();
    DeviceCapabilities capabilities = DeviceCapabilities.of(context);
    int itemsPerThread =
        capabilities.prefersCpuKernels()
            ? Reduction.computeItemsPerThread(pipeline)
            : roundDownToOdd(Math.min(MAX_ITEMS_PER_THREAD, TILE_BYTES_PER_THREAD / elementBytes));
    long localBytesPerThread =
        Math.max(
            Reduction.computeLocalBytesPerThread(plan),
            (long) itemsPerThread * elementBytes + 2L * plan.accumulatorBytes());
    SpanLayout layout =
        SpanLayout.ofLocalMemory(context, pipeline.length(), itemsPerThread, localBytesPerThread);
    if (layout.spanCount() == 1) {
      return new ScanStrategy(layout, placeholder, 1, false);
    }
    // Look-back groups the operands by timing, so it needs an exact and commutative operator.
    return capabilities.hasForwardProgress()
            && ElementTypes.isIntegerOrBool(pipeline.getValueType())
            && !plan.isOrdered()
        ? prepareLookBack(plan, elementBytes)
        : prepareReduceThenScan(plan, layout, capabilities.prefersCpuKernels());
  }

  private static ScanStrategy prepareLookBack(ReductionPlan plan, int elementBytes) {
    Context context = plan.pipeline().context();
    int groupSize = SpanLayout.getMaxGroupSize(context);
    int itemsPerThread =
        roundDownToOdd(LOOK_BACK_TILE_BYTES_PER_THREAD / Math.max(Integer.BYTES, elementBytes));
    SpanLayout tiles =
        new SpanLayout(groupSize, itemsPerThread, 1, (long) groupSize * itemsPerThread)
            .withElementCount(plan.pipeline().length());
    // The tile counter, and a status word for each 32 bits of each tile's accumulator.
    long statusWordCount = 1 + tiles.spanCount() * plan.accumulatorBytes() / Integer.BYTES;
    return new ScanStrategy(tiles, context.buffer(Type.ULONG, statusWordCount), 1, true);
  }

  private static ScanStrategy prepareReduceThenScan(
      ReductionPlan plan, SpanLayout reduceLayout, boolean isCpu) {
    BoundPipeline pipeline = plan.pipeline();
    // The reduction skips the last span. A CPU is limited by memory bandwidth, so it makes that
    // span as long as it can, with one span for each core.
    SpanLayout scanLayout =
        isCpu
            ? reduceLayout.withMaxSpanCount(
                pipeline.context().device().computeUnits(), pipeline.length())
            : reduceLayout;
    long reducedLength = (scanLayout.spanCount() - 1) * scanLayout.spanLength() + 1;
    Buffer<?> prefixes =
        Reduction.computeSpanPrefixes(
            plan.withLength(reducedLength), reduceLayout.withElementCount(reducedLength));
    return new ScanStrategy(
        scanLayout, prefixes, scanLayout.spanLength() / reduceLayout.spanLength(), false);
  }

  /** Returns the largest odd number up to {@code limit}, and at least 1. */
  private static int roundDownToOdd(int limit) {
    return (Math.max(1, limit) - 1) | 1;
  }
}
