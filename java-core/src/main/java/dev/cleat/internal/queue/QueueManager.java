package dev.cleat.internal.queue;

import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.NativeEvents;
import dev.cleat.internal.driver.NativeQueue;
import dev.cleat.internal.queue.TrackedQueue.CommandEvent;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Owns the queues of one context, tracks each thread's current queue, and waits for commands. */
public final class QueueManager {
  /** Is notified, under the lock, after a wait has found commands complete. */
  public interface CompletionListener {
    void onCommandsCompleted();
  }

  /** Observes the threads that block in {@link #await}. */
  public interface WaitListener {
    /** Is called under the lock, and returns whether {@link #endWait} must follow. */
    boolean beginWait();

    /** Is called by the same thread after its wait, without the lock. */
    void endWait();
  }

  public final ContextLock lock;
  public final Tracer tracer;

  /** Receives the commands that are enqueued outside {@link #submit}. */
  public final TrackedQueue defaultQueue;

  /** For commands without dependencies: mapping staging buffers, and asynchronous downloads. */
  public final TrackedQueue backgroundQueue;

  private final NativeContext context;
  private final List<TrackedQueue> allQueues = new ArrayList<>();

  @SuppressWarnings("ThreadLocalUsage") // The selection is per thread and per context.
  private final ThreadLocal<@Nullable TrackedQueue> selectedQueue = new ThreadLocal<>();

  /** While this is false, {@link #getCurrentQueue} skips the thread-local lookup. */
  private boolean hasUserQueues;

  private @Nullable CompletionListener completionListener;
  private @Nullable WaitListener waitListener;
  private boolean isReleased;

  public QueueManager(NativeContext context, ContextLock lock) {
    this.context = context;
    this.lock = lock;
    tracer = new Tracer(lock);
    defaultQueue = createQueue();
    backgroundQueue = createQueue();
  }

  /** Sets the listener. This must precede any use by other threads. */
  public void setCompletionListener(CompletionListener listener) {
    completionListener = listener;
  }

  /** Sets the listener. The caller holds the lock. */
  public void setWaitListener(WaitListener listener) {
    waitListener = listener;
  }

  /** Returns an unused queue. Queues are reused, because memory blocks keep references to them. */
  public TrackedQueue acquireQueue() {
    synchronized (lock) {
      lock.checkOpen();
      hasUserQueues = true;
      TrackedQueue queue =
          allQueues.stream()
              .filter(candidate -> !candidate.isAcquired)
              .findFirst()
              .orElseGet(this::createQueue);
      queue.isAcquired = true;
      return queue;
    }
  }

  /** Makes a queue available to {@link #acquireQueue}. Its commands continue to run. */
  public void releaseQueue(TrackedQueue queue) {
    synchronized (lock) {
      queue.isAcquired = false;
    }
  }

  /** Lets external code enqueue on a queue, and returns its native handle. */
  public NativeQueue exportQueue(TrackedQueue queue) {
    synchronized (lock) {
      lock.checkOpen();
      return queue.exportNativeQueue(tracer.isEnabled());
    }
  }

  /** All queues, acquired or not. The caller holds the lock, and must not modify the list. */
  public List<TrackedQueue> getAllQueues() {
    return allQueues;
  }

  /** The queue for this thread's commands. The caller holds the lock. */
  public TrackedQueue getCurrentQueue() {
    TrackedQueue queue = hasUserQueues ? selectedQueue.get() : null;
    return queue == null ? defaultQueue : queue;
  }

  /** As {@link #getCurrentQueue}, and switches its profiling on or off for the next command. */
  public TrackedQueue prepareCurrentQueue() {
    TrackedQueue queue = getCurrentQueue();
    queue.selectNativeQueue(tracer.isEnabled());
    return queue;
  }

  /** The native handle of {@link #getCurrentQueue}, for a query. The caller holds the lock. */
  public NativeQueue getCurrentNativeQueue() {
    return getCurrentQueue().getNativeQueue();
  }

  /** The point after all commands that a queue has received so far. */
  public SyncPoint getEndPoint(TrackedQueue queue) {
    synchronized (lock) {
      lock.checkOpen();
      return queue.getEndPoint();
    }
  }

