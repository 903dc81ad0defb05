package dev.cleat.kernels.internal.map;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.BufferOperands;
import dev.cleat.kernels.internal.fusion.Faults;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;
import dev.cleat.kernels.internal.fusion.TypeConversions;
import dev.cleat.kernels.internal.reduce.ReduceOperator.BuiltIn;
import dev.cleat.kernels.internal.reduce.Reduction;

/** Launches map.cl, which writes the values of a pipeline that has no filter. */
public final class Mapping {
  private static final int REGISTER_BUDGET_BYTES = 64;
  private static final int MAX_GPU_ITEMS_PER_THREAD = 4;
  private static final int MAX_CPU_ITEMS_PER_THREAD = 16;
  private static final int MAX_RELATIVE_COST = 64;

  private Mapping() {}

  /** Returns the values in a new buffer. */
  public static Buffer<?> mapToBuffer(BoundPipeline pipeline) {
    try (Scope scope = pipeline.context().scope()) {
      Buffer<?> result =
          pipeline.context().uninitialized(pipeline.getValueType(), pipeline.length());
      writeValues(pipeline, result);
      return scope.keep(result);
    }
  }

  /** Writes to a user's buffer, which may overlap the operands, and is unchanged after a fault. */
  @SuppressWarnings({"unchecked", "try"}) // The values have the target's type. The scope frees.
  public static <A> void mapInto(BoundPipeline pipeline, Buffer<A> target) {
    BufferOperands.checkContext(pipeline.context(), target);
    if (pipeline.signature().hasFilter()) {
      throw new IllegalArgumentException(
          "Cannot write a filtered pipeline into %s, since its length is unknown until it runs."
                  .formatted(target.label())
              + " Collect it to a new buffer instead.");
    }
    if (target.length() != pipeline.length()) {
      throw new IllegalArgumentException(
          "target must have length %s, but was %s.".formatted(pipeline.length(), target.label()));
    }
    TypeConversions.checkImplicitConversion(pipeline.getValueType(), target.type());
    BoundPipeline converted = pipeline.convert(target.type());
    try (Scope scope = pipeline.context().scope()) {
      if (!BufferOperands.isAligned(target) || hasWriteHazard(converted, target)) {
        ((Buffer<A>) mapToBuffer(converted)).copyTo(target);
        return;
      }
      if (converted.signature().canFault()) {
        // A dry run throws any fault before the target is modified.
        Reduction.reduce(converted, BuiltIn.COUNT);
      }
      writeValues(converted, target);
    }
  }

  /** Writes to an aligned buffer with elements of the values' size. Call it in a scope. */
  public static void writeValues(BoundPipeline pipeline, Buffer<?> target) {
    Context context = pipeline.context();
    SpanLayout layout = createLayout(pipeline);
    Buffer.Placement output = target.placement();
    Faults.throwIfFault(
        Faults.launchAndGetFault(
            context,
            pipeline.signature().canFault(),
            (faultFlags, nonce) ->
                KernelSpec.of(Mapping.class, "map.cl", pipeline.signature(), layout)
                    .getKernel(context, "map_spans")
                    .run(
                        layout.createRange(),
                        pipeline.createArguments(
                            layout.spanLength(), output, output.offset(), faultFlags, nonce))));
  }

  /** Returns the layout for a kernel that writes one value for each element. */
  public static SpanLayout createLayout(BoundPipeline pipeline) {
    Context context = pipeline.context();
    int maxItems =
        DeviceCapabilities.of(context).prefersCpuKernels()
            ? MAX_CPU_ITEMS_PER_THREAD
            : MAX_GPU_ITEMS_PER_THREAD;
    int elementBytes = pipeline.signature().getBytesPerElement();
    return SpanLayout.ofElementwise(
        context,
        pipeline.length(),
        SpanLayout.computeItemsPerThread(REGISTER_BUDGET_BYTES, elementBytes, maxItems),
        Math.clamp(elementBytes / Long.BYTES, 1, MAX_RELATIVE_COST));
  }

  /** Whether writing one element of the target could change what another element reads. */
  private static boolean hasWriteHazard(BoundPipeline pipeline, Buffer<?> target) {
    int inputCount = pipeline.signature().inputTypes().size();
    for (int i = 0; i < pipeline.operands().size(); i++) {
      if (pipeline.operands().get(i) instanceof Buffer<?> operand
          && operand.overlaps(target)
          && !(i < inputCount && isSameByteRange(operand, target))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isSameByteRange(Buffer<?> a, Buffer<?> b) {
    return a.equals(b) || (a.bytes() == b.bytes() && sliceFirstByte(a).overlaps(sliceFirstByte(b)));
  }

  private static Buffer<byte[]> sliceFirstByte(Buffer<?> buffer) {
    return buffer.reinterpret(Type.UCHAR).slice(0, 1);
  }
}
