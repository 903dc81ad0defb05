package dev.cleat.internal.memory;

import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.driver.os.HostMemory;
import dev.cleat.internal.driver.os.SegmentAccess;
import dev.cleat.internal.queue.QueueManager;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.util.Sizes;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * Creates memory blocks in the way that suits the device.
 *
 * <p>A CPU device runs kernels directly on host memory. There Cleat allocates that memory itself,
 * surrounds it with {@link GuardZones}, and transfers data without the driver. Each factory method
 * returns an empty result when memory is exhausted.
 */
final class BlockFactory {
  private static final int PAGE_BYTES = 4096;
  private static final int MIN_PAGE_ALIGNED_BYTES = 16 * PAGE_BYTES;

  /** The base-2 logarithm of the number of size classes between two powers of two. */
  private static final int SIZE_CLASS_BITS = 3;

  /** Whether kernels run directly on suitably aligned host memory. */
  final boolean isZeroCopy;

  private final NativeContext context;
  private final NativeDevice device;
  private final QueueManager queues;
  private final OverrunDetector overrunDetector;

  BlockFactory(
      NativeContext context,
      QueueManager queues,
      OverrunDetector overrunDetector,
      boolean allowsZeroCopy) {
    this.context = context;
    this.device = context.device;
    this.queues = queues;
    this.overrunDetector = overrunDetector;
    this.isZeroCopy = allowsZeroCopy && device.isCpu && !device.isSimulator() && probeZeroCopy();
  }

  /**
   * Returns the block capacity for a request. On a GPU the size is rounded up by at most an eighth,
   * which raises the pool's hit rate. Guard zones and simulators need the exact size.
   */
  long computeCapacity(long bytes) {
    if (device.isCpu) {
      return isZeroCopy ? bytes : Math.max(1, bytes);
    }
    long granularity =
        Math.max(device.alignmentBytes, Long.highestOneBit(bytes) >> SIZE_CLASS_BITS);
    return Math.min(Sizes.roundUp(Math.max(1, bytes), granularity), device.maxAllocationBytes);
  }

  Optional<MemoryBlock> createDeviceBlock(long capacityBytes) {
    return isZeroCopy
        ? createGuardedBlock(capacityBytes)
        : commitBlock(NativeMemory.createBuffer(context, capacityBytes), capacityBytes);
  }

  Optional<MemoryBlock> createPinnedBlock(long bytes) {
    long capacityBytes = Math.max(1, bytes);
    return isZeroCopy
        ? createGuardedBlock(bytes)
        : commitBlock(NativeMemory.createPinnedBuffer(context, capacityBytes), capacityBytes);
  }

  /** Wraps {@code segment} if kernels can use it directly, and otherwise mirrors it. */
  Optional<MemoryBlock> createSharedBlock(MemorySegment segment) {
    long hostAddress = segment.address();
    long capacityBytes = Math.max(1, segment.byteSize());
    boolean needsMirror =
        !isZeroCopy || hostAddress % device.alignmentBytes != 0 || segment.byteSize() == 0;
    Optional<MemoryBlock> result =
        needsMirror
            ? createDeviceBlock(capacityBytes)
            : NativeMemory.createHostBackedBuffer(context, hostAddress, capacityBytes)
                .map(memory -> new MemoryBlock(memory, capacityBytes));
    result.ifPresent(block -> {
      block.hostAddress = hostAddress;
      block.sharedSegment = segment;
      block.hasClosableArena = SegmentAccess.isClosable(segment);
      block.mirror = needsMirror ? new HostMirror(block, queues.tracer) : null;
    });
    return result;
  }

  private Optional<MemoryBlock> createGuardedBlock(long bytes) {
    long alignment =
        Math.max(device.alignmentBytes, bytes < MIN_PAGE_ALIGNED_BYTES ? 1 : PAGE_BYTES);
    long totalBytes =
        GuardZones.LEADING_BYTES + alignment + bytes + GuardZones.computeTrailingBytes(bytes);
    HostMemory hostMemory = HostMemory.allocate(totalBytes).orElse(null);
    if (hostMemory == null) {
      return Optional.empty();
    }
    long hostAddress = Sizes.roundUp(hostMemory.address + GuardZones.LEADING_BYTES, alignment);
    Optional<MemoryBlock> result = Optional.empty();
    try {
      result =
          NativeMemory.createHostBackedBuffer(context, hostAddress, Math.max(1, bytes))
              .map(memory -> new MemoryBlock(memory, bytes));
    } finally {
      if (result.isEmpty()) {
        hostMemory.free();
      }
    }
    result.ifPresent(block -> {
      block.hostAddress = hostAddress;
      block.ownedHostMemory = hostMemory;
      block.guardZones = overrunDetector.createGuardZones(hostAddress, bytes);
      block.isZeroed = true;
    });
    return result;
  }

  /** GPU drivers allocate lazily. Writing one byte now makes exhaustion show at allocation time. */
  private Optional<MemoryBlock> commitBlock(Optional<NativeMemory> memory, long capacityBytes) {
    if (memory.isEmpty()) {
      return Optional.empty();
    }
    TrackedQueue queue = queues.getCurrentQueue();
    boolean isCommitted = false;
    try {
      isCommitted = queue.getNativeQueue().commitMemory(memory.get());
    } finally {
      if (!isCommitted) {
        memory.get().release();
      }
    }
    if (!isCommitted) {
      return Optional.empty();
    }
    MemoryBlock block = new MemoryBlock(memory.get(), capacityBytes);
    block.recordAccess(queue, queue.recordUntimedCommand(0), true);
    return Optional.of(block);
  }

  /**
   * OpenCL allows a driver to work on a copy of host memory. This checks that the device sees the
   * host's writes, and the host the device's, without a map or a transfer.
   */
  private boolean probeZeroCopy() {
    TrackedQueue queue = queues.backgroundQueue;
    MemoryBlock block = createGuardedBlock(2 * Long.BYTES).orElse(null);
    if (block == null) {
      return false;
    }
    ByteBuffer hostView = HostMemory.asByteBuffer(block.hostAddress, 2 * Long.BYTES);
    boolean isCoherent = true;
    for (long value = 1; value <= 2; value++) {
      hostView.putLong(0, value);
      long event =
          queue.getNativeQueue().enqueueCopy(block.memory, 0, block.memory, Long.BYTES, Long.BYTES);
      queue.awaitHoldingLock(queue.recordUntimedCommand(event));
      isCoherent &= hostView.getLong(Long.BYTES) == value;
    }
    block.free();
    return isCoherent;
  }
}
