package dev.cleat.internal.memory;

import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.driver.os.SegmentAccess;
import dev.cleat.internal.queue.Command;
import dev.cleat.internal.queue.ContextLock;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A live allocation: binds a memory block to one buffer or image until that is closed. Guarded by
 * the {@link ContextLock}.
 */
public final class Allocation {
  /** It changes only through {@link CopyOnWrite}. */
  MemoryBlock block;

  /** The requested size, which may be less than the block's capacity. */
  final long bytes;

  final String label;

  /** Whether it must be zeroed before its first use. A full overwrite makes that unnecessary. */
  boolean needsZeroFill;

  /** The command that zeroes it, or null for the driver's own fill. */
  @Nullable Command zeroFillCommand;

  /** The state of its {@link HostAccessLock}s: the number of readers, or -1 for one writer. */
  int hostLockCount;

  @Nullable HostMapping mapping;
  boolean isClosed;

  /** Whether writes throw. It is set before any other thread can see the allocation. */
  boolean isReadOnly;

  Allocation(MemoryBlock block, long bytes, String label) {
    this.block = block;
    this.bytes = bytes;
    this.label = label;
  }

  /** Returns the handle of its current block. See {@link CopyOnWrite} for when that is valid. */
  public NativeMemory getNativeMemory() {
    return block.memory;
  }

  /** Returns the span of all its bytes, which keeps {@code owner} reachable. */
  public Span createSpan(Object owner) {
    return new Span(owner, this, 0, bytes);
  }

  /** Throws {@link IllegalStateException} unless a command of this thread may use it now. */
  void checkUsable() {
    if (isClosed) {
      throw new IllegalStateException(label + " is closed.");
    }
    checkSharedSegment();
    if (mapping != null) {
      throw new IllegalStateException(label + " is mapped. Close its view first.");
    }
  }

  /** Throws if it is backed by a user's segment that is closed or confined to another thread. */
  void checkSharedSegment() {
    MemorySegment segment = block.sharedSegment;
    if (segment != null) {
      SegmentAccess.checkUsable(segment);
    }
  }

  /**
   * Whether a {@link HostAccessLock} excludes a new reader or, if {@code isWrite}, a new writer.
   */
  boolean hasConflictingHostLock(boolean isWrite) {
    return isWrite ? hostLockCount != 0 : hostLockCount < 0;
  }
}
