package dev.cleat.internal.memory;

import dev.cleat.Step;
import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.fault.FaultMonitor;
import dev.cleat.internal.memory.Span.Access;
import dev.cleat.internal.memory.Span.AccessMode;
import dev.cleat.internal.queue.Command;
import dev.cleat.internal.queue.ContextLock;
import dev.cleat.internal.queue.QueueManager;
import dev.cleat.internal.queue.Tracer;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Enqueues commands on the calling thread's current queue, and resolves their data hazards.
 *
 * <p>Each command declares the spans that it accesses, and each block records the last commands
 * that accessed it. A command that conflicts with one on another queue is preceded by a barrier. A
 * command that conflicts with a host transfer waits until that releases its {@link HostAccessLock}.
 */
public final class CommandScheduler {
  public final CopyOnWrite copyOnWrite = new CopyOnWrite(this);
  final ContextLock lock;
  final QueueManager queues;
  final DeviceAllocator allocator;
  final OverrunDetector overrunDetector;
  final FaultMonitor faults;
  private final Tracer tracer;

  /** Whether the sub-buffers of a block must not overlap. See {@link SubBufferCache}. */
  private final boolean keepsSubBuffersDisjoint;

  public CommandScheduler(
      QueueManager queues,
      DeviceAllocator allocator,
      OverrunDetector overrunDetector,
      FaultMonitor faults,
      boolean keepsSubBuffersDisjoint) {
    this.lock = queues.lock;
    this.queues = queues;
    this.allocator = allocator;
    this.overrunDetector = overrunDetector;
    this.faults = faults;
    this.tracer = queues.tracer;
    this.keepsSubBuffersDisjoint = keepsSubBuffersDisjoint;
  }

  /** Enqueues a copy or a fill. The last of {@code accesses} must be its destination. */
  public void enqueueCommand(Step.Kind kind, Command command, Access... accesses) {
    enqueue(kind, "", command, accesses);
  }

  /** Enqueues a kernel launch. */
  public void enqueueKernel(String kernelName, Command command, Access[] accesses) {
    enqueue(Step.Kind.KERNEL, kernelName, command, accesses);
  }

  /**
   * Returns the {@code cl_mem} to bind for one kernel argument, from inside {@link
   * Command#enqueue}.
   *
   * @param allAccesses the accesses of all arguments of the same launch
   */
  public NativeMemory getArgumentMemory(Access access, Access[] allAccesses) {
    Span span = access.span();
    if (!access.needsSubBuffer()) {
      return span.getNativeMemory();
    }
    long endOffset =
        keepsSubBuffersDisjoint
            ? SubBufferCache.computeDisjointEnd(access, allAccesses)
            : span.getEndOffset();
    return access
        .getBlock()
        .subBuffers
        .getOrCreate(span.offset(), endOffset, keepsSubBuffersDisjoint);
  }

  /** Has the guard zones of an unchecked kernel's arguments verified. The caller holds the lock. */
  public void recordUncheckedUse(Access[] accesses) {
    for (Access access : accesses) {
      if (!access.parameterLabel().isEmpty()) {
        overrunDetector.recordKernelUse(access.span().allocation(), access.parameterLabel());
      }
    }
  }

  /** Whether the host has mapped any part of the span's allocation. */
  public boolean isMapped(Span span) {
    synchronized (lock) {
      return span.allocation().mapping != null;
    }
  }

  /** Returns a span's {@code cl_mem} for external code, whose commands Cleat cannot track. */
  public NativeMemory exportMemory(Span span) {
    Access access = span.toAccess(AccessMode.READ_WRITE);
    while (true) {
      synchronized (lock) {
        if (tryPrepareWrites(access) != null) {
          return exportPreparedMemory(span);
        }
      }
      copyOnWrite.copySharedBlocks(access);
    }
  }

  /**
   * Replaces the driver's fill as the way to zero a new allocation. {@code createCommand} is called
   * only if the allocation is not zeroed already.
   */
  public void setZeroFillCommand(Span wholeSpan, Supplier<Command> createCommand) {
    Allocation allocation = wholeSpan.allocation();
    if (allocation.needsZeroFill) {
      Command command = createCommand.get();
      synchronized (lock) {
        allocation.zeroFillCommand = command;
      }
    }
  }

