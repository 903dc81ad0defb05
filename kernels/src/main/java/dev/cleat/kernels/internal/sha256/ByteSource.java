package dev.cleat.kernels.internal.sha256;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.internal.io.FileErrors;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Random access to bytes from the host, which several threads may use at once. */
interface ByteSource {
  /** Returns {@code length} bytes. Unless they are on the heap, it reads them into the scratch. */
  ByteBuffer readBytes(long position, int length, ScratchArray scratch);

  static ByteSource of(byte[] array) {
    return (position, length, _) -> ByteBuffer.wrap(array, (int) position, length);
  }

  static ByteSource of(Buffer<?> buffer) {
    Buffer<byte[]> bytes = buffer.reinterpret(Type.UCHAR);
    return (position, length, scratch) ->
        ByteBuffer.wrap(
            bytes.slice(position, position + length).readInto(scratch.getArray()), 0, length);
  }

  /** Reads a channel in chunks, since the JDK caches a native buffer of each read's size. */
  static ByteSource of(Path file, FileChannel channel, int chunkBytes) {
    return (position, length, scratch) -> {
      ByteBuffer target = ByteBuffer.wrap(scratch.getArray());
      try {
        while (target.position() < length) {
          target.limit(Math.min(length, target.position() + chunkBytes));
          if (channel.read(target, position + target.position()) < 0) {
            throw new EOFException(
                "the file was truncated while being read: expected at least %s bytes, got %s"
                    .formatted(position + length, channel.size()));
          }
        }
      } catch (IOException e) {
        throw FileErrors.toUnchecked("read", file, e);
      }
      return target.flip();
    };
  }
}
