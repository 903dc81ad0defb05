package dev.cleat.kernels.internal.bitmatmul;

import static dev.cleat.bits.MatrixAccess.getWindow;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.bits.BitMatrix;
import dev.cleat.bits.MatrixTestBase;
import dev.cleat.bits.ReferenceMatrix;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;
import dev.cleat.kernels.internal.bitmatrix.Semiring;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests every product kernel that the device supports against the reference, in each semiring. */
@ParameterizedClass(name = "{0}, {1}, CPU variants {2}")
@MethodSource("listVariants")
class MultiplierVariantTest extends MatrixTestBase {
  private static final int[] BOUNDARY_SIZES = {1, 8, 16, 32, 64, 128, 192, 256, 512, 1024};

  private final MultiplierVariant variant;
  private final Semiring semiring;
  private final boolean cpuVariants;

  MultiplierVariantTest(MultiplierVariant variant, Semiring semiring, boolean cpuVariants) {
    this.variant = variant;
    this.semiring = semiring;
    this.cpuVariants = cpuVariants;
  }

  static Stream<Arguments> listVariants() {
    List<MultiplierVariant> forCpus =
        List.of(
            MultiplierVariant.ADD_ROWS,
            MultiplierVariant.ADD_ROWS_IN_PASSES,
            MultiplierVariant.ADD_ROWS_IN_LANES,
            MultiplierVariant.DOT_PRODUCTS,
            MultiplierVariant.FOUR_RUSSIANS_CPU);
    List<MultiplierVariant> forGpus =
        List.of(
            MultiplierVariant.ADD_ROWS,
            MultiplierVariant.DOT_PRODUCTS,
            MultiplierVariant.FOUR_RUSSIANS_GPU,
            MultiplierVariant.MMA,
            MultiplierVariant.WGMMA);
    return Stream.concat(
        Stream.of(Arguments.of(MultiplierVariant.GFNI, Semiring.GF2, true)),
        Arrays.stream(Semiring.values())
            .flatMap(semiring ->
                Stream.concat(
                    forCpus.stream().map(variant -> Arguments.of(variant, semiring, true)),
                    forGpus.stream().map(variant -> Arguments.of(variant, semiring, false)))));
  }

  @Override
  protected boolean usesCpuVariants() {
    return cpuVariants;
  }

  @BeforeEach
  void assumeVariantSupported() {
    assumeTrue(variant.isSupported(cl, semiring), "The device does not support this variant.");
  }

  @Test
  @Tag("small")
  void smallProductsOverwriteAndAccumulate() {
    checkWholeMatrices(19, 70, 67, false);
    checkWholeMatrices(2, 530, 3, false);
    checkWindows(9, 33, 65);
  }

  @Test
  void handlesSizesNearWordAndTileBoundaries() {
    for (int round = 0; round < 24; round++) {
      checkWholeMatrices(
          pickSizeNearBoundary(), pickSizeNearBoundary(), pickSizeNearBoundary(), round % 3 == 0);
    }
  }

  @Test
  void handlesSeveralTilesInBothDimensionsWithPaddedRows() {
    checkWholeMatrices(2100, 530, 2060, false);
  }

  @Test
  void handlesManyMoreTilesThanComputeUnits() {
    checkWholeMatrices(
        variant == MultiplierVariant.WGMMA || variant == MultiplierVariant.MMA ? 60_000 : 7000,
        600,
        70,
        false);
  }

  @Test
  void handlesADepthThatNeedsSplitK() {
    checkWholeMatrices(1, 40_001, 60, false);
    checkWholeMatrices(7, 20_001, 130, true);
  }

  @Test
  void handlesARightOperandThatExceedsTheCaches() {
    int n = limitColumns(16_500);
    BitMatrix b = BitMatrix.random(cl, 9000, n, 0.5, 1);
    BitMatrix a = BitMatrix.fromPositions(cl, 3, 9000, 0, 0, 1, 4096, 2, 8999);
    BitMatrix c = createPoisoned(3, n);
    executeProduct(getWindow(a), getWindow(b), getWindow(c), false);
    List<BitSet> rows = b.toBitSets();
    new ReferenceMatrix(3, n, List.of(rows.get(0), rows.get(4096), rows.get(8999)))
        .assertMatches(c, "rows");
  }

