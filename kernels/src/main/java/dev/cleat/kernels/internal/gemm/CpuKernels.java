package dev.cleat.kernels.internal.gemm;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Source;
import dev.cleat.kernels.internal.device.KernelLaunches;
import java.util.List;

/** The program with the CPU kernels of one element type, and what their launches share. */
final class CpuKernels {
  /** The fewest multiply-adds that repay the waking of another thread. */
  private static final double MIN_WORK_PER_THREAD = 1 << 17;

  private CpuKernels() {}

  static Kernel getKernel(Product product, String kernelName) {
    return getKernel(product.getContext(), product.getElementType(), kernelName);
  }

  /** Returns the number of threads that the product can keep busy. */
  static long countThreads(Product product) {
    return countThreads(product.getContext(), product.countMultiplyAdds());
  }

  /** Adds the consecutive copies of the result's layout in {@code partialSums}. */
  static void addPartialSums(Buffer<?> partialSums, Buffer<?> result) {
    Context context = result.context();
    getKernel(context, ElementType.of(result.type()), "add_partial_sums")
        .run(
            KernelLaunches.createRange(countThreads(context, (double) partialSums.length()), 1),
            partialSums,
            result,
            result.length(),
            partialSums.length() / result.length());
  }

  static Source createSource(ElementType type) {
    return type.loadSource("cpu.cl")
        .define("STRIP_ROWS", DirectCpuMultiplier.MAX_STRIP_ROWS)
        .define("MICRO_ROWS", PackedCpuMultiplier.MICRO_ROWS)
        .define("BLOCK_ROWS", PackedCpuMultiplier.BLOCK_ROWS)
        .define("BLOCK_DEPTH", PackedCpuMultiplier.BLOCK_DEPTH)
        .define("A_PITCH", PackedCpuMultiplier.A_PITCH);
  }

  private static long countThreads(Context context, double work) {
    return Math.clamp((long) (work / MIN_WORK_PER_THREAD), 1, context.device().computeUnits());
  }

  private static Kernel getKernel(Context context, ElementType type, String kernelName) {
    return KernelLaunches.getKernel(
        context, List.of(CpuKernels.class, type), () -> createSource(type), kernelName);
  }
}
