package dev.cleat.internal.types;

import dev.cleat.BufferBacked;
import dev.cleat.Type;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives this package the operations of the public API package that it cannot call directly, like
 * the JDK's {@code SharedSecrets}. This keeps codecs out of every public signature.
 *
 * <p>{@link Type} installs the implementation in its static initializer, which has run before any
 * type or buffer exists.
 */
public abstract class ApiAccess {
  private static @Nullable ApiAccess instance;

  protected ApiAccess() {}

  public static void install(ApiAccess implementation) {
    instance = implementation;
  }

  static ApiAccess getInstance() {
    return Objects.requireNonNull(instance);
  }

  protected abstract <A> Codec<A> getCodec(Type<A> type);

  protected abstract <A> Type<A> createType(Codec<A> codec);

  /** Returns the label of the value's buffer, such as {@code float[3]}. */
  protected abstract String getLabel(BufferBacked value);

  protected abstract Type<?> getElementType(BufferBacked value);

  protected abstract long getLength(BufferBacked value);

  protected abstract BufferBacked getBuffer(BufferBacked value);

  protected abstract BufferBacked reinterpret(BufferBacked value, Type<?> type);
}