  /**
   * Prepares this thread's queue for a command: waits for conflicting host transfers, and enqueues
   * barriers and pending zero fills. The caller holds the lock, and writes no shared block.
   *
   * @return the queue
   * @throws IllegalStateException if the context or an allocation is closed, or one is mapped
   */
  public TrackedQueue prepareAccesses(Access... accesses) {
    awaitHostLocks(accesses);
    return enqueueDependencies(accesses);
  }

  /**
   * Does what {@link #prepareAccesses} does, unless an access writes a shared block. It then
   * returns null, and the caller releases the lock, calls {@link CopyOnWrite#copySharedBlocks} and
   * retries.
   */
  @Nullable TrackedQueue tryPrepareWrites(Access... accesses) {
    awaitHostLocks(accesses);
    return CopyOnWrite.needsCopy(accesses) ? null : enqueueDependencies(accesses);
  }

  /** Waits until no host transfer conflicts with {@code accesses}. The caller holds the lock. */
  void awaitHostLocks(Access... accesses) {
    try {
      if (checkUsableAndFindHostLock(accesses)) {
        lock.waitUntil(() -> !checkUsableAndFindHostLock(accesses));
      }
    } finally {
      Reference.reachabilityFence(accesses);
    }
  }

  private NativeMemory exportPreparedMemory(Span span) {
    MemoryBlock block = span.allocation().block;
    if (block.mirror != null) {
      throw new IllegalArgumentException(
          span.getLabel()
              + " is shared with the host through a device copy, which external commands would"
              + " leave out of date. Export a buffer that is not shared.");
    }
    block.isExported = true;
    return span.isWholeOrEmpty()
        ? span.getNativeMemory()
        : block.subBuffers.export(span.offset(), span.getEndOffset(), keepsSubBuffersDisjoint);
  }

  private TrackedQueue enqueueDependencies(Access[] accesses) {
    TrackedQueue queue = queues.prepareCurrentQueue();
    for (Access access : accesses) {
      Allocation allocation = access.span().allocation();
      MemoryBlock block = allocation.block;
      boolean needsZeroFill = allocation.needsZeroFill && !access.overwritesAllocation();
      block.recordExternalWrites(queues.getAllQueues());
      for (int i = 0; i < block.usages.size(); i++) {
        MemoryBlock.QueueUsage usage = block.usages.get(i);
        queue.enqueueWait(usage.queue, usage.getLastConflict(needsZeroFill || access.isWrite()));
      }
      if (needsZeroFill) {
        tracer.traceStep(
            queue,
            Step.Kind.FILL,
            allocation.label,
            allocation.bytes,
            () -> FillCommands.fillWithZeros(queue, allocation));
        allocation.needsZeroFill = false;
      }
    }
    return queue;
  }

  private void enqueue(Step.Kind kind, String kernelName, Command command, Access[] accesses) {
    boolean usesClosableArena = false;
    for (Access access : accesses) {
      usesClosableArena |= access.getBlock().hasClosableArena;
      if (keepsSubBuffersDisjoint && access.needsSubBuffer()) {
        findCommandsBlockingEviction(access, accesses).forEach(queues::await);
      }
    }
    if (usesClosableArena) {
      runWithArenasLocked(accesses, 0, () -> enqueueAndAwait(kind, kernelName, command, accesses));
    } else {
      enqueueAndRecord(kind, kernelName, command, accesses);
    }
    if (tracer.isEnabled()) {
      SyncPoint backpressurePoint;
      synchronized (lock) {
        backpressurePoint = queues.getCurrentQueue().getBackpressurePoint();
      }
      queues.await(backpressurePoint);
    }
  }

  /** Runs {@code body} with the arenas of the accesses from {@code startIndex} on kept open. */
  private void runWithArenasLocked(Access[] accesses, int startIndex, Runnable body) {
    if (startIndex == accesses.length) {
      body.run();
    } else {
      accesses[startIndex]
          .getBlock()
          .runWithArenaLocked(() -> runWithArenasLocked(accesses, startIndex + 1, body));
    }
  }

