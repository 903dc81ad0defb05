package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.kernels.internal.tensor.codegen.LoopLayout.Form;
import java.util.List;

/**
 * How the rows and iterations of a loop nest are distributed over work-items: the values of {@code
 * GRID_PARAMETERS} in grid.h, which explains the terms. They depend only on the shape and the
 * device, so results repeat.
 */
final class LaunchGrid {
  private static final int WARP_SIZE = 32;

  /** The work-groups for each compute unit that keep a GPU busy and balanced. */
  private static final int GPU_GROUPS_PER_UNIT = 12;

  /** A GPU's work-item runs at least this many iterations before a reduction is split further. */
  private static final int MIN_CHUNK_ITERATIONS = 16;

  /** Bounds the rounding errors that one accumulator collects. */
  private static final int MAX_CHUNK_ITERATIONS = 4096;

  /** The elements of a CPU's work-group, which amortize its start and fit in the L2 cache. */
  private static final int CPU_GROUP_ELEMENTS = 1 << 15;

  /** The rows of a wide matrix that a CPU's prefetcher can stream at once. */
  private static final int CPU_STREAM_COUNT = 32;

  /** The tiles of a row that a CPU transposes before it moves to the next row. */
  private static final int CPU_TRANSPOSE_TILES = 4;

  /** The work-items along a row of a GPU's transposition, which fill a 32-byte sector. */
  private static final int GPU_TRANSPOSE_LANE_STEP = 8;

  /** The tiles that amortize the start of a GPU's work-item in a large map. */
  private static final int MAX_MAP_CHUNK_LENGTH = 4;

  private final LoopNest nest;
  private final LoopLayout layout;
  private final int groupSize;
  private final long targetGroupCount;
  private final long laneExtent;
  private final long outerSize;
  private final long stepSize;
  private int laneStep = 1;
  private int iterationStep = 1;
  private long rowsPerGroup;
  private long chunkLength;
  private boolean combinesPartials;

  /** Creates the grid of the main launch. A {@code groupSize} of 1 selects the CPU variant. */
  LaunchGrid(LoopNest nest, int groupSize, long computeUnitCount) {
    this.nest = nest;
    this.layout = nest.getLayout();
    this.groupSize = groupSize;
    this.targetGroupCount = computeUnitCount * GPU_GROUPS_PER_UNIT;
    int lane = layout.getLaneDimension();
    this.laneExtent = nest.getExtent(lane);
    this.outerSize = nest.multiplyExtents(0, lane);
    this.stepSize = nest.multiplyExtents(lane + 1, layout.getInnerDimension(0));
    if (groupSize == 1) {
      distributeOnCpu();
    } else {
      distributeOnGpu();
    }
  }

  /** Changes this grid to that of the launch that combines the chunks' partial results. */
  void switchToCombiningPartials() {
    int teamSize = roundUpToPowerOfTwo(getChunkCount() / MIN_CHUNK_ITERATIONS, groupSize);
    combinesPartials = true;
    if (groupSize > 1) {
      laneStep = isColumnLayout() ? laneStep : 1;
      iterationStep = teamSize;
      rowsPerGroup = (long) (groupSize / teamSize) * layout.rowCopyCount();
    }
  }

  long getGroupCount() {
    return Math.ceilDiv(getRowCount(), rowsPerGroup) * getChunkCount();
  }

  long getChunkCount() {
    return combinesPartials ? 1 : Math.ceilDiv(getIterationCount(), chunkLength);
  }

  long getRowCount() {
    return isColumnLayout() ? outerSize * getTileCount() * laneStep : outerSize;
  }

  /** Appends the values of {@code GRID_PARAMETERS}. */
  void addArguments(List<Object> arguments, long firstGroup) {
    arguments.add(encodeIndex(layout, firstGroup));
    arguments.add(Integer.numberOfTrailingZeros(laneStep));
    arguments.add(Integer.numberOfTrailingZeros(iterationStep));
    arguments.add(encodeIndex(layout, rowsPerGroup));
    arguments.add(encodeIndex(layout, getRowCount()));
    arguments.add(encodeDivisor(layout, getChunkCount()));
    arguments.add(encodeIndex(layout, chunkLength));
    arguments.add(encodeIndex(layout, combinesPartials ? 0 : getIterationCount()));
    arguments.add(encodeDivisor(layout, getTileCount()));
    arguments.add(encodeIndex(layout, laneExtent));
  }

  /** Returns the argument for an {@code index_t}. */
  static Object encodeIndex(LoopLayout layout, long value) {
    if (layout.has64BitIndices()) {
      return value;
    }
    return Math.toIntExact(value);
  }

  /** Returns the argument for a {@code divisor_t}: the divisor above its 32-bit multiplier. */
  static long encodeDivisor(LoopLayout layout, long divisor) {
    if (layout.has64BitIndices()) {
      return divisor;
    }
    int shift = Long.SIZE - Long.numberOfLeadingZeros(divisor - 1);
    long multiplier = (((1L << shift) - divisor) << Integer.SIZE) / divisor + 1;
    return (divisor << Integer.SIZE) | multiplier;
  }

