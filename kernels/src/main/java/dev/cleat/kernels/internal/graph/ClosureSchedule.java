package dev.cleat.kernels.internal.graph;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Range;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.device.KernelLaunches;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.util.Arrays;

/**
 * Writes a transitive closure from a {@link Condensation}, by level scheduling. The components are
 * sorted into stages. Each closure row is the union of a few rows from earlier stages, so the rows
 * of one stage can be computed in parallel.
 */
@SuppressWarnings("try") // The scope is not referenced; it only closes temporary buffers.
final class ClosureSchedule {
  /** Wider levels are divided into several stages, so that they can report progress. */
  private static final int MAX_STAGE_SIZE = 1 << 12;

  /** Consecutive stages share a launch until their total of accessed words reaches this. */
  private static final long WORDS_PER_LAUNCH = 1L << 28;

  private final Condensation condensation;

  /** The components, sorted by level. */
  private final int[] componentOrder;

  /**
   * Stage s is the range from {@code stageOffsets[s]} up to {@code stageOffsets[s + 1]} of {@link
   * #componentOrder}.
   */
  private final int[] stageOffsets;

  /** Sorts the components with a counting sort. */
  ClosureSchedule(Condensation condensation) {
    this.condensation = condensation;
    int componentCount = condensation.componentCount();
    int[] levels = condensation.levels();
    int[] levelOffsets = new int[condensation.maxLevel() + 2];
    for (int component = 0; component < componentCount; component++) {
      levelOffsets[levels[component] + 1]++;
    }
    int[] offsets = new int[levelOffsets.length + componentCount / MAX_STAGE_SIZE];
    int stageCount = 0;
    for (int level = 0; level <= condensation.maxLevel(); level++) {
      levelOffsets[level + 1] += levelOffsets[level];
      for (int start = levelOffsets[level];
          start < levelOffsets[level + 1];
          start += MAX_STAGE_SIZE) {
        offsets[stageCount++] = start;
      }
    }
    offsets[stageCount] = componentCount;
    stageOffsets = Arrays.copyOf(offsets, stageCount + 1);
    componentOrder = new int[componentCount];
    for (int component = 0; component < componentCount; component++) {
      componentOrder[levelOffsets[levels[component]]++] = component;
    }
  }

  /** Writes all words of {@code closure}, and advances {@code progress} by at most 1. */
  void writeClosure(DeviceMatrix closure, ProgressTracker progress) {
    Context context = closure.getContext();
    try (var _ = context.scope()) {
      computeRootRows(closure, progress);
      if (condensation.componentCount() < closure.rows()) {
        BitKernels.run(
            GraphKernels.getKernel(context, "copy_root_rows"),
            closure.rows() * Math.ceilDiv(closure.stride(), GraphKernels.getCopyWords(context)),
            closure,
            closure.stride(),
            closure.rows(),
            context.buffer(condensation.rootOfNode()));
      }
    }
  }

  /** Computes the closure row of each component's root, which its other nodes then copy. */
  private void computeRootRows(DeviceMatrix closure, ProgressTracker progress) {
    Context context = closure.getContext();
    long stride = closure.stride();
    Range range =
        BitKernels.usesCpuVariants(context)
            ? KernelLaunches.createRange(context.device().computeUnits(), 1)
            : KernelLaunches.createRange(
                Math.ceilDiv(stride, GraphKernels.STRIP_WORDS), BitKernels.GROUP_SIZE);
    Buffer<int[]> deviceStageOffsets = context.buffer(stageOffsets);
    Buffer<int[]> deviceOrder = context.buffer(componentOrder);
    Buffer<int[]> roots = context.buffer(condensation.roots());
    Buffer<int[]> linkOffsets = context.buffer(condensation.linkOffsets());
    Buffer<int[]> links = context.buffer(condensation.links());
    int componentCount = condensation.componentCount();
    double totalRowAccesses = (double) componentCount + condensation.linkOffsets()[componentCount];
    int stageCount = stageOffsets.length - 1;
    for (int firstStage = 0, endStage = 0; endStage < stageCount; firstStage = endStage) {
      long rowAccesses = 0;
      while (endStage < stageCount && rowAccesses * stride < WORDS_PER_LAUNCH) {
        rowAccesses += countRowAccesses(endStage++);
      }
      GraphKernels.getKernel(context, "compute_root_rows")
          .run(
              range,
              closure,
              stride,
              deviceStageOffsets,
              firstStage,
              endStage,
              deviceOrder,
              roots,
              linkOffsets,
              links);
      if (endStage < stageCount) {
        context.finish();
        progress.advance((double) rowAccesses / totalRowAccesses);
      }
    }
  }

  /** Returns the rows that a stage writes, plus an upper bound on those that it reads. */
  private long countRowAccesses(int stage) {
    int[] linkOffsets = condensation.linkOffsets();
    long rowAccesses = 0;
    for (int i = stageOffsets[stage]; i < stageOffsets[stage + 1]; i++) {
      rowAccesses += 1 + linkOffsets[componentOrder[i] + 1] - linkOffsets[componentOrder[i]];
    }
    return rowAccesses;
  }
}
