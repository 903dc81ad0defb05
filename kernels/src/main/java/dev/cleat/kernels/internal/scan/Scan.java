package dev.cleat.kernels.internal.scan;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Kernel;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.compact.StreamCompaction;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.Faults;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;
import dev.cleat.kernels.internal.fusion.TypeConversions;
import dev.cleat.kernels.internal.reduce.ReduceOperator;
import dev.cleat.kernels.internal.reduce.ReduceOperator.BuiltIn;
import dev.cleat.kernels.internal.reduce.ReductionPlan;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Selects the types of a prefix scan, and launches scan.cl. */
public final class Scan {
  private Scan() {}

  /**
   * Scans a pipeline into a new buffer.
   *
   * @param initialValue the first result of an exclusive scan, or null for an inclusive scan
   * @param requestedType the type of the result, or null for the operator's default
   */
  public static Buffer<?> scan(
      BoundPipeline pipeline,
      ReduceOperator operator,
      @Nullable Object initialValue,
      @Nullable Type<?> requestedType) {
    try (Scope scope = pipeline.context().scope()) {
      BoundPipeline unfiltered =
          pipeline.signature().hasFilter()
              ? BoundPipeline.ofBuffers(List.of(StreamCompaction.compact(pipeline)))
              : pipeline;
      BoundPipeline input = widenForInitialValue(unfiltered, operator, initialValue, requestedType);
      Type<?> valueType = input.getValueType();
      // An accumulator that is wider than the result would halve the lanes of a CPU's vectors.
      boolean usesWrappingSum =
          operator == BuiltIn.SUM
              && DeviceCapabilities.of(input.context()).prefersCpuKernels()
              && List.of(Type.INT, Type.LONG).contains(valueType)
              && valueType.equals(Objects.requireNonNullElse(requestedType, Type.LONG));
      return scope.keep(
          usesWrappingSum
              ? launchScan(ReductionPlan.ofWrappingSum(input), true, initialValue, valueType)
              : launchScan(ReductionPlan.of(input, operator), false, initialValue, requestedType));
    }
  }

  private static Buffer<?> launchScan(
      ReductionPlan plan,
      boolean usesWrappingSum,
      @Nullable Object initialValue,
      @Nullable Type<?> requestedType) {
    BoundPipeline pipeline = plan.pipeline();
    Context context = pipeline.context();
    Type<?> valueType = pipeline.getValueType();
    // Floats are accumulated in a wider type for accuracy, and by default stored in their own.
    boolean roundsToValueType =
        requestedType == null
            && ElementTypes.isFloatingPoint(
                ElementTypes.getLaneType(ElementTypes.getComputeType(valueType)));
    Type<?> resultType =
        Objects.requireNonNullElse(requestedType, roundsToValueType ? valueType : plan.totalType());
    TypeConversions.checkImplicitConversion(
        ElementTypes.isBool(resultType) ? plan.totalType() : valueType, resultType);
    String totalToResult =
        (roundsToValueType || usesWrappingSum)
            ? "total"
            : TypeConversions.formatConversion(plan.totalType(), resultType, "total");
    Buffer<?> result = context.uninitialized(resultType, pipeline.length());
    // An inclusive scan never reads this argument, so any buffer serves.
    Buffer<?> initial =
        initialValue == null
            ? result
            : uploadInitialValue(
                context, usesWrappingSum ? resultType : plan.totalType(), initialValue);

    Type<?> resultComputeType = ElementTypes.getComputeType(resultType);
    int elementBytes =
        Math.max(pipeline.signature().getBytesPerElement(), resultComputeType.bytes());
    ScanStrategy strategy = ScanStrategy.prepare(plan, elementBytes, result);
    SpanLayout layout = strategy.layout();
    Kernel kernel =
        plan.addDefines(KernelSpec.of(Scan.class, "scan.cl", pipeline.signature(), layout))
            .withDefines("USE_LOOK_BACK", strategy.usesLookBack(), "WRAPPING_SUM", usesWrappingSum)
            .withDefines("EXCLUSIVE", initialValue != null, "TOTAL_TO_RESULT", totalToResult)
            .withDefines(
                "RESULT_TYPE",
                resultComputeType,
                "RESULT_STORAGE_TYPE",
                ElementTypes.getStorageName(resultType))
            .withDefines("STORE_RESULT(v, i, to)", ElementTypes.formatStore(resultType))
            .getKernel(context, "scan_spans");
    boolean canFault =
        pipeline.signature().canFault() || plan.canOverflow() || totalToResult.contains("fault");
    Faults.throwIfFault(
        Faults.launchAndGetFault(
            context,
            canFault,
            (faultFlags, nonce) ->
                kernel.run(
                    layout.createRange(),
                    pipeline.createArguments(
                        layout.spanLength(),
                        strategy.prefixState(),
                        strategy.partialsPerSpan(),
                        initial,
                        result,
                        faultFlags,
                        nonce))));
    return result;
  }

  /** Converts the values to 64 bits if their own accumulator cannot take the initial value. */
  private static BoundPipeline widenForInitialValue(
      BoundPipeline pipeline,
      ReduceOperator operator,
      @Nullable Object initialValue,
      @Nullable Type<?> requestedType) {
    if (!(initialValue instanceof Number number)) {
      return pipeline;
    }
    Type<?> valueType = pipeline.getValueType();
    // From a large initial value even narrow integers can overflow, so they need the 128-bit sum.
    if (operator == BuiltIn.SUM
        && ElementTypes.isIntegerOrBool(valueType)
        && Math.abs(number.doubleValue()) > Integer.MAX_VALUE) {
      return pipeline.convert(ElementTypes.widenTo64Bits(valueType));
    }
    boolean allowsDoubles = requestedType == null || requestedType.equals(Type.DOUBLE);
    if (!allowsDoubles || !wouldRoundInteger(valueType, number)) {
      return pipeline;
    }
    Device device = pipeline.context().device();
    if (!Fp64.isSupported(device)) {
      throw Fp64.createError(
          device,
          "a scan of " + valueType + " from the integer " + number,
          "Pass the initial value as a float, which rounds it.");
    }
    return pipeline.convert(Type.DOUBLE);
  }

  /** Whether the type is float or half, and the number is an integer beyond its exact range. */
  private static boolean wouldRoundInteger(Type<?> type, Number number) {
    return ElementTypes.getComputeType(type).equals(Type.FLOAT)
        && !(number instanceof Float || number instanceof Double)
        && Math.abs(number.doubleValue())
            > (ElementTypes.isHalf(type)
                ? ElementTypes.MAX_EXACT_HALF
                : ElementTypes.MAX_EXACT_FLOAT);
  }

  private static Buffer<?> uploadInitialValue(Context context, Type<?> type, Object initialValue) {
    try {
      return context.uninitialized(type, 1).fill(initialValue);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The initial value of the scan must be representable as %s, but was %s."
              .formatted(type, initialValue),
          e);
    }
  }
}
