package dev.cleat.array;

import static dev.cleat.array.SharedContext.CL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.BuildException;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.view.View;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Rounding to half, and what happens where a result needs doubles. */
class PrecisionTest {
  private static final int MAX_HALF_BITS = 0x7BFF;

  record Body(int id, double mass) {}

  @Test
  void floatsRoundToHalvesAsOnTheHost() {
    double[] values = createRoundingCases(0x1p-23);
    assertRoundsAsHost(CL.buffer(Type.FLOAT.toArray(values)));
  }

  @Test
  void doublesRoundToHalvesOnlyOnce() {
    assumeTrue(Fp64.isSupported(CL.device()), "The device has no fp64.");
    assertRoundsAsHost(CL.buffer(createRoundingCases(0x1p-52)));
  }

  @Test
  void floatScanFromLargeIntegerUsesDoubles() {
    assumeTrue(Fp64.isSupported(CL.device()), "The device has no fp64.");
    Pipeline<float[]> steps = Pipeline.of(CL.buffer(new float[] {0.5f, 2}));
    assertThat(steps.exclusiveScan(Reducer.SUM, 1700000000123L).toArray())
        .containsExactly(1700000000123.0, 1700000000123.5);
  }

  @Test
  void withoutFp64EachUseOfDoublesNamesItsCause() {
    assumeFalse(Fp64.isSupported(CL.device()), "The device has fp64.");
    Pipeline<float[]> floats = Pipeline.of(CL.buffer(new float[] {1, 2}));
    Buffer<double[]> doubles = CL.buffer(Type.DOUBLE, 2_000_000);
    assertNeedsFp64("the type double", () -> Buffers.uniform(CL, Type.DOUBLE, 2, 1));
    assertNeedsFp64("the type double2", () -> Buffers.normal(CL, Type.DOUBLE.vector(2), 2, 1));
    assertNeedsFp64("the type double", () -> Buffers.iota(CL, Type.DOUBLE, 2));
    assertNeedsFp64("the type double", () -> Pipeline.of(doubles).sum());
    assertNeedsFp64("the type double", () -> View.histogram(doubles).toString());
    assertNeedsFp64("the type double", () -> floats.scan(Reducer.SUM, Type.DOUBLE));
    assertNeedsFp64(
        "the type Body", () -> Pipeline.of(CL.buffer(Type.struct(Body.class), 1)).count());
    assertNeedsFp64("a result of type double", () -> floats.convert(Type.DOUBLE).toBuffer());
    assertNeedsFp64("a constant of type double", () -> floats.filter("(v, k) -> v > k", 0.5).sum());
    assertNeedsFp64("a function's body", () -> floats.map(Type.LONG, "v -> (double)v").toBuffer());
    assertNeedsFp64("integer 16777217", () -> floats.exclusiveScan(Reducer.SUM, 16777217));
    assertNeedsFp64("to 2.0E9", () -> Pipeline.indices(CL, 2).histogram(2, 0, 2e9));
    assertThatExceptionOfType(BuildException.class)
        .isThrownBy(() -> floats.map(Type.LONG, "v -> missing").toBuffer());
  }

  @Test
  void doublesAreGatheredOnAnyDevice() {
    assertThat(Buffers.gather(CL.buffer(new double[] {0.1, 0.2}), CL.buffer(new int[] {1})).read())
        .containsExactly(0.2);
  }

  /** Each half, each tie between two halves, and the tie's neighbors, with both signs. */
  private static double[] createRoundingCases(double epsilon) {
    DoubleStream magnitudes =
        IntStream.range(0, MAX_HALF_BITS)
            .boxed()
            .flatMapToDouble(bits -> {
              double low = Float.float16ToFloat(bits.shortValue());
              double tie = (low + Float.float16ToFloat((short) (bits + 1))) / 2;
              return DoubleStream.of(low, tie * (1 - epsilon), tie, tie * (1 + epsilon));
            });
    return DoubleStream.concat(
            magnitudes, DoubleStream.of(65519, Double.POSITIVE_INFINITY, Double.NaN))
        .flatMap(value -> DoubleStream.of(value, -value))
        .toArray();
  }

  /** The halves are widened within the kernel, so that no store rounds them. */
  private static void assertRoundsAsHost(Buffer<?> numbers) {
    float[] actual = Pipeline.of(numbers).convert(Type.HALF).convert(Type.FLOAT).toBuffer().read();
    assertThat(Arrays.mismatch(actual, Type.HALF.toArray(numbers))).isEqualTo(-1);
  }

  private static void assertNeedsFp64(String cause, ThrowingCallable call) {
    assertThatIllegalArgumentException()
        .isThrownBy(call)
        .withMessageContaining("has no double precision")
        .withMessageContaining(cause + " needs")
        .withMessageContaining("float");
  }
}
