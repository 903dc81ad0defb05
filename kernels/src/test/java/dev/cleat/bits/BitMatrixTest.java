package dev.cleat.bits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.within;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Type;
import dev.cleat.kernels.internal.bitmatrix.BitLayout;
import dev.cleat.kernels.internal.bitmatrix.PackedWords;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Tests the memory layout, the conversions to and from the host, and the error messages. */
class BitMatrixTest extends MatrixTestBase {
  @Test
  void everyHostRepresentationRoundTrips() {
    for (int[] shape : new int[][] {{0, 0}, {4, 0}, {1, 1}, {3, 64}, {70, 161}, {5, 2100}}) {
      int rows = shape[0];
      int columns = shape[1];
      ReferenceMatrix reference = createRandom(rows, columns);
      BitMatrix matrix = reference.upload(cl);
      assertThat(matrix.toBitSets()).isEqualTo(reference.rowBits());
      reference.assertMatches(BitMatrix.fromBooleans(cl, matrix.toBooleans()), "booleans");
      reference.assertMatches(
          BitMatrix.fromRowWords(cl, rows, columns, matrix.toRowWords()), "row words");
      reference.assertMatches(
          BitMatrix.fromColumnWords(cl, rows, columns, matrix.toColumnWords()), "columns");
    }
  }

  @Test
  void wordLayoutsMatchTheDocumentation() {
    BitMatrix matrix = BitMatrix.fromPositions(cl, 2, 70, 0, 1, 0, 69, 1, 33);
    assertThat(matrix.toRowWords()).containsExactly(2, 32, 1L << 33, 0);
    assertThat(matrix.toColumnWords()).containsExactly(2, 0, 0, 2, 32, 0);
    assertThat(matrix.toBooleans()[1][33]).isTrue();
  }

  @Test
  void bitsBeyondTheLastColumnAreIgnored() {
    assertThat(BitMatrix.fromRowWords(cl, 1, 3, new long[] {-1}).buffer().read()).containsOnly(7);
    assertThat(BitMatrix.fromColumnWords(cl, 1, 3, new int[] {-1}).buffer().read()).containsOnly(7);
  }

  @Test
  void multiBatchTransfersPreserveRowOrder() {
    BitMatrix matrix = BitMatrix.random(cl, 600_001, 130, 0.002, 5);
    long[] positions = matrix.positions();
    assertThat(BitMatrix.fromBitSets(cl, 130, matrix.toBitSets()).positions()).isEqualTo(positions);
    assertThat(BitMatrix.fromPositions(cl, 600_001, 130, positions).contentEquals(matrix)).isTrue();
  }

  @Test
  void multiChunkWordTransfersPreservePositions() {
    int rows = 16_411;
    int columns = PackedWords.CHUNK_BYTES / rows * Byte.SIZE + 700;
    BitMatrix matrix = BitMatrix.random(cl, rows, columns, 0.5, 5);
    long[] rowMajor = matrix.toRowWords();
    int[] columnMajor = matrix.toColumnWords();
    int rowWords = rowMajor.length / rows;
    assertThat(rowWords).isLessThan((int) matrix.stride());
    for (int i = 0; i < 100; i++) {
      int row = rows - 1 - random.nextInt(i % 2 == 0 ? rows : 100);
      int column = columns - 1 - random.nextInt(i % 3 == 0 ? columns : 100);
      int bit = matrix.get(row, column) ? 1 : 0;
      assertThat(rowMajor[row * rowWords + column / 64] >>> column & 1).isEqualTo(bit);
      assertThat(columnMajor[column / 32 * rows + row] >>> column & 1).isEqualTo(bit);
    }
    assertThat(BitMatrix.fromRowWords(cl, rows, columns, rowMajor).contentEquals(matrix)).isTrue();
    assertThat(BitMatrix.fromColumnWords(cl, rows, columns, columnMajor).contentEquals(matrix))
        .isTrue();
  }

