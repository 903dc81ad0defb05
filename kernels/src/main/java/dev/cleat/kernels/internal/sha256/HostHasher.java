package dev.cleat.kernels.internal.sha256;

import dev.cleat.Buffer;
import dev.cleat.internal.io.FileErrors;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.stream.LongStream;

/**
 * Hashes long messages with the JDK, on the host's cores. The blocks of a message are sequential,
 * so a device can give it only one slow lane, while a core has dedicated instructions.
 */
final class HostHasher {
  /** A message: the bytes of {@code source} from {@code from}, inclusive, to {@code to}. */
  record HostMessage(long digestIndex, ByteSource source, long from, long to) {
    long getLength() {
      return to - from;
    }
  }

  /** The bytes that a thread reads at a time, which stay in its cache. */
  static final int CHUNK_BYTES = 256 << 10;

  /** A longer message that is already on the host is hashed there, which saves its upload. */
  static final int MAX_UPLOADED_MESSAGE_BYTES = 64 << 10;

  private static final int MIN_CHUNK_BYTES = 8 << 10;

  private HostHasher() {}

  /** Fills {@code digests} from the consecutive records that begin at the byte {@code start}. */
  static void hashRecords(
      ByteSource source,
      long start,
      long recordBytes,
      MessagePrefix prefix,
      Buffer<byte[]> digests) {
    hashMessages(
        LongStream.range(0, Digests.getCount(digests))
            .mapToObj(i ->
                new HostMessage(i, source, start + i * recordBytes, start + (i + 1) * recordBytes))
            .toList(),
        prefix,
        digests);
  }

  /** Writes the digest of a whole file. {@code sizeHint} only chooses the size of the reads. */
  static void hashFile(Path file, long sizeHint, MessagePrefix prefix, Buffer<byte[]> output) {
    MessageDigest digest = prefix.createDigest();
    ByteBuffer chunk = ByteBuffer.allocate(Math.clamp(sizeHint, MIN_CHUNK_BYTES, CHUNK_BYTES));
    try (FileChannel channel = FileChannel.open(file)) {
      while (channel.read(chunk.clear()) >= 0) {
        digest.update(chunk.flip());
      }
    } catch (IOException e) {
      throw FileErrors.toUnchecked("read", file, e);
    }
    output.write(digest.digest());
  }

  /** Hashes messages in parallel. They must be sorted by their index into {@code digests}. */
  static void hashMessages(
      List<HostMessage> messages, MessagePrefix prefix, Buffer<byte[]> digests) {
    if (messages.isEmpty()) {
      return;
    }
    Thread caller = Thread.currentThread();
    List<byte[]> results =
        messages.parallelStream().map(message -> computeDigest(message, prefix, caller)).toList();
    // Each run of consecutive indices is uploaded with one write.
    int start = 0;
    for (int end = 1; end <= messages.size(); end++) {
      if (end == messages.size()
          || messages.get(end).digestIndex() != messages.get(end - 1).digestIndex() + 1) {
        byte[] run = new byte[(end - start) * Digests.BYTES];
        for (int i = start; i < end; i++) {
          System.arraycopy(results.get(i), 0, run, (i - start) * Digests.BYTES, Digests.BYTES);
        }
        digests.write(messages.get(start).digestIndex() * Digests.BYTES, run);
        start = end;
      }
    }
  }

  /** Throws if the thread that asked for the digests has been interrupted, and keeps its flag. */
  static void checkNotInterrupted(Thread caller) {
    if (caller.isInterrupted()) {
      throw new CancellationException("Hashing was interrupted.");
    }
  }

  private static byte[] computeDigest(HostMessage message, MessagePrefix prefix, Thread caller) {
    MessageDigest digest = prefix.createDigest();
    ScratchArray scratch = new ScratchArray(Math.min(CHUNK_BYTES, message.getLength()));
    for (long position = message.from(); position < message.to(); position += CHUNK_BYTES) {
      checkNotInterrupted(caller);
      int length = (int) Math.min(CHUNK_BYTES, message.to() - position);
      digest.update(message.source().readBytes(position, length, scratch));
    }
    return digest.digest();
  }
}
