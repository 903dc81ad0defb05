package dev.cleat.kernels.internal.device;

import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Source;
import java.util.function.Supplier;

/** Supplies the two things that a launch of a library kernel needs: the kernel and its range. */
public final class KernelLaunches {
  private KernelLaunches() {}

  /**
   * Returns an unchecked kernel from the context's {@link ProgramCache}.
   *
   * @param programKey identifies the program; equal keys must stand for equal sources
   * @param source supplies the program's source on a cache miss
   * @param kernelName the name of the kernel function
   */
  public static Kernel getKernel(
      Context context, Object programKey, Supplier<Source> source, String kernelName) {
    return ProgramCache.of(context).getKernel(programKey, source, kernelName, false);
  }

  /** As {@link #getKernel}, with bounds checks, for a program that contains a user's code. */
  public static Kernel getCheckedKernel(
      Context context, Object programKey, Supplier<Source> source, String kernelName) {
    return ProgramCache.of(context).getKernel(programKey, source, kernelName, true);
  }

  /**
   * Returns a range of {@code groupCount} work-groups of {@code groupSize} work-items. The local
   * size is explicit, since some drivers compile a kernel again for each local size they choose.
   */
  public static Range createRange(long groupCount, long groupSize) {
    return Range.of(groupCount * groupSize).local(groupSize);
  }
}
