package dev.cleat.internal.ir;

/**
 * An array in device memory. One with a fixed length needs no declaration: it exists throughout the
 * function that uses it, and its initial contents are undefined.
 *
 * @param id the ID within the function
 * @param space the address space
 * @param layout the layout of an element
 * @param length the element count, or {@link #DYNAMIC_LENGTH} for a parameter
 */
public record Array(int id, Space space, ElementLayout layout, int length)
    implements Parameter, Operand {
  /** The length of an array parameter, which {@link Expression.ArrayLength} gives at run time. */
  public static final int DYNAMIC_LENGTH = -1;

  /**
   * The total size of the private arrays that a front end lets one work-item create. It bounds the
   * stack of a CPU device, which holds the arrays of a whole work-group.
   */
  public static final int MAX_PRIVATE_BYTES = 16 * 1024;

  /** The address space of an array. */
  public enum Space {
    GLOBAL,
    LOCAL,
    PRIVATE
  }

  public Array {
    if (length < DYNAMIC_LENGTH || (space == Space.GLOBAL && length != DYNAMIC_LENGTH)) {
      throw new IllegalArgumentException(
          "A " + space + " array cannot have the fixed length " + length + ".");
    }
  }

  public boolean isParameter() {
    return length == DYNAMIC_LENGTH;
  }
}
