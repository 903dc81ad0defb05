package dev.cleat.internal.io;

import dev.cleat.internal.memory.Span;
import dev.cleat.internal.transfer.ChunkCopier;
import dev.cleat.internal.transfer.TransferExecutor;
import dev.cleat.internal.types.Codec;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * Transfers between device memory and files that hold only elements, in the device's layout. The
 * data does not pass through the Java heap.
 */
public final class RawFiles {
  /**
   * Allocates the buffer for a file and uploads to it.
   *
   * @param <B> the class of the buffer
   */
  public interface BufferFactory<B> {
    /** Returns a new buffer that is filled from {@code source}. It must not leak if that fails. */
    B createBuffer(long elementCount, ChunkCopier source);
  }

  /** The magic string, the version, the header's length, and the start of its dictionary. */
  private static final Pattern NPY_PREFIX =
      Pattern.compile("(?s)\\x93NUMPY[\\x01-\\x03]\\x00.{2,4}\\{\\s*['\"](descr|fortran|shape)");

  private static final int NPY_PREFIX_LENGTH = 32;

  private RawFiles() {}

  /**
   * Reads a whole file into a new buffer.
   *
   * @throws IllegalArgumentException if {@code file} is not a regular file, is a NumPy file, or
   *     ends within an element
   * @throws UncheckedIOException if it cannot be read
   */
  public static <B> B load(Path file, Codec<?> codec, BufferFactory<B> factory) {
    FileErrors.checkRegularFile(file);
    try (FileChannel channel = FileChannel.open(file)) {
      long fileSize = channel.size();
      checkNotNpy(file, channel, codec);
      long elementCount = codec.countElementsInBytes(file, fileSize);
      return factory.createBuffer(elementCount, createReader(file, channel, fileSize));
    } catch (IOException e) {
      throw FileErrors.toUnchecked("read", file, e);
    }
  }

  /**
   * Replaces {@code file} atomically with the elements in {@code range}.
   *
   * @throws UncheckedIOException if it cannot be written
   */
  public static void save(TransferExecutor transfers, Span range, Codec<?> codec, Path file) {
    AtomicFileWriter.write(
        file,
        channel ->
            transfers.download(range, codec.getByteSize(), createWriter(file, channel), false));
  }

  /** A NumPy file that has another extension can still be loaded as bytes. */
  private static void checkNotNpy(Path file, FileChannel channel, Codec<?> codec)
      throws IOException {
    ByteBuffer prefix = ByteBuffer.allocate(NPY_PREFIX_LENGTH);
    channel.read(prefix, 0);
    if (NPY_PREFIX.matcher(StandardCharsets.ISO_8859_1.decode(prefix.flip())).lookingAt()
        && (codec.getByteSize() > 1 || file.toString().endsWith(".npy"))) {
      throw new IllegalArgumentException(
          file
              + " is a NumPy file, whose header would be loaded as elements. Read it with"
              + " Tensor.readNpy or cleat.tensor/read-npy.");
    }
  }

  private static ChunkCopier createReader(Path file, FileChannel channel, long expectedSize) {
    return (byteOffset, chunk) -> {
      try {
        while (chunk.hasRemaining()) {
          if (channel.read(chunk, byteOffset + chunk.position()) < 0) {
            throw new EOFException(
                "the file was truncated while being read: expected %s bytes, got %s"
                    .formatted(expectedSize, channel.size()));
          }
        }
      } catch (IOException e) {
        throw FileErrors.toUnchecked("read", file, e);
      }
    };
  }

  private static ChunkCopier createWriter(Path file, FileChannel channel) {
    return (byteOffset, chunk) -> {
      try {
        while (chunk.hasRemaining()) {
          channel.write(chunk, byteOffset + chunk.position());
        }
      } catch (IOException e) {
        throw FileErrors.toUnchecked("write", file, e);
      }
    };
  }
}
