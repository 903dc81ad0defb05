package dev.cleat.internal.types;

import dev.cleat.Type;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * The implementation of a {@link Type}: its layout on the device, and the conversion of host arrays
 * and single elements to and from that layout. Codecs are thread-safe, and every {@code ByteBuffer}
 * that is passed to one must be in native byte order.
 *
 * <p>A single value that does not fit throws an {@link IllegalArgumentException} whose message is a
 * predicate with no subject, such as "needs a number, but got null". The caller knows what the
 * value is for, and completes the sentence with {@link Values#prependSubject}.
 *
 * @param <A> the class of the host array
 */
public abstract sealed class Codec<A> permits NumericCodec, StructCodec {
  /** The size limit of an element. A transfer never splits one, so it must fit a staging buffer. */
  public static final int MAX_ELEMENT_BYTES = 256 << 10;

  private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

  private final String name;
  private final Class<A> arrayClass;

  Codec(String name, Class<A> arrayClass) {
    this.name = name;
    this.arrayClass = arrayClass;
  }

  /** Returns the codec that implements {@code type}. */
  public static <A> Codec<A> of(Type<A> type) {
    return ApiAccess.getInstance().getCodec(type);
  }

  /** Returns the type's name in OpenCL C. */
  public final String getName() {
    return name;
  }

  public final Class<A> getArrayClass() {
    return arrayClass;
  }

  /** Returns the size of an element on the device, including its padding. */
  public abstract int getByteSize();

  /** Returns the number of host array items per element: a vector's width, else 1. */
  public abstract int getLaneCount();

  /** Returns the alignment of an element on the device, in bytes. */
  abstract int getAlignment();

  /** Returns whether the type is {@code half} or a vector of it. */
  public boolean isHalf() {
    return false;
  }

  /** Fills {@code target} with the elements of {@code array} from {@code firstElement} on. */
  public abstract void encode(A array, int firstElement, ByteBuffer target);

  /** Copies all elements of {@code source} into {@code array} from {@code firstElement} on. */
  public abstract void decode(ByteBuffer source, A array, int firstElement);

  /** Writes one element at a byte offset. An error's message has no subject. */
  public abstract void encodeElement(ByteBuffer target, int offset, @Nullable Object value);

  /** Reads one element at a byte offset. */
  public abstract Object decodeElement(ByteBuffer source, int offset);

  /**
   * Throws if {@link #encode} would round a finite number of {@code array} to infinity. Callers
   * check before they encode, so that a rejected write changes nothing. A long array is checked on
   * several threads.
   */
  public void checkOverflow(A array) {}

  /** As {@link #checkOverflow(Object)}, for a range of elements and on the calling thread. */
  public void checkOverflow(A array, int firstElement, int elementCount) {}

  /** Implements {@link Type#toArray}. */
  public final A toArray(Object values) {
    if (arrayClass.isInstance(values)) {
      return arrayClass.cast(values);
    }
    A narrowed = tryNarrow(values);
    if (narrowed != null) {
      return narrowed;
    }
    Collection<?> items = Values.asCollection(values);
    if (items == null) {
      throw new IllegalArgumentException(
          "Expected a collection or an array of %s, but got %s."
              .formatted(name, Values.describe(values)));
    }
    return convertItems(items);
  }

  /**
   * The fast path of {@link #toArray} for a primitive array of wider numbers. Returns null if it
   * does not apply or a number does not fit, and {@link #convertItems} then reports the error.
   */
  @Nullable A tryNarrow(Object values) {
    return null;
  }

  abstract A convertItems(Collection<?> items);

  /** Returns one element in the device's layout. An error's message has no subject. */
  public final byte[] toBytes(@Nullable Object value) {
    byte[] bytes = new byte[getByteSize()];
    encodeElement(ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()), 0, value);
    return bytes;
  }

  /** As {@link #toBytes(Object)}, but an error's message starts with {@code subject}. */
  public final byte[] toBytes(String subject, @Nullable Object value) {
    try {
      return toBytes(value);
    } catch (IllegalArgumentException e) {
      throw Values.prependSubject(subject, e);
    }
  }

  /**
   * Allocates a host array.
   *
   * @throws IllegalStateException if a Java array cannot hold {@code elementCount} elements
   */
  public final A createArray(long elementCount) {
    if (elementCount > MAX_ARRAY_LENGTH / getLaneCount()) {
      throw new IllegalStateException(
          formatLabel(elementCount)
              + " is too long for a Java array. Read it in slices, or to a file.");
    }
    return arrayClass.cast(
        Array.newInstance(arrayClass.getComponentType(), (int) elementCount * getLaneCount()));
  }

  /**
   * Returns the number of elements in a host array.
   *
   * @throws IllegalArgumentException if {@code array} ends in a partial vector, or has another
   *     class, which is possible for callers without generics
   */
  public final int countElements(A array) {
    if (!arrayClass.isInstance(array)) {
      throw new IllegalArgumentException(
          "%s elements need a %s, but got %s."
              .formatted(name, arrayClass.getSimpleName(), Values.describe(array)));
    }
    int itemCount = Array.getLength(array);
    if (itemCount % getLaneCount() != 0) {
      throw new IllegalArgumentException(
          "%s elements need a multiple of %s numbers, but got %s."
              .formatted(name, getLaneCount(), itemCount));
    }
    return itemCount / getLaneCount();
  }

  /**
   * Returns the number of elements in {@code byteCount} bytes of the device's layout.
   *
   * @param source what holds the bytes, for the error message
   * @throws IllegalArgumentException if the bytes end within an element
   */
  public final long countElementsInBytes(Object source, long byteCount) {
    if (byteCount % getByteSize() != 0) {
      throw new IllegalArgumentException(
          "%s has %s bytes, which is not a whole number of %s (%s bytes each)."
              .formatted(source, byteCount, name, getByteSize()));
    }
    return byteCount / getByteSize();
  }

  /** Returns the name that messages use for a buffer of this type, such as {@code float[3]}. */
  public final String formatLabel(long elementCount) {
    return name + "[" + elementCount + "]";
  }

  @Override
  public final String toString() {
    return name;
  }
}
