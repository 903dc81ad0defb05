package dev.cleat.internal.transfer;

import dev.cleat.internal.util.DaemonThreads;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;

/**
 * The process-wide worker threads that copy large byte ranges in parallel with their caller.
 *
 * <p>Waking a thread in a virtual machine takes as long as copying a megabyte or more. So the
 * caller wakes only one worker, each worker wakes two more, and workers can spin between jobs.
 */
final class CopyWorkers {
  /** Copies the {@code bytes} bytes at {@code offset}. */
  interface RangeTask {
    void run(long offset, int bytes);
  }

  /** One call of {@link #runInParallel}, whose tasks the threads claim from a shared counter. */
  private static final class Job {
    final long totalBytes;
    final long taskBytes;
    final int taskCount;
    final long spinNanos;
    final RangeTask task;
    final AtomicInteger nextTaskIndex = new AtomicInteger();
    final AtomicInteger finishedTaskCount = new AtomicInteger();
    final AtomicReference<Throwable> firstFailure = new AtomicReference<>();

    Job(long totalBytes, long taskBytes, long spinNanos, RangeTask task) {
      this.totalBytes = totalBytes;
      this.taskBytes = taskBytes;
      this.taskCount = Math.toIntExact(Math.ceilDiv(totalBytes, taskBytes));
      this.spinNanos = spinNanos;
      this.task = task;
    }

    /** Runs tasks until all have been claimed. After a failure, the remaining ones are skipped. */
    void runTasks() {
      for (int i = nextTaskIndex.getAndIncrement();
          i < taskCount;
          i = nextTaskIndex.getAndIncrement()) {
        try {
          if (firstFailure.get() == null) {
            long offset = i * taskBytes;
            task.run(offset, (int) Math.min(taskBytes, totalBytes - offset));
          }
        } catch (RuntimeException | Error e) {
          firstFailure.compareAndSet(null, e);
        } finally {
          finishedTaskCount.incrementAndGet();
        }
      }
      ACTIVE_JOBS.remove(this);
    }
  }

  /** More threads than this, including the caller, add no copy bandwidth. */
  private static final int MAX_THREAD_COUNT = 12;

  /** Longer than the DMA transfer of one staged chunk. */
  private static final long SPIN_NANOS = 1_000_000;

  private static final long PARK_NANOS = 100_000;
  private static final int WORKER_COUNT =
      Math.min(Runtime.getRuntime().availableProcessors(), MAX_THREAD_COUNT) - 1;
  private static final Executor EXECUTOR =
      DaemonThreads.createPool("cleat-copier", Math.max(1, WORKER_COUNT));
  private static final Queue<Job> ACTIVE_JOBS = new ConcurrentLinkedQueue<>();
  private static final AtomicInteger AWAKE_WORKER_COUNT = new AtomicInteger();

  private CopyWorkers() {}

  /**
   * Splits {@code totalBytes} into ranges of {@code taskBytes}, and runs {@code task} for each, on
   * this thread and on any free workers. It returns when no task is running, and rethrows the first
   * failure.
   *
   * @param keepsWorkersAwake whether the workers then spin briefly for the next job. That is useful
   *     only if the cores are otherwise idle, as they are when the device is a GPU.
   */
  static void runInParallel(
      long totalBytes, long taskBytes, boolean keepsWorkersAwake, RangeTask task) {
    if (totalBytes <= taskBytes) {
      if (totalBytes > 0) {
        task.run(0, (int) totalBytes);
      }
      return;
    }
    Job job = new Job(totalBytes, taskBytes, keepsWorkersAwake ? SPIN_NANOS : 0, task);
    ACTIVE_JOBS.add(job);
    wakeWorkerIfUseful(job);
    job.runTasks();
    for (long startNanos = System.nanoTime(); job.finishedTaskCount.get() < job.taskCount; ) {
      if (System.nanoTime() - startNanos > SPIN_NANOS) {
        LockSupport.parkNanos(PARK_NANOS);
      } else {
        yieldCore();
      }
    }
    if (job.firstFailure.get() instanceof RuntimeException e) {
      throw e;
    }
    if (job.firstFailure.get() instanceof Error e) {
      throw e;
    }
  }

  private static void wakeWorkerIfUseful(Job job) {
    int targetCount = Math.min(WORKER_COUNT, job.taskCount - 1);
    if (AWAKE_WORKER_COUNT.getAndUpdate(count -> count < targetCount ? count + 1 : count)
        < targetCount) {
      EXECUTOR.execute(() -> runWorker(job));
    }
  }

  private static void runWorker(Job firstJob) {
    try {
      wakeWorkerIfUseful(firstJob);
      wakeWorkerIfUseful(firstJob);
      long deadlineNanos = System.nanoTime() + firstJob.spinNanos;
      for (Job job = ACTIVE_JOBS.peek();
          job != null || System.nanoTime() - deadlineNanos < 0;
          job = ACTIVE_JOBS.peek()) {
        if (job == null) {
          yieldCore();
        } else {
          job.runTasks();
          deadlineNanos = System.nanoTime() + job.spinNanos;
        }
      }
    } finally {
      AWAKE_WORKER_COUNT.decrementAndGet();
    }
  }

  @SuppressWarnings("ThreadPriorityCheck") // A spinning thread must yield if it shares a core.
  private static void yieldCore() {
    Thread.yield();
  }
}
