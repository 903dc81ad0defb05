package dev.cleat;

import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.copy.ElementAccess;
import java.lang.reflect.Array;

/**
 * Typed access to the single elements of a {@link Buffer}, for a {@link KernelBody}.
 *
 * <p>On a device, each call is a load or a store. On the host, each call is a transfer, which suits
 * debugging but is slow.
 *
 * <p>A method must match the buffer's {@linkplain Type#arrayClass array class}, so {@code getInt}
 * returns the bits of a {@code uint}, and {@code setFloat} rounds to a {@code half}. A vector needs
 * a lane. Each method throws {@link IllegalArgumentException} otherwise, and {@link
 * IndexOutOfBoundsException} for an invalid index or lane.
 */
public sealed interface BufferElements permits Buffer {
  /**
   * {@return an element as a {@code boolean}}
   *
   * @param index the element's index
   */
  default boolean getBoolean(long index) {
    return ElementAccess.read(getStorage(), index, boolean[].class)[0];
  }

  /**
   * Replaces an element with a {@code boolean}.
   *
   * @param index the element's index
   * @param value the new value
   */
  default void setBoolean(long index, boolean value) {
    ElementAccess.write(getStorage(), index, new boolean[] {value});
  }

  /**
   * {@return an element as a {@code byte}}
   *
   * @param index the element's index
   */
  default byte getByte(long index) {
    return ElementAccess.read(getStorage(), index, byte[].class)[0];
  }

  /**
   * Replaces an element with a {@code byte}.
   *
   * @param index the element's index
   * @param value the new value
   */
  default void setByte(long index, byte value) {
    ElementAccess.write(getStorage(), index, new byte[] {value});
  }

  /**
   * {@return a lane of a vector as a {@code byte}}
   *
   * @param index the element's index
   * @param lane the lane's index
   */
  default byte getByte(long index, int lane) {
    return ElementAccess.readLane(getStorage(), index, lane, byte[].class)[0];
  }

  /**
   * Replaces a lane of a vector with a {@code byte}.
   *
   * @param index the element's index
   * @param lane the lane's index
   * @param value the new value
   */
  default void setByte(long index, int lane, byte value) {
    ElementAccess.writeLane(getStorage(), index, lane, new byte[] {value});
  }

  /**
   * {@return an element as a {@code short}}
   *
   * @param index the element's index
   */
  default short getShort(long index) {
    return ElementAccess.read(getStorage(), index, short[].class)[0];
  }

  /**
   * Replaces an element with a {@code short}.
   *
   * @param index the element's index
   * @param value the new value
   */
  default void setShort(long index, short value) {
    ElementAccess.write(getStorage(), index, new short[] {value});
  }

  /**
   * {@return a lane of a vector as a {@code short}}
   *
   * @param index the element's index
   * @param lane the lane's index
   */
  default short getShort(long index, int lane) {
    return ElementAccess.readLane(getStorage(), index, lane, short[].class)[0];
  }

  /**
   * Replaces a lane of a vector with a {@code short}.
   *
   * @param index the element's index
   * @param lane the lane's index
   * @param value the new value
   */
  default void setShort(long index, int lane, short value) {
    ElementAccess.writeLane(getStorage(), index, lane, new short[] {value});
  }

  /**
   * {@return an element as an {@code int}}
   *
   * @param index the element's index
   */
  default int getInt(long index) {
    return ElementAccess.read(getStorage(), index, int[].class)[0];
  }

  /**
   * Replaces an element with an {@code int}.
   *
   * @param index the element's index
   * @param value the new value
   */
  default void setInt(long index, int value) {
    ElementAccess.write(getStorage(), index, new int[] {value});
  }

  /**
   * {@return a lane of a vector as an {@code int}}
   *
   * @param index the element's index
   * @param lane the lane's index
   */
  default int getInt(long index, int lane) {
    return ElementAccess.readLane(getStorage(), index, lane, int[].class)[0];
  }

