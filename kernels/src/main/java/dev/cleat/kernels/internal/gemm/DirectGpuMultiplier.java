package dev.cleat.kernels.internal.gemm;

import static dev.cleat.kernels.internal.gemm.GpuKernels.GROUP_SIZE;
import static dev.cleat.kernels.internal.gemm.GpuKernels.MAX_GROUP_COUNT;

import dev.cleat.Context;
import dev.cleat.kernels.internal.device.KernelLaunches;

/** Launches direct_gpu.cl, which computes thin and tiny products as independent dot products. */
final class DirectGpuMultiplier implements Multiplier {
  static final DirectGpuMultiplier INSTANCE = new DirectGpuMultiplier();

  /** The number of columns that {@code multiply_direct_4} computes in each work-item. */
  static final int WIDE_COLUMN_COUNT = 4;

  /** The number of work-items that fill a compute unit. */
  private static final int ITEMS_PER_UNIT = 2048;

  /** The number of adjacent work-items whose loads a GPU coalesces. */
  private static final int COALESCED_ITEMS = 32;

  private static final int MIN_DEPTH_PER_LANE = 8;

  /** The depth for each lane from which a split repays the launch that adds the partial sums. */
  private static final int MIN_SPLIT_DEPTH_PER_LANE = 32;

  private DirectGpuMultiplier() {}

  /** Returns the power of two, at most {@code maxLaneCount}, of lanes that fills the device. */
  static int selectLaneCount(Context context, long outputCount, long maxLaneCount) {
    return roundLaneCount(Math.min(countResidentItems(context) / outputCount, maxLaneCount));
  }

  @Override
  public long suggestSplitCount(Product original) {
    Product product = original.orientAsTall();
    long laneCount = selectLaneCount(product);
    return Math.min(
        countResidentItems(product.getContext()) / (countOutputs(product) * laneCount),
        product.k() / (laneCount * MIN_SPLIT_DEPTH_PER_LANE));
  }

  @Override
  public void multiply(Product original) {
    Product product = original.orientAsTall();
    int laneCount = selectLaneCount(product);
    long outputCount = countOutputs(product);
    long outputsPerGroup = GROUP_SIZE / laneCount;
    String kernelName = product.n() == 1 ? "multiply_direct_1" : "multiply_direct_4";
    for (long first = 0; first < outputCount; first += MAX_GROUP_COUNT * outputsPerGroup) {
      long groupCount =
          Math.min(MAX_GROUP_COUNT, Math.ceilDiv(outputCount - first, outputsPerGroup));
      GpuKernels.getKernel(product, kernelName)
          .run(
              KernelLaunches.createRange(groupCount, GROUP_SIZE),
              product.createArguments(
                  first, outputCount, laneCount, product.a().isRowMajor() ? 1 : 0));
    }
  }

  private static long countOutputs(Product product) {
    return product.countTasks() * product.m() * Math.ceilDiv(product.n(), WIDE_COLUMN_COUNT);
  }

  /** Adjacent work-items read adjacent elements of a: as lanes of a row, or as different rows. */
  private static int selectLaneCount(Product product) {
    long laneCount = countResidentItems(product.getContext()) / countOutputs(product);
    laneCount =
        product.a().isRowMajor()
            ? Math.max(laneCount, COALESCED_ITEMS)
            : Math.min(laneCount, GROUP_SIZE / Math.min(product.m(), COALESCED_ITEMS));
    return roundLaneCount(Math.min(laneCount, product.splitDepth() / MIN_DEPTH_PER_LANE));
  }

  private static int roundLaneCount(long laneCount) {
    return Integer.highestOneBit(Math.clamp(laneCount, 1, GROUP_SIZE));
  }

  private static long countResidentItems(Context context) {
    return context.device().computeUnits() * ITEMS_PER_UNIT;
  }
}
