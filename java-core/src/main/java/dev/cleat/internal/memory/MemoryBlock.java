package dev.cleat.internal.memory;

import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.driver.os.ArenaLock;
import dev.cleat.internal.driver.os.HostMemory;
import dev.cleat.internal.driver.os.SegmentAccess;
import dev.cleat.internal.queue.ContextLock;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * One {@code cl_mem}, and the last commands that accessed it on each queue.
 *
 * <p>That history stays with the block when the pool reuses it, so the commands of a new allocation
 * run after those of the previous one. Guarded by the {@link ContextLock}.
 */
final class MemoryBlock {
  /** The sequence numbers of one queue's last access to the block, and of its last write. */
  static final class QueueUsage {
    final TrackedQueue queue;
    private long lastAccess;
    private long lastWrite;

    private QueueUsage(TrackedQueue queue) {
      this.queue = queue;
    }

    /** The last command that must end before a new reader or, if {@code isWrite}, writer starts. */
    long getLastConflict(boolean isWrite) {
      return isWrite ? lastAccess : lastWrite;
    }
  }

  /** Freed host-backed blocks, of any context, whose {@code cl_mem} external code may retain. */
  private static final Queue<MemoryBlock> EXTERNALLY_RETAINED = new ConcurrentLinkedQueue<>();

  final NativeMemory memory;
  final long capacityBytes;
  final List<QueueUsage> usages = new ArrayList<>(1);
  final SubBufferCache subBuffers = new SubBufferCache(this);

  /** The address at which the host accesses the content without the driver, or 0. */
  long hostAddress;

  /** Non-null if {@link #memory} is a copy of the bytes at {@link #hostAddress}. */
  @Nullable HostMirror mirror;

  /** The memory at {@link #hostAddress}, if Cleat allocated it. */
  @Nullable HostMemory ownedHostMemory;

  /** The memory at {@link #hostAddress}, if the user supplied it. This keeps it reachable. */
  @Nullable MemorySegment sharedSegment;

  /**
   * Whether the user can free that segment. If so, no command may outlast the call that made it.
   */
  boolean hasClosableArena;

  @Nullable GuardZones guardZones;
  boolean isPoolable;

  /** What a request must match besides the capacity to reuse the block. Null for buffers. */
  @Nullable Object poolKey;

  /** Whether external code has the {@code cl_mem}, and may use it on any exported queue. */
  boolean isExported;

  /** Whether the block is unused, and known to hold only zeros. */
  boolean isZeroed;

  /** The number of live allocations that use the block. See {@link CopyOnWrite}. */
  int referenceCount;

  MemoryBlock(NativeMemory memory, long capacityBytes) {
    this.memory = memory;
    this.capacityBytes = capacityBytes;
  }

  boolean isShared() {
    return referenceCount > 1;
  }

  /** Returns part of the host memory. An access to it throws once a user's arena is closed. */
  MemorySegment getHostSegment(long offset, long bytes) {
    return sharedSegment == null
        ? HostMemory.asSegment(hostAddress + offset, bytes)
        : SegmentAccess.shareWithWorkerThreads(sharedSegment).asSlice(offset, bytes);
  }

  /** Runs {@code body} while no other thread can close the arena of {@link #sharedSegment}. */
  void runWithArenaLocked(Runnable body) {
    // Null if the block is not shared, or if it has been freed, which the body then reports.
    MemorySegment segment = sharedSegment;
    if (segment != null && SegmentAccess.isClosableByOtherThreads(segment)) {
      ArenaLock.runLocked(segment, body);
    } else {
      body.run();
    }
  }

  /** Records that a command accesses the block. */
  void recordAccess(TrackedQueue queue, long sequenceNumber, boolean isWrite) {
    QueueUsage usage = getOrCreateUsage(queue);
    usage.lastAccess = Math.max(usage.lastAccess, sequenceNumber);
    if (isWrite) {
      usage.lastWrite = Math.max(usage.lastWrite, sequenceNumber);
    }
  }

  /** If the block is exported, assumes that external code is writing it on each exported queue. */
  void recordExternalWrites(List<TrackedQueue> allQueues) {
    if (isExported) {
      for (TrackedQueue queue : allQueues) {
        if (queue.isExported()) {
          recordAccess(queue, queue.getEndPoint().sequenceNumber(), true);
        }
      }
    }
  }

  /** Whether all commands that accessed the block have ended. */
  boolean isIdle() {
    for (QueueUsage usage : usages) {
      if (!usage.queue.pollCompletion(usage.lastAccess)) {
        return false;
      }
    }
    return true;
  }

  /** Whether {@code queue} could use the block without waiting for another queue. */
  boolean isIdleExceptOn(TrackedQueue queue) {
    for (QueueUsage usage : usages) {
      if (usage.queue != queue && !usage.queue.pollCompletion(usage.lastAccess)) {
        return false;
      }
    }
    return true;
  }

  /** The last access on each queue. The block is idle once all are complete. */
  List<SyncPoint> getLastAccesses() {
    return usages.stream().map(usage -> new SyncPoint(usage.queue, usage.lastAccess)).toList();
  }

  /** Waits until the block is idle, without releasing the lock. */
  void awaitIdleHoldingLock() {
    for (QueueUsage usage : usages) {
      usage.queue.awaitHoldingLock(usage.lastAccess);
    }
  }

  /**
   * Frees the block, which must be idle. The host memory of an exported block is freed by this or a
   * later call, once external code has released its references to the {@code cl_mem}.
   */
  void free() {
    subBuffers.releaseAll();
    if (isExported && hostAddress != 0) {
      EXTERNALLY_RETAINED.add(this);
    } else {
      releaseMemory();
    }
    if (!EXTERNALLY_RETAINED.isEmpty()) {
      synchronized (EXTERNALLY_RETAINED) {
        EXTERNALLY_RETAINED.removeIf(MemoryBlock::releaseIfUnreferenced);
      }
    }
  }

  private boolean releaseIfUnreferenced() {
    if (memory.getReferenceCount() != 1) {
      return false;
    }
    releaseMemory();
    return true;
  }

  private void releaseMemory() {
    memory.release();
    if (ownedHostMemory != null) {
      ownedHostMemory.free();
    }
    sharedSegment = null;
  }

  private QueueUsage getOrCreateUsage(TrackedQueue queue) {
    for (int i = 0; i < usages.size(); i++) {
      if (usages.get(i).queue == queue) {
        return usages.get(i);
      }
    }
    QueueUsage usage = new QueueUsage(queue);
    usages.add(usage);
    return usage;
  }
}
