package dev.cleat.kernels.internal.bitmatmul;

import static dev.cleat.bits.MatrixAccess.getWindow;
import static dev.cleat.bits.MatrixAccess.unwrap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.bits.BitMatrix;
import dev.cleat.bits.MatrixTestBase;
import dev.cleat.bits.ReferenceMatrix;
import dev.cleat.bits.TestContexts;
import dev.cleat.kernels.internal.bitmatrix.BitCounts;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;
import dev.cleat.kernels.internal.bitmatrix.Semiring;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests products with automatic kernel selection, and their division into subproducts. */
class ProductsTest extends MatrixTestBase {
  /** Passes each subproduct to an action. Its work limit forces the smallest subproducts. */
  private record RecordingMultiplier(Consumer<Product> action) implements Multiplier {
    @Override
    public void multiply(Product product) {
      action.accept(product);
    }

    @Override
    public double estimateNanos(Product product, double density) {
      return 0;
    }

    @Override
    public double getMaxWorkPerUnit() {
      return 1;
    }
  }

  @ParameterizedTest
  @EnumSource
  void emptyThinAndSquareProductsMatchTheReference(Semiring semiring) {
    int[][] shapes = {
      {0, 0, 0},
      {0, 4, 3},
      {3, 4, 0},
      {5, 0, 70},
      {9000, 0, 500},
      {1, 1, 1},
      {1, 3000, 2100},
      {2100, 3000, 1},
      {3000, 2, 2100},
      {9000, 60, 60},
      {40, 9000, 40},
      {1100, 1100, 1100}
    };
    for (int[] shape : shapes) {
      double density = Math.min(0.5, Math.sqrt(0.69 / shape[1]));
      ReferenceMatrix a = ReferenceMatrix.ofRandom(random, shape[0], shape[1], density);
      ReferenceMatrix b = ReferenceMatrix.ofRandom(random, shape[1], shape[2], density);
      BitMatrix target = createPoisoned(shape[0], shape[2]);
      MatrixProducts.multiplyInto(
          semiring, unwrap(a.upload(cl)), unwrap(b.upload(cl)), unwrap(target), false);
      a.multiply(semiring, b).assertMatches(target, "depth " + shape[1]);
    }
  }

  @Test
  void publicMethodsUseTheRightSemiringAndCanOverwriteAnOperand() {
    ReferenceMatrix a = ReferenceMatrix.ofRandom(random, 150, 150, 0.07);
    ReferenceMatrix b = ReferenceMatrix.ofRandom(random, 150, 150, 0.07);
    ReferenceMatrix expectedBoolean = a.multiply(Semiring.BOOLEAN, b);
    ReferenceMatrix expectedGf2 = a.multiply(Semiring.GF2, b);
    BitMatrix x = a.upload(cl);
    BitMatrix y = b.upload(cl);
    expectedBoolean.assertMatches(x.product(y), "product");
    expectedGf2.assertMatches(x.gf2Product(y), "GF(2) product");
    b.add(Semiring.BOOLEAN, expectedBoolean).assertMatches(y.copy().addProduct(x, y), "addProduct");
    b.add(Semiring.GF2, expectedGf2).assertMatches(y.copy().addGf2Product(x, y), "addGf2Product");

    BitMatrix left = x.copy();
    expectedBoolean.assertMatches(left.product(y, left), "into the left operand");
    BitMatrix right = y.copy();
    expectedGf2.assertMatches(x.gf2Product(right, right), "into the right operand");
    a.add(Semiring.BOOLEAN, a.multiply(Semiring.BOOLEAN, a))
        .assertMatches(x.addProduct(x, x), "added to both operands");
    b.add(Semiring.GF2, b.multiply(Semiring.GF2, b))
        .assertMatches(y.addGf2Product(y, y), "added to both operands");
  }

  @Test
  void vectorProductsMatchMatrixProducts() {
    for (int[] shape : new int[][] {{0, 9}, {9, 0}, {70, 130}, {2500, 3001}}) {
      ReferenceMatrix a = ReferenceMatrix.ofRandom(random, shape[0], shape[1], 0.03);
      ReferenceMatrix vector = ReferenceMatrix.ofRandom(random, 1, shape[1], 0.03);
      BitSet vectorBits = vector.rowBits().get(0);
      BitMatrix x = a.upload(cl);
      ReferenceMatrix transposed = a.transpose();
      assertThat(x.times(vectorBits))
          .isEqualTo(vector.multiply(Semiring.BOOLEAN, transposed).rowBits().get(0));
      assertThat(x.gf2Times(vectorBits))
          .isEqualTo(vector.multiply(Semiring.GF2, transposed).rowBits().get(0));
    }
  }

