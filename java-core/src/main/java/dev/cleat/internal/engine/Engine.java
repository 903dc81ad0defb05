package dev.cleat.internal.engine;

import dev.cleat.Step;
import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.fault.FaultMonitor;
import dev.cleat.internal.memory.Cleanup;
import dev.cleat.internal.memory.CommandScheduler;
import dev.cleat.internal.memory.DeviceAllocator;
import dev.cleat.internal.memory.OverrunDetector;
import dev.cleat.internal.queue.ContextLock;
import dev.cleat.internal.queue.QueueManager;
import dev.cleat.internal.queue.Tracer;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import dev.cleat.internal.transfer.TransferExecutor;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * The runtime of one context: creates its components, and closes them in dependency order.
 *
 * <p>Each component depends only on those declared before it. All share {@link #lock}.
 */
public final class Engine {
  public final NativeContext context;

  /**
   * The monitor that guards the state of all components. Never synchronize on the engine itself.
   */
  public final ContextLock lock = new ContextLock();

  public final Cleanup.Registry cleanups = new Cleanup.Registry();
  private final OverrunDetector overrunDetector = new OverrunDetector(lock);
  public final QueueManager queues;
  public final DeviceAllocator allocator;
  public final FaultMonitor faults;
  public final CommandScheduler scheduler;
  public final TransferExecutor transfers;

  /**
   * Takes ownership of {@code context}.
   *
   * @param allowsZeroCopy whether a CPU device may run kernels directly on host memory. Tests pass
   *     false to run the code paths for GPUs on a CPU.
   */
  public Engine(NativeContext context, boolean allowsZeroCopy) {
    this.context = context;
    queues = new QueueManager(context, lock);
    allocator = new DeviceAllocator(context, queues, cleanups, overrunDetector, allowsZeroCopy);
    queues.setCompletionListener(allocator);
    faults = new FaultMonitor(context, queues, allocator.isZeroCopy());
    boolean keepsSubBuffersDisjoint =
        context.device.quirks.requiresDisjointSubBuffers() || !allowsZeroCopy;
    scheduler =
        new CommandScheduler(queues, allocator, overrunDetector, faults, keepsSubBuffersDisjoint);
    transfers = new TransferExecutor(context, queues, scheduler, overrunDetector, faults);
    ShutdownHook.register(queues);
  }

  /** Closes the engine when {@code owner} becomes unreachable. */
  public void closeWhenUnreachable(Object owner) {
    Cleanup.CLEANER.register(owner, this::close);
  }

  public boolean isClosed() {
    return lock.isClosed();
  }

  /** Throws {@link IllegalStateException} if the context is closed. */
  public void checkOpen() {
    lock.checkOpen();
  }

  /** Runs a driver call outside the lock, and keeps the native context alive until it returns. */
  public <T> T callWhileOpen(Supplier<T> call) {
    return lock.callWhileOpen(call);
  }

  /**
   * Returns an action that runs {@code release} under the lock, so that a handle is never released
   * between another thread's check that it is open and its use.
   */
  public Runnable wrapWithLock(Runnable release) {
    return () -> {
      synchronized (lock) {
        release.run();
      }
    };
  }

  /** Waits for all queues, and throws if a command failed or had a fault. */
  public void finish() {
    lock.checkOpen();
    queues.awaitAllQueues();
    checkForFailures(Thread.currentThread(), false);
  }

  /** Waits for {@code point}, and throws if a command failed or had a fault. */
  public void finish(SyncPoint point) {
    queues.await(point);
    checkForFailures(Thread.currentThread(), false);
  }

  /**
   * Runs {@link #finish(SyncPoint)} in the background on behalf of the current thread, and then
   * calls {@code result}. The future may go unobserved, so the next wait throws a fault again.
   */
  public <T> CompletableFuture<T> finishAsync(SyncPoint point, Supplier<T> result) {
    Thread caller = Thread.currentThread();
    return queues.supplyInBackground(
        point.queue(),
        () -> {
          queues.await(point);
          checkForFailures(caller, true);
          return result.get();
        });
  }

  /** Runs {@code body}, waits for all queues, and returns what any thread enqueued meanwhile. */
  public List<Step> trace(Runnable body) {
    List<Tracer.Entry> entries = queues.tracer.recordTrace(body);
    // If the body closed the context, its commands are already complete.
    if (!isClosed()) {
      finish();
    }
    return Tracer.toSteps(entries, queues.defaultQueue);
  }

  /** Waits for all work, releases all resources, and then throws as {@link #finish} would have. */
  public void close() {
    if (!lock.markClosed()) {
      return;
    }
    try {
      cleanups.closeAll();
      queues.awaitQuiescence();
    } finally {
      ShutdownHook.unregister(queues);
      synchronized (lock) {
        lock.awaitOperations();
        faults.releaseAll();
        transfers.releaseStagingBuffers();
        queues.releaseAll();
        allocator.freeAll();
        context.release();
      }
    }
    checkForFailures(Thread.currentThread(), false);
  }

  private void checkForFailures(Thread thread, boolean retainsFailures) {
    faults.checkForFaults(thread, null, retainsFailures);
    overrunDetector.checkForOverruns(retainsFailures);
  }
}
