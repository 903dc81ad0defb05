package dev.cleat.kernels.internal.histogram;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.array.Fn;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.Faults;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;
import dev.cleat.kernels.internal.fusion.StepChecks;
import dev.cleat.kernels.internal.gather.IndexBounds;
import dev.cleat.kernels.internal.map.Mapping;

/** Chooses where a histogram's counters are kept, and launches histogram.cl. */
public final class Histogram {
  /** Up to this bin count, each work-group has a private histogram in local memory. */
  private static final int MAX_LOCAL_BIN_COUNT = 4096;

  /** Beyond that and up to this, a CPU core may have a private row of counters in global memory. */
  private static final long MAX_ROW_BIN_COUNT = 1 << 24;

  /** Clearing and summing a private row pays off from this many elements for each of its bins. */
  private static final long MIN_ELEMENTS_PER_ROW_BIN = 2;

  private static final String SUM_ROWS =
      "(bin, rows, stride, end) -> { long sum = 0;"
          + " for (long i = bin; i < end; i += stride) sum += rows[i]; return sum; }";
  private static final int REGISTER_BUDGET_BYTES = 32;
  private static final int MAX_ITEMS_PER_THREAD = 8;

  private Histogram() {}

  /** Counts values that are bin indices, and throws for any that is out of bounds. */
  public static Buffer<long[]> countIntegers(BoundPipeline pipeline, long binCount) {
    if (!ElementTypes.isBool(pipeline.getValueType())) {
      ElementTypes.checkInteger(
          pipeline.getValueType(), "The input of a histogram without a range");
    }
    checkBinCount(binCount);
    BoundPipeline binIndices =
        pipeline.filterValue(IndexBounds.CHECK_EXPRESSION, binCount).mapValue(Type.LONG, "v");
    return IndexBounds.callWithIndexErrors(
        pipeline,
        binCount,
        binCount + " bins",
        () -> countBins(binIndices, binCount, BinRange.NONE));
  }

  /** Counts numbers in equal-width bins, and ignores those outside the range. */
  public static Buffer<long[]> countInRange(
      BoundPipeline pipeline, long binCount, double low, double high) {
    ElementTypes.checkScalar(pipeline.getValueType(), "The input of a histogram");
    checkBinCount(binCount);
    BinRange range = BinRange.of(pipeline, binCount, low, high);
    Type<?> realType = DeviceCapabilities.of(pipeline.context()).getWidestFloatType();
    return countBins(pipeline.mapValue(realType, "v"), binCount, range);
  }

  private static void checkBinCount(long binCount) {
    if (binCount < 1) {
      throw new IllegalArgumentException("bins must be positive, but was " + binCount + ".");
    }
  }

  @SuppressWarnings("unchecked") // Both the shared counters and the sums of the rows are longs.
  private static Buffer<long[]> countBins(BoundPipeline pipeline, long binCount, BinRange range) {
    Context context = pipeline.context();
    DeviceCapabilities capabilities = DeviceCapabilities.of(context);
    long maxRowCount =
        Math.min(
            context.device().computeUnits(),
            pipeline.length() / MIN_ELEMENTS_PER_ROW_BIN / binCount);
    boolean usesRows =
        capabilities.prefersCpuKernels()
            && binCount > MAX_LOCAL_BIN_COUNT
            && binCount <= MAX_ROW_BIN_COUNT
            && maxRowCount > 0;
    SpanLayout layout =
        usesRows
            ? createLayout(pipeline).withMaxSpanCount(maxRowCount, pipeline.length())
            : createLayout(pipeline);
    int localBinCount = binCount <= MAX_LOCAL_BIN_COUNT ? MAX_LOCAL_BIN_COUNT : 0;
    KernelSpec spec =
        KernelSpec.of(Histogram.class, "histogram.cl", pipeline.signature(), layout)
            .withDefines("LOCAL_BIN_COUNT", localBinCount, "ROW_PER_SPAN", usesRows)
            .withDefines("NEEDS_CARRY", pipeline.length() >> Integer.SIZE > 0)
            .withDefines(
                "HAS_RANGE",
                range.isPresent(),
                "REAL",
                capabilities.getWidestFloatType(),
                "EDGE_BYTES",
                range.edgeBytes());
    // Each row has an extra bin for the values outside the range.
    long rowLength = binCount + 1;
    try (Scope scope = context.scope()) {
      Buffer<?> counts =
          usesRows
              ? context.uninitialized(Type.UINT, layout.spanCount() * rowLength)
              : context.buffer(Type.LONG, binCount);
      Faults.throwIfFault(
          Faults.launchAndGetFault(
              context,
              pipeline.signature().canFault(),
              (faultFlags, nonce) ->
                  spec.getKernel(context, "histogram_spans")
                      .run(
                          layout.createRange(),
                          pipeline.createArguments(
                              layout.spanLength(),
                              binCount,
                              range.low(),
                              range.high(),
                              range.binWidth(),
                              range.scale(),
                              range.edgeTolerance(),
                              counts,
                              faultFlags,
                              nonce))));
      return (Buffer<long[]>) scope.keep(usesRows ? sumRows(counts, binCount, rowLength) : counts);
    }
  }

  private static SpanLayout createLayout(BoundPipeline pipeline) {
    Context context = pipeline.context();
    // Only half of each element counts against the budget.
    int heldBytes = Math.max(1, pipeline.signature().getBytesPerElement() / 2);
    int itemsPerThread =
        SpanLayout.computeItemsPerThread(REGISTER_BUDGET_BYTES, heldBytes, MAX_ITEMS_PER_THREAD);
    return SpanLayout.of(
        context,
        pipeline.length(),
        itemsPerThread,
        SpanLayout.getMaxGroupSize(context),
        2 * SpanLayout.computeGroupsPerUnit(pipeline));
  }

  private static Buffer<?> sumRows(Buffer<?> rows, long binCount, long rowLength) {
    return Mapping.mapToBuffer(
        BoundPipeline.ofIndices(rows.context(), binCount)
            .map(
                StepChecks.markTrusted(
                    Fn.of(Type.LONG, SUM_ROWS, rows, rowLength, rows.length()))));
  }
}
