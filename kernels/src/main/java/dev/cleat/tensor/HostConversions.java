package dev.cleat.tensor;

import static dev.cleat.tensor.Tensor.unwrap;

import dev.cleat.Type;
import dev.cleat.kernels.internal.tensor.operation.Downloads;
import dev.cleat.kernels.internal.tensor.operation.TensorFiles;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;

/**
 * The methods that copy the elements of a {@link Tensor} to the host. Each evaluates the tensor and
 * waits for it, and throws {@link IllegalStateException} if its context is closed.
 */
public sealed interface HostConversions permits Tensor {
  /**
   * Reads the elements in row-major order. A bool converts to 0 or 1, and a number converts to
   * whether it is nonzero. As in a buffer, the array of an unsigned type holds its bits.
   *
   * @param <A> the Java array type
   * @param type the type to which the elements are converted
   * @return a new array
   * @throws IllegalArgumentException if an element does not fit {@code type}, as a fraction does
   *     not fit an integer type. Convert with {@link Tensor#astype} first to truncate it.
   */
  default <A> A toArray(Type<A> type) {
    return Downloads.readArray(unwrap(this), type);
  }

  /** {@return the elements as floats, as {@link #toArray} reads them} */
  default float[] toFloatArray() {
    return toArray(Type.FLOAT);
  }

  /** {@return the elements as doubles, as {@link #toArray} reads them} */
  default double[] toDoubleArray() {
    return toArray(Type.DOUBLE);
  }

  /** {@return the elements as ints, as {@link #toArray} reads them} */
  default int[] toIntArray() {
    return toArray(Type.INT);
  }

  /** {@return the elements as longs, as {@link #toArray} reads them} */
  default long[] toLongArray() {
    return toArray(Type.LONG);
  }

  /** {@return whether each element is nonzero, as {@link #toArray} reads them} */
  default boolean[] toBooleanArray() {
    return toArray(Type.BOOL);
  }

  /**
   * Reads the elements into nested arrays, and converts them as {@link #toArray} does.
   *
   * @param <T> the type of the result
   * @param arrayClass a primitive array class with a dimension for each axis, such as {@code
   *     float[][].class}
   * @return the new arrays
   * @throws IllegalArgumentException if {@code arrayClass} is not such a class
   */
  default <T> T toNestedArray(Class<T> arrayClass) {
    return Downloads.readNestedArray(unwrap(this), arrayClass);
  }

  /**
   * {@return immutable nested lists of the elements, boxed as {@link Type} describes}
   *
   * @throws IllegalArgumentException if the tensor has rank 0
   */
  default List<Object> toList() {
    return Downloads.readNestedList(unwrap(this));
  }

  /**
   * {@return the only element, boxed as {@link Type} describes}
   *
   * @throws IllegalStateException unless the tensor has exactly one element
   */
  default Object item() {
    return Downloads.readItem(unwrap(this));
  }

  /** {@return the {@link #item} as a double} */
  default double toDouble() {
    return Downloads.readNumber(unwrap(this)).doubleValue();
  }

  /**
   * {@return the {@link #item} as a long}
   *
   * @throws IllegalArgumentException if it is not an integer that fits a long
   */
  default long toLong() {
    return Type.LONG.toArray(List.of(Downloads.readNumber(unwrap(this))))[0];
  }

  /** {@return whether the {@link #item} is nonzero or true} */
  default boolean toBoolean() {
    return toDouble() != 0;
  }

  /**
   * Creates or replaces a .npy file atomically, in row-major order and little-endian.
   *
   * @param file the file to write
   * @throws java.io.UncheckedIOException if it cannot be written
   */
  default void writeNpy(Path file) {
    writeNpy(file, false, ByteOrder.LITTLE_ENDIAN);
  }

  /**
   * Creates or replaces a .npy file atomically.
   *
   * @param file the file to write
   * @param fortranOrder whether the first index varies fastest in the file, instead of the last
   * @param byteOrder the byte order of the elements
   * @throws java.io.UncheckedIOException if it cannot be written
   */
  default void writeNpy(Path file, boolean fortranOrder, ByteOrder byteOrder) {
    TensorFiles.writeNpy(unwrap(this), file, fortranOrder, byteOrder);
  }
}
