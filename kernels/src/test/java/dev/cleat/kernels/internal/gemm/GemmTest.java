package dev.cleat.kernels.internal.gemm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.cleat.Buffer;
import dev.cleat.Device;
import dev.cleat.Type;
import dev.cleat.kernels.internal.gemm.HostOperand.Layout;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Tests the entry point, with the multipliers that it selects for the default device. */
class GemmTest extends GemmTestBase {
  private static final int RANDOM_CASE_COUNT = 300;
  private static final int MAX_BATCH_RANK = 6;

  GemmTest() {
    super(Device.preferred().kind() == Device.Kind.CPU);
  }

  @Test
  void multipliesRandomShapesAndStrides() {
    for (int i = 0; i < RANDOM_CASE_COUNT; i++) {
      long[] batchShape = random.longs(random.nextInt(MAX_BATCH_RANK + 1), 1, 4).toArray();
      long k = random.nextInt(20);
      assertProduct(
          createOperand(batchShape, random.nextInt(12), k),
          createOperand(batchShape, k, random.nextInt(12)),
          MultiplierSelector::selectFastest);
    }
  }

  @Test
  void multipliesMoreBatchAxesThanOneLaunchIndexes() {
    assertProduct(
        new HostOperand(Type.FLOAT, Layout.ROW_MAJOR, random, 2, 1, 3, 1, 2, 1, 2, 3),
        new HostOperand(Type.FLOAT, Layout.ROW_MAJOR, random, 1, 3, 1, 2, 1, 2, 3, 2),
        MultiplierSelector::selectFastest);
  }

  @Test
  void multipliesAResultOfSeveralLargeTiles() {
    assertProduct(
        new HostOperand(Type.FLOAT, Layout.ROW_MAJOR, random, 1100, 260),
        new HostOperand(Type.FLOAT, Layout.COLUMN_MAJOR, random, 260, 1070),
        MultiplierSelector::selectFastest);
  }

  @Test
  void multipliesSlicesAtAnyOffset() {
    Buffer<float[]> values = cl.buffer(new float[] {9, 1, 2, 3, 4, 5, 6});
    Buffer<?> product =
        Gemm.multiply(
            StridedMatrices.ofRowMajor(values.slice(1, 5), 2, 2),
            StridedMatrices.of(values.slice(3, 7), 1, new long[] {2, 1}, new long[] {2, 0}));
    assertThat((float[]) product.read()).containsExactly(16, 36);
  }

  @Test
  void anEmptyBatchGivesAnEmptyResult() {
    Buffer<float[]> values = cl.buffer(new float[6]);
    assertThat(
            Gemm.multiply(
                    StridedMatrices.ofRowMajor(values, 0, 2, 3),
                    StridedMatrices.ofRowMajor(values, 1, 3, 2))
                .length())
        .isZero();
  }

  @Test
  void aLongSumDoesNotStallAtTheFloatPrecision() {
    long depth = 3 << 23;
    Buffer<float[]> one = cl.buffer(new float[] {1});
    Buffer<?> product =
        Gemm.multiply(
            StridedMatrices.of(one, 0, new long[] {1, depth}, new long[2]),
            StridedMatrices.of(one, 0, new long[] {depth, 1}, new long[2]));
    assertThat((float[]) product.read()).containsExactly((float) depth);
  }

  @Test
  void rejectsMismatchedOperands() {
    Buffer<float[]> floats = cl.buffer(new float[18]);
    StridedMatrices left = StridedMatrices.ofRowMajor(floats, 2, 2, 3);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Gemm.multiply(left, StridedMatrices.ofRowMajor(floats, 2, 3)))
        .withMessage("Cannot multiply shapes [2, 2, 3] and [2, 3]: the inner sizes differ.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Gemm.multiply(left, StridedMatrices.ofRowMajor(floats, 3, 3, 2)))
        .withMessageContaining("batch axes");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Gemm.multiply(left, StridedMatrices.ofRowMajor(cl.buffer(new int[6]), 3, 2)))
        .withMessageContaining("float and int");
    StridedMatrices flags = StridedMatrices.ofRowMajor(cl.buffer(new boolean[1]), 1, 1);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Gemm.multiply(flags, flags))
        .withMessageContaining("numeric scalar type");
  }

  @Test
  void rejectsAViewOutsideItsBuffer() {
    Buffer<float[]> floats = cl.buffer(new float[6]);
    long[] shape = {2, 3};
    for (long[] strides : new long[][] {{4, 1}, {-3, 1}, {1, Long.MAX_VALUE}}) {
      assertThatIndexOutOfBoundsException()
          .isThrownBy(() -> StridedMatrices.of(floats, 0, shape, strides))
          .withMessageContaining("length 6");
    }
  }

  /** Drops some leading batch axes, and gives some of the others the size 1. */
  private HostOperand createOperand(long[] batchShape, long rowCount, long columnCount) {
    int start = random.nextBoolean() ? 0 : random.nextInt(batchShape.length + 1);
    long[] shape = Arrays.copyOfRange(batchShape, start, batchShape.length + 2);
    Arrays.setAll(shape, i -> random.nextInt(4) == 0 ? 1 : shape[i]);
    shape[shape.length - 2] = rowCount;
    shape[shape.length - 1] = columnCount;
    return new HostOperand(
        Type.FLOAT, Layout.select(random.nextInt(Layout.values().length)), random, shape);
  }
}
