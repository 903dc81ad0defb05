package dev.cleat.lambda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.DeviceMath;
import dev.cleat.DeviceTestBase;
import dev.cleat.KernelBody;
import dev.cleat.Range;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Compares Java's operators, methods and statements on a device with the same code on the host. */
@SuppressWarnings({"NarrowCalculation", "IntLongMath"}) // The int operations are under test.
class LanguageTest extends DeviceTestBase {
  /** Computes one of several features from two operands, each of which is given as 64 bits. */
  private interface Features extends Serializable {
    long evaluate(int feature, long a, long b);
  }

  private static final long[] INTEGERS = {
    0,
    1,
    -1,
    2,
    3,
    -7,
    10,
    31,
    32,
    65,
    200,
    40_000,
    Integer.MAX_VALUE,
    Integer.MIN_VALUE,
    Long.MAX_VALUE,
    Long.MIN_VALUE,
    0x1234_5678_9ABC_DEF1L
  };

  private static final double[] REALS = {
    0.0,
    -0.0,
    1,
    -1,
    0.5,
    -2.5,
    2.5,
    0.1,
    1e-3,
    7.75,
    3e10,
    -3e19,
    8_388_609,
    Double.NaN,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY
  };

  @Test
  void controlFlowAndObjectsMatchTheHost() {
    assertSameResults(
        LanguageFeatures.FEATURE_COUNT,
        INTEGERS,
        (feature, a, b) -> LanguageFeatures.evaluate(feature, (int) a, (int) b));
  }

  @Test
  void integerOperationsMatchTheHost() {
    assertSameResults(22, INTEGERS, LanguageTest::evaluateIntegers);
  }

  @Test
  void floatOperationsMatchTheHostWithoutDoubles() {
    long[] operands = new long[REALS.length];
    for (int i = 0; i < REALS.length; i++) {
      operands[i] = Float.floatToRawIntBits((float) REALS[i]);
    }
    Features features =
        (feature, a, b) ->
            evaluateFloats(feature, Float.intBitsToFloat((int) a), Float.intBitsToFloat((int) b));
    assertSameResults(14, operands, features);
    assertThat(cl.generateSource(i -> operands[i] = features.evaluate(i, operands[i], i)))
        .doesNotContain("double");
  }

  @Test
  void doubleOperationsMatchTheHost() {
    assumeTrue(cl.device().extensions().contains("cl_khr_fp64"), "no fp64");
    long[] operands = Arrays.stream(REALS).mapToLong(Double::doubleToRawLongBits).toArray();
    assertSameResults(
        10,
        operands,
        (feature, a, b) ->
            evaluateDoubles(feature, Double.longBitsToDouble(a), Double.longBitsToDouble(b)));
  }

  @Test
  void transcendentalFunctionsAreCloseToTheHost() {
    Random random = new Random(1);
    float[] x = new float[64];
    for (int i = 0; i < x.length; i++) {
      x[i] = random.nextFloat(0.1f, 0.9f);
    }
    float[] actual = new float[x.length];
    cl.parallelFor(Range.of(x.length), i -> actual[i] = sumFunctions(x[i]));
    for (int i = 0; i < x.length; i++) {
      assertThat(actual[i]).isCloseTo(sumFunctions(x[i]), within(1e-4f));
    }
  }

  @Test
  void reciprocalSquareRootIsCloseToTheHostWithoutDoubles() {
    float[] values = {4, 0.01f, 0, -1};
    KernelBody.Int1D body = i -> values[i] = DeviceMath.rsqrt(values[i]);
    cl.parallelFor(Range.of(values.length), body);
    assertThat(values[0]).isCloseTo(DeviceMath.rsqrt(4f), within(1e-6f));
    assertThat(values[1]).isCloseTo(10, within(1e-5f));
    assertThat(values[2]).isEqualTo(Float.POSITIVE_INFINITY);
    assertThat(values[3]).isNaN();
    assertThat(cl.generateSource(body)).contains("rsqrt(").doesNotContain("double");
  }