  private void distributeOnCpu() {
    long innerSize = layout.innerCount() == 0 ? 1 : nest.getExtent(layout.getInnerDimension(0));
    long groupIterations = Math.ceilDiv(CPU_GROUP_ELEMENTS / layout.laneCount(), innerSize);
    long maxChunkLength =
        switch (layout.form()) {
          case MAP -> nest.isTransposing() ? CPU_TRANSPOSE_TILES : groupIterations;
          // Few rows are kept together, since they may be interleaved in memory.
          case ROW_REDUCTION ->
              outerSize < layout.laneCount()
                  ? Math.ceilDiv(groupIterations, outerSize)
                  : groupIterations;
          case COLUMN_REDUCTION -> Math.max(CPU_STREAM_COUNT, groupIterations / getTileCount());
          case ROW_PASSES, ROW_IN_REGISTERS -> Long.MAX_VALUE;
        };
    chunkLength = Math.min(getIterationCount(), maxChunkLength);
    long rowCount =
        isColumnLayout() && stepSize >= CPU_STREAM_COUNT
            ? Math.max(groupIterations / chunkLength, Math.min(getTileCount(), 1024))
            : Math.ceilDiv(groupIterations, chunkLength);
    rowsPerGroup = Math.ceilDiv(rowCount, layout.rowCopyCount()) * layout.rowCopyCount();
  }

  private void distributeOnGpu() {
    int maxLaneStep = roundUpToPowerOfTwo(Math.ceilDiv(laneExtent, layout.laneCount()), groupSize);
    switch (layout.form()) {
      case MAP -> {
        laneStep = maxLaneStep;
        if (nest.isTransposing() && outerSize >= WARP_SIZE) {
          laneStep = Math.min(laneStep, GPU_TRANSPOSE_LANE_STEP);
        }
        while (laneStep > WARP_SIZE && outerSize >= WARP_SIZE && hasMuchPadding()) {
          laneStep /= 2;
        }
      }
      case ROW_PASSES, ROW_IN_REGISTERS -> laneStep = maxLaneStep;
      case ROW_REDUCTION -> {
        laneStep = Math.min(maxLaneStep, WARP_SIZE);
        while (laneStep < maxLaneStep && needsLargerTeams()) {
          laneStep *= 2;
        }
      }
      case COLUMN_REDUCTION -> laneStep = Math.min(maxLaneStep, WARP_SIZE);
    }
    boolean canSplit = layout.form().canSplitReductions();
    while (canSplit && iterationStep * 2L <= stepSize && needsLargerTeams()) {
      iterationStep *= 2;
    }
    rowsPerGroup = (long) (groupSize / getTeamSize()) * layout.rowCopyCount();
    long rowBlockCount = Math.ceilDiv(getRowCount(), rowsPerGroup);
    chunkLength = getIterationCount();
    if (layout.form() == Form.MAP) {
      long tilesPerGroup = rowBlockCount * getTileCount() / targetGroupCount;
      chunkLength = Math.clamp(tilesPerGroup, 1, MAX_MAP_CHUNK_LENGTH);
    } else if (canSplit) {
      long chunkCount = Math.max(1, targetGroupCount / rowBlockCount);
      long iterations = Math.ceilDiv(getIterationCount(), chunkCount * iterationStep);
      chunkLength =
          (long) iterationStep * Math.clamp(iterations, MIN_CHUNK_ITERATIONS, MAX_CHUNK_ITERATIONS);
    }
  }

  /** Whether teams can grow, and there are too few to fill the device. */
  private boolean needsLargerTeams() {
    // The work-items of a column layout's tile stay in one group, so that their loads coalesce.
    int maxTeamSize = isColumnLayout() ? groupSize / laneStep : groupSize;
    return getTeamSize() < maxTeamSize
        && getRowCount() / layout.rowCopyCount() * getTeamSize() < targetGroupCount * groupSize;
  }

  private boolean hasMuchPadding() {
    return getTileCount() * laneStep * layout.laneCount() > laneExtent + laneExtent / 8;
  }

  private int getTeamSize() {
    return isColumnLayout() ? iterationStep : laneStep * iterationStep;
  }

  private long getTileCount() {
    return Math.ceilDiv(laneExtent, (long) laneStep * layout.laneCount());
  }

  private long getIterationCount() {
    return isColumnLayout() ? stepSize : stepSize * getTileCount();
  }

  private boolean isColumnLayout() {
    return layout.form() == Form.COLUMN_REDUCTION;
  }

  static int roundUpToPowerOfTwo(long value, int max) {
    return Integer.highestOneBit(2 * Math.clamp(value, 1, max) - 1);
  }
}
