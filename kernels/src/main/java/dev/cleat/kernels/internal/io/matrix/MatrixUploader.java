package dev.cleat.kernels.internal.io.matrix;

import dev.cleat.Context;
import dev.cleat.kernels.internal.bitmatrix.BitLayout;
import dev.cleat.kernels.internal.bitmatrix.BitPositions;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.Function;

/**
 * Creates a matrix on the device and fills it in batches, which bounds the host memory that reading
 * a file needs. A caller uses either {@link #setBit} or {@link #appendRow}, never both. The matrix
 * belongs to the enclosing scope.
 */
public final class MatrixUploader {
  private static final int INITIAL_BATCH_LENGTH = 1 << 8;
  private static final int MAX_BATCH_LENGTH = 1 << 20;

  private final DeviceMatrix matrix;

  /** The pending (row, column) pairs or, if {@code isAppendingRows}, the pending padded rows. */
  private long[] batch = new long[INITIAL_BATCH_LENGTH];

  private int pendingCount;
  private boolean isAppendingRows;
  private long uploadedWordCount;

  /**
   * Allocates a matrix of zeros.
   *
   * @param errorFactory creates the exception that is thrown, before any allocation, if the matrix
   *     is too large for the device
   */
  public MatrixUploader(
      Context context,
      long rowCount,
      long columnCount,
      Function<String, IllegalArgumentException> errorFactory) {
    if (!fitsOnDevice(context, rowCount, columnCount)) {
      throw errorFactory.apply(formatTooLargeMessage(context, rowCount, columnCount));
    }
    matrix = DeviceMatrix.createZeros(context, rowCount, columnCount);
  }

  public static boolean fitsOnDevice(Context context, long rowCount, long columnCount) {
    return computeByteCount(rowCount, columnCount) <= getMaxBufferBytes(context);
  }

  public static String formatTooLargeMessage(Context context, long rowCount, long columnCount) {
    return String.format(
        Locale.ROOT,
        "A %d x %d bit matrix needs %,.0f bytes, but a buffer on this device is limited to %,.0f.",
        rowCount,
        columnCount,
        computeByteCount(rowCount, columnCount),
        getMaxBufferBytes(context));
  }

  public void setBit(long row, long column) {
    ensureCapacity(2);
    batch[pendingCount++] = row;
    batch[pendingCount++] = column;
  }

  /** Sets the next row to {@code words}, which do not include the row's padding. */
  void appendRow(long[] words) {
    int stride = (int) matrix.stride();
    isAppendingRows = true;
    ensureCapacity(stride);
    System.arraycopy(words, 0, batch, pendingCount, words.length);
    pendingCount += stride;
  }

  /** Uploads the last batch and returns the matrix. */
  public DeviceMatrix finishUpload() {
    flushBatch();
    return matrix;
  }

  private void ensureCapacity(int additionalCount) {
    if (pendingCount + additionalCount > batch.length && batch.length >= MAX_BATCH_LENGTH) {
      flushBatch();
    }
    if (pendingCount + additionalCount > batch.length) {
      batch = Arrays.copyOf(batch, Math.max(2 * batch.length, pendingCount + additionalCount));
    }
  }

  private void flushBatch() {
    long[] pending = Arrays.copyOf(batch, pendingCount);
    if (isAppendingRows) {
      matrix.buffer().write(uploadedWordCount, pending);
      uploadedWordCount += pendingCount;
    } else {
      BitPositions.setBits(matrix, pending);
    }
    pendingCount = 0;
  }

  /**
   * Returns a double, because the size that a file declares may overflow a long. A dimension of 0
   * counts as 1, because the other dimension still costs time and memory.
   */
  private static double computeByteCount(long rowCount, long columnCount) {
    return (double) Math.max(1, rowCount)
        * (double) BitLayout.computeStride(Math.max(1, columnCount))
        * Long.BYTES;
  }

  private static double getMaxBufferBytes(Context context) {
    return (double) Math.min(context.device().maxAllocation(), context.memory().limit());
  }
}
