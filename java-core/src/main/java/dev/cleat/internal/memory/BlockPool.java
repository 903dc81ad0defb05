package dev.cleat.internal.memory;

import dev.cleat.internal.queue.ContextLock;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The free lists of reusable blocks, one for each capacity. Guarded by the {@link ContextLock}. */
final class BlockPool {
  private final Map<Long, ArrayDeque<MemoryBlock>> freeListsByCapacity = new HashMap<>();
  private final SequencedSet<MemoryBlock> oldestFirst = new LinkedHashSet<>();
  private long totalBytes;

  long getTotalBytes() {
    return totalBytes;
  }

  int getBlockCount() {
    return oldestFirst.size();
  }

  void add(MemoryBlock block) {
    getFreeList(block).addFirst(block);
    oldestFirst.add(block);
    totalBytes += block.capacityBytes;
  }

  /** Removes the newest block of this capacity that passes {@code filter}, or returns null. */
  @Nullable MemoryBlock removeNewest(long capacityBytes, Predicate<MemoryBlock> filter) {
    ArrayDeque<MemoryBlock> freeList = freeListsByCapacity.get(capacityBytes);
    if (freeList != null) {
      for (MemoryBlock block : freeList) {
        if (filter.test(block)) {
          return removeBlock(block, freeList);
        }
      }
    }
    return null;
  }

  /** Removes the block that was added first. The pool must not be empty. */
  MemoryBlock removeOldest() {
    MemoryBlock block = oldestFirst.getFirst();
    return removeBlock(block, getFreeList(block));
  }

  private ArrayDeque<MemoryBlock> getFreeList(MemoryBlock block) {
    return freeListsByCapacity.computeIfAbsent(block.capacityBytes, _ -> new ArrayDeque<>());
  }

  private MemoryBlock removeBlock(MemoryBlock block, ArrayDeque<MemoryBlock> freeList) {
    freeList.remove(block);
    if (freeList.isEmpty()) {
      freeListsByCapacity.remove(block.capacityBytes);
    }
    oldestFirst.remove(block);
    totalBytes -= block.capacityBytes;
    return block;
  }
}