  @Test
  void bitsOutsideTheWindowsAreIgnoredAndPreserved() {
    for (int round = 0; round < 6; round++) {
      checkWindows(pickSizeNearBoundary(), pickSizeNearBoundary(), pickSizeNearBoundary());
    }
  }

  @Test
  void fullOperandsGiveSetBitsOrTheParityOfTheDepth() {
    for (int depth : new int[] {65_536, 65_537}) {
      BitMatrix c = createPoisoned(3, 5);
      BitMatrix a = BitMatrix.random(cl, 3, depth, 1, 0);
      BitMatrix b = BitMatrix.random(cl, depth, 5, 1, 0);
      executeProduct(getWindow(a), getWindow(b), getWindow(c), false);
      assertThat(c.cardinality()).isEqualTo(semiring == Semiring.GF2 && depth % 2 == 0 ? 0 : 15);
    }
  }

  @Test
  void passesTheSelfTest() {
    assumeTrue(
        variant != MultiplierVariant.DOT_PRODUCTS, "The self-test has more than 64 columns.");
    assertThat(
            KernelSelfTest.verifyMultiplier(cl, semiring, variant.getMultiplier(), variant.name()))
        .isTrue();
  }

  private int pickSizeNearBoundary() {
    return Math.max(
        1, BOUNDARY_SIZES[random.nextInt(BOUNDARY_SIZES.length)] + random.nextInt(-2, 3));
  }

  /** The density is such that about half of the bits in a product of this depth are set. */
  private ReferenceMatrix createOperand(int rows, int columns, int depth) {
    return ReferenceMatrix.ofRandom(
        random, rows, columns, semiring == Semiring.GF2 ? 0.5 : Math.sqrt(0.69 / depth));
  }

  private int limitColumns(int requestedColumns) {
    return variant == MultiplierVariant.DOT_PRODUCTS
        ? (requestedColumns - 1) % Long.SIZE + 1
        : requestedColumns;
  }

  private void checkWholeMatrices(int m, int k, int requestedColumns, boolean accumulate) {
    int n = limitColumns(requestedColumns);
    ReferenceMatrix a = createOperand(m, k, k);
    ReferenceMatrix b = createOperand(k, n, k);
    ReferenceMatrix initialTarget = ReferenceMatrix.ofRandom(random, m, accumulate ? n : 0, 0.2);
    BitMatrix c = accumulate ? initialTarget.upload(cl) : createPoisoned(m, n);
    executeProduct(getWindow(a.upload(cl)), getWindow(b.upload(cl)), getWindow(c), accumulate);
    ReferenceMatrix product = a.multiply(semiring, b);
    (accumulate ? initialTarget.add(semiring, product) : product).assertMatches(c, "depth " + k);
  }

  /** The three windows are in one matrix, and start at odd word indices. */
  private void checkWindows(int m, int k, int requestedColumns) {
    int n = limitColumns(requestedColumns);
    ReferenceMatrix a = createOperand(m, k, k);
    ReferenceMatrix b = createOperand(k, n, k);
    ReferenceMatrix combined =
        createRandom(2 * m + k + 2, 200 + Math.max(k, n))
            .withBlock(a, 1, 64)
            .withBlock(b, 1 + m, 192);
    BitMatrix matrix = combined.upload(cl);
    MatrixWindow combinedWindow = getWindow(matrix);
    int targetRow = 1 + m + k;
    executeProduct(
        combinedWindow.getBlock(1, 64, m, k),
        combinedWindow.getBlock(1 + m, 192, k, n),
        combinedWindow.getBlock(targetRow, 64, m, n),
        true);
    combined
        .withBlock(
            combined.getBlock(targetRow, 64, m, n).add(semiring, a.multiply(semiring, b)),
            targetRow,
            64)
        .assertMatches(matrix, "windows of " + m + " x " + k + " x " + n);
  }

  private void executeProduct(
      MatrixWindow left, MatrixWindow right, MatrixWindow target, boolean accumulate) {
    ProductExecutor.execute(
        Product.of(semiring, left, right, target, accumulate), variant.getMultiplier());
  }
}
