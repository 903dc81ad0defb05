package dev.cleat.internal.queue;

import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Prevents two variants of one kernel from running concurrently, on any queues of the process.
 *
 * <p>PoCL 5 loads a new variant of a kernel for each wider range and for a nonzero offset. When a
 * launch ends, it decrements the reference count of whichever variant it used last. If launches of
 * two variants overlap, an assertion therefore aborts the process.
 */
public final class LaunchSerializer {
  /** The sequence numbers of one queue's latest launches. */
  private static final class LaunchHistory {
    final QueueManager queues;
    long lastVariant;
    long lastLaunch;

    /** The latest launch of a variant other than {@link #lastVariant}. */
    long lastLaunchOfOtherVariant;

    LaunchHistory(QueueManager queues) {
      this.queues = queues;
    }
  }

  private static final Map<String, WeakReference<LaunchSerializer>> INSTANCES = new WeakHashMap<>();

  /** The strong reference that keeps this instance's entry in {@link #INSTANCES}. */
  private final String key;

  private final Map<TrackedQueue, LaunchHistory> histories = new HashMap<>();

  private LaunchSerializer(String key) {
    this.key = key;
  }

  /** Returns the process-wide serializer for a device name, a kernel name and a local size. */
  public static synchronized LaunchSerializer of(
      String deviceName, String kernelName, long[] localSize) {
    String localSizeIn3d = Arrays.toString(Arrays.copyOf(localSize, 3)).replace(" 0", " 1");
    String key = deviceName + " " + kernelName + " " + localSizeIn3d;
    WeakReference<LaunchSerializer> existing = INSTANCES.remove(key);
    LaunchSerializer serializer = existing == null ? null : existing.get();
    if (serializer == null) {
      serializer = new LaunchSerializer(key);
    }
    INSTANCES.put(serializer.key, new WeakReference<>(serializer));
    return serializer;
  }

  /**
   * Waits for the launches of other variants on other queues, and then runs {@code enqueueLaunch},
   * which enqueues one launch on this thread's current queue.
   */
  public synchronized void serializeLaunch(
      QueueManager queues, long[] offset, long[] globalSize, Runnable enqueueLaunch) {
    long variant = identifyVariant(offset, globalSize);
    TrackedQueue queue;
    synchronized (queues.lock) {
      queue = queues.getCurrentQueue();
    }
    LaunchHistory history = histories.computeIfAbsent(queue, _ -> new LaunchHistory(queues));
    if (histories.size() > 1) {
      awaitOtherVariants(history, variant);
    }
    enqueueLaunch.run();
    if (history.lastVariant != variant) {
      history.lastLaunchOfOtherVariant = history.lastLaunch;
    }
    history.lastVariant = variant;
    synchronized (queues.lock) {
      history.lastLaunch = queue.getLastSequenceNumber();
    }
  }

  /** The larger global size of the first two dimensions, negated if there is an offset. */
  private static long identifyVariant(long[] offset, long[] globalSize) {
    long width = 0;
    boolean hasOffset = false;
    for (int dimension = 0; dimension < globalSize.length; dimension++) {
      width = Math.max(width, dimension < 2 ? globalSize[dimension] : 1);
      hasOffset |= offset[dimension] != 0;
    }
    return hasOffset ? -width : width;
  }

  private void awaitOtherVariants(LaunchHistory currentHistory, long variant) {
    for (var entries = histories.entrySet().iterator(); entries.hasNext(); ) {
      Map.Entry<TrackedQueue, LaunchHistory> entry = entries.next();
      TrackedQueue queue = entry.getKey();
      LaunchHistory history = entry.getValue();
      if (history != currentHistory) {
        long lastConflict =
            history.lastVariant == variant ? history.lastLaunchOfOtherVariant : history.lastLaunch;
        try {
          history.queues.await(new SyncPoint(queue, lastConflict));
        } catch (RuntimeException _) {
          // The launch has ended with a failure, which its own context reports.
        }
        synchronized (history.queues.lock) {
          if (queue.isKnownComplete(history.lastLaunch)) {
            entries.remove();
          }
        }
      }
    }
  }
}
