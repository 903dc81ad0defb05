package dev.cleat.internal.fault;

import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.queue.ContextLock;
import dev.cleat.internal.queue.QueueManager;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import dev.cleat.internal.util.Throwables;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives each checked launch of a context a fault record, and reports the launches that failed.
 *
 * <p>A failure is thrown once: by the next wait of the launching thread, or by any thread's read of
 * memory that the launch may have written, or of a copy of that.
 */
public final class FaultMonitor {
  private static final int MAX_UNREPORTED_COUNT = 1024;
  private static final int MAX_UNREPORTED_COUNT_PER_THREAD = 64;

  private final NativeContext context;
  private final QueueManager queues;
  private final ContextLock lock;
  private final boolean isZeroCopy;
  private final Map<TrackedQueue, FaultLog> logs = new LinkedHashMap<>();

  /** The failed launches that have not been reported, oldest first. */
  private final List<CheckedLaunch> failures = new ArrayList<>();

  /** False while no launch is pending or unreported, so that a wait does not take the lock. */
  private volatile boolean isActive;

  /** {@code isZeroCopy} tells whether kernels run directly on host memory. */
  public FaultMonitor(NativeContext context, QueueManager queues, boolean isZeroCopy) {
    this.context = context;
    this.queues = queues;
    this.lock = queues.lock;
    this.isZeroCopy = isZeroCopy;
  }

  /**
   * Reserves a record for a launch on the current thread's queue. If all records are in use, this
   * first waits for the older half of their launches.
   *
   * @param outputs the memory that the launch may write
   */
  public CheckedLaunch beginLaunch(FaultSource source, List<MemoryRegion> outputs) {
    while (true) {
      SyncPoint oldestPoint;
      synchronized (lock) {
        lock.checkOpen();
        FaultLog log = getCurrentLog();
        CheckedLaunch launch = log.reserveRecord(source, outputs);
        if (launch != null) {
          isActive = true;
          return launch;
        }
        oldestPoint = log.getOldestRecordPoint();
      }
      queues.await(oldestPoint);
      Thread thread = Thread.currentThread();
      throwFailure(launch -> launch.isInterrupted() && launch.isOwnedBy(thread), false);
    }
  }

  /** Returns whether a checked launch is pending, or has a failure to report. */
  public boolean isActive() {
    return isActive;
  }

  /**
   * Throws the first failure of the ended launches that {@code thread} made or that wrote {@code
   * readRegion}. The later ones are discarded, as they are likely to be its consequences.
   *
   * @param readRegion the memory that the thread reads, or null
   * @param retainsFailures whether the next check throws again. A wait whose exception may go
   *     unobserved passes true.
   */
  public void checkForFaults(
      Thread thread, @Nullable MemoryRegion readRegion, boolean retainsFailures) {
    if (isActive) {
      throwFailure(
          launch -> launch.isOwnedBy(thread) || (readRegion != null && launch.affects(readRegion)),
          retainsFailures);
    }
  }

  /** Makes a read of {@code target} report what one of {@code source} would, after a copy. */
  public void recordCopy(MemoryRegion source, MemoryRegion target) {
    if (isActive) {
      synchronized (lock) {
        failures.forEach(launch -> launch.recordCopy(source, target));
        logs.values().forEach(log -> log.recordCopy(source, target));
      }
    }
  }

  /** Removes the failures that no thread has received, and returns their messages. */
  public List<String> drainFailureMessages() {
    synchronized (lock) {
      List<String> messages =
          failures.stream()
              .map(launch -> String.valueOf(launch.createException().getMessage()))
              .distinct()
              .toList();
      failures.clear();
      return messages;
    }
  }

  /** Collects the last failures, and frees the records. The caller holds the lock. */
  public void releaseAll() {
    for (FaultLog log : logs.values()) {
      log.collectFailures(this::addFailure);
      log.release();
    }
    logs.clear();
  }

  private void throwFailure(Predicate<CheckedLaunch> isRelated, boolean retainsFailures) {
    List<SyncPoint> recordPoints = new ArrayList<>(0);
    synchronized (lock) {
      // While the context closes, its last wait reads the records.
      if (!lock.isClosed()) {
        logs.values().forEach(log -> recordPoints.addAll(log.findRecordPoints()));
      }
    }
    recordPoints.forEach(queues::await);
    CheckedLaunch failure;
    synchronized (lock) {
      boolean hasPendingLaunch = false;
      for (FaultLog log : logs.values()) {
        log.collectFailures(this::addFailure);
        hasPendingLaunch |= !log.isEmpty();
      }
      failure =
          failures.isEmpty() ? null : failures.stream().filter(isRelated).findFirst().orElse(null);
      if (failure != null && !retainsFailures) {
        failures.removeIf(isRelated);
      }
      isActive = hasPendingLaunch || !failures.isEmpty();
    }
    if (failure != null) {
      throw Throwables.rethrow(failure.createException());
    }
  }

  /** Keeps the first failures of each thread, and the latest of the context. */
  private void addFailure(CheckedLaunch launch) {
    if (failures.stream().filter(launch::hasSameOwner).count() < MAX_UNREPORTED_COUNT_PER_THREAD) {
      if (failures.size() == MAX_UNREPORTED_COUNT) {
        failures.removeFirst();
      }
      failures.add(launch);
    }
  }

  private FaultLog getCurrentLog() {
    TrackedQueue queue = queues.getCurrentQueue();
    FaultLog log = logs.get(queue);
    if (log == null) {
      RecordMemory memory =
          isZeroCopy
              ? new SharedRecordMemory(context, FaultLog.BUFFER_BYTES)
              : new StagedRecordMemory(
                  context, FaultLog.BUFFER_BYTES, queue, queues.backgroundQueue);
      if (logs.isEmpty()) {
        queues.setWaitListener(new InterruptWatchdog(lock, logs.values()));
      }
      log = new FaultLog(queues, queue, memory);
      logs.put(queue, log);
    }
    return log;
  }
}