  private void assertSameResults(int featureCount, long[] operands, Features features) {
    int count = operands.length;
    long[][][] results = new long[featureCount][count][count];
    KernelBody.Int3D body =
        (j, i, feature) ->
            results[feature][i][j] = features.evaluate(feature, operands[i], operands[j]);
    cl.parallelFor(Range.of(count, count, featureCount), body);
    KernelBody.runOnHost(
        Range.of(count, count, featureCount),
        (j, i, feature) ->
            assertThat(results[feature][i][j])
                .as("feature %s of the operands %s and %s", feature, i, j)
                .isEqualTo(features.evaluate(feature, operands[i], operands[j])));
  }

  @SuppressWarnings("UnnecessaryLongToIntConversion") // The conversion is under test.
  private static long evaluateIntegers(int feature, long a, long b) {
    int x = (int) a;
    int y = (int) b;
    return switch (feature) {
      case 0 -> mix(x + y, x - y, x * y, -x);
      case 1 -> mix(a + b, a - b, a * b, -a);
      case 2 -> y == 0 ? 0 : mix(x / y, x % y, Math.floorDiv(x, y), Math.floorMod(x, y));
      case 3 -> b == 0 ? 0 : mix(a / b, a % b, Math.floorDiv(a, b), Math.ceilDiv(a, b));
      case 4 -> mix(x << y, x >> y, x >>> y, (x & y) ^ (~x | y));
      case 5 -> mix(a << y, a >> y, a >>> y, (a & b) ^ (~a | b));
      case 6 -> mix((byte) x, (short) x, (char) x, Byte.toUnsignedInt((byte) y));
      case 7 -> mix(x + 1 > x ? 1 : 0, a < b ? 1 : 0, a >= b ? 1 : 0, a == b ? 1 : 0);
      case 8 -> mix(Math.abs(x), Math.abs(a), Math.min(x, y), Math.max(a, b));
      case 9 -> mix(Integer.bitCount(x), Long.bitCount(a), Integer.signum(x), Long.signum(a));
      case 10 ->
          mix(
              Integer.numberOfLeadingZeros(x),
              Long.numberOfTrailingZeros(a),
              Integer.highestOneBit(x),
              Long.lowestOneBit(a));
      case 11 ->
          mix(
              Integer.reverse(x),
              Long.reverseBytes(a),
              Short.reverseBytes((short) x),
              Character.reverseBytes((char) x));
      case 12 -> mix(Integer.rotateLeft(x, y), Long.rotateRight(a, y), 0, 0);
      case 13 ->
          mix(
              Integer.compare(x, y),
              Long.compare(a, b),
              Long.compareUnsigned(a, b),
              Boolean.compare(x > 0, y > 0));
      case 14 ->
          y == 0
              ? 0
              : mix(
                  Integer.divideUnsigned(x, y),
                  Long.remainderUnsigned(a, b),
                  Math.floorMod(a, y),
                  0);
      case 15 ->
          mix(Math.multiplyHigh(a, b), Math.unsignedMultiplyHigh(a, b), Math.multiplyFull(x, y), 0);
      case 16 ->
          mix(
              Integer.compress(x, y),
              Long.expand(a, b),
              Integer.toUnsignedLong(x),
              Long.hashCode(a));
      case 17 -> mix(Math.clamp(a, -5, 100), Math.clamp(a, -5L, Math.max(b, 0L)), 0, 0);
      case 18 -> mix(Math.addExact((short) x, (short) y), Math.multiplyExact((long) x, y), 0, 0);
      case 19 ->
          mix(Math.toIntExact(a >> 32), Math.negateExact((long) x), Math.absExact((byte) x), 0);
      case 20 -> mix(toBits((float) x), toBits((float) a), 0, 0);
      default -> mix(Integer.sum(x, y), Long.min(a, b), Integer.max(x, y), 0);
    };
  }

