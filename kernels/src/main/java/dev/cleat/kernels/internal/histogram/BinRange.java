package dev.cleat.kernels.internal.histogram;

import dev.cleat.Device;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;

/**
 * Equal-width bins from {@code low} to {@code high}, as bin_index.h takes them.
 *
 * @param scale the bins per unit of value, which is the reciprocal of {@code binWidth}
 * @param edgeTolerance the distance from an edge, in bins, within which rounding can change the bin
 * @param edgeBytes the size of the floating-point type to which edges are rounded, or 0 for none
 */
record BinRange(
    double low, double high, double binWidth, double scale, double edgeTolerance, int edgeBytes) {
  /** For values that are bin indices already. */
  static final BinRange NONE = new BinRange(0, 0, 0, 0, 0, 0);

  private static final double MIN_NORMAL_HALF = 0x1p-14;

  /** Checks the range, and derives the kernel's parameters for the pipeline's values. */
  static BinRange of(BoundPipeline pipeline, long binCount, double low, double high) {
    Type<?> computeType = DeviceCapabilities.of(pipeline.context()).getWidestFloatType();
    double maxFinite = computeType.equals(Type.DOUBLE) ? Double.MAX_VALUE : Float.MAX_VALUE;
    double scale = binCount / (high - low);
    if (!(high > low && Math.max((high - low) * binCount, scale) <= maxFinite)) {
      throw new IllegalArgumentException(
          "low and high must span a finite range with low < high, but were %s and %s."
              .formatted(low, high));
    }
    Type<?> type = pipeline.getValueType();
    checkIntegersAreExact(pipeline.context().device(), type, low, high);
    // Subnormal edges have the same absolute rounding error as the smallest normal number.
    double minNormal =
        type.equals(Type.HALF) ? MIN_NORMAL_HALF : type.equals(Type.FLOAT) ? Float.MIN_NORMAL : 0;
    double maxMagnitude = Math.max(minNormal, Math.max(Math.abs(low), Math.abs(high)));
    return new BinRange(
        low,
        high,
        (high - low) / binCount,
        scale,
        Math.min(1, maxMagnitude * getRelativeError(type, computeType) * scale),
        ElementTypes.isFloatingPoint(type) ? type.bytes() : 0);
  }

  boolean isPresent() {
    return high > low;
  }

  /** Returns a bound on the relative error of rounding an edge and computing a bin position. */
  private static double getRelativeError(Type<?> valueType, Type<?> computeType) {
    if (valueType.equals(Type.HALF)) {
      return 0x1p-9;
    }
    if (computeType.equals(Type.FLOAT)) {
      return 0x1p-20;
    }
    return valueType.equals(Type.FLOAT) ? 0x1p-23 : 0x1p-48;
  }

  /** Throws if the device would have to round integers within the range to float. */
  private static void checkIntegersAreExact(Device device, Type<?> type, double low, double high) {
    if (!Fp64.isSupported(device)
        && ElementTypes.isInteger(type)
        && type.bytes() >= Integer.BYTES
        && Math.max(-low, high) >= ElementTypes.MAX_EXACT_FLOAT) {
      throw Fp64.createError(
          device,
          "a histogram of " + type + " from " + low + " to " + high,
          "Subtract an offset from the integers, or convert them to float, which keeps 24 bits.");
    }
  }
}
