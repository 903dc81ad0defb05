package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.cleat.Buffer;
import dev.cleat.Type;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SortTest extends KernelVariantTestBase {
  private static final double[] SPECIAL_VALUES = {
    0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.MIN_VALUE
  };

  @Test
  @Tag("small")
  void sortsIntsOfEveryLength() {
    for (int n : LENGTHS) {
      int[] x = generateInts(n + 1);
      Buffer<int[]> numbers = cl.buffer(x);
      assertThat(Buffers.sort(numbers.slice(1, n + 1)).read())
          .isEqualTo(Arrays.stream(x).skip(1).sorted().toArray());
      assertThat(numbers.read()).isEqualTo(x);
    }
  }

  @Test
  void sortsSkewedKeys() {
    for (IntUnaryOperator skew :
        List.<IntUnaryOperator>of(
            v -> 7,
            v -> v & 1,
            v -> v & 0xFF00_FF00,
            v -> v >> 20,
            v -> v >> (v & 31),
            v -> v % 1000 == 0 ? v : v & 0xFFF,
            v -> v | Integer.MAX_VALUE)) {
      int[] x = Arrays.stream(generateInts(700_001)).map(skew).toArray();
      assertThat(Buffers.sort(cl.buffer(x)).read()).isEqualTo(Arrays.stream(x).sorted().toArray());
    }
  }

  @Test
  void sortsLongKeysStablyWithAnySegmentDistribution() {
    int n = 450_007;
    for (LongUnaryOperator distribution :
        List.<LongUnaryOperator>of(
            v -> v,
            v -> v >> 30,
            v -> v & 0xFFFF_0000_0000_0F0FL,
            v -> v % 100_000 * 0x9E37_79B9_7F4A_7C15L,
            v -> v % 50 == 0 ? v & 0xFFFF_FFFFL : v,
            v -> v % 1000 == 0 ? Long.MAX_VALUE : v,
            v -> Double.doubleToLongBits((double) v * (double) (v >> 9 & 0xFFFF)))) {
      long[] x = random.longs(n + 1).map(distribution).toArray();
      Buffer<long[]> keys = cl.buffer(x).slice(1, n + 1);
      assertThat(Buffers.sort(keys).read()).isEqualTo(Arrays.stream(x).skip(1).sorted().toArray());
      assertThat(Buffers.argsort(keys).read())
          .isEqualTo(computeStableOrder(n, Comparator.comparingLong(i -> x[i + 1])));
    }
  }

  @Test
  void floatsAreOrderedAsArraysSortDoes() {
    for (int n : new int[] {100, 200_003, 450_007}) {
      float[] x = generateFloats(n);
      double[] y = random.longs(n).mapToDouble(Double::longBitsToDouble).toArray();
      for (int i = 0; i < n; i += 3) {
        y[i] = SPECIAL_VALUES[random.nextInt(SPECIAL_VALUES.length)];
        x[i] = i % 7 == 0 ? Float.intBitsToFloat(-1 - i) : (float) y[i];
      }
      float[] floats = Buffers.sort(cl.buffer(x)).read();
      double[] doubles = Buffers.sort(cl.buffer(y)).read();
      Arrays.sort(x);
      Arrays.sort(y);
      assertThat(floats).isEqualTo(x);
      assertThat(doubles).isEqualTo(y);
    }
  }

  @Test
  void unsignedAndNarrowKeysSortByValue() {
    long[] x = random.longs(70_001).toArray();
    assertThat(Buffers.sort(cl.buffer(Type.ULONG, x)).read())
        .isEqualTo(
            Arrays.stream(x).boxed().sorted(Long::compareUnsigned).mapToLong(v -> v).toArray());
    byte[] bytes = new byte[70_001];
    random.nextBytes(bytes);
    byte[] sorted = Buffers.sort(cl.buffer(bytes)).read();
    Arrays.sort(bytes);
    assertThat(sorted).isEqualTo(bytes);
    assertThat(Buffers.sort(cl.buffer(Type.HALF, new float[] {Float.NaN, 0, -0f, -2, 1})).read())
        .isEqualTo(new float[] {-2, -0f, 0, 1, Float.NaN});
  }

  @Test
  @Tag("small")
  void argsortIsStable() {
    for (int n : LENGTHS) {
      long[] x = random.longs(n, -20, 20).map(v -> v << 28).toArray();
      assertThat(Buffers.argsort(cl.buffer(x)).read())
          .isEqualTo(computeStableOrder(n, Comparator.comparingLong(i -> x[i])));
    }
  }

  @Test
  void valuesOfAnyTypeFollowTheirKeys() {
    int n = 410_001;
    float[] keys = generateFloats(n);
    IntStream.range(0, n / 2)
        .forEach(i -> keys[2 * i] = Float.intBitsToFloat(i % 2 == 0 ? -1 - i : 0));
    long[] order = computeStableOrder(n, Comparator.comparingDouble(i -> keys[i]));
    for (Type<int[]> type : List.of(Type.INT, Type.INT.vector(4))) {
      int lanes = type.lanes();
      int[] values = generateInts(n * lanes);
      try (var sorted = Buffers.sortByKey(cl.buffer(keys), cl.buffer(type, values))) {
        assertThat(sorted.keys().reinterpret(Type.INT).read())
            .isEqualTo(
                Arrays.stream(order)
                    .mapToInt(i -> Float.floatToRawIntBits(keys[(int) i]))
                    .toArray());
        assertThat(sorted.values().read())
            .isEqualTo(
                IntStream.range(0, n * lanes)
                    .map(i -> values[(int) order[i / lanes] * lanes + i % lanes])
                    .toArray());
      }
    }
  }

  @Test
  void uniqueSortsAndDedupeDoesNot() {
    int[] x = random.ints(100_003, -3000, 3000).toArray();
    assertThat(Buffers.unique(cl.buffer(x)).read())
        .isEqualTo(Arrays.stream(x).distinct().sorted().toArray());
    assertThat(Buffers.unique(cl.buffer(Type.INT, 0))).isEmpty();
    float nan = Float.NaN;
    assertThat(Buffers.dedupe(cl.buffer(new float[] {1, 1, nan, nan, 0, -0f, 1})).read())
        .isEqualTo(new float[] {1, nan, 0, -0f, 1});
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Buffers.sort(cl.buffer(Type.FLOAT.vector(4), 2)))
        .withMessageContaining("float4");
  }

  private static long[] computeStableOrder(int n, Comparator<Integer> order) {
    return IntStream.range(0, n).boxed().sorted(order).mapToLong(i -> i).toArray();
  }
}
