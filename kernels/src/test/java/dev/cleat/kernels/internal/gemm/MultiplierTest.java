package dev.cleat.kernels.internal.gemm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Device;
import dev.cleat.Type;
import dev.cleat.kernels.internal.gemm.HostOperand.Layout;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests every multiplier that the device supports against exact products on the host. */
@ParameterizedClass(name = "{0}")
@MethodSource("dev.cleat.kernels.internal.gemm.Variant#listSupported")
class MultiplierTest extends GemmTestBase {
  private static final int[] BOUNDARY_SIZES = {2, 4, 6, 8, 16, 32, 64, 96, 128, 256};
  private static final int BOUNDARY_CASE_COUNT = 32;

  private final Variant variant;

  MultiplierTest(Variant variant) {
    super(variant.usesCpuKernels());
    this.variant = variant;
  }

  @BeforeEach
  void assumeTypeSupported() {
    assumeSupported(variant.type());
  }

  @Test
  @Tag("small")
  void multipliesSmallMatrices() {
    assertProduct(Layout.ROW_MAJOR, new long[] {7, 19}, new long[] {19, 18});
    assertProduct(Layout.COLUMN_MAJOR, new long[] {2, 9, 300}, new long[] {2, 300, 1});
  }

  @Test
  void multipliesSizesAroundTileEdgesInAllLayouts() {
    for (int i = 0; i < BOUNDARY_CASE_COUNT; i++) {
      long k = selectBoundarySize();
      assertProduct(
          createOperand(Layout.select(i), selectBoundarySize(), k),
          createOperand(Layout.select(i / Layout.values().length), k, selectBoundarySize()),
          variant::selectMultiplier);
    }
  }

  @Test
  void multipliesVectors() {
    for (Layout layout : Layout.values()) {
      assertProduct(layout, new long[] {1, 1}, new long[] {1, 1});
      assertProduct(layout, new long[] {1, 531}, new long[] {531, 1100});
      assertProduct(layout, new long[] {1100, 531}, new long[] {531, 1});
      assertProduct(layout, new long[] {37, 1}, new long[] {1, 41});
    }
  }

  @Test
  void splitsALongInnerDimension() {
    assertProduct(Layout.ROW_MAJOR, new long[] {1, 70_001}, new long[] {70_001, 1});
    assertProduct(Layout.SCATTERED, new long[] {2, 5, 2100}, new long[] {2, 2100, 9});
  }

  @Test
  void broadcastsBatches() {
    assertProduct(Layout.ROW_MAJOR, new long[] {50, 3, 3}, new long[] {50, 3, 3});
    assertProduct(Layout.ROW_MAJOR, new long[] {3, 1, 40, 72}, new long[] {2, 72, 136});
    assertProduct(Layout.SCATTERED, new long[] {2, 3, 2, 2, 5, 7}, new long[] {2, 1, 2, 2, 7, 6});
  }

  @Test
  void computesMoreTilesThanTheDeviceHoldsAtOnce() {
    assumeTrue(
        cl.device().kind() == Device.Kind.GPU
            && !(variant.multiplier() instanceof TiledGpuMultiplier)
            && variant.multiplier() instanceof GpuTileMultiplier);
    assertProduct(Layout.ROW_MAJOR, new long[] {2300, 136}, new long[] {136, 2504});
  }

  @Test
  void passesTheSelfTest() {
    assumeTrue(variant.type().arrayClass() == float[].class || variant.type().equals(Type.DOUBLE));
    assertThat(KernelSelfTest.isCorrect(cl, ElementType.of(variant.type()), variant.multiplier()))
        .isTrue();
  }

  private long selectBoundarySize() {
    return BOUNDARY_SIZES[random.nextInt(BOUNDARY_SIZES.length)] + random.nextLong(-1, 2);
  }

  private HostOperand createOperand(Layout layout, long... shape) {
    boolean needsAlignment = variant.multiplier() instanceof HopperDirectMultiplier;
    return new HostOperand(variant.type(), needsAlignment ? Layout.PADDED : layout, random, shape);
  }

  private void assertProduct(Layout layout, long[] leftShape, long[] rightShape) {
    assertProduct(
        createOperand(layout, leftShape),
        createOperand(layout, rightShape),
        variant::selectMultiplier);
  }
}
