package dev.cleat.internal.launch;

import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.util.Sizes;
import java.util.function.BooleanSupplier;

/**
 * Selects a kernel's local size when neither the range nor the source specifies one. OpenCL 1.2
 * requires it to divide the global size, so some ranges have only inefficient choices: a prime has
 * only 1. Such a range runs faster when it is padded to whole work-groups.
 */
final class LocalSizeSelector {
  /** Amortizes a group's overhead, and lets large private arrays fit on a CPU thread's stack. */
  private static final long MAX_DEFAULT_GROUP_SIZE = 256;

  /** Below this work-item count, no local size is slow enough to justify a padded variant. */
  private static final long MIN_PADDED_WORK_ITEM_COUNT = 512;

  private static final long GROUPS_PER_CPU_CORE = 4;

  /** A group that is narrower in dimension 0 accesses memory in short, uncoalesced runs. */
  private static final long MIN_COALESCED_WIDTH = 16;

  /** The smallest target group size at which {@link #MIN_COALESCED_WIDTH} applies. */
  private static final long MIN_COALESCED_GROUP_SIZE = 64;

  /** Up to this local size, a short dimension may be padded to the next power of two. */
  private static final long MAX_SHORT_DIMENSION = 32;

  /** A GPU's group is a tile of several rows, which share the cache lines that they read. */
  private static final long GPU_TILE_WIDTH = 32;

  private static final long MIN_TILE_HEIGHT = 8;

  /** Limits the share of slow groups in a range of several dimensions. */
  private static final long MIN_GROUPS_PER_PARTIAL_GROUP = 15;

  private final NativeDevice device;
  private final NativeKernel kernel;
  private final long maxGroupSize;

  LocalSizeSelector(NativeDevice device, NativeKernel kernel, long maxGroupSizeForStack) {
    this.maxGroupSize =
        Math.min(MAX_DEFAULT_GROUP_SIZE, Math.min(kernel.maxWorkGroupSize, maxGroupSizeForStack));
    this.device = device;
    this.kernel = kernel;
  }

  /**
   * Returns the largest suitable local size that divides {@code range}.
   *
   * @param isGroupIndependent true if the kernel cannot observe its work-group, so that smaller
   *     groups may spread a small range over all compute units. It may parse the program, so it is
   *     called only if the result depends on it.
   */
  long[] selectDivisor(NdRange range, BooleanSupplier isGroupIndependent) {
    // PoCL compiles the kernel again for each local size, so small ranges use only a few.
    boolean prefersPowersOfTwo =
        device.isCpu && range.getWorkItemCount() < MIN_PADDED_WORK_ITEM_COUNT;
    long targetSize = computeTargetGroupSize(range);
    boolean isAdapted =
        range.getWorkItemCount() > 1
            && (prefersPowersOfTwo || targetSize < maxGroupSize)
            && isGroupIndependent.getAsBoolean();
    long remainingSize = isAdapted ? targetSize : maxGroupSize;
    boolean usesPowersOfTwo = isAdapted && prefersPowersOfTwo;
    long[] localSize = new long[range.getDimensionCount()];
    for (int d = 0; d < localSize.length; d++) {
      long size = range.globalSize()[d];
      long candidate =
          Math.max(1, Math.min(Math.min(remainingSize, device.maxWorkItemSizes[d]), size));
      while (size % candidate != 0 || (usesPowersOfTwo && Long.bitCount(candidate) != 1)) {
        candidate--;
      }
      localSize[d] = candidate;
      remainingSize /= candidate;
    }
    return localSize;
  }

  /** Whether the divisor {@code localSize} leaves enough of the device idle to justify padding. */
  boolean isInefficient(NdRange range, long[] localSize) {
    long groupSize = countWorkItems(localSize);
    long targetSize = computeTargetGroupSize(range);
    // Below 3/4 of the target size, or with less than 90% of the SIMD lanes active.
    boolean isTooSmall = 4 * groupSize < 3 * targetSize;
    boolean hasIdleLanes = 10 * groupSize < 9 * Sizes.roundUp(groupSize, getSimdWidth());
    boolean isUncoalesced =
        localSize[0] < MIN_COALESCED_WIDTH
            && range.globalSize()[0] > MAX_DEFAULT_GROUP_SIZE
            && targetSize >= MIN_COALESCED_GROUP_SIZE;
    return range.getWorkItemCount() >= MIN_PADDED_WORK_ITEM_COUNT
        && (isTooSmall || hasIdleLanes || isUncoalesced);
  }

  /**
   * Returns a local size of powers of two, for a range that will be padded to a multiple of it.
   *
   * @param hasSlowPartialGroups whether a group that the range's end crosses is not vectorized
   */
  long[] selectForPadding(NdRange range, boolean hasSlowPartialGroups) {
    long remainingSize = computeTargetGroupSize(range);
    long[] localSize = new long[range.getDimensionCount()];
    for (int d = 0; d < localSize.length; d++) {
      long size = range.globalSize()[d];
      long candidate = Long.highestOneBit(Math.min(remainingSize, device.maxWorkItemSizes[d]));
      if (d == 0
          && !device.isCpu
          && range.getWorkItemCount() / Math.max(1, size) >= MIN_TILE_HEIGHT) {
        candidate = Math.min(candidate, GPU_TILE_WIDTH);
      }
      // Padding may add 1/8 of the size, or extend a short dimension to the next power of two.
      while (candidate > 1
          && Sizes.roundUp(size, candidate) - size > size / 8
          && (candidate > MAX_SHORT_DIMENSION || candidate >= 2 * size)) {
        candidate /= 2;
      }
      while (hasSlowPartialGroups
          && localSize.length > 1
          && size % candidate != 0
          && candidate
              > Math.max(d == 0 ? MAX_SHORT_DIMENSION : 1, size / MIN_GROUPS_PER_PARTIAL_GROUP)) {
        candidate /= 2;
      }
      localSize[d] = candidate;
      remainingSize /= candidate;
    }
    return localSize;
  }

  static long countWorkItems(long[] sizes) {
    long count = 1;
    for (long size : sizes) {
      count *= size;
    }
    return count;
  }

  /** Returns the largest group size that still gives work to every compute unit. */
  private long computeTargetGroupSize(NdRange range) {
    long minGroupCount = device.computeUnitCount * (device.isCpu ? GROUPS_PER_CPU_CORE : 1);
    long evenShare = Long.highestOneBit(range.getWorkItemCount() / minGroupCount);
    return Math.min(Math.max(getSimdWidth(), evenShare), maxGroupSize);
  }

  private long getSimdWidth() {
    return device.isCpu ? 1 : Math.max(1, kernel.preferredWorkGroupSizeMultiple);
  }
}
