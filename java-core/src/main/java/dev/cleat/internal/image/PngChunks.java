package dev.cleat.internal.image;

import java.awt.image.BufferedImage;
import java.awt.image.WritableRaster;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.zip.CRC32;
import javax.imageio.stream.ImageInputStream;

/** Verifies the checksums of a PNG file, which ImageIO does not, and keeps what ImageIO ignores. */
final class PngChunks {
  private static final int SIGNATURE_LENGTH = 8;
  private static final int BIT_DEPTH_OFFSET = 8;
  private static final int COLOR_TYPE_OFFSET = 9;
  private static final int GRAYSCALE = 0;
  private static final int MAX_LEVEL = 255;

  private final byte[] buffer = new byte[1 << 16];
  private int bitDepth;
  private int colorType;
  private int transparentGray = -1;
  private ImageOrientation orientation = ImageOrientation.IDENTITY;

  private PngChunks() {}

  /** Reads every chunk up to IEND, and throws if one is corrupt or missing. */
  static PngChunks read(ImageInputStream in) throws IOException {
    PngChunks chunks = new PngChunks();
    try (ZlibVerifier pixelData = new ZlibVerifier()) {
      in.seek(SIGNATURE_LENGTH);
      String type;
      do {
        type = chunks.readChunk(in, pixelData);
      } while (!type.equals("IEND"));
      pixelData.finish();
    } catch (EOFException e) {
      throw new IOException("the PNG is truncated before the end of its IEND chunk", e);
    }
    return chunks;
  }

  ImageOrientation orientation() {
    return orientation;
  }

  /**
   * Makes the gray level of the tRNS chunk transparent. Below 8 bits, ImageIO misses that level,
   * since it compares it with samples that it has already scaled to 8 bits.
   */
  void applyTransparency(BufferedImage image) {
    WritableRaster raster = image.getRaster();
    if (transparentGray < 0 || bitDepth >= Byte.SIZE || raster.getNumBands() != 2) {
      return;
    }
    int maxSample = (1 << bitDepth) - 1;
    int transparentLevel = (transparentGray & maxSample) * MAX_LEVEL / maxSample;
    int[] row = new int[raster.getWidth()];
    for (int y = 0; y < raster.getHeight(); y++) {
      raster.getSamples(0, y, row.length, 1, 0, row);
      for (int x = 0; x < row.length; x++) {
        row[x] = row[x] == transparentLevel ? 0 : MAX_LEVEL;
      }
      raster.setSamples(0, y, row.length, 1, 1, row);
    }
  }

  private String readChunk(ImageInputStream in, ZlibVerifier pixelData) throws IOException {
    long offset = in.getStreamPosition();
    long length = in.readUnsignedInt();
    in.readFully(buffer, 0, Integer.BYTES);
    String type = new String(buffer, 0, Integer.BYTES, StandardCharsets.US_ASCII);
    CRC32 crc = new CRC32();
    crc.update(buffer, 0, Integer.BYTES);
    for (long bytesRead = 0; bytesRead < length; bytesRead += buffer.length) {
      int count = (int) Math.min(buffer.length, length - bytesRead);
      in.readFully(buffer, 0, count);
      crc.update(buffer, 0, count);
      if (type.equals("IDAT")) {
        pixelData.update(buffer, count);
      } else if (bytesRead == 0) {
        parseMetadata(type, count);
      }
    }
    if (in.readUnsignedInt() != crc.getValue()) {
      throw new IOException(
          "the PNG chunk %s at offset %s has a wrong CRC checksum".formatted(type, offset));
    }
    return type;
  }

  private void parseMetadata(String type, int length) {
    if (type.equals("IHDR")) {
      bitDepth = buffer[BIT_DEPTH_OFFSET];
      colorType = buffer[COLOR_TYPE_OFFSET];
    } else if (type.equals("tRNS") && colorType == GRAYSCALE && length == Short.BYTES) {
      transparentGray = ByteBuffer.wrap(buffer).getChar();
    } else if (type.equals("eXIf")) {
      orientation = ImageOrientation.fromExif(Arrays.copyOf(buffer, length));
    }
  }
}
