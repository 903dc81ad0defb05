package dev.cleat.notebook;

import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Internal: makes one thread throw an error at its next {@linkplain CheckpointInserter checkpoint}.
 *
 * <p>All checkpoints share one mutable call site. Its target is normally a no-op, which the JIT
 * compiler removes. A request changes the target, which deoptimizes the compiled code, even in a
 * running loop.
 */
public final class StopRequest {
  /**
   * How long {@code finally} blocks may run after the first throw. Then every checkpoint throws.
   */
  private static final long GRACE_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private static final MethodType VOID = MethodType.methodType(void.class);
  private static final MethodHandle NO_OP = MethodHandles.empty(VOID);
  private static final MutableCallSite CALL_SITE = new MutableCallSite(NO_OP);
  private static final List<MethodHandle> ACTIVE_CHECKS = new ArrayList<>();

  private final MethodHandle check;
  private boolean thrown;
  private long firstThrowNanos;

  private StopRequest(Thread thread) {
    try {
      // A bound argument is a constant to the JIT compiler, so other threads' loops stay fast.
      check =
          MethodHandles.lookup()
              .bind(this, "checkThread", VOID.appendParameterTypes(Thread.class))
              .bindTo(thread);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /**
   * The {@code invokedynamic} bootstrap method of a checkpoint.
   *
   * @param caller ignored
   * @param name ignored
   * @param type ignored
   * @return the call site that all checkpoints share
   */
  public static CallSite bootstrap(MethodHandles.Lookup caller, String name, MethodType type) {
    return CALL_SITE;
  }

  /** Makes checkpoints throw on {@code thread} until the returned request is cancelled. */
  static synchronized StopRequest issue(Thread thread) {
    StopRequest request = new StopRequest(thread);
    ACTIVE_CHECKS.add(request.check);
    updateCallSite();
    return request;
  }

  void cancel() {
    synchronized (StopRequest.class) {
      ACTIVE_CHECKS.remove(check);
      updateCallSite();
    }
  }

  private static void updateCallSite() {
    CALL_SITE.setTarget(ACTIVE_CHECKS.stream().reduce(MethodHandles::foldArguments).orElse(NO_OP));
    MutableCallSite.syncAll(new MutableCallSite[] {CALL_SITE});
  }

  @SuppressWarnings("UnusedMethod") // Called through a method handle.
  private void checkThread(Thread thread) {
    if (Thread.currentThread() == thread) {
      throwIfSafe();
    }
  }

  private void throwIfSafe() {
    boolean inGracePeriod = thrown && System.nanoTime() - firstThrowNanos < GRACE_PERIOD_NANOS;
    if (inGracePeriod || !StackInspector.isSafeToStop()) {
      return;
    }
    if (!thrown) {
      thrown = true;
      firstThrowNanos = System.nanoTime();
    }
    throw new CellStoppedError();
  }

  /** Extends {@link Error}, so that {@code catch (Exception e)} in a cell does not catch it. */
  private static final class CellStoppedError extends Error {
    private static final long serialVersionUID = 1;

    CellStoppedError() {
      super("The cell was interrupted.");
    }
  }
}
