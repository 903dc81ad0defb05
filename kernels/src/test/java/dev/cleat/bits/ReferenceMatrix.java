package dev.cleat.bits;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.Context;
import dev.cleat.kernels.internal.bitmatrix.Semiring;
import java.nio.LongBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * The reference implementation for tests: an unoptimized bit matrix on the host.
 *
 * @param rowBits for each row, the columns of its set bits
 */
public record ReferenceMatrix(int rows, int columns, List<BitSet> rowBits) {
  /** Defines the bit at each position. */
  public interface BitFunction {
    boolean getBit(int row, int column);
  }

  public static ReferenceMatrix of(int rows, int columns, BitFunction function) {
    List<BitSet> rowBits = IntStream.range(0, rows).mapToObj(_ -> new BitSet()).toList();
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < columns; column++) {
        rowBits.get(row).set(column, function.getBit(row, column));
      }
    }
    return new ReferenceMatrix(rows, columns, rowBits);
  }

  public static ReferenceMatrix ofRandom(
      SplittableRandom random, int rows, int columns, double density) {
    return of(rows, columns, (_, _) -> random.nextDouble() < density);
  }

  public boolean getBit(int row, int column) {
    return rowBits.get(row).get(column);
  }

  public ReferenceMatrix transpose() {
    return of(columns, rows, (row, column) -> getBit(column, row));
  }

  public ReferenceMatrix getBlock(int firstRow, int firstColumn, int blockRows, int blockColumns) {
    return of(
        blockRows, blockColumns, (row, column) -> getBit(firstRow + row, firstColumn + column));
  }

  /** Returns a copy in which the block at (firstRow, firstColumn) is overwritten. */
  public ReferenceMatrix withBlock(ReferenceMatrix block, int firstRow, int firstColumn) {
    return of(
        rows,
        columns,
        (row, column) ->
            block.containsPosition(row - firstRow, column - firstColumn)
                ? block.getBit(row - firstRow, column - firstColumn)
                : getBit(row, column));
  }

  public ReferenceMatrix add(Semiring semiring, ReferenceMatrix other) {
    return of(
        rows,
        columns,
        (row, column) ->
            semiring == Semiring.GF2
                ? getBit(row, column) ^ other.getBit(row, column)
                : getBit(row, column) || other.getBit(row, column));
  }

  /**
   * Each row of the product is the sum of the rows of {@code right} that this one's row selects.
   */
  public ReferenceMatrix multiply(Semiring semiring, ReferenceMatrix right) {
    return new ReferenceMatrix(
        rows, right.columns, rowBits.stream().map(row -> right.sumRows(semiring, row)).toList());
  }

  public BitMatrix upload(Context context) {
    return BitMatrix.fromBitSets(context, columns, rowBits);
  }

  /** Asserts that the shape and every word of {@code actual} match, including the padding. */
  public void assertMatches(BitMatrix actual, String description) {
    assertThat(List.of(actual.rows(), actual.columns()))
        .as(description)
        .containsExactly((long) rows, (long) columns);
    int stride = (int) actual.stride();
    long[] words = actual.buffer().read();
    for (int row = 0; row < rows; row++) {
      BitSet difference = BitSet.valueOf(LongBuffer.wrap(words, row * stride, stride));
      difference.xor(rowBits.get(row));
      assertThat(difference.nextSetBit(0))
          .as("%s: the first wrong column in row %s of the %s", description, row, actual.unwrap())
          .isEqualTo(-1);
    }
  }

  private boolean containsPosition(int row, int column) {
    return row >= 0 && row < rows && column >= 0 && column < columns;
  }

  private BitSet sumRows(Semiring semiring, BitSet selectedRows) {
    BitSet sum = new BitSet();
    selectedRows.stream()
        .mapToObj(rowBits::get)
        .forEach(semiring == Semiring.GF2 ? sum::xor : sum::or);
    return sum;
  }
}
