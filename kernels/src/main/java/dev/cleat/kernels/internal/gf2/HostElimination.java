package dev.cleat.kernels.internal.gf2;

import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.HostThreshold;
import java.util.BitSet;

/** Gauss-Jordan elimination on the host, for matrices below the {@link HostThreshold}. */
final class HostElimination {
  private HostElimination() {}

  /**
   * Brings a matrix to reduced row echelon form in place, with pivots only in the columns before
   * {@code pivotColumnLimit}. Returns the pivot columns.
   */
  static BitSet reduceInPlace(DeviceMatrix matrix, int pivotColumnLimit) {
    long[] words = matrix.buffer().read();
    int stride = (int) matrix.stride();
    long[] pivotRow = new long[Math.min(stride, words.length)];
    BitSet pivotColumns = new BitSet();
    // Rows are identified by the offset of their first word.
    int nextPivotOffset = 0;
    for (int column = 0; column < pivotColumnLimit && nextPivotOffset < words.length; column++) {
      int wordIndex = column / Long.SIZE;
      int sourceOffset = nextPivotOffset;
      while (sourceOffset < words.length && (words[sourceOffset + wordIndex] >>> column & 1) == 0) {
        sourceOffset += stride;
      }
      if (sourceOffset < words.length) {
        System.arraycopy(words, sourceOffset, pivotRow, 0, stride);
        System.arraycopy(words, nextPivotOffset, words, sourceOffset, stride);
        for (int rowOffset = 0; rowOffset < words.length; rowOffset += stride) {
          long maskIfSet = -(words[rowOffset + wordIndex] >>> column & 1);
          for (int i = wordIndex; i < stride; i++) {
            words[rowOffset + i] ^= pivotRow[i] & maskIfSet;
          }
        }
        System.arraycopy(pivotRow, 0, words, nextPivotOffset, stride);
        pivotColumns.set(column);
        nextPivotOffset += stride;
      }
    }
    matrix.buffer().write(words);
    return pivotColumns;
  }
}
