package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.KernelLaunches;

/**
 * Loads and launches the kernels that use the loop macros of tasks.h. A task is one iteration of
 * such a loop. A GPU gets one work-item for each task, and a CPU gets a few work-items that each
 * process a contiguous range of tasks.
 */
public final class BitKernels {
  /** The work-group size of the GPU variants. */
  public static final int GROUP_SIZE = 256;

  /** The fewest word-sized tasks that justify another work-item on a CPU. */
  private static final int MIN_CPU_TASKS_PER_ITEM = 2048;

  private static final int MAX_CPU_ITEMS_PER_CORE = 8;

  private BitKernels() {}

  /** Whether the context uses the CPU variants of the kernels. */
  public static boolean usesCpuVariants(Context context) {
    return DeviceCapabilities.of(context).prefersCpuKernels();
  }

  /** Returns a resource in the package of {@code owner}, with the macros that tasks.h needs. */
  public static Source loadSource(Context context, Class<?> owner, String fileName) {
    return Source.resource(owner, fileName)
        .define("CPU_VARIANT", usesCpuVariants(context) ? 1 : 0)
        .define("GROUP_SIZE", GROUP_SIZE);
  }

  /** Returns a kernel from a file of this package that needs no other macros. */
  static Kernel getKernel(Context context, String fileName, String kernelName) {
    return KernelLaunches.getKernel(
        context, fileName, () -> loadSource(context, BitKernels.class, fileName), kernelName);
  }

  /** Launches a kernel whose tasks each process about one word. */
  public static void run(Kernel kernel, long taskCount, Object... arguments) {
    kernel.run(createRange(kernel.context(), taskCount, MIN_CPU_TASKS_PER_ITEM), arguments);
  }

  /** Launches a kernel whose tasks are each large enough for a CPU work-item of their own. */
  public static void runCoarse(Kernel kernel, long taskCount, Object... arguments) {
    kernel.run(createRange(kernel.context(), taskCount, 1), arguments);
  }

  /** Like {@link #runCoarse}, but a GPU gets a whole work-group for each task. */
  static void runGroupPerTask(Kernel kernel, long taskCount, Object... arguments) {
    runCoarse(
        kernel, usesCpuVariants(kernel.context()) ? taskCount : taskCount * GROUP_SIZE, arguments);
  }

  /** Returns the number of {@link #runGroupPerTask} tasks that occupy the whole device. */
  static long getSaturatingGroupCount(Context context) {
    return context.device().computeUnits() * (usesCpuVariants(context) ? 2 : 4);
  }

  private static Range createRange(Context context, long taskCount, int minTasksPerCpuItem) {
    if (!usesCpuVariants(context)) {
      return KernelLaunches.createRange(Math.ceilDiv(taskCount, GROUP_SIZE), GROUP_SIZE);
    }
    long maxItemCount = MAX_CPU_ITEMS_PER_CORE * context.device().computeUnits();
    return KernelLaunches.createRange(
        Math.min(Math.ceilDiv(taskCount, minTasksPerCpuItem), maxItemCount), 1);
  }
}
