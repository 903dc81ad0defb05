package dev.cleat.internal.launch;

import dev.cleat.CleatException;
import dev.cleat.internal.clc.analysis.PrivateMemory;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.util.Sizes;
import java.util.Arrays;

/**
 * Checks a launch against the limits of the kernel, the device and its driver. Each check throws
 * {@link IllegalArgumentException}.
 */
public final class LaunchValidator {
  private static final long MAX_CPU_GROUP_COUNT = 0xFFFF_FFFFL;

  /** More private memory overflows the thread stack of Intel's CPU runtime. */
  private static final long MAX_INTEL_CPU_PRIVATE_BYTES = 3 << 20;

  private final String kernelName;
  private final NativeDevice device;
  private final NativeKernel kernel;
  private final PrivateMemory privateMemory;

  LaunchValidator(
      String kernelName, NativeDevice device, NativeKernel kernel, PrivateMemory privateMemory) {
    this.privateMemory = privateMemory;
    this.kernelName = kernelName;
    this.device = device;
    this.kernel = kernel;
  }

  /** Whether {@code range} or {@code reqd_work_group_size} specifies the local size. */
  boolean hasExplicitLocalSize(NdRange range) {
    return range.localSize() != null || kernel.requiredLocalSize[0] != 0;
  }

  /** Checks the explicit local size, and returns it. */
  long[] checkExplicitLocalSize(NdRange range) {
    long[] required = kernel.requiredLocalSize;
    int dimensionCount = range.getDimensionCount();
    long[] requested = range.localSize();
    long[] localSize = requested != null ? requested : Arrays.copyOf(required, dimensionCount);
    long groupSize = LocalSizeSelector.countWorkItems(localSize);
    if (required[0] != 0
        && (groupSize != LocalSizeSelector.countWorkItems(required)
            || !Arrays.equals(localSize, 0, dimensionCount, required, 0, dimensionCount))) {
      throw createError(
          "requires groups of %s, but the range is %s"
              .formatted(NdRange.formatSizes(required), range));
    }
    for (int d = 0; d < dimensionCount; d++) {
      if (range.globalSize()[d] % localSize[d] != 0) {
        throw createError(
            ("requires groups of %s, which do not divide the range %s. Round it up with %s, and"
                    + " let the extra work-items do nothing")
                .formatted(NdRange.formatSizes(localSize), range, NdRange.TILED_METHOD_NAME));
      }
      if (localSize[d] > device.maxWorkItemSizes[d]
          || groupSize > kernel.maxAttemptedWorkGroupSize) {
        throw createError(
            ("cannot run in groups of %s. On this device its groups have at most %s work-items,"
                    + " within %s")
                .formatted(
                    NdRange.formatSizes(localSize),
                    kernel.maxAttemptedWorkGroupSize,
                    NdRange.formatSizes(device.maxWorkItemSizes)));
      }
    }
    return localSize;
  }

  /** Checks the kernel's own local memory plus {@code argumentBytes} of local arguments. */
  void checkLocalMemory(long argumentBytes) {
    long totalBytes = kernel.localMemoryBytes + argumentBytes;
    // NVIDIA's assembler has checked what the kernel declares, and allows more for some targets.
    if (argumentBytes != 0 || !device.quirks.checksDeclaredLocalMemoryAtBuild()) {
      checkLocalMemory(kernelName, device, totalBytes);
    }
  }

  /** Checks that a work-group of {@code device} has {@code totalBytes} of local memory. */
  public static void checkLocalMemory(String kernelName, NativeDevice device, long totalBytes) {
    if (totalBytes > device.localMemoryBytes) {
      throw new IllegalArgumentException(
          "%s needs %s bytes of local memory, but a work-group on this device has %s (%s)."
              .formatted(
                  kernelName,
                  totalBytes,
                  device.localMemoryBytes,
                  Sizes.formatBytes(device.localMemoryBytes)));
    }
  }

  /** Returns the largest group size at which the private variables are certain to fit. */
  long getMaxGroupSizeForStack() {
    return Math.max(
        1, device.quirks.getMaxGroupPrivateBytes() / Math.max(1, privateMemory.inlinedBytes()));
  }

  /** Checks that the private variables of one work-group fit the driver's stack. */
  void checkPrivateMemory(long[] localSize) {
    long groupSize = LocalSizeSelector.countWorkItems(localSize);
    long maxGroupBytes = device.quirks.getMaxGroupPrivateBytes();
    long maxGroupSize = maxGroupBytes / Math.max(1, privateMemory.nestedBytes());
    if (groupSize > maxGroupSize) {
      throw createError(
          ("needs %s bytes of private memory for each work-item, but a work-group on this device"
                  + " has %s, and the group size is %s. %s large arrays in a global buffer")
              .formatted(
                  privateMemory.nestedBytes(),
                  Sizes.formatBytes(maxGroupBytes),
                  groupSize,
                  maxGroupSize == 0
                      ? "Keep"
                      : "Use at most " + maxGroupSize + " work-items, or keep"));
    }
    if (device.quirks.hasSmallWorkItemStack()
        && kernel.privateMemoryBytes > MAX_INTEL_CPU_PRIVATE_BYTES) {
      throw createError(
          ("needs %s bytes of private memory, but this driver supports at most %s. Keep large"
                  + " arrays in a global buffer")
              .formatted(kernel.privateMemoryBytes, MAX_INTEL_CPU_PRIVATE_BYTES));
    }
  }

  /** Checks that no 32-bit counter in the driver overflows. */
  void checkIndexRange(NdRange range, long[] localSize, boolean readsGlobalSize) {
    long groupCount = range.getWorkItemCount() / LocalSizeSelector.countWorkItems(localSize);
    if (device.isCpu && groupCount > MAX_CPU_GROUP_COUNT) {
      throw createError(
          ("cannot run over %s at once on this device, which allows %s work-groups. Split the"
                  + " range with offsets")
              .formatted(range, MAX_CPU_GROUP_COUNT));
    }
    for (int d = 0; d < localSize.length; d++) {
      long offset = range.offset()[d];
      long size = range.globalSize()[d];
      // NVIDIA's IDs have 64 bits, but its offsets and sizes are signed 32-bit integers.
      boolean overflows =
          device.quirks.hasSigned32BitOffsetsAndSizes()
              ? offset > Integer.MAX_VALUE || (size > Integer.MAX_VALUE && readsGlobalSize)
              : device.addressBits <= Integer.SIZE && offset + size > 1L << Integer.SIZE;
      if (overflows) {
        throw createError(
            ("cannot run over %s, as this driver keeps the offset and get_global_size in 32 bits."
                    + " Pass such large numbers as arguments")
                .formatted(range));
      }
    }
  }

  /** Returns a specific error if the group size caused {@code failure}, and else failure itself. */
  RuntimeException translateLaunchFailure(CleatException failure, long[] localSize) {
    boolean isResourceError =
        failure.statusName().matches("CL_(OUT_OF_RESOURCES|INVALID_WORK_GROUP_SIZE)");
    if (!isResourceError
        || LocalSizeSelector.countWorkItems(localSize) <= kernel.maxWorkGroupSize) {
      return failure;
    }
    RuntimeException error =
        createError(
            ("needs too many registers for groups of %s, unless an earlier kernel has faulted. Use"
                    + " at most %s work-items, or have the compiler fit it to the group with"
                    + " reqd_work_group_size")
                .formatted(NdRange.formatSizes(localSize), kernel.maxWorkGroupSize));
    error.initCause(failure);
    return error;
  }

  private IllegalArgumentException createError(String problem) {
    return new IllegalArgumentException(kernelName + " " + problem + ".");
  }
}