  @Test
  void userKernelAccessesAMatrixThroughTheHeader() {
    Kernel mirror =
        cl.kernel(
            """
            #include "dev/cleat/bits/bits.h"
            kernel void mirror(global const ulong* from, global ulong* to, ulong columns) {
              ulong stride = bits_stride(columns), x = get_global_id(0), y = get_global_id(1);
              bits_set(to, stride, y, columns - 1 - x, bits_get(from, stride, y, x));
            }\
            """);
    ReferenceMatrix reference = createRandom(4, 130);
    BitMatrix target = createRandom(4, 130).upload(cl);
    mirror.run(Range.of(130, 4).local(1, 1), reference.upload(cl), target, 130);
    ReferenceMatrix.of(4, 130, (i, j) -> reference.getBit(i, 129 - j))
        .assertMatches(target, "mirror");
  }

  @Test
  void strideMatchesTheHeaderAndAddsAtMostAThirdOfPadding() {
    Buffer<long[]> strides = cl.buffer(Type.ULONG, 5000);
    cl.kernel(
            """
            #include "dev/cleat/bits/bits.h"
            kernel void f(global ulong* out) { out[get_global_id(0)] = bits_stride(get_global_id(0)); }
            """)
        .run(Range.of(5000).local(1), strides);
    assertThat(strides.read())
        .isEqualTo(LongStream.range(0, 5000).map(BitLayout::computeStride).toArray());
    assertThat(LongStream.range(0, 5000))
        .allMatch(
            columns -> 3 * BitLayout.computeStride(columns) <= 4 * BitLayout.countWords(columns));
  }

  @Test
  void randomMatricesHaveTheRequestedDensityAndDependOnTheSeed() {
    for (double density : new double[] {0, 0.001, 0.3, 0.5, 0.99, 1}) {
      double setBitCount = (double) BitMatrix.random(cl, 1000, 1001, density, 7).cardinality();
      double deviation = Math.sqrt(1_001_000 * density * (1 - density));
      assertThat(setBitCount).isCloseTo(1_001_000 * density, within(4 * deviation));
    }
    BitMatrix matrix = BitMatrix.random(cl, 1000, 1000, 0.5, 7);
    assertThat(matrix.xor(BitMatrix.random(cl, 1000, 1000, 0.5, 8)).cardinality())
        .isCloseTo(500_000, within(2000L));
    assertThat(Arrays.stream(matrix.columnCounts()))
        .allMatch(setBitCount -> setBitCount > 420 && setBitCount < 580);
  }

  @Test
  void countsAndPositionsCanExceed32Bits() {
    long columns = (1L << 32) + 70;
    BitMatrix matrix = BitMatrix.fromPositions(cl, 1, columns, 0, columns - 2);
    assertThat(matrix.positions()).containsExactly(0, columns - 2);
    assertThat(matrix.not(matrix).cardinality()).isEqualTo(columns - 1);
    assertThat(matrix.rowCounts()).containsExactly(columns - 1);
    assertThat(matrix.submatrix(0, columns - 3, 1, 3).toRowWords()).containsExactly(0b101);
  }

  @Test
  void toStringShowsTheShapeAndTheTopLeftCorner() {
    assertThat(BitMatrix.fromPositions(cl, 2, 3, 0, 1, 1, 2))
        .hasToString("2 x 3 bit matrix\n.1.\n..1");
    assertThat(BitMatrix.zeros(cl, 7, 0)).hasToString("7 x 0 bit matrix");
    BitMatrix large = BitMatrix.identity(cl, 1000);
    assertThat(large.toString()).hasLineCount(18).contains("\n.1....").endsWith(" >\nv");
    large.close();
    assertThat(large).hasToString("closed 1000 x 1000 bit matrix");
  }

