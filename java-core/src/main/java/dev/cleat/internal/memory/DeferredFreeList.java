package dev.cleat.internal.memory;

import dev.cleat.internal.queue.ContextLock;
import java.util.ArrayList;
import java.util.List;

/** Frees each block once its last command has ended. Guarded by the {@link ContextLock}. */
final class DeferredFreeList {
  private final OverrunDetector overrunDetector;
  private final List<MemoryBlock> blocks = new ArrayList<>();
  private long totalBytes;

  DeferredFreeList(OverrunDetector overrunDetector) {
    this.overrunDetector = overrunDetector;
  }

  long getTotalBytes() {
    return totalBytes;
  }

  int getBlockCount() {
    return blocks.size();
  }

  /** Frees {@code block} now if it is idle, and otherwise in a later {@link #freeIdleBlocks}. */
  void freeWhenIdle(MemoryBlock block) {
    totalBytes += block.capacityBytes;
    if (!freeIfIdle(block)) {
      blocks.add(block);
    }
  }

  void freeIdleBlocks() {
    if (!blocks.isEmpty()) {
      blocks.removeIf(this::freeIfIdle);
    }
  }

  private boolean freeIfIdle(MemoryBlock block) {
    if (!block.isIdle()) {
      return false;
    }
    overrunDetector.verifyBeforeFree(block);
    block.free();
    totalBytes -= block.capacityBytes;
    return true;
  }
}