  /** Waits even if the command is rejected, because a mirror's upload may have been enqueued. */
  private void enqueueAndAwait(
      Step.Kind kind, String kernelName, Command command, Access[] accesses) {
    try {
      enqueueAndRecord(kind, kernelName, command, accesses);
    } finally {
      for (Access access : accesses) {
        List<SyncPoint> lastAccesses;
        synchronized (lock) {
          // A released queue has no commands left, and must not be queried.
          lastAccesses = queues.isReleased() ? List.of() : access.getBlock().getLastAccesses();
        }
        lastAccesses.forEach(queues::await);
      }
    }
  }

  /** The commands that the sub-buffer cache would wait for while it holds the lock. */
  private List<SyncPoint> findCommandsBlockingEviction(Access access, Access[] allAccesses) {
    synchronized (lock) {
      lock.checkOpen();
      Span span = access.span();
      span.allocation().checkUsable();
      MemoryBlock block = access.getBlock();
      long endOffset = SubBufferCache.computeDisjointEnd(access, allAccesses);
      return block.subBuffers.needsEviction(span.offset(), endOffset)
          ? block.getLastAccesses()
          : List.of();
    }
  }

  private void enqueueAndRecord(
      Step.Kind kind, String kernelName, Command command, Access[] accesses) {
    while (!tryEnqueueAndRecord(kind, kernelName, command, accesses)) {
      copyOnWrite.copySharedBlocks(accesses);
    }
  }

  /** Returns false, and enqueues nothing, if the command would write a shared block. */
  private boolean tryEnqueueAndRecord(
      Step.Kind kind, String kernelName, Command command, Access[] accesses) {
    synchronized (lock) {
      TrackedQueue queue = tryPrepareWrites(accesses);
      if (queue == null) {
        return false;
      }
      HostMirror.uploadAll(queue, accesses);
      if (tracer.isEnabled()) {
        enqueueTraced(queue, kind, kernelName, command, accesses);
      } else {
        queue.recordCommand(command.enqueue(queue.getNativeQueue()));
      }
      for (Access access : accesses) {
        recordAccess(queue, access);
      }
      return true;
    }
  }

  /** A step that is not a kernel takes its name and size from its destination. */
  private void enqueueTraced(
      TrackedQueue queue, Step.Kind kind, String kernelName, Command command, Access[] accesses) {
    Runnable enqueueCommand = () -> queue.recordCommand(command.enqueue(queue.getNativeQueue()));
    if (kind == Step.Kind.KERNEL) {
      tracer.traceStep(queue, kind, kernelName, sumArgumentBytes(accesses), enqueueCommand);
    } else {
      Span destination = accesses[accesses.length - 1].span();
      tracer.traceStep(queue, kind, destination.getLabel(), destination.bytes(), enqueueCommand);
    }
  }

  /** Updates a block after the command that accesses it has been enqueued. */
  private void recordAccess(TrackedQueue queue, Access access) {
    Allocation allocation = access.span().allocation();
    MemoryBlock block = allocation.block;
    if (block.mirror != null && access.isWrite()) {
      block.mirror.download(queue, access.span());
    }
    block.recordAccess(queue, queue.getLastSequenceNumber(), access.isWrite());
    block.subBuffers.evictExcess(keepsSubBuffersDisjoint);
    allocation.needsZeroFill = false;
  }

  /** Throws unless all allocations are usable, and returns whether a host lock blocks an access. */
  private boolean checkUsableAndFindHostLock(Access[] accesses) {
    lock.checkOpen();
    boolean isBlocked = false;
    for (Access access : accesses) {
      Allocation allocation = access.span().allocation();
      allocation.checkUsable();
      isBlocked |= allocation.hasConflictingHostLock(access.isWrite());
    }
    return isBlocked;
  }

  /** The total size of a kernel's memory arguments. A buffer that is passed twice counts once. */
  private static long sumArgumentBytes(Access[] accesses) {
    List<Span> distinctSpans = new ArrayList<>();
    for (Access access : accesses) {
      Span span = access.span();
      if (!access.parameterLabel().isEmpty()
          && distinctSpans.stream()
              .noneMatch(other -> other.overlaps(span) && other.bytes() == span.bytes())) {
        distinctSpans.add(span);
      }
    }
    return distinctSpans.stream().mapToLong(Span::bytes).sum();
  }
}
