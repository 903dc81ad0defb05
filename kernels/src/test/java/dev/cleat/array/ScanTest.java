package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.cleat.Buffer;
import dev.cleat.Type;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ScanTest extends KernelVariantTestBase {
  @Test
  @Tag("small")
  void inclusiveAndExclusiveSumsWidenToLong() {
    for (int n : LENGTHS) {
      int[] x = generateInts(n);
      long[] sums = Arrays.stream(x).asLongStream().toArray();
      Arrays.parallelPrefix(sums, Long::sum);
      Pipeline<int[]> numbers = Pipeline.of(cl.buffer(x));
      assertThat(numbers.scan(Reducer.SUM).read()).isEqualTo(sums);
      assertThat(numbers.exclusiveScan(Reducer.SUM, 5).read())
          .isEqualTo(IntStream.range(0, n).mapToLong(i -> 5 + sums[i] - x[i]).toArray());
    }
  }

  @Test
  void throwsIfAResultOverflowsItsType() {
    int max = Integer.MAX_VALUE;
    assertThat(Pipeline.of(cl.buffer(new int[] {max, -1, 1})).scan(Reducer.SUM, Type.INT).read())
        .containsExactly(max, max - 1, max);
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(
            () -> Pipeline.of(cl.buffer(new int[] {max, 1, -1})).scan(Reducer.SUM, Type.INT));
    Pipeline<long[]> longs = Pipeline.of(cl.buffer(new long[] {Long.MAX_VALUE, 1}));
    assertThatExceptionOfType(ArithmeticException.class).isThrownBy(() -> longs.scan(Reducer.SUM));
  }

  @Test
  @Tag("small")
  void sameWidthSumsReachTypeLimitsAndThrowBeyondThem() {
    for (int n : LENGTHS) {
      if (n > 0) {
        assertExactAtLimits(Type.INT, n, Integer.MIN_VALUE, Integer.MAX_VALUE);
        assertExactAtLimits(Type.LONG, n, Long.MIN_VALUE, Long.MAX_VALUE);
      }
    }
  }

  /** The prefix sums alternate between the type's limits, so most partial sums would overflow. */
  private <A> void assertExactAtLimits(Type<A> type, int n, long minValue, long maxValue) {
    long[] cycle = {-1, minValue, -1, 0, maxValue, 0, 0};
    long[] sums = IntStream.range(0, n).mapToLong(i -> cycle[i % cycle.length]).toArray();
    Buffer<A> x =
        createBuffer(
            type, IntStream.range(0, n).mapToLong(i -> sums[i] - (i == 0 ? 0 : sums[i - 1])));
    A expected = createBuffer(type, Arrays.stream(sums)).read();
    assertThat(Pipeline.of(x).scan(Reducer.SUM, type).read()).isEqualTo(expected);
    assertThat(Pipeline.of(x.slice(1, n)).exclusiveScan(Reducer.SUM, -1, type).read())
        .isEqualTo(createBuffer(type, Arrays.stream(sums, 0, n - 1)).read());
    for (int index : new int[] {1, 4, n / 14 * 7 + 1, n / 14 * 7 + 4, n - 1}) {
      if (index < n && (sums[index] == minValue || sums[index] == maxValue)) {
        // Moves the previous prefix sum toward the limit, so that this one exceeds it.
        Buffer<A> overflowing = x.copy().set(index - 1, sums[index] < 0 ? -2 : 2);
        assertThatExceptionOfType(ArithmeticException.class)
            .isThrownBy(() -> Pipeline.of(overflowing).scan(Reducer.SUM, type));
        Pipeline<A> throughOverflow = Pipeline.of(overflowing.slice(0, index + 1));
        assertThat(throughOverflow.exclusiveScan(Reducer.SUM, 0, type).length())
            .isEqualTo(index + 1);
      }
    }
  }

  private <A> Buffer<A> createBuffer(Type<A> type, LongStream values) {
    return cl.buffer(type, type.toArray(values.boxed().toList()));
  }

  @Test
  void exclusiveScanAcceptsInitialValueBeyondElementType() {
    Pipeline<int[]> x = Pipeline.of(cl.buffer(new int[] {2, 0}));
    assertThat((long[]) x.exclusiveScan(Reducer.SUM, 3e9).read())
        .containsExactly(3_000_000_000L, 3_000_000_002L);
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> x.exclusiveScan(Reducer.SUM, Long.MAX_VALUE - 1));
  }

  @Test
  void exclusiveScanNeverAddsLastElement() {
    Reducer checked = Reducer.of("(a, b) -> add_exact(a, b, fault)");
    for (int n : LENGTHS) {
      long[] x = new long[n + 1];
      x[n] = Long.MAX_VALUE;
      assertThat((long[]) Pipeline.of(cl.buffer(x)).exclusiveScan(checked, 1).read())
          .isEqualTo(Arrays.stream(x).map(v -> 1).toArray());
    }
  }

  @Test
  void floatSumsDoNotDrift() {
    int n = 3_000_017;
    Pipeline<float[]> tenths = Pipeline.of(cl.uninitialized(Type.FLOAT, n).fill(0.1f));
    float[] sums = tenths.scan(Reducer.SUM, Type.FLOAT).read();
    assertThat(
            IntStream.range(0, n)
                .filter(i -> Math.abs(sums[i] - (i + 1.0) * 0.1f) > Math.ulp(sums[i]))
                .limit(5))
        .isEmpty();
    assertThat(tenths.scan(Reducer.SUM).read()).isEqualTo(sums);
  }

  @Test
  void customReducerCombinesInOrder() {
    for (int n : LENGTHS) {
      int[] pairs = Arrays.stream(generateInts(2 * n)).map(v -> v | 1).toArray();
      int[] expected = pairs.clone();
      for (int i = 2; i < 2 * n; i += 2) {
        expected[i] = expected[i - 2] * pairs[i];
        expected[i + 1] = expected[i - 1] * pairs[i] + pairs[i + 1];
      }
      assertThat(Pipeline.of(cl.buffer(Type.UINT.vector(2), pairs)).scan(ReduceTest.COMPOSE).read())
          .isEqualTo(expected);
    }
  }

  @Test
  void computesRunningMaximaOfFilteredHalves() {
    Pipeline<float[]> halves = Pipeline.of(cl.buffer(Type.HALF, new float[] {-2, 9, 1.5f, 0, 3}));
    assertThat(halves.filter("v -> v < 5").scan(Reducer.MAX))
        .hasToString("half[4] [-2.0 1.5 1.5 3.0]");
  }
}
