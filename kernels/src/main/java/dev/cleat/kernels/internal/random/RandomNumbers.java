package dev.cleat.kernels.internal.random;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.Fp64Diagnostics;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;

/** Launches random.cl, which fills a buffer from the Philox4x32-10 generator. */
public final class RandomNumbers {
  /** The output of Philox for one counter value. */
  private static final int BLOCK_BYTES = 16;

  /** The blocks that a CPU generates at once, one in each vector lane. */
  private static final int CPU_BLOCKS_PER_BATCH = 8;

  // A CPU's work for one batch, relative to mapping one number.
  private static final int UNIFORM_RELATIVE_COST = 32;
  private static final int NORMAL_RELATIVE_COST = 256;

  private RandomNumbers() {}

  /** Returns a new buffer of floats in [0, 1), or of integers over their type's range. */
  public static <A> Buffer<A> generateUniform(
      Context context, Type<A> type, long length, long seed) {
    Type<?> laneType = ElementTypes.getLaneType(type);
    if (!isFloatOrDouble(laneType) && !ElementTypes.isInteger(laneType)) {
      throw new IllegalArgumentException(
          "type must be an integer type, float or double, but was " + type + ".");
    }
    String generator = "generate_uniform_" + (isFloatOrDouble(laneType) ? laneType : "integer");
    return launchKernel(context, type, length, seed, generator, UNIFORM_RELATIVE_COST);
  }

  /** Returns a new buffer of standard normal numbers. */
  public static <A> Buffer<A> generateNormal(
      Context context, Type<A> type, long length, long seed) {
    Type<?> laneType = ElementTypes.getLaneType(type);
    if (!isFloatOrDouble(laneType)) {
      throw new IllegalArgumentException("type must be float or double, but was " + type + ".");
    }
    String generator = "generate_normal_" + laneType;
    return launchKernel(context, type, length, seed, generator, NORMAL_RELATIVE_COST);
  }

  private static boolean isFloatOrDouble(Type<?> type) {
    return type.equals(Type.FLOAT) || type.equals(Type.DOUBLE);
  }

  private static <A> Buffer<A> launchKernel(
      Context context, Type<A> type, long length, long seed, String generator, int relativeCost) {
    Fp64.checkType(context.device(), type, Fp64Diagnostics.TYPE_ADVICE);
    try (Scope scope = context.scope()) {
      Buffer<A> result = context.uninitialized(type, length);
      int blocksPerBatch =
          DeviceCapabilities.of(context).prefersCpuKernels() ? CPU_BLOCKS_PER_BATCH : 1;
      long batchCount = Math.ceilDiv(result.bytes(), (long) blocksPerBatch * BLOCK_BYTES);
      SpanLayout layout = SpanLayout.ofElementwise(context, batchCount, 1, relativeCost);
      KernelSpec.of(RandomNumbers.class, "random.cl", null, layout)
          .withDefines("GENERATE_BATCH", generator)
          .getKernel(context, "fill_random")
          .run(layout.createRange(), result, result.bytes(), layout.spanLength(), seed);
      return scope.keep(result);
    }
  }
}
