package dev.cleat.kernels.internal.gf2;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;
import java.util.BitSet;
import java.util.stream.LongStream;

/**
 * Gathers a set of rows or columns into a compact matrix, and scatters them back. New matrices
 * belong to the enclosing scope.
 */
final class GatherScatter {
  /** The rows that one task of move_columns processes. */
  private static final int ROWS_PER_TASK = 8;

  private GatherScatter() {}

  /** Returns the given columns: a view if they are a prefix of the source, and otherwise a copy. */
  static MatrixWindow selectColumns(MatrixWindow source, BitSet columns) {
    return columns.length() == columns.cardinality()
        ? source.getBlock(0, 0, source.rows(), columns.length())
        : MatrixWindow.of(gatherColumns(source, columns));
  }

  /** Returns a new matrix with the given columns of the source. */
  static DeviceMatrix gatherColumns(MatrixWindow source, BitSet columns) {
    return DeviceMatrix.create(
        source.getContext(),
        source.rows(),
        columns.cardinality(),
        result -> moveColumns(source, columns, true, result));
  }

  /**
   * Overwrites the first {@code source.rows()} rows of the target. The given columns receive the
   * source's columns in order, and all others become zero.
   */
  static void scatterColumns(MatrixWindow source, BitSet columns, DeviceMatrix target) {
    moveColumns(source, columns, false, target);
  }

  /** Returns the given rows: a view if they are a prefix of the source, and otherwise a copy. */
  static MatrixWindow selectRows(DeviceMatrix source, BitSet rows) {
    int rowCount = rows.cardinality();
    return rows.length() == rowCount
        ? MatrixWindow.of(source).getBlock(0, 0, rowCount, source.columns())
        : MatrixWindow.of(
            DeviceMatrix.create(
                source.getContext(),
                rowCount,
                source.columns(),
                result -> moveRows(source, rows, true, result)));
  }

  /** Overwrites the given rows of the target with the source's rows, in order. */
  static void scatterRows(DeviceMatrix source, BitSet rows, DeviceMatrix target) {
    moveRows(source, rows, false, target);
  }

  private static void moveRows(
      DeviceMatrix source, BitSet rows, boolean gather, DeviceMatrix target) {
    Context context = target.getContext();
    try (Buffer<int[]> rowIndices = context.buffer(rows.stream().toArray())) {
      BitKernels.run(
          EliminationKernels.getKernel(context, "move_rows"),
          rowIndices.length() * source.stride(),
          source,
          source.stride(),
          rowIndices,
          rowIndices.length(),
          gather ? 1 : 0,
          target);
    }
  }

  private static void moveColumns(
      MatrixWindow source, BitSet columns, boolean gather, DeviceMatrix target) {
    Context context = target.getContext();
    long taskCount = Math.ceilDiv(source.rows(), ROWS_PER_TASK) * target.stride();
    if (taskCount > 0) {
      try (Buffer<long[]> plan =
          context.buffer(createColumnPlan(columns, gather, (int) target.stride()))) {
        BitKernels.run(
            EliminationKernels.getKernel(context, "move_columns"),
            taskCount,
            source.buffer(),
            source.offset(),
            source.stride(),
            plan,
            source.rows(),
            target,
            target.stride());
      }
    }
  }

  /**
   * Divides the columns into runs that cross no word boundary in the source or the target. Returns
   * the {@code plan} argument of move_columns: {@code targetWords + 1} offsets into the array
   * itself, followed by two entries for each run.
   */
  private static long[] createColumnPlan(BitSet columns, boolean gather, int targetWords) {
    LongStream.Builder offsets = LongStream.builder();
    LongStream.Builder runs = LongStream.builder();
    long nextOffset = targetWords + 1L;
    int offsetCount = 0;
    int compactColumn = 0;
    for (int column = columns.nextSetBit(0); column >= 0; column = columns.nextSetBit(column)) {
      for (int end = columns.nextClearBit(column); column < end; ) {
        int bitsToBoundary = Long.SIZE - Math.max(column % Long.SIZE, compactColumn % Long.SIZE);
        int runLength = Math.min(end - column, bitsToBoundary);
        int sourceColumn = gather ? column : compactColumn;
        int targetColumn = gather ? compactColumn : column;
        for (; offsetCount <= targetColumn / Long.SIZE; offsetCount++) {
          offsets.add(nextOffset);
        }
        int rotation = Math.floorMod(targetColumn - sourceColumn, Long.SIZE);
        runs.add(sourceColumn - sourceColumn % Long.SIZE + rotation);
        runs.add(-1L >>> -runLength << targetColumn);
        nextOffset += 2;
        column += runLength;
        compactColumn += runLength;
      }
    }
    for (; offsetCount <= targetWords; offsetCount++) {
      offsets.add(nextOffset);
    }
    return LongStream.concat(offsets.build(), runs.build()).toArray();
  }
}
