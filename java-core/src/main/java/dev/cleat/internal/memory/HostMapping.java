package dev.cleat.internal.memory;

import dev.cleat.Step;
import dev.cleat.internal.driver.NativeQueue;
import dev.cleat.internal.driver.os.HostMemory;
import dev.cleat.internal.fault.FaultMonitor;
import dev.cleat.internal.memory.Span.AccessMode;
import dev.cleat.internal.queue.ContextLock;
import dev.cleat.internal.queue.QueueManager;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** A span mapped into host memory. No command may use its allocation until the mapping closes. */
public final class HostMapping {
  /** A ByteBuffer has int indices, so a longer span is covered by overlapping windows. */
  private static final int WINDOW_STRIDE_BYTES = 1 << 30;

  private final ContextLock contextLock;
  private final QueueManager queues;
  private final OverrunDetector overrunDetector;
  private final FaultMonitor faults;
  private final Span span;
  private final HostAccessLock accessLock;

  /** The address that {@code clEnqueueMapBuffer} returned, or 0 if it was not called. */
  private long mappedAddress;

  private ByteBuffer[] windows = new ByteBuffer[0];
  private boolean isClosed;

  private HostMapping(CommandScheduler scheduler, Span span) {
    this.contextLock = scheduler.lock;
    this.queues = scheduler.queues;
    this.overrunDetector = scheduler.overrunDetector;
    this.faults = scheduler.faults;
    this.span = span;
    this.accessLock = new HostAccessLock(scheduler, span.toAccess(AccessMode.READ_WRITE));
  }

  /** Waits for the earlier commands, and maps {@code span} for reading and writing. */
  public static HostMapping open(CommandScheduler scheduler, Span span) {
    HostMapping mapping = new HostMapping(scheduler, span);
    try {
      mapping.mapSpan();
      return mapping;
    } catch (RuntimeException e) {
      mapping.close();
      throw e;
    }
  }

  /**
   * Returns the window that contains the span's byte at {@code offset}, at the index {@link
   * #getOffsetInWindow}. The window extends at least {@link Span#MAX_ELEMENT_BYTES} beyond that
   * index, or to the end of the span. The caller must synchronize on this mapping while it uses the
   * window, and must not change the window's position or limit.
   */
  public ByteBuffer getWindow(long offset) {
    if (isClosed) {
      throw new IllegalStateException("The view of " + span.getLabel() + " is closed.");
    }
    span.allocation().checkSharedSegment();
    return windows[(int) (offset / WINDOW_STRIDE_BYTES)];
  }

  /** Converts a byte offset in the span to an index in its {@linkplain #getWindow window}. */
  public static int getOffsetInWindow(long offset) {
    return (int) (offset % WINDOW_STRIDE_BYTES);
  }

  public synchronized boolean isClosed() {
    return isClosed;
  }

  /** Unmaps the span. Later commands see what the host has written. */
  public synchronized void close() {
    if (isClosed) {
      return;
    }
    isClosed = true;
    synchronized (contextLock) {
      try (accessLock) {
        span.allocation().mapping = null;
        if (mappedAddress != 0) {
          traceStep(Step.Kind.UPLOAD, this::enqueueUnmap);
          accessLock.recordWrite(accessLock.queue.getLastSequenceNumber());
        }
      }
    }
  }

  private synchronized void mapSpan() {
    accessLock.awaitDependencies();
    faults.checkForFaults(Thread.currentThread(), span.toRegion(), false);
    overrunDetector.checkForOverruns(false);
    if (!accessLock.isHostAddressable() && span.bytes() > 0) {
      SyncPoint mapPoint;
      synchronized (contextLock) {
        traceStep(Step.Kind.DOWNLOAD, this::enqueueMap);
        mapPoint = new SyncPoint(accessLock.queue, accessLock.queue.getLastSequenceNumber());
      }
      queues.await(mapPoint);
    }
    windows =
        createWindows(
            accessLock.isHostAddressable()
                ? accessLock.block.getHostSegment(span.offset(), span.bytes())
                : HostMemory.asSegment(mappedAddress, span.bytes()));
    synchronized (contextLock) {
      contextLock.checkOpen();
      span.allocation().checkUsable();
      span.allocation().mapping = this;
      contextLock.notifyAll();
    }
  }

  private void enqueueMap() {
    TrackedQueue queue = accessLock.queue;
    NativeQueue.MapResult result =
        queue.getNativeQueue().enqueueMap(span.getNativeMemory(), span.offset(), span.bytes());
    mappedAddress = result.hostAddress();
    queue.recordCommand(result.event());
  }

  private void enqueueUnmap() {
    TrackedQueue queue = accessLock.queue;
    queue.recordCommand(queue.getNativeQueue().enqueueUnmap(span.getNativeMemory(), mappedAddress));
  }

  private void traceStep(Step.Kind kind, Runnable enqueueCommand) {
    queues.tracer.traceStep(accessLock.queue, kind, span.getLabel(), span.bytes(), enqueueCommand);
  }

  private static ByteBuffer[] createWindows(MemorySegment memory) {
    ByteBuffer[] windows = new ByteBuffer[(int) (memory.byteSize() / WINDOW_STRIDE_BYTES) + 1];
    for (int i = 0; i < windows.length; i++) {
      long start = (long) i * WINDOW_STRIDE_BYTES;
      long length =
          Math.min(memory.byteSize() - start, WINDOW_STRIDE_BYTES + Span.MAX_ELEMENT_BYTES);
      windows[i] =
          length == 0
              ? ByteBuffer.allocate(0)
              : HostMemory.asByteBuffer(memory.asSlice(start, length));
    }
    return windows;
  }
}
