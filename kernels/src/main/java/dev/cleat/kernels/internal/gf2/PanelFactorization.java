package dev.cleat.kernels.internal.gf2;

import static dev.cleat.kernels.internal.gf2.EliminationKernels.RESULT_END_ROW;
import static dev.cleat.kernels.internal.gf2.EliminationKernels.RESULT_END_WORD;
import static dev.cleat.kernels.internal.gf2.EliminationKernels.RESULT_PIVOT_ROWS;
import static dev.cleat.kernels.internal.gf2.EliminationKernels.SCAN_LENGTH;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;
import dev.cleat.kernels.internal.device.KernelLaunches;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Finds the pivots of a matrix, one panel of columns at a time, with the kernels that panel.h
 * describes. It does not modify the matrix. Its device memory belongs to the enclosing scope.
 */
final class PanelFactorization {
  /**
   * The result for one panel.
   *
   * @param columns the pivot columns, relative to the panel's first column
   * @param rows for each pivot column in order, a row of the matrix. These rows span the panel.
   * @param endRow the rows from this index on are zero in the panel
   * @param endColumn all of {@code rows} are zero from this column of the matrix on
   */
  @SuppressWarnings("ArrayRecordComponent") // Results are never compared or modified.
  record Pivots(BitSet columns, int[] rows, int endRow, int endColumn) {}

  /** A dense panel has all its pivots within this many batches of {@link #panelWidth} rows. */
  private static final int INITIAL_BATCH_COUNT = 2;

  private final Context context;
  private final DeviceMatrix matrix;
  private final int rowCount;
  private final int panelWidth;
  private final DeviceMatrix basis;
  private final Buffer<int[]> resultBuffer;
  private final Buffer<int[]> batchFlags;

  PanelFactorization(DeviceMatrix matrix) {
    this.context = matrix.getContext();
    this.matrix = matrix;
    this.rowCount = (int) matrix.rows();
    this.panelWidth = PanelWidth.selectWidth(matrix);
    this.basis = DeviceMatrix.createUninitialized(context, panelWidth + 1, panelWidth);
    this.resultBuffer = context.uninitialized(Type.INT, RESULT_PIVOT_ROWS + panelWidth);
    this.batchFlags = context.uninitialized(Type.INT, rowCount / panelWidth + 1);
  }

  /** Returns the maximum number of columns in a panel. */
  int getPanelWidth() {
    return panelWidth;
  }

  /**
   * Factorizes the panel of {@code columnCount} columns from {@code firstColumn}, a multiple of 64,
   * in the rows from {@code firstRow} on. Waits for the device.
   */
  Pivots findPivots(int firstRow, int firstColumn, int columnCount) {
    long firstWord = firstColumn / Long.SIZE;
    long stride = matrix.stride();
    if (BitKernels.usesCpuVariants(context)) {
      EliminationKernels.getPanelKernel(context, panelWidth, "find_pivots")
          .run(
              KernelLaunches.createRange(1, 1),
              matrix,
              stride,
              firstWord,
              columnCount,
              firstRow,
              rowCount,
              basis,
              resultBuffer);
    } else {
      factorizeOnGpu(firstRow, firstWord, columnCount);
    }
    long taskCount =
        Math.ceilDiv(rowCount - firstRow, SCAN_LENGTH)
            + columnCount * Math.ceilDiv(stride - firstWord, SCAN_LENGTH);
    BitKernels.run(
        EliminationKernels.getKernel(context, "find_update_bounds"),
        taskCount,
        matrix,
        stride,
        firstWord,
        columnCount,
        firstRow,
        rowCount,
        resultBuffer);
    return downloadPivots(columnCount);
  }

  /**
   * Returns the inverse of the pivot block: the square matrix that turns {@code pivots.rows()} into
   * reduced rows. It is valid until the next call of {@link #findPivots}.
   */
  MatrixWindow getPivotBlockInverse(Pivots pivots) {
    MatrixWindow basisRows = GatherScatter.selectRows(basis, pivots.columns());
    return GatherScatter.selectColumns(basisRows, pivots.columns());
  }

  private Pivots downloadPivots(int columnCount) {
    int[] result = resultBuffer.slice(0, RESULT_PIVOT_ROWS + columnCount).read();
    BitSet pivotColumns = new BitSet();
    int[] pivotRows = new int[columnCount];
    int pivotCount = 0;
    for (int column = 0; column < columnCount; column++) {
      if (result[RESULT_PIVOT_ROWS + column] >= 0) {
        pivotColumns.set(column);
        pivotRows[pivotCount++] = result[RESULT_PIVOT_ROWS + column];
      }
    }
    long endColumn = Math.min(matrix.columns(), (long) result[RESULT_END_WORD] * Long.SIZE);
    return new Pivots(
        pivotColumns,
        Arrays.copyOf(pivotRows, pivotCount),
        result[RESULT_END_ROW],
        (int) endColumn);
  }

  /** Builds a basis from the first batches, and extends it from those later batches that can. */
  private void factorizeOnGpu(int firstRow, long firstWord, int columnCount) {
    int resumeRow = firstRow + Math.min(rowCount - firstRow, INITIAL_BATCH_COUNT * panelWidth);
    launchGpuKernel("find_pivots", 1, firstWord, columnCount, firstRow, resumeRow, false);
    if (resumeRow < rowCount) {
      long batchCount = Math.ceilDiv(rowCount - resumeRow, panelWidth);
      launchGpuKernel(
          "flag_independent_batches",
          batchCount,
          firstWord,
          columnCount,
          resumeRow,
          rowCount,
          true);
      launchGpuKernel("find_pivots", 1, firstWord, columnCount, resumeRow, rowCount, true);
    }
  }

  private void launchGpuKernel(
      String kernelName,
      long groupCount,
      long firstWord,
      int columnCount,
      int firstRow,
      int endRow,
      boolean resume) {
    EliminationKernels.getPanelKernel(context, panelWidth, kernelName)
        .run(
            KernelLaunches.createRange(groupCount, panelWidth),
            matrix,
            matrix.stride(),
            firstWord,
            columnCount,
            firstRow,
            endRow,
            basis,
            resultBuffer,
            batchFlags,
            resume ? 1 : 0);
  }
}
