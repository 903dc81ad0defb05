package dev.cleat.kernels.internal.sha256;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.internal.io.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToLongBiFunction;

/** A sequence of messages, wherever they are stored, that can be hashed any number of times. */
public final class MessageSource {
  private final Context context;
  private final OptionalLong count;
  private final BiConsumer<MessagePrefix, DigestWindow> hasher;

  private MessageSource(
      Context context, OptionalLong count, BiConsumer<MessagePrefix, DigestWindow> hasher) {
    this.context = context;
    this.count = count;
    this.hasher = hasher;
  }

  /** Returns the arrays of a random-access list, which several threads may read. */
  public static MessageSource ofList(Context context, List<byte[]> messages) {
    return ofPacked(
        context,
        messages,
        (prefix, window) -> new ParallelListPacker(context, messages, prefix, window).hashAll());
  }

  /** Returns the encoded items, which only the calling thread reads. */
  public static <T> MessageSource ofItems(
      Context context, Iterable<? extends T> items, Function<? super T, byte[]> encode) {
    return ofPacked(
        context,
        items,
        (prefix, window) -> new MessagePacker(context, prefix, window).hashItems(items, encode, 0));
  }

  public static MessageSource ofWholeBuffer(Buffer<?> data) {
    return ofRecords(data, new FixedLengthRecords(1, data.bytes()));
  }

  public static MessageSource ofWholeFile(Context context, Path file) {
    long fileBytes = getFileSize(file);
    return new MessageSource(
        context,
        OptionalLong.of(1),
        (prefix, window) -> HostHasher.hashFile(file, fileBytes, prefix, window.reserveDigests(1)));
  }

  public static MessageSource ofBufferRecords(Buffer<?> data, long recordBytes) {
    return ofRecords(data, FixedLengthRecords.of(data.label(), data.bytes(), recordBytes));
  }

  public static MessageSource ofArrayRecords(Context context, byte[] data, long recordBytes) {
    FixedLengthRecords records = FixedLengthRecords.of("data", data.length, recordBytes);
    return new MessageSource(
        context,
        OptionalLong.of(records.count()),
        (prefix, window) -> records.hashHostBytes(context, ByteSource.of(data), prefix, window));
  }

  public static MessageSource ofFileRecords(Context context, Path file, long recordBytes) {
    FixedLengthRecords records = FixedLengthRecords.of(file, getFileSize(file), recordBytes);
    return new MessageSource(
        context,
        OptionalLong.of(records.count()),
        (prefix, window) -> records.hashFile(context, file, prefix, window));
  }

  /** Returns the messages between consecutive offsets into a buffer. */
  public static MessageSource ofOffsets(Buffer<?> data, Buffer<?> offsets) {
    RaggedMessages messages = new RaggedMessages(data, offsets);
    return new MessageSource(
        data.context(), OptionalLong.of(offsets.length() - 1), messages::hashAll);
  }

  public Context getContext() {
    return context;
  }

  /** Returns the number of messages, or empty if it is known only after an iteration. */
  public OptionalLong getCount() {
    return count;
  }

  /** Streams all digests through a window. The last ones remain in it, for the caller to flush. */
  void hashInto(MessagePrefix prefix, DigestWindow window) {
    hasher.accept(prefix, window);
  }

  /**
   * Returns the capacity for a window of at most {@code maxBytes}: the message count, or a smaller
   * power of two, so that each flush is a complete subtree of a Merkle tree.
   */
  long computeWindowCapacity(long maxBytes) {
    long maxCapacity = DigestWindow.limitToFreeMemory(context, maxBytes) / Digests.BYTES;
    return Math.max(1, Math.min(count.orElse(Long.MAX_VALUE), Long.highestOneBit(maxCapacity)));
  }

  /** {@code packer} hashes the items, and returns how many it has found. */
  private static MessageSource ofPacked(
      Context context, Iterable<?> items, ToLongBiFunction<MessagePrefix, DigestWindow> packer) {
    OptionalLong expectedCount =
        items instanceof Collection<?> collection
            ? OptionalLong.of(collection.size())
            : OptionalLong.empty();
    return new MessageSource(
        context,
        expectedCount,
        (prefix, window) -> {
          long actualCount = packer.applyAsLong(prefix, window);
          if (expectedCount.orElse(actualCount) != actualCount) {
            throw new IllegalStateException(
                "The collection of messages was modified: expected size %s, but was %s."
                    .formatted(expectedCount.getAsLong(), actualCount));
          }
        });
  }

  private static MessageSource ofRecords(Buffer<?> data, FixedLengthRecords records) {
    return new MessageSource(
        data.context(),
        OptionalLong.of(records.count()),
        (prefix, window) -> records.hashBuffer(data, prefix, window));
  }

  private static long getFileSize(Path file) {
    FileErrors.checkRegularFile(file);
    try {
      return Files.size(file);
    } catch (IOException e) {
      throw FileErrors.toUnchecked("read", file, e);
    }
  }
}
