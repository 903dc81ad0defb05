package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.cleat.Buffer;
import dev.cleat.Type;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RandomTest extends KernelVariantTestBase {
  private static final int SAMPLE_COUNT = 400_003;
  private static final String INCLUDE_PHILOX = "#include \"dev/cleat/array/philox.h\"";

  /** The known answers that Random123 publishes for Philox4x32-10. */
  @Test
  @Tag("small")
  void philoxMatchesPublishedTestVectors() {
    int[] counters =
        parseHexWords(
            "00000000 00000000 00000000 00000000 ffffffff ffffffff ffffffff ffffffff"
                + " 243f6a88 85a308d3 13198a2e 03707344");
    int[] keys = parseHexWords("00000000 00000000 ffffffff ffffffff a4093822 299f31d0");
    int[] expected =
        parseHexWords(
            "6627e8d5 e169c58d bc57ac4c 9b00dbd8 408f276d 41c83b0e a20bc7c6 6d5451fd"
                + " d16cfe09 94fdcceb 5001e420 24126ea1");
    Type<int[]> block = Type.UINT.vector(4);
    Fn philox = Fn.of(block, "(c, k) -> philox(c, k)").using(INCLUDE_PHILOX);
    assertThat(
            Pipeline.of(cl.buffer(block, counters), cl.buffer(Type.UINT.vector(2), keys))
                .map(philox)
                .toBuffer()
                .read())
        .isEqualTo(expected);
    assertThat(Buffers.uniform(cl, Type.UINT, 3, 0).read()).isEqualTo(Arrays.copyOf(expected, 3));
  }

  @Test
  @Tag("small")
  void numbersDeriveFromPhiloxBlockAtTheirCounter() {
    long seed = 0x0123_4567_89AB_CDEFL;
    int[] bits = generatePhiloxStream(seed, 0);
    assertThat(Buffers.uniform(cl, Type.UINT, 99, seed).read()).isEqualTo(Arrays.copyOf(bits, 99));
    float[] uniform = Buffers.uniform(cl, Type.FLOAT, 100, seed).read();
    float[] normal = Buffers.normal(cl, Type.FLOAT, 100, seed).read();
    int[] normalBits = generatePhiloxStream(seed, 1);
    for (int i = 0; i < 100; i++) {
      assertThat(uniform[i]).isEqualTo((bits[i] >>> 8) * 0x1p-24f);
      double nonzero = (Integer.toUnsignedLong(normalBits[i & -2]) + 0.5) * 0x1p-32;
      double angle = 2 * Math.PI * (normalBits[i | 1] >>> 8) * 0x1p-24;
      double expected =
          Math.sqrt(-2 * Math.log(nonzero)) * (i % 2 == 0 ? Math.cos(angle) : Math.sin(angle));
      assertThat((double) normal[i]).isCloseTo(expected, within(1e-4));
    }
  }

  private int[] generatePhiloxStream(long seed, int stream) {
    String block = "(i, seed, stream) -> philox((uint4)((uint)i, 0, stream, 0), as_uint2(seed))";
    Fn philox = Fn.of(Type.UINT.vector(4), block, seed, stream).using(INCLUDE_PHILOX);
    return (int[]) Pipeline.indices(cl, 25).map(philox).toBuffer().read();
  }

  @Test
  void numbersDependOnlyOnSeedAndIndex() {
    float[] longer = Buffers.uniform(cl, Type.FLOAT, SAMPLE_COUNT, 7).read();
    for (int n : LENGTHS) {
      assertThat(Buffers.uniform(cl, Type.FLOAT, n, 7).read()).isEqualTo(Arrays.copyOf(longer, n));
    }
    assertThat(Buffers.uniform(cl, Type.FLOAT, SAMPLE_COUNT, 7 + (1L << 32)).read())
        .isNotEqualTo(longer);
  }

  @Test
  void samplesFollowTheirDistributionsAndAreUncorrelated() {
    for (Type<?> type : hasFp64() ? List.of(Type.FLOAT, Type.DOUBLE) : List.of(Type.FLOAT)) {
      double[] uniform = readAsDoubles(Buffers.uniform(cl, type, SAMPLE_COUNT, 1));
      DoubleSummaryStatistics range = Arrays.stream(uniform).summaryStatistics();
      assertThat(range.getMin()).isBetween(0.0, 1e-4);
      assertThat(range.getMax()).isStrictlyBetween(1 - 1e-4, 1.0);
      assertThat(computeFractionBelow(uniform, 0.3)).isCloseTo(0.3, within(0.003));
      double[] normal = readAsDoubles(Buffers.normal(cl, type, SAMPLE_COUNT, 1));
      assertThat(computeFractionBelow(normal, 0)).isCloseTo(0.5, within(0.003));
      assertThat(computeFractionBelow(normal, 1)).isCloseTo(0.8413, within(0.003));
      assertThat(computeFractionBelow(normal, -3)).isCloseTo(0.00135, within(0.0003));
      double correlationSum = 0;
      for (int i = 1; i < SAMPLE_COUNT; i++) {
        correlationSum += normal[i] * normal[i - 1] + normal[i] * normal[i] * (uniform[i] - 0.5);
      }
      assertThat(correlationSum / SAMPLE_COUNT).isCloseTo(0, within(0.008));
    }
  }

  private static double[] readAsDoubles(Buffer<?> numbers) {
    return Type.DOUBLE.toArray(numbers);
  }

  private static double computeFractionBelow(double[] numbers, double limit) {
    return Arrays.stream(numbers).filter(v -> v < limit).count() / (double) numbers.length;
  }

  private static int[] parseHexWords(String hex) {
    return Arrays.stream(hex.split(" ")).mapToInt(HexFormat::fromHexDigits).toArray();
  }
}