  @Test
  void powersAreRepeatedProducts() {
    ReferenceMatrix a = ReferenceMatrix.ofRandom(random, 90, 90, 0.015);
    BitMatrix x = a.upload(cl);
    ReferenceMatrix expectedBoolean = ReferenceMatrix.of(90, 90, (i, j) -> i == j);
    ReferenceMatrix expectedGf2 = expectedBoolean;
    for (int exponent = 0; exponent < 12; exponent++) {
      expectedBoolean.assertMatches(x.power(exponent), "power " + exponent);
      expectedGf2.assertMatches(x.gf2Power(exponent), "GF(2) power " + exponent);
      expectedBoolean = expectedBoolean.multiply(Semiring.BOOLEAN, a);
      expectedGf2 = expectedGf2.multiply(Semiring.GF2, a);
    }
    BitMatrix cycle = ReferenceMatrix.of(67, 67, (i, j) -> j == (i + 1) % 67).upload(cl);
    assertThat(cycle.power(Long.MAX_VALUE).get(0, Long.MAX_VALUE % 67)).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void subproductsSumToTheWholeProduct(Semiring semiring) {
    ReferenceMatrix a = ReferenceMatrix.ofRandom(random, 700, 1100, 0.025);
    ReferenceMatrix b = ReferenceMatrix.ofRandom(random, 1100, 2100, 0.025);
    BitMatrix c = createPoisoned(700, 2100);
    List<Product> subproducts = new ArrayList<>();
    ProductExecutor.execute(
        Product.of(semiring, getWindow(a.upload(cl)), getWindow(b.upload(cl)), getWindow(c), false),
        new RecordingMultiplier(subproduct -> {
          subproducts.add(subproduct);
          ProductExecutor.execute(subproduct);
        }));
    assertThat(subproducts).hasSize(2 * 3 * 5);
    a.multiply(semiring, b).assertMatches(c, "subproducts");
  }

  @Test
  void unequalSubproductsShareOneScratchBlock() {
    try (Context context = TestContexts.open(usesCpuVariants())) {
      BitMatrix a = BitMatrix.random(context, 3300, 3200, 0.5, 1);
      BitMatrix b = BitMatrix.random(context, 3200, 64, 0.5, 2);
      BitMatrix c = BitMatrix.zeros(context, 3300, 64);
      Product product = Product.of(Semiring.GF2, getWindow(a), getWindow(b), getWindow(c), false);
      TiledMultiplier multiplier =
          usesCpuVariants() ? TiledMultiplier.FOUR_RUSSIANS_CPU : TiledMultiplier.FOUR_RUSSIANS_GPU;
      assertThat(ProductExecutor.partition(product, multiplier)).hasSize(2);
      long operandBytes = context.memory().peakBytes();
      ProductExecutor.execute(product, multiplier);
      assertThat(context.memory().peakBytes() - operandBytes)
          .isBetween(operandBytes / 2, operandBytes);
      assertThat(c.transpose().toBitSets())
          .isEqualTo(b.transpose().toBitSets().stream().map(a::gf2Times).toList());
    }
  }

  @Test
  void interruptCancelsAProductBetweenSubproducts() {
    MatrixWindow square = getWindow(BitMatrix.zeros(cl, 2000, 2000));
    MatrixWindow target = getWindow(BitMatrix.zeros(cl, 2000, 2000));
    List<Product> startedSubproducts = new ArrayList<>();
    Multiplier interrupting =
        new RecordingMultiplier(subproduct -> {
          startedSubproducts.add(subproduct);
          Thread.currentThread().interrupt();
        });
    Product product = Product.of(Semiring.GF2, square, square, target, false);
    assertThatThrownBy(() -> ProductExecutor.execute(product, interrupting))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(startedSubproducts).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource
  void scratchMemoryNeverExceedsTheSizeOfTheOperandsAndResult(MultiplierVariant variant) {
    long[][] shapes = {
      {10_007, 10_007, 10_007}, {65, 1 << 22, 65}, {1 << 22, 65, 9}, {9, 9, 1 << 24}
    };
    for (long[] shape : shapes) {
      MatrixWindow a = new MatrixWindow(cl.buffer(new long[0]), 0, 0, shape[0], shape[1]);
      MatrixWindow b = new MatrixWindow(a.buffer(), 0, 0, shape[1], shape[2]);
      MatrixWindow c = new MatrixWindow(a.buffer(), 0, 0, shape[0], shape[2]);
      long matrixWords =
          a.rows() * a.countRowWords()
              + b.rows() * b.countRowWords()
              + c.rows() * c.countRowWords();
      assertThat(
              ProductExecutor.partition(
                  Product.of(Semiring.GF2, a, b, c, true), variant.getMultiplier()))
          .allMatch(
              subproduct -> variant.getMultiplier().countScratchWords(subproduct) <= matrixWords);
    }
  }

  @Test
  void largeProductSelectsTheBestSupportedVariant() {
    MatrixWindow dense = getWindow(BitMatrix.random(cl, 4096, 4096, 0.5, 1));
    MultiplierVariant best =
        List.of(
                MultiplierVariant.WGMMA,
                MultiplierVariant.MMA,
                MultiplierVariant.FOUR_RUSSIANS_GPU,
                MultiplierVariant.GFNI,
                MultiplierVariant.FOUR_RUSSIANS_CPU)
            .stream()
            .filter(variant -> variant.isSupported(cl, Semiring.GF2))
            .findFirst()
            .orElseThrow();
    assertThat(
            MultiplierVariant.selectFastest(Product.of(Semiring.GF2, dense, dense, dense, false)))
        .isSameAs(best);
  }

  @Test
  void skipPropertyRestrictsNewContextsToPortableVariants() {
    System.setProperty("cleat.bits.skip", "wgmma, mma,GFNI");
    try (Context newContext = Context.open()) {
      MatrixWindow dense = getWindow(BitMatrix.random(newContext, 4096, 4096, 0.5, 1));
      assertThat(
              MultiplierVariant.selectFastest(Product.of(Semiring.GF2, dense, dense, dense, false)))
          .isIn(MultiplierVariant.FOUR_RUSSIANS_CPU, MultiplierVariant.FOUR_RUSSIANS_GPU);
    } finally {
      System.clearProperty("cleat.bits.skip");
    }
  }

  @Test
  void cpuSelectsAddRowsForASparseLeftOperand() {
    assumeTrue(cl.device().kind() == Device.Kind.CPU);
    MatrixWindow sparse = getWindow(BitMatrix.random(cl, 4096, 4096, 0.001, 1));
    assertThat(
            MultiplierVariant.selectFastest(
                Product.of(Semiring.BOOLEAN, sparse, sparse, sparse, false)))
        .isSameAs(MultiplierVariant.ADD_ROWS);
  }

  @Test
  @Tag("small")
  void estimatedDensityIsCloseToTheActualDensity() {
    MatrixWindow window =
        getWindow(BitMatrix.random(cl, 100, 200, 0.1, 1)).getBlock(3, 64, 90, 100);
    assertThat(BitCounts.estimateDensity(window)).isBetween(0.085, 0.115);
  }

  @Test
  void selfTestRejectsWrongResultsAndBuildFailures() {
    Multiplier noOp = new RecordingMultiplier(subproduct -> {});
    Multiplier broken =
        new RecordingMultiplier(subproduct -> cl.kernel("kernel void f() { wgmma; }"));
    assertThat(KernelSelfTest.verifyMultiplier(cl, Semiring.BOOLEAN, noOp, "a test's no-op kernel"))
        .isFalse();
    assertThat(KernelSelfTest.verifyMultiplier(cl, Semiring.GF2, broken, "a test's broken kernel"))
        .isFalse();
  }

  @Test
  void threadsCanMultiplyTheSameOperandsConcurrently() {
    ReferenceMatrix a = createRandom(600, 600);
    ReferenceMatrix expected = a.multiply(Semiring.GF2, a);
    BitMatrix x = a.upload(cl);
    IntStream.range(0, 16)
        .parallel()
        .forEach(i -> {
          try (BitMatrix square = x.gf2Product(x)) {
            expected.assertMatches(square, "product " + i);
          }
        });
  }
}
