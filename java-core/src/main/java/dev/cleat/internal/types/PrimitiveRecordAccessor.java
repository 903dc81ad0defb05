package dev.cleat.internal.types;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle.AccessMode;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Reads and writes records whose components are all primitives with the same bits as on the device.
 * Each direction is one method handle, which the JIT compiles as a unit and without boxing.
 */
final class PrimitiveRecordAccessor {
  /** A method handle takes at most 255 arguments, and the reader needs two for each field. */
  static final int MAX_FIELD_COUNT = 64;

  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();
  private static final MethodType READER_TYPE =
      MethodType.methodType(Object.class, ByteBuffer.class, int.class);
  private static final MethodType WRITER_TYPE =
      MethodType.methodType(void.class, ByteBuffer.class, int.class, Object.class);

  private final MethodHandle reader;
  private final MethodHandle writer;

  /** The canonical {@code constructor} and the {@code getters} must be accessible. */
  PrimitiveRecordAccessor(Constructor<?> constructor, Method[] getters, int[] fieldOffsets)
      throws ReflectiveOperationException {
    MethodHandle readFields = LOOKUP.unreflectConstructor(constructor);
    MethodHandle writeFields = MethodHandles.empty(WRITER_TYPE);
    // Each constructor argument is replaced by a (buffer, offset) pair, starting with the last so
    // that earlier indices stay valid. The permutation then feeds all pairs from a single one.
    int[] permutation = new int[2 * getters.length];
    for (int i = getters.length - 1; i >= 0; i--) {
      Class<?> fieldClass = getters[i].getReturnType();
      MethodHandle readField = createFieldHandle(fieldClass, AccessMode.GET, fieldOffsets[i]);
      readFields = MethodHandles.collectArguments(readFields, i, readField);
      permutation[2 * i + 1] = 1;

      MethodHandle getter =
          LOOKUP.unreflect(getters[i]).asType(MethodType.methodType(fieldClass, Object.class));
      MethodHandle writeField = createFieldHandle(fieldClass, AccessMode.SET, fieldOffsets[i]);
      writeFields =
          MethodHandles.foldArguments(
              writeFields, MethodHandles.filterArguments(writeField, 2, getter));
    }
    reader =
        MethodHandles.permuteArguments(
            readFields.asType(readFields.type().changeReturnType(Object.class)),
            READER_TYPE,
            permutation);
    writer = writeFields;
  }

  Object readRecord(ByteBuffer source, int offset) {
    try {
      return (Object) reader.invokeExact(source, offset);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  void writeRecord(ByteBuffer target, int offset, Object record) {
    try {
      writer.invokeExact(target, offset, record);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns a handle of (buffer, struct offset) for GET, or (buffer, offset, value) for SET. */
  private static MethodHandle createFieldHandle(
      Class<?> fieldClass, AccessMode mode, int fieldOffset) throws ReflectiveOperationException {
    MethodHandle sum = LOOKUP.unreflect(Integer.class.getMethod("sum", int.class, int.class));
    return MethodHandles.filterArguments(
        createPrimitiveHandle(fieldClass, mode),
        1,
        MethodHandles.insertArguments(sum, 0, fieldOffset));
  }

  /** Byte buffer views do not support {@code boolean} and {@code byte}. */
  private static MethodHandle createPrimitiveHandle(Class<?> primitive, AccessMode mode)
      throws ReflectiveOperationException {
    if (primitive == boolean.class) {
      return LOOKUP.unreflect(
          mode == AccessMode.GET
              ? Booleans.class.getDeclaredMethod("readBoolean", ByteBuffer.class, int.class)
              : Booleans.class.getDeclaredMethod(
                  "writeBoolean", ByteBuffer.class, int.class, boolean.class));
    }
    if (primitive == byte.class) {
      return mode == AccessMode.GET
          ? LOOKUP.unreflect(ByteBuffer.class.getMethod("get", int.class))
          : MethodHandles.dropReturn(
              LOOKUP.unreflect(ByteBuffer.class.getMethod("put", int.class, byte.class)));
    }
    return MethodHandles.byteBufferViewVarHandle(primitive.arrayType(), ByteOrder.nativeOrder())
        .toMethodHandle(mode);
  }
}
