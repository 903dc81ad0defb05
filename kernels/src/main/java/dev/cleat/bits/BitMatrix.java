package dev.cleat.bits;

import dev.cleat.Buffer;
import dev.cleat.BufferBacked;
import dev.cleat.CleatException;
import dev.cleat.Context;
import dev.cleat.Resource;
import dev.cleat.kernels.internal.bitmatmul.MatrixProducts;
import dev.cleat.kernels.internal.bitmatrix.BitCounts;
import dev.cleat.kernels.internal.bitmatrix.BitPositions;
import dev.cleat.kernels.internal.bitmatrix.BitwiseOperation;
import dev.cleat.kernels.internal.bitmatrix.BlockCopies;
import dev.cleat.kernels.internal.bitmatrix.ColumnCounts;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.bitmatrix.HostConversions;
import dev.cleat.kernels.internal.bitmatrix.KroneckerProduct;
import dev.cleat.kernels.internal.bitmatrix.MatrixFills;
import dev.cleat.kernels.internal.bitmatrix.MatrixFormatter;
import dev.cleat.kernels.internal.bitmatrix.MatrixTranspose;
import dev.cleat.kernels.internal.bitmatrix.PackedWords;
import dev.cleat.kernels.internal.bitmatrix.RowReduction;
import dev.cleat.kernels.internal.bitmatrix.Semiring;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;

/**
 * A matrix of bits in device memory, of any shape. Rows and columns are indexed from 0.
 *
 * <pre>{@code
 * BitMatrix edges = BitMatrix.fromPositions(cl, 3, 3, 0, 1, 1, 2);
 * long[] twoSteps = edges.product(edges).positions();   // {0, 2}
 * }</pre>
 *
 * <p>An operation returns a new matrix, and does not wait for the device. An overload with a {@code
 * target} overwrites and returns that matrix instead, which may be one of the operands. Threads may
 * share a matrix, but must synchronize changes to it.
 *
 * <p>A long product or power does wait, for all but about its last tenth of a second. Meanwhile it
 * reports its {@link Progress}, and an interrupt ends it with a {@link CancellationException} and
 * leaves its target partly written. On a CPU, all but small products also wait for their left
 * operand, to sample its density.
 *
 * <h2>Exceptions</h2>
 *
 * <p>Besides those that the methods list:
 *
 * <ul>
 *   <li>{@link IllegalArgumentException} if the operands belong to different contexts, or if a new
 *       matrix would have a negative dimension or more than 2<sup>56</sup> words
 *   <li>{@link IllegalStateException} if a matrix is closed, or if a result is too large for a Java
 *       array
 *   <li>{@link CleatException} if the device is out of memory
 * </ul>
 *
 * <h2>Layout</h2>
 *
 * <p>A kernel takes a matrix as a {@code global ulong*}. The bit at (row, column) is bit {@code
 * column % 64} of word {@code row * stride + column / 64}. All bits of a row beyond its last column
 * are zero, and a kernel that writes must keep them zero. {@code #include "dev/cleat/bits/bits.h"}
 * provides functions for this layout.
 */
public final class BitMatrix implements Resource, BufferBacked {
  /** Receives the positions of set bits. */
  @FunctionalInterface
  public interface PositionConsumer {
    /**
     * Receives the position of one set bit.
     *
     * @param row the bit's row
     * @param column the bit's column
     */
    void accept(long row, long column);
  }

  private final DeviceMatrix matrix;

  private BitMatrix(DeviceMatrix matrix) {
    this.matrix = matrix;
  }

  /**
   * {@return a matrix with no set bits}
   *
   * @param context the context that owns the matrix
   * @param rows the number of rows
   * @param columns the number of columns
   */
  public static BitMatrix zeros(Context context, long rows, long columns) {
    return wrap(DeviceMatrix.createZeros(context, rows, columns));
  }

  /**
   * {@return a square matrix in which exactly the diagonal is set}
   *
   * @param context the context that owns the matrix
   * @param size the number of rows and of columns
   */
  public static BitMatrix identity(Context context, long size) {
    return wrap(MatrixFills.createIdentity(context, size));
  }

  /**
   * {@return a matrix in which exactly the given positions are set}
   *
   * @param context the context that owns the matrix
   * @param rows the number of rows
   * @param columns the number of columns
   * @param pairs the positions as {@code row, column, row, column…}, which may repeat
   * @throws IllegalArgumentException if {@code pairs} has an odd length
   * @throws IndexOutOfBoundsException if a position is outside the matrix
   */
  public static BitMatrix fromPositions(Context context, long rows, long columns, long... pairs) {
    return create(
        context,
        rows,
        columns,
        result -> {
          result.clear();
          BitPositions.setBits(result, pairs);
        });
  }

