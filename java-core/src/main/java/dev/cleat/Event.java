package dev.cleat;

import dev.cleat.internal.queue.CommandTimer;
import dev.cleat.internal.queue.TrackedQueue;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * The completion and the device time of the commands of one {@link CommandQueue#submit}. An event
 * is thread-safe, and holds nothing that needs to be released.
 */
public final class Event {
  final Context context;
  private final CommandTimer timer;

  Event(Context context, CommandTimer timer) {
    this.context = context;
    this.timer = timer;
  }

  /** {@return whether the commands have ended} This does not block. */
  public boolean isDone() {
    return context.engine.queues.isComplete(getEndPoint());
  }

  /**
   * Waits until the commands have ended.
   *
   * @throws IndexOutOfBoundsException if a launch of this thread had a fault
   * @throws java.util.concurrent.CancellationException if an interrupt stopped such a launch
   * @throws CleatException if a command failed, or an unchecked kernel overran a buffer on a CPU
   */
  public void await() {
    context.engine.finish(getEndPoint());
  }

  /**
   * Waits until the commands have ended, and returns their time on the device.
   *
   * @return the time from the first command's start to the last one's end, or zero if there was no
   *     command
   * @throws IndexOutOfBoundsException if a launch of this thread had a fault
   * @throws java.util.concurrent.CancellationException if an interrupt stopped such a launch
   * @throws CleatException if a command failed, or an unchecked kernel overran a buffer on a CPU
   */
  public Duration duration() {
    await();
    return Duration.ofNanos(timer.getDurationNanos());
  }

  /**
   * Returns the {@link #duration} without blocking.
   *
   * @return a future that completes when the commands have ended, exceptionally if {@link #await}
   *     would throw
   */
  public CompletableFuture<Duration> toFuture() {
    return context.engine.finishAsync(
        getEndPoint(), () -> Duration.ofNanos(timer.getDurationNanos()));
  }

  /** {@return whether the event is done or pending, as text} */
  @Override
  public String toString() {
    return isDone() ? "event, done" : "event, pending";
  }

  TrackedQueue.SyncPoint getEndPoint() {
    return timer.getEndPoint();
  }
}
