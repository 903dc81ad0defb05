package dev.cleat.internal.types;

import dev.cleat.Type;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Maps the component classes of Java arrays to the element types of their copies on a device. */
public final class ElementClasses {
  private static final Map<Class<?>, Type<?>> TYPES_BY_PRIMITIVE =
      Map.of(
          boolean.class, Type.BOOL,
          byte.class, Type.CHAR,
          char.class, Type.USHORT,
          short.class, Type.SHORT,
          int.class, Type.INT,
          long.class, Type.LONG,
          float.class, Type.FLOAT,
          double.class, Type.DOUBLE);

  private ElementClasses() {}

  /** Returns the type of a primitive or a record, or null for any other class. */
  public static @Nullable Type<?> findType(Class<?> element) {
    return element.isRecord()
        ? Type.struct(element.asSubclass(Record.class))
        : findPrimitiveType(element);
  }

  /** Returns the type of a primitive, or null for any other class. */
  public static @Nullable Type<?> findPrimitiveType(Class<?> element) {
    return TYPES_BY_PRIMITIVE.get(element);
  }
}
