package dev.cleat.kernels.internal.sha256;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.internal.io.FileErrors;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Hashes {@code count} consecutive messages of equal length, from a buffer, an array or a file. */
record FixedLengthRecords(long count, long recordBytes) {
  /** The largest number of records that {@link HostHasher} is given at once. */
  private static final long MAX_HOST_BATCH_SIZE = 1 << 12;

  /** Divides {@code totalBytes} into records. {@code sourceLabel} names them in an error. */
  static FixedLengthRecords of(Object sourceLabel, long totalBytes, long recordBytes) {
    if (recordBytes <= 0) {
      throw new IllegalArgumentException(
          "recordBytes must be positive, but was " + recordBytes + ".");
    }
    if (totalBytes % recordBytes != 0) {
      throw new IllegalArgumentException(
          "%s has %s bytes, which is not a whole number of records of %s bytes: %s are left over."
              .formatted(sourceLabel, totalBytes, recordBytes, totalBytes % recordBytes));
    }
    return new FixedLengthRecords(totalBytes / recordBytes, recordBytes);
  }

  /** Hashes records on the device, unless they are long and too few to keep it busy. */
  void hashBuffer(Buffer<?> data, MessagePrefix prefix, DigestWindow window) {
    Sha256Config config = Sha256Config.of(data.context());
    Buffer<byte[]> bytes = data.reinterpret(Type.UCHAR);
    for (long first = 0; first < count; ) {
      long batchSize = Math.min(count - first, window.getAvailableCount());
      long start = first * recordBytes;
      if (recordBytes > config.longMessageBytes() && batchSize < config.estimateHostSpeedup()) {
        HostHasher.hashRecords(
            ByteSource.of(data), start, recordBytes, prefix, window.reserveDigests(batchSize));
      } else {
        Buffer<byte[]> batch = bytes.slice(start, start + batchSize * recordBytes);
        Sha256Kernels.hashRecords(batch, recordBytes, prefix, window.reserveDigests(batchSize));
      }
      first += batchSize;
    }
  }

  void hashFile(Context context, Path file, MessagePrefix prefix, DigestWindow window) {
    try (FileChannel channel = FileChannel.open(file)) {
      hashHostBytes(context, ByteSource.of(file, channel, HostHasher.CHUNK_BYTES), prefix, window);
    } catch (IOException e) {
      throw FileErrors.toUnchecked("read", file, e);
    }
  }

  /** Uploads and hashes the records in batches, unless they are long enough to stay on the host. */
  void hashHostBytes(
      Context context, ByteSource source, MessagePrefix prefix, DigestWindow window) {
    long stagingBytes =
        DigestWindow.limitToFreeMemory(
            context, Math.min(count * recordBytes, DigestWindow.MAX_BATCH_BYTES));
    boolean usesHost =
        recordBytes == 0
            || recordBytes > Math.min(stagingBytes, HostHasher.MAX_UPLOADED_MESSAGE_BYTES);
    long maxBatchSize = usesHost ? MAX_HOST_BATCH_SIZE : stagingBytes / recordBytes;
    ScratchArray scratch = new ScratchArray(stagingBytes);
    try (Buffer<byte[]> staging = context.uninitialized(Type.UCHAR, usesHost ? 0 : stagingBytes)) {
      for (long first = 0; first < count; ) {
        HostHasher.checkNotInterrupted(Thread.currentThread());
        long batchSize =
            Math.min(Math.min(count - first, maxBatchSize), window.getAvailableCount());
        long start = first * recordBytes;
        if (usesHost) {
          HostHasher.hashRecords(
              source, start, recordBytes, prefix, window.reserveDigests(batchSize));
        } else {
          Buffer<byte[]> batch = staging.slice(0, batchSize * recordBytes);
          batch.writeFrom(source.readBytes(start, (int) batch.length(), scratch));
          Sha256Kernels.hashRecords(batch, recordBytes, prefix, window.reserveDigests(batchSize));
        }
        first += batchSize;
      }
    }
  }
}
