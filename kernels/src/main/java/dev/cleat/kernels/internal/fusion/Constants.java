package dev.cleat.kernels.internal.fusion;

import dev.cleat.Buffer;
import dev.cleat.BufferBacked;
import dev.cleat.Type;
import java.util.List;
import java.util.Map;

/** Converts the constants of a pipeline's functions from Java objects to kernel arguments. */
final class Constants {
  private static final Map<Class<?>, Type<?>> NUMBER_TYPES =
      Map.of(
          Byte.class, Type.CHAR,
          Short.class, Type.SHORT,
          Integer.class, Type.INT,
          Long.class, Type.LONG,
          Float.class, Type.FLOAT,
          Double.class, Type.DOUBLE);

  private Constants() {}

  /** Pairs a constant with the device type that its class implies. */
  static Type.Value toTypedValue(Object constant) {
    if (constant instanceof Type.Value typed) {
      return typed;
    }
    if (constant instanceof BufferBacked backed) {
      Buffer<?> buffer = backed.buffer();
      return new Type.Value(buffer.type(), buffer);
    }
    if (constant instanceof Record record) {
      return new Type.Value(Type.struct(record.getClass()), record);
    }
    if (constant instanceof Boolean flag) {
      return new Type.Value(Type.INT, flag ? 1 : 0);
    }
    Type<?> type = constant == null ? null : NUMBER_TYPES.get(constant.getClass());
    if (type == null) {
      throw new IllegalArgumentException(
          "A constant must be a primitive number, a record, a buffer or a Type.Value, but was "
              + (constant == null ? "null" : "a " + constant.getClass().getSimpleName())
              + ".");
    }
    return new Type.Value(type, constant);
  }

  /** Returns the kernel argument for a constant that is not a buffer. A bool becomes a uchar. */
  static Object toKernelArgument(Type.Value constant) {
    if (ElementTypes.isBool(constant.type())) {
      return Type.BOOL.toArray(List.of(constant.element()))[0] ? 1 : 0;
    }
    return ElementTypes.isStruct(constant.type()) ? constant : constant.element();
  }
}
