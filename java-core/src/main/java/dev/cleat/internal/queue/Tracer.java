package dev.cleat.internal.queue;

import dev.cleat.Step;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Times each kernel and transfer of a context while a trace is being recorded. */
public final class Tracer {
  /** One kernel or transfer, which may consist of several commands. */
  public record Entry(Step.Kind kind, String name, long bytes, CommandTimer timer) {}

  private final ContextLock lock;
  private final List<List<Entry>> activeTraces = new ArrayList<>();
  private volatile boolean isEnabled;

  Tracer(ContextLock lock) {
    this.lock = lock;
  }

  /**
   * Converts entries whose commands are complete to steps, in the order of their start times. The
   * default queue has index 0, and the others are numbered in the order of their first use.
   */
  public static List<Step> toSteps(List<Entry> trace, TrackedQueue defaultQueue) {
    List<Entry> entries = new ArrayList<>(trace);
    entries.sort(Comparator.comparingLong(entry -> entry.timer.getStartNanos()));
    List<TrackedQueue> queues = new ArrayList<>(List.of(defaultQueue));
    List<Step> steps = new ArrayList<>();
    for (Entry entry : entries) {
      TrackedQueue queue = entry.timer.getEndPoint().queue();
      if (!queues.contains(queue)) {
        queues.add(queue);
      }
      steps.add(
          new Step(
              entry.kind,
              entry.name,
              queues.indexOf(queue),
              Duration.ofNanos(
                  entry.timer.getStartNanos() - entries.getFirst().timer.getStartNanos()),
              Duration.ofNanos(entry.timer.getDurationNanos()),
              entry.bytes));
    }
    return List.copyOf(steps);
  }

  /** Runs {@code body}, and returns what all threads enqueued meanwhile. It does not wait. */
  @SuppressWarnings("ReferenceEquality") // Two traces may have equal entries.
  public List<Entry> recordTrace(Runnable body) {
    List<Entry> entries = new ArrayList<>();
    synchronized (lock) {
      lock.checkOpen();
      activeTraces.add(entries);
      isEnabled = true;
    }
    try {
      body.run();
    } finally {
      synchronized (lock) {
        activeTraces.removeIf(trace -> trace == entries);
        isEnabled = !activeTraces.isEmpty();
      }
    }
    return entries;
  }

  /** Whether any trace is being recorded. */
  public boolean isEnabled() {
    return isEnabled;
  }

  /**
   * Runs {@code enqueueCommands}, and adds its commands on {@code queue} to all traces as one
   * entry.
   */
  public void traceStep(
      TrackedQueue queue, Step.Kind kind, String name, long bytes, Runnable enqueueCommands) {
    if (!isEnabled) {
      enqueueCommands.run();
      return;
    }
    CommandTimer timer;
    synchronized (lock) {
      timer = new CommandTimer(queue);
      queue.selectNativeQueue(isEnabled);
    }
    try {
      enqueueCommands.run();
    } finally {
      synchronized (lock) {
        if (!timer.isEmpty()) {
          Entry entry = new Entry(kind, name, bytes, timer);
          activeTraces.forEach(trace -> trace.add(entry));
        }
        timer.stop();
      }
    }
  }
}