  /**
   * {@return a matrix of independent random bits} The same arguments give the same matrix on every
   * device.
   *
   * @param context the context that owns the matrix
   * @param rows the number of rows
   * @param columns the number of columns
   * @param density the probability that a bit is set
   * @param seed the seed of the random generator
   * @throws IllegalArgumentException if {@code density} is not from 0 to 1
   */
  public static BitMatrix random(
      Context context, long rows, long columns, double density, long seed) {
    return create(
        context, rows, columns, result -> MatrixFills.fillRandom(result, 0, 0, density, seed));
  }

  /**
   * {@return a matrix with one row for each {@link BitSet}}
   *
   * @param context the context that owns the matrix
   * @param columns the number of columns
   * @param rows for each row, the columns of its set bits
   * @throws IndexOutOfBoundsException if a row has a set bit at or beyond {@code columns}
   */
  public static BitMatrix fromBitSets(Context context, long columns, List<BitSet> rows) {
    return create(
        context, rows.size(), columns, result -> HostConversions.uploadBitSets(result, rows));
  }

  /**
   * {@return a matrix whose bit at (i, j) is {@code rows[i][j]}}
   *
   * @param context the context that owns the matrix
   * @param rows the bits, row by row
   * @throws IllegalArgumentException if the rows differ in length
   */
  public static BitMatrix fromBooleans(Context context, boolean[][] rows) {
    int columns = rows.length == 0 ? 0 : rows[0].length;
    return create(
        context, rows.length, columns, result -> HostConversions.uploadBooleans(result, rows));
  }

  /**
   * {@return a matrix from the row-major layout of the M4RI library} Each row has {@code
   * ceil(columns / 64)} words, lowest bit first. Bits beyond the last column are ignored.
   *
   * @param context the context that owns the matrix
   * @param rows the number of rows
   * @param columns the number of columns
   * @param words the words of all rows
   * @throws IllegalArgumentException unless {@code words.length} is {@code rows * ceil(columns /
   *     64)}
   */
  public static BitMatrix fromRowWords(Context context, long rows, long columns, long[] words) {
    return create(context, rows, columns, result -> PackedWords.uploadRowMajor(result, words));
  }

  /**
   * {@return a matrix from the column-major layout of the clm4rm library} The bit at (row, column)
   * is bit {@code column % 32} of {@code words[column / 32 * rows + row]}. Bits beyond the last
   * column are ignored.
   *
   * @param context the context that owns the matrix
   * @param rows the number of rows
   * @param columns the number of columns
   * @param words the words of all rows
   * @throws IllegalArgumentException unless {@code words.length} is {@code rows * ceil(columns /
   *     32)}
   */
  public static BitMatrix fromColumnWords(Context context, long rows, long columns, int[] words) {
    return create(context, rows, columns, result -> PackedWords.uploadColumnMajor(result, words));
  }

  /** {@return the context that owns this matrix} */
  public Context context() {
    return matrix.getContext();
  }

  /** {@return the number of rows} */
  public long rows() {
    return matrix.rows();
  }

  /** {@return the number of columns} */
  public long columns() {
    return matrix.columns();
  }

  /**
   * {@return the distance between the starts of two rows, in 64-bit words} It is {@code
   * ceil(columns / 64)}, rounded up to a multiple of 2 if that exceeds 1, and to a multiple of 8 if
   * it exceeds 32.
   */
  public long stride() {
    return matrix.stride();
  }

  /** {@return the buffer with this matrix's {@code rows * stride} words, which is not a copy} */
  @Override
  public Buffer<long[]> buffer() {
    return matrix.buffer();
  }

