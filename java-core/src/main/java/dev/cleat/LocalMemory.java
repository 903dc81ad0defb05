package dev.cleat;

/**
 * Allocates arrays that the work-items of one work-group share, inside a {@link KernelBody}.
 *
 * <p>Each call in the code gives all work-items of a group the same array. Its elements are
 * undefined until they are written, and a {@link WorkItem#barrier} makes one work-item's writes
 * visible to the others. Its length must be a constant, or depend only on captured values.
 */
@SuppressWarnings("DoNotCallSuggester") // The methods throw only on the host.
public final class LocalMemory {
  private LocalMemory() {}

  /**
   * {@return an array of {@code boolean} in local memory}
   *
   * @param length the number of elements
   * @throws UnsupportedOperationException if it is called on the host
   */
  public static boolean[] allocateBooleans(int length) {
    throw createHostException();
  }

  /**
   * {@return an array of {@code byte} in local memory}
   *
   * @param length the number of elements
   * @throws UnsupportedOperationException if it is called on the host
   */
  public static byte[] allocateBytes(int length) {
    throw createHostException();
  }

  /**
   * {@return an array of {@code short} in local memory}
   *
   * @param length the number of elements
   * @throws UnsupportedOperationException if it is called on the host
   */
  public static short[] allocateShorts(int length) {
    throw createHostException();
  }

  /**
   * {@return an array of {@code int} in local memory}
   *
   * @param length the number of elements
   * @throws UnsupportedOperationException if it is called on the host
   */
  public static int[] allocateInts(int length) {
    throw createHostException();
  }

  /**
   * {@return an array of {@code long} in local memory}
   *
   * @param length the number of elements
   * @throws UnsupportedOperationException if it is called on the host
   */
  public static long[] allocateLongs(int length) {
    throw createHostException();
  }

  /**
   * {@return an array of {@code float} in local memory}
   *
   * @param length the number of elements
   * @throws UnsupportedOperationException if it is called on the host
   */
  public static float[] allocateFloats(int length) {
    throw createHostException();
  }

  /**
   * {@return an array of {@code double} in local memory}
   *
   * @param length the number of elements
   * @throws UnsupportedOperationException if it is called on the host
   */
  public static double[] allocateDoubles(int length) {
    throw createHostException();
  }

  private static UnsupportedOperationException createHostException() {
    return new UnsupportedOperationException(
        "LocalMemory exists only on a device, since the host runs one work-item at a time.");
  }
}
