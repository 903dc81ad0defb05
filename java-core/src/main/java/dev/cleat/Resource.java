package dev.cleat;

/**
 * An object that owns native memory or an OpenCL handle.
 *
 * <p>It is released when it is closed, when its {@link Scope} or {@link Context} closes, or after
 * it becomes unreachable. Any thread may use or close it at any time: an operation either completes
 * or throws {@link IllegalStateException}.
 */
public interface Resource extends AutoCloseable {
  /** {@return whether this resource has been closed, directly or by its scope or context} */
  boolean isClosed();

  /**
   * Releases this resource. Commands that are already enqueued still complete. Closing it again has
   * no effect.
   */
  @Override
  void close();
}
