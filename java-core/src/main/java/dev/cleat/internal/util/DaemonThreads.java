package dev.cleat.internal.util;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Creates thread pools that need no shutdown: their threads are daemons, and exit when idle. */
public final class DaemonThreads {
  private static final int IDLE_TIMEOUT_SECONDS = 10;

  private DaemonThreads() {}

  /** Returns a pool that starts its tasks in FIFO order on at most {@code threadCount} threads. */
  public static Executor createPool(String threadName, int threadCount) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            threadCount,
            threadCount,
            IDLE_TIMEOUT_SECONDS,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Thread.ofPlatform().name(threadName).daemon().factory());
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
