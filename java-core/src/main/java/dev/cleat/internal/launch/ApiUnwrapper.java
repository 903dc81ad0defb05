package dev.cleat.internal.launch;

import dev.cleat.Range;
import dev.cleat.Resource;
import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.buffer.ImageStorage;
import dev.cleat.internal.context.DeviceContext;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Unwraps objects of the public API into their internal state. The API package registers the only
 * instance before it creates a context, in the manner of the JDK's {@code SharedSecrets}. Internal
 * packages so accept API objects without depending on their classes.
 */
public abstract class ApiUnwrapper {
  private static volatile @Nullable ApiUnwrapper instance;

  protected ApiUnwrapper() {}

  public static void register(ApiUnwrapper access) {
    instance = access;
  }

  public static ApiUnwrapper get() {
    return Objects.requireNonNull(instance, "No context has been opened.");
  }

  /** Returns the state of {@code context}, which must be a {@code dev.cleat.Context}. */
  public abstract DeviceContext unwrapContext(Resource context);

  /** Returns the state of {@code kernel}, which must be a {@code dev.cleat.Kernel}. */
  public abstract CompiledKernel unwrapKernel(Resource kernel);

  /** Returns the storage of a {@code BufferBacked} value, or null for any other value. */
  public abstract @Nullable BufferStorage<?> unwrapBuffer(@Nullable Object value);

  /** Returns the slice of a {@code Buffer.Placement}, or null for any other value. */
  public abstract @Nullable BufferStorage<?> unwrapPlacement(@Nullable Object value);

  /** Returns the storage of a {@code DeviceImage}, or null for any other value. */
  public abstract @Nullable ImageStorage<?> unwrapImage(@Nullable Object value);

  /** Returns the arrays of {@code range}, without copying them. */
  public abstract NdRange unwrapRange(Range range);
}
