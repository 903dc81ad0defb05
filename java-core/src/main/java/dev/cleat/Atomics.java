package dev.cleat;

import dev.cleat.internal.copy.HostAtomics;

/**
 * Atomic updates of one element of a buffer, a captured array or a {@link LocalMemory} array.
 *
 * <p>Each method returns the element's previous value, and throws {@link IndexOutOfBoundsException}
 * for an invalid index. Comparisons are signed. On a device, an update orders no other access, and
 * a {@code long} needs 64-bit atomics. The order of concurrent {@code float} additions varies, and
 * so does the rounding of their sum.
 *
 * <p>The methods also work on the host, where they are atomic with respect to each other.
 */
public final class Atomics {
  private Atomics() {}

  /**
   * Adds to an element.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static int getAndAdd(int[] array, int index, int value) {
    return HostAtomics.<Integer>updateArray(array, index, old -> old + value);
  }

  /**
   * Adds to an element.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static int getAndAdd(Buffer<int[]> buffer, long index, int value) {
    return HostAtomics.<Integer>updateBuffer(
        buffer.storage, index, int[].class, old -> old + value);
  }

  /**
   * Adds to an element.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static long getAndAdd(long[] array, int index, long value) {
    return HostAtomics.<Long>updateArray(array, index, old -> old + value);
  }

  /**
   * Adds to an element.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static long getAndAdd(Buffer<long[]> buffer, long index, long value) {
    return HostAtomics.<Long>updateBuffer(buffer.storage, index, long[].class, old -> old + value);
  }

  /**
   * Adds to an element.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static float getAndAdd(float[] array, int index, float value) {
    return HostAtomics.<Float>updateArray(array, index, old -> old + value);
  }

  /**
   * Adds to an element.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static float getAndAdd(Buffer<float[]> buffer, long index, float value) {
    return HostAtomics.<Float>updateBuffer(
        buffer.storage, index, float[].class, old -> old + value);
  }

  /**
   * Replaces an element with the smaller of it and a value.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static int getAndMin(int[] array, int index, int value) {
    return HostAtomics.<Integer>updateArray(array, index, old -> Math.min(old, value));
  }

  /**
   * Replaces an element with the smaller of it and a value.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static int getAndMin(Buffer<int[]> buffer, long index, int value) {
    return HostAtomics.<Integer>updateBuffer(
        buffer.storage, index, int[].class, old -> Math.min(old, value));
  }

  /**
   * Replaces an element with the smaller of it and a value.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static long getAndMin(long[] array, int index, long value) {
    return HostAtomics.<Long>updateArray(array, index, old -> Math.min(old, value));
  }

  /**
   * Replaces an element with the smaller of it and a value.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static long getAndMin(Buffer<long[]> buffer, long index, long value) {
    return HostAtomics.<Long>updateBuffer(
        buffer.storage, index, long[].class, old -> Math.min(old, value));
  }

  /**
   * Replaces an element with the larger of it and a value.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static int getAndMax(int[] array, int index, int value) {
    return HostAtomics.<Integer>updateArray(array, index, old -> Math.max(old, value));
  }

  /**
   * Replaces an element with the larger of it and a value.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static int getAndMax(Buffer<int[]> buffer, long index, int value) {
    return HostAtomics.<Integer>updateBuffer(
        buffer.storage, index, int[].class, old -> Math.max(old, value));
  }

  /**
   * Replaces an element with the larger of it and a value.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static long getAndMax(long[] array, int index, long value) {
    return HostAtomics.<Long>updateArray(array, index, old -> Math.max(old, value));
  }

  /**
   * Replaces an element with the larger of it and a value.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static long getAndMax(Buffer<long[]> buffer, long index, long value) {
    return HostAtomics.<Long>updateBuffer(
        buffer.storage, index, long[].class, old -> Math.max(old, value));
  }

  /**
   * Replaces an element with the bitwise AND of it and a value.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static int getAndAnd(int[] array, int index, int value) {
    return HostAtomics.<Integer>updateArray(array, index, old -> old & value);
  }

  /**
   * Replaces an element with the bitwise AND of it and a value.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static int getAndAnd(Buffer<int[]> buffer, long index, int value) {
    return HostAtomics.<Integer>updateBuffer(
        buffer.storage, index, int[].class, old -> old & value);
  }

  /**
   * Replaces an element with the bitwise AND of it and a value.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static long getAndAnd(long[] array, int index, long value) {
    return HostAtomics.<Long>updateArray(array, index, old -> old & value);
  }

  /**
   * Replaces an element with the bitwise AND of it and a value.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static long getAndAnd(Buffer<long[]> buffer, long index, long value) {
    return HostAtomics.<Long>updateBuffer(buffer.storage, index, long[].class, old -> old & value);
  }

  /**
   * Replaces an element with the bitwise OR of it and a value.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static int getAndOr(int[] array, int index, int value) {
    return HostAtomics.<Integer>updateArray(array, index, old -> old | value);
  }

  /**
   * Replaces an element with the bitwise OR of it and a value.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static int getAndOr(Buffer<int[]> buffer, long index, int value) {
    return HostAtomics.<Integer>updateBuffer(
        buffer.storage, index, int[].class, old -> old | value);
  }

  /**
   * Replaces an element with the bitwise OR of it and a value.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static long getAndOr(long[] array, int index, long value) {
    return HostAtomics.<Long>updateArray(array, index, old -> old | value);
  }

  /**
   * Replaces an element with the bitwise OR of it and a value.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static long getAndOr(Buffer<long[]> buffer, long index, long value) {
    return HostAtomics.<Long>updateBuffer(buffer.storage, index, long[].class, old -> old | value);
  }

  /**
   * Replaces an element with the bitwise XOR of it and a value.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static int getAndXor(int[] array, int index, int value) {
    return HostAtomics.<Integer>updateArray(array, index, old -> old ^ value);
  }

  /**
   * Replaces an element with the bitwise XOR of it and a value.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static int getAndXor(Buffer<int[]> buffer, long index, int value) {
    return HostAtomics.<Integer>updateBuffer(
        buffer.storage, index, int[].class, old -> old ^ value);
  }

  /**
   * Replaces an element with the bitwise XOR of it and a value.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static long getAndXor(long[] array, int index, long value) {
    return HostAtomics.<Long>updateArray(array, index, old -> old ^ value);
  }

  /**
   * Replaces an element with the bitwise XOR of it and a value.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the operand
   * @return the previous value
   */
  public static long getAndXor(Buffer<long[]> buffer, long index, long value) {
    return HostAtomics.<Long>updateBuffer(buffer.storage, index, long[].class, old -> old ^ value);
  }

