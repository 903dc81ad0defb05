package dev.cleat.internal.context;

import dev.cleat.internal.memory.Cleanup;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The resources that one thread has created since a scope was opened. Scopes form a stack for each
 * thread and context, and may be closed in any order and from any thread.
 */
public final class ResourceScope {
  private static final int INITIAL_PRUNE_THRESHOLD = 64;

  private final ThreadLocal<@Nullable ResourceScope> currentScope;
  private final @Nullable ResourceScope parent;
  private final List<Cleanup> resources = new ArrayList<>();

  /** The list size at which resources that are already closed are removed from it. */
  private int pruneThreshold = INITIAL_PRUNE_THRESHOLD;

  private volatile boolean closed;

  /** Pushes the new scope on the current thread's stack, whose top is {@code currentScope}. */
  ResourceScope(ThreadLocal<@Nullable ResourceScope> currentScope) {
    this.currentScope = currentScope;
    this.parent = findInnermostOpen(currentScope.get());
    currentScope.set(this);
  }

  /**
   * Moves the resource that {@code owner} registered, if this scope has it, to the parent scope.
   */
  public void moveToParent(Object owner) {
    Cleanup moved = null;
    synchronized (this) {
      for (int i = resources.size() - 1; i >= 0 && moved == null; i--) {
        moved = resources.get(i).isOwnedBy(owner) ? resources.remove(i) : null;
      }
    }
    if (moved != null) {
      addToInnermostOpen(parent, moved);
    }
  }

  public boolean isClosed() {
    return closed;
  }

  /** Closes the resources in the reverse order of their creation. */
  public void close() {
    List<Cleanup> toClose;
    synchronized (this) {
      closed = true;
      toClose = List.copyOf(resources);
      resources.clear();
    }
    currentScope.set(findInnermostOpen(currentScope.get()));
    for (int i = toClose.size() - 1; i >= 0; i--) {
      toClose.get(i).close();
    }
  }

  /** Adds a resource to the first open scope among {@code start} and its ancestors, if any. */
  static void addToInnermostOpen(@Nullable ResourceScope start, Cleanup resource) {
    ResourceScope scope = start;
    while (scope != null && !scope.addIfOpen(resource)) {
      scope = scope.parent;
    }
  }

  private synchronized boolean addIfOpen(Cleanup resource) {
    if (closed) {
      return false;
    }
    if (resources.size() >= pruneThreshold) {
      resources.removeIf(Cleanup::isClosed);
      pruneThreshold = Math.max(pruneThreshold, 2 * resources.size());
    }
    return resources.add(resource);
  }

  private static @Nullable ResourceScope findInnermostOpen(@Nullable ResourceScope start) {
    ResourceScope scope = start;
    while (scope != null && scope.closed) {
      scope = scope.parent;
    }
    return scope;
  }
}
