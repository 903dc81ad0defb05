package dev.cleat.kernels.internal.reduce;

import dev.cleat.Type;
import dev.cleat.array.Fn;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.reduce.ReduceOperator.BuiltIn;
import dev.cleat.kernels.internal.reduce.ReduceOperator.Custom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The accumulator of reducers.h that implements an operator for one pipeline.
 *
 * @param pipeline the input, which for a custom operator ends in its function
 * @param totalType the type of a reduction's result
 * @param isOrdered whether elements must be combined in order, since the operator may not commute
 * @param canOverflow whether the result may not fit in {@code totalType}
 * @param accumulatorBytes an upper bound on {@code sizeof(acc_t)}
 * @param defines the macros that select and configure the accumulator
 */
public record ReductionPlan(
    BoundPipeline pipeline,
    Type<?> totalType,
    boolean isOrdered,
    boolean canOverflow,
    int accumulatorBytes,
    List<Object> defines) {
  /** Up to this length, a sum of 32-bit integers fits in a long, and an index fits in 32 bits. */
  private static final long MAX_NARROW_LENGTH = 1L << 31;

  /** A GPU keeps at least three elements in local memory. */
  private static final int MAX_ELEMENT_BYTES = 8 << 10;

  /** The size of an accumulator with one 64-bit field. */
  private static final int SINGLE_BYTES = 8;

  /** The size of an accumulator with two 64-bit fields. */
  private static final int PAIR_BYTES = 16;

  /** Selects the accumulator for an operator, and rejects a value type that it cannot take. */
  public static ReductionPlan of(BoundPipeline pipeline, ReduceOperator operator) {
    return operator instanceof Custom custom
        ? planCustom(pipeline, custom.function())
        : planBuiltIn(pipeline, (BuiltIn) operator);
  }

  /** Plans a sum in the integers' own width. It may wrap around, which only a scan can detect. */
  public static ReductionPlan ofWrappingSum(BoundPipeline pipeline) {
    int valueBytes = pipeline.getValueType().bytes();
    return planCommutative(
        pipeline, "REDUCE_PLAIN_SUM", ElementTypes.getUnsignedType(valueBytes), true, valueBytes);
  }

  /** Returns the same plan for the first {@code prefixLength} elements. */
  public ReductionPlan withLength(long prefixLength) {
    return new ReductionPlan(
        pipeline.withLength(prefixLength),
        totalType,
        isOrdered,
        canOverflow,
        accumulatorBytes,
        defines);
  }

  /** Adds the macros that reducers.h and span_loop.h need. */
  public KernelSpec addDefines(KernelSpec spec) {
    return spec.withDefines(defines).withDefines("TOTAL_TYPE", totalType, "IN_ORDER", isOrdered);
  }

  private static ReductionPlan planCustom(BoundPipeline pipeline, Fn function) {
    BoundPipeline combined = pipeline.combine(function);
    Type<?> type = ElementTypes.getComputeType(combined.getValueType());
    if (type.bytes() > MAX_ELEMENT_BYTES) {
      throw new IllegalArgumentException(
          "The elements of a reducer must have at most %s bytes, but %s has %s."
              .formatted(MAX_ELEMENT_BYTES, type, type.bytes()));
    }
    // The accumulator is a value, followed by presence flags up to the value's alignment.
    int maxAlignment = Integer.lowestOneBit(type.bytes());
    int paddedBytes = type.bytes() + Math.max(Integer.BYTES, maxAlignment);
    Type<?> flagType = ElementTypes.getUnsignedType(Math.min(Integer.BYTES, maxAlignment));
    return new ReductionPlan(
        combined,
        type,
        true,
        false,
        (int) Sizes.roundUp(paddedBytes, Integer.BYTES),
        List.of("REDUCER", "REDUCE_CUSTOM", "FLAG_TYPE", flagType));
  }

  private static ReductionPlan planBuiltIn(BoundPipeline pipeline, BuiltIn operator) {
    if (operator == BuiltIn.COUNT) {
      return planCommutative(pipeline, "REDUCE_COUNT", Type.LONG, false, 1);
    }
    Type<?> type = ElementTypes.getComputeType(pipeline.getValueType());
    ElementTypes.checkScalar(type, operator.inputDescription);
    if (operator == BuiltIn.SUM || operator == BuiltIn.PRODUCT) {
      return ElementTypes.isIntegerOrBool(type)
          ? planIntegerArithmetic(pipeline, operator, type)
          : planFloatArithmetic(pipeline, operator, type);
    }
    if (operator == BuiltIn.GCD || operator == BuiltIn.LCM) {
      ElementTypes.checkInteger(type, operator.inputDescription);
      Type<?> totalType = ElementTypes.widenTo64Bits(type);
      return operator == BuiltIn.GCD
          ? planCommutative(pipeline, "REDUCE_GCD", totalType, true, SINGLE_BYTES)
          : planCommutative(pipeline, "REDUCE_LCM", totalType, true, PAIR_BYTES);
    }
    return planExtremum(pipeline, operator, type);
  }

  private static ReductionPlan planIntegerArithmetic(
      BoundPipeline pipeline, BuiltIn operator, Type<?> type) {
    if (operator == BuiltIn.SUM && isNarrow(pipeline, type)) {
      return planCommutative(pipeline, "REDUCE_PLAIN_SUM", Type.LONG, false, SINGLE_BYTES);
    }
    String reducer = operator == BuiltIn.SUM ? "REDUCE_128_BIT_SUM" : "REDUCE_CHECKED_PRODUCT";
    return planCommutative(pipeline, reducer, ElementTypes.widenTo64Bits(type), true, PAIR_BYTES);
  }

  private static ReductionPlan planFloatArithmetic(
      BoundPipeline pipeline, BuiltIn operator, Type<?> type) {
    Type<?> totalType = DeviceCapabilities.of(pipeline.context()).usesFp64() ? Type.DOUBLE : type;
    if (operator == BuiltIn.PRODUCT) {
      return planCommutative(pipeline, "REDUCE_SCALED_PRODUCT", totalType, false, PAIR_BYTES);
    }
    return totalType.equals(type)
        ? planCommutative(pipeline, "REDUCE_COMPENSATED_SUM", totalType, false, PAIR_BYTES)
        : planCommutative(pipeline, "REDUCE_PLAIN_SUM", totalType, false, SINGLE_BYTES);
  }

  private static ReductionPlan planExtremum(
      BoundPipeline pipeline, BuiltIn operator, Type<?> type) {
    boolean returnsValue = operator == BuiltIn.MIN || operator == BuiltIn.MAX;
    List<Object> defines = new ArrayList<>(ElementTypes.createTotalOrderDefines(type));
    Collections.addAll(
        defines, "REDUCER", returnsValue ? "REDUCE_EXTREMUM" : "REDUCE_ARG_EXTREMUM");
    Collections.addAll(defines, "FIND_MAX", operator == BuiltIn.MAX || operator == BuiltIn.ARG_MAX);
    Collections.addAll(defines, "PACK_INDEX", isNarrow(pipeline, type));
    return returnsValue
        ? new ReductionPlan(pipeline, type, false, false, SINGLE_BYTES, defines)
        : new ReductionPlan(pipeline, Type.LONG, false, false, PAIR_BYTES, defines);
  }

  /** Whether both the values and their indices fit in 32 bits. */
  private static boolean isNarrow(BoundPipeline pipeline, Type<?> type) {
    return type.bytes() < Long.BYTES && pipeline.length() <= MAX_NARROW_LENGTH;
  }

  private static ReductionPlan planCommutative(
      BoundPipeline pipeline,
      String reducer,
      Type<?> totalType,
      boolean canOverflow,
      int accumulatorBytes) {
    return new ReductionPlan(
        pipeline, totalType, false, canOverflow, accumulatorBytes, List.of("REDUCER", reducer));
  }
}
