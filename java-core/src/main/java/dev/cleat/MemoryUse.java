package dev.cleat;

import dev.cleat.internal.memory.DeviceAllocator;
import dev.cleat.internal.util.Sizes;
import java.util.List;

/**
 * A live view of a context's device memory usage, and its limit. See {@link Context#memory}.
 *
 * <p>The memory of closed buffers goes to a pool, which makes later allocations of a similar size
 * fast. The pool holds at most an eighth of the limit, and is freed when memory runs low. All
 * methods are thread-safe.
 */
public final class MemoryUse {
  /**
   * An open buffer or image.
   *
   * @param label its type and size, such as {@code float[1024]}
   * @param bytes its size in bytes
   */
  public record Entry(String label, long bytes) {}

  /** Keeps the context reachable, and so open, while this view is. */
  private final Context context;

  MemoryUse(Context context) {
    this.context = context;
  }

  /** {@return a snapshot of the open buffers and images, largest first} */
  public List<Entry> live() {
    return getAllocator().listAllocations();
  }

  /** {@return the total size of the open buffers and images, in bytes} */
  public long liveBytes() {
    return live().stream().mapToLong(Entry::bytes).sum();
  }

  /** {@return the size of the pooled memory, in bytes} */
  public long pooledBytes() {
    return getAllocator().getPooledBytes();
  }

  /**
   * {@return the bytes that remain under the limit for new buffers} On a GPU, each allocation is
   * rounded up by at most an eighth. Other contexts and programs may hold some of these bytes.
   */
  public long freeBytes() {
    return getAllocator().getFreeBytes();
  }

  /** {@return the peak of the allocated bytes, including the pool, since the limit was last set} */
  public long peakBytes() {
    return getAllocator().getPeakBytes();
  }

  /**
   * {@return the maximum number of bytes that may be allocated at once} The default is the device's
   * global memory. On a CPU or an integrated GPU, it is at most 3/4 of the host's memory.
   */
  public long limit() {
    return getAllocator().getLimitBytes();
  }

  /**
   * Sets the limit for later allocations, for example to share a device with other programs. Open
   * buffers are not affected.
   *
   * @param bytes the maximum number of bytes that may be allocated at once
   * @throws IllegalArgumentException if {@code bytes} is negative
   */
  public void limit(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException(
          "The memory limit in bytes must be non-negative, but was " + bytes + ".");
    }
    getAllocator().setLimitBytes(bytes);
  }

  /**
   * Waits for the context's commands, and returns all pooled memory to the driver.
   *
   * @throws IllegalStateException if the context is closed
   * @throws CleatException if a command failed
   */
  public void trim() {
    getAllocator().trimPool();
  }

  /** {@return the live bytes, the pooled bytes and the limit} */
  @Override
  public String toString() {
    return Sizes.formatBytes(liveBytes())
        + " live, "
        + Sizes.formatBytes(pooledBytes())
        + " pooled, limit "
        + Sizes.formatBytes(limit());
  }

  private DeviceAllocator getAllocator() {
    return context.engine.allocator;
  }
}
