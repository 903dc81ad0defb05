package dev.cleat.internal.queue;

import dev.cleat.internal.driver.NativeEvents;
import dev.cleat.internal.driver.Timebase;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import org.jspecify.annotations.Nullable;

/**
 * Measures the device time of consecutive commands on one queue.
 *
 * <p>It retains the first and the last event until the queue knows that they are complete. It then
 * reads their timestamps and releases them, so its owner has nothing to release.
 */
public final class CommandTimer {
  private long firstEvent;
  private long lastEvent;
  private SyncPoint endPoint;
  private long startNanos;
  private long durationNanos;
  private @Nullable RuntimeException failure;

  /** Starts timing the queue's next commands. The caller holds the {@link ContextLock}. */
  CommandTimer(TrackedQueue queue) {
    endPoint = new SyncPoint(queue, queue.getLastSequenceNumber());
    queue.activeTimers.add(this);
  }

  /** The point at which all timed commands have ended. */
  public SyncPoint getEndPoint() {
    return endPoint;
  }

  /**
   * The time from the start of the first command to the end of the last. Valid once {@link
   * #getEndPoint} is complete. If the timestamps could not be read, this throws that failure.
   */
  public long getDurationNanos() {
    if (failure != null) {
      throw failure;
    }
    return durationNanos;
  }

  /** The first command's start on the device clock. Valid once {@link #getEndPoint} is complete. */
  long getStartNanos() {
    return startNanos;
  }

  boolean isEmpty() {
    return firstEvent == 0;
  }

  /** Adds a command. The first one has an event; for a later one, {@code event} may be 0. */
  void addCommand(long event) {
    if (lastEvent != 0) {
      NativeEvents.release(lastEvent);
    }
    lastEvent = event == 0 ? 0 : NativeEvents.retain(event);
    if (firstEvent == 0 && event != 0) {
      firstEvent = NativeEvents.retain(event);
    }
  }

  /** Stops adding commands. If the last one has no event, a marker supplies the end time. */
  void stop() {
    TrackedQueue queue = endPoint.queue();
    queue.activeTimers.remove(this);
    if (firstEvent != 0 && lastEvent == 0) {
      long marker = queue.getNativeQueue().enqueueMarker();
      queue.recordUntimedCommand(marker);
      addCommand(marker);
    }
    endPoint = queue.getEndPoint();
    if (endPoint.isKnownComplete()) {
      readTimestamps();
    } else {
      queue.pendingTimers.addLast(this);
    }
  }

  /** Reads the timestamps of the completed commands, and releases their events. */
  void readTimestamps() {
    if (firstEvent != 0) {
      try {
        Timebase timebase = endPoint.queue().getDevice().timebase;
        startNanos = timebase.toNanos(NativeEvents.getStartTicks(firstEvent));
        long endNanos = timebase.toNanos(NativeEvents.getEndTicks(lastEvent));
        durationNanos = Math.max(0, endNanos - startNanos);
      } catch (RuntimeException e) {
        failure = e;
      } finally {
        NativeEvents.release(firstEvent);
        NativeEvents.release(lastEvent);
      }
    }
  }

  /** Releases the events without reading them, when the context closes before {@link #stop}. */
  void discardEvents() {
    addCommand(0);
    if (firstEvent != 0) {
      NativeEvents.release(firstEvent);
      firstEvent = 0;
    }
  }
}
