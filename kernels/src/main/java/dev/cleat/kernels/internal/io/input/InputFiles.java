package dev.cleat.kernels.internal.io.input;

import dev.cleat.internal.io.FileErrors;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Reads a file or a pipe as a stream, which is gunzipped if necessary and reports progress. */
public final class InputFiles {
  /**
   * Reads one format.
   *
   * @param <T> the class of the result
   */
  public interface Parser<T> {
    /** Parses {@code input}. {@code prefix} is a copy of its first bytes, to identify it by. */
    T parse(InputStream input, byte[] prefix) throws IOException;
  }

  private static final byte[] GZIP_SIGNATURE = {0x1F, (byte) 0x8B};
  private static final int GZIP_BUFFER_LENGTH = 1 << 16;

  private InputFiles() {}

  /**
   * Returns what {@code parser} makes of {@code file}.
   *
   * @throws IllegalArgumentException if the file is truncated, or its compressed data is corrupt
   */
  public static <T> T read(Path file, Parser<T> parser) {
    try (ProgressTracker progress =
            ProgressTracker.start("reading " + file.getFileName(), (double) Files.size(file));
        InputStream fileInput = Files.newInputStream(file);
        PushbackInputStream input =
            decompressIfGzipped(new ProgressInputStream(fileInput, progress))) {
      return parser.parse(input, peekBytes(input, UnsupportedFormats.PREFIX_LENGTH));
    } catch (EOFException e) {
      throw new IllegalArgumentException(
          file + ": Unexpected end of data. The file may be truncated.", e);
    } catch (ZipException e) {
      throw new IllegalArgumentException(
          file + ": The compressed data is corrupt: " + e.getMessage(), e);
    } catch (IOException e) {
      throw FileErrors.toUnchecked("read", file, e);
    }
  }

  private static PushbackInputStream decompressIfGzipped(InputStream source) throws IOException {
    int capacity = UnsupportedFormats.PREFIX_LENGTH;
    PushbackInputStream input = new PushbackInputStream(source, capacity);
    return Arrays.equals(peekBytes(input, GZIP_SIGNATURE.length), GZIP_SIGNATURE)
        ? new PushbackInputStream(new GZIPInputStream(input, GZIP_BUFFER_LENGTH), capacity)
        : input;
  }

  private static byte[] peekBytes(PushbackInputStream input, int maxLength) throws IOException {
    byte[] prefix = input.readNBytes(maxLength);
    input.unread(prefix);
    return prefix;
  }

  /** Reports the bytes that are read from the file, before decompression, as progress. */
  private static final class ProgressInputStream extends FilterInputStream {
    private final ProgressTracker progress;

    ProgressInputStream(InputStream input, ProgressTracker progress) {
      super(input);
      this.progress = progress;
    }

    @Override
    public int read(byte[] destination, int offset, int length) throws IOException {
      int byteCount = super.read(destination, offset, length);
      progress.advance(Math.max(0, byteCount));
      return byteCount;
    }

    /**
     * Always positive, so that GZIPInputStream looks for another gzip member even in a pipe, which
     * cannot report its available bytes.
     */
    @Override
    public int available() {
      return 1;
    }
  }
}
