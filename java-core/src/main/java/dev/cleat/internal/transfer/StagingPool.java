package dev.cleat.internal.transfer;

import dev.cleat.CleatException;
import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.driver.NativeQueue;
import dev.cleat.internal.driver.os.HostMemory;
import dev.cleat.internal.queue.QueueManager;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import dev.cleat.internal.util.Sizes;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** A bounded pool of page-locked host buffers of one size, which are created on demand. */
final class StagingPool {
  /** A page-locked buffer that stays mapped until the context closes. */
  static final class StagingBuffer {
    final long hostAddress;
    final ByteBuffer view;

    /** The last command that reads or writes it. */
    SyncPoint lastCommand;

    private final NativeMemory memory;

    private StagingBuffer(NativeMemory memory, long hostAddress, int bytes, SyncPoint mapCommand) {
      this.memory = memory;
      this.hostAddress = hostAddress;
      this.view = HostMemory.asByteBuffer(hostAddress, bytes);
      this.lastCommand = mapCommand;
    }
  }

  private final NativeContext context;
  private final QueueManager queues;
  private final int bufferBytes;
  private final int maxBufferCount;
  private final List<StagingBuffer> allBuffers = new ArrayList<>();

  /** Released buffers: first the idle ones, then the others in the order of their release. */
  private final ArrayDeque<StagingBuffer> freeBuffers = new ArrayDeque<>();

  StagingPool(NativeContext context, QueueManager queues, int bufferBytes, int maxBufferCount) {
    this.context = context;
    this.queues = queues;
    this.bufferBytes = bufferBytes;
    this.maxBufferCount = maxBufferCount;
  }

  /** Whether {@link #acquire} would not wait for another thread. The caller holds the lock. */
  boolean hasAvailableBuffer() {
    return !freeBuffers.isEmpty() || allBuffers.size() < maxBufferCount;
  }

  /**
   * Returns a buffer that may be used once its {@code lastCommand} has ended. The caller holds a
   * host access lock, which keeps the context alive, and must {@link #release} the buffer.
   */
  StagingBuffer acquire() {
    synchronized (queues.lock) {
      queues.lock.waitUntil(this::hasAvailableBuffer);
      StagingBuffer first = freeBuffers.peekFirst();
      boolean isIdle = first != null && queues.isComplete(first.lastCommand);
      return isIdle || allBuffers.size() == maxBufferCount
          ? freeBuffers.removeFirst()
          : createBuffer();
    }
  }

  void release(StagingBuffer buffer) {
    synchronized (queues.lock) {
      if (buffer.lastCommand.isKnownComplete()) {
        freeBuffers.addFirst(buffer);
      } else {
        freeBuffers.addLast(buffer);
      }
      queues.lock.notifyAll();
    }
  }

  /** Unmaps and frees all buffers. All queues are idle, but the device may have faulted. */
  void freeAll() {
    TrackedQueue queue = queues.backgroundQueue;
    try {
      for (StagingBuffer buffer : allBuffers) {
        queue.recordUntimedCommand(
            queue.getNativeQueue().enqueueUnmap(buffer.memory, buffer.hostAddress));
      }
      queues.await(queue.getEndPoint());
    } catch (RuntimeException _) {
      // The preceding wait has thrown the device's fault. Releasing the context frees the buffers.
    } finally {
      allBuffers.forEach(buffer -> buffer.memory.release());
    }
  }

  private StagingBuffer createBuffer() {
    TrackedQueue queue = queues.backgroundQueue;
    NativeMemory memory =
        NativeMemory.createPinnedBuffer(context, bufferBytes)
            .orElseThrow(() ->
                new CleatException(
                    "The driver cannot allocate %s of page-locked memory for a transfer."
                        .formatted(Sizes.formatBytes(bufferBytes))));
    try {
      NativeQueue.MapResult result = queue.getNativeQueue().enqueueMap(memory, 0, bufferBytes);
      SyncPoint mapCommand = new SyncPoint(queue, queue.recordUntimedCommand(result.event()));
      StagingBuffer buffer =
          new StagingBuffer(memory, result.hostAddress(), bufferBytes, mapCommand);
      allBuffers.add(buffer);
      return buffer;
    } catch (RuntimeException e) {
      memory.release();
      throw e;
    }
  }
}
