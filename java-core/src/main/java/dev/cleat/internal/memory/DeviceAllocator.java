package dev.cleat.internal.memory;

import dev.cleat.MemoryUse;
import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.queue.ContextLock;
import dev.cleat.internal.queue.QueueManager;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import java.lang.foreign.MemorySegment;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The caching allocator of one context.
 *
 * <p>A block is live while an {@link Allocation} uses it, then moves to the {@link BlockPool}, and
 * finally to the {@link DeferredFreeList}. The garbage collector cannot see device memory, so the
 * allocator requests a collection whenever the live bytes have doubled, and before it fails.
 */
public final class DeviceAllocator implements QueueManager.CompletionListener {
  /** What a new allocation must contain. */
  public enum InitialContent {
    ZEROS,
    /** Anything, since device commands will write it. */
    UNINITIALIZED,
    /** Anything, since the host will write it next. With zero copy, that needs an idle block. */
    UPLOAD
  }

  private record Request(
      long bytes,
      String label,
      InitialContent content,
      long capacityBytes,
      boolean isPoolable,
      @Nullable Object poolKey,
      Supplier<Optional<MemoryBlock>> createBlock) {}

  private static final int MAX_POOLED_BLOCK_COUNT = 1024;
  private static final int MAX_DEFERRED_BLOCK_COUNT = 1024;

  /** The estimated cost of a block beyond its capacity: the driver's object and the guard zones. */
  private static final long BLOCK_OVERHEAD_BYTES = 8 << 10;

  /** The argument of {@link #shrinkPool} that also evicts blocks of capacity 0. */
  private static final long EVICT_ALL = -1;

  private final ContextLock lock;
  private final NativeDevice device;
  private final QueueManager queues;
  private final Cleanup.Registry cleanups;
  private final BlockFactory blockFactory;
  private final MemoryBudget budget;
  private final BlockPool pool = new BlockPool();
  private final DeferredFreeList deferredFrees;
  private final Set<Allocation> liveAllocations = new LinkedHashSet<>();
  private long liveBytes;
  private long peakBytes;
  private long gcThresholdBytes;

  /** Whether a thread is reclaiming memory. Others wait, so that they do not take what it frees. */
  private boolean isReclaiming;

  public DeviceAllocator(
      NativeContext context,
      QueueManager queues,
      Cleanup.Registry cleanups,
      OverrunDetector overrunDetector,
      boolean allowsZeroCopy) {
    this.lock = queues.lock;
    this.device = context.device;
    this.queues = queues;
    this.cleanups = cleanups;
    this.blockFactory = new BlockFactory(context, queues, overrunDetector, allowsZeroCopy);
    this.budget = new MemoryBudget(device);
    this.deferredFrees = new DeferredFreeList(overrunDetector);
  }

  /** Allocates device memory, from the pool if possible. {@code label} names it in messages. */
  public Allocation allocateBuffer(long bytes, String label, InitialContent content) {
    checkSize(bytes, label);
    long capacityBytes = blockFactory.computeCapacity(bytes);
    return allocate(
        new Request(
            bytes,
            label,
            content,
            capacityBytes,
            /* isPoolable= */ true,
            /* poolKey= */ null,
            () -> blockFactory.createDeviceBlock(capacityBytes)));
  }

  /** Allocates zeroed memory that the driver backs with page-locked host memory. */
  public Allocation allocatePinned(long bytes, String label) {
    return allocateUnpooled(
        bytes, label, InitialContent.ZEROS, () -> blockFactory.createPinnedBlock(bytes));
  }

  /** Allocates memory whose content is that of a native segment. */
  public Allocation allocateShared(MemorySegment segment, String label) {
    return allocateUnpooled(
        segment.byteSize(),
        label,
        InitialContent.UNINITIALIZED,
        () -> blockFactory.createSharedBlock(segment));
  }

  /**
   * Accounts for memory that the caller creates: an image, or a buffer adopted from JOCL.
   *
   * @param poolKey if non-null, a pooled block with an equal key is reused, with its old content
   * @param createMemory returns an empty result if memory is exhausted, and may be called again
   */
  public Allocation allocateCustom(
      long bytes,
      String label,
      @Nullable Object poolKey,
      Supplier<Optional<NativeMemory>> createMemory) {
    return allocate(
        new Request(
            bytes,
            label,
            InitialContent.UNINITIALIZED,
            bytes,
            poolKey != null,
            poolKey,
            () -> createMemory.get().map(memory -> new MemoryBlock(memory, bytes))));
  }

