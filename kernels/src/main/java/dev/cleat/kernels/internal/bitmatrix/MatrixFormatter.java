package dev.cleat.kernels.internal.bitmatrix;

/** Formats a matrix as text, downloading only its top left corner. */
public final class MatrixFormatter {
  private static final int MAX_SHOWN_ROWS = 16;
  private static final int MAX_SHOWN_COLUMNS = Long.SIZE;

  /** Latency dominates a download of up to this many words, so several rows share one. */
  private static final int MAX_DOWNLOAD_WORDS = 1 << 13;

  private MatrixFormatter() {}

  /**
   * Returns the dimensions, followed by one line for each shown row. A set bit is {@code 1} and a
   * clear bit is a dot. {@code >} and {@code v} mark omitted columns and rows.
   */
  public static String format(DeviceMatrix matrix) {
    if (matrix.buffer().isClosed()) {
      return "closed " + matrix;
    }
    long shownRows = matrix.columns() == 0 ? 0 : Math.min(matrix.rows(), MAX_SHOWN_ROWS);
    long stride = matrix.stride();
    long rowsPerDownload = Math.max(1, MAX_DOWNLOAD_WORDS / Math.max(1, stride));
    StringBuilder text = new StringBuilder(matrix.toString());
    long[] words = {};
    char[] line = new char[(int) Math.min(matrix.columns(), MAX_SHOWN_COLUMNS)];
    for (long row = 0; row < shownRows; row++) {
      if (row % rowsPerDownload == 0) {
        long lastRow = Math.min(row + rowsPerDownload, shownRows) - 1;
        words = matrix.buffer().slice(row * stride, lastRow * stride + 1).read();
      }
      long word = words[(int) (row % rowsPerDownload * stride)];
      for (int column = 0; column < line.length; column++) {
        line[column] = ".1".charAt((int) (word >>> column) & 1);
      }
      text.append('\n').append(line).append(matrix.columns() > MAX_SHOWN_COLUMNS ? " >" : "");
    }
    return text.append(shownRows > 0 && matrix.rows() > shownRows ? "\nv" : "").toString();
  }
}
