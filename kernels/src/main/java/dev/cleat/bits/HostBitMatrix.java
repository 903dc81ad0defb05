package dev.cleat.bits;

import dev.cleat.Context;
import dev.cleat.kernels.internal.bitmatrix.MatrixSize;
import dev.cleat.kernels.internal.bitmatrix.Semiring;
import dev.cleat.kernels.internal.outofcore.StreamedProduct;
import dev.cleat.kernels.internal.outofcore.StripMatrix;
import dev.cleat.kernels.internal.outofcore.StripMatrixFiles;
import dev.cleat.kernels.internal.outofcore.StripMatrixOperations;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A matrix of bits on the Java heap or in a memory-mapped file, which may exceed any device's
 * memory. Its products stream through a device in tiles, within the memory that the context's
 * {@linkplain dev.cleat.MemoryUse#limit(long) limit} leaves free.
 *
 * <pre>{@code
 * HostBitMatrix a = HostBitMatrix.zeros(131_072, 131_072).randomize(cl, 0.5, 1);
 * BitMatrix corner = a.gf2Product(cl, a).submatrix(cl, 0, 0, 1000, 1000);
 * }</pre>
 *
 * <p>It belongs to no context, and {@linkplain #close closing} it is optional. The general
 * exceptions of {@link BitMatrix} apply. A product waits for its result and reports its {@link
 * Progress}, and an interrupt leaves its target partly written. Threads may share a matrix, but
 * must synchronize changes to it.
 */
public final class HostBitMatrix implements AutoCloseable {
  private final StripMatrix matrix;
  private final @Nullable Path file;

  /** Equal for two matrices that share their storage, such as two mappings of one file. */
  private final Object storageKey;

  HostBitMatrix(StripMatrix matrix, @Nullable Path file) {
    this.matrix = matrix;
    this.file = file;
    this.storageKey = file == null ? matrix : StripMatrixFiles.readFileKey(file);
  }

  /**
   * {@return a matrix with no set bits, on the Java heap}
   *
   * @param rows the number of rows
   * @param columns the number of columns
   * @throws IllegalArgumentException if the matrix is larger than the maximum heap size
   */
  public static HostBitMatrix zeros(long rows, long columns) {
    return new HostBitMatrix(StripMatrix.allocateOnHeap(new MatrixSize(rows, columns)), null);
  }

  /**
   * {@return a copy of a device matrix, on the Java heap}
   *
   * @param matrix the matrix to download
   * @throws IllegalArgumentException if the matrix is larger than the maximum heap size
   */
  public static HostBitMatrix copyOf(BitMatrix matrix) {
    return zeros(matrix.rows(), matrix.columns()).write(matrix, 0, 0);
  }

  /**
   * {@return a matrix with no set bits, in a new file} All changes are written to that file.
   *
   * @param file the file to create
   * @param rows the number of rows
   * @param columns the number of columns
   * @throws IllegalArgumentException if the disk has too little free space
   * @throws UncheckedIOException if the file exists, or cannot be created
   */
  public static HostBitMatrix create(Path file, long rows, long columns) {
    return new HostBitMatrix(
        StripMatrixFiles.createFile(file, new MatrixSize(rows, columns)), file);
  }

  /**
   * {@return the matrix in an existing file} All changes are written to that file.
   *
   * @param file a file from {@link #create}
   * @throws IllegalArgumentException if the file has another format, or the wrong size
   * @throws UncheckedIOException if the file cannot be opened for reading and writing
   */
  public static HostBitMatrix open(Path file) {
    return new HostBitMatrix(StripMatrixFiles.openFile(file), file);
  }

  /** {@return the number of rows} */
  public long rows() {
    return matrix.getSize().rows();
  }

  /** {@return the number of columns} */
  public long columns() {
    return matrix.getSize().columns();
  }

  /**
   * {@return whether one bit is set}
   *
   * @param row the bit's row
   * @param column the bit's column
   * @throws IndexOutOfBoundsException if the position is outside this matrix
   */
  public boolean get(long row, long column) {
    matrix.getSize().checkPosition(row, column);
    return matrix.getBits(row, column, 1) != 0;
  }

  /**
   * Sets or clears one bit.
   *
   * @param row the bit's row
   * @param column the bit's column
   * @param value the bit's new value
   * @return this matrix
   * @throws IndexOutOfBoundsException if the position is outside this matrix
   */
  public HostBitMatrix set(long row, long column, boolean value) {
    matrix.getSize().checkPosition(row, column);
    matrix.setBits(row, column, 1, value ? 1 : 0);
    return this;
  }

  /**
   * {@return the columns of the set bits in a row}
   *
   * @param row the row's index
   * @throws IndexOutOfBoundsException if the row is outside this matrix
   * @throws IllegalStateException if this matrix has 2<sup>31</sup> or more columns
   */
  public BitSet row(long row) {
    return StripMatrixOperations.readRow(matrix, row);
  }

  /**
   * Overwrites a row.
   *
   * @param row the row's index
   * @param setColumns the columns to set. All others are cleared.
   * @return this matrix
   * @throws IndexOutOfBoundsException if the row or a column is outside this matrix
   * @throws IllegalStateException if this matrix has 2<sup>31</sup> or more columns
   */
  public HostBitMatrix setRow(long row, BitSet setColumns) {
    StripMatrixOperations.writeRow(matrix, row, setColumns);
    return this;
  }

  /**
   * {@return a device copy of a block of this matrix}
   *
   * @param context the context that owns the copy
   * @param row the block's first row
   * @param column the block's first column
   * @param rows the block's number of rows
   * @param columns the block's number of columns
   * @throws IndexOutOfBoundsException if the block is not inside this matrix
   */
  public BitMatrix submatrix(Context context, long row, long column, long rows, long columns) {
    return BitMatrix.wrap(
        StripMatrixOperations.uploadBlock(context, matrix, row, column, rows, columns));
  }

  /**
   * Overwrites a block of this matrix with a device matrix.
   *
   * @param block the matrix to download
   * @param row the block's first row in this matrix
   * @param column the block's first column in this matrix
   * @return this matrix
   * @throws IndexOutOfBoundsException if the block is not inside this matrix
   */
  public HostBitMatrix write(BitMatrix block, long row, long column) {
    StripMatrixOperations.downloadBlock(block.unwrap(), matrix, row, column);
    return this;
  }

  /**
   * Overwrites all bits with those that {@link BitMatrix#random} gives for the same arguments.
   *
   * @param context the context whose device generates the bits
   * @param density the probability that a bit is set
   * @param seed the seed of the random generator
   * @return this matrix
   * @throws IllegalArgumentException if {@code density} is not from 0 to 1
   */
  public HostBitMatrix randomize(Context context, double density, long seed) {
    StripMatrixOperations.fillRandom(context, matrix, density, seed);
    return this;
  }

  /**
   * {@return whether both matrices have the same shape and bits} In contrast, {@link #equals}
   * compares identity.
   *
   * @param other the matrix to compare with
   */
  public boolean contentEquals(HostBitMatrix other) {
    return StripMatrixOperations.haveEqualContent(matrix, other.matrix);
  }

  /**
   * {@return the Boolean product, on the Java heap}
   *
   * @param context the context whose device computes the product
   * @param right the right operand
   * @throws IllegalArgumentException unless {@code right.rows()} equals {@code columns()}, and the
   *     product fits in the maximum heap size
   */
  public HostBitMatrix product(Context context, HostBitMatrix right) {
    return product(context, right, allocateProduct(right));
  }

  /**
   * Writes the Boolean product to a target.
   *
   * @param context the context whose device computes the product
   * @param right the right operand
   * @param target the matrix to overwrite
   * @return {@code target}
   * @throws IllegalArgumentException unless {@code right.rows()} equals {@code columns()}, and the
   *     target has the product's shape and shares its storage with neither operand
   */
  public HostBitMatrix product(Context context, HostBitMatrix right, HostBitMatrix target) {
    return multiplyInto(context, Semiring.BOOLEAN, right, target);
  }

  /**
   * {@return the GF(2) product, on the Java heap}
   *
   * @param context the context whose device computes the product
   * @param right the right operand
   * @throws IllegalArgumentException unless {@code right.rows()} equals {@code columns()}, and the
   *     product fits in the maximum heap size
   */
  public HostBitMatrix gf2Product(Context context, HostBitMatrix right) {
    return gf2Product(context, right, allocateProduct(right));
  }

  /**
   * Writes the GF(2) product to a target.
   *
   * @param context the context whose device computes the product
   * @param right the right operand
   * @param target the matrix to overwrite
   * @return {@code target}
   * @throws IllegalArgumentException unless {@code right.rows()} equals {@code columns()}, and the
   *     target has the product's shape and shares its storage with neither operand
   */
  public HostBitMatrix gf2Product(Context context, HostBitMatrix right, HostBitMatrix target) {
    return multiplyInto(context, Semiring.GF2, right, target);
  }

  /** {@return the bytes that have been transferred between this object and any device} */
  public long transferredBytes() {
    return matrix.getTransferredBytes();
  }

  /**
   * Releases the memory now, instead of when this matrix becomes unreachable. Windows can delete or
   * replace its file only after that. Later access to its bits throws {@link
   * IllegalStateException}. Closing again has no effect.
   */
  @Override
  public void close() {
    matrix.close();
  }

  @Override
  public String toString() {
    return matrix.getSize() + (file == null ? " on the host" : " in " + file);
  }

  private HostBitMatrix allocateProduct(HostBitMatrix right) {
    matrix.getSize().checkRightOperand(right.matrix.getSize());
    return zeros(rows(), right.columns());
  }

  private HostBitMatrix multiplyInto(
      Context context, Semiring semiring, HostBitMatrix right, HostBitMatrix target) {
    matrix.getSize().checkRightOperand(right.matrix.getSize());
    target.matrix.getSize().checkTarget(rows(), right.columns());
    if (target.storageKey.equals(storageKey) || target.storageKey.equals(right.storageKey)) {
      throw new IllegalArgumentException(
          "target must not be an operand of a streamed product, but is the operand %s."
              .formatted(target));
    }
    StreamedProduct.multiplyInto(context, semiring, matrix, right.matrix, target.matrix);
    return target;
  }
}
