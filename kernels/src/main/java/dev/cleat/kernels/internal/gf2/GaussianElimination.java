package dev.cleat.kernels.internal.gf2;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.kernels.internal.bitmatmul.Product;
import dev.cleat.kernels.internal.bitmatmul.ProductExecutor;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.bitmatrix.BitLayout;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.HostThreshold;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;
import dev.cleat.kernels.internal.bitmatrix.Semiring;
import dev.cleat.kernels.internal.gf2.PanelFactorization.Pivots;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Blocked right-looking Gaussian elimination over GF(2), in which nearly all work is in products.
 *
 * <p>The forward pass processes one panel of columns at a time. The panel factorization returns
 * rows that span the panel, and the inverse of their pivot block. Multiplied by that inverse, the
 * rows have the identity in their pivot columns. So the trailing update is one product, of the
 * lower rows' bits in the pivot columns with the reduced rows, and needs no triangular solve. That
 * holds for any rank profile. The products omit trailing zero rows and columns, so banded and block
 * matrices cost less.
 *
 * <p>Afterwards, the first {@link #getRank} rows are in echelon form. The other rows keep stale
 * bits in the eliminated columns, which nothing reads. Back substitution processes only the columns
 * that a caller requests, so a square matrix of full rank needs none.
 *
 * <p>Device memory belongs to the enclosing scope.
 */
@SuppressWarnings("try") // The scopes are not referenced; they only close temporary buffers.
final class GaussianElimination {
  /**
   * A panel that has pivots.
   *
   * @param firstRow the row of its first pivot
   * @param pivotColumns relative to {@code firstColumn}
   */
  private record Panel(int firstRow, int firstColumn, BitSet pivotColumns) {}

  /**
   * Back substitution waits for the device, and reports progress, after this many bit operations.
   */
  private static final double WORK_PER_REPORT = 0x1p39;

  private final Context context;
  private final DeviceMatrix matrix;
  private final MatrixWindow window;
  private final int pivotColumnLimit;
  private final ProgressTracker progress;
  private final List<Panel> panels = new ArrayList<>();
  private final BitSet pivotColumns = new BitSet();
  private int rank;

  /** Runs the forward pass in place, with pivots only in the columns before the limit. */
  GaussianElimination(DeviceMatrix matrix, int pivotColumnLimit, ProgressTracker progress) {
    this.context = matrix.getContext();
    this.matrix = matrix;
    this.window = MatrixWindow.of(matrix);
    this.pivotColumnLimit = pivotColumnLimit;
    this.progress = progress;
    if (HostThreshold.isHostFaster(matrix, Math.min(matrix.rows(), pivotColumnLimit))) {
      pivotColumns.or(HostElimination.reduceInPlace(matrix, pivotColumnLimit));
      rank = pivotColumns.cardinality();
    } else {
      runForwardPass(new PanelFactorization(matrix));
    }
  }

  /** Returns the bit operations of the forward pass over a dense matrix. */
  static double estimateForwardWork(double rows, double columns, double pivotColumnLimit) {
    double rank = Math.min(rows, pivotColumnLimit);
    return rank * (rows * columns - (rows + columns) * rank / 2 + rank * rank / 3);
  }

  /** Returns the bit operations of back substitution on {@code columnCount} columns. */
  static double estimateBackSubstitutionWork(double rank, double columnCount) {
    return rank * rank * columnCount / 2;
  }

  int getRank() {
    return rank;
  }

  BitSet getPivotColumns() {
    return pivotColumns;
  }

  /** Whether the first {@link #getRank} rows are already reduced, without back substitution. */
  boolean isReduced() {
    return panels.size() <= 1;
  }

  /** Whether the rows without a pivot are also zero from {@code pivotColumnLimit} on. */
  boolean isConsistent() {
    int columns = (int) matrix.columns();
    return skipZeroColumns(pivotColumnLimit, columns) == columns;
  }

  /** Returns the given non-pivot columns of the nonzero rows of the reduced row echelon form. */
  DeviceMatrix backSubstitute(BitSet columns) {
    DeviceMatrix result =
        GatherScatter.gatherColumns(window.getBlock(0, 0, rank, window.columns()), columns);
    MatrixWindow resultWindow = MatrixWindow.of(result);
    double unreportedWork = 0;
    for (int i = panels.size() - 1; i > 0; i--) {
      Panel panel = panels.get(i);
      // The panel's rows are zero to its left, so whole words of the result can be skipped.
      int skippedColumns = columns.get(0, panel.firstColumn).cardinality() & -Long.SIZE;
      long columnCount = result.columns() - skippedColumns;
      int pivotCount = panel.pivotColumns.cardinality();
      if (columns.length() > panel.firstColumn) {
        try (var _ = context.scope()) {
          addProduct(
              selectCoefficients(panel, 0, panel.firstRow),
              resultWindow.getBlock(panel.firstRow, skippedColumns, pivotCount, columnCount),
              resultWindow.getBlock(0, skippedColumns, panel.firstRow, columnCount));
        }
        unreportedWork += (double) panel.firstRow * pivotCount * (double) columnCount;
      }
      if (unreportedWork > WORK_PER_REPORT) {
        context.finish();
        progress.advance(unreportedWork);
        unreportedWork = 0;
      }
    }
    return result;
  }

  private void runForwardPass(PanelFactorization factorization) {
    long rows = matrix.rows();
    int panelWidth = factorization.getPanelWidth();
    try (DeviceMatrix pivotRows =
        DeviceMatrix.createUninitialized(context, Math.min(rows, panelWidth), matrix.columns())) {
      for (int column = 0; column < pivotColumnLimit && rank < rows; ) {
        double workBefore = estimateRemainingWork(column);
        int panelEnd = column + Math.min(panelWidth, pivotColumnLimit - column);
        Pivots pivots = factorization.findPivots(rank, column, panelEnd - column);
        if (pivots.columns().isEmpty()) {
          column = skipZeroColumns(panelEnd, pivotColumnLimit);
        } else {
          try (var _ = context.scope()) {
            Panel panel = new Panel(rank, column, pivots.columns());
            reducePivotRows(panel, pivots, factorization.getPivotBlockInverse(pivots), pivotRows);
            updateTrailingRows(panel, panelEnd, pivots);
            recordPanel(panel);
          }
          column = panelEnd;
        }
        progress.advance(workBefore - estimateRemainingWork(column));
      }
    }
  }

  /** Moves the pivot rows to the top of the panel, and multiplies them by {@code inverse}. */
  private void reducePivotRows(
      Panel panel, Pivots pivots, MatrixWindow inverse, DeviceMatrix scratch) {
    int pivotCount = pivots.rows().length;
    int columnCount = pivots.endColumn() - panel.firstColumn;
    extractPivotRows(panel, pivots.rows(), scratch);
    addProduct(
        inverse,
        MatrixWindow.of(scratch).getBlock(0, panel.firstColumn, pivotCount, columnCount),
        window.getBlock(panel.firstRow, panel.firstColumn, pivotCount, columnCount));
  }

  /** Eliminates the panel's pivot columns from the rows below its reduced pivot rows. */
  private void updateTrailingRows(Panel panel, int panelEnd, Pivots pivots) {
    int pivotCount = pivots.rows().length;
    int firstRow = panel.firstRow + pivotCount;
    int rowCount = pivots.endRow() - firstRow;
    if (rowCount <= 0 || pivots.endColumn() <= panelEnd) {
      return;
    }
    // The last panel may end within a word. The update then includes the panel itself, so the
    // coefficients must be copied out of it.
    boolean aligned = panelEnd % Long.SIZE == 0;
    int firstColumn = aligned ? panelEnd : panel.firstColumn;
    int columnCount = pivots.endColumn() - firstColumn;
    MatrixWindow panelRows =
        window.getBlock(firstRow, panel.firstColumn, rowCount, panelEnd - panel.firstColumn);
    addProduct(
        aligned
            ? selectCoefficients(panel, firstRow, rowCount)
            : MatrixWindow.of(GatherScatter.gatherColumns(panelRows, panel.pivotColumns)),
        window.getBlock(panel.firstRow, firstColumn, pivotCount, columnCount),
        window.getBlock(firstRow, firstColumn, rowCount, columnCount));
  }

  private void recordPanel(Panel panel) {
    panels.add(panel);
    panel.pivotColumns.stream().forEach(column -> pivotColumns.set(panel.firstColumn + column));
    rank += panel.pivotColumns.cardinality();
  }

  /** Returns the bits of a range of rows in the panel's pivot columns. */
  private MatrixWindow selectCoefficients(Panel panel, int firstRow, int rowCount) {
    return GatherScatter.selectColumns(
        window.getBlock(firstRow, panel.firstColumn, rowCount, panel.pivotColumns.length()),
        panel.pivotColumns);
  }

  /**
   * Moves the pivot rows to {@code scratch}, and zeroes as many rows at the top of the panel. Any
   * other row among those moves to a position that a pivot row has vacated.
   */
  private void extractPivotRows(Panel panel, int[] pivotRows, DeviceMatrix scratch) {
    int pivotCount = pivotRows.length;
    // Move y is the pair (pivot row, row of scratch), and also relocates row firstRow + y. So a
    // pivot row that is itself at firstRow + y, with y < pivotCount, must be assigned to move y.
    BitSet reservedMoves = new BitSet();
    for (int pivotRow : pivotRows) {
      if (pivotRow - panel.firstRow < pivotCount) {
        reservedMoves.set(pivotRow - panel.firstRow);
      }
    }
    int[] moves = new int[2 * pivotCount];
    for (int i = 0, freeMove = -1; i < pivotCount; i++) {
      int move = pivotRows[i] - panel.firstRow;
      if (move >= pivotCount) {
        freeMove = reservedMoves.nextClearBit(freeMove + 1);
        move = freeMove;
      }
      moves[2 * move] = pivotRows[i];
      moves[2 * move + 1] = i;
    }
    try (Buffer<int[]> deviceMoves = context.buffer(moves)) {
      BitKernels.run(
          EliminationKernels.getKernel(context, "extract_pivot_rows"),
          pivotCount * matrix.stride(),
          matrix,
          matrix.stride(),
          panel.firstColumn / Long.SIZE,
          panel.firstRow,
          deviceMoves,
          pivotCount,
          scratch);
    }
  }

  /**
   * Searches the columns [startColumn, endColumn) of the rows without a pivot. Returns the first
   * column of the first word with a set bit there, or else {@code endColumn}. Waits for the device.
   */
  private int skipZeroColumns(int startColumn, int endColumn) {
    long rows = matrix.rows();
    if (rank == rows || startColumn >= endColumn) {
      return endColumn;
    }
    long endWord = BitLayout.countWords(endColumn);
    long tasksPerRow =
        Math.ceilDiv(endWord - startColumn / Long.SIZE, EliminationKernels.SCAN_LENGTH);
    try (Buffer<int[]> result = context.buffer(new int[] {(int) endWord})) {
      BitKernels.run(
          EliminationKernels.getKernel(context, "find_first_nonzero_word"),
          (rows - rank) * tasksPerRow,
          matrix,
          matrix.stride(),
          rank,
          rows,
          startColumn,
          endColumn,
          result);
      int firstWord = result.read()[0];
      return firstWord == endWord ? endColumn : firstWord * Long.SIZE;
    }
  }

  private double estimateRemainingWork(int column) {
    return estimateForwardWork(
        (double) (matrix.rows() - rank),
        (double) (matrix.columns() - column),
        pivotColumnLimit - column);
  }

  /**
   * Adds {@code left} × {@code right} to {@code target}. The windows may be in the same matrix, but
   * {@code target} must share no word with an operand.
   */
  private static void addProduct(MatrixWindow left, MatrixWindow right, MatrixWindow target) {
    ProductExecutor.execute(Product.of(Semiring.GF2, left, right, target, /* accumulate= */ true));
  }
}
