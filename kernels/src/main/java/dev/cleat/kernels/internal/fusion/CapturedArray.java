package dev.cleat.kernels.internal.fusion;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.internal.ir.bytecode.capture.NestedArray;
import dev.cleat.internal.types.ElementClasses;
import java.lang.reflect.Array;
import java.util.Objects;

/**
 * A Java array that a step reads, and that each run uploads.
 *
 * @param array an array of primitives or records, or a {@link NestedArray}
 * @param length the number of elements in all dimensions
 */
record CapturedArray(Object array, Type<?> elementType, long length) implements DeferredBuffer {
  static CapturedArray of(Object array) {
    if (array instanceof NestedArray nested) {
      long length = nested.getRows().stream().mapToLong(Array::getLength).sum();
      return new CapturedArray(nested, getElementType(nested.getRoot()), length);
    }
    return new CapturedArray(array, getElementType(array), Array.getLength(array));
  }

  @Override
  public Buffer<?> createBuffer(Context context) {
    Object elements = array instanceof NestedArray nested ? nested.flatten() : array;
    return upload(
        context, elementType, elements instanceof char[] chars ? toShorts(chars) : elements);
  }

  private static Type<?> getElementType(Object array) {
    return Objects.requireNonNull(
        ElementClasses.findType(NestedArray.getElementClass(array.getClass())));
  }

  private static <A> Buffer<A> upload(Context context, Type<A> type, Object elements) {
    return context.buffer(type, type.arrayClass().cast(elements));
  }

  private static short[] toShorts(char[] chars) {
    short[] shorts = new short[chars.length];
    for (int i = 0; i < chars.length; i++) {
      shorts[i] = (short) chars[i];
    }
    return shorts;
  }
}
