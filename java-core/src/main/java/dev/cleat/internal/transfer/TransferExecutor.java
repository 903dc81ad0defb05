package dev.cleat.internal.transfer;

import dev.cleat.Step;
import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.os.HostMemory;
import dev.cleat.internal.fault.FaultMonitor;
import dev.cleat.internal.memory.CommandScheduler;
import dev.cleat.internal.memory.FillCommands;
import dev.cleat.internal.memory.HostAccessLock;
import dev.cleat.internal.memory.OverrunDetector;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.memory.Span.AccessMode;
import dev.cleat.internal.queue.QueueManager;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Copies bytes between the host and a span, in chunks, on several threads.
 *
 * <p>Where the host can address the span's memory, the threads copy directly. Otherwise the data
 * goes through the {@link StagingPipeline}. The driver never receives a pointer into the Java heap,
 * so no wait blocks the garbage collector.
 *
 * <p>In all methods, {@code elementBytes} is the size of one element, at most {@link
 * Span#MAX_ELEMENT_BYTES}. Each chunk holds whole elements.
 */
public final class TransferExecutor {
  /** The bytes per task of a direct copy, which must amortize waking a parked worker thread. */
  private static final int DIRECT_TASK_BYTES = 1 << 20;

  private final QueueManager queues;
  private final CommandScheduler scheduler;
  private final OverrunDetector overrunDetector;
  private final FaultMonitor faults;
  private final StagingPipeline staging;

  public TransferExecutor(
      NativeContext context,
      QueueManager queues,
      CommandScheduler scheduler,
      OverrunDetector overrunDetector,
      FaultMonitor faults) {
    this.queues = queues;
    this.scheduler = scheduler;
    this.overrunDetector = overrunDetector;
    this.faults = faults;
    this.staging = new StagingPipeline(context, queues);
  }

  /** Overwrites {@code span}. The source's data may change as soon as this returns. */
  public void upload(Span span, int elementBytes, ChunkCopier source) {
    try (HostAccessLock accessLock = acquireLock(span, AccessMode.OVERWRITE)) {
      if (accessLock.isHostAddressable()) {
        accessLock.awaitDependencies();
      }
      copyChunks(Step.Kind.UPLOAD, accessLock, accessLock.queue, elementBytes, source);
      accessLock.markInitialized();
    }
  }

  /**
   * Reads {@code span}, after the earlier commands, and throws if one of them had a fault.
   *
   * @param retainsFailures whether the next wait reports the same failures again
   */
  public void download(Span span, int elementBytes, ChunkCopier sink, boolean retainsFailures) {
    try (HostAccessLock accessLock = acquireLock(span, AccessMode.READ)) {
      // Staged reads are enqueued behind their dependencies instead, which saves a round trip.
      boolean isStaged = !accessLock.isHostAddressable() && span.bytes() > 0;
      if (!isStaged) {
        awaitAndCheck(accessLock, Thread.currentThread(), retainsFailures);
      }
      copyChunks(Step.Kind.DOWNLOAD, accessLock, accessLock.queue, elementBytes, sink);
      if (isStaged && faults.isActive()) {
        awaitAndCheck(accessLock, Thread.currentThread(), retainsFailures);
      }
    }
  }

  /** Reads {@code span} into a heap buffer in native byte order. It does not report faults. */
  public ByteBuffer readBytes(Span span) {
    ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(span.bytes()));
    try (HostAccessLock accessLock = acquireLock(span, AccessMode.READ)) {
      accessLock.awaitDependencies();
      ChunkCopier sink = (offset, chunk) -> bytes.put((int) offset, chunk, 0, chunk.remaining());
      copyChunks(Step.Kind.DOWNLOAD, accessLock, accessLock.queue, 1, sink);
    }
    return bytes.order(ByteOrder.nativeOrder());
  }

  /**
   * Reads {@code span} in the background, and then completes the future with {@code result}.
   * Commands that write the span wait until then. Code outside Cleat, such as JOCL calls, would not
   * wait, so memory that such code can write or free is read before this returns.
   */
  public <T> CompletableFuture<T> downloadAsync(
      Span span, int elementBytes, ChunkCopier sink, T result) {
    HostAccessLock accessLock = acquireLock(span, AccessMode.READ);
    try {
      accessLock.flushDependencies();
      Thread caller = Thread.currentThread();
      Supplier<T> download =
          () -> {
            try (accessLock) {
              awaitAndCheck(accessLock, caller, /* retainsFailures= */ true);
              copyChunks(
                  Step.Kind.DOWNLOAD, accessLock, queues.backgroundQueue, elementBytes, sink);
              return result;
            }
          };
      return accessLock.isExposedToExternalCode()
          ? CompletableFuture.supplyAsync(download, Runnable::run)
          : queues.supplyInBackground(accessLock.queue, download);
    } catch (RuntimeException | Error e) {
      accessLock.close();
      throw e;
    }
  }

  /**
   * Repeats {@code pattern}, whose length must divide that of {@code span}. If {@code
   * clEnqueueFillBuffer} does not support the pattern, it is uploaded instead.
   */
  public void fill(Span span, byte[] pattern) {
    if (FillCommands.isSupported(span, pattern.length)) {
      FillCommands.enqueueFill(scheduler, span, pattern);
    } else {
      upload(span, pattern.length, (_, chunk) -> repeatPattern(pattern, chunk));
    }
  }

  /** To be called when the context closes, after all commands have ended. */
  public void releaseStagingBuffers() {
    staging.releaseBuffers();
  }

  /** Waits for the commands before a read by {@code reader}, and throws their failures. */
  private void awaitAndCheck(HostAccessLock accessLock, Thread reader, boolean retainsFailures) {
    accessLock.awaitDependencies();
    faults.checkForFaults(reader, accessLock.span.toRegion(), retainsFailures);
    overrunDetector.checkForOverruns(retainsFailures);
  }

  private HostAccessLock acquireLock(Span span, AccessMode mode) {
    return new HostAccessLock(scheduler, span.toAccess(mode));
  }

  /** Runs an upload or a download as one step of a trace. */
  private void copyChunks(
      Step.Kind direction,
      HostAccessLock accessLock,
      TrackedQueue queue,
      int elementBytes,
      ChunkCopier copier) {
    queues.tracer.traceStep(
        queue,
        direction,
        accessLock.span.getLabel(),
        accessLock.span.bytes(),
        () -> {
          if (accessLock.isHostAddressable()) {
            copyDirectly(accessLock, queue, elementBytes, copier);
          } else if (direction == Step.Kind.UPLOAD) {
            staging.upload(accessLock, elementBytes, copier);
          } else {
            staging.download(accessLock.span, queue, elementBytes, copier);
          }
        });
  }

  private void copyDirectly(
      HostAccessLock accessLock, TrackedQueue queue, int elementBytes, ChunkCopier copier) {
    long address = accessLock.getHostAddress();
    long taskBytes = (long) DIRECT_TASK_BYTES / elementBytes * elementBytes;
    CopyWorkers.RangeTask copyRange =
        (offset, bytes) ->
            copier.copyChunk(offset, HostMemory.asByteBuffer(address + offset, bytes));
    enqueueMarkerIfTimed(queue);
    accessLock.runWithArenaLocked(() ->
        CopyWorkers.runInParallel(
            accessLock.span.bytes(), taskBytes, /* keepsWorkersAwake= */ false, copyRange));
    enqueueMarkerIfTimed(queue);
  }

  /** A direct copy is not a command, so on a timed queue two markers supply its timestamps. */
  private void enqueueMarkerIfTimed(TrackedQueue queue) {
    SyncPoint marker;
    synchronized (queues.lock) {
      if (!queue.isTimed()) {
        return;
      }
      marker = new SyncPoint(queue, queue.recordCommand(queue.getNativeQueue().enqueueMarker()));
    }
    queues.await(marker);
  }

  private static void repeatPattern(byte[] pattern, ByteBuffer chunk) {
    while (chunk.hasRemaining()) {
      chunk.put(pattern);
    }
  }
}
