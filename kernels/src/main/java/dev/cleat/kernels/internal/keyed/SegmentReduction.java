package dev.cleat.kernels.internal.keyed;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.Faults;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;
import dev.cleat.kernels.internal.reduce.Reduction;
import dev.cleat.kernels.internal.reduce.ReductionPlan;

/** Launches segment_reduce.cl, which reduces each run of sorted keys with any operator. */
final class SegmentReduction {
  private static final int FAN_OUT_BITS = 5;
  private static final int FAN_OUT = 1 << FAN_OUT_BITS;

  private final ReductionPlan plan;
  private final BoundPipeline pipeline;
  private final Context context;

  private SegmentReduction(ReductionPlan plan) {
    this.plan = plan;
    this.pipeline = plan.pipeline();
    this.context = pipeline.context();
  }

  /** Returns the total of each run of the plan's second input. Call it in a scope. */
  static Buffer<?> reduceRuns(ReductionPlan plan, Buffer<?> runStarts) {
    SegmentReduction reduction = new SegmentReduction(plan);
    Buffer<?> totals = reduction.context.uninitialized(plan.totalType(), runStarts.length());
    Faults.throwIfFault(
        Faults.launchAndGetFault(
            reduction.context,
            plan.canOverflow() || plan.pipeline().signature().canFault(),
            (faultFlags, nonce) -> reduction.launchKernels(runStarts, totals, faultFlags, nonce)));
    return totals;
  }

  private void launchKernels(
      Buffer<?> runStarts, Buffer<?> totals, Buffer<?> faultFlags, long nonce) {
    long maxChunkCount = pipeline.length() / (FAN_OUT - 1) + 1;
    Buffer<?> pyramid =
        context.uninitialized(Type.UCHAR, maxChunkCount * Reduction.computePartialBytes(plan));
    int level = 0;
    long levelStart = 0;
    for (long count = pipeline.length() / FAN_OUT; count > 0; count /= FAN_OUT) {
      level++;
      SpanLayout layout = SpanLayout.ofElementwise(context, count, 1, FAN_OUT);
      launchKernel(
          "build_level",
          layout,
          layout.spanLength(),
          level,
          levelStart,
          pyramid,
          faultFlags,
          nonce);
      levelStart += count;
    }
    long runCount = runStarts.length();
    SpanLayout layout = SpanLayout.ofElementwise(context, runCount, 1, FAN_OUT);
    launchKernel(
        "reduce_runs",
        layout,
        layout.spanLength(),
        level,
        runCount,
        runStarts,
        pyramid,
        totals,
        faultFlags,
        nonce);
  }

  private void launchKernel(String kernelName, SpanLayout layout, Object... extraArguments) {
    plan.addDefines(
            KernelSpec.of(
                SegmentReduction.class, "segment_reduce.cl", pipeline.signature(), layout))
        .withDefines("FAN_OUT_BITS", FAN_OUT_BITS)
        .getKernel(context, kernelName)
        .run(layout.createRange(), pipeline.createArguments(extraArguments));
  }
}
