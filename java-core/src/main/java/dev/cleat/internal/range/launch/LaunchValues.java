package dev.cleat.internal.range.launch;

/**
 * The range and arguments of one launch. A proof asks only for what it uses. Parameters are
 * numbered as in the kernel's source.
 */
public interface LaunchValues {
  /** The local size of a launch that leaves it to the driver. */
  long UNKNOWN_LOCAL_SIZE = 0;

  int getDimensionCount();

  /** Returns the global offset in a dimension that the launch has. */
  long getGlobalOffset(int dimension);

  /** Returns the requested global size. Work-items that pad the range must return at once. */
  long getGlobalSize(int dimension);

  /** Returns the local size, or {@link #UNKNOWN_LOCAL_SIZE}. */
  long getLocalSize(int dimension);

  /**
   * Returns an integer argument, or an integer in a vector or struct argument. Only the low {@code
   * byteCount} bytes of the result matter.
   *
   * @param byteOffset the offset of the integer in the argument, which is zero for a scalar
   */
  long getInteger(int parameter, int byteOffset, int byteCount);

  /** Returns the size of a buffer or local argument, which is zero for NULL. */
  default long getByteSize(int parameter) {
    throw createMissingValueError(parameter);
  }

  /** Returns whether the kernel receives NULL for a pointer argument. */
  default boolean isNull(int parameter) {
    return false;
  }

  /** Returns the width, height, and depth or layer count of an image, in coordinate order. */
  default long getImageSize(int parameter, int axis) {
    throw createMissingValueError(parameter);
  }

  private static IllegalArgumentException createMissingValueError(int parameter) {
    return new IllegalArgumentException("Parameter " + parameter + " has only an integer value.");
  }
}
