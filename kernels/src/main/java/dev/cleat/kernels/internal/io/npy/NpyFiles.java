package dev.cleat.kernels.internal.io.npy;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.internal.io.AtomicFileWriter;
import dev.cleat.kernels.internal.io.input.InputFiles;
import dev.cleat.kernels.internal.io.input.UnsupportedFormats;
import dev.cleat.kernels.internal.progress.ProgressTracker;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;

/** Transfers the elements of a .npy file to and from a buffer, one chunk at a time. */
public final class NpyFiles {
  /** The content of a file. The elements are in the order that the header gives. */
  public record Content(NpyHeader header, Buffer<?> elements) {}

  private static final int CHUNK_BYTES = 8 << 20;

  /** The most that one call passes to the JDK, which copies it through native memory. */
  private static final int IO_BYTES = 256 << 10;

  /** The limit of the deflate format, which bounds the content of a gzipped file. */
  private static final int MAX_COMPRESSION_RATIO = 1032;

  private static final String CONVERSION_ADVICE = "Expected a file that numpy.save wrote.";

  private NpyFiles() {}

  /**
   * Reads {@code file} into a new buffer.
   *
   * @throws IllegalArgumentException if the file is malformed, or has an unsupported type
   */
  public static Content read(Context context, Path file) {
    try (Scope scope = context.scope()) {
      Content content =
          InputFiles.read(file, (input, prefix) -> readContent(context, file, input, prefix));
      scope.keep(content.elements);
      return content;
    }
  }

  /** Creates or replaces {@code file} atomically. */
  public static void write(Content content, Path file) {
    Buffer<?> elements = content.elements;
    try (ProgressTracker progress =
        ProgressTracker.start("writing " + file.getFileName(), (double) elements.bytes())) {
      AtomicFileWriter.write(
          file,
          channel -> {
            OutputStream output = Channels.newOutputStream(channel);
            output.write(content.header.encode().array());
            forEachChunk(
                elements,
                (slice, chunk, bytes) -> {
                  slice.readTo(chunk);
                  convertByteOrder(chunk, content.header);
                  for (int offset = 0; offset < chunk.byteSize(); offset += IO_BYTES) {
                    output.write(bytes, offset, getIoLength(chunk, offset));
                  }
                  progress.advance((double) chunk.byteSize());
                });
          });
    }
  }

  private static Content readContent(Context context, Path file, InputStream input, byte[] prefix)
      throws IOException {
    if (!NpyHeader.hasSignature(prefix)) {
      UnsupportedFormats.checkSignature(file, prefix, CONVERSION_ADVICE);
      throw NpyHeader.createError(
          file, "The file does not start with NumPy's magic string. " + CONVERSION_ADVICE);
    }
    NpyHeader header = NpyHeader.read(file, input);
    Buffer<?> elements = context.uninitialized(header.type(), countElements(file, header));
    forEachChunk(
        elements,
        (slice, chunk, bytes) -> {
          for (int offset = 0; offset < chunk.byteSize(); offset += IO_BYTES) {
            int length = getIoLength(chunk, offset);
            if (input.readNBytes(bytes, offset, length) < length) {
              throw createTruncationError(file, header);
            }
          }
          convertByteOrder(chunk, header);
          if (header.type().equals(Type.BOOL)) {
            normalizeBools(bytes);
          }
          slice.writeFrom(chunk);
        });
    if (input.read() >= 0) {
      throw NpyHeader.createError(
          file,
          "Data follows the array of shape %s. Save each array in a file of its own."
              .formatted(header.formatShape()));
    }
    return new Content(header, elements);
  }

  /** Rejects a shape that the file cannot fill, before any memory is allocated for it. */
  private static long countElements(Path file, NpyHeader header) throws IOException {
    double byteCount = header.type().bytes();
    long elementCount = 1;
    for (long length : header.shape()) {
      byteCount *= (double) length;
      elementCount *= length;
    }
    double maxByteCount =
        Files.isRegularFile(file) ? (double) Files.size(file) * MAX_COMPRESSION_RATIO : 0x1p62;
    if (byteCount > maxByteCount) {
      throw createTruncationError(file, header);
    }
    return elementCount;
  }

  private static IllegalArgumentException createTruncationError(Path file, NpyHeader header) {
    return NpyHeader.createError(
        file,
        "The file is truncated: it is too short for its %s array of shape %s."
            .formatted(header.type(), header.formatShape()));
  }

  private interface ChunkTransfer {
    /** {@code chunk} has the size of {@code slice}, and views the start of {@code bytes}. */
    void transferChunk(Buffer<?> slice, MemorySegment chunk, byte[] bytes) throws IOException;
  }

  private static void forEachChunk(Buffer<?> elements, ChunkTransfer transfer) throws IOException {
    byte[] bytes = new byte[(int) Math.min(CHUNK_BYTES, elements.bytes())];
    int chunkLength = CHUNK_BYTES / elements.type().bytes();
    for (long start = 0; start < elements.length(); start += chunkLength) {
      try (Buffer<?> slice =
          elements.slice(start, Math.min(start + chunkLength, elements.length()))) {
        transfer.transferChunk(
            slice, MemorySegment.ofArray(bytes).asSlice(0, slice.bytes()), bytes);
      }
    }
  }

  private static int getIoLength(MemorySegment chunk, int offset) {
    return (int) Math.min(IO_BYTES, chunk.byteSize() - offset);
  }

  /** Converts between the native byte order and that of the file, in either direction. */
  private static void convertByteOrder(MemorySegment chunk, NpyHeader header) {
    int elementBytes = header.type().bytes();
    if (elementBytes > 1 && !header.byteOrder().equals(ByteOrder.nativeOrder())) {
      ValueLayout layout =
          switch (elementBytes) {
            case Short.BYTES -> ValueLayout.JAVA_SHORT_UNALIGNED;
            case Integer.BYTES -> ValueLayout.JAVA_INT_UNALIGNED;
            default -> ValueLayout.JAVA_LONG_UNALIGNED;
          };
      ValueLayout fileLayout = layout.withOrder(header.byteOrder());
      MemorySegment.copy(chunk, fileLayout, 0, chunk, layout, 0, chunk.byteSize() / elementBytes);
    }
  }

  /** NumPy treats any nonzero byte as true, whereas a bool buffer holds only 0 and 1. */
  private static void normalizeBools(byte[] bytes) {
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (bytes[i] == 0 ? 0 : 1);
    }
  }
}
