package dev.cleat.kernels.internal.downsample;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.array.Pipeline;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.LongFunction;
import java.util.stream.LongStream;

/**
 * One scalar in each element of a buffer: the element itself, a vector lane or a struct field.
 *
 * @param fieldName the top-level struct field that contains it, or "" if elements are not structs
 * @param name its path in OpenCL C, such as {@code position.x}, or "" if elements are scalars
 * @param byteOffset its offset within an element
 */
public record ScalarColumn(String fieldName, String name, Type<?> scalarType, int byteOffset) {
  /** Above this stride in scalars, one transfer per value is faster than reading the buffer. */
  private static final int MAX_BULK_READ_STRIDE = 256;

  /** Returns the column's numbers or booleans. {@code buffer} must be small enough to download. */
  public List<Object> readValues(Buffer<?> buffer) {
    if (!isAlignedIn(buffer)) {
      return applyToAlignedCopy(buffer, (copy, column) -> column.readValues(copy));
    }
    Buffer<?> scalars = buffer.reinterpret(scalarType);
    int stride = getStride(buffer);
    LongFunction<Object> reader =
        stride > MAX_BULK_READ_STRIDE ? scalars::get : createBulkReader(scalars);
    return LongStream.range(0, buffer.length())
        .mapToObj(i -> reader.apply(i * stride + byteOffset / scalarType.bytes()))
        .toList();
  }

  public boolean isFloatingPoint() {
    return scalarType.equals(Type.HALF)
        || scalarType.equals(Type.FLOAT)
        || scalarType.equals(Type.DOUBLE);
  }

  /** Whether each value is at a multiple of its size, which is not so in some packed structs. */
  boolean isAlignedIn(Buffer<?> buffer) {
    return buffer.type().bytes() % scalarType.bytes() == 0 && byteOffset % scalarType.bytes() == 0;
  }

  /** Applies {@code action} to a temporary buffer of only these values, and to its one column. */
  <R> R applyToAlignedCopy(Buffer<?> buffer, BiFunction<Buffer<?>, ScalarColumn, R> action) {
    long valueBytes = scalarType.bytes();
    try (Buffer<byte[]> bytes =
        Pipeline.indices(buffer.context(), buffer.length() * valueBytes)
            .map(
                Type.UCHAR,
                "(i, bytes, stride, offset, size) -> bytes[i / size * stride + offset + i % size]",
                buffer.reinterpret(Type.UCHAR),
                (long) buffer.type().bytes(),
                (long) byteOffset,
                valueBytes)
            .toBuffer()) {
      return action.apply(
          bytes.reinterpret(scalarType), new ScalarColumn(fieldName, name, scalarType, 0));
    }
  }

  /** Returns the distance between the column's values in {@code buffer}, in scalars. */
  int getStride(Buffer<?> buffer) {
    return buffer.type().bytes() / scalarType.bytes();
  }

  private static LongFunction<Object> createBulkReader(Buffer<?> scalars) {
    Object[] values = scalars.toArray();
    return index -> values[(int) index];
  }
}
