package dev.cleat.internal.memory;

import dev.cleat.Step;
import dev.cleat.internal.memory.DeviceAllocator.InitialContent;
import dev.cleat.internal.memory.Span.Access;
import dev.cleat.internal.memory.Span.AccessMode;
import dev.cleat.internal.queue.TrackedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Lets several allocations share one block until one of them is written.
 *
 * <p>The writer moves to a copy of the block, so that the transfers of the other allocations
 * continue undisturbed. A command must therefore look up an allocation's block only after {@link
 * CommandScheduler#prepareAccesses}, while it holds the context lock or a {@link HostAccessLock}.
 */
public final class CopyOnWrite {
  /**
   * A span shares only an allocation of at most this many times its size. That bounds the memory
   * that it retains, and the cost of the copy that a write causes.
   */
  private static final int MAX_SIZE_RATIO = 16;

  private final CommandScheduler scheduler;

  CopyOnWrite(CommandScheduler scheduler) {
    this.scheduler = scheduler;
  }

  /**
   * Returns a new allocation with the current content of the whole allocation of {@code span}.
   *
   * @return null if the span is too small a part of it, or the block is pinned or can be written by
   *     external code
   * @throws IllegalStateException if the allocation is closed or mapped
   */
  public @Nullable Allocation tryShare(Span span) {
    Allocation source = span.allocation();
    synchronized (scheduler.lock) {
      scheduler.prepareAccesses(span.toAccess(AccessMode.READ));
      boolean isShareable =
          source.block.isPoolable
              && !source.block.isExported
              && span.bytes() >= Math.ceilDiv(source.bytes, MAX_SIZE_RATIO);
      if (!isShareable) {
        return null;
      }
      Allocation alias = scheduler.allocator.allocateAlias(source);
      scheduler.faults.recordCopy(span.toRegion(), alias.createSpan(this).toRegion());
      return alias;
    }
  }

  /** Makes all later writes to the allocation of {@code span} throw. */
  public void markReadOnly(Span span) {
    synchronized (scheduler.lock) {
      span.allocation().isReadOnly = true;
    }
  }

  /**
   * Whether one of {@code accesses} writes a shared block. The caller holds the lock.
   *
   * @throws IllegalStateException if one of them writes a read-only allocation
   */
  static boolean needsCopy(Access... accesses) {
    boolean writesSharedBlock = false;
    for (Access access : accesses) {
      if (access.isWrite()) {
        Allocation allocation = access.span().allocation();
        if (allocation.isReadOnly) {
          throw new IllegalStateException(allocation.label + " is read-only. Use a copy of it.");
        }
        writesSharedBlock |= allocation.block.isShared();
      }
    }
    return writesSharedBlock;
  }

  /**
   * Moves each allocation that {@code accesses} write to a block of its own. The caller must not
   * hold the lock, because an allocation may have to close unreachable buffers.
   */
  void copySharedBlocks(Access... accesses) {
    for (Access access : accesses) {
      boolean isShared;
      synchronized (scheduler.lock) {
        isShared = needsCopy(access);
      }
      if (isShared) {
        Allocation writer = access.span().allocation();
        Allocation target =
            scheduler.allocator.allocateBuffer(
                writer.bytes, writer.label, InitialContent.UNINITIALIZED);
        try {
          copyAndSwapBlocks(access, target);
        } finally {
          scheduler.allocator.release(target);
        }
      }
    }
  }

  private void copyAndSwapBlocks(Access write, Allocation target) {
    Allocation writer = write.span().allocation();
    synchronized (scheduler.lock) {
      scheduler.awaitHostLocks(write);
      if (!writer.block.isShared()) {
        return;
      }
      TrackedQueue queue =
          scheduler.prepareAccesses(
              write.span().toAccess(AccessMode.READ),
              target.createSpan(this).toAccess(AccessMode.OVERWRITE));
      MemoryBlock from = writer.block;
      MemoryBlock to = target.block;
      if (writer.bytes > 0) {
        Runnable enqueueCopy =
            () ->
                queue.recordCommand(
                    queue.getNativeQueue().enqueueCopy(from.memory, 0, to.memory, 0, writer.bytes));
        scheduler.queues.tracer.traceStep(
            queue, Step.Kind.COPY, writer.label, writer.bytes, enqueueCopy);
        from.recordAccess(queue, queue.getLastSequenceNumber(), false);
        to.recordAccess(queue, queue.getLastSequenceNumber(), true);
      }
      writer.block = to;
      target.block = from;
    }
  }
}
