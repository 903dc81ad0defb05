package dev.cleat.kernels.internal.select;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.BufferOperands;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.fusion.SpanLayout;
import dev.cleat.kernels.internal.gather.Gather;
import dev.cleat.kernels.internal.map.Mapping;
import dev.cleat.kernels.internal.sort.Sorting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Selects the first k elements of each row in ascending or descending order, which for k = the row
 * length is a stable sort.
 *
 * <p>A long row is not sorted. It is divided into blocks, and one pass finds the leader of each:
 * its first element in the order. The result lies within the k blocks with the first leaders, so
 * two much smaller selections remain. The time does not depend on the data, and nothing waits.
 */
public final class RowSelection {
  /** Up to these row lengths, quadratic counting is faster than a general sort. */
  private static final int MAX_CPU_COUNTING_LENGTH = 96;

  private static final int MAX_GPU_COUNTING_LENGTH = 512;

  /** A GPU sorts a single row of up to this length faster than it makes two selections. */
  private static final int MAX_GPU_SORTING_LENGTH = 1 << 16;

  /** Shorter blocks would not shrink the problem enough to pay for their launches. */
  private static final int MIN_BLOCK_LENGTH = 4;

  private static final int MAX_BLOCK_LENGTH = 1 << 14;
  private static final int MAX_LANE_COUNT = 32;
  private static final int MIN_ELEMENTS_PER_LANE = 8;

  private final Context context;
  private final Buffer<?> values;
  private final long rowLength;
  private final long rowCount;
  private final boolean isDescending;
  private final boolean usesCpuKernels;

  private RowSelection(Buffer<?> values, long rowLength, boolean isDescending) {
    this.context = values.context();
    this.values = values;
    this.rowLength = rowLength;
    this.rowCount = values.length() / rowLength;
    this.isDescending = isDescending;
    this.usesCpuKernels = DeviceCapabilities.of(context).prefersCpuKernels();
  }

  /**
   * Returns a new buffer with the indices, within each row, of its first {@code count} elements.
   *
   * @param values a row-major matrix of numbers
   */
  public static Buffer<?> selectIndices(
      Buffer<?> values, long rowLength, long count, boolean isDescending) {
    ElementTypes.checkScalar(values.type(), "numbers");
    if (count < 0 || count > rowLength) {
      throw new IllegalArgumentException(
          "k must be from 0 to the length, %s, but was %s.".formatted(rowLength, count));
    }
    if (count == 0 || values.isEmpty()) {
      return values.context().uninitialized(Type.LONG, 0);
    }
    try (Scope scope = values.context().scope()) {
      return scope.keep(new RowSelection(values, rowLength, isDescending).select(count));
    }
  }

  /** Returns a new buffer with the elements at {@code count} valid indices within each row. */
  public static <A> Buffer<A> gatherInRows(
      Buffer<A> values, long rowLength, Buffer<?> indices, long count) {
    try (Scope scope = values.context().scope()) {
      Buffer<A> result = values.context().uninitialized(values.type(), indices.length());
      if (!result.isEmpty()) {
        Buffer<?> source = Gather.reinterpretForCopying(values);
        Mapping.writeValues(
            BoundPipeline.ofBuffers(List.of(indices))
                .mapValue(source.type(), "a[index / b * c + v]", source, count, rowLength),
            result);
      }
      return scope.keep(result);
    }
  }

  /** Returns a new buffer in which each row is sorted. */
  public static Buffer<?> sortRows(Buffer<?> values, long rowLength, boolean isDescending) {
    if (rowLength == values.length()) {
      return isDescending ? sortDescending(values) : Sorting.sortKeys(values);
    }
    try (Buffer<?> indices = selectIndices(values, rowLength, rowLength, isDescending)) {
      return gatherInRows(values, rowLength, indices, rowLength);
    }
  }

  private static Buffer<?> sortDescending(Buffer<?> values) {
    try (Scope scope = values.context().scope()) {
      Buffer<?> ascending = Gather.reinterpretForCopying(Sorting.sortKeys(values));
      Buffer<?> result = values.context().uninitialized(values.type(), values.length());
      Mapping.writeValues(
          BoundPipeline.ofIndices(values.context(), values.length())
              .mapValue(ascending.type(), "a[b - v]", ascending, values.length() - 1),
          result);
      return scope.keep(result);
    }
  }

