package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.within;

import dev.cleat.Buffer;
import dev.cleat.Type;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ReduceTest extends KernelVariantTestBase {
  /** Composes the affine maps {@code v * x + y}, which is associative and does not commute. */
  static final Reducer COMPOSE = Reducer.of("(f, g) -> (uint2)(f.x * g.x, f.y * g.x + g.y)");

  record Extent(float low, float high, long count) {
    Extent {
      assertThat(count).isPositive();
    }
  }

  @Test
  @Tag("small")
  void integerSumsWiden() {
    for (int n : LENGTHS) {
      int[] x = generateInts(n + 3);
      assertThat(Pipeline.of(cl.buffer(x).slice(3, n + 3)).sum())
          .isEqualTo(Arrays.stream(x).skip(3).asLongStream().sum());
    }
  }

  @Test
  void sumsOfLongsThrowOnlyIfTheTotalOverflows() {
    long max = Long.MAX_VALUE;
    assertThat(createPipeline(max, max, -max, -max, -max, -1).sum()).isEqualTo(Long.MIN_VALUE);
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> createPipeline(max, 1).sum());
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> createPipeline(-max, -2).sum());
    assertThat(Pipeline.of(cl.buffer(Type.ULONG, new long[] {max, max, 1})).sum())
        .isEqualTo(BigInteger.TWO.pow(64).subtract(BigInteger.ONE));
  }

  @Test
  void floatSumsAreAccurateAndReproducible() {
    Buffer<float[]> ones = cl.uninitialized(Type.FLOAT, 30_000_000).fill(1);
    assertThat(Pipeline.of(ones).sum().doubleValue()).isEqualTo(30_000_000);
    float[] x = generateFloats(1_000_003);
    double exact = IntStream.range(0, x.length).mapToDouble(i -> x[i]).sum();
    Pipeline<float[]> numbers = Pipeline.of(cl.buffer(x));
    Number first = numbers.sum();
    assertThat(first.doubleValue()).isCloseTo(exact, within((double) Math.ulp((float) exact)));
    assertThat(IntStream.range(0, 5).mapToObj(i -> numbers.sum())).containsOnly(first);
    assertThat(Pipeline.of(cl.buffer(new float[] {1, Float.POSITIVE_INFINITY})).sum().doubleValue())
        .isEqualTo(Double.POSITIVE_INFINITY);
  }

  @Test
  void doubleSumsSurviveCancellation() {
    assumeFp64();
    double[] x = random.doubles(100_001).toArray();
    x[5] = 1e17;
    x[90_000] = -1e17;
    double exact =
        Arrays.stream(x).mapToObj(BigDecimal::new).reduce(BigDecimal::add).get().doubleValue();
    assertThat(Pipeline.of(cl.buffer(x)).sum().doubleValue()).isCloseTo(exact, within(1e-9));
  }

  @Test
  void findsExtremaAndTheirFirstIndices() {
    for (int n : LENGTHS) {
      int[] x = random.ints(n + 1, -50, 50).toArray();
      Pipeline<int[]> numbers = Pipeline.of(cl.buffer(x));
      List<Integer> list = Arrays.stream(x).boxed().toList();
      assertThat(numbers.min()).isEqualTo(Arrays.stream(x).min().getAsInt());
      assertThat(numbers.argMax()).isEqualTo(list.indexOf(Arrays.stream(x).max().getAsInt()));
    }
    assertThat(Pipeline.of(cl.buffer(Type.UCHAR, new byte[] {3, -1})).max()).isEqualTo((short) 255);
    assertThatExceptionOfType(NoSuchElementException.class)
        .isThrownBy(() -> Pipeline.of(cl.buffer(Type.INT, 0)).min());
  }

  @Test
  void floatExtremaMatchMathMinAndMax() {
    float inf = Float.POSITIVE_INFINITY;
    for (float[] x :
        new float[][] {{0f, -0f}, {-inf, inf}, {inf, inf}, {1, Float.NaN}, {-2, -3}, {3, 2}}) {
      Pipeline<float[]> numbers = Pipeline.of(cl.buffer(x));
      assertThat(numbers.min()).isEqualTo(Float.valueOf(Math.min(x[0], x[1])));
      assertThat(numbers.max()).isEqualTo(Float.valueOf(Math.max(x[0], x[1])));
      assertThat(numbers.argMin()).isEqualTo(numbers.min().equals(x[0]) ? 0 : 1);
    }
  }

  @Test
  void mapsAndFiltersFuseWithoutABuffer() {
    int[] x = generateInts(1_000_003);
    Buffer<int[]> numbers = cl.buffer(x);
    long limit = cl.memory().limit();
    cl.memory().limit(numbers.bytes() * 5 / 4);
    try {
      Pipeline<long[]> odd =
          Pipeline.of(numbers).map(Type.LONG, "v -> 3L * v").filter("v -> v & 1");
      assertThat(odd.sum())
          .isEqualTo(Arrays.stream(x).filter(v -> v % 2 != 0).mapToLong(v -> 3L * v).sum());
      assertThat(odd.count()).isEqualTo(Arrays.stream(x).filter(v -> v % 2 != 0).count());
    } finally {
      cl.memory().limit(limit);
    }
  }

  @Test
  @Tag("small")
  void customReducerCombinesInOrder() {
    for (int n : LENGTHS) {
      int[] pairs = Arrays.stream(generateInts(2 * n)).map(v -> v | 1).toArray();
      int x = 1;
      int y = 0;
      int selectedCount = 0;
      for (int i = 0; i < n; i++) {
        if ((pairs[2 * i] & 2) != 0) {
          x *= pairs[2 * i];
          y = y * pairs[2 * i] + pairs[2 * i + 1];
          selectedCount++;
        }
      }
      Pipeline<int[]> maps =
          Pipeline.of(cl.buffer(Type.UINT.vector(2), pairs)).filter("f -> f.x & 2");
      assertThat(maps.reduce(COMPOSE).orElse(null))
          .isEqualTo(selectedCount == 0 ? null : List.of(x & 0xFFFF_FFFFL, y & 0xFFFF_FFFFL));
    }
  }

  @Test
  void structsAndVectorsReduce() {
    Buffer<float[]> x = Buffers.iota(cl, Type.FLOAT, 100_000);
    Reducer mergeExtents =
        Reducer.of(
            "(a, b) -> (Extent){min(a.low, b.low), max(a.high, b.high)," + " a.count + b.count}");
    Pipeline<Extent[]> extents =
        Pipeline.of(x)
            .filter("v -> v > 0")
            .map(Type.struct(Extent.class), "v -> (Extent){v, v, 1}");
    assertThat(extents.reduce(mergeExtents)).contains(new Extent(1, 99_999, 99_999));
    x.fill(0);
    assertThat(extents.reduce(mergeExtents)).isEmpty();
    Pipeline.indices(cl, x.length()).into(x);
    assertThat(Pipeline.of(x.reinterpret(Type.FLOAT.vector(2))).reduce(Reducer.MAX))
        .contains(List.of(99_998f, 99_999f));
  }

  @Test
  void productGcdAndLcmAreExactOrThrow() {
    long big = 1L << 62;
    assertThat(createPipeline(big, -2).reduce(Reducer.PRODUCT)).contains(Long.MIN_VALUE);
    assertThat(createPipeline(big, big, big, 0).reduce(Reducer.PRODUCT)).contains(0L);
    assertThat(createPipeline(-4, 6, 10).reduce(Reducer.LCM)).contains(60L);
    assertThat(createPipeline(-12, 0, 18).reduce(Reducer.GCD)).contains(6L);
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> createPipeline(big, 2).reduce(Reducer.PRODUCT));
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> createPipeline(big, 3, 5, 7).reduce(Reducer.LCM));
  }

  @Test
  @Tag("small")
  void maxUlongResultDoesNotOverflow() {
    BigInteger maxUlong = new BigInteger(Long.toUnsignedString(-1));
    long[] factors = {3, 5, 17, 257, 641, 65_537, 6_700_417};
    assertThat(Pipeline.of(createUlongBuffer(factors)).reduce(Reducer.PRODUCT)).contains(maxUlong);
    assertThat(Pipeline.of(createUlongBuffer(3, -1, 5, -1)).reduce(Reducer.LCM)).contains(maxUlong);
    assertThat(Pipeline.of(createUlongBuffer(-1, 2, 0)).reduce(Reducer.LCM)).contains(0L);
    assertThat(Buffers.lcm(createUlongBuffer(-1, -1), createUlongBuffer(5, 0)).read())
        .containsExactly(-1, 0);
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> Pipeline.of(createUlongBuffer(-1, 2, 1)).reduce(Reducer.PRODUCT));
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> Buffers.lcm(createUlongBuffer(-1), createUlongBuffer(2)));
  }

  @Test
  void ulongDotProductMayExceedMaxLong() {
    BigInteger twoToThe63 = BigInteger.ONE.shiftLeft(63);
    Buffer<long[]> large = createUlongBuffer(Long.MIN_VALUE, 5);
    assertThat(Buffers.dot(large, createUlongBuffer(1, 2)))
        .isEqualTo(twoToThe63.add(BigInteger.TEN));
    assertThat(Buffers.dot(large, cl.buffer(new int[] {1, 0}))).isEqualTo(twoToThe63);
    assertThat(Buffers.dot(large, cl.buffer(new int[] {1, -1}))).isEqualTo(Long.MAX_VALUE - 4);
    assertThat(Buffers.dot(cl.buffer(new int[] {-1, 0}), large)).isEqualTo(Long.MIN_VALUE);
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> Buffers.dot(large, createUlongBuffer(2, 0)));
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> Buffers.dot(large, cl.buffer(new int[] {-1, -1})));
  }

  @Test
  void gcdOfOperandsOfAnyBitLengthsMatchesBigInteger() {
    long[] x = random.longs(5000).map(v -> (v >>> random.nextInt(64)) * 6).toArray();
    long[] y = random.longs(5000).map(v -> (v >>> random.nextInt(64)) * 10).toArray();
    long[] gcd = Buffers.gcd(createUlongBuffer(x), createUlongBuffer(y)).read();
    for (int i = 0; i < x.length; i++) {
      BigInteger a = new BigInteger(Long.toUnsignedString(x[i]));
      assertThat(gcd[i]).isEqualTo(a.gcd(new BigInteger(Long.toUnsignedString(y[i]))).longValue());
    }
  }

  @Test
  void partialFloatProductsDoNotOverflow() {
    Pipeline<float[]> x =
        Pipeline.indices(cl, 20_001).map(Type.FLOAT, "i -> i % 2 ? 0x1p-10f : -0x1p10f");
    assertThat(((Number) x.reduce(Reducer.PRODUCT).get()).doubleValue()).isEqualTo(-1024);
  }

  @Test
  void gcdAndLcmOfPairsMatchBigInteger() {
    int[] x = random.ints(5000, -100, 100).map(v -> v * 360).toArray();
    long[] y = random.longs(5000, -1L << 40, 1L << 40).map(v -> v % 9 == 0 ? 0 : v).toArray();
    long[] gcd = Buffers.gcd(cl.buffer(x), cl.buffer(y)).read();
    long[] lcm = Buffers.lcm(cl.buffer(x), cl.buffer(y)).read();
    for (int i = 0; i < x.length; i++) {
      assertThat(gcd[i])
          .isEqualTo(BigInteger.valueOf(x[i]).gcd(BigInteger.valueOf(y[i])).longValue());
      assertThat(lcm[i]).isEqualTo(gcd[i] == 0 ? 0 : Math.abs(x[i] * y[i]) / gcd[i]);
    }
  }

  @Test
  void dotProductsWiden() {
    Buffer<int[]> x = cl.buffer(new int[] {Integer.MAX_VALUE, -3});
    assertThat(Buffers.dot(x, x)).isEqualTo((long) Integer.MAX_VALUE * Integer.MAX_VALUE + 9);
    assertThat(Buffers.dot(cl.buffer(Type.HALF, new float[] {0, 0.5f}), x).doubleValue())
        .isEqualTo(-1.5);
    Buffer<int[]> large = cl.buffer(Type.UINT, new int[] {-1});
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> Buffers.dot(large, large));
  }

  private Buffer<long[]> createUlongBuffer(long... bits) {
    return cl.buffer(Type.ULONG, bits);
  }

  private Pipeline<long[]> createPipeline(long... values) {
    return Pipeline.of(cl.buffer(values));
  }
}
