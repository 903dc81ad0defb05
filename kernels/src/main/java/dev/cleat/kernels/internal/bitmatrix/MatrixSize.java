package dev.cleat.kernels.internal.bitmatrix;

/** The dimensions of a device or host matrix, with the argument checks that depend only on them. */
public record MatrixSize(long rows, long columns) {
  /** Keeps the number of bits, and so every bit index, within a {@code long}. */
  private static final long MAX_WORD_COUNT = 1L << 56;

  private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

  /**
   * Returns the number of words in a device matrix of this size, including padding.
   *
   * @throws IllegalArgumentException if a dimension is negative, or the matrix is too large
   */
  public long countWords() {
    checkValid();
    return rows * BitLayout.computeStride(columns);
  }

  /** Throws {@link IllegalArgumentException} if no matrix can have this size. */
  public void checkValid() {
    if (rows < 0 || columns < 0) {
      throw new IllegalArgumentException(
          "rows and columns must be non-negative, but were %s x %s.".formatted(rows, columns));
    }
    if (Math.max(1, BitLayout.computeStride(columns)) > MAX_WORD_COUNT / Math.max(1, rows)) {
      throw new IllegalArgumentException(
          "rows x columns must fit in 2^56 words, but was %s x %s.".formatted(rows, columns));
    }
  }

  /** Throws {@link IndexOutOfBoundsException} unless (row, column) is inside the matrix. */
  public void checkPosition(long row, long column) {
    if (row < 0 || row >= rows || column < 0 || column >= columns) {
      throw new IndexOutOfBoundsException(
          "The position (" + row + ", " + column + ") is outside the " + this + ".");
    }
  }

  /** Throws {@link IndexOutOfBoundsException} unless the block is inside the matrix. */
  public void checkBlock(long row, long column, long blockRows, long blockColumns) {
    if ((row | column | blockRows | blockColumns) < 0
        || blockRows > rows - row
        || blockColumns > columns - column) {
      throw new IndexOutOfBoundsException(
          "A %s x %s block at (%s, %s) is outside the %s."
              .formatted(blockRows, blockColumns, row, column, this));
    }
  }

  /** Throws {@link IllegalArgumentException}, naming the parameter, unless the matrix is square. */
  public void checkSquare(String parameterName) {
    if (rows != columns) {
      throw new IllegalArgumentException(parameterName + " must be square, but is a " + this + ".");
    }
  }

  /** Throws {@link IllegalArgumentException} unless the product with {@code right} is defined. */
  public void checkRightOperand(MatrixSize right) {
    if (columns != right.rows) {
      throw new IllegalArgumentException(
          "A %s cannot be multiplied by a %s: right must have %s rows, but has %s."
              .formatted(this, right, columns, right.rows));
    }
  }

  /** Throws {@link IllegalArgumentException} unless a target of this size matches the result. */
  public void checkTarget(long resultRows, long resultColumns) {
    if (rows != resultRows || columns != resultColumns) {
      throw new IllegalArgumentException(
          "target must be %s x %s, like the result, but is a %s."
              .formatted(resultRows, resultColumns, this));
    }
  }

  /**
   * Narrows the length of a host array that is to hold data of this matrix.
   *
   * @throws IllegalStateException if no Java array can be that long
   */
  public int toArrayLength(long length) {
    if (length > MAX_ARRAY_LENGTH) {
      throw new IllegalStateException(
          "The %s needs an array of %s elements, but the maximum is %s. Process it in submatrices."
              .formatted(this, length, MAX_ARRAY_LENGTH));
    }
    return (int) length;
  }

  /** Returns the description for messages, such as {@code 3 x 4 bit matrix}. */
  @Override
  public String toString() {
    return rows + " x " + columns + " bit matrix";
  }
}