  private Buffer<?> select(long count) {
    // A power of two keeps the loads of a block aligned.
    int blockLength =
        Integer.highestOneBit((int) Math.min(MAX_BLOCK_LENGTH, Math.sqrt(2.0 * rowLength / count)));
    if (!usesCpuKernels && rowCount == 1 && rowLength <= MAX_GPU_SORTING_LENGTH) {
      return rowLength <= MAX_GPU_COUNTING_LENGTH
          ? selectByCounting(count)
          : selectBySorting(count);
    }
    if (blockLength >= MIN_BLOCK_LENGTH) {
      return selectByBlocks(count, blockLength);
    }
    return rowLength <= (usesCpuKernels ? MAX_CPU_COUNTING_LENGTH : MAX_GPU_COUNTING_LENGTH)
        ? selectByCounting(count)
        : selectBySorting(count);
  }

  private Buffer<?> selectByCounting(long count) {
    Buffer<?> indices = context.uninitialized(Type.LONG, rowCount * count);
    launchKernel("select_by_counting", values.length(), (int) rowLength, (int) count, indices);
    return indices;
  }

  private Buffer<?> selectByBlocks(long count, int blockLength) {
    long blocksPerRow = Math.ceilDiv(rowLength, blockLength);
    int maxLaneCount =
        usesCpuKernels ? 1 : Math.min(MAX_LANE_COUNT, SpanLayout.getMaxGroupSize(context));
    int laneCount =
        Integer.highestOneBit(Math.clamp(blockLength / MIN_ELEMENTS_PER_LANE, 1, maxLaneCount));
    Buffer<?> leaders = context.uninitialized(values.type(), rowCount * blocksPerRow);
    long laneTotal = leaders.length() * laneCount;
    launchKernel("find_block_leaders", laneTotal, blockLength, blockLength, laneCount, leaders);

    // The blocks stay in their order, so that equal elements do too.
    Buffer<?> blocks =
        sortRows(selectIndices(leaders, blocksPerRow, count, isDescending), count, false);
    Buffer<?> candidates = context.uninitialized(values.type(), blocks.length() * blockLength);
    launchKernel("gather_blocks", candidates.length(), 1, blockLength, count, blocks, candidates);
    Buffer<?> candidateIndices =
        selectIndices(candidates, count * blockLength, count, isDescending);
    return Mapping.mapToBuffer(
        BoundPipeline.ofBuffers(List.of(candidateIndices))
            .mapValue(
                Type.LONG, "a[index / b * b + v / c] * c + v % c", blocks, count, blockLength));
  }

  /** Sorts all elements together, and then by their rows, which keeps the order within each. */
  private Buffer<?> selectBySorting(long count) {
    Buffer<?> keys = values;
    if (isDescending) {
      keys =
          context.uninitialized(ElementTypes.getUnsignedType(values.type().bytes()), keys.length());
      launchKernel("compute_ranks", keys.length(), 1, keys);
    }
    Buffer<?> order = Sorting.argsort(keys);
    if (count == values.length()) {
      return order;
    }
    if (rowCount > 1) {
      Type<?> rowType = rowCount >> Integer.SIZE == 0 ? Type.UINT : Type.ULONG;
      BoundPipeline rows =
          BoundPipeline.ofBuffers(List.of(order)).mapValue(rowType, "v / a", rowLength);
      order = Sorting.sortByKey(Mapping.mapToBuffer(rows), order).payload();
    }
    return Mapping.mapToBuffer(
        BoundPipeline.ofIndices(context, rowCount * count)
            .mapValue(Type.LONG, "a[v / b * c + v % b] - v / b * c", order, count, rowLength));
  }

  /** {@code relativeCost} is a CPU's work for one of the {@code taskCount} tasks. */
  private void launchKernel(
      String kernelName, long taskCount, int relativeCost, Object... extraArguments) {
    SpanLayout layout = SpanLayout.ofElementwise(context, taskCount, 1, relativeCost);
    Buffer.Placement placement = BufferOperands.getAlignedPlacement(values);
    List<Object> arguments = new ArrayList<>(List.of(placement, placement.offset(), rowLength));
    Collections.addAll(arguments, isDescending ? -1L : 0L, taskCount, layout.spanLength());
    Collections.addAll(arguments, extraArguments);
    KernelSpec.of(RowSelection.class, "row_select.cl", null, layout)
        .withDefines(ElementTypes.createTotalOrderDefines(values.type()))
        .getKernel(context, kernelName)
        .run(layout.createRange(), arguments.toArray());
  }
}