  private static long evaluateFloats(int feature, float x, float y) {
    return switch (feature) {
      case 0 -> mix(toBits(x + y), toBits(x - y), toBits(x * y), toBits(-x));
      case 1 -> toBits(x * y + 0.3f);
      case 2 -> toBits(x % y);
      case 3 -> mix(x < y ? 1 : 0, x <= y ? 1 : 0, x > y ? 1 : 0, x >= y ? 1 : 0);
      case 4 -> mix(!(x < y) ? 1 : 0, !(x >= y) ? 1 : 0, x == y ? 1 : 0, x != y ? 1 : 0);
      case 5 -> mix((int) x, (long) x, (byte) x, (char) x);
      case 6 ->
          mix(toBits(Math.min(x, y)), toBits(Math.max(x, y)), toBits(Math.abs(x)), Math.round(x));
      case 7 ->
          mix((int) Math.floor(x), toBits((float) Math.ceil(x)), toBits((float) Math.rint(x)), 0);
      case 8 ->
          mix(
              Float.compare(x, y),
              Float.isNaN(x) ? 1 : 0,
              Float.isFinite(x) ? 1 : 0,
              Float.isInfinite(x) ? 1 : 0);
      case 9 -> mix(toBits(Math.signum(x)), Math.getExponent(x), toBits(Math.scalb(x, 3)), 0);
      case 10 -> toBits(Float.float16ToFloat(Float.floatToFloat16(x)));
      case 11 -> mix(toBits(Math.clamp(x, -1f, 2f)), x < 0.5 ? 1 : 0, 0, 0);
      case 12 -> toBits(x / y);
      default -> toBits((float) Math.sqrt(x));
    };
  }

  private static long evaluateDoubles(int feature, double x, double y) {
    return switch (feature) {
      case 0 -> mix(toBits(x + y), toBits(x - y), toBits(x * y), toBits(x / y));
      case 1 -> mix(toBits(x * y + 0.3), toBits(Math.fma(x, y, 0.3)), 0, 0);
      case 2 -> mix(toBits(x % y), toBits(Math.IEEEremainder(x, y)), 0, 0);
      case 3 -> mix(x < y ? 1 : 0, !(x <= y) ? 1 : 0, x == y ? 1 : 0, Double.compare(x, y));
      case 4 -> mix((int) x, (long) x, toBits((float) x), Math.round(x));
      case 5 ->
          mix(
              toBits(Math.sqrt(x)),
              toBits(Math.floor(x)),
              toBits(Math.rint(x)),
              toBits(StrictMath.ceil(x)));
      case 6 -> mix(toBits(Math.nextUp(x)), toBits(Math.ulp(x)), toBits(Math.nextAfter(x, y)), 0);
      case 7 ->
          mix(toBits(Math.toRadians(x)), toBits(Math.toDegrees(x)), toBits(Math.min(x, y)), 0);
      case 8 -> toBits(Math.copySign(x, Double.isNaN(y) ? 1 : y));
      default -> toBits((float) ((float) x * 0.1));
    };
  }

  private static float sumFunctions(float x) {
    return (float) Math.sin(x)
        + 2 * (float) Math.cos(x)
        + 3 * (float) Math.tan(x)
        + (float) Math.asin(x)
        - (float) Math.acos(x)
        + (float) Math.atan2(x, 2)
        + (float) Math.exp(x)
        + (float) Math.log(x)
        + (float) Math.log1p(x)
        + (float) Math.pow(x, 1.5)
        + (float) Math.cbrt(x)
        + (float) Math.hypot(x, 3)
        + (float) Math.tanh(x);
  }

  private static long mix(long a, long b, long c, long d) {
    return ((a * 1_000_003 + b) * 1_000_003 + c) * 1_000_003 + d;
  }

  private static long toBits(float value) {
    return Float.floatToIntBits(value);
  }

  private static long toBits(double value) {
    return Double.doubleToLongBits(value);
  }
}
