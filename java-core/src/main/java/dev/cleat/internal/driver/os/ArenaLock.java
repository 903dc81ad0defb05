package dev.cleat.internal.driver.os;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.invoke.MethodType.methodType;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Keeps a shared arena open while a driver uses its memory by address. Meanwhile, {@link
 * Arena#close} throws {@link IllegalStateException} in any other thread.
 *
 * <p>The JDK has no API for this, but it guarantees it for the arguments of a native call. So the
 * segment is passed to C's {@code bsearch} as the key, and the body runs as the comparator.
 */
@SuppressWarnings("restricted")
public final class ArenaLock {
  private static final Linker LINKER = Linker.nativeLinker();
  private static final ThreadLocal<Runnable> CURRENT_BODY = new ThreadLocal<>();
  private static final MemorySegment COMPARATOR = createComparator();
  private static final MethodHandle BSEARCH =
      LINKER.downcallHandle(
          LINKER.defaultLookup().findOrThrow("bsearch"),
          FunctionDescriptor.of(JAVA_LONG, ADDRESS, ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS));

  /** The platform threads that hold locks for virtual threads. They exit after an idle second. */
  private static final Executor LOCK_HOLDER_THREADS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          Thread.ofPlatform().name("cleat-arena-lock").daemon().factory());

  private ArenaLock() {}

  /**
   * Runs {@code body} on this thread while the arena of {@code memory} cannot be closed.
   *
   * @throws IllegalStateException if the arena is already closed
   */
  public static void runLocked(MemorySegment memory, Runnable body) {
    if (Thread.currentThread().isVirtual()) {
      runLockedByPlatformThread(memory, body);
      return;
    }
    // An exception that escapes from an upcall terminates the JVM, so the task captures it.
    FutureTask<Boolean> task = new FutureTask<>(body, true);
    CURRENT_BODY.set(task);
    try {
      var _ = (long) BSEARCH.invokeExact(memory, COMPARATOR, 1L, 1L, COMPARATOR);
    } catch (Throwable failure) {
      SegmentAccess.checkUsable(memory);
      throwUnchecked(failure);
    } finally {
      CURRENT_BODY.remove();
    }
    if (task.state() == FutureTask.State.FAILED) {
      throwUnchecked(task.exceptionNow());
    }
  }

  /** A native frame would pin a virtual thread's carrier while the body waits for other threads. */
  private static void runLockedByPlatformThread(MemorySegment memory, Runnable body) {
    CompletableFuture<Boolean> acquired = new CompletableFuture<>();
    CompletableFuture<Boolean> finished = new CompletableFuture<>();
    Runnable holdUntilFinished =
        () -> {
          acquired.complete(true);
          finished.join();
        };
    CompletableFuture<Boolean> released =
        CompletableFuture.runAsync(() -> runLocked(memory, holdUntilFinished), LOCK_HOLDER_THREADS)
            .handle((_, _) -> acquired.complete(false));
    try {
      if (!acquired.join()) {
        SegmentAccess.checkUsable(memory);
        throw new IllegalStateException("The memory segment's arena cannot be kept open.");
      }
      body.run();
    } finally {
      finished.complete(true);
      released.join();
    }
  }

  /** A stub is a GC root, so this one refers only to JDK classes and retains no class loader. */
  private static MemorySegment createComparator() {
    try {
      MethodHandles.Lookup lookup = MethodHandles.publicLookup();
      MethodHandle runBody =
          MethodHandles.filterReturnValue(
              lookup
                  .findVirtual(ThreadLocal.class, "get", methodType(Object.class))
                  .bindTo(CURRENT_BODY)
                  .asType(methodType(Runnable.class)),
              lookup.findVirtual(Runnable.class, "run", methodType(void.class)));
      return LINKER.upcallStub(
          MethodHandles.foldArguments(
              MethodHandles.empty(methodType(int.class, long.class, long.class)), runBody),
          FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG),
          Arena.ofAuto());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private static void throwUnchecked(Throwable failure) {
    switch (failure) {
      case RuntimeException unchecked -> throw unchecked;
      case Error error -> throw error;
      default -> throw new IllegalStateException(failure);
    }
  }
}
