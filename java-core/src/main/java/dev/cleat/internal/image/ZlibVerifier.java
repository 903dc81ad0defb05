package dev.cleat.internal.image;

import java.io.IOException;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/**
 * Inflates a zlib stream to its end, to verify its Adler-32 checksum. ImageIO stops at the last
 * pixel, and so never reaches the checksum.
 */
final class ZlibVerifier implements AutoCloseable {
  private final Inflater inflater = new Inflater();
  private final byte[] discarded = new byte[1 << 16];

  /** Consumes the first {@code length} bytes of {@code data} as the next part of the stream. */
  void update(byte[] data, int length) throws IOException {
    inflater.setInput(data, 0, length);
    try {
      int inflatedCount;
      do {
        inflatedCount = inflater.inflate(discarded);
      } while (inflatedCount > 0);
    } catch (DataFormatException e) {
      throw new IOException("the compressed pixel data is corrupt: " + e.getMessage(), e);
    }
  }

  /** Throws unless the stream is complete, and prepares for another. */
  void finish() throws IOException {
    if (!inflater.finished()) {
      throw new IOException("the compressed pixel data is truncated before its checksum");
    }
    inflater.reset();
  }

  @Override
  public void close() {
    inflater.close();
  }
}
