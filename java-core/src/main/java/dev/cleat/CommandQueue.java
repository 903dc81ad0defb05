package dev.cleat;

import dev.cleat.internal.memory.Cleanup;
import dev.cleat.internal.queue.QueueManager;
import dev.cleat.internal.queue.TrackedQueue;
import org.jspecify.annotations.Nullable;

/**
 * An in-order command queue. See {@link Context#queue} and {@link Context#newQueue}.
 *
 * <p>Commands on different queues may run concurrently. Cleat orders two commands automatically if
 * they access the same buffer and at least one of them writes it. A kernel counts as writing every
 * buffer whose parameter is not {@code const}.
 *
 * <pre>{@code
 * Event upload = copies.submit(() -> next.write(batch));
 * Event step = compute.submit(() -> kernel.run(range, current));
 * Duration onDevice = step.duration();
 * }</pre>
 */
public final class CommandQueue implements Resource {
  final Context context;
  private final TrackedQueue trackedQueue;

  /** Null for the default queue. */
  private final @Nullable Cleanup cleanup;

  CommandQueue(Context context, TrackedQueue trackedQueue, boolean isCloseable) {
    this.context = context;
    this.trackedQueue = trackedQueue;
    QueueManager queues = context.engine.queues;
    this.cleanup =
        isCloseable
            ? context.registerResource(this, () -> queues.releaseQueue(trackedQueue))
            : null;
  }

  /**
   * Runs {@code body} immediately on the calling thread, and enqueues its launches, copies and
   * transfers on this queue.
   *
   * @param body the code that issues the commands
   * @param dependencies the events that must be done before those commands start
   * @return the event of all those commands
   * @throws IllegalArgumentException if a dependency belongs to another context
   * @throws IllegalStateException if this queue is closed
   */
  public Event submit(Runnable body, Event... dependencies) {
    for (Event event : dependencies) {
      context.checkSameContext(event.context, event);
      context.engine.queues.enqueueWait(getTrackedQueue(), event.getEndPoint());
    }
    return new Event(context, context.engine.queues.submit(getTrackedQueue(), body));
  }

  /**
   * Waits until all commands on this queue have ended.
   *
   * @throws IllegalStateException if this queue is closed
   * @throws IndexOutOfBoundsException if a launch of this thread had a fault
   * @throws java.util.concurrent.CancellationException if an interrupt stopped such a launch
   * @throws CleatException if a command failed, or an unchecked kernel overran a buffer on a CPU
   */
  public void finish() {
    context.engine.finish(context.engine.queues.getEndPoint(getTrackedQueue()));
  }

  @Override
  public boolean isClosed() {
    return cleanup == null ? context.isClosed() : cleanup.isClosed();
  }

  /**
   * Closes this queue without waiting; its commands still complete. This has no effect on the
   * default queue, which closes with its context.
   */
  @Override
  public void close() {
    if (cleanup != null) {
      cleanup.close();
    }
  }

  /**
   * {@return a description that says whether this queue is closed and whether it is the default}
   */
  @Override
  public String toString() {
    return (isClosed() ? "closed " : "") + (cleanup == null ? "default " : "") + "queue";
  }

  TrackedQueue getTrackedQueue() {
    if (isClosed()) {
      throw new IllegalStateException("The queue is closed.");
    }
    return trackedQueue;
  }
}
