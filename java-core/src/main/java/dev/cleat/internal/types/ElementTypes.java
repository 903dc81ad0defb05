package dev.cleat.internal.types;

import dev.cleat.BufferBacked;
import dev.cleat.Type;
import org.jspecify.annotations.Nullable;

/** The rules for typed access to single elements, which the host and compiled Java code share. */
public final class ElementTypes {
  private ElementTypes() {}

  /** Returns the scalar type of a vector's lanes, or {@code type} itself if it is no vector. */
  public static Type<?> getLaneType(Type<?> type) {
    return Codec.of(type) instanceof NumericCodec<?> numeric
        ? Type.named(numeric.getKind().getTypeName())
        : type;
  }

  public static Type<?> getElementType(BufferBacked value) {
    return ApiAccess.getInstance().getElementType(value);
  }

  public static BufferBacked reinterpret(BufferBacked value, Type<?> type) {
    return ApiAccess.getInstance().reinterpret(value, type);
  }

  /** Returns {@link BufferBacked#buffer}, for packages that must not depend on its class. */
  public static BufferBacked getBuffer(BufferBacked value) {
    return ApiAccess.getInstance().getBuffer(value);
  }

  public static long getLength(BufferBacked value) {
    return ApiAccess.getInstance().getLength(value);
  }

  /**
   * Checks that an element of {@code type}, or a lane of it, is a Java value of {@code valueClass}.
   *
   * @throws IllegalArgumentException if it is not
   */
  public static void checkAccess(Type<?> type, Class<?> valueClass, boolean hasLane) {
    String mismatch = describeMismatch(type, valueClass, hasLane);
    if (mismatch != null) {
      throw new IllegalArgumentException("The access is invalid: " + mismatch + ".");
    }
  }

  /** Returns why {@link #checkAccess} would throw, or null if it would not. */
  public static @Nullable String describeMismatch(
      Type<?> type, Class<?> valueClass, boolean hasLane) {
    Class<?> elementClass = type.arrayClass().getComponentType();
    if (elementClass != valueClass) {
      return "a buffer of %s has the Java type %s, not %s"
          .formatted(type, elementClass.getSimpleName(), valueClass.getSimpleName());
    }
    return type.lanes() > 1 && !hasLane
        ? "a buffer of " + type + " needs a lane after the index"
        : null;
  }
}
