package dev.cleat.internal.fault;

import dev.cleat.internal.queue.ContextLock;
import dev.cleat.internal.queue.QueueManager;
import dev.cleat.internal.util.DaemonThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;

/**
 * Stops the launches of a thread that is interrupted while it waits for the device.
 *
 * <p>A thread cannot notice an interrupt inside the driver, so a daemon thread polls its status.
 * That thread runs only during waits with an interruptible launch pending.
 */
final class InterruptWatchdog implements QueueManager.WaitListener {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(50);

  private final ContextLock lock;
  private final Collection<FaultLog> logs;
  private final Executor executor = DaemonThreads.createPool("cleat-watchdog", 1);
  private final List<Thread> waitingThreads = new ArrayList<>();
  private boolean isRunning;

  /** {@code logs} is a live view, which {@code lock} guards. */
  InterruptWatchdog(ContextLock lock, Collection<FaultLog> logs) {
    this.lock = lock;
    this.logs = logs;
  }

  @Override
  public boolean beginWait() {
    for (FaultLog log : logs) {
      if (log.hasInterruptibleLaunch()) {
        if (!isRunning) {
          executor.execute(this::pollWhileThreadsWait);
          isRunning = true;
        }
        waitingThreads.add(Thread.currentThread());
        return true;
      }
    }
    return false;
  }

  @Override
  public void endWait() {
    synchronized (lock) {
      waitingThreads.remove(Thread.currentThread());
    }
  }

  private void pollWhileThreadsWait() {
    do {
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    } while (pollThreads());
  }

  /**
   * Returns whether a thread is still waiting. A flag is set at each poll, in case it was reset.
   */
  private boolean pollThreads() {
    synchronized (lock) {
      try {
        for (Thread thread : waitingThreads) {
          if (thread.isInterrupted()) {
            logs.forEach(log -> log.interruptLaunches(thread));
          }
        }
      } catch (RuntimeException _) {
        // The device has failed, which ends the waits with that error.
      }
      isRunning = !waitingThreads.isEmpty();
      return isRunning;
    }
  }
}
