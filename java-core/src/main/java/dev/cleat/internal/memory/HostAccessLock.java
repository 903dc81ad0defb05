package dev.cleat.internal.memory;

import dev.cleat.internal.memory.Span.Access;
import dev.cleat.internal.memory.Span.AccessMode;
import dev.cleat.internal.queue.ContextLock;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A read or write lock on an allocation, held by a host transfer or a mapping.
 *
 * <p>While it is held, the memory stays allocated and conflicting commands wait. A transfer is
 * therefore atomic, although it runs in chunks outside the {@link ContextLock}.
 */
public final class HostAccessLock implements AutoCloseable {
  /** The current queue of the thread that acquired this lock. */
  public final TrackedQueue queue;

  public final Span span;
  final MemoryBlock block;

  private final CommandScheduler scheduler;
  private final ContextLock contextLock;
  private final Access access;

  /** The commands that must end before the host accesses the memory. */
  private final List<SyncPoint> dependencies = new ArrayList<>(2);

  /**
   * Acquires the lock, after conflicting host locks are released. It does not wait for commands.
   */
  public HostAccessLock(CommandScheduler scheduler, Access access) {
    this.scheduler = scheduler;
    this.contextLock = scheduler.lock;
    this.access = access;
    this.span = access.span();
    TrackedQueue lockedQueue = tryAcquire();
    while (lockedQueue == null) {
      scheduler.copyOnWrite.copySharedBlocks(access);
      lockedQueue = tryAcquire();
    }
    this.queue = lockedQueue;
    this.block = access.getBlock();
  }

  /** Whether the host can access the content without the driver. */
  public boolean isHostAddressable() {
    return block.hostAddress != 0;
  }

  /** The address of the span's first byte, if {@link #isHostAddressable}. */
  public long getHostAddress() {
    return block.hostAddress + span.offset();
  }

  /** Whether external code can write or free the memory, regardless of this lock. */
  public boolean isExposedToExternalCode() {
    return block.isExported || block.hasClosableArena;
  }

  /** Runs {@code body} while no other thread can close the arena of a shared segment. */
  public void runWithArenaLocked(Runnable body) {
    block.runWithArenaLocked(body);
  }

  /**
   * Ensures that {@link #awaitDependencies} will not wait for commands enqueued after this call.
   */
  public void flushDependencies() {
    synchronized (contextLock) {
      for (SyncPoint point : dependencies) {
        point.queue().flushThrough(point.sequenceNumber());
      }
    }
  }

  public void awaitDependencies() {
    for (int i = dependencies.size() - 1; i >= 0; i--) {
      scheduler.queues.await(dependencies.get(i));
    }
  }

  /**
   * Records that a command on {@link #queue} writes the span. The caller holds the context lock.
   */
  public void recordWrite(long sequenceNumber) {
    block.recordAccess(queue, sequenceNumber, true);
  }

  /** Cancels the allocation's pending zero fill, after the span has been overwritten. */
  public void markInitialized() {
    synchronized (contextLock) {
      span.allocation().needsZeroFill = false;
    }
  }

  @Override
  public void close() {
    synchronized (contextLock) {
      try {
        span.allocation().hostLockCount -= access.isWrite() ? -1 : 1;
        scheduler.allocator.recycleIfUnused(span.allocation());
      } finally {
        contextLock.endOperation();
        contextLock.notifyAll();
      }
    }
  }

  /** Returns the current queue, or null without the lock if the access writes a shared block. */
  private @Nullable TrackedQueue tryAcquire() {
    synchronized (contextLock) {
      TrackedQueue currentQueue = scheduler.tryPrepareWrites(access);
      if (currentQueue == null) {
        return null;
      }
      // Even a command that only reads a mirrored block uploads from the host memory.
      boolean conflictsWithReaders = access.isWrite() || access.getBlock().mirror != null;
      for (MemoryBlock.QueueUsage usage : access.getBlock().usages) {
        dependencies.add(new SyncPoint(usage.queue, usage.getLastConflict(conflictsWithReaders)));
      }
      // As in OpenCL, a blocking read waits for all earlier commands of its queue.
      if (access.mode() != AccessMode.OVERWRITE) {
        dependencies.add(currentQueue.getEndPoint());
      }
      span.allocation().hostLockCount += access.isWrite() ? -1 : 1;
      contextLock.beginOperation();
      return currentQueue;
    }
  }
}
