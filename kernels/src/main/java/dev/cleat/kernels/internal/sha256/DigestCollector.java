package dev.cleat.kernels.internal.sha256;

import dev.cleat.Buffer;
import dev.cleat.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Delivers the digests of all messages, in one device buffer or in batches on the host. */
public final class DigestCollector {
  private DigestCollector() {}

  /** Returns a new buffer with all digests. If their count is known, they are written in place. */
  public static Buffer<byte[]> collectToBuffer(MessageSource messages) {
    Context context = messages.getContext();
    long capacity =
        messages
            .getCount()
            .orElseGet(() -> messages.computeWindowCapacity(DigestWindow.MAX_BATCH_BYTES));
    List<Buffer<byte[]>> batches = new ArrayList<>();
    try {
      try (DigestWindow window =
          new DigestWindow(context, Math.max(1, capacity), batch -> batches.add(batch.copy()))) {
        messages.hashInto(MessagePrefix.NONE, window);
        if (batches.isEmpty() && window.isFull()) {
          return window.detachBuffer();
        }
        window.flush();
      }
      return concatenateBatches(context, batches);
    } finally {
      batches.forEach(Buffer::close);
    }
  }

  /** Downloads the digests in order, and passes each batch to {@code action} in a new array. */
  public static void forEachBatch(MessageSource messages, Consumer<byte[]> action) {
    long capacity = messages.computeWindowCapacity(DigestWindow.MAX_BATCH_BYTES);
    try (DigestWindow window =
        new DigestWindow(messages.getContext(), capacity, batch -> action.accept(batch.read()))) {
      messages.hashInto(MessagePrefix.NONE, window);
      window.flush();
    }
  }

  private static Buffer<byte[]> concatenateBatches(Context context, List<Buffer<byte[]>> batches) {
    long digestCount = batches.stream().mapToLong(Digests::getCount).sum();
    try (DigestWindow result = new DigestWindow(context, digestCount, _ -> {})) {
      batches.forEach(batch -> batch.copyTo(result.reserveDigests(Digests.getCount(batch))));
      return result.detachBuffer();
    }
  }
}
