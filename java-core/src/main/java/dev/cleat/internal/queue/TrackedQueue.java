package dev.cleat.internal.queue;

import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeEvents;
import dev.cleat.internal.driver.NativeQueue;
import dev.cleat.internal.util.DaemonThreads;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * An in-order command queue that gives each command a sequence number, starting at 1.
 *
 * <p>A dependency on a command is therefore a plain number, which needs no release. The queue
 * retains the events of a bounded number of recent commands. For a command without an event it uses
 * that of a later command, which is safe because the queue is in order.
 *
 * <p>Guarded by the {@link ContextLock}.
 */
public final class TrackedQueue {
  /** A position in a queue. It is complete when that command and all earlier ones have ended. */
  public record SyncPoint(TrackedQueue queue, long sequenceNumber) {
    /** Whether it is known to be complete, without a driver call. The caller holds the lock. */
    public boolean isKnownComplete() {
      return queue.isKnownComplete(sequenceNumber);
    }
  }

  /** The retained {@code cl_event} of the command with this sequence number. */
  record CommandEvent(long sequenceNumber, long event) {}

  private static final int MAX_RETAINED_EVENT_COUNT = 1024;
  private static final int MAX_PENDING_TIMER_COUNT = MAX_RETAINED_EVENT_COUNT / 2;

  /** With fewer commands than this in flight, the host is likely to wait for the next one. */
  private static final int SHORT_QUEUE_LENGTH = 8;

  /** The timers that include each command enqueued from now on, outermost first. */
  final List<CommandTimer> activeTimers = new ArrayList<>();

  /** The stopped timers whose last command is not known to be complete, oldest first. */
  final ArrayDeque<CommandTimer> pendingTimers = new ArrayDeque<>();

  /** Runs asynchronous waits. One thread suffices, as commands complete in order. */
  final Executor waitExecutor = DaemonThreads.createPool("cleat-waiter", 1);

  /** False after its {@code CommandQueue} has closed, until a new one reuses it. */
  boolean isAcquired = true;

  private final NativeContext context;
  private final NativeQueue unprofiledQueue;
  private @Nullable NativeQueue profiledQueue;

  /** Whichever of those two receives the next command. */
  private NativeQueue activeQueue;

  /** Whether external code has the {@code cl_command_queue}, and may enqueue untracked commands. */
  private boolean isExported;

  private @Nullable Runnable endPointListener;

  private long lastEnqueued;
  private long lastCompleted;
  private final ArrayDeque<CommandEvent> retainedEvents = new ArrayDeque<>();

  /** For each other queue, the highest sequence number that a barrier on this one waits for. */
  private final Map<TrackedQueue, Long> barrierTargets = new HashMap<>();

  TrackedQueue(NativeContext context, boolean isTracing) {
    this.context = context;
    // Profiling is nearly free on a CPU, so one native queue serves both purposes there.
    unprofiledQueue = new NativeQueue(context, context.device.isCpu);
    profiledQueue = context.device.isCpu ? unprofiledQueue : null;
    activeQueue = unprofiledQueue;
    selectNativeQueue(isTracing);
  }

  public NativeDevice getDevice() {
    return context.device;
  }

  /** The native queue for the next command, whose event must go to {@link #recordCommand}. */
  public NativeQueue getNativeQueue() {
    return activeQueue;
  }

  public long getLastSequenceNumber() {
    return lastEnqueued;
  }

  /** The sequence number up to which all commands are known to be complete. */
  public long getLastCompletedSequenceNumber() {
    return lastCompleted;
  }

  /** Sets a task that may enqueue commands which the next {@link #getEndPoint} must include. */
  public void setEndPointListener(Runnable listener) {
    endPointListener = listener;
  }

  public boolean isExported() {
    return isExported;
  }

  /** Whether a timer is recording this queue's commands. */
  public boolean isTimed() {
    return !activeTimers.isEmpty();
  }

  /**
   * Records a command that has just been enqueued, and adds it to the active timers.
   *
   * @param event its event, of which this queue takes ownership, or 0
   * @return its sequence number
   */
  public long recordCommand(long event) {
    for (int i = 0; i < activeTimers.size(); i++) {
      activeTimers.get(i).addCommand(event);
    }
    updateEventRecording();
    return recordUntimedCommand(event);
  }

  /** As {@link #recordCommand}, for markers, barriers and other commands that timers omit. */
  public long recordUntimedCommand(long event) {
    lastEnqueued++;
    if (event != 0) {
      retainedEvents.addLast(new CommandEvent(lastEnqueued, event));
      if (retainedEvents.size() > MAX_RETAINED_EVENT_COUNT) {
        NativeEvents.release(retainedEvents.removeFirst().event);
      }
    }
    return lastEnqueued;
  }

  /** The point after all commands so far. An exported queue gets a marker, for untracked ones. */
  public SyncPoint getEndPoint() {
    if (endPointListener != null) {
      endPointListener.run();
    }
    return new SyncPoint(
        this, isExported ? recordUntimedCommand(activeQueue.enqueueMarker()) : lastEnqueued);
  }

  /** The point that a producer must wait for, so that pending timers do not accumulate. */
  public SyncPoint getBackpressurePoint() {
    return pendingTimers.size() < MAX_PENDING_TIMER_COUNT
        ? new SyncPoint(this, 0)
        : pendingTimers.getFirst().getEndPoint();
  }

