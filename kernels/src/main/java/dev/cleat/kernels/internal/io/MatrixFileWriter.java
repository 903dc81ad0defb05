package dev.cleat.kernels.internal.io;

import dev.cleat.internal.io.AtomicFileWriter;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.io.matrix.MatrixMarketWriter;
import dev.cleat.kernels.internal.io.matrix.PngWriter;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** Writes a matrix atomically, in the format of the file's extension. */
public final class MatrixFileWriter {
  private static final int GZIP_BUFFER_LENGTH = 1 << 16;

  private MatrixFileWriter() {}

  /**
   * Creates or replaces {@code file}.
   *
   * @throws IllegalArgumentException if the extension is not .mtx, .mtx.gz or .png
   */
  public static void writeMatrix(DeviceMatrix matrix, Path file) {
    if (!FileExtensions.hasExtension(file, ".png")
        && !FileExtensions.hasFormatExtension(file, ".mtx")) {
      throw new IllegalArgumentException(
          "file must have the extension .mtx, .mtx.gz or .png, but was " + file + ".");
    }
    try (ProgressTracker progress =
        ProgressTracker.start("writing " + file.getFileName(), (double) matrix.rows())) {
      AtomicFileWriter.write(
          file, channel -> encodeMatrix(matrix, file, Channels.newOutputStream(channel), progress));
    }
  }

  private static void encodeMatrix(
      DeviceMatrix matrix, Path file, OutputStream output, ProgressTracker progress)
      throws IOException {
    if (FileExtensions.hasExtension(file, ".png")) {
      PngWriter.writeMatrix(matrix, output, progress);
    } else if (FileExtensions.hasExtension(file, ".gz")) {
      try (OutputStream gzipOutput = new FastGzipOutputStream(output)) {
        MatrixMarketWriter.writeMatrix(matrix, gzipOutput, progress);
      }
    } else {
      MatrixMarketWriter.writeMatrix(matrix, output, progress);
    }
  }

  /** Compresses at the fastest level. Closing it leaves the underlying stream open. */
  private static final class FastGzipOutputStream extends GZIPOutputStream {
    FastGzipOutputStream(OutputStream output) throws IOException {
      super(output, GZIP_BUFFER_LENGTH);
      def.setLevel(Deflater.BEST_SPEED);
    }

    @Override
    public void close() throws IOException {
      try {
        finish();
      } finally {
        def.end();
      }
    }
  }
}
