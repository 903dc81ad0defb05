package dev.cleat.kernels.internal.bitmatrix;

import static dev.cleat.bits.MatrixAccess.unwrap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.bits.BitMatrix;
import dev.cleat.bits.MatrixTestBase;
import dev.cleat.bits.ReferenceMatrix;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests the linear-time operations against the reference, with the CPU and the GPU variants. */
class MatrixOperationsTest {
  private static final int[][] SMALL_SHAPES = {
    {0, 0}, {0, 5}, {5, 0}, {1, 1}, {9, 64}, {67, 131}, {3, 2500}
  };

  private static final int[][] BOUNDARY_SHAPES = {
    {1, 9000},
    {9001, 1},
    {63, 65},
    {64, 128},
    {129, 127},
    {511, 513},
    {512, 512},
    {5, 2049},
    {1025, 1023},
    {2113, 70},
    {4700, 600}
  };

  @Nested
  @Tag("small")
  class SmallShapesWithCpuVariants extends Cases {
    SmallShapesWithCpuVariants() {
      super(true, SMALL_SHAPES);
    }
  }

  @Nested
  @Tag("small")
  class SmallShapesWithGpuVariants extends Cases {
    SmallShapesWithGpuVariants() {
      super(false, SMALL_SHAPES);
    }
  }

  @Nested
  class BoundaryShapesWithCpuVariants extends Cases {
    BoundaryShapesWithCpuVariants() {
      super(true, BOUNDARY_SHAPES);
    }
  }

  @Nested
  class BoundaryShapesWithGpuVariants extends Cases {
    BoundaryShapesWithGpuVariants() {
      super(false, BOUNDARY_SHAPES);
    }
  }

  abstract static class Cases extends MatrixTestBase {
    private final boolean cpuVariants;
    private final int[][] shapes;

    Cases(boolean cpuVariants, int[][] shapes) {
      this.cpuVariants = cpuVariants;
      this.shapes = shapes;
    }

    @Override
    protected boolean usesCpuVariants() {
      return cpuVariants;
    }

    private void forEachShape(double density, Consumer<ReferenceMatrix> check) {
      for (int[] shape : shapes) {
        check.accept(ReferenceMatrix.ofRandom(random, shape[0], shape[1], density));
      }
    }

    @Test
    void bitwiseOperationsMatchTheReference() {
      forEachShape(
          0.5,
          a -> {
            int rows = a.rows();
            int columns = a.columns();
            ReferenceMatrix b = createRandom(rows, columns);
            BitMatrix x = a.upload(cl);
            BitMatrix y = b.upload(cl);
            ReferenceMatrix.of(rows, columns, (i, j) -> a.getBit(i, j) && b.getBit(i, j))
                .assertMatches(x.and(y), "and");
            a.add(Semiring.BOOLEAN, b).assertMatches(x.or(y, createPoisoned(rows, columns)), "or");
            ReferenceMatrix.of(rows, columns, (i, j) -> a.getBit(i, j) && !b.getBit(i, j))
                .assertMatches(x.andNot(y), "and-not");
            ReferenceMatrix.of(rows, columns, (i, j) -> !a.getBit(i, j))
                .assertMatches(x.not(createPoisoned(rows, columns)), "not");
            a.add(Semiring.GF2, b).assertMatches(x.xor(y, x), "xor in place");
          });
    }

    @Test
    void positionsRoundTripInRowOrder() {
      forEachShape(
          0.05,
          a -> {
            long[] pairs =
                IntStream.range(0, a.rows())
                    .boxed()
                    .flatMapToLong(i ->
                        a.rowBits().get(i).stream().boxed().flatMapToLong(j -> LongStream.of(i, j)))
                    .toArray();
            poisonPool(a.rows(), a.columns());
            BitMatrix x = BitMatrix.fromPositions(cl, a.rows(), a.columns(), pairs);
            a.assertMatches(x.setPositions(pairs), "positions");
            assertThat(x.positions()).isEqualTo(pairs);
          });
    }

    @Test
    void rowColumnAndTotalCountsMatchTheReference() {
      forEachShape(
          0.9,
          a -> {
            BitMatrix x = a.upload(cl);
            long[] expectedRowCounts =
                a.rowBits().stream().mapToLong(BitSet::cardinality).toArray();
            assertThat(x.rowCounts()).isEqualTo(expectedRowCounts);
            assertThat(x.columnCounts())
                .isEqualTo(
                    a.transpose().rowBits().stream().mapToLong(BitSet::cardinality).toArray());
            assertThat(x.cardinality()).isEqualTo(LongStream.of(expectedRowCounts).sum());
          });
    }

