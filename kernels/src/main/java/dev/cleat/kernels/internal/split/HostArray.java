package dev.cleat.kernels.internal.split;

import dev.cleat.Buffer;
import dev.cleat.BufferBacked;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Type;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Java array that is bound to a pointer parameter, and whose slices are copied to and from
 * devices. Indices and counts are in elements of {@code type}, so a vector counts as one.
 *
 * @param isWriteOnly whether the devices start from zeros instead of the array's contents
 */
public record HostArray<A>(Kernel.Parameter parameter, Type<A> type, A array, boolean isWriteOnly) {
  private static final String NUMERIC_TYPE_PATTERN =
      "(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?";

  /**
   * Binds {@code array} to a parameter of the kernel {@code kernelName}.
   *
   * @throws IllegalArgumentException if {@code array} is not an array of the parameter's element
   *     type, or if it is write-only but the parameter is read-only
   */
  public static HostArray<?> of(
      String kernelName, Kernel.Parameter parameter, @Nullable Object array, boolean isWriteOnly) {
    String messagePrefix =
        "%s: the argument for %s %s ".formatted(kernelName, parameter.type(), parameter.name());
    Type<?> type = array == null ? null : findElementType(parameter, array.getClass()).orElse(null);
    if (array == null || type == null) {
      throw new IllegalArgumentException(
          messagePrefix
              + "must be an array of the parameter's element type, but was "
              + (array instanceof BufferBacked
                  ? "a buffer, which belongs to one device. Read it into an array first."
                  : array == null ? "null." : "of type " + array.getClass().getSimpleName() + "."));
    }
    if (Array.getLength(array) % type.lanes() != 0) {
      throw new IllegalArgumentException(
          messagePrefix
              + "must have a length that is a multiple of %s, but had length %s."
                  .formatted(type.lanes(), Array.getLength(array)));
    }
    if (isWriteOnly && !parameter.written()) {
      throw new IllegalArgumentException(
          messagePrefix + "must not be a Result, because the parameter is read-only.");
    }
    return castAndCreate(parameter, type, array, isWriteOnly);
  }

  String getName() {
    return parameter.name();
  }

  boolean isOutput() {
    return parameter.written();
  }

  long getElementCount() {
    return Array.getLength(array) / type.lanes();
  }

  /** Returns whether each of {@code workItemCount} work-items can own an equal, non-empty slice. */
  boolean isDivisibleAmong(long workItemCount) {
    return getElementCount() > 0 && getElementCount() % workItemCount == 0;
  }

  /**
   * Returns a new buffer with {@code count} elements from {@code offset}, or zeros if write-only.
   */
  Buffer<A> uploadSlice(Context context, long offset, long count) {
    if (isWriteOnly) {
      return context.buffer(type, count);
    }
    java.nio.Buffer nioBuffer = wrapSlice(offset, count);
    if (nioBuffer != null) {
      return context.uninitialized(type, count).writeFrom(nioBuffer);
    }
    Object slice = Array.newInstance(type.arrayClass().getComponentType(), toArrayIndex(count));
    System.arraycopy(array, toArrayIndex(offset), slice, 0, toArrayIndex(count));
    return context.buffer(type, type.arrayClass().cast(slice));
  }

  /** Copies all of {@code buffer} into the array, starting at element {@code offset}. */
  void downloadSlice(Buffer<?> buffer, long offset) {
    java.nio.Buffer nioBuffer = wrapSlice(offset, buffer.length());
    if (nioBuffer != null) {
      buffer.readTo(nioBuffer);
    } else {
      System.arraycopy(
          buffer.read(), 0, array, toArrayIndex(offset), toArrayIndex(buffer.length()));
    }
  }

  private static <A> HostArray<A> castAndCreate(
      Kernel.Parameter parameter, Type<A> type, Object array, boolean isWriteOnly) {
    return new HostArray<>(parameter, type, type.arrayClass().cast(array), isWriteOnly);
  }

  /** If the declared type is a typedef, the array determines the type, and the launch checks it. */
  private static Optional<Type<?>> findElementType(
      Kernel.Parameter parameter, Class<?> arrayClass) {
    if (arrayClass.isArray() && arrayClass.getComponentType().isRecord()) {
      return Optional.of(Type.struct(arrayClass.getComponentType().asSubclass(Record.class)));
    }
    String declaredType = parameter.type().replace("*", "").strip();
    if (arrayClass == boolean[].class && declaredType.matches("u?char")) {
      return Optional.of(Type.BOOL);
    }
    Stream<Type<?>> candidates =
        declaredType.matches(NUMERIC_TYPE_PATTERN)
            ? Stream.of(Type.named(declaredType))
            : Stream.of(
                Type.CHAR, Type.SHORT, Type.INT, Type.LONG, Type.FLOAT, Type.DOUBLE, Type.BOOL);
    return candidates.filter(type -> type.arrayClass() == arrayClass).findFirst();
  }

  /** Converts from elements to slots of the Java array, in which each vector lane has a slot. */
  private int toArrayIndex(long elementIndex) {
    return (int) elementIndex * type.lanes();
  }

  /**
   * Wraps {@code count} elements from {@code offset} without copying. Returns null for records,
   * booleans, and three-lane byte vectors, which the device pads.
   */
  private java.nio.@Nullable Buffer wrapSlice(long offset, long count) {
    int start = toArrayIndex(offset);
    int length = toArrayIndex(count);
    return switch (array) {
      case byte[] bytes when type.lanes() != 3 -> ByteBuffer.wrap(bytes, start, length);
      case short[] shorts -> ShortBuffer.wrap(shorts, start, length);
      case int[] ints -> IntBuffer.wrap(ints, start, length);
      case long[] longs -> LongBuffer.wrap(longs, start, length);
      case float[] floats -> FloatBuffer.wrap(floats, start, length);
      case double[] doubles -> DoubleBuffer.wrap(doubles, start, length);
      default -> null;
    };
  }
}
