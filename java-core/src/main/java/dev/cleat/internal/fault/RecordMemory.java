package dev.cleat.internal.fault;

import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.queue.ContextLock;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import java.nio.ByteBuffer;

/**
 * The memory of one queue's fault records, which starts as zeros. Offsets are in bytes. Guarded by
 * the {@link ContextLock}.
 */
sealed interface RecordMemory permits SharedRecordMemory, StagedRecordMemory {
  /** Returns the buffer that kernels write. */
  NativeMemory getDeviceBuffer();

  /** Returns the host's view of the records. */
  ByteBuffer getHostView();

  /**
   * Makes a range of {@link #getHostView} current.
   *
   * @param writer the end of the last launch that writes the range
   * @param readQueue the queue for any command that this needs
   * @return the point at which the range is current
   */
  SyncPoint scheduleRead(int start, int end, SyncPoint writer, TrackedQueue readQueue);

  /** Sets the 32-bit word at {@code offset} to 1, where a running kernel can see it. */
  void setFlag(int offset);

  /** Zeroes the header of the record at {@code offset}, before the queue's next launch. */
  void clearHeader(int offset);

  /** Frees the memory. All queues are idle, but the device may have failed. */
  void release();
}
