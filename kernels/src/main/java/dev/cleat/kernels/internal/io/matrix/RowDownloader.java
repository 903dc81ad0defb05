package dev.cleat.kernels.internal.io.matrix;

import dev.cleat.kernels.internal.bitmatrix.BitLayout;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.progress.ProgressTracker;

/** Iterates over a matrix's rows, which it downloads in batches. Progress is reported in rows. */
final class RowDownloader {
  private static final int BATCH_WORD_COUNT = 1 << 16;

  private final DeviceMatrix matrix;
  private final ProgressTracker progress;
  private final int stride;
  private final long[] batch;
  private final long[] rowWords;
  private long downloadedWordCount;
  private int batchOffset;

  RowDownloader(DeviceMatrix matrix, ProgressTracker progress) {
    this.matrix = matrix;
    this.progress = progress;
    this.stride = matrix.getSize().toArrayLength(matrix.stride());
    long batchRowCount =
        Math.min(matrix.rows(), Math.max(1, BATCH_WORD_COUNT / Math.max(1, stride)));
    this.batch = new long[(int) batchRowCount * stride];
    this.rowWords = new long[batchRowCount == 0 ? 0 : (int) BitLayout.countWords(matrix.columns())];
    this.batchOffset = batch.length;
  }

  /** Returns the next row's words without padding, in an array that the next call overwrites. */
  long[] nextRow() {
    if (batchOffset == batch.length) {
      progress.advance(downloadedWordCount == 0 ? 0 : (double) batch.length / stride);
      long endIndex = Math.min(downloadedWordCount + batch.length, matrix.buffer().length());
      matrix.buffer().slice(downloadedWordCount, endIndex).readInto(batch);
      downloadedWordCount = endIndex;
      batchOffset = 0;
    }
    System.arraycopy(batch, batchOffset, rowWords, 0, rowWords.length);
    batchOffset += stride;
    return rowWords;
  }
}
