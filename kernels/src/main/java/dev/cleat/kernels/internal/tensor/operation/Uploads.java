package dev.cleat.kernels.internal.tensor.operation;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.internal.types.Codec;
import dev.cleat.internal.types.Values;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Copies host data to new nodes: nested arrays and collections, segments and NIO buffers. */
public final class Uploads {
  /** Bounds the recursion, also for a list that contains itself. */
  private static final int MAX_NESTING_DEPTH = 64;

  private static final List<Type<?>> PRIMITIVE_ARRAY_TYPES =
      List.of(Type.FLOAT, Type.DOUBLE, Type.INT, Type.LONG, Type.SHORT, Type.CHAR, Type.BOOL);

  /** Receives an innermost array or collection, and the row-major position of its first element. */
  private interface RowConsumer {
    void accept(Object row, long position);
  }

  private Uploads() {}

  /** Returns a node with the shape of the nesting. Memory is flat, and a scalar has rank 0. */
  public static Node upload(Context context, Type<?> type, Object values) {
    ElementTypes.checkScalar(type, "A tensor");
    return switch (values) {
      case MemorySegment segment ->
          uploadMemory(context, type, segment.byteSize(), buffer -> buffer.writeFrom(segment));
      case ByteBuffer bytes ->
          uploadMemory(context, type, bytes.remaining(), buffer -> buffer.writeFrom(bytes));
      case java.nio.Buffer items ->
          uploadMemory(
              context,
              type,
              (long) items.remaining() * type.bytes(),
              buffer -> buffer.writeFrom(items));
      case Number _, Boolean _ -> Scalars.createNode(context, type, values);
      default -> uploadNested(context, type, values);
    };
  }

  /** Returns the type of primitive arrays, or else the common default type of the elements. */
  public static Type<?> inferType(Context context, Object values) {
    long[] shape = measureShape(values);
    if (shape.length == 0) {
      return TypePromotion.getDefaultType(context, values);
    }
    Set<Type<?>> types = new LinkedHashSet<>();
    visitRows(values, shape, 0, 0, (row, _) -> collectTypes(context, row, types));
    return types.stream()
        .reduce(TypePromotion::promoteTypes)
        .orElseGet(() -> TypePromotion.getDefaultRealType(context));
  }

  /**
   * Returns the signed type whose host arrays have {@code arrayClass}, or null if there is none.
   */
  static @Nullable Type<?> findArrayType(Class<?> arrayClass) {
    for (Type<?> type : PRIMITIVE_ARRAY_TYPES) {
      if (type.arrayClass() == arrayClass) {
        return type;
      }
    }
    return null;
  }

  private static void collectTypes(Context context, Object row, Set<Type<?>> types) {
    Type<?> arrayType = findArrayType(row.getClass());
    if (arrayType != null) {
      types.add(arrayType);
      return;
    }
    Class<?> lastClass = null;
    for (Object element : Objects.requireNonNull(Values.asCollection(row))) {
      if (element == null || element.getClass() != lastClass) {
        types.add(
            element instanceof Float ? Type.FLOAT : TypePromotion.getDefaultType(context, element));
        lastClass = Objects.requireNonNull(element).getClass();
      }
    }
  }

  private static Node uploadMemory(
      Context context, Type<?> type, long byteCount, Consumer<Buffer<?>> writer) {
    if (byteCount % type.bytes() != 0) {
      throw new IllegalArgumentException(
          "values must have a multiple of %s bytes for type %s, but had %s."
              .formatted(type.bytes(), type, byteCount));
    }
    Buffer<?> buffer =
        context.unscoped(() -> context.uninitialized(type, byteCount / type.bytes()));
    try {
      writer.accept(buffer);
    } catch (RuntimeException e) {
      buffer.close();
      throw e;
    }
    return Nodes.fromBuffer(buffer, buffer.length());
  }

  private static <A> Node uploadNested(Context context, Type<A> type, Object values) {
    long[] shape = measureShape(values);
    A elements = shape.length <= 1 ? type.toArray(values) : flattenRows(type, values, shape);
    return Nodes.fromBuffer(context.unscoped(() -> context.buffer(type, elements)), shape);
  }

  private static <A> A flattenRows(Type<A> type, Object values, long[] shape) {
    A elements = Codec.of(type).createArray(Shapes.getSize(shape));
    int rowLength = (int) shape[shape.length - 1];
    visitRows(
        values,
        shape,
        0,
        0,
        (row, position) -> {
          try {
            System.arraycopy(type.toArray(row), 0, elements, (int) position, rowLength);
          } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                "Row " + position / rowLength + " of values is invalid. " + e.getMessage(), e);
          }
        });
    return elements;
  }

  /** Follows the first item of each level. */
  private static long[] measureShape(Object values) {
    List<Long> sizes = new ArrayList<>();
    Collection<?> items = Values.asCollection(values);
    while (items != null) {
      if (sizes.size() == MAX_NESTING_DEPTH) {
        throw new IllegalArgumentException(
            "values must be nested at most "
                + MAX_NESTING_DEPTH
                + " deep, but were nested deeper.");
      }
      sizes.add((long) items.size());
      items = items.isEmpty() ? null : Values.asCollection(items.iterator().next());
    }
    return sizes.stream().mapToLong(Long::longValue).toArray();
  }

  /** {@code index} is the row-major position of {@code values} among the items of its depth. */
  private static void visitRows(
      @Nullable Object values, long[] shape, int axis, long index, RowConsumer consumer) {
    Collection<?> items = Values.asCollection(values);
    if (values == null || items == null || items.size() != shape[axis]) {
      throw new IllegalArgumentException(
          "values must be rectangular with shape %s, but item %s at depth %s %s."
              .formatted(
                  Shapes.format(shape),
                  index,
                  axis,
                  items == null ? "was " + Values.describe(values) : "had length " + items.size()));
    }
    long position = index * shape[axis];
    if (axis == shape.length - 1) {
      consumer.accept(values, position);
    } else {
      for (Object item : items) {
        visitRows(item, shape, axis + 1, position++, consumer);
      }
    }
  }
}
