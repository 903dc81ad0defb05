package dev.cleat;

import dev.cleat.internal.context.ResourceScope;

/**
 * Closes the resources that its thread creates in its context while it is open, except for those
 * passed to {@link #keep}. Scopes nest.
 *
 * <pre>{@code
 * try (Scope scope = cl.scope()) {
 *   Buffer<float[]> temporary = cl.buffer(Type.FLOAT, n);
 *   ...
 *   return scope.keep(result);
 * }
 * }</pre>
 */
public final class Scope implements Resource {
  private final ResourceScope resources;

  Scope(ResourceScope resources) {
    this.resources = resources;
  }

  /**
   * Removes a resource from this scope, and adds it to the enclosing scope if there is one. For a
   * slice or a {@link BufferBacked} value, this keeps the underlying buffer. For a mapped view, it
   * keeps the buffer too. It has no effect on any other value.
   *
   * @param <T> the type of the value
   * @param value the resource to keep open
   * @return {@code value}
   */
  @SuppressWarnings(
      "IfChainToSwitch") // A pattern switch is linked at its first use, which is slow.
  public <T> T keep(T value) {
    if (value instanceof BufferBacked backed) {
      if (backed.isScoped()) {
        resources.moveToParent(backed.buffer().storage.getRoot());
      }
    } else if (value instanceof MappedView<?> view) {
      resources.moveToParent(view.storage.getBuffer().getRoot());
      resources.moveToParent(view.storage);
    } else if (value instanceof DeviceImage<?> image) {
      resources.moveToParent(image.storage);
    } else if (value instanceof Kernel kernel) {
      resources.moveToParent(kernel.compiled);
    } else if (value instanceof Program program) {
      resources.moveToParent(program.compiled);
    } else {
      resources.moveToParent(value);
    }
    return value;
  }

  @Override
  public boolean isClosed() {
    return resources.isClosed();
  }

  /** Closes the resources that were not kept, in the reverse order of their creation. */
  @Override
  public void close() {
    resources.close();
  }
}
