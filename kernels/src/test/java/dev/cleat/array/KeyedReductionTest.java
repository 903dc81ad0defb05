package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import dev.cleat.Buffer;
import java.math.BigDecimal;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class KeyedReductionTest extends KernelVariantTestBase {
  @Test
  @Tag("small")
  void sumsFloatsByFewDenseKeys() {
    checkFloatSums(1500, () -> 2 * random.nextInt(7));
  }

  @Test
  @Tag("small")
  void sumsFloatsBySparseKeys() {
    checkFloatSums(1500, () -> random.nextInt(3) * 700_000_000);
  }

  @Test
  void sumsFloatsByManyNegativeOrSkewedKeys() {
    checkFloatSums(0, () -> 0);
    checkFloatSums(100_003, () -> random.nextInt(5000) - 2500);
    checkFloatSums(100_003, () -> random.nextInt(4) == 0 ? random.nextInt() : 7);
    checkFloatSums(100_003, () -> 1_000_000_000 + random.nextInt(3));
  }

  @Test
  void keepsSpecialValuesInTheirOwnGroups() {
    float max = Float.MAX_VALUE;
    float infinity = Float.POSITIVE_INFINITY;
    float tiny = Float.MIN_NORMAL;
    float[] values = {
      Float.NaN, 1, infinity, 1, infinity, -infinity, max, max, 0, 3, -3, tiny, tiny, -max
    };
    int[] groups = {0, 0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6, 7};
    for (int spacing : new int[] {1, 1000, 100_000_000}) {
      int[] keys = IntStream.of(groups).map(group -> group * spacing).toArray();
      Buffer<?> sums =
          Buffers.reduceByKey(cl.buffer(keys), cl.buffer(values), Reducer.SUM).values();
      assertThat((float[]) sums.read())
          .isEqualTo(new float[] {Float.NaN, infinity, Float.NaN, infinity, 0, 0, 2 * tiny, -max});
    }
  }

  @Test
  void appliesAnOperatorThatDoesNotCommuteInOrder() {
    Reducer lastNonzero = Reducer.of("(a, b) -> b != 0 ? b : a");
    for (int spacing : new int[] {1, 100_000_000}) {
      int[] keys = random.ints(200_000, 0, 5).map(key -> key * spacing).toArray();
      int[] values = random.ints(keys.length).map(v -> v % 500 == 0 ? v : 0).toArray();
      Map<Integer, Integer> expected = new TreeMap<>();
      for (int i = 0; i < keys.length; i++) {
        expected.merge(keys[i], values[i], (a, b) -> b != 0 ? b : a);
      }
      assertThat(Buffers.reduceByKey(cl.buffer(keys), cl.buffer(values), lastNonzero).values())
          .containsExactlyElementsOf(expected.values());
    }
  }

  @Test
  void groupsAllNansAndBothZeros() {
    Buffer<float[]> keys = cl.buffer(new float[] {Float.NaN, 0f, -2.5f, -0f, -Float.NaN});
    Buffers.Sorted<float[], ?> maxima =
        Buffers.reduceByKey(keys, cl.buffer(new int[] {1, 2, 3, 4, 5}), Reducer.MAX);
    assertThat(maxima.keys().read()).isEqualTo(new float[] {-2.5f, 0f, Float.NaN});
    assertThat(maxima.values()).containsExactly(3, 4, 5);
  }

  @Test
  void addsByIndexOrLeavesTheTargetUnchanged() {
    int[] expected = random.ints(300, -1000, 1000).toArray();
    Buffer<int[]> target = cl.buffer(expected);
    int[] indices = random.ints(20_000, 10, 200).toArray();
    int[] values = random.ints(indices.length, -1000, 1000).toArray();
    for (int i = 0; i < indices.length; i++) {
      expected[indices[i]] += values[i];
    }
    Buffers.scatterAdd(cl.buffer(values), cl.buffer(indices), target);
    Buffer<int[]> large = cl.buffer(new int[] {Integer.MAX_VALUE, Integer.MAX_VALUE});
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> Buffers.scatterAdd(large, cl.buffer(new int[] {1, 1}), target));
    assertThatExceptionOfType(IndexOutOfBoundsException.class)
        .isThrownBy(() -> Buffers.scatterAdd(large, cl.buffer(new int[] {1, -4}), target))
        .withMessageContaining("-4");
    assertThat(target.read()).isEqualTo(expected);
  }

  /** The values are far from zero, or span many magnitudes, so a float accumulator would fail. */
  private void checkFloatSums(int length, IntSupplier keyGenerator) {
    int[] keys = IntStream.generate(keyGenerator).limit(length).toArray();
    float[] values = generateFloats(length);
    Map<Integer, BigDecimal> sums = new TreeMap<>();
    for (int i = 0; i < length; i++) {
      values[i] =
          keys[i] % 4 == 0 ? Math.scalb(values[i], random.nextInt(-80, 80)) : values[i] - 1e6f;
      sums.merge(keys[i], new BigDecimal(values[i]), BigDecimal::add);
    }
    Buffers.Sorted<int[], ?> result =
        Buffers.reduceByKey(cl.buffer(keys), cl.buffer(values), Reducer.SUM);
    assertThat(result.keys().read())
        .isEqualTo(sums.keySet().stream().mapToInt(Integer::intValue).toArray());
    float[] actual = (float[]) result.values().read();
    int index = 0;
    for (BigDecimal sum : sums.values()) {
      assertThat(actual[index++])
          .isCloseTo(sum.floatValue(), within(2 * Math.ulp(sum.floatValue())));
    }
  }
}