  /**
   * Replaces an element.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the new value
   * @return the previous value
   */
  public static int getAndSet(int[] array, int index, int value) {
    return HostAtomics.<Integer>updateArray(array, index, _ -> value);
  }

  /**
   * Replaces an element.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the new value
   * @return the previous value
   */
  public static int getAndSet(Buffer<int[]> buffer, long index, int value) {
    return HostAtomics.<Integer>updateBuffer(buffer.storage, index, int[].class, _ -> value);
  }

  /**
   * Replaces an element.
   *
   * @param array the elements
   * @param index the element's index
   * @param value the new value
   * @return the previous value
   */
  public static long getAndSet(long[] array, int index, long value) {
    return HostAtomics.<Long>updateArray(array, index, _ -> value);
  }

  /**
   * Replaces an element.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param value the new value
   * @return the previous value
   */
  public static long getAndSet(Buffer<long[]> buffer, long index, long value) {
    return HostAtomics.<Long>updateBuffer(buffer.storage, index, long[].class, _ -> value);
  }

  /**
   * Replaces an element if it has the expected value.
   *
   * @param array the elements
   * @param index the element's index
   * @param expected the value to compare with
   * @param value the new value
   * @return the previous value
   */
  public static int compareAndExchange(int[] array, int index, int expected, int value) {
    return HostAtomics.<Integer>updateArray(array, index, old -> old == expected ? value : old);
  }

  /**
   * Replaces an element if it has the expected value.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param expected the value to compare with
   * @param value the new value
   * @return the previous value
   */
  public static int compareAndExchange(Buffer<int[]> buffer, long index, int expected, int value) {
    return HostAtomics.<Integer>updateBuffer(
        buffer.storage, index, int[].class, old -> old == expected ? value : old);
  }

  /**
   * Replaces an element if it has the expected value.
   *
   * @param array the elements
   * @param index the element's index
   * @param expected the value to compare with
   * @param value the new value
   * @return the previous value
   */
  public static long compareAndExchange(long[] array, int index, long expected, long value) {
    return HostAtomics.<Long>updateArray(array, index, old -> old == expected ? value : old);
  }

  /**
   * Replaces an element if it has the expected value.
   *
   * @param buffer the elements
   * @param index the element's index
   * @param expected the value to compare with
   * @param value the new value
   * @return the previous value
   */
  public static long compareAndExchange(
      Buffer<long[]> buffer, long index, long expected, long value) {
    return HostAtomics.<Long>updateBuffer(
        buffer.storage, index, long[].class, old -> old == expected ? value : old);
  }
}
