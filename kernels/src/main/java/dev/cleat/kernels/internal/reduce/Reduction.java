package dev.cleat.kernels.internal.reduce;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.Faults;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;
import java.util.List;

/**
 * Launches reduce.cl: one kernel reduces each span to a partial result, and a second combines the
 * partials in order. An instance holds the buffers of one reduction, which belong to a scope.
 */
public final class Reduction {
  /**
   * The {@code reduction_result_t} of partials.h.
   *
   * @param total the combined value; for a custom operator it is meaningless if {@code count} is 0
   * @param count the number of elements that passed the filters
   * @param fault a code of {@link Faults}
   */
  public record Result(Object total, long count, int fault) {}

  private static final int REGISTER_BUDGET_BYTES = 64;
  private static final int MAX_ITEMS_PER_THREAD = 16;

  private final Type<?> totalType;
  private final Buffer<?> partials;
  private final Buffer<byte[]> resultBytes;

  private Reduction(ReductionPlan plan, SpanLayout layout) {
    Context context = plan.pipeline().context();
    totalType = plan.totalType();
    partials = context.uninitialized(Type.UCHAR, layout.spanCount() * computePartialBytes(plan));
    resultBytes = context.uninitialized(Type.UCHAR, computePartialBytes(plan));
  }

  /** Reduces a pipeline in one pass over its input, waits, and throws if an element faulted. */
  public static Result reduce(BoundPipeline pipeline, ReduceOperator operator) {
    ReductionPlan plan = ReductionPlan.of(pipeline, operator);
    Context context = pipeline.context();
    try (Scope scope = context.scope()) {
      SpanLayout layout =
          SpanLayout.of(
              context,
              pipeline.length(),
              computeItemsPerThread(plan.pipeline()),
              SpanLayout.computeGroupSize(context, computeLocalBytesPerThread(plan)),
              SpanLayout.computeGroupsPerUnit(pipeline));
      Reduction reduction = new Reduction(plan, layout);
      reduction.launchKernels(plan, layout, false);
      return scope.keep(reduction.readResult());
    }
  }

  /**
   * Launches the first phase of a reduce-then-scan. Call it in a scope.
   *
   * @return a {@code partial_t} for each span: the reduction of all spans before it
   */
  public static Buffer<?> computeSpanPrefixes(ReductionPlan plan, SpanLayout layout) {
    Reduction reduction = new Reduction(plan, layout);
    reduction.launchKernels(plan, layout, true);
    return reduction.partials;
  }

  public static int computeItemsPerThread(BoundPipeline pipeline) {
    return SpanLayout.computeItemsPerThread(
        REGISTER_BUDGET_BYTES, pipeline.signature().getBytesPerElement(), MAX_ITEMS_PER_THREAD);
  }

  /** Returns the local memory of a work-item: two partials, since group_scan.h double-buffers. */
  public static int computeLocalBytesPerThread(ReductionPlan plan) {
    return 2 * computePartialBytes(plan);
  }

  private void launchKernels(ReductionPlan plan, SpanLayout layout, boolean scansPartials) {
    BoundPipeline pipeline = plan.pipeline();
    Context context = pipeline.context();
    // In order, each work-item has its own subrange, so the tile need not divide the span.
    SpanLayout tiling =
        plan.isOrdered() ? layout.withItemsPerThread(computeItemsPerThread(pipeline)) : layout;
    KernelSpec spec =
        plan.addDefines(KernelSpec.of(Reduction.class, "reduce.cl", pipeline.signature(), tiling))
            .withDefines(
                "SCAN_PARTIALS", scansPartials, "GRID_STRIDE", !scansPartials && !plan.isOrdered())
            .withDefines("LOAD_WIDTH", tiling.computeLoadWidth(pipeline));
    spec.getKernel(context, "reduce_spans")
        .run(
            layout.createRange(),
            pipeline.createArguments(layout.spanLength(), partials, resultBytes));
    if (layout.spanCount() > 1) {
      spec.getKernel(context, "reduce_partials")
          .run(
              layout.createRange(1),
              pipeline.createArguments(layout.spanCount(), partials, resultBytes));
    }
  }

  private Result readResult() {
    Type<?> resultType =
        resultBytes.context().cached(List.of(Result.class, totalType), this::createResultType);
    Result result = (Result) readAs(resultType);
    Faults.throwIfFault(result.fault);
    // A record's constructor may reject the zeros that stand for no elements, so decode it last.
    return ElementTypes.isStruct(totalType) && result.count > 0
        ? new Result(readAs(totalType), result.count, Faults.NONE)
        : result;
  }

  private Object readAs(Type<?> type) {
    return resultBytes.slice(0, type.bytes()).reinterpret(type).get(0);
  }

  /** Returns an upper bound on the size of {@code partial_t} and {@code reduction_result_t}. */
  public static int computePartialBytes(ReductionPlan plan) {
    int alignment = Math.max(Long.BYTES, Integer.lowestOneBit(plan.totalType().bytes()));
    int paddingCountAndFaultBytes = 2 * Long.BYTES + Integer.BYTES;
    return (int) Sizes.roundUp(plan.accumulatorBytes() + paddingCountAndFaultBytes, alignment);
  }

  private Type<Object[]> createResultType() {
    return Type.struct(
        "reduction_result_t",
        List.of(
            ElementTypes.isStruct(totalType)
                ? new Type.Field("total", Type.UCHAR, totalType.bytes())
                : new Type.Field("total", totalType, 0),
            new Type.Field("count", Type.LONG, 0),
            new Type.Field("fault", Type.INT, 0)),
        fields -> new Result(fields[0], (Long) fields[1], (Integer) fields[2]),
        _ -> new Object[0]);
  }
}
