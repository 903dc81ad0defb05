package dev.cleat.internal.fault;

import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.fault.layout.FaultRecord;
import dev.cleat.internal.queue.ContextLock;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * One launch of a checked variant, from the reservation of its fault record until its outcome is
 * reported. Guarded by the {@link ContextLock}.
 */
public final class CheckedLaunch implements AutoCloseable {
  private record ByteRange(long start, long end) {}

  final FaultSource source;
  final int recordIndex;

  /** The sequence number of the launch in its queue, or 0 if it has not been enqueued. */
  long sequenceNumber;

  /** The point after which the host can read the record, or null if that is not scheduled yet. */
  @Nullable SyncPoint recordPoint;

  /** A copy of the record, once the launch has ended with a fault. */
  @Nullable ByteBuffer faultRecord;

  private final FaultLog log;
  private final List<MemoryRegion> outputs;

  /** The byte ranges that hold copies of the outputs, by allocation, or null if there are none. */
  private @Nullable Map<Object, Set<ByteRange>> copiedOutputs;

  private boolean isInterrupted;

  /** The thread that gets the failure. It is weak, since a thread can refer to the context. */
  private WeakReference<Thread> owner = new WeakReference<>(Thread.currentThread());

  CheckedLaunch(FaultLog log, int recordIndex, FaultSource source, List<MemoryRegion> outputs) {
    this.log = log;
    this.recordIndex = recordIndex;
    this.source = source;
    this.outputs = outputs;
  }

  /** Returns the buffer that contains the launch's record. */
  public NativeMemory getRecordBuffer() {
    return log.getRecordBuffer();
  }

  /** Returns the byte offset of the launch's record in {@link #getRecordBuffer}. */
  public int getRecordOffset() {
    return recordIndex * FaultRecord.SIZE;
  }

  /** Registers the launch. Its command calls this after the driver has accepted the kernel. */
  public void markEnqueued() {
    log.addLaunch(this);
  }

  /** Frees the record if the launch was never enqueued. */
  @Override
  public void close() {
    if (sequenceNumber == 0) {
      log.cancelReservation(this);
    }
  }

  boolean isOwnedBy(Thread thread) {
    return owner.refersTo(thread);
  }

  boolean hasSameOwner(CheckedLaunch other) {
    return owner.refersTo(other.owner.get());
  }

  boolean hasLiveOwner() {
    Thread thread = owner.get();
    return thread != null && thread.isAlive();
  }

  /** Returns whether {@code region} may hold an output of this launch, or a copy of one. */
  boolean affects(MemoryRegion region) {
    return outputs.stream().anyMatch(region::overlaps)
        || (copiedOutputs != null
            && copiedOutputs.getOrDefault(region.allocation(), Set.of()).stream()
                .anyMatch(range -> range.start < region.end() && region.start() < range.end));
  }

  /** Notes a copy from {@code origin} to {@code target}, if it reads an output. */
  void recordCopy(MemoryRegion origin, MemoryRegion target) {
    if (affects(origin)) {
      if (copiedOutputs == null) {
        copiedOutputs = new WeakHashMap<>();
      }
      copiedOutputs
          .computeIfAbsent(target.allocation(), _ -> new HashSet<>())
          .add(new ByteRange(target.start(), target.end()));
    }
  }

  boolean isInterrupted() {
    return isInterrupted;
  }

  /** Records that {@code thread} has stopped the launch, and makes it the owner. */
  void markInterrupted(Thread thread) {
    isInterrupted = true;
    owner = new WeakReference<>(thread);
  }

  boolean hasFailed() {
    return isInterrupted || faultRecord != null;
  }

  /** Returns the exception of a launch that {@link #hasFailed}. */
  Throwable createException() {
    return isInterrupted || faultRecord == null
        ? new CancellationException(
            source.getKernelName() + " was interrupted, so its outputs are incomplete.")
        : source.createException(faultRecord);
  }
}
