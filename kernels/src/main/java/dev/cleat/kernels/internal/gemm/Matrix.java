package dev.cleat.kernels.internal.gemm;

import dev.cleat.Buffer;

/**
 * The location of one matrix, in elements. The offset counts from the start of the buffer's whole
 * allocation, so that a slice needs no kernel variant and the offset shows its alignment.
 */
record Matrix(Buffer<?> buffer, long offset, long rowStride, long columnStride) {
  Matrix transpose() {
    return new Matrix(buffer, offset, columnStride, rowStride);
  }

  Matrix shiftOffset(long elementCount) {
    return new Matrix(buffer, offset + elementCount, rowStride, columnStride);
  }

  /** Whether the elements of a row are closer to each other than those of a column. */
  boolean isRowMajor() {
    return columnStride != 0 && (rowStride == 0 || Math.abs(columnStride) <= Math.abs(rowStride));
  }
}
