package dev.cleat.kernels.internal.bitmatrix;

import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;

/** Converts between a device matrix and rows of {@link BitSet}s or booleans. */
public final class HostConversions {
  private HostConversions() {}

  /** Overwrites the matrix with one set of column indices for each row. */
  public static void uploadBitSets(DeviceMatrix matrix, List<BitSet> rows) {
    Iterator<BitSet> rowIterator = rows.iterator();
    RowTransfers.uploadRows(
        matrix,
        (row, batch, offset) -> {
          BitSet bits = rowIterator.next();
          if (bits.length() > matrix.columns()) {
            matrix.getSize().checkPosition(row, bits.length() - 1);
          }
          long[] words = bits.toLongArray();
          System.arraycopy(words, 0, batch, offset, words.length);
        });
  }

  public static List<BitSet> downloadBitSets(DeviceMatrix matrix) {
    MatrixSize size = matrix.getSize();
    int rowWords = (int) BitLayout.countWords(size.toArrayLength(matrix.columns()));
    List<BitSet> rows = new ArrayList<>(size.toArrayLength(matrix.rows()));
    RowTransfers.downloadRows(
        matrix,
        (_, batch, offset) -> rows.add(BitSet.valueOf(LongBuffer.wrap(batch, offset, rowWords))));
    return rows;
  }

  /** Overwrites the matrix, whose column count must be the length of {@code rows[0]}. */
  public static void uploadBooleans(DeviceMatrix matrix, boolean[][] rows) {
    RowTransfers.uploadRows(
        matrix,
        (row, batch, offset) -> {
          boolean[] bits = rows[row];
          if (bits.length != matrix.columns()) {
            throw new IllegalArgumentException(
                "rows[%s] must have length %s, like rows[0], but has length %s."
                    .formatted(row, matrix.columns(), bits.length));
          }
          for (int column = 0; column < bits.length; column++) {
            batch[offset + column / Long.SIZE] |= (bits[column] ? 1L : 0L) << column;
          }
        });
  }

  public static boolean[][] downloadBooleans(DeviceMatrix matrix) {
    MatrixSize size = matrix.getSize();
    int columns = size.toArrayLength(matrix.columns());
    boolean[][] rows = new boolean[size.toArrayLength(matrix.rows())][columns];
    RowTransfers.downloadRows(
        matrix,
        (row, batch, offset) -> {
          boolean[] bits = rows[row];
          for (int wordIndex = 0; wordIndex < BitLayout.countWords(columns); wordIndex++) {
            for (long word = batch[offset + wordIndex]; word != 0; word &= word - 1) {
              bits[wordIndex * Long.SIZE + Long.numberOfTrailingZeros(word)] = true;
            }
          }
        });
    return rows;
  }
}
