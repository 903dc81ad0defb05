package dev.cleat.bits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cleat.CleatException;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.kernels.internal.bitmatrix.MatrixSize;
import dev.cleat.kernels.internal.bitmatrix.Semiring;
import dev.cleat.kernels.internal.outofcore.StripMatrix;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class HostBitMatrixTest extends MatrixTestBase {
  private static final long MIB = 1 << 20;
  private static final int PAGE_WORDS = 5003;

  /** Uses narrow strips and small pages, so that a small matrix has many of both. */
  private static HostBitMatrix createHostMatrix(ReferenceMatrix matrix, int stripColumns) {
    MatrixSize size = new MatrixSize(matrix.rows(), matrix.columns());
    HostBitMatrix host =
        new HostBitMatrix(StripMatrix.allocateOnHeap(size, stripColumns, PAGE_WORDS), null);
    for (int row = 0; row < matrix.rows(); row++) {
      host.setRow(row, matrix.rowBits().get(row));
    }
    return host;
  }

  private static void assertRows(HostBitMatrix actual, ReferenceMatrix expected) {
    for (int row = 0; row < expected.rows(); row++) {
      assertThat(actual.row(row).equals(expected.rowBits().get(row)))
          .as("row %s of the %s", row, actual)
          .isTrue();
    }
  }

  @Test
  void productsOfIrregularShapesRespectTheMemoryLimitAndMatchTheReference() {
    int[][] shapes = {
      {3001, 2500, 3333},
      {1, 5000, 2049},
      {9001, 3, 65},
      {600, 1025, 1},
      {70, 64, 9000},
      {5, 0, 700},
      {0, 5, 7},
      {7, 5, 0}
    };
    try (Context limitedContext = Context.open()) {
      for (int[] shape : shapes) {
        double density = Math.sqrt(0.7 / Math.max(1, shape[1]));
        ReferenceMatrix a = ReferenceMatrix.ofRandom(random, shape[0], shape[1], density);
        ReferenceMatrix b = ReferenceMatrix.ofRandom(random, shape[1], shape[2], density);
        ReferenceMatrix staleTarget = createRandom(shape[0], shape[2]);
        for (Semiring semiring : Semiring.values()) {
          ReferenceMatrix expected = a.multiply(semiring, b);
          for (int stripColumns : new int[] {512, StripMatrix.STRIP_COLUMNS}) {
            limitedContext.memory().trim();
            limitedContext.memory().limit(2 * MIB);
            HostBitMatrix left = createHostMatrix(a, stripColumns);
            HostBitMatrix right = createHostMatrix(b, stripColumns);
            HostBitMatrix target = createHostMatrix(staleTarget, stripColumns);
            assertRows(
                semiring == Semiring.GF2
                    ? left.gf2Product(limitedContext, right, target)
                    : left.product(limitedContext, right, target),
                expected);
            assertThat(limitedContext.memory().peakBytes()).isLessThanOrEqualTo(2 * MIB);
            assertThat(limitedContext.memory().live()).isEmpty();
          }
        }
      }
    }
  }

  /**
   * The benchmark's product at an eighth of its size: 8 x 8 tiles each, and memory for 64 tiles.
   */
  @Test
  void memoryLimitOfOneOperandTransfersLessThanFourTimesItsSize() {
    int n = 16_384;
    long bytes = (long) n * n / Byte.SIZE;
    try (Context limitedContext = Context.open();
        BitMatrix left = BitMatrix.random(cl, n, n, 0.5, 1);
        BitMatrix right = BitMatrix.random(cl, n, n, 0.5, 2)) {
      HostBitMatrix a = HostBitMatrix.copyOf(left);
      HostBitMatrix b = HostBitMatrix.copyOf(right);
      limitedContext.memory().limit(bytes);
      HostBitMatrix c = a.gf2Product(limitedContext, b);
      assertThat(c.transferredBytes()).isEqualTo(bytes);
      assertThat(a.transferredBytes() + b.transferredBytes() - 2 * bytes)
          .isBetween(2 * bytes, 3 * bytes - 1);
      assertThat(limitedContext.memory().peakBytes()).isBetween(bytes / 2, bytes);
      assertThat(c.submatrix(cl, 0, 0, n, n).contentEquals(left.gf2Product(right))).isTrue();
    }
  }

  @Test
  void squaringWithEnoughMemoryUploadsEachTileOnce() {
    ReferenceMatrix a = createRandom(1536, 1536);
    HostBitMatrix host = createHostMatrix(a, 512);
    assertRows(host.gf2Product(cl, host), a.multiply(Semiring.GF2, a));
    assertThat(host.transferredBytes()).isEqualTo(1536 * 1536 / Byte.SIZE);
  }

  @Test
  void liveBuffersReduceTheAvailableMemoryAndExhaustionIsReported() {
    ReferenceMatrix a = ReferenceMatrix.ofRandom(random, 3000, 3000, 0.01);
    HostBitMatrix host = createHostMatrix(a, StripMatrix.STRIP_COLUMNS);
    try (Context limitedContext = Context.open()) {
      limitedContext.memory().limit(34 * MIB);
      var liveBuffer = limitedContext.buffer(Type.CHAR, 32 * MIB);
      assertThat(limitedContext.memory().freeBytes()).isEqualTo(2 * MIB);
      assertRows(host.product(limitedContext, host), a.multiply(Semiring.BOOLEAN, a));
      limitedContext.memory().limit(liveBuffer.bytes() + 1000);
      assertThatThrownBy(() -> host.product(limitedContext, host))
          .isInstanceOf(CleatException.class)
          .hasMessageStartingWith("Out of device memory");
      assertThat(limitedContext.memory().live()).hasSize(1);
      liveBuffer.close();
    }
  }

  @Test
  void outOfMemoryInADeviceProductSuggestsHostBitMatrix() {
    try (Context limitedContext = Context.open()) {
      limitedContext.memory().limit(MIB);
      BitMatrix column = BitMatrix.zeros(limitedContext, 8192, 1);
      BitMatrix row = BitMatrix.zeros(limitedContext, 1, 8192);
      assertThatThrownBy(() -> column.product(row))
          .isInstanceOf(CleatException.class)
          .hasMessageStartingWith("Out of device memory")
          .hasMessageContaining("HostBitMatrix");
    }
  }

  @Test
  void interruptCancelsAProductAndFreesItsMemory() {
    HostBitMatrix host = createHostMatrix(createRandom(2000, 2000), 512);
    try (Context context = Context.open()) {
      assertThatThrownBy(() -> Interrupts.warmUpAndInterrupt(() -> host.gf2Product(context, host)))
          .isInstanceOf(CancellationException.class);
      assertThat(context.memory().live()).isEmpty();
    }
  }

  @Test
  void blockTransfersAtAnyOffsetPreserveAdjacentBits() {
    ReferenceMatrix expected = createRandom(40, 1700);
    HostBitMatrix host = createHostMatrix(expected, 512);
    for (int round = 0; round < 40; round++) {
      int row = random.nextInt(40);
      int column = random.nextInt(1700) & (round % 2 == 0 ? -1 : -Long.SIZE);
      ReferenceMatrix block = createRandom(random.nextInt(41 - row), random.nextInt(1701 - column));
      expected
          .getBlock(row, column, block.rows(), block.columns())
          .assertMatches(host.submatrix(cl, row, column, block.rows(), block.columns()), "a block");
      expected = expected.withBlock(block, row, column);
      assertRows(host.write(block.upload(cl), row, column), expected);
    }
    HostBitMatrix other = createHostMatrix(expected, StripMatrix.STRIP_COLUMNS);
    assertThat(host.contentEquals(other)).isTrue();
    assertThat(other.get(39, 1699)).isEqualTo(expected.getBit(39, 1699));
    assertThat(host.contentEquals(other.set(39, 1699, !expected.getBit(39, 1699)))).isFalse();
  }

  @Test
  void contiguousStripTransfersPreserveAdjacentBits() {
    ReferenceMatrix expected = createRandom(700, 1700);
    HostBitMatrix host = createHostMatrix(expected, 512);
    for (int column : new int[] {0, 512, 1536}) {
      ReferenceMatrix block = createRandom(690, Math.min(512, 1700 - column));
      expected
          .getBlock(7, column, block.rows(), block.columns())
          .assertMatches(host.submatrix(cl, 7, column, block.rows(), block.columns()), "a strip");
      expected = expected.withBlock(block, 7, column);
      assertRows(host.write(block.upload(cl), 7, column), expected);
    }
  }

  @Test
  void randomizeMatchesTheRandomDeviceMatrix() {
    for (double density : new double[] {0.3, 1}) {
      HostBitMatrix host = createHostMatrix(createRandom(700, 1111), 512).randomize(cl, density, 7);
      BitMatrix expected = BitMatrix.random(cl, 700, 1111, density, 7);
      assertThat(host.submatrix(cl, 0, 0, 700, 1111).contentEquals(expected)).isTrue();
    }
  }

  @Test
  void productReadsAndWritesMappedFiles(@TempDir Path directory) {
    ReferenceMatrix a = createRandom(30, 17_000);
    ReferenceMatrix b = createRandom(17_000, 70);
    Path result = directory.resolve("c");
    HostBitMatrix.create(directory.resolve("a"), 30, 17_000).write(a.upload(cl), 0, 0);
    HostBitMatrix right = HostBitMatrix.copyOf(b.upload(cl));
    HostBitMatrix.open(directory.resolve("a"))
        .gf2Product(cl, right, HostBitMatrix.create(result, 30, 70));
    assertRows(HostBitMatrix.open(result), a.multiply(Semiring.GF2, b));
  }

  @Test
  void invalidFilesAreRejectedAndLeftUnchanged(@TempDir Path directory) throws IOException {
    Path text = Files.writeString(directory.resolve("text"), "1 2");
    assertThatThrownBy(() -> HostBitMatrix.create(text, 1, 1))
        .isInstanceOf(UncheckedIOException.class);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> HostBitMatrix.open(text))
        .withMessageContaining("not a host matrix file");
    assertThat(text).hasContent("1 2");

    Path validFile = directory.resolve("valid");
    HostBitMatrix square = HostBitMatrix.create(validFile, 9, 9);
    Path truncatedFile =
        Files.write(
            directory.resolve("truncated"), Arrays.copyOf(Files.readAllBytes(validFile), 4100));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> HostBitMatrix.open(truncatedFile))
        .withMessageContaining("damaged");
    Path renamed = Files.move(validFile, directory.resolve("renamed"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> square.product(cl, square, HostBitMatrix.open(renamed)))
        .withMessageContaining("must not be an operand");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> HostBitMatrix.create(directory.resolve("huge"), 1L << 30, 1L << 30))
        .withMessageContaining("its disk has");
  }

  @Test
  void closeUnmapsTheFileAndKeepsItsBits(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("m.bits");
    HostBitMatrix matrix = HostBitMatrix.create(file, 3, 3).set(1, 2, true);
    matrix.close();
    matrix.close();
    assertThatIllegalStateException()
        .isThrownBy(() -> matrix.get(1, 2))
        .withMessage("The host matrix is closed.");
    try (HostBitMatrix reopened = HostBitMatrix.open(file)) {
      assertThat(reopened.get(1, 2)).isTrue();
    }
    Files.delete(file);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void onlyAnOpenMatrixKeepsItsFileMapped(@TempDir Path directory) throws IOException {
    Path mappings = Path.of("/proc/self/maps");
    Path file = directory.toRealPath().resolve("m.bits");
    try (HostBitMatrix _ = HostBitMatrix.create(file, 3, 3)) {
      assertThat(Files.readString(mappings)).contains(file.toString());
    }
    Files.write(file, new byte[1], StandardOpenOption.APPEND);
    assertThatIllegalArgumentException().isThrownBy(() -> HostBitMatrix.open(file));
    assertThat(Files.readString(mappings)).doesNotContain(file.toString());
  }

  @Test
  void unclosedMatricesDoNotExhaustTheMappingsOfTheProcess(@TempDir Path directory) {
    Path file = directory.resolve("m.bits");
    HostBitMatrix.create(file, 3, 3).set(1, 2, true);
    assertThat(IntStream.range(0, 70_000).allMatch(i -> HostBitMatrix.open(file).get(1, 2)))
        .isTrue();
  }

  @Test
  void invalidArgumentsAreRejected() {
    HostBitMatrix wide = HostBitMatrix.zeros(2, 3);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> wide.product(cl, wide))
        .withMessageContaining("right must have 3 rows, but has 2");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> wide.product(cl, HostBitMatrix.zeros(3, 3), HostBitMatrix.zeros(3, 3)))
        .withMessageContaining("target must be 2 x 3");
    assertThatIllegalArgumentException().isThrownBy(() -> HostBitMatrix.zeros(-1, 1));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> HostBitMatrix.zeros(1L << 25, 1L << 25))
        .withMessageContaining("-Xmx");
    assertThatIndexOutOfBoundsException().isThrownBy(() -> wide.get(0, 3));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> wide.row(2));
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> wide.setRow(0, BitSet.valueOf(new long[] {8})));
    assertThatIndexOutOfBoundsException().isThrownBy(() -> wide.submatrix(cl, 1, 1, 1, 3));
  }
}