  /**
   * Closes an allocation. Its transfers and commands in progress still complete. For a shared
   * segment this waits for those commands, since the user may reuse or free it once this returns.
   */
  public void release(Allocation allocation) {
    HostMapping mapping;
    boolean isShared;
    synchronized (lock) {
      isShared = allocation.block.sharedSegment != null;
      allocation.isClosed = true;
      mapping = allocation.mapping;
      recycleIfUnused(allocation);
      lock.notifyAll();
    }
    if (mapping != null) {
      mapping.close();
    }
    if (isShared) {
      List<SyncPoint> lastAccesses;
      synchronized (lock) {
        // A context that is closing waits for all its commands anyway.
        lastAccesses = lock.isClosed() ? List.of() : allocation.block.getLastAccesses();
      }
      lastAccesses.forEach(queues::await);
    }
  }

  /** The live allocations, largest first. Those that share a block count as one. */
  public List<MemoryUse.Entry> listAllocations() {
    synchronized (lock) {
      Set<MemoryBlock> listedBlocks = new HashSet<>();
      return liveAllocations.stream()
          .filter(allocation -> listedBlocks.add(allocation.block))
          .map(allocation -> new MemoryUse.Entry(allocation.label, allocation.bytes))
          .sorted(Comparator.comparingLong(MemoryUse.Entry::bytes).reversed())
          .toList();
    }
  }

  public long getPooledBytes() {
    synchronized (lock) {
      return pool.getTotalBytes();
    }
  }

  /** The limit minus the capacity of the live blocks, and at least 0. */
  public long getFreeBytes() {
    synchronized (lock) {
      return Math.max(0, budget.getLimitBytes() - liveBytes);
    }
  }

  /** The highest total capacity of all blocks since the limit was last set. */
  public long getPeakBytes() {
    synchronized (lock) {
      return peakBytes;
    }
  }

  public long getLimitBytes() {
    synchronized (lock) {
      return budget.getLimitBytes();
    }
  }

  /** Sets a non-negative limit, shrinks the pool to fit it, and resets the peak. */
  public void setLimitBytes(long limitBytes) {
    synchronized (lock) {
      budget.setLimitBytes(limitBytes);
      gcThresholdBytes = 0;
      shrinkPool(Math.max(0, limitBytes - liveBytes));
      peakBytes = liveBytes + pool.getTotalBytes();
    }
  }

  /** Frees all pooled blocks, and waits for all queues, since commands may still use them. */
  public void trimPool() {
    synchronized (lock) {
      lock.checkOpen();
      shrinkPool(EVICT_ALL);
    }
    queues.awaitAllQueues();
  }

  @Override
  public void onCommandsCompleted() {
    deferredFrees.freeIdleBlocks();
  }

  /** Whether kernels run directly on host memory. */
  public boolean isZeroCopy() {
    return blockFactory.isZeroCopy;
  }

  /** Frees all blocks. The caller holds the lock, and has released the queues. */
  public void freeAll() {
    liveAllocations.stream()
        .map(allocation -> allocation.block)
        .distinct()
        .forEach(deferredFrees::freeWhenIdle);
    liveAllocations.clear();
    shrinkPool(EVICT_ALL);
    deferredFrees.freeIdleBlocks();
  }

  /**
   * Returns a new allocation that shares the block of {@code source}. The caller holds the lock.
   */
  Allocation allocateAlias(Allocation source) {
    Allocation alias = new Allocation(source.block, source.bytes, source.label);
    alias.block.referenceCount++;
    liveAllocations.add(alias);
    return alias;
  }

  /** Pools or frees a block whose last allocation is closed and has no host lock. */
  void recycleIfUnused(Allocation allocation) {
    if (allocation.isClosed
        && allocation.hostLockCount == 0
        && liveAllocations.remove(allocation)
        && --allocation.block.referenceCount == 0) {
      MemoryBlock block = allocation.block;
      liveBytes -= block.capacityBytes;
      block.recordExternalWrites(queues.getAllQueues());
      if (block.isPoolable
          && !block.isExported
          && block.capacityBytes <= budget.getSlackBytes(block.capacityBytes)) {
        pool.add(block);
        shrinkPool(budget.getSlackBytes(pool.getTotalBytes()));
      } else {
        deferredFrees.freeWhenIdle(block);
      }
    }
  }

  private Allocation allocateUnpooled(
      long bytes,
      String label,
      InitialContent content,
      Supplier<Optional<MemoryBlock>> createBlock) {
    checkSize(bytes, label);
    return allocate(new Request(bytes, label, content, bytes, false, null, createBlock));
  }

