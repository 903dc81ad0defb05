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

/** Launches key_tables.cl, which reduces by dense keys with any operator on a CPU. */
final class KeyTables {
  /** A table of this many keys costs less than the launches of a sort. */
  private static final int MIN_KEY_LIMIT = 1 << 12;

  private KeyTables() {}

  /** Returns the most keys for which the tables are not much larger than the input. */
  static long getMaxKeyCount(ReductionPlan plan) {
    long tableBytes = plan.pipeline().context().device().maxAllocation() / 2;
    return Math.min(
        Math.max(MIN_KEY_LIMIT, plan.pipeline().length()),
        tableBytes / Reduction.computePartialBytes(plan));
  }

  /** Reduces the plan's values by its second input. Call it in a scope. */
  static DenseTotals reduce(ReductionPlan plan, KeyRange range) {
    BoundPipeline pipeline = plan.pipeline();
    Context context = pipeline.context();
    long keyCount = range.keyCount();
    long maxTableCount =
        Math.clamp(getMaxKeyCount(plan) / keyCount, 1, (int) context.device().computeUnits());
    SpanLayout layout =
        SpanLayout.ofElementwise(context, pipeline.length(), 1, 1)
            .withMaxSpanCount(maxTableCount, pipeline.length());
    SpanLayout keyLayout = SpanLayout.ofElementwise(context, keyCount, 1, 1);
    KernelSpec spec =
        plan.addDefines(
            KernelSpec.of(KeyTables.class, "key_tables.cl", pipeline.signature(), layout));
    Buffer<?> tables =
        context.buffer(
            Type.UCHAR, layout.spanCount() * keyCount * Reduction.computePartialBytes(plan));
    Buffer<?> totals = context.uninitialized(plan.totalType(), keyCount);
    Buffer<byte[]> presence = context.uninitialized(Type.UCHAR, keyCount);
    int fault =
        Faults.launchAndGetFault(
            context,
            plan.canOverflow() || pipeline.signature().canFault(),
            (faultFlags, nonce) -> {
              spec.getKernel(context, "fill_tables")
                  .run(
                      layout.createRange(),
                      pipeline.createArguments(
                          layout.spanLength(),
                          range.minKey(),
                          keyCount,
                          tables,
                          faultFlags,
                          nonce));
              spec.getKernel(context, "combine_tables")
                  .run(
                      keyLayout.createRange(),
                      pipeline.createArguments(
                          keyLayout.spanLength(),
                          layout.spanCount(),
                          keyCount,
                          tables,
                          totals,
                          presence,
                          faultFlags,
                          nonce));
            });
    Faults.throwIfFault(fault);
    return new DenseTotals(totals, presence);
  }
}
