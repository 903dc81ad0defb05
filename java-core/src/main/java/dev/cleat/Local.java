package dev.cleat;

/**
 * The argument for a {@code local} pointer: an array in each work-group's local memory.
 *
 * @param type the element type
 * @param length the number of elements for each work-group
 */
public record Local(Type<?> type, long length) {
  /**
   * Checks the length.
   *
   * @throws IllegalArgumentException unless {@code length} is from 1 to {@code Integer.MAX_VALUE}
   */
  public Local {
    if (length < 1 || length > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "The length of a local %s array must be from 1 to %s, but was %s."
              .formatted(type, Integer.MAX_VALUE, length));
    }
  }

  /**
   * Describes an array in local memory.
   *
   * @param type the element type
   * @param length the number of elements for each work-group
   * @return the kernel argument
   * @throws IllegalArgumentException unless {@code length} is from 1 to {@code Integer.MAX_VALUE}
   */
  public static Local of(Type<?> type, long length) {
    return new Local(type, length);
  }

  /** {@return the size for each work-group, in bytes} */
  public long bytes() {
    return length * type.bytes();
  }

  @Override
  public String toString() {
    return "local " + type.codec.formatLabel(length);
  }
}
