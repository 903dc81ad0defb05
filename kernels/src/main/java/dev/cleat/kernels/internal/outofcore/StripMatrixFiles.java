package dev.cleat.kernels.internal.outofcore;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.cleat.internal.io.FileErrors;
import dev.cleat.kernels.internal.bitmatrix.MatrixSize;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;

/**
 * Creates and maps files in the CLEATBM1 format. All words are 64-bit and little-endian. The header
 * has 4,096 bytes: the ASCII magic {@code CLEATBM1}, the row count, the column count, and zeros.
 * The words of a {@link StripMatrix} with {@link StripMatrix#STRIP_COLUMNS} columns per strip
 * follow.
 */
public final class StripMatrixFiles {
  private static final long MAGIC =
      ByteBuffer.wrap("CLEATBM1".getBytes(US_ASCII)).order(ByteOrder.LITTLE_ENDIAN).getLong();

  private static final int HEADER_BYTES = 4096;

  private StripMatrixFiles() {}

  /** Creates and maps a new file with a matrix of zeros. A failure leaves no new file behind. */
  public static StripMatrix createFile(Path file, MatrixSize size) {
    long wordCount = StripMatrix.countStorageWords(size, StripMatrix.STRIP_COLUMNS);
    long fileBytes = computeFileBytes(wordCount);
    try {
      // On a full disk, a write to the mapping would fail with no explanation.
      long usableBytes =
          Files.getFileStore(file.toAbsolutePath().resolveSibling(".")).getUsableSpace();
      if (fileBytes > usableBytes) {
        throw new IllegalArgumentException(
            "A %s needs %s bytes in %s, but its disk has only %s bytes free."
                .formatted(size, fileBytes, file, usableBytes));
      }
      FileChannel channel = FileChannel.open(file, CREATE_NEW, READ, WRITE);
      try (channel) {
        // Writing the last byte extends the file with zeros.
        channel.write(ByteBuffer.allocate(1), fileBytes - 1);
        ByteBuffer header = allocateHeader();
        header.asLongBuffer().put(MAGIC).put(size.rows()).put(size.columns());
        while (header.hasRemaining()) {
          channel.write(header, header.position());
        }
        return mapMatrix(channel, size, wordCount);
      } catch (IOException | RuntimeException e) {
        Files.deleteIfExists(file);
        throw e;
      }
    } catch (IOException e) {
      throw FileErrors.toUnchecked("create", file, e);
    }
  }

  /** Validates an existing file, and maps it for reading and writing. */
  public static StripMatrix openFile(Path file) {
    try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
      LongBuffer header = readHeader(channel);
      if (channel.size() < HEADER_BYTES || header.get(0) != MAGIC) {
        throw new IllegalArgumentException(
            file
                + " is not a host matrix file: expected a CLEATBM1 header. BitFiles reads other formats.");
      }
      MatrixSize size = new MatrixSize(header.get(1), header.get(2));
      long wordCount = StripMatrix.countStorageWords(size, StripMatrix.STRIP_COLUMNS);
      if (channel.size() != computeFileBytes(wordCount)) {
        throw new IllegalArgumentException(
            "%s is damaged: expected %s bytes for a %s, but found %s."
                .formatted(file, computeFileBytes(wordCount), size, channel.size()));
      }
      return mapMatrix(channel, size, wordCount);
    } catch (IOException e) {
      throw FileErrors.toUnchecked("open", file, e);
    }
  }

  /** Returns a key that is equal for all paths of one file, even after it has been renamed. */
  public static Object readFileKey(Path file) {
    try {
      return Objects.requireNonNullElse(
          Files.readAttributes(file, BasicFileAttributes.class).fileKey(), file.toRealPath());
    } catch (IOException e) {
      throw FileErrors.toUnchecked("open", file, e);
    }
  }

  private static StripMatrix mapMatrix(FileChannel channel, MatrixSize size, long wordCount)
      throws IOException {
    return new StripMatrix(
        size, StripMatrix.STRIP_COLUMNS, PagedWordArray.mapFile(channel, HEADER_BYTES, wordCount));
  }

  /** Reads without a mapping, which on Windows would keep a rejected file from being deleted. */
  private static LongBuffer readHeader(FileChannel channel) throws IOException {
    ByteBuffer header = allocateHeader();
    for (int bytesRead = 0; header.hasRemaining() && bytesRead >= 0; ) {
      bytesRead = channel.read(header);
    }
    return header.clear().asLongBuffer();
  }

  private static ByteBuffer allocateHeader() {
    return ByteBuffer.allocate(HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static long computeFileBytes(long wordCount) {
    return HEADER_BYTES + wordCount * Long.BYTES;
  }
}
