package dev.cleat.kernels.internal.scatter;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.array.Fn;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.BufferOperands;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.Faults;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;
import dev.cleat.kernels.internal.fusion.StepChecks;
import dev.cleat.kernels.internal.gather.Gather;
import dev.cleat.kernels.internal.gather.IndexBounds;
import dev.cleat.kernels.internal.map.Mapping;
import dev.cleat.kernels.internal.sort.SortBuffers;
import dev.cleat.kernels.internal.sort.Sorting;
import java.util.List;

/** Launches scatter.cl twice: to find invalid and duplicate indices, and then to write. */
public final class Scatter {
  /** Whether an element of sorted pairs is the last with its index. */
  private static final String IS_LAST_OF_RUN =
      "(v, key, keys, n) -> index + 1 == n || keys[index + 1] != key";

  private Scatter() {}

  /** Sets {@code target[indices[i]]} to {@code values[i]}, with the result of a sequential loop. */
  @SuppressWarnings("try") // The scope closes the temporaries.
  public static <A> void scatter(Buffer<A> values, Buffer<?> indices, Buffer<A> target) {
    checkOperands(values, indices, target);
    Context context = target.context();
    try (Scope scope = context.scope()) {
      Buffer<?> stableValues =
          Gather.reinterpretForCopying(values.overlaps(target) ? values.copy() : values);
      Buffer<?> stableIndices = indices.overlaps(target) ? indices.copy() : indices;
      BoundPipeline writes = BoundPipeline.ofBuffers(List.of(stableValues, stableIndices));
      Buffer<int[]> seenBitmap =
          context.buffer(Type.UINT, Math.ceilDiv(target.length(), Integer.SIZE));
      int fault = launchKernel(writes, true, seenBitmap, target.length());
      if (fault == Faults.INDEX_OUT_OF_BOUNDS) {
        throw IndexBounds.createError(
            BoundPipeline.ofBuffers(List.of(stableIndices)), target.length(), target.label());
      }
      if (fault != Faults.NONE) {
        writes = keepLastWrites(stableValues, stableIndices);
      }
      Buffer<A> alignedTarget = BufferOperands.isAligned(target) ? target : target.copy();
      launchKernel(writes, false, alignedTarget, target.length());
      if (!alignedTarget.equals(target)) {
        alignedTarget.copyTo(target);
      }
    }
  }

  /** Throws unless the indices are integers, and the values suit the target. */
  public static void checkOperands(Buffer<?> values, Buffer<?> indices, Buffer<?> target) {
    ElementTypes.checkInteger(indices.type(), "indices");
    BufferOperands.checkContext(target.context(), values);
    if (!values.type().equals(target.type())) {
      throw new IllegalArgumentException(
          "values must have the element type of the target, %s, but was %s."
              .formatted(target.label(), values.label()));
    }
  }

  /** Resolves duplicate indices. After a stable sort, the last value of an index ends its run. */
  private static BoundPipeline keepLastWrites(Buffer<?> values, Buffer<?> indices) {
    SortBuffers sorted = Sorting.sortByKey(indices, values);
    return BoundPipeline.ofBuffers(List.of(sorted.payload(), sorted.keys()))
        .filter(
            StepChecks.markTrusted(
                Fn.of(Type.INT, IS_LAST_OF_RUN, sorted.keys(), indices.length())));
  }

  /**
   * Launches the kernel, and returns its fault code.
   *
   * @param output the bitmap of seen indices if {@code checkOnly}, and else the target
   */
  private static int launchKernel(
      BoundPipeline writes, boolean checkOnly, Buffer<?> output, long targetLength) {
    SpanLayout layout = Mapping.createLayout(writes);
    KernelSpec spec =
        KernelSpec.of(Scatter.class, "scatter.cl", writes.signature(), layout)
            .withDefines("CHECK_ONLY", checkOnly);
    Buffer.Placement placement = output.placement();
    return Faults.launchAndGetFault(
        writes.context(),
        checkOnly,
        (faultFlags, nonce) ->
            spec.getKernel(writes.context(), "scatter_spans")
                .run(
                    layout.createRange(),
                    writes.createArguments(
                        layout.spanLength(),
                        placement,
                        placement.offset(),
                        targetLength,
                        faultFlags,
                        nonce)));
  }
}
