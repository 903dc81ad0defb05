package dev.cleat.kernels.internal.sha256;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import java.util.function.Consumer;

/**
 * A device buffer through which digests stream in order. Producers reserve and fill it batch by
 * batch. When it is full and more digests follow, it is flushed to a sink and reused.
 */
final class DigestWindow implements AutoCloseable {
  /** Large enough to amortize launches and waits, and small compared with a Java heap. */
  static final long MAX_BATCH_BYTES = 32 << 20;

  /** A window or a batch takes at most a quarter of the free device memory. */
  private static final long FREE_MEMORY_DIVISOR = 4;

  private static final long MIN_BATCH_BYTES = 256;

  private final Buffer<byte[]> buffer;
  private final Consumer<Buffer<byte[]>> sink;
  private long reservedCount;
  private boolean isDetached;

  /** Allocates {@code capacity} digests. The sink must not keep the slices that it is given. */
  DigestWindow(Context context, long capacity, Consumer<Buffer<byte[]>> sink) {
    this.buffer = context.uninitialized(Type.UCHAR, capacity * Digests.BYTES);
    this.sink = sink;
  }

  /** Returns the bytes that a window or a batch may take on the device, up to those requested. */
  static long limitToFreeMemory(Context context, long requestedBytes) {
    long freeBytes = context.memory().freeBytes();
    long limit = Math.min(freeBytes / FREE_MEMORY_DIVISOR, context.device().maxAllocation());
    return Math.min(requestedBytes, Math.max(MIN_BATCH_BYTES, limit));
  }

  /** Returns the largest count that the next call of {@link #reserveDigests} accepts. */
  long getAvailableCount() {
    return Digests.getCount(buffer) - (isFull() ? 0 : reservedCount);
  }

  /** Returns the slice for the next {@code count} digests, which the caller must write. */
  Buffer<byte[]> reserveDigests(long count) {
    if (isFull()) {
      flush();
    }
    reservedCount += count;
    return Digests.sliceRange(buffer, reservedCount - count, reservedCount);
  }

  /** Passes the digests that it holds to the sink. */
  void flush() {
    if (reservedCount > 0) {
      sink.accept(Digests.sliceRange(buffer, 0, reservedCount));
      reservedCount = 0;
    }
  }

  boolean isFull() {
    return reservedCount == Digests.getCount(buffer);
  }

  /** Transfers the ownership of the buffer to the caller. */
  Buffer<byte[]> detachBuffer() {
    isDetached = true;
    return buffer;
  }

  @Override
  public void close() {
    if (!isDetached) {
      buffer.close();
    }
  }
}
