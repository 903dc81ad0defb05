package dev.cleat.internal.context;

import dev.cleat.Diagnostic;
import dev.cleat.Sampler;
import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.NativeDevice;
import dev.cleat.internal.driver.NativeSampler;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.memory.Cleanup;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The state of one context, which the buffers, programs and kernels of that context share. The
 * engine is closed when this object becomes unreachable, so nothing that the engine holds may refer
 * to it.
 */
public final class DeviceContext {
  /** A cache entry whose value is computed once, while other threads wait for it. */
  private static final class LazyValue {
    private volatile @Nullable Object value;

    synchronized Object getOrCompute(Supplier<?> factory) {
      Object result = value == null ? Objects.requireNonNull(factory.get()) : value;
      value = result;
      return result;
    }
  }

  private final Engine engine;
  private final NativeDevice device;
  private final OutputSinks sinks = new OutputSinks();
  private final Map<Object, LazyValue> cache = new ConcurrentHashMap<>();

  @SuppressWarnings("ThreadLocalUsage") // Scopes are per thread and per context.
  private final ThreadLocal<@Nullable ResourceScope> currentScope = new ThreadLocal<>();

  /**
   * Takes cleanup of {@code handle}, and releases it if construction fails.
   *
   * @param allowsZeroCopy false to transfer through staging buffers on a CPU too, as on a GPU
   */
  public DeviceContext(NativeContext handle, boolean allowsZeroCopy) {
    this.device = handle.device;
    try {
      engine = new Engine(handle, allowsZeroCopy);
    } catch (RuntimeException e) {
      handle.release();
      throw e;
    }
    engine.closeWhenUnreachable(this);
  }

  public Engine getEngine() {
    return engine;
  }

  public NativeDevice getDevice() {
    return device;
  }

  public OutputSinks getSinks() {
    return sinks;
  }

  /**
   * Registers a new resource with this context and with the current thread's scope.
   *
   * @param release frees the resource, and must not refer to {@code owner}
   */
  public Cleanup registerResource(Object owner, Runnable release) {
    Cleanup cleanup = engine.cleanups.register(owner, release);
    ResourceScope.addToInnermostOpen(currentScope.get(), cleanup);
    return cleanup;
  }

  /** Opens a scope that collects the resources which the current thread registers from now on. */
  public ResourceScope openScope() {
    engine.checkOpen();
    return new ResourceScope(currentScope);
  }

  /** Calls {@code factory} with the current thread's scopes suspended. */
  public <T> T callUnscoped(Supplier<T> factory) {
    ResourceScope suspended = currentScope.get();
    currentScope.remove();
    try {
      return factory.get();
    } finally {
      currentScope.set(suspended);
    }
  }

  /**
   * Returns the value cached under {@code key}, which the first call creates outside all scopes.
   */
  @SuppressWarnings("unchecked") // Each key has one factory, and so one value type.
  public <T> T getCached(Object key, Supplier<T> factory) {
    LazyValue entry = cache.get(key);
    Object value = entry == null ? null : entry.value;
    if (value == null) {
      value =
          cache
              .computeIfAbsent(key, _ -> new LazyValue())
              .getOrCompute(() -> callUnscoped(factory));
    }
    return (T) value;
  }

  /** Returns the driver's object for {@code sampler}, which lives as long as this context. */
  public NativeSampler getSampler(Sampler sampler) {
    return getCached(
        sampler,
        () -> {
          NativeSampler handle =
              engine.callWhileOpen(() -> new NativeSampler(engine.context, sampler));
          registerResource(this, engine.wrapWithLock(handle::release));
          return handle;
        });
  }

  /** Waits for all commands and releases all resources. */
  public void close() {
    try {
      engine.close();
    } finally {
      cache.clear();
      // These belong to other threads, which have no wait left that could throw them.
      for (String message : engine.faults.drainFailureMessages()) {
        sinks.reportWarnings(List.of(new Diagnostic("warning", "<launch>", 1, 1, message, "")));
      }
    }
  }
}