  /**
   * {@return whether one bit is set} Each call is a transfer, so convert the matrix to read many.
   *
   * @param row the bit's row
   * @param column the bit's column
   * @throws IndexOutOfBoundsException if the position is outside this matrix
   */
  public boolean get(long row, long column) {
    return BitPositions.getBit(matrix, row, column);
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
  public BitMatrix set(long row, long column, boolean value) {
    BitPositions.setBit(matrix, row, column, value);
    return this;
  }

  /**
   * Sets the bits at the given positions. If one position is invalid, no bit changes.
   *
   * @param pairs the positions as {@code row, column, row, column…}, which may repeat
   * @return this matrix
   * @throws IllegalArgumentException if {@code pairs} has an odd length
   * @throws IndexOutOfBoundsException if a position is outside this matrix
   */
  public BitMatrix setPositions(long... pairs) {
    BitPositions.setBits(matrix, pairs);
    return this;
  }

  /**
   * Clears all bits.
   *
   * @return this matrix
   */
  public BitMatrix clear() {
    matrix.clear();
    return this;
  }

  /** {@return the positions of the set bits as {@code row, column, row, column…}, in row order} */
  public long[] positions() {
    return BitPositions.downloadPositions(matrix);
  }

  /**
   * Visits the set bits in row order. The host memory that it uses is bounded.
   *
   * @param action receives each position
   */
  public void forEachPosition(PositionConsumer action) {
    BitPositions.visitSetBits(matrix, action::accept);
  }

  /** {@return for each row, the columns of its set bits} */
  public List<BitSet> toBitSets() {
    return HostConversions.downloadBitSets(matrix);
  }

  /** {@return the bits, indexed by row and then by column} */
  public boolean[][] toBooleans() {
    return HostConversions.downloadBooleans(matrix);
  }

  /** {@return the words in the layout of {@link #fromRowWords}} */
  public long[] toRowWords() {
    return PackedWords.downloadRowMajor(matrix);
  }

  /** {@return the words in the layout of {@link #fromColumnWords}} */
  public int[] toColumnWords() {
    return PackedWords.downloadColumnMajor(matrix);
  }

  /** {@return the number of set bits} */
  public long cardinality() {
    return BitCounts.countSetBits(matrix);
  }

  /** {@return the number of set bits in each row} */
  public long[] rowCounts() {
    return RowReduction.countPerRow(matrix);
  }

  /** {@return the number of set bits in each column} */
  public long[] columnCounts() {
    return ColumnCounts.countPerColumn(matrix);
  }

  /** {@return the lowest {@code i} for which the bit at (i, i) is set, if there is one} */
  public OptionalLong firstOnDiagonal() {
    return BitCounts.findFirstOnDiagonal(matrix);
  }

  /**
   * {@return whether both matrices have the same shape and bits} In contrast, {@link #equals}
   * compares identity, as for buffers.
   *
   * @param other the matrix to compare with
   */
  public boolean contentEquals(BitMatrix other) {
    return BitCounts.haveEqualContent(matrix, other.matrix);
  }

  /**
   * {@return the elementwise AND}
   *
   * @param other the second operand
   * @throws IllegalArgumentException if the shapes differ
   */
  public BitMatrix and(BitMatrix other) {
    return wrap(BitwiseOperation.AND.apply(matrix, other.matrix));
  }

  /**
   * Writes {@link #and(BitMatrix)} to a target.
   *
   * @param other the second operand
   * @param target the matrix to overwrite
   * @return {@code target}
   * @throws IllegalArgumentException if the three shapes are not equal
   */
  public BitMatrix and(BitMatrix other, BitMatrix target) {
    BitwiseOperation.AND.apply(matrix, other.matrix, target.matrix);
    return target;
  }

  /**
   * {@return the elementwise OR}
   *
   * @param other the second operand
   * @throws IllegalArgumentException if the shapes differ
   */
  public BitMatrix or(BitMatrix other) {
    return wrap(BitwiseOperation.OR.apply(matrix, other.matrix));
  }

  /**
   * Writes {@link #or(BitMatrix)} to a target.
   *
   * @param other the second operand
   * @param target the matrix to overwrite
   * @return {@code target}
   * @throws IllegalArgumentException if the three shapes are not equal
   */
  public BitMatrix or(BitMatrix other, BitMatrix target) {
    BitwiseOperation.OR.apply(matrix, other.matrix, target.matrix);
    return target;
  }

  /**
   * {@return the elementwise XOR, which is the sum over GF(2)}
   *
   * @param other the second operand
   * @throws IllegalArgumentException if the shapes differ
   */
  public BitMatrix xor(BitMatrix other) {
    return wrap(BitwiseOperation.XOR.apply(matrix, other.matrix));
  }

  /**
   * Writes {@link #xor(BitMatrix)} to a target.
   *
   * @param other the second operand
   * @param target the matrix to overwrite
   * @return {@code target}
   * @throws IllegalArgumentException if the three shapes are not equal
   */
  public BitMatrix xor(BitMatrix other, BitMatrix target) {
    BitwiseOperation.XOR.apply(matrix, other.matrix, target.matrix);
    return target;
  }

  /**
   * {@return the bits that are set in this matrix and clear in the other}
   *
   * @param other the second operand
   * @throws IllegalArgumentException if the shapes differ
   */
  public BitMatrix andNot(BitMatrix other) {
    return wrap(BitwiseOperation.AND_NOT.apply(matrix, other.matrix));
  }

  /**
   * Writes {@link #andNot(BitMatrix)} to a target.
   *
   * @param other the second operand
   * @param target the matrix to overwrite
   * @return {@code target}
   * @throws IllegalArgumentException if the three shapes are not equal
   */
  public BitMatrix andNot(BitMatrix other, BitMatrix target) {
    BitwiseOperation.AND_NOT.apply(matrix, other.matrix, target.matrix);
    return target;
  }

  /** {@return the elementwise complement} */
  public BitMatrix not() {
    return wrap(matrix.createSameSize(result -> BitwiseOperation.complement(matrix, result)));
  }

  /**
   * Writes {@link #not()} to a target.
   *
   * @param target the matrix to overwrite
   * @return {@code target}
   * @throws IllegalArgumentException if the shapes differ
   */
  public BitMatrix not(BitMatrix target) {
    BitwiseOperation.complement(matrix, target.matrix);
    return target;
  }

  /** {@return a new matrix with the same bits} */
  public BitMatrix copy() {
    return wrap(matrix.copy());
  }

  /**
   * Overwrites a block of a target with this matrix.
   *
   * @param target the matrix to write to
   * @param row the block's first row in the target
   * @param column the block's first column in the target
   * @return {@code target}
   * @throws IndexOutOfBoundsException if the block is not inside the target
   */
  public BitMatrix copyTo(BitMatrix target, long row, long column) {
    BlockCopies.copyInto(matrix, target.matrix, row, column);
    return target;
  }

  /**
   * {@return a copy of a block of this matrix}
   *
   * @param row the block's first row
   * @param column the block's first column
   * @param rows the block's number of rows
   * @param columns the block's number of columns
   * @throws IndexOutOfBoundsException if the block is not inside this matrix
   */
  public BitMatrix submatrix(long row, long column, long rows, long columns) {
    return wrap(BlockCopies.extractBlock(matrix, row, column, rows, columns));
  }

  /**
   * {@return the horizontal concatenation of this matrix and another}
   *
   * @param right the columns to append
   * @throws IllegalArgumentException if the numbers of rows differ
   */
  public BitMatrix concat(BitMatrix right) {
    return wrap(BlockCopies.concatenateColumns(matrix, right.matrix));
  }

  /**
   * {@return the vertical concatenation of this matrix and another}
   *
   * @param below the rows to append
   * @throws IllegalArgumentException if the numbers of columns differ
   */
  public BitMatrix stack(BitMatrix below) {
    return wrap(BlockCopies.concatenateRows(matrix, below.matrix));
  }

  /** {@return the transpose} */
  public BitMatrix transpose() {
    return create(
        context(), columns(), rows(), result -> MatrixTranspose.transpose(matrix, result));
  }

  /**
   * Writes {@link #transpose()} to a target.
   *
   * @param target the matrix to overwrite
   * @return {@code target}
   * @throws IllegalArgumentException if the target does not have the transposed shape
   */
  public BitMatrix transpose(BitMatrix target) {
    MatrixTranspose.transpose(matrix, target.matrix);
    return target;
  }

  /**
   * {@return the Kronecker product} Each set bit of this matrix becomes a copy of {@code other},
   * and each clear bit a block of zeros.
   *
   * @param other the right operand
   * @throws IllegalArgumentException if the result would have 2<sup>62</sup> or more rows or
   *     columns
   */
  public BitMatrix kronecker(BitMatrix other) {
    return wrap(KroneckerProduct.compute(matrix, other.matrix));
  }

  /**
   * {@return the Boolean product} Its bit at (i, j) is set if, for some k, this matrix has (i, k)
   * set and {@code right} has (k, j) set.
   *
   * @param right the right operand
   * @throws IllegalArgumentException unless {@code right.rows()} equals {@code columns()}
   */
  public BitMatrix product(BitMatrix right) {
    return wrap(MatrixProducts.multiply(Semiring.BOOLEAN, matrix, right.matrix));
  }

  /**
   * Writes {@link #product(BitMatrix)} to a target.
   *
   * @param right the right operand
   * @param target the matrix to overwrite
   * @return {@code target}
   * @throws IllegalArgumentException unless {@code right.rows()} equals {@code columns()}, and the
   *     target has the product's shape
   */
  public BitMatrix product(BitMatrix right, BitMatrix target) {
    MatrixProducts.multiplyInto(Semiring.BOOLEAN, matrix, right.matrix, target.matrix, false);
    return target;
  }

  /**
   * Adds the Boolean product of two matrices to this matrix, with OR.
   *
   * @param left the left operand
   * @param right the right operand
   * @return this matrix
   * @throws IllegalArgumentException unless {@code right.rows()} equals {@code left.columns()}, and
   *     this matrix has the product's shape
   */
  public BitMatrix addProduct(BitMatrix left, BitMatrix right) {
    MatrixProducts.multiplyInto(Semiring.BOOLEAN, left.matrix, right.matrix, matrix, true);
    return this;
  }

  /**
   * {@return the Boolean product with a column vector} It contains the rows that have at least one
   * set bit in the vector's columns.
   *
   * @param vector the indices of the vector's set bits
   * @throws IndexOutOfBoundsException if {@code vector} has a set bit at or beyond {@code
   *     columns()}
   */
  public BitSet times(BitSet vector) {
    return RowReduction.multiplyVector(Semiring.BOOLEAN, matrix, vector);
  }

  /**
   * {@return a Boolean power of this matrix} For an adjacency matrix, it connects the ends of the
   * walks of exactly {@code exponent} edges.
   *
   * @param exponent the number of factors. 0 gives the identity.
   * @throws IllegalArgumentException if this matrix is not square, or {@code exponent} is negative
   */
  public BitMatrix power(long exponent) {
    return wrap(MatrixProducts.computePower(Semiring.BOOLEAN, matrix, exponent));
  }

  /**
   * {@return the GF(2) product} It multiplies with AND, and adds with XOR.
   *
   * @param right the right operand
   * @throws IllegalArgumentException unless {@code right.rows()} equals {@code columns()}
   */
  public BitMatrix gf2Product(BitMatrix right) {
    return wrap(MatrixProducts.multiply(Semiring.GF2, matrix, right.matrix));
  }

  /**
   * Writes {@link #gf2Product(BitMatrix)} to a target.
   *
   * @param right the right operand
   * @param target the matrix to overwrite
   * @return {@code target}
   * @throws IllegalArgumentException unless {@code right.rows()} equals {@code columns()}, and the
   *     target has the product's shape
   */
  public BitMatrix gf2Product(BitMatrix right, BitMatrix target) {
    MatrixProducts.multiplyInto(Semiring.GF2, matrix, right.matrix, target.matrix, false);
    return target;
  }

  /**
   * Adds the GF(2) product of two matrices to this matrix, with XOR.
   *
   * @param left the left operand
   * @param right the right operand
   * @return this matrix
   * @throws IllegalArgumentException unless {@code right.rows()} equals {@code left.columns()}, and
   *     this matrix has the product's shape
   */
  public BitMatrix addGf2Product(BitMatrix left, BitMatrix right) {
    MatrixProducts.multiplyInto(Semiring.GF2, left.matrix, right.matrix, matrix, true);
    return this;
  }

  /**
   * {@return the GF(2) product with a column vector} It contains the rows that have an odd number
   * of set bits in the vector's columns.
   *
   * @param vector the indices of the vector's set bits
   * @throws IndexOutOfBoundsException if {@code vector} has a set bit at or beyond {@code
   *     columns()}
   */
  public BitSet gf2Times(BitSet vector) {
    return RowReduction.multiplyVector(Semiring.GF2, matrix, vector);
  }

  /**
   * {@return a GF(2) power of this matrix}
   *
   * @param exponent the number of factors. 0 gives the identity.
   * @throws IllegalArgumentException if this matrix is not square, or {@code exponent} is negative
   */
  public BitMatrix gf2Power(long exponent) {
    return wrap(MatrixProducts.computePower(Semiring.GF2, matrix, exponent));
  }

  @Override
  public boolean isClosed() {
    return matrix.buffer().isClosed();
  }

  @Override
  public void close() {
    matrix.close();
  }

  /** {@return the shape and the bits of the top left corner} Only that corner is downloaded. */
  @Override
  public String toString() {
    return MatrixFormatter.format(matrix);
  }

  /** Returns the public matrix that takes ownership of an internal one. */
  static BitMatrix wrap(DeviceMatrix matrix) {
    return new BitMatrix(matrix);
  }

  /** Returns the internal matrix, which shares this one's buffer. */
  DeviceMatrix unwrap() {
    return matrix;
  }

  private static BitMatrix create(
      Context context, long rows, long columns, Consumer<DeviceMatrix> initializer) {
    return wrap(DeviceMatrix.create(context, rows, columns, initializer));
  }
}
