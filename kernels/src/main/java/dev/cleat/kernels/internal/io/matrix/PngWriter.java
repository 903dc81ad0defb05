package dev.cleat.kernels.internal.io.matrix;

import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;

/** Streams a matrix to a grayscale PNG of one bit per pixel, in which a set bit is black. */
public final class PngWriter {
  private static final int IDAT_CHUNK_LENGTH = 1 << 16;

  /** IHDR after the size: bit depth 1, grayscale, deflate, adaptive filtering, no interlacing. */
  private static final byte[] HEADER_SUFFIX = {1, 0, 0, 0, 0};

  private static final byte FILTER_NONE = 0;

  private PngWriter() {}

  /** Writes {@code matrix} to {@code output}, and advances {@code progress} by one for each row. */
  public static void writeMatrix(DeviceMatrix matrix, OutputStream output, ProgressTracker progress)
      throws IOException {
    long rowCount = matrix.rows();
    long columnCount = matrix.columns();
    if (Math.min(rowCount, columnCount) == 0
        || Math.max(rowCount, columnCount) > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "matrix must have 1 to %s rows and columns to be written as a PNG, but was %s x %s. Write a .mtx file instead."
              .formatted(Integer.MAX_VALUE, rowCount, columnCount));
    }
    output.write(PngChunkReader.SIGNATURE);
    ByteBuffer header = ByteBuffer.allocate(2 * Integer.BYTES + HEADER_SUFFIX.length);
    header.putInt((int) columnCount).putInt((int) rowCount).put(HEADER_SUFFIX);
    writeChunk(output, "IHDR", header.flip());
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    try (OutputStream imageData =
        new BufferedOutputStream(
            new DeflaterOutputStream(new ImageDataStream(output), deflater, IDAT_CHUNK_LENGTH),
            IDAT_CHUNK_LENGTH)) {
      RowDownloader downloader = new RowDownloader(matrix, progress);
      int bytesPerRow = (int) Math.ceilDiv(columnCount, Byte.SIZE);
      ByteBuffer scanline = ByteBuffer.allocate(1 + bytesPerRow + Long.BYTES);
      for (long row = 0; row < rowCount; row++) {
        scanline.clear().put(FILTER_NONE);
        for (long word : downloader.nextRow()) {
          // PNG stores the leftmost pixel in the highest bit, and black as 0.
          scanline.putLong(~Long.reverse(word));
        }
        imageData.write(scanline.array(), 0, 1 + bytesPerRow);
      }
    } finally {
      deflater.end();
    }
    writeChunk(output, "IEND", ByteBuffer.allocate(0));
  }

  private static void writeChunk(OutputStream output, String type, ByteBuffer data)
      throws IOException {
    ByteBuffer chunk = ByteBuffer.allocate(3 * Integer.BYTES + data.remaining());
    chunk.putInt(data.remaining()).put(type.getBytes(StandardCharsets.US_ASCII)).put(data);
    CRC32 crc = new CRC32();
    crc.update(chunk.array(), Integer.BYTES, chunk.position() - Integer.BYTES);
    output.write(chunk.putInt((int) crc.getValue()).array());
  }

  /** Wraps the bytes of each write call in an IDAT chunk. */
  private static final class ImageDataStream extends OutputStream {
    private final OutputStream output;

    ImageDataStream(OutputStream output) {
      this.output = output;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value});
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      writeChunk(output, "IDAT", ByteBuffer.wrap(bytes, offset, length));
    }
  }
}
