package dev.cleat.kernels.internal.gemm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.Range;
import dev.cleat.Type;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares the error of every float multiplier with that of a sequential sum of fused
 * multiply-adds, as SGEMM computes it. Errors are relative to the sum of the terms' magnitudes.
 */
@ParameterizedClass(name = "{0}")
@MethodSource("listFloatVariants")
class AccuracyTest extends GemmTestBase {
  private static final int M = 130;
  private static final int K = 320;
  private static final int N = 133;

  /** The error that is allowed even where the sequential sum happens to be exact. */
  private static final double MIN_TOLERANCE = 0x1p-21;

  private final Variant variant;
  private final float[] a = generateFloats(M * K, _ -> random.nextGaussian());
  private final float[] b = generateFloats(K * N, _ -> random.nextGaussian());

  AccuracyTest(Variant variant) {
    super(variant.usesCpuKernels());
    this.variant = variant;
  }

  static List<Variant> listFloatVariants() {
    return Variant.listSupported().stream().filter(v -> v.type().equals(Type.FLOAT)).toList();
  }

  @Test
  void normalAndPositiveValuesAreAccurate() {
    assertAccurate(a, b);
    assertAccurate(
        generateFloats(M * K, _ -> random.nextDouble()),
        generateFloats(K * N, _ -> random.nextDouble()));
  }

  @Test
  void resultsRepeat() {
    assertThat(multiply(a, b)).isEqualTo(multiply(a, b));
  }

  @Test
  void rowsAndColumnsMayDifferInMagnitude() {
    assertAccurate(
        generateFloats(M * K, i -> Math.scalb(a[i], i / K % 61 - 30)),
        generateFloats(K * N, i -> Math.scalb(b[i], i % N % 41 - 20)));
  }

  @Test
  void smallElementsCountWhereTheirFactorsAreLarge() {
    for (int range : new int[] {12, 20, 26, 80}) {
      assertAccurate(
          generateFloats(M * K, i -> Math.scalb(a[i], i % K % range)),
          generateFloats(K * N, i -> Math.scalb(b[i], -(i / N % range))));
    }
  }

  @Test
  void aHugeElementWithAZeroFactorHidesNothing() {
    a[(M - 1) * K + 5] = 1e12f;
    Arrays.fill(b, 5 * N, 6 * N, 0);
    assertAccurate(a, b);
  }

  @Test
  void theIdentityKeepsElementsOfAnyMagnitude() {
    assertAccurate(
        generateFloats(M * K, i -> Math.scalb(a[i], -random.nextInt(40))),
        generateFloats(K * N, i -> i / N == i % N ? 1 : 0));
  }

  @Test
  void infinitiesAndNansReachOnlyTheirRowsAndColumns() {
    a[3 * K + 7] = Float.POSITIVE_INFINITY;
    a[4 * K + K - 1] = Float.NaN;
    b[7 * N + 2] = 0;
    b[9 * N + N - 1] = Float.NEGATIVE_INFINITY;
    assertAccurate(a, b);
  }

  @Test
  void resultsOverflowToInfinity() {
    assertAccurate(
        generateFloats(M * K, i -> i / K == 1 ? 1e30 : Math.abs(a[i])),
        generateFloats(K * N, i -> i % N == N - 2 ? 1e30 : Math.abs(b[i])));
  }

  @Test
  void subnormalFactorsAndResultsAreKept() {
    assumeSubnormals();
    float[] subnormals = generateFloats(M * K, i -> Math.scalb(a[i], -135));
    assertAccurate(subnormals, generateFloats(K * N, i -> Math.scalb(b[i], 100)));
    assertAccurate(subnormals, b);
  }

  /** OpenCL lets a device flush subnormal floats to zero. */
  private void assumeSubnormals() {
    Buffer<float[]> probe = cl.buffer(new float[] {Float.MIN_VALUE, 2});
    cl.kernel("kernel void scale(global float* x) { x[0] *= x[1]; }").run(Range.of(1), probe);
    assumeTrue(probe.read()[0] != 0, "The device flushes subnormals.");
  }

  private float[] multiply(float[] left, float[] right) {
    return (float[])
        Gemm.multiply(
                StridedMatrices.ofRowMajor(cl.buffer(left), M, K),
                StridedMatrices.ofRowMajor(cl.buffer(right), K, N),
                _ -> variant.multiplier())
            .read();
  }

  private void assertAccurate(float[] left, float[] right) {
    float[] actual = multiply(left, right);
    double maxError = 0;
    double maxSequentialError = 0;
    for (int i = 0; i < M * N; i++) {
      double exact = 0;
      double magnitude = Float.MIN_NORMAL;
      float sequential = 0;
      for (int k = 0; k < K; k++) {
        double term = (double) left[i / N * K + k] * right[k * N + i % N];
        exact += term;
        magnitude += Math.abs(term);
        sequential = (float) (sequential + term);
      }
      if (Float.isFinite(sequential)) {
        maxError = Math.max(maxError, Math.abs(actual[i] - exact) / magnitude);
        maxSequentialError = Math.max(maxSequentialError, Math.abs(sequential - exact) / magnitude);
      } else if (Float.compare(actual[i], sequential) != 0) {
        fail("Element %d must be %s, but was %s.", i, sequential, actual[i]);
      }
    }
    assertThat(maxError).isNotNaN().isLessThan(Math.max(MIN_TOLERANCE, 2 * maxSequentialError));
  }

  private static float[] generateFloats(int length, IntToDoubleFunction generator) {
    float[] values = new float[length];
    for (int i = 0; i < length; i++) {
      values[i] = (float) generator.applyAsDouble(i);
    }
    return values;
  }
}
