package dev.cleat.kernels.internal.io.matrix;

import dev.cleat.kernels.internal.io.text.Quoting;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/**
 * A cursor over the chunks of a PNG file. It verifies each chunk's CRC, and rejects an EXIF chunk
 * that rotates or mirrors the image.
 */
final class PngChunkReader {
  static final byte[] SIGNATURE = {(byte) 0x89, 'P', 'N', 'G', '\r', '\n', 0x1A, '\n'};

  /** The length of a full palette, which is the longest chunk that is read into memory. */
  private static final int MAX_BUFFERED_CHUNK_LENGTH = 3 * 256;

  private static final int MAX_EXIF_LENGTH = 1 << 16;
  private static final int EXIF_ENTRY_LENGTH = 12;
  private static final int ORIENTATION_TAG = 274;
  private static final int IDENTITY_ORIENTATION = 1;
  private static final int MAX_ORIENTATION = 8;

  private final Path file;
  private final CRC32 crc = new CRC32();
  private final DataInputStream input;
  private String chunkType = "";
  private long remainingByteCount;

  /** Checks the signature and moves to the first chunk. {@code file} is for messages only. */
  PngChunkReader(Path file, InputStream source) throws IOException {
    this.file = file;
    this.input = new DataInputStream(new CheckedInputStream(new BufferedInputStream(source), crc));
    if (!Arrays.equals(input.readNBytes(SIGNATURE.length), SIGNATURE)) {
      throw createError("The file does not start with the PNG signature.");
    }
    readChunkHeader();
  }

  String getChunkType() {
    return chunkType;
  }

  /** Returns the number of unread data bytes in the current chunk. */
  long getRemainingByteCount() {
    return remainingByteCount;
  }

  /** Returns the data of the current chunk, and moves to the next chunk. */
  byte[] readChunk() throws IOException {
    if (remainingByteCount > MAX_BUFFERED_CHUNK_LENGTH) {
      throw createError(
          "The %s chunk must have at most %s bytes, but has %s."
              .formatted(chunkType, MAX_BUFFERED_CHUNK_LENGTH, remainingByteCount));
    }
    byte[] data = new byte[(int) remainingByteCount];
    input.readFully(data);
    remainingByteCount = 0;
    nextChunk();
    return data;
  }

  /** Skips the rest of the current chunk, and moves to the next chunk. */
  void nextChunk() throws IOException {
    finishChunk();
    readChunkHeader();
  }

  /** Verifies all remaining chunks, including the final IEND. */
  void skipToEnd() throws IOException {
    while (!chunkType.equals("IEND")) {
      nextChunk();
    }
    finishChunk();
  }

  /** Returns the concatenated data of the consecutive IDAT chunks that start at the current one. */
  InputStream openImageData() {
    return new ImageDataStream();
  }

  IllegalArgumentException createError(String message) {
    return new IllegalArgumentException(file + ": " + message);
  }

  private void readChunkHeader() throws IOException {
    remainingByteCount = Integer.toUnsignedLong(input.readInt());
    crc.reset();
    chunkType = new String(input.readNBytes(4), StandardCharsets.US_ASCII);
  }

  private void finishChunk() throws IOException {
    byte[] exif =
        chunkType.equals("eXIf")
            ? input.readNBytes((int) Math.min(remainingByteCount, MAX_EXIF_LENGTH))
            : new byte[0];
    input.skipNBytes(remainingByteCount - exif.length);
    if ((int) crc.getValue() != input.readInt()) {
      throw createError(
          "The chunk " + Quoting.quoteText(chunkType) + " is corrupt: its CRC does not match.");
    }
    int orientation =
        exif.length == 0 ? IDENTITY_ORIENTATION : findOrientation(ByteBuffer.wrap(exif));
    if (orientation > IDENTITY_ORIENTATION && orientation <= MAX_ORIENTATION) {
      throw createError(
          ("The EXIF orientation is %s, so rows and columns are not stored as they are displayed."
                  + " Apply or remove that tag.")
              .formatted(orientation));
    }
  }

  /**
   * Returns the orientation tag, or the identity if it is absent or the data is malformed. The
   * core's EXIF parser is not used, because it needs java.desktop.
   */
  private static int findOrientation(ByteBuffer exif) {
    try {
      exif.order(exif.get(0) == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
      int directoryOffset = exif.getInt(4);
      for (int i = 0; i < exif.getChar(directoryOffset); i++) {
        int entryOffset = directoryOffset + Short.BYTES + i * EXIF_ENTRY_LENGTH;
        if (exif.getChar(entryOffset) == ORIENTATION_TAG) {
          return exif.getChar(entryOffset + EXIF_ENTRY_LENGTH - Integer.BYTES);
        }
      }
      return IDENTITY_ORIENTATION;
    } catch (IndexOutOfBoundsException _) {
      return IDENTITY_ORIENTATION;
    }
  }

  private final class ImageDataStream extends InputStream {
    @Override
    public int read() throws IOException {
      byte[] singleByte = new byte[1];
      return read(singleByte, 0, 1) < 0 ? -1 : singleByte[0] & 0xFF;
    }

    @Override
    public int read(byte[] destination, int offset, int length) throws IOException {
      while (remainingByteCount == 0 && chunkType.equals("IDAT")) {
        nextChunk();
      }
      if (!chunkType.equals("IDAT")) {
        return -1;
      }
      int byteCount = (int) Math.min(length, remainingByteCount);
      input.readFully(destination, offset, byteCount);
      remainingByteCount -= byteCount;
      return byteCount;
    }
  }
}
