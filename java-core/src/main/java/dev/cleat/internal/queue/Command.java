package dev.cleat.internal.queue;

import dev.cleat.internal.driver.NativeQueue;

/** A device command that has not been enqueued yet. */
@FunctionalInterface
public interface Command {
  /**
   * Enqueues the command. The caller holds the {@link ContextLock}.
   *
   * @return the address of the command's event, which the caller must release, or 0 if it has none
   */
  long enqueue(NativeQueue queue);
}
