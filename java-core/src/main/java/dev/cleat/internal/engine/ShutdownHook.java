package dev.cleat.internal.engine;

import dev.cleat.internal.driver.OpenClLoader;
import dev.cleat.internal.queue.QueueManager;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets the JVM exit while a device still has work.
 *
 * <p>The hook waits briefly for all open contexts. After the timeout it skips the drivers' native
 * destructors: PoCL aborts if it is compiling at that time, and Intel's runtime blocks forever on a
 * kernel that does not terminate.
 */
final class ShutdownHook {
  private static final long TIMEOUT_MILLIS = 1000;

  /** The queues of each open context. */
  private static final Set<QueueManager> OPEN_QUEUES = ConcurrentHashMap.newKeySet();

  /** A hook retains its class loader, so it is installed only while a context is open. */
  private static @Nullable Thread hook;

  private ShutdownHook() {}

  static synchronized void register(QueueManager queues) {
    OPEN_QUEUES.add(queues);
    if (hook == null) {
      hook = new Thread(ShutdownHook::awaitOpenContexts, "cleat-shutdown");
      try {
        Runtime.getRuntime().addShutdownHook(hook);
      } catch (IllegalStateException _) {
        // Another shutdown hook is opening the context, and waits for its own work.
      }
    }
  }

  static synchronized void unregister(QueueManager queues) {
    OPEN_QUEUES.remove(queues);
    if (OPEN_QUEUES.isEmpty() && hook != null) {
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException _) {
        // The JVM is exiting, and the hook has started.
      }
      hook = null;
    }
  }

  private static void awaitOpenContexts() {
    // Exceptions are ignored: a faulted device has no work left, and there is no caller to notify.
    Thread waiter =
        Thread.ofPlatform()
            .name("cleat-shutdown-wait")
            .daemon()
            .uncaughtExceptionHandler((_, _) -> {})
            .start(() -> OPEN_QUEUES.forEach(QueueManager::awaitQuiescence));
    try {
      waiter.join(TIMEOUT_MILLIS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    if (waiter.isAlive()) {
      OpenClLoader.skipNativeDestructors();
    }
  }
}
