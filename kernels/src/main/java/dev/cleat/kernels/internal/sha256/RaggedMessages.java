package dev.cleat.kernels.internal.sha256;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.kernels.internal.sha256.HostHasher.HostMessage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Messages of varying length between consecutive offsets into a buffer. The offsets are checked
 * before any kernel follows them, and the few longest messages may be hashed on the host.
 */
final class RaggedMessages {
  private static final List<Type<?>> OFFSET_TYPES =
      List.of(Type.INT, Type.UINT, Type.LONG, Type.ULONG);

  /** A message with less than 1/4096 of all bytes does not delay the device, so is never long. */
  private static final long MAX_LONG_MESSAGE_COUNT = 1 << 12;

  /** The transfers for a message on the host take as long as hashing this many bytes there. */
  private static final long HOST_OVERHEAD_BYTES = 256 << 10;

  private final Buffer<?> data;
  private final Buffer<?> offsets;

  RaggedMessages(Buffer<?> data, Buffer<?> offsets) {
    if (!OFFSET_TYPES.contains(offsets.type())) {
      throw new IllegalArgumentException(
          "offsets must have type int, uint, long or ulong, but was " + offsets.label() + ".");
    }
    if (offsets.isEmpty()) {
      throw new IllegalArgumentException(
          "offsets must have one more element than there are messages, but was %s."
              .formatted(offsets.label()));
    }
    if (offsets.context() != data.context()) {
      throw new IllegalArgumentException(
          "offsets must belong to the context of data, but %s belongs to another context."
              .formatted(offsets.label()));
    }
    this.data = data;
    this.offsets = offsets;
  }

  void hashAll(MessagePrefix prefix, DigestWindow window) {
    long count = offsets.length() - 1;
    if (count == 0) {
      checkOffsetsOnHost();
      return;
    }
    // The kernels take the offsets without a byte offset, so a slice that has one is copied.
    try (Buffer<?> kernelOffsets =
        offsets.placement().offset() == 0 ? offsets.slice(0, count + 1) : offsets.copy()) {
      Sha256Config config = Sha256Config.of(data.context());
      List<HostMessage> hostMessages =
          selectHostMessages(findLongMessages(kernelOffsets, config), config);
      long maxDeviceBytes =
          hostMessages.stream().mapToLong(HostMessage::getLength).min().orElse(Long.MAX_VALUE) - 1;
      for (long first = 0; first < count; ) {
        long end = first + Math.min(count - first, window.getAvailableCount());
        Buffer<byte[]> digests = window.reserveDigests(end - first);
        Sha256Kernels.hashRagged(data, kernelOffsets, first, maxDeviceBytes, prefix, digests);
        HostHasher.hashMessages(extractBatch(hostMessages, first, end), prefix, digests);
        first = end;
      }
    }
  }

  /** Returns the messages of a range in order, with digest indices relative to {@code first}. */
  private static List<HostMessage> extractBatch(List<HostMessage> messages, long first, long end) {
    return messages.stream()
        .filter(message -> message.digestIndex() >= first && message.digestIndex() < end)
        .map(message ->
            new HostMessage(
                message.digestIndex() - first, message.source(), message.from(), message.to()))
        .sorted(Comparator.comparingLong(HostMessage::digestIndex))
        .toList();
  }

  /** Checks the offsets on the device, and returns the long messages, longest first. */
  private List<HostMessage> findLongMessages(Buffer<?> kernelOffsets, Sha256Config config) {
    int fieldCount = Sha256Kernels.LONG_MESSAGE_FIELD_COUNT;
    long thresholdBytes =
        Math.max(config.longMessageBytes(), data.bytes() / MAX_LONG_MESSAGE_COUNT);
    long capacity = Math.min(data.bytes() / thresholdBytes, kernelOffsets.length());
    try (Buffer<long[]> report =
        data.context().uninitialized(Type.LONG, 1 + fieldCount * capacity)) {
      Buffer<long[]> header = report.slice(0, 1).fill(0);
      Sha256Kernels.checkOffsets(kernelOffsets, data.bytes(), thresholdBytes, report);
      long longCount = header.read()[0];
      // An invalid offset sets a bit in the header's high half.
      if (longCount > capacity) {
        checkOffsetsOnHost();
        throw new IllegalStateException("The offsets were modified while they were being read.");
      }
      long[] fields =
          longCount == 0 ? new long[0] : report.slice(1, 1 + fieldCount * longCount).read();
      List<HostMessage> messages = new ArrayList<>();
      for (int i = 0; i < fields.length; i += fieldCount) {
        messages.add(new HostMessage(fields[i], ByteSource.of(data), fields[i + 1], fields[i + 2]));
      }
      messages.sort(Comparator.comparingLong(HostMessage::getLength).reversed());
      return messages;
    }
  }

  /**
   * Returns the longest messages, as many as minimize the estimated time if the host takes them.
   * The device's time is that of the longest message that it keeps. Messages of equal length stay
   * together, since the kernel skips them by their length.
   */
  private static List<HostMessage> selectHostMessages(
      List<HostMessage> longestFirst, Sha256Config config) {
    int bestCount = 0;
    long minCost = Long.MAX_VALUE;
    long hostCost = 0;
    for (int count = 0; count <= longestFirst.size(); count++) {
      long maxDeviceBytes = count < longestFirst.size() ? longestFirst.get(count).getLength() : 0;
      long cost = hostCost + maxDeviceBytes * config.estimateHostSpeedup();
      if (cost < minCost
          && (count == 0 || maxDeviceBytes < longestFirst.get(count - 1).getLength())) {
        bestCount = count;
        minCost = cost;
      }
      hostCost += maxDeviceBytes + HOST_OVERHEAD_BYTES;
    }
    return longestFirst.subList(0, bestCount);
  }

  /** Throws for the first invalid offset. */
  private void checkOffsetsOnHost() {
    long index = 0;
    long previous = 0;
    for (Object element : offsets) {
      long offset = ((Number) element).longValue();
      if (offset < 0 || offset > data.bytes()) {
        throw new IndexOutOfBoundsException(
            "Offset %s is %s, but must be from 0 to %s, the byte count of %s."
                .formatted(index, element, data.bytes(), data.label()));
      }
      if (offset < previous) {
        throw new IllegalArgumentException(
            "Offset %s is %s, but must not be less than the previous offset, %s."
                .formatted(index, offset, previous));
      }
      previous = offset;
      index++;
    }
  }
}
