package dev.cleat.internal.driver.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;

/** Checks the lifetime and the thread confinement of memory segments that users supply. */
public final class SegmentAccess {
  /** A thread that never starts, so a segment that it may access is not confined. */
  private static final Thread OTHER_THREAD = Thread.ofPlatform().unstarted(() -> {});

  /**
   * A scope has no method that says whether it can be closed, but those of these classes cannot.
   */
  private static final List<Class<?>> UNCLOSABLE_SCOPE_TYPES =
      List.of(
          Arena.global().scope().getClass(),
          Arena.ofAuto().scope().getClass(),
          MemorySegment.ofBuffer(ByteBuffer.allocateDirect(0)).scope().getClass());

  private SegmentAccess() {}

  /** Throws {@link IllegalStateException} unless this thread may access {@code memory} now. */
  public static void checkUsable(MemorySegment memory) {
    if (!memory.scope().isAlive()) {
      throw new IllegalStateException("The memory segment's arena is closed.");
    }
    if (!memory.isAccessibleBy(Thread.currentThread())) {
      throw new IllegalStateException(
          "The memory segment is confined to another thread. Allocate it from Arena.ofShared().");
    }
  }

  /** Whether the memory may be freed while the segment is still reachable. */
  public static boolean isClosable(MemorySegment memory) {
    return !UNCLOSABLE_SCOPE_TYPES.contains(memory.scope().getClass());
  }

  /** Whether another thread could free the memory while this one uses it. */
  public static boolean isClosableByOtherThreads(MemorySegment memory) {
    return isClosable(memory) && memory.isAccessibleBy(OTHER_THREAD);
  }

  /**
   * Returns the same memory, accessible to worker threads for which this thread waits. That is safe
   * for a confined segment, because only this thread could free it.
   */
  public static MemorySegment shareWithWorkerThreads(MemorySegment memory) {
    checkUsable(memory);
    return memory.isAccessibleBy(OTHER_THREAD)
        ? memory
        : HostMemory.asSegment(memory.address(), memory.byteSize());
  }
}
