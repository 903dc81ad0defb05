package dev.cleat.kernels.internal.sha256;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.kernels.internal.sha256.HostHasher.HostMessage;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.Function;

/**
 * Packs byte arrays contiguously, and hashes them on the device one batch at a time. A long message
 * is packed as an empty one, and deferred to {@link HostHasher}, which overwrites its digest.
 */
final class MessagePacker {
  /**
   * The maximum number of messages in a batch, which is enough to amortize a launch. The device
   * hashes one batch while the host packs the next.
   */
  static final int MAX_BATCH_SIZE = 1 << 14;

  /** A batch of this size stays in the CPU cache between packing and uploading. */
  private static final long MAX_BATCH_BYTES = 4 << 20;

  /** The total size of the long messages that are collected to be hashed in parallel. */
  private static final long MAX_DEFERRED_BYTES = 128 << 20;

  /**
   * The number of deferred messages that keeps all cores busy. Messages from a list are referenced,
   * not copied, but a lazy list view may allocate them on demand. So they may exceed {@link
   * #MAX_DEFERRED_BYTES} only until there are this many.
   */
  private static final int SATURATING_MESSAGE_COUNT =
      2 * Runtime.getRuntime().availableProcessors();

  private static final int INITIAL_CAPACITY = 256;
  private static final int GROWTH_FACTOR = 4;

  private final Context context;
  private final MessagePrefix prefix;
  private final DigestWindow window;
  private final int capacityBytes;
  private final int maxPackedMessageBytes;

  // The current batch. Message i is packedBytes from offsets[i] to offsets[i + 1].
  private final List<HostMessage> deferredMessages = new ArrayList<>();
  private byte[] packedBytes = new byte[INITIAL_CAPACITY];
  private int[] offsets = new int[INITIAL_CAPACITY];
  private int messageCount;
  private long maxMessageCount;
  private long deferredCopiedBytes;
  private long deferredReferencedBytes;
  private boolean hasMixedLengths;

  MessagePacker(Context context, MessagePrefix prefix, DigestWindow window) {
    this.context = context;
    this.prefix = prefix;
    this.window = window;
    this.capacityBytes = (int) DigestWindow.limitToFreeMemory(context, MAX_BATCH_BYTES);
    this.maxPackedMessageBytes = Math.min(capacityBytes, HostHasher.MAX_UPLOADED_MESSAGE_BYTES);
    resetBatch();
  }

  /**
   * Packs a range of a list without using the device, so any thread may call it. It stops at a
   * message that is long, does not fit or throws, and leaves that to {@link #hashItems}, so that an
   * error is thrown on the caller's thread.
   *
   * @return the index of the first message that it has not packed
   */
  int packRange(List<byte[]> messages, int from, int to) {
    int index = from;
    try {
      for (; index < to && messageCount + 1 < maxMessageCount; index++) {
        byte[] message = messages.get(index);
        int freeBytes = capacityBytes - offsets[messageCount];
        if (message == null || message.length > Math.min(maxPackedMessageBytes, freeBytes)) {
          break;
        }
        packMessage(message);
      }
    } catch (RuntimeException thrownAgainByHashItems) {
      return index;
    }
    return index;
  }

  /**
   * Hashes what is already packed, followed by the items.
   *
   * @param firstIndex the index of the first item among all messages
   * @return the index after the last item
   */
  @SuppressWarnings("ReferenceEquality") // Detects that encode returned the item itself.
  <T> long hashItems(
      Iterable<? extends T> items, Function<? super T, byte[]> encode, long firstIndex) {
    long index = firstIndex;
    maxMessageCount = computeMaxMessageCount();
    for (T item : items) {
      byte[] message = item == null ? null : encode.apply(item);
      if (message == null) {
        throw new IllegalArgumentException("Message " + index + " is null.");
      }
      if (message.length <= maxPackedMessageBytes) {
        packMessage(message);
      } else {
        deferToHost(message, items instanceof RandomAccess && message == item);
      }
      if (isBatchFull()) {
        hashBatch();
      }
      index++;
    }
    hashBatch();
    return index;
  }

  private boolean isBatchFull() {
    return messageCount == maxMessageCount
        || deferredCopiedBytes > MAX_DEFERRED_BYTES
        || (deferredReferencedBytes > MAX_DEFERRED_BYTES
            && deferredMessages.size() >= SATURATING_MESSAGE_COUNT);
  }

  private void packMessage(byte[] message) {
    if (offsets[messageCount] + message.length > capacityBytes) {
      hashBatch();
    }
    int start = offsets[messageCount];
    int end = start + message.length;
    if (end > packedBytes.length) {
      packedBytes = Arrays.copyOf(packedBytes, Math.min(capacityBytes, GROWTH_FACTOR * end));
    }
    if (messageCount + 1 == offsets.length) {
      offsets = Arrays.copyOf(offsets, GROWTH_FACTOR * offsets.length);
    }
    System.arraycopy(message, 0, packedBytes, start, message.length);
    offsets[++messageCount] = end;
    hasMixedLengths |= message.length != offsets[1];
  }

  /**
   * Defers a long message. An iterator may reuse its array for the next one, so it is copied,
   * unless a list holds it or it ends the batch.
   */
  private void deferToHost(byte[] message, boolean isHeldByList) {
    deferredCopiedBytes += isHeldByList ? 0 : message.length;
    deferredReferencedBytes += isHeldByList ? message.length : 0;
    byte[] stable =
        isHeldByList || deferredCopiedBytes > MAX_DEFERRED_BYTES ? message : message.clone();
    deferredMessages.add(new HostMessage(messageCount, ByteSource.of(stable), 0, stable.length));
    packMessage(new byte[0]);
  }

  private void hashBatch() {
    if (messageCount == 0) {
      return;
    }
    HostHasher.checkNotInterrupted(Thread.currentThread());
    Buffer<byte[]> digests = window.reserveDigests(messageCount);
    if (deferredMessages.size() < messageCount) {
      hashPackedMessages(digests);
    }
    HostHasher.hashMessages(deferredMessages, prefix, digests);
    resetBatch();
  }

  private void hashPackedMessages(Buffer<byte[]> digests) {
    try (Buffer<byte[]> data = context.uninitialized(Type.UCHAR, offsets[messageCount])) {
      data.writeFrom(ByteBuffer.wrap(packedBytes, 0, offsets[messageCount]));
      if (!hasMixedLengths) {
        Sha256Kernels.hashRecords(data, offsets[1], prefix, digests);
        return;
      }
      try (Buffer<int[]> deviceOffsets = context.uninitialized(Type.INT, messageCount + 1L)) {
        deviceOffsets.writeFrom(IntBuffer.wrap(offsets, 0, messageCount + 1));
        Sha256Kernels.hashRagged(data, deviceOffsets, 0, maxPackedMessageBytes, prefix, digests);
      }
    }
  }

  /** The digests must fit in the window, and the offsets in a buffer of the batch's size. */
  private long computeMaxMessageCount() {
    return Math.min(
        window.getAvailableCount(), Math.min(MAX_BATCH_SIZE, capacityBytes / Integer.BYTES - 1));
  }

  private void resetBatch() {
    maxMessageCount = computeMaxMessageCount();
    messageCount = 0;
    deferredCopiedBytes = 0;
    deferredReferencedBytes = 0;
    hasMixedLengths = false;
    deferredMessages.clear();
  }
}
