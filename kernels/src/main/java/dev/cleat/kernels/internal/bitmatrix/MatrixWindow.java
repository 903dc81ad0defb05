package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.Buffer;
import dev.cleat.Context;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * A view of a rectangular block of a matrix, starting at a word boundary. The last word of each row
 * may contain bits that are outside the window. Products ignore those in an operand, and preserve
 * them in a result.
 *
 * @param offset the index in {@code buffer} of the window's first word
 * @param stride the distance between rows, in words
 */
public record MatrixWindow(
    Buffer<long[]> buffer, long offset, long stride, long rows, long columns) {
  /** Returns a window on the whole matrix. */
  public static MatrixWindow of(DeviceMatrix matrix) {
    return new MatrixWindow(matrix.buffer(), 0, matrix.stride(), matrix.rows(), matrix.columns());
  }

  /** Returns the kernel arguments, with each window replaced by its buffer, offset and stride. */
  public static Object[] expandArguments(Object... arguments) {
    List<Object> expanded = new ArrayList<>(3 * arguments.length);
    for (Object argument : arguments) {
      if (argument instanceof MatrixWindow window) {
        Collections.addAll(expanded, window.buffer, window.offset, window.stride);
      } else {
        expanded.add(argument);
      }
    }
    return expanded.toArray();
  }

  /** Returns the window on the block at (row, column). {@code column} must be a multiple of 64. */
  public MatrixWindow getBlock(long row, long column, long blockRows, long blockColumns) {
    if ((row | column | blockRows | blockColumns) < 0
        || column % Long.SIZE != 0
        || blockRows > rows - row
        || blockColumns > columns - column) {
      throw new IndexOutOfBoundsException(
          "A block must be word-aligned and inside the %s x %s window, but was %s x %s at (%s, %s)."
              .formatted(rows, columns, blockRows, blockColumns, row, column));
    }
    return new MatrixWindow(
        buffer, offset + row * stride + column / Long.SIZE, stride, blockRows, blockColumns);
  }

  /** Returns the number of words that hold one row, without padding. */
  public long countRowWords() {
    return BitLayout.countWords(columns);
  }

  public Context getContext() {
    return buffer.context();
  }
}