  /** Makes this queue's later commands wait for a command of {@code other}. */
  public void enqueueWait(TrackedQueue other, long sequenceNumber) {
    if (other != this
        && !other.isKnownComplete(sequenceNumber)
        && barrierTargets.getOrDefault(other, 0L) < sequenceNumber) {
      CommandEvent target = other.getOrCreateEvent(sequenceNumber);
      other.activeQueue.flush();
      recordUntimedCommand(activeQueue.enqueueBarrier(target.event));
      barrierTargets.put(other, target.sequenceNumber);
    }
  }

  /**
   * Submits a command to the device, and gives it an event, so that a later wait for it does not
   * include the commands enqueued after this call.
   */
  public void flushThrough(long sequenceNumber) {
    if (!isKnownComplete(sequenceNumber)) {
      getOrCreateEvent(sequenceNumber);
      activeQueue.flush();
    }
  }

  /** Waits for a command without releasing the lock. Prefer {@link QueueManager#await}. */
  public void awaitHoldingLock(long sequenceNumber) {
    if (!isKnownComplete(sequenceNumber)) {
      CommandEvent target = getOrCreateEvent(sequenceNumber);
      NativeEvents.await(target.event);
      markCompleted(target.sequenceNumber);
    }
  }

  /**
   * Whether a command has ended. This asks the driver if there is an event to query. A failed
   * command counts as ended, and the next wait reports the failure.
   */
  public boolean pollCompletion(long sequenceNumber) {
    CommandEvent target = isKnownComplete(sequenceNumber) ? null : findEvent(sequenceNumber);
    if (target == null) {
      return isKnownComplete(sequenceNumber);
    }
    int status = NativeEvents.getExecutionStatus(target.event);
    if (status == 0) {
      markCompleted(target.sequenceNumber);
    }
    return status <= 0;
  }

  /** Whether a command is known to be complete, without a driver call. */
  boolean isKnownComplete(long sequenceNumber) {
    return sequenceNumber <= lastCompleted;
  }

  /** Records that all commands up to this one have ended, and resolves their timers. */
  void markCompleted(long sequenceNumber) {
    lastCompleted = Math.max(lastCompleted, sequenceNumber);
    while (!retainedEvents.isEmpty() && retainedEvents.getFirst().sequenceNumber <= lastCompleted) {
      NativeEvents.release(retainedEvents.removeFirst().event);
    }
    while (!pendingTimers.isEmpty()
        && pendingTimers.getFirst().getEndPoint().sequenceNumber <= lastCompleted) {
      pendingTimers.removeFirst().readTimestamps();
    }
  }

  /** The earliest event at or after a command. If there is none, this enqueues a marker. */
  CommandEvent getOrCreateEvent(long sequenceNumber) {
    CommandEvent existing = findEvent(sequenceNumber);
    if (existing != null) {
      return existing;
    }
    recordUntimedCommand(activeQueue.enqueueMarker());
    return retainedEvents.getLast();
  }

  /**
   * Selects the native queue for the next commands. On a GPU, profiling and events make each
   * command much slower, so the profiled queue is used only while commands are timed. An exported
   * queue always uses it, because its handle must not change.
   */
  void selectNativeQueue(boolean isTracing) {
    NativeQueue selected =
        activeTimers.isEmpty() && !isExported && !isTracing ? unprofiledQueue : profiledQueue;
    if (selected == null) {
      profiledQueue = new NativeQueue(context, true);
      selected = profiledQueue;
    }
    if (selected != activeQueue) {
      CommandEvent last = isKnownComplete(lastEnqueued) ? null : getOrCreateEvent(lastEnqueued);
      activeQueue.flush();
      activeQueue = selected;
      activeQueue.recordsEvents = false;
      if (last != null) {
        recordUntimedCommand(activeQueue.enqueueBarrier(last.event));
      }
    }
    updateEventRecording();
  }

  /** Returns a native queue that stays the active one, for use by external code. */
  NativeQueue exportNativeQueue(boolean isTracing) {
    isExported = true;
    selectNativeQueue(isTracing);
    return activeQueue;
  }

  /** Releases all events and native queues. Every command counts as complete afterwards. */
  void release() {
    isExported = false;
    activeTimers.forEach(CommandTimer::discardEvents);
    markCompleted(Long.MAX_VALUE);
    unprofiledQueue.release();
    if (profiledQueue != null && profiledQueue != unprofiledQueue) {
      profiledQueue.release();
    }
  }

  private void updateEventRecording() {
    activeQueue.recordsEvents = isWaitLikely() || isEventNeededByTimer();
  }

  /** On a CPU, waiting for a command's own event is faster than enqueuing a marker to wait for. */
  private boolean isWaitLikely() {
    return context.device.isCpu && lastEnqueued - lastCompleted < SHORT_QUEUE_LENGTH;
  }

  /**
   * A timer needs the event of its first command. A marker replaces the event of its last command,
   * unless the driver gives markers no timestamps.
   */
  private boolean isEventNeededByTimer() {
    return !activeTimers.isEmpty()
        && (activeTimers.getLast().isEmpty() || context.device.quirks.lacksMarkerTimestamps());
  }

  /** The earliest retained event at or after a command, or null. */
  private @Nullable CommandEvent findEvent(long sequenceNumber) {
    if (!retainedEvents.isEmpty() && retainedEvents.getFirst().sequenceNumber >= sequenceNumber) {
      return retainedEvents.getFirst();
    }
    CommandEvent earliest = null;
    for (Iterator<CommandEvent> newestFirst = retainedEvents.descendingIterator();
        newestFirst.hasNext(); ) {
      CommandEvent candidate = newestFirst.next();
      if (candidate.sequenceNumber < sequenceNumber) {
        break;
      }
      earliest = candidate;
    }
    return earliest;
  }
}
