package dev.cleat.internal.fault;

import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.driver.NativeQueue;
import dev.cleat.internal.driver.os.HostMemory;
import dev.cleat.internal.fault.layout.FaultRecord;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import java.nio.ByteBuffer;

/**
 * Fault records in device memory, with a page-locked copy on the host. A flag is set by a write on
 * the background queue, which a GPU's copy engine runs while the kernel is running.
 */
final class StagedRecordMemory implements RecordMemory {
  private final TrackedQueue queue;
  private final TrackedQueue backgroundQueue;
  private final NativeMemory deviceBuffer;
  private final NativeMemory pinnedBuffer;
  private final long hostAddress;
  private final ByteBuffer hostView;

  /** The offset of the word after the records in the host's copy: the source of a flag's write. */
  private final int flagValueOffset;

  /** The sequence number of the latest such write. */
  private long lastFlagWrite;

  StagedRecordMemory(
      NativeContext context, int bytes, TrackedQueue queue, TrackedQueue backgroundQueue) {
    this.queue = queue;
    this.backgroundQueue = backgroundQueue;
    this.flagValueOffset = bytes;
    int pinnedBytes = bytes + Integer.BYTES;
    deviceBuffer =
        NativeMemory.createBuffer(context, bytes)
            .orElseThrow(() -> SharedRecordMemory.createError(bytes));
    NativeMemory pinned = null;
    try {
      pinned =
          NativeMemory.createPinnedBuffer(context, pinnedBytes)
              .orElseThrow(() -> SharedRecordMemory.createError(bytes));
      NativeQueue.MapResult mapping =
          backgroundQueue.getNativeQueue().enqueueMap(pinned, 0, pinnedBytes);
      queue.enqueueWait(backgroundQueue, backgroundQueue.recordUntimedCommand(mapping.event()));
      hostAddress = mapping.hostAddress();
      fillWithZeros(0, bytes);
    } catch (RuntimeException e) {
      deviceBuffer.release();
      if (pinned != null) {
        pinned.release();
      }
      throw e;
    }
    pinnedBuffer = pinned;
    hostView = HostMemory.asByteBuffer(hostAddress, pinnedBytes);
  }

  @Override
  public NativeMemory getDeviceBuffer() {
    return deviceBuffer;
  }

  @Override
  public ByteBuffer getHostView() {
    return hostView;
  }

  @Override
  public SyncPoint scheduleRead(int start, int end, SyncPoint writer, TrackedQueue readQueue) {
    long event =
        readQueue
            .getNativeQueue()
            .enqueueRead(deviceBuffer, start, end - start, hostAddress + start);
    return new SyncPoint(readQueue, readQueue.recordUntimedCommand(event));
  }

  @Override
  public void setFlag(int offset) {
    hostView.putInt(flagValueOffset, 1);
    NativeQueue background = backgroundQueue.getNativeQueue();
    long event =
        background.enqueueWrite(deviceBuffer, offset, Integer.BYTES, hostAddress + flagValueOffset);
    lastFlagWrite = backgroundQueue.recordUntimedCommand(event);
    background.flush();
  }

  @Override
  public void clearHeader(int offset) {
    queue.enqueueWait(backgroundQueue, lastFlagWrite);
    fillWithZeros(offset, FaultRecord.HEADER_SIZE);
  }

  @Override
  public void release() {
    try {
      backgroundQueue.awaitHoldingLock(
          backgroundQueue.recordUntimedCommand(
              backgroundQueue.getNativeQueue().enqueueUnmap(pinnedBuffer, hostAddress)));
    } catch (RuntimeException _) {
      // An earlier wait has thrown the device's failure. Releasing the context frees the mapping.
    } finally {
      pinnedBuffer.release();
      deviceBuffer.release();
    }
  }

  private void fillWithZeros(int offset, int bytes) {
    queue.recordUntimedCommand(
        queue.getNativeQueue().enqueueFill(deviceBuffer, offset, bytes, new byte[Integer.BYTES]));
  }
}
