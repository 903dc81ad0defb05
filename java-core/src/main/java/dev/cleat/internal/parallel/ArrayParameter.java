package dev.cleat.internal.parallel;

import dev.cleat.Local;
import dev.cleat.Type;
import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.ElementLayout.Field;
import dev.cleat.internal.launch.ApiUnwrapper;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.types.Values;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Checks the arguments for one array parameter: buffers, Java arrays, or local memory. */
final class ArrayParameter {
  final Array array;
  final int index;
  final boolean isWritten;

  /** The kernel and the parameter, as the start of a message. */
  final String subject;

  /** The layout of an element, in which no integer is unsigned. */
  private final ElementLayout layout;

  private final int alignmentBytes;

  /** The last type that matched. It is weak, since it can refer to a record class. */
  private volatile WeakReference<@Nullable Type<?>> acceptedType = new WeakReference<>(null);

  ArrayParameter(Array array, int index, String subject, boolean isWritten) {
    this.array = array;
    this.index = index;
    this.subject = subject;
    this.isWritten = isWritten;
    layout = removeSignedness(array.layout());
    int maxFieldBytes =
        layout.fields().stream().mapToInt(field -> field.kind().getByteSize()).max().orElse(1);
    alignmentBytes = Math.min(maxFieldBytes, Integer.lowestOneBit(layout.byteSize()));
  }

  boolean hasSameLayout(ArrayParameter other) {
    return layout.equals(other.layout);
  }

  void convertArgument(@Nullable Object value, Launch launch) {
    if (array.space() == Array.Space.LOCAL) {
      launch.setLocalMemory(index, getLocalLength(value), layout.byteSize());
      return;
    }
    BufferStorage<?> buffer = ApiUnwrapper.get().unwrapBuffer(value);
    if (buffer != null) {
      Span span = checkBuffer(buffer, launch.context);
      launch.setLength(index, buffer.getLength());
      launch.setSpan(this, span);
      return;
    }
    if (value == null) {
      throw new NullPointerException(subject + " must be a buffer or an array, but was null.");
    }
    Type<?> type = HostArray.findElementType(value);
    if (type == null) {
      throw createError(
          "must be a buffer, or an array of primitives or records, but was "
              + value.getClass().getTypeName());
    }
    checkElementType(type, value);
    launch.setLength(index, java.lang.reflect.Array.getLength(value));
    launch.addHostArray(this, value, type);
  }

  private long getLocalLength(@Nullable Object value) {
    if (value instanceof Local local) {
      checkElementType(local.type(), local);
      return local.length();
    }
    if (value instanceof Number length
        && length.longValue() >= 0
        && length.longValue() <= Integer.MAX_VALUE) {
      return length.longValue();
    }
    throw createError(
        "must have a length from 0 to %s, but has %s"
            .formatted(Integer.MAX_VALUE, Values.describe(value)));
  }

  private Span checkBuffer(BufferStorage<?> buffer, DeviceContext context) {
    if (buffer.isClosed()) {
      throw new IllegalStateException(subject + " is closed: " + buffer.getLabel() + ".");
    }
    if (buffer.getContext() != context) {
      throw createError("belongs to another context: " + buffer.getLabel());
    }
    checkElementType(buffer.getType(), buffer);
    if (isWritten && buffer.isReadOnly()) {
      throw createError("is written, but is the read-only " + buffer.getLabel());
    }
    Span span = buffer.getSpan();
    if ((span.offset() & (alignmentBytes - 1)) != 0 && span.bytes() > 0) {
      throw createError(
          "must start on a multiple of %s bytes, but %s starts at byte %s"
              .formatted(alignmentBytes, buffer.getLabel(), span.offset()));
    }
    return span;
  }

  private void checkElementType(Type<?> type, Object value) {
    if (acceptedType.refersTo(type)) {
      return;
    }
    if (!removeSignedness(ElementLayout.of(type)).equals(layout)) {
      String expected =
          array.layout().fields().stream()
              .map(field -> field.kind().getTypeName())
              .collect(Collectors.joining(", "));
      throw createError(
          "is accessed with elements of type %s, but is %s"
              .formatted(
                  layout.isScalar() ? expected : "{" + expected + "}",
                  value.getClass().isArray() ? "a " + value.getClass().getTypeName() : value));
    }
    acceptedType = new WeakReference<>(type);
  }

  /** Java has no unsigned integers, and reads the bits of one as a signed integer. */
  private static ElementLayout removeSignedness(ElementLayout layout) {
    List<Field> fields =
        layout.fields().stream()
            .map(field ->
                field.type().isInteger()
                    ? new Field(field.offset(), field.type().toSigned().getKind())
                    : field)
            .toList();
    return new ElementLayout(layout.byteSize(), fields);
  }

  private IllegalArgumentException createError(String problem) {
    return new IllegalArgumentException(subject + " " + problem + ".");
  }
}
