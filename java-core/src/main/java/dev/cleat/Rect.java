package dev.cleat;

/**
 * A rectangle of elements in a buffer that holds a row-major matrix.
 *
 * @param x the first column
 * @param y the first row
 * @param width the number of columns
 * @param height the number of rows
 * @param rowLength the number of elements in a whole row of the matrix
 */
public record Rect(long x, long y, long width, long height, long rowLength) {
  /**
   * Checks the components.
   *
   * @throws IllegalArgumentException if one is negative, {@code rowLength} is 0, or {@code x +
   *     width} exceeds {@code rowLength}
   */
  public Rect {
    if ((x | y | width | height) < 0 || rowLength < 1 || width > rowLength - x) {
      throw new IllegalArgumentException(
          ("A rectangle must be non-negative and fit in a positive rowLength, but was %s x %s at"
                  + " (%s, %s) with rowLength %s.")
              .formatted(width, height, x, y, rowLength));
    }
  }
}
