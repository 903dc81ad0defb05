package dev.cleat.kernels.internal.gemm;

import dev.cleat.Context;
import dev.cleat.kernels.internal.device.AssemblyVariants;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import java.util.List;

/** Selects the multiplier for a product from its shape and its device. */
final class MultiplierSelector {
  /** The system property that names the inline-assembly variants that new contexts must not use. */
  private static final String SKIP_PROPERTY = "cleat.matmul.skip";

  private static final String HOPPER_VARIANT_NAME = "WGMMA";
  private static final String LOGGER_NAME = "dev.cleat.tensor";

  /** A result with no longer side than this would leave most of any tile empty. */
  private static final int MAX_TINY_SIDE = 8;

  /** Below this depth, a float sum has less rounding error than the split into halves. */
  private static final int MIN_SPLIT_PRECISION_DEPTH = 256;

  /** If both sides of the result are longer, packing halves costs less than it gains. */
  private static final int MAX_UNPACKED_SIDE = 1024;

  private MultiplierSelector() {}

  static Multiplier selectFastest(Product product) {
    if (DeviceCapabilities.of(product.getContext()).prefersCpuKernels()) {
      return Math.min(product.m(), product.n()) <= DirectCpuMultiplier.STRIP_COLUMNS
          ? DirectCpuMultiplier.INSTANCE
          : PackedCpuMultiplier.INSTANCE;
    }
    if (Math.min(product.m(), product.n()) <= DirectGpuMultiplier.WIDE_COLUMN_COUNT
        || Math.max(product.m(), product.n()) <= MAX_TINY_SIDE) {
      return DirectGpuMultiplier.INSTANCE;
    }
    GpuTileMultiplier fastest = TiledGpuMultiplier.MEDIUM;
    double minNanos = Double.POSITIVE_INFINITY;
    for (TiledGpuMultiplier shape : TiledGpuMultiplier.listShapes(product.getContext().device())) {
      double nanos = estimateNanos(shape, product);
      if (nanos < minNanos) {
        fastest = shape;
        minNanos = nanos;
      }
    }
    // The estimate is compared first, because isUsable may have to build a kernel.
    for (GpuTileMultiplier hopper : listHopperMultipliers(product)) {
      if (estimateNanos(hopper, product) < minNanos && isUsable(product, hopper)) {
        return hopper;
      }
    }
    return fastest;
  }

  /** Adds to a multiplier's estimate the time to write and add its partial sums. */
  private static double estimateNanos(GpuTileMultiplier multiplier, Product unsplit) {
    Product product = unsplit.withSplitCount(multiplier.suggestSplitCount(unsplit));
    double nanos = multiplier.estimateNanos(product);
    if (product.countSplits() == 1) {
      return nanos;
    }
    double partialSumBytes =
        (double) product.countTiles(1, 1) * product.getElementType().getSumType().bytes();
    double bytesPerNano = GpuTileMultiplier.BYTES_PER_NANO * (double) product.countComputeUnits();
    return nanos + GpuTileMultiplier.LAUNCH_NANOS + partialSumBytes / bytesPerNano;
  }

  /** Lists the tensor core multipliers that can compute the product, in order of preference. */
  private static List<GpuTileMultiplier> listHopperMultipliers(Product product) {
    if (!DeviceCapabilities.of(product.getContext()).hasWgmma()) {
      return List.of();
    }
    return switch (product.getElementType()) {
      case HALF ->
          Math.min(product.m(), product.n()) <= MAX_UNPACKED_SIDE
                  && HopperDirectMultiplier.isApplicable(product)
              ? List.of(HopperDirectMultiplier.INSTANCE, HopperMultiplier.HALF)
              : List.of(HopperMultiplier.HALF);
      case FLOAT ->
          product.k() >= MIN_SPLIT_PRECISION_DEPTH ? List.of(HopperMultiplier.FLOAT) : List.of();
      case DOUBLE -> List.of(HopperMultiplier.DOUBLE);
      case INT8, INT16, INT32, INT64 -> List.of();
    };
  }

  private static boolean isUsable(Product product, Multiplier multiplier) {
    Context context = product.getContext();
    ElementType type = product.getElementType();
    return context.cached(
        multiplier,
        () ->
            !AssemblyVariants.isSkipped(SKIP_PROPERTY, HOPPER_VARIANT_NAME)
                && AssemblyVariants.runSelfTest(
                    context,
                    LOGGER_NAME,
                    HOPPER_VARIANT_NAME + " for " + type.getStorageType(),
                    () -> KernelSelfTest.isCorrect(context, type, multiplier)));
  }
}
