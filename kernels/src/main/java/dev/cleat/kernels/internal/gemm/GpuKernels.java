package dev.cleat.kernels.internal.gemm;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Kernel;
import dev.cleat.Source;
import dev.cleat.kernels.internal.device.KernelLaunches;

/**
 * The program with the portable GPU kernels of one element type. It holds the kernels for all
 * shapes, so that a new shape causes no build.
 */
final class GpuKernels {
  /** The work-group size of the kernels in direct_gpu.cl, which no other kernel exceeds. */
  static final int GROUP_SIZE = 256;

  /** The most work-groups of one launch. NVIDIA's global sizes have 32 bits. */
  static final long MAX_GROUP_COUNT = (1L << 31) / GROUP_SIZE;

  /** The fewest partial sums that justify a lane. */
  private static final int MIN_SUMS_PER_LANE = 4;

  private GpuKernels() {}

  static Kernel getKernel(Product product, String kernelName) {
    return getKernel(product.getContext(), product.getElementType(), kernelName);
  }

  /** Adds the consecutive copies of the result's layout in {@code partialSums}. */
  static void addPartialSums(Buffer<?> partialSums, Buffer<?> result) {
    long length = result.length();
    long splitCount = partialSums.length() / length;
    int laneCount =
        DirectGpuMultiplier.selectLaneCount(
            result.context(), length, splitCount / MIN_SUMS_PER_LANE);
    long outputsPerGroup = GROUP_SIZE / laneCount;
    for (long first = 0; first < length; first += MAX_GROUP_COUNT * outputsPerGroup) {
      long groupCount = Math.min(MAX_GROUP_COUNT, Math.ceilDiv(length - first, outputsPerGroup));
      getKernel(result.context(), ElementType.of(result.type()), "add_partial_sums")
          .run(
              KernelLaunches.createRange(groupCount, GROUP_SIZE),
              partialSums,
              result,
              first,
              length,
              splitCount,
              laneCount);
    }
  }

  static Source createSource(Device device, ElementType type) {
    Source source = type.loadSource("direct_gpu.cl").define("GROUP_SIZE", GROUP_SIZE);
    for (TiledGpuMultiplier shape : TiledGpuMultiplier.listShapes(device)) {
      source = shape.addKernel(source);
    }
    return source;
  }

  private static Kernel getKernel(Context context, ElementType type, String kernelName) {
    return KernelLaunches.getKernel(
        context, type, () -> createSource(context.device(), type), kernelName);
  }
}
