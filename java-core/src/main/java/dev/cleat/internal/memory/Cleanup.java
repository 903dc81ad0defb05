package dev.cleat.internal.memory;

import dev.cleat.internal.queue.ContextLock;
import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * The release action of a native resource, tied to the Java object that owns the resource.
 *
 * <p>The action runs exactly once: at {@link #close}, when the context closes, or when the owner
 * becomes unreachable. Release actions take the {@link ContextLock}, so calling {@link #close}
 * while holding that lock can deadlock.
 */
public final class Cleanup {
  /** The cleanups of one context that have not run yet. */
  public static final class Registry {
    private final Set<Cleanup> pendingCleanups = new LinkedHashSet<>();
    private boolean isClosed;

    /**
     * Registers {@code release}, which must not refer to {@code owner}.
     *
     * @throws IllegalStateException if the context is closed, after running {@code release}
     */
    public Cleanup register(Object owner, Runnable release) {
      Cleanup cleanup = new Cleanup(this, owner, release);
      synchronized (this) {
        if (!isClosed) {
          pendingCleanups.add(cleanup);
          return cleanup;
        }
      }
      cleanup.close();
      throw ContextLock.createClosedException();
    }

    /** Runs all cleanups, newest first, and rejects later registrations. */
    public void closeAll() {
      synchronized (this) {
        isClosed = true;
      }
      listNewestFirst().forEach(Cleanup::close);
    }

    /** Runs the cleanups of collected owners now, without waiting for the cleaner thread. */
    void closeUnreachable() {
      listNewestFirst().stream()
          .filter(cleanup -> cleanup.owner.refersTo(null))
          .forEach(Cleanup::close);
    }

    private synchronized List<Cleanup> listNewestFirst() {
      return List.copyOf(pendingCleanups).reversed();
    }

    private synchronized void unregister(Cleanup cleanup) {
      pendingCleanups.remove(cleanup);
    }
  }

  /**
   * The cleaner for all contexts. The JDK's default cleaner thread inherits no context class
   * loader, and exits once this class is unloaded.
   */
  public static final Cleaner CLEANER = Cleaner.create();

  private final Registry registry;
  private final WeakReference<Object> owner;
  private final Runnable release;
  private final Cleaner.Cleanable cleanable;
  private volatile boolean isClosed;

  private Cleanup(Registry registry, Object owner, Runnable release) {
    this.registry = registry;
    this.owner = new WeakReference<>(owner);
    this.release = release;
    this.cleanable = CLEANER.register(owner, this::releaseOnce);
  }

  public boolean isOwnedBy(Object candidate) {
    return owner.refersTo(candidate);
  }

  public boolean isClosed() {
    return isClosed;
  }

  /** Runs the release action, or waits for another thread that is running it. */
  public void close() {
    releaseOnce();
    cleanable.clean();
  }

  private synchronized void releaseOnce() {
    if (!isClosed) {
      isClosed = true;
      try {
        release.run();
      } finally {
        registry.unregister(this);
      }
    }
  }
}
