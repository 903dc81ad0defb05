package dev.cleat.kernels.internal.gemm;

import dev.cleat.Source;
import dev.cleat.kernels.internal.device.KernelLaunches;
import dev.cleat.kernels.internal.gemm.Product.Axis;

/** Launches hopper_half_direct.cl, which multiplies aligned halves without packing them. */
final class HopperDirectMultiplier implements GpuTileMultiplier {
  static final HopperDirectMultiplier INSTANCE = new HopperDirectMultiplier();

  private static final String FILE_NAME = "hopper_half_direct.cl";

  /** The multiplier whose tiles this one shares. */
  private static final HopperMultiplier PACKING = HopperMultiplier.HALF;

  /** Two consumer warpgroups and the producer warpgroup. */
  private static final int GROUP_SIZE = 384;

  /** The number of halves in one copy. */
  private static final int ALIGNMENT = 8;

  /** Keeps the kernel's sizes and tile indices within 32 bits. */
  private static final long MAX_COUNT = 1L << 30;

  private HopperDirectMultiplier() {}

  /** Whether the kernel can read the operands of a product of halves. */
  static boolean isApplicable(Product product) {
    boolean isAligned = isAligned(product.a()) && isAligned(product.b());
    for (Axis axis : product.batchAxes()) {
      isAligned &= axis.aStride() % ALIGNMENT == 0 && axis.bStride() % ALIGNMENT == 0;
    }
    return isAligned
        && Math.max(product.m(), product.n()) <= MAX_COUNT
        && PACKING.countTiles(product.withSplitCount(1)) <= MAX_COUNT;
  }

  static Source createSource() {
    return PACKING.createSource(FILE_NAME, GROUP_SIZE);
  }

  @Override
  public long suggestSplitCount(Product product) {
    return PACKING.suggestSplitCount(product);
  }

  @Override
  public double estimateNanos(Product product) {
    return PACKING.estimateTileNanos(product);
  }

  @Override
  public void multiply(Product product) {
    long groupCount = Math.min(PACKING.countTiles(product), product.countComputeUnits());
    KernelLaunches.getKernel(
            product.getContext(), FILE_NAME, HopperDirectMultiplier::createSource, "multiply")
        .run(
            KernelLaunches.createRange(groupCount, GROUP_SIZE),
            product.createArguments(0L, product.countTasks()));
  }

  private static boolean isAligned(Matrix matrix) {
    return matrix.offset() % ALIGNMENT == 0
        && ((matrix.columnStride() == 1 && matrix.rowStride() % ALIGNMENT == 0)
            || (matrix.rowStride() == 1 && matrix.columnStride() % ALIGNMENT == 0));
  }
}
