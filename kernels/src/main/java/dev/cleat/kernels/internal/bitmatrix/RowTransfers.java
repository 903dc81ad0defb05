package dev.cleat.kernels.internal.bitmatrix;

import java.util.Arrays;

/** Uploads and downloads a matrix row by row, through a host array of bounded size. */
public final class RowTransfers {
  /** Reads or writes the words of one row. Rows are visited in ascending order. */
  @FunctionalInterface
  public interface RowAction {
    /** Processes the row whose words start at {@code batch[offset]}. */
    void apply(int row, long[] batch, int offset);
  }

  /** A batch of this size stays in the cache, and is cheap to allocate. */
  private static final int BATCH_WORDS = 1 << 16;

  private RowTransfers() {}

  /**
   * Overwrites all words of a matrix. {@code writer} receives each row zeroed. Bits that it sets in
   * the row's last word beyond the last column are discarded.
   */
  public static void uploadRows(DeviceMatrix matrix, RowAction writer) {
    int rows = matrix.getSize().toArrayLength(matrix.rows());
    int stride = matrix.getSize().toArrayLength(matrix.stride());
    int rowWords = (int) BitLayout.countWords(matrix.columns());
    long lastWordMask = -1L >>> -matrix.columns();
    long[] batch = allocateBatch(rows, stride);
    for (int row = 0; row < rows; ) {
      long firstWord = (long) row * stride;
      int offset = 0;
      Arrays.fill(batch, 0);
      for (; row < rows && offset + stride <= batch.length; row++, offset += stride) {
        writer.apply(row, batch, offset);
        if (rowWords > 0) {
          batch[offset + rowWords - 1] &= lastWordMask;
        }
      }
      matrix
          .buffer()
          .write(firstWord, offset == batch.length ? batch : Arrays.copyOf(batch, offset));
    }
  }

  /** Passes each row of a matrix to {@code reader}. The batch array is reused. */
  public static void downloadRows(DeviceMatrix matrix, RowAction reader) {
    matrix.checkOpen();
    int rows = matrix.getSize().toArrayLength(matrix.rows());
    int stride = matrix.getSize().toArrayLength(matrix.stride());
    long[] batch = allocateBatch(rows, stride);
    for (int row = 0; row < rows; ) {
      long firstWord = (long) row * stride;
      long endWord = Math.min(firstWord + batch.length, matrix.buffer().length());
      matrix.buffer().slice(firstWord, endWord).readInto(batch);
      for (int offset = 0; row < rows && offset + stride <= batch.length; row++, offset += stride) {
        reader.apply(row, batch, offset);
      }
    }
  }

  /** Returns an array for a whole number of rows: about {@link #BATCH_WORDS}, or else one row. */
  private static long[] allocateBatch(int rows, int stride) {
    return new long[stride * Math.min(rows, Math.max(1, BATCH_WORDS / Math.max(1, stride)))];
  }
}
