package dev.cleat.kernels.internal.outofcore;

import dev.cleat.Context;
import dev.cleat.kernels.internal.bitmatrix.BitLayout;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.MatrixFills;
import dev.cleat.kernels.internal.bitmatrix.MatrixSize;
import dev.cleat.kernels.internal.bitmatrix.RowTransfers;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.LongStream;

/** The operations on a {@link StripMatrix} other than products, with their argument checks. */
public final class StripMatrixOperations {
  /** The words of a row that are compared at a time. */
  private static final int COMPARISON_CHUNK_WORDS = 1 << 11;

  private StripMatrixOperations() {}

  /** Returns the columns of the set bits in a row. */
  public static BitSet readRow(StripMatrix matrix, long row) {
    long[] words = allocateRowWords(matrix.getSize(), row);
    matrix.readRow(row, 0, matrix.getSize().columns(), words, 0);
    return BitSet.valueOf(words);
  }

  /** Overwrites a row, so that exactly the given columns are set. */
  public static void writeRow(StripMatrix matrix, long row, BitSet setColumns) {
    MatrixSize size = matrix.getSize();
    long[] words = allocateRowWords(size, row);
    if (!setColumns.isEmpty()) {
      size.checkPosition(row, setColumns.length() - 1);
    }
    long[] leadingWords = setColumns.toLongArray();
    System.arraycopy(leadingWords, 0, words, 0, leadingWords.length);
    matrix.writeRow(row, 0, size.columns(), words, 0);
  }

  /** Returns a device copy of the {@code rows} x {@code columns} block at (row, column). */
  public static DeviceMatrix uploadBlock(
      Context context, StripMatrix matrix, long row, long column, long rows, long columns) {
    matrix.getSize().checkBlock(row, column, rows, columns);
    return DeviceMatrix.create(
        context,
        rows,
        columns,
        block -> {
          StripMatrix.Tile tile = matrix.getTile(row, column, rows, columns);
          if (tile.isContiguous()) {
            tile.uploadTo(block.buffer());
          } else {
            RowTransfers.uploadRows(
                block,
                (i, batch, offset) -> matrix.readRow(row + i, column, columns, batch, offset));
            matrix.addTransferredBytes(block.buffer().bytes());
          }
        });
  }

  /** Overwrites the block of {@code matrix} at (row, column) with a device matrix. */
  public static void downloadBlock(DeviceMatrix block, StripMatrix matrix, long row, long column) {
    matrix.getSize().checkBlock(row, column, block.rows(), block.columns());
    block.checkOpen();
    StripMatrix.Tile tile = matrix.getTile(row, column, block.rows(), block.columns());
    if (tile.isContiguous()) {
      tile.downloadFrom(block.buffer());
    } else {
      RowTransfers.downloadRows(
          block,
          (i, batch, offset) -> matrix.writeRow(row + i, column, block.columns(), batch, offset));
      matrix.addTransferredBytes(block.buffer().bytes());
    }
  }

  /** Overwrites the matrix with {@link MatrixFills#fillRandom}, one tile at a time. */
  public static void fillRandom(Context context, StripMatrix matrix, double density, long seed) {
    MatrixFills.checkDensity(density);
    long rows = matrix.getSize().rows();
    long columns = matrix.getSize().columns();
    long tileSize =
        BlockingPlan.selectTileSize(
            BlockingPlan.countAvailableWords(context), matrix.getStripColumns());
    try (ProgressTracker progress =
        ProgressTracker.start("random matrix", (double) rows * (double) columns)) {
      for (long column = 0; column < columns && rows > 0; column += tileSize) {
        for (long row = 0; row < rows; row += tileSize) {
          StripMatrix.Tile tile = matrix.getTile(row, column, tileSize, tileSize);
          try (DeviceMatrix block =
              DeviceMatrix.createUninitialized(context, tile.rows(), tile.columns())) {
            MatrixFills.fillRandom(block, row, column, density, seed);
            tile.downloadFrom(block.buffer());
          }
          progress.advance((double) tile.rows() * (double) tile.columns());
        }
      }
    }
  }

  /** Whether both matrices have the same dimensions and bits. Rows are compared in parallel. */
  public static boolean haveEqualContent(StripMatrix left, StripMatrix right) {
    MatrixSize size = left.getSize();
    return size.equals(right.getSize())
        && (size.columns() == 0
            || LongStream.range(0, size.rows())
                .parallel()
                .allMatch(row -> haveEqualRow(left, right, row)));
  }

  private static boolean haveEqualRow(StripMatrix left, StripMatrix right, long row) {
    long columns = left.getSize().columns();
    long[] leftWords =
        new long[(int) Math.min(COMPARISON_CHUNK_WORDS, BitLayout.countWords(columns))];
    long[] rightWords = new long[leftWords.length];
    long chunkBits = (long) leftWords.length * Long.SIZE;
    for (long column = 0; column < columns; column += chunkBits) {
      long bitCount = Math.min(chunkBits, columns - column);
      left.readRow(row, column, bitCount, leftWords, 0);
      right.readRow(row, column, bitCount, rightWords, 0);
      if (!Arrays.equals(leftWords, rightWords)) {
        return false;
      }
    }
    return true;
  }

  /** Checks that the row exists and fits in a {@link BitSet}, and returns an array for it. */
  private static long[] allocateRowWords(MatrixSize size, long row) {
    size.checkBlock(row, 0, 1, size.columns());
    if (size.columns() > Integer.MAX_VALUE) {
      throw new IllegalStateException(
          "A row must have fewer than 2^31 columns to fit in a BitSet, but this is a %s. Process it in submatrices."
              .formatted(size));
    }
    return new long[(int) BitLayout.countWords(size.columns())];
  }
}
