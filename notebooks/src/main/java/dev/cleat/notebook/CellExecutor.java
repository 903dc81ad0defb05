package dev.cleat.notebook;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Internal: runs the code of all cells on one thread, so that a Cleat scope can span several cells.
 *
 * <p>An interrupt escalates in three steps, until the task ends: {@link Thread#interrupt}, then a
 * {@link StopRequest}, and finally the thread is abandoned and replaced.
 */
public final class CellExecutor {
  private static final long INTERRUPT_TIMEOUT_MILLIS = 500;
  private static final int MAX_STOP_ATTEMPTS = 3;

  private CellThread thread = startThread();
  private volatile CompletableFuture<Boolean> interruptRequested = new CompletableFuture<>();

  CellExecutor() {}

  /**
   * Runs a task on the cell thread, and waits for it.
   *
   * @param <T> the type of the result
   * @param task the code to run
   * @return the task's result
   * @throws ExecutionException whose cause is the task's exception, or an {@link
   *     InterruptedException} with the task's stack trace at the time of the interrupt
   */
  public <T extends @Nullable Object> T call(Callable<T> task) throws ExecutionException {
    if (interruptRequested.isDone()) {
      throw createInterruptedFailure("", new StackTraceElement[0]);
    }
    CompletableFuture<Boolean> started = new CompletableFuture<>();
    CompletableFuture<T> result = new CompletableFuture<>();
    thread.tasks.add(() -> {
      try {
        started.complete(true);
        result.complete(task.call());
      } catch (Throwable e) {
        // ExecutionException(e) calls e.toString(), which never returns for ex-info with infinite
        // data.
        result.completeExceptionally(new ExecutionException("The task failed.", e));
      }
    });
    started.join();
    CompletableFuture<Boolean> finished = result.handle((_, _) -> true);
    CompletableFuture.anyOf(finished, interruptRequested).join();
    if (!result.isDone()) {
      throw cancelTask(finished);
    }
    if (result.handle((_, e) -> e).join() instanceof ExecutionException failure) {
      throw failure;
    }
    return result.join();
  }

  void startCell() {
    interruptRequested = new CompletableFuture<>();
  }

  /** Interrupts the running cell. It may be called from any thread. */
  void interrupt() {
    interruptRequested.complete(true);
  }

  /** Returns whether the current thread runs a cell that could not be stopped. */
  static boolean isCurrentThreadAbandoned() {
    return Thread.currentThread() instanceof CellThread cellThread && cellThread.abandoned;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private ExecutionException cancelTask(CompletableFuture<Boolean> finished) {
    StackTraceElement[] stack = thread.getStackTrace();
    if (interruptAndAwait(finished)) {
      return createInterruptedFailure("", stack);
    }
    StopRequest stopRequest = StopRequest.issue(thread);
    // Code that swallows interrupts may sleep again, and must be woken to reach a checkpoint.
    for (int attempt = 0; attempt < MAX_STOP_ATTEMPTS; attempt++) {
      if (interruptAndAwait(finished)) {
        stopRequest.cancel();
        return createInterruptedFailure("", stack);
      }
    }
    finished.thenRun(stopRequest::cancel);
    boolean insideCleat = StackInspector.isInCleat(thread);
    thread.abandoned = true;
    thread.tasks.add(() -> {}); // Lets the thread exit if the task has just ended.
    thread = startThread();
    return createInterruptedFailure(
        insideCleat
            ? "The cell was inside Cleat, where a running OpenCL kernel cannot be stopped.\n"
                + "Later work in its context waits for it, and the cell's code may continue in the"
                + " background.\nRestart Kernel ends both."
            : "The code could not be stopped, and continues in the background without output.\n"
                + "Restart Kernel ends it.",
        stack);
  }

  /** Interrupts the thread, and returns whether the task ended within the timeout. */
  private boolean interruptAndAwait(CompletableFuture<Boolean> finished) {
    thread.interrupt();
    return finished
        .copy()
        .completeOnTimeout(false, INTERRUPT_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)
        .join();
  }

  private static ExecutionException createInterruptedFailure(
      String message, StackTraceElement[] stack) {
    InterruptedException e = new InterruptedException(message);
    e.setStackTrace(stack);
    return new ExecutionException(e);
  }

  private static CellThread startThread() {
    CellThread cellThread = new CellThread();
    cellThread.start();
    return cellThread;
  }

  private static final class CellThread extends Thread {
    final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    volatile boolean abandoned;

    CellThread() {
      super("cleat-notebook-cell");
      setDaemon(true);
    }

    @Override
    public void run() {
      while (!abandoned) {
        try {
          tasks.take().run();
        } catch (InterruptedException _) {
          // The interrupt was for a task that has ended, and must not affect the next task.
        }
      }
    }
  }
}