    @Test
    void countersDoNotOverflowWhenAllBitsAreSet() {
      for (long[] shape : new long[][] {{70_001, 70}, {1000, 2500}}) {
        BitMatrix full = BitMatrix.random(cl, shape[0], shape[1], 1, 0);
        assertThat(full.columnCounts()).containsOnly(shape[0]);
        assertThat(full.rowCounts()).containsOnly(shape[1]);
      }
    }

    @Test
    void matrixVectorProductsMatchTheReference() {
      forEachShape(0.5, a -> checkVectorProducts(a, 0.5));
      forEachShape(0.5, a -> checkVectorProducts(a, 1.0 / (1 + a.columns())));
    }

    @Test
    void longRowsAreReducedInSeveralSlices() {
      for (int rows : new int[] {3, 17}) {
        ReferenceMatrix a = createRandom(rows, 200_003 / rows * 3);
        assertThat(a.upload(cl).rowCounts())
            .isEqualTo(a.rowBits().stream().mapToLong(BitSet::cardinality).toArray());
        checkVectorProducts(a, 0.5);
        checkVectorProducts(a, 2.0 / a.columns());
      }
    }

    private void checkVectorProducts(ReferenceMatrix a, double density) {
      BitSet vector = ReferenceMatrix.ofRandom(random, 1, a.columns(), density).rowBits().get(0);
      BitSet expectedBoolean = new BitSet();
      BitSet expectedGf2 = new BitSet();
      for (int row = 0; row < a.rows(); row++) {
        long commonBitCount = vector.stream().filter(a.rowBits().get(row)::get).count();
        expectedBoolean.set(row, commonBitCount > 0);
        expectedGf2.set(row, commonBitCount % 2 == 1);
      }
      BitMatrix x = a.upload(cl);
      assertThat(x.times(vector)).isEqualTo(expectedBoolean);
      assertThat(x.gf2Times(vector)).isEqualTo(expectedGf2);
    }

    @Test
    void packedWordsRoundTripAndIgnorePaddingBits() {
      forEachShape(0.5, this::checkPackedWords);
      checkPackedWords(createRandom(2801, 131));
    }

    private void checkPackedWords(ReferenceMatrix a) {
      int rows = a.rows();
      int columns = a.columns();
      int rowWords = (columns + 63) / 64;
      long[] rowMajor = new long[rows * rowWords];
      int[] columnMajor = new int[(columns + 31) / 32 * rows];
      for (int i = 0; i < rows; i++) {
        for (int j : a.rowBits().get(i).stream().toArray()) {
          rowMajor[i * rowWords + j / 64] |= 1L << j;
          columnMajor[j / 32 * rows + i] |= 1 << j;
        }
      }
      BitMatrix x = a.upload(cl);
      assertThat(x.toRowWords()).isEqualTo(rowMajor);
      assertThat(x.toColumnWords()).isEqualTo(columnMajor);
      for (int i = 0; i < rows && columns > 0; i++) {
        rowMajor[(i + 1) * rowWords - 1] |= -2L << (columns - 1);
        columnMajor[columnMajor.length - rows + i] |= -2 << (columns - 1);
      }
      poisonPool(rows, columns);
      a.assertMatches(BitMatrix.fromRowWords(cl, rows, columns, rowMajor), "row words");
      poisonPool(rows, columns);
      a.assertMatches(BitMatrix.fromColumnWords(cl, rows, columns, columnMajor), "column words");
    }

    @Test
    void contentEqualsDetectsOneChangedBit() {
      forEachShape(
          0.5,
          a -> {
            BitMatrix x = a.upload(cl);
            BitMatrix y = x.copy();
            assertThat(x.contentEquals(y)).isTrue();
            if (a.rows() > 0 && a.columns() > 0) {
              int row = a.rows() - 1;
              int column = a.columns() - 1;
              y.set(row, column, !a.getBit(row, column));
              assertThat(y.get(row, column)).isNotEqualTo(a.getBit(row, column));
              assertThat(x.contentEquals(y)).isFalse();
              assertThat(x.contentEquals(y.set(row, column, a.getBit(row, column)))).isTrue();
            }
          });
    }

    @Test
    void firstOnDiagonalMatchesTheReference() {
      forEachShape(
          0.02,
          a ->
              assertThat(a.upload(cl).firstOnDiagonal())
                  .isEqualTo(
                      LongStream.range(0, a.rows()).filter(i -> a.getBit((int) i, (int) i)).min()));
    }

