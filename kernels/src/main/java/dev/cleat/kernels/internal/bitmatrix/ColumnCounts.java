package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Type;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.device.KernelLaunches;

/**
 * Counts the set bits in each column, with column_counts.cl. A task is the intersection of a band
 * of rows with a strip of columns.
 */
public final class ColumnCounts {
  // The capacities of the kernel's 4-bit and 8-bit counters, in rows.
  private static final int MAX_NIBBLE_COUNT = 15;
  private static final int MAX_BYTE_COUNT = 255;

  /** The width of a strip on a CPU. */
  private static final int MAX_STRIP_WORDS = 512;

  /** The rows that share a 32-bit partial count. One more band on top cannot overflow it. */
  private static final int SLICE_ROWS = 1 << 30;

  private ColumnCounts() {}

  /** Returns the number of set bits in each column. Waits for the device. */
  public static long[] countPerColumn(DeviceMatrix matrix) {
    matrix.checkOpen();
    Context context = matrix.getContext();
    boolean cpuVariant = BitKernels.usesCpuVariants(context);
    int columns = matrix.getSize().toArrayLength(matrix.columns());
    long rows = matrix.rows();
    long rowWords = BitLayout.countWords(columns);
    long stripWords =
        cpuVariant
            ? MAX_STRIP_WORDS
            : Math.min(BitLayout.LINE_WORDS, Long.highestOneBit(rowWords | 1));
    long stripCount = Math.ceilDiv(rowWords, stripWords);
    long bandRows = computeBandRows(context, rows, stripWords, stripCount);
    long bandCount = Math.ceilDiv(rows, bandRows);
    Kernel kernel = getKernel(context);
    try (Buffer<int[]> partialCounts =
        cpuVariant
            ? context.uninitialized(Type.UINT, bandCount * columns)
            : context.buffer(Type.UINT, Math.ceilDiv(rows, SLICE_ROWS) * columns)) {
      BitKernels.runGroupPerTask(
          kernel,
          bandCount * stripCount,
          matrix,
          rows,
          columns,
          bandRows,
          stripWords,
          partialCounts);
      return BitCounts.sumPartialCounts(partialCounts, columns);
    }
  }

  /** Returns a band height that saturates the device, within the capacity of the counters. */
  private static long computeBandRows(
      Context context, long rows, long stripWords, long stripCount) {
    long saturatingBandCount =
        Math.ceilDiv(BitKernels.getSaturatingGroupCount(context), Math.max(1, stripCount));
    long preferredRows = Math.ceilDiv(rows, saturatingBandCount);
    if (BitKernels.usesCpuVariants(context)) {
      return Math.clamp(preferredRows, MAX_BYTE_COUNT, SLICE_ROWS);
    }
    // A work-item reads half a word, so a work-group reads this many rows at once.
    long rowsPerPass = BitKernels.GROUP_SIZE / (2 * stripWords);
    return Math.min(
        MAX_BYTE_COUNT * rowsPerPass,
        Sizes.roundUp(Math.max(1, preferredRows), MAX_NIBBLE_COUNT * rowsPerPass));
  }

  private static Kernel getKernel(Context context) {
    return KernelLaunches.getKernel(
        context,
        ColumnCounts.class,
        () ->
            BitKernels.loadSource(context, ColumnCounts.class, "column_counts.cl")
                .define("MAX_STRIP_WORDS", MAX_STRIP_WORDS)
                .define("SLICE_ROWS", SLICE_ROWS),
        "count_columns");
  }
}
