package dev.cleat.internal.types;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Encodes and decodes the struct fields that are arrays of one or more dimensions. */
public final class ArrayFields {
  private ArrayFields() {}

  /** Throws unless each dimension is positive and their product fits an {@code int}. */
  public static void checkDimensions(String fieldName, List<Integer> dimensions) {
    long elementCount = 1;
    for (int length : dimensions) {
      elementCount *= length;
      if (length < 1 || elementCount > Integer.MAX_VALUE) {
        throw new IllegalArgumentException(
            "The dimensions of the field %s must be positive, with a product below 2^31, but were %s."
                .formatted(fieldName, dimensions));
      }
    }
  }

  /** Returns the product of {@code dimensions}, which is 1 if there are none. */
  public static int countElements(List<Integer> dimensions) {
    int elementCount = 1;
    for (int length : dimensions) {
      elementCount *= length;
    }
    return elementCount;
  }

  /** Writes an array, nested or flat, at a byte offset. An error's message has no subject. */
  static void encodeArray(
      Codec<?> codec, List<Integer> dimensions, Object value, ByteBuffer target, int offset) {
    int elementCount = countElements(dimensions);
    int byteCount = elementCount * codec.getByteSize();
    Collection<?> rows = findRows(value, dimensions);
    if (rows == null) {
      encodeElements(
          codec, elementCount, value, target.slice(offset, byteCount).order(target.order()));
      return;
    }
    int rowCount = dimensions.getFirst();
    if (rows.size() != rowCount) {
      throw new IllegalArgumentException("needs " + rowCount + " rows, but got " + rows.size());
    }
    int rowIndex = 0;
    for (Object row : rows) {
      try {
        encodeArray(
            codec,
            getRowDimensions(dimensions),
            row,
            target,
            offset + rowIndex * (byteCount / rowCount));
      } catch (IllegalArgumentException e) {
        throw new IllegalArgumentException("has a row " + rowIndex + " that " + e.getMessage());
      }
      rowIndex++;
    }
  }

  /** Reads nested lists at a byte offset, or one element if {@code dimensions} is empty. */
  static Object decodeArray(
      Codec<?> codec, List<Integer> dimensions, ByteBuffer source, int offset) {
    if (dimensions.isEmpty()) {
      return codec.decodeElement(source, offset);
    }
    List<Integer> rowDimensions = getRowDimensions(dimensions);
    int rowBytes = countElements(rowDimensions) * codec.getByteSize();
    int rowCount = dimensions.getFirst();
    List<Object> rows = new ArrayList<>(rowCount);
    for (int rowIndex = 0; rowIndex < rowCount; rowIndex++) {
      rows.add(decodeArray(codec, rowDimensions, source, offset + rowIndex * rowBytes));
    }
    return rows;
  }

  private static List<Integer> getRowDimensions(List<Integer> dimensions) {
    return dimensions.subList(1, dimensions.size());
  }

  /** Returns the rows of a nested value, or null if {@code value} is flat. */
  private static @Nullable Collection<?> findRows(Object value, List<Integer> dimensions) {
    Collection<?> items = dimensions.size() == 1 ? null : Values.asCollection(value);
    if (items == null || items.isEmpty()) {
      return null;
    }
    // An element may be a sequence too, as a vector is. Then only the count tells it from a row.
    if (items.size() == countElements(dimensions) && items.size() != dimensions.getFirst()) {
      return null;
    }
    Object first = items.iterator().next();
    return first instanceof Map<?, ?> || Values.asCollection(first) == null ? null : items;
  }

  private static <A> void encodeElements(
      Codec<A> codec, int length, Object value, ByteBuffer target) {
    try {
      A array = codec.toArray(value);
      if (codec.countElements(array) != length) {
        throw new IllegalArgumentException(
            "needs " + length + " elements, but got " + codec.countElements(array));
      }
      codec.checkOverflow(array);
      codec.encode(array, 0, target);
    } catch (InvalidElementException e) {
      throw new IllegalArgumentException(e.formatWithoutSubject());
    }
  }
}
