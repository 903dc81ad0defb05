package dev.cleat.internal.memory;

import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.memory.Span.Access;
import dev.cleat.internal.queue.ContextLock;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * An LRU cache of the sub-buffers through which kernels access the slices of one block. Guarded by
 * the {@link ContextLock}.
 *
 * <p>NVIDIA's driver crashes when it releases a sub-buffer that overlaps another. There the
 * sub-buffers are kept <em>disjoint</em>: before one is created, those that overlap it are evicted,
 * once their commands have ended. The scheduler waits for those commands before it takes the lock,
 * so this class rarely blocks.
 */
final class SubBufferCache {
  /** The end is exclusive. */
  private record ByteRange(long start, long end) {
    boolean overlaps(ByteRange other) {
      return start < other.end && other.start < end;
    }
  }

  /** The number of sub-buffers, not counting exported ones, above which half are evicted. */
  private static final int MAX_CACHED_COUNT = 64;

  /**
   * For the address of each {@code cl_mem}, the only cache that may create disjoint sub-buffers of
   * it. Adopting a {@code cl_mem} from JOCL can give it a second block, and so a second cache.
   */
  private static final Map<Long, SubBufferCache> OWNERS = new ConcurrentHashMap<>();

  private final MemoryBlock block;
  private final Map<ByteRange, NativeMemory> subBuffers =
      new LinkedHashMap<>(2, 1f, /* accessOrder= */ true);

  /** The sub-buffers that external code has. They are released only with the block. */
  private final Set<ByteRange> exportedRanges = new HashSet<>(0);

  SubBufferCache(MemoryBlock block) {
    this.block = block;
  }

  /**
   * Returns the end offset for the sub-buffer of {@code access}, such that the sub-buffers of one
   * launch are disjoint. Each starts at its span's offset, and together they cover all the spans.
   * That suffices on NVIDIA, where a kernel receives only the start address.
   */
  static long computeDisjointEnd(Access access, Access[] allAccesses) {
    Span span = access.span();
    long end = span.getEndOffset();
    long nextStart = Long.MAX_VALUE;
    for (Access otherAccess : allAccesses) {
      Span other = otherAccess.span();
      if (other.allocation() == span.allocation() && otherAccess.needsSubBuffer()) {
        if (other.offset() <= span.offset()) {
          end = Math.max(end, other.getEndOffset());
        } else {
          nextStart = Math.min(nextStart, other.offset());
        }
      }
    }
    end = Math.min(end, nextStart);
    if (access.handleExtent() == Span.HandleExtent.EXACT_SPAN && end != span.getEndOffset()) {
      throw new IllegalArgumentException(
          access.parameterLabel()
              + " has a constant slice that overlaps another argument, which would crash this"
              + " driver. Pass a copy of it.");
    }
    return end;
  }

  /** Whether a launch that uses this range would evict other sub-buffers. */
  boolean needsEviction(long start, long end) {
    ByteRange range = new ByteRange(start, end);
    return !subBuffers.containsKey(range)
        && (getEvictableCount() >= MAX_CACHED_COUNT || !findOverlapping(range).isEmpty());
  }

  /** Returns a sub-buffer that is valid for one command. {@code start} must be aligned. */
  NativeMemory getOrCreate(long start, long end, boolean keepsDisjoint) {
    ByteRange range = new ByteRange(start, end);
    NativeMemory subBuffer = subBuffers.get(range);
    if (subBuffer == null) {
      if (keepsDisjoint) {
        evictOverlapping(range);
      }
      subBuffer = block.memory.createSubBuffer(start, end - start);
      subBuffers.put(range, subBuffer);
    }
    return subBuffer;
  }

  /** Returns a sub-buffer that is valid for as long as the block. */
  NativeMemory export(long start, long end, boolean keepsDisjoint) {
    NativeMemory subBuffer = getOrCreate(start, end, keepsDisjoint);
    exportedRanges.add(new ByteRange(start, end));
    return subBuffer;
  }

  /** If the cache is over its limit, releases the least recently used half. */
  void evictExcess(boolean keepsDisjoint) {
    if (getEvictableCount() > MAX_CACHED_COUNT) {
      // The driver retains a released sub-buffer that a command uses, and a new one could overlap.
      if (keepsDisjoint) {
        block.awaitIdleHoldingLock();
      }
      Iterator<Map.Entry<ByteRange, NativeMemory>> oldestFirst = subBuffers.entrySet().iterator();
      while (getEvictableCount() > MAX_CACHED_COUNT / 2) {
        Map.Entry<ByteRange, NativeMemory> entry = oldestFirst.next();
        if (!exportedRanges.contains(entry.getKey())) {
          entry.getValue().release();
          oldestFirst.remove();
        }
      }
    }
  }

  void releaseAll() {
    subBuffers.values().forEach(NativeMemory::release);
    subBuffers.clear();
    OWNERS.remove(block.memory.address, this);
  }

  private int getEvictableCount() {
    return subBuffers.size() - exportedRanges.size();
  }

  private List<ByteRange> findOverlapping(ByteRange range) {
    return subBuffers.keySet().stream().filter(range::overlaps).toList();
  }

  private void evictOverlapping(ByteRange range) {
    if (OWNERS.computeIfAbsent(block.memory.address, _ -> this) != this) {
      throw new IllegalStateException(
          "Another buffer over the same JOCL handle has slices in use, and overlapping slices would"
              + " crash this driver. Take all slices from one of them.");
    }
    List<ByteRange> overlapping = findOverlapping(range);
    if (overlapping.stream().anyMatch(exportedRanges::contains)) {
      throw new IllegalStateException(
          "The slice of bytes %d to %d overlaps one whose JOCL handle was taken, which would crash this driver. Take the handle of the whole buffer instead."
              .formatted(range.start, range.end));
    }
    if (!overlapping.isEmpty()) {
      block.awaitIdleHoldingLock();
      overlapping.forEach(evicted -> Objects.requireNonNull(subBuffers.remove(evicted)).release());
    }
  }
}
