package dev.cleat.kernels.internal.io.matrix;

import dev.cleat.kernels.internal.bitmatrix.BitCounts;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** Writes a matrix in the Matrix Market exchange format, as the coordinates of its set bits. */
public final class MatrixMarketWriter {
  static final String PATTERN_BANNER = "%%MatrixMarket matrix coordinate pattern general";

  private static final int FLUSH_THRESHOLD_LENGTH = 1 << 16;

  private MatrixMarketWriter() {}

  /** Writes {@code matrix} to {@code output}, and advances {@code progress} by one for each row. */
  public static void writeMatrix(DeviceMatrix matrix, OutputStream output, ProgressTracker progress)
      throws IOException {
    StringBuilder text = new StringBuilder(PATTERN_BANNER);
    text.append('\n').append(matrix.rows()).append(' ').append(matrix.columns());
    text.append(' ').append(BitCounts.countSetBits(matrix)).append('\n');
    RowDownloader downloader = new RowDownloader(matrix, progress);
    for (long row = 0; row < matrix.rows() && matrix.columns() > 0; row++) {
      long[] words = downloader.nextRow();
      for (int wordIndex = 0; wordIndex < words.length; wordIndex++) {
        for (long bits = words[wordIndex]; bits != 0; bits &= bits - 1) {
          long column = (long) wordIndex * Long.SIZE + Long.numberOfTrailingZeros(bits);
          text.append(row + 1).append(' ').append(column + 1).append('\n');
        }
        if (text.length() >= FLUSH_THRESHOLD_LENGTH) {
          flushText(text, output);
          // Checks for an interrupt, since one batch of dense rows takes long to format.
          progress.advance(0);
        }
      }
    }
    flushText(text, output);
  }

  private static void flushText(StringBuilder text, OutputStream output) throws IOException {
    output.write(text.toString().getBytes(StandardCharsets.UTF_8));
    text.setLength(0);
  }
}
