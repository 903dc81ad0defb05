package dev.cleat.kernels.internal.compact;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.Faults;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;
import java.util.List;

/** Launches compact.cl, which counts before it writes, so that the result has its exact size. */
public final class StreamCompaction {
  /** A GPU work-item keeps the elements of one mask in registers. */
  private static final int GPU_BUDGET_BYTES = 64;

  /** A GPU packs a mask and its rank in the tile into 32 bits. */
  private static final int MAX_GPU_MASK_BITS = 8;

  private static final int CPU_BUDGET_BYTES = 512;
  private static final int MAX_CPU_MASK_BITS = 32;

  /** A span's summary is the number of selected elements, and a fault code. */
  private static final int SUMMARY_FIELD_COUNT = 2;

  private StreamCompaction() {}

  /** Returns a new buffer with the values that pass the filters, in order. */
  public static Buffer<?> compact(BoundPipeline pipeline) {
    Context context = pipeline.context();
    int elementBytes = pipeline.signature().getBytesPerElement();
    int maskBits =
        DeviceCapabilities.of(context).prefersCpuKernels()
            ? SpanLayout.computeItemsPerThread(CPU_BUDGET_BYTES, elementBytes, MAX_CPU_MASK_BITS)
            : SpanLayout.computeItemsPerThread(GPU_BUDGET_BYTES, elementBytes, MAX_GPU_MASK_BITS);
    SpanLayout layout =
        SpanLayout.of(
            context,
            pipeline.length(),
            maskBits,
            SpanLayout.getMaxGroupSize(context),
            SpanLayout.computeGroupsPerUnit(pipeline));
    Type<?> maskType = ElementTypes.getUnsignedType(Math.max(1, maskBits / Byte.SIZE));
    KernelSpec spec =
        KernelSpec.of(StreamCompaction.class, "compact.cl", pipeline.signature(), layout)
            .withDefines("MASK_TYPE", maskType, "LOAD_WIDTH", layout.computeLoadWidth(pipeline))
            .withDefines("MAP_AFTER_FILTER", pipeline.signature().hasMapAfterFilter());
    try (Scope scope = context.scope()) {
      Buffer<?> masks = context.uninitialized(maskType, Math.ceilDiv(pipeline.length(), maskBits));
      Buffer<int[]> summaries =
          context.uninitialized(Type.UINT, SUMMARY_FIELD_COUNT * layout.spanCount());
      spec.getKernel(context, "mark_spans")
          .run(
              layout.createRange(),
              pipeline.createArguments(layout.spanLength(), masks, summaries));
      Buffer<?> result =
          context.uninitialized(pipeline.getValueType(), readSelectedCount(summaries));
      spec.getKernel(context, "compact_spans")
          .run(
              layout.createRange(),
              pipeline.createArguments(layout.spanLength(), masks, summaries, result));
      return scope.keep(result);
    }
  }

  /** Returns a new buffer with the first of each run of numbers that a sort treats as equal. */
  public static Buffer<?> removeAdjacentDuplicates(Buffer<?> numbers) {
    Type<?> type = numbers.type();
    ElementTypes.checkScalar(type, "numbers");
    String equalsPrevious =
        ElementTypes.isIntegerOrBool(type)
            ? "v == PREVIOUS"
            : "(v == PREVIOUS && signbit(v) == signbit(PREVIOUS)) || (isnan(v) && isnan(PREVIOUS))";
    String previous = ElementTypes.formatLoad(type, "a", "index - 1");
    String startsRun = "index == 0 || !(" + equalsPrevious.replace("PREVIOUS", previous) + ")";
    return compact(BoundPipeline.ofBuffers(List.of(numbers)).filterValue(startsRun, numbers));
  }

  /** Sums the counts of all spans, and throws if any span faulted. */
  private static long readSelectedCount(Buffer<int[]> summaries) {
    int[] fields = summaries.read();
    long selectedCount = 0;
    for (int i = 0; i < fields.length; i += SUMMARY_FIELD_COUNT) {
      selectedCount += fields[i];
      Faults.throwIfFault(fields[i + 1]);
    }
    return selectedCount;
  }
}
