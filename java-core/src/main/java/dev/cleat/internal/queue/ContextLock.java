package dev.cleat.internal.queue;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * The monitor that guards all queue and memory state of one context, and the context's life cycle.
 *
 * <p>Commands are enqueued inside {@code synchronized (lock)}, so checking that a buffer is open,
 * binding it and launching are one atomic step. Waits, builds and host copies run outside the
 * monitor. They are counted as <em>operations</em>, and closing the context waits for them.
 */
public final class ContextLock {
  private volatile boolean isClosed;
  private int activeOperationCount;

  /** Returns the exception for any use of a closed context. */
  public static IllegalStateException createClosedException() {
    return new IllegalStateException("The context is closed.");
  }

  public boolean isClosed() {
    return isClosed;
  }

  /** Throws {@link IllegalStateException} if the context is closed. */
  public void checkOpen() {
    if (isClosed) {
      throw createClosedException();
    }
  }

  /** Marks the context as closed and wakes all waiters. Returns false if it was closed already. */
  public synchronized boolean markClosed() {
    if (isClosed) {
      return false;
    }
    isClosed = true;
    notifyAll();
    return true;
  }

  /** Keeps the native context alive until the matching {@link #endOperation}. */
  public synchronized void beginOperation() {
    activeOperationCount++;
  }

  public synchronized void endOperation() {
    if (--activeOperationCount == 0) {
      notifyAll();
    }
  }

  /** Waits until no operation is active. */
  public void awaitOperations() {
    waitUntil(() -> activeOperationCount == 0);
  }

  /**
   * Runs {@code call} as an operation, outside the monitor.
   *
   * @throws IllegalStateException if the context is closed
   */
  public <T> T callWhileOpen(Supplier<T> call) {
    synchronized (this) {
      checkOpen();
      beginOperation();
    }
    try {
      return call.get();
    } finally {
      endOperation();
    }
  }

  /**
   * Waits on the monitor until {@code condition} holds. Every condition becomes true without the
   * caller's help, so the wait is uninterruptible, and restores the interrupt flag on return.
   */
  public synchronized void waitUntil(BooleanSupplier condition) {
    boolean wasInterrupted = false;
    try {
      while (!condition.getAsBoolean()) {
        try {
          wait();
        } catch (InterruptedException _) {
          wasInterrupted = true;
        }
      }
    } finally {
      if (wasInterrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