  /**
   * Replaces a lane of a vector with an {@code int}.
   *
   * @param index the element's index
   * @param lane the lane's index
   * @param value the new value
   */
  default void setInt(long index, int lane, int value) {
    ElementAccess.writeLane(getStorage(), index, lane, new int[] {value});
  }

  /**
   * {@return an element as a {@code long}}
   *
   * @param index the element's index
   */
  default long getLong(long index) {
    return ElementAccess.read(getStorage(), index, long[].class)[0];
  }

  /**
   * Replaces an element with a {@code long}.
   *
   * @param index the element's index
   * @param value the new value
   */
  default void setLong(long index, long value) {
    ElementAccess.write(getStorage(), index, new long[] {value});
  }

  /**
   * {@return a lane of a vector as a {@code long}}
   *
   * @param index the element's index
   * @param lane the lane's index
   */
  default long getLong(long index, int lane) {
    return ElementAccess.readLane(getStorage(), index, lane, long[].class)[0];
  }

  /**
   * Replaces a lane of a vector with a {@code long}.
   *
   * @param index the element's index
   * @param lane the lane's index
   * @param value the new value
   */
  default void setLong(long index, int lane, long value) {
    ElementAccess.writeLane(getStorage(), index, lane, new long[] {value});
  }

  /**
   * {@return an element as a {@code float}}
   *
   * @param index the element's index
   */
  default float getFloat(long index) {
    return ElementAccess.read(getStorage(), index, float[].class)[0];
  }

  /**
   * Replaces an element with a {@code float}.
   *
   * @param index the element's index
   * @param value the new value
   */
  default void setFloat(long index, float value) {
    ElementAccess.write(getStorage(), index, new float[] {value});
  }

  /**
   * {@return a lane of a vector as a {@code float}}
   *
   * @param index the element's index
   * @param lane the lane's index
   */
  default float getFloat(long index, int lane) {
    return ElementAccess.readLane(getStorage(), index, lane, float[].class)[0];
  }

  /**
   * Replaces a lane of a vector with a {@code float}.
   *
   * @param index the element's index
   * @param lane the lane's index
   * @param value the new value
   */
  default void setFloat(long index, int lane, float value) {
    ElementAccess.writeLane(getStorage(), index, lane, new float[] {value});
  }

  /**
   * {@return an element as a {@code double}}
   *
   * @param index the element's index
   */
  default double getDouble(long index) {
    return ElementAccess.read(getStorage(), index, double[].class)[0];
  }

  /**
   * Replaces an element with a {@code double}.
   *
   * @param index the element's index
   * @param value the new value
   */
  default void setDouble(long index, double value) {
    ElementAccess.write(getStorage(), index, new double[] {value});
  }

  /**
   * {@return a lane of a vector as a {@code double}}
   *
   * @param index the element's index
   * @param lane the lane's index
   */
  default double getDouble(long index, int lane) {
    return ElementAccess.readLane(getStorage(), index, lane, double[].class)[0];
  }

  /**
   * Replaces a lane of a vector with a {@code double}.
   *
   * @param index the element's index
   * @param lane the lane's index
   * @param value the new value
   */
  default void setDouble(long index, int lane, double value) {
    ElementAccess.writeLane(getStorage(), index, lane, new double[] {value});
  }

  /**
   * {@return an element of a buffer of {@linkplain Type#struct(Class) records}}
   *
   * @param <R> the record type
   * @param index the element's index
   * @param recordClass the class of the buffer's elements
   */
  default <R extends Record> R getRecord(long index, Class<R> recordClass) {
    Object element = ElementAccess.read(getStorage(), index, recordClass.arrayType());
    return recordClass.cast(Array.get(element, 0));
  }

  /**
   * Replaces an element of a buffer of {@linkplain Type#struct(Class) records}.
   *
   * @param index the element's index
   * @param value the new element
   */
  default void setRecord(long index, Record value) {
    Object element = Array.newInstance(value.getClass(), 1);
    Array.set(element, 0, value);
    ElementAccess.write(getStorage(), index, element);
  }

  private BufferStorage<?> getStorage() {
    return ((Buffer<?>) this).storage;
  }
}