  private Allocation allocate(Request request) {
    boolean isGcDue;
    synchronized (lock) {
      lock.waitUntil(() -> !isReclaiming);
      lock.checkOpen();
      long footprintBytes = estimateFootprint(request);
      isGcDue =
          !liveAllocations.isEmpty()
              && footprintBytes > Math.max(gcThresholdBytes, budget.getSlackBytes(footprintBytes));
      long deferredBytes = deferredFrees.getTotalBytes();
      boolean hasTooManyDeferredFrees =
          deferredBytes > budget.getSlackBytes(deferredBytes)
              || deferredFrees.getBlockCount() > MAX_DEFERRED_BLOCK_COUNT;
      Allocation allocation = isGcDue || hasTooManyDeferredFrees ? null : tryAllocate(request);
      if (allocation != null) {
        return allocation;
      }
      isReclaiming = true;
    }
    try {
      return reclaimAndAllocate(request, isGcDue);
    } finally {
      synchronized (lock) {
        isReclaiming = false;
        lock.notifyAll();
      }
    }
  }

  /** Runs the ways of reclaiming memory, cheapest first, and retries the request after each. */
  private Allocation reclaimAndAllocate(Request request, boolean isGcDue) {
    Runnable collectGarbage = () -> collectGarbage(request);
    List<Runnable> reclaimSteps =
        isGcDue
            ? List.of(collectGarbage, this::freeUnusedBlocks)
            : List.of(queues::awaitAllQueues, collectGarbage, this::freeUnusedBlocks);
    for (Runnable step : reclaimSteps) {
      step.run();
      synchronized (lock) {
        lock.checkOpen();
        Allocation allocation = tryAllocate(request);
        if (allocation != null) {
          return allocation;
        }
      }
    }
    synchronized (lock) {
      throw AllocationErrors.createExhaustedError(
          request.label, request.bytes, device, getLimitBytes(), liveBytes, listAllocations());
    }
  }

  private void collectGarbage(Request request) {
    System.gc();
    cleanups.closeUnreachable();
    synchronized (lock) {
      gcThresholdBytes = 2 * estimateFootprint(request);
    }
  }

  /** Waits until no transfer holds a closed allocation, and then empties the pool. */
  private void freeUnusedBlocks() {
    lock.waitUntil(() -> liveAllocations.stream().noneMatch(allocation -> allocation.isClosed));
    trimPool();
  }

  /** The bytes that the live blocks will occupy, with their overhead, after this request. */
  private long estimateFootprint(Request request) {
    return liveBytes + request.capacityBytes + BLOCK_OVERHEAD_BYTES * liveAllocations.size();
  }

  private @Nullable Allocation tryAllocate(Request request) {
    MemoryBlock block = request.isPoolable ? takePooledBlock(request) : null;
    if (block == null) {
      block = tryCreateBlock(request);
    }
    if (block == null) {
      return null;
    }
    Allocation allocation = new Allocation(block, request.bytes, request.label);
    allocation.needsZeroFill = request.content == InitialContent.ZEROS && !block.isZeroed;
    block.isZeroed = false;
    block.referenceCount = 1;
    liveAllocations.add(allocation);
    liveBytes += block.capacityBytes;
    peakBytes = Math.max(peakBytes, getReservedBytes());
    return allocation;
  }

  private @Nullable MemoryBlock takePooledBlock(Request request) {
    TrackedQueue queue = queues.getCurrentQueue();
    boolean needsIdleBlock = blockFactory.isZeroCopy && request.content == InitialContent.UPLOAD;
    return pool.removeNewest(
        request.capacityBytes,
        block ->
            Objects.equals(block.poolKey, request.poolKey)
                && (needsIdleBlock ? block.isIdle() : block.isIdleExceptOn(queue)));
  }

  private @Nullable MemoryBlock tryCreateBlock(Request request) {
    long capacityBytes = request.capacityBytes;
    if (budget.needsLimitCheck(getReservedBytes() + capacityBytes)) {
      long limitBytes = budget.getLimitBytes();
      shrinkPool(
          Math.max(0, limitBytes - liveBytes - capacityBytes - deferredFrees.getTotalBytes()));
      if (getReservedBytes() + capacityBytes > limitBytes) {
        return null;
      }
    }
    MemoryBlock block = request.createBlock.get().orElse(null);
    if (block != null) {
      block.isPoolable = request.isPoolable;
      block.poolKey = request.poolKey;
    }
    return block;
  }

  /** The total capacity of all blocks that have not been returned to the driver. */
  private long getReservedBytes() {
    return liveBytes + pool.getTotalBytes() + deferredFrees.getTotalBytes();
  }

  private void shrinkPool(long maxBytes) {
    while (pool.getBlockCount() > MAX_POOLED_BLOCK_COUNT
        || (pool.getBlockCount() > 0 && pool.getTotalBytes() > maxBytes)) {
      deferredFrees.freeWhenIdle(pool.removeOldest());
    }
  }

  private void checkSize(long bytes, String label) {
    if (bytes > device.maxAllocationBytes) {
      throw AllocationErrors.createTooLargeError(label, bytes, device);
    }
  }
}