  @Test
  void invalidArgumentsAreReportedWithTheirValuesAndLeakNoMemory() {
    BitMatrix matrix = BitMatrix.zeros(cl, 2, 3);
    BitMatrix otherMatrix = BitMatrix.zeros(cl, 4, 5);
    long liveBytesBefore = cl.memory().liveBytes();
    assertIllegalArgument(() -> BitMatrix.zeros(cl, -1, 3), "-1 x 3");
    assertIllegalArgument(
        () -> BitMatrix.zeros(cl, 1L << 40, 1L << 40), "1099511627776 x 1099511627776");
    assertIllegalArgument(() -> BitMatrix.random(cl, 2, 2, Double.NaN, 0), "NaN");
    assertIllegalArgument(() -> BitMatrix.fromPositions(cl, 2, 2, 0, 1, 1), "3 numbers");
    assertIllegalArgument(
        () -> BitMatrix.fromRowWords(cl, 2, 65, new long[3]),
        "length 4 for a 2 x 65 bit matrix in 64-bit words, but has length 3");
    assertIllegalArgument(
        () -> BitMatrix.fromBooleans(cl, new boolean[][] {{true}, {}}),
        "rows[1] must have length 1, like rows[0], but has length 0");
    assertIllegalArgument(
        () -> matrix.andNot(otherMatrix),
        "and-not must have the same shape, but are a 2 x 3 bit matrix and a 4 x 5");
    assertIllegalArgument(
        () -> matrix.transpose(matrix), "target must be 3 x 2, like the result, but is a 2 x 3");
    assertIllegalArgument(() -> matrix.product(otherMatrix), "right must have 3 rows, but has 4");
    assertIllegalArgument(() -> matrix.concat(otherMatrix), "same number of rows");
    assertIllegalArgument(() -> matrix.stack(otherMatrix), "same number of columns");
    assertIllegalArgument(() -> matrix.power(2), "power must be square, but is a 2 x 3");
    BitSet onlyBit3 = BitSet.valueOf(new long[] {8});
    assertOutOfBounds(() -> matrix.get(2, 0), "(2, 0) is outside the 2 x 3");
    assertOutOfBounds(() -> matrix.setPositions(0, 0, 1, -1), "(1, -1)");
    assertOutOfBounds(
        () -> matrix.copyTo(otherMatrix, 3, 0), "2 x 3 block at (3, 0) is outside the 4 x 5");
    assertOutOfBounds(() -> otherMatrix.submatrix(1, Long.MAX_VALUE, 1, 2), "9223372036854775807");
    assertOutOfBounds(() -> matrix.times(onlyBit3), "has bit 3 set");
    assertOutOfBounds(() -> BitMatrix.fromBitSets(cl, 3, List.of(onlyBit3)), "(0, 3)");
    assertThat(matrix.cardinality()).isZero();
    assertThat(cl.memory().liveBytes()).isEqualTo(liveBytesBefore);
  }

  @Test
  void closedMatricesAndMatricesOfOtherContextsAreRejected() {
    BitMatrix matrix = BitMatrix.zeros(cl, 2, 2);
    assertIllegalArgument(() -> matrix.power(-1), "but was -1");
    try (Context other = Context.open()) {
      BitMatrix foreign = BitMatrix.zeros(other, 2, 2);
      assertIllegalArgument(() -> matrix.product(foreign), "another context");
    }
    matrix.close();
    List<Runnable> operations =
        List.of(
            matrix::cardinality,
            matrix::not,
            matrix::transpose,
            matrix::toBitSets,
            () -> matrix.product(matrix));
    for (Runnable operation : operations) {
      assertThatIllegalStateException()
          .isThrownBy(operation::run)
          .withMessage("The 2 x 2 bit matrix is closed.");
    }
  }

  private static void assertIllegalArgument(Runnable call, String expectedMessagePart) {
    assertThatIllegalArgumentException()
        .isThrownBy(call::run)
        .withMessageContaining(expectedMessagePart);
  }

  private static void assertOutOfBounds(Runnable call, String expectedMessagePart) {
    assertThatIndexOutOfBoundsException()
        .isThrownBy(call::run)
        .withMessageContaining(expectedMessagePart);
  }
}