    @Test
    void firstOnDiagonalFindsASingleBitAtAnyIndex() {
      for (int i : new int[] {0, 7, 8, 2047, 2100}) {
        assertThat(BitMatrix.fromPositions(cl, 2101, 2103, i, i, 0, 1).firstOnDiagonal())
            .hasValue(i);
      }
    }

    @Test
    void transposeSwapsRowsAndColumns() {
      forEachShape(
          0.5,
          a ->
              a.transpose()
                  .assertMatches(
                      a.upload(cl).transpose(createPoisoned(a.columns(), a.rows())), "transpose"));
      ReferenceMatrix square = createRandom(70, 70);
      BitMatrix x = square.upload(cl);
      square.transpose().assertMatches(x.transpose(x), "in place");
    }

    @Test
    void blocksAreCopiedAtAnyBitOffset() {
      forEachShape(
          0.5,
          a -> {
            BitMatrix x = a.upload(cl);
            for (int round = 0; round < 3; round++) {
              int top = random.nextInt(a.rows() / 2 + 1);
              int left = random.nextInt(a.columns() + 1);
              int rows = random.nextInt(Math.min(a.rows() - top, 200) + 1);
              int columns = random.nextInt(a.columns() - left + 1);
              poisonPool(rows, columns);
              a.getBlock(top, left, rows, columns)
                  .assertMatches(x.submatrix(top, left, rows, columns), "submatrix");
              ReferenceMatrix block = createRandom(rows, columns);
              a.withBlock(block, top, left)
                  .assertMatches(block.upload(cl).copyTo(x.copy(), top, left), "copyTo");
            }
          });
    }

    @Test
    void concatAndStackJoinMatrices() {
      forEachShape(
          0.5,
          a -> {
            BitMatrix x = a.upload(cl);
            for (int splitIndex : new int[] {0, random.nextInt(a.columns() + 1), a.columns()}) {
              BitMatrix left = x.submatrix(0, 0, a.rows(), splitIndex);
              BitMatrix right = x.submatrix(0, splitIndex, a.rows(), a.columns() - splitIndex);
              poisonPool(a.rows(), a.columns());
              a.assertMatches(left.concat(right), "concat");
            }
            int splitIndex = random.nextInt(a.rows() + 1);
            BitMatrix top = x.submatrix(0, 0, splitIndex, a.columns());
            a.assertMatches(
                top.stack(x.submatrix(splitIndex, 0, a.rows() - splitIndex, a.columns())), "stack");
          });
    }

    @Test
    void kroneckerProductMatchesTheReference() {
      for (int[] shape : new int[][] {{2, 3}, {3, 0}, {1, 1}, {2, 64}, {2, 131}}) {
        checkKronecker(
            createRandom(3, Arrays.deepEquals(shapes, SMALL_SHAPES) ? 5 : 70),
            createRandom(shape[0], shape[1]));
      }
    }

    @Test
    void twoPassKroneckerProductMatchesTheReference() {
      checkKronecker(createRandom(11, 3), createRandom(9, 67));
      if (!Arrays.deepEquals(shapes, SMALL_SHAPES)) {
        checkKronecker(createRandom(23, 701), createRandom(19, 5));
        checkKronecker(createRandom(29, 9), createRandom(31, 128));
      }
    }

    private void checkKronecker(ReferenceMatrix a, ReferenceMatrix b) {
      ReferenceMatrix expected =
          ReferenceMatrix.of(
              a.rows() * b.rows(),
              a.columns() * b.columns(),
              (i, j) ->
                  a.getBit(i / b.rows(), j / b.columns())
                      && b.getBit(i % b.rows(), j % b.columns()));
      poisonPool(expected.rows(), expected.columns());
      expected.assertMatches(a.upload(cl).kronecker(b.upload(cl)), "kronecker");
      if (expected.columns() > Long.SIZE) {
        BitMatrix twoPassResult = createPoisoned(expected.rows(), expected.columns());
        KroneckerProduct.writeInTwoPasses(
            unwrap(a.upload(cl)), unwrap(b.upload(cl)), unwrap(twoPassResult));
        expected.assertMatches(twoPassResult, "two passes");
      }
    }

    @Test
    void identitySetsExactlyTheDiagonal() {
      for (int size : new int[] {0, 1, 64, 130}) {
        poisonPool(size, size);
        ReferenceMatrix.of(size, size, (i, j) -> i == j)
            .assertMatches(BitMatrix.identity(cl, size), "identity");
      }
    }

    @Test
    void randomMatricesAreTheSameOnEveryDevice() {
      assertThat(BitMatrix.random(cl, 2, 70, 0.3, 42).buffer().read())
          .containsExactly(554250661497312640L, 51L, 4469931517350581890L, 56L);
    }
  }
}