  /** The {@linkplain #getEndPoint end point} of this thread's current queue. */
  public SyncPoint getCurrentEndPoint() {
    synchronized (lock) {
      return getEndPoint(getCurrentQueue());
    }
  }

  /** Makes the later commands of {@code queue} wait for {@code point}. */
  public void enqueueWait(TrackedQueue queue, SyncPoint point) {
    synchronized (lock) {
      lock.checkOpen();
      queue.enqueueWait(point.queue(), point.sequenceNumber());
    }
  }

  /**
   * Runs {@code body} with {@code queue} as this thread's current queue, and times its commands.
   */
  public CommandTimer submit(TrackedQueue queue, Runnable body) {
    CommandTimer timer;
    synchronized (lock) {
      lock.checkOpen();
      // With an event here, other queues can wait for the default queue's commands so far without
      // also waiting for its later ones.
      long lastOnDefault = defaultQueue.getLastSequenceNumber();
      if (queue != defaultQueue && !defaultQueue.isKnownComplete(lastOnDefault)) {
        defaultQueue.getOrCreateEvent(lastOnDefault);
      }
      timer = new CommandTimer(queue);
    }
    TrackedQueue previousQueue = selectedQueue.get();
    selectedQueue.set(queue);
    SyncPoint backpressurePoint;
    try {
      body.run();
    } finally {
      if (previousQueue == null) {
        selectedQueue.remove();
      } else {
        selectedQueue.set(previousQueue);
      }
      synchronized (lock) {
        timer.stop();
        if (!lock.isClosed()) {
          queue.flushThrough(queue.getLastSequenceNumber());
        }
        backpressurePoint = queue.getBackpressurePoint();
      }
    }
    await(backpressurePoint);
    return timer;
  }

  /** Runs {@code task}, which waits for commands of {@code queue}, on that queue's wait thread. */
  public <T> CompletableFuture<T> supplyInBackground(TrackedQueue queue, Supplier<T> task) {
    // The caller's continuations may block, so they must not run on the wait thread.
    return CompletableFuture.supplyAsync(task, queue.waitExecutor)
        .whenCompleteAsync((_, _) -> {}, ForkJoinPool.commonPool());
  }

  /** Whether {@code point} is complete. This does not block on the device. */
  public boolean isComplete(SyncPoint point) {
    synchronized (lock) {
      return point.queue().pollCompletion(point.sequenceNumber());
    }
  }

  /** Waits for {@code point} outside the lock, and throws if a command failed. */
  public void await(SyncPoint point) {
    CommandEvent target;
    WaitListener listener;
    synchronized (lock) {
      if (point.isKnownComplete()) {
        return;
      }
      target = point.queue().getOrCreateEvent(point.sequenceNumber());
      listener = waitListener != null && waitListener.beginWait() ? waitListener : null;
      NativeEvents.retain(target.event());
      lock.beginOperation();
    }
    try {
      NativeEvents.await(target.event());
      synchronized (lock) {
        point.queue().markCompleted(target.sequenceNumber());
        notifyCompletionListener();
      }
    } finally {
      if (listener != null) {
        listener.endWait();
      }
      NativeEvents.release(target.event());
      lock.endOperation();
    }
  }

  /** Waits for all commands that have been enqueued so far, on all queues. */
  public void awaitAllQueues() {
    List<SyncPoint> endPoints = new ArrayList<>();
    synchronized (lock) {
      allQueues.forEach(queue -> endPoints.add(queue.getEndPoint()));
    }
    endPoints.forEach(this::await);
    synchronized (lock) {
      notifyCompletionListener();
    }
  }

  /** Waits for the builds and transfers in progress, and then for all commands. */
  public void awaitQuiescence() {
    lock.awaitOperations();
    awaitAllQueues();
  }

  /** Whether {@link #releaseAll} has run. The caller holds the lock. */
  public boolean isReleased() {
    return isReleased;
  }

  /** Releases the native queues, when the context closes. The caller holds the lock. */
  public void releaseAll() {
    isReleased = true;
    allQueues.forEach(TrackedQueue::release);
  }

  private void notifyCompletionListener() {
    if (completionListener != null) {
      completionListener.onCommandsCompleted();
    }
  }

  private TrackedQueue createQueue() {
    TrackedQueue queue = new TrackedQueue(context, tracer.isEnabled());
    allQueues.add(queue);
    return queue;
  }
}
