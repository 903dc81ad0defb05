package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.cleat.Buffer;
import dev.cleat.BuildException;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.bits.BitMatrix;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MapTest extends KernelVariantTestBase {
  record Point(float x, float y) {}

  record Body(Point position, long mass, byte kind) {}

  @Test
  @Tag("small")
  void mapsSeveralBuffersWithConstantsAndTheIndex() {
    for (int n : LENGTHS) {
      int[] x = generateInts(n);
      long[] y = random.longs(n, 0, 1L << 40).toArray();
      Pipeline<long[]> mapped =
          Pipeline.of(cl.buffer(x), cl.buffer(y))
              .map(Type.LONG, "(x, y, k) -> k * x + y - index", (long) n);
      assertThat(mapped.toBuffer().read())
          .isEqualTo(IntStream.range(0, n).mapToLong(i -> (long) n * x[i] + y[i] - i).toArray());
    }
  }

  @Test
  void aBufferBackedConstantIsAPointer() {
    Pipeline<long[]> firstWord =
        Pipeline.indices(cl, 1).map(Type.LONG, "(i, words) -> words[i]", BitMatrix.identity(cl, 2));
    assertThat(firstWord.toBuffer().read()).containsExactly(1);
  }

  @Test
  @Tag("small")
  void filtersKeepTheOrder() {
    for (int n : LENGTHS) {
      int[] x = generateInts(n);
      for (int limit : new int[] {Integer.MIN_VALUE, 0, 2_140_000_000, Integer.MAX_VALUE}) {
        assertThat(Pipeline.of(cl.buffer(x)).filter("(v, k) -> v >= k", limit).toBuffer().read())
            .isEqualTo(Arrays.stream(x).filter(v -> v >= limit).toArray());
      }
    }
  }

  @Test
  @Tag("small")
  void filtersTakeElementsOfAnySizeFromAnyOffset() {
    int n = LENGTHS[LENGTHS.length - 1];
    for (int lanes : new int[] {1, 4, 16}) {
      Type<long[]> type = Type.LONG.vector(lanes);
      long[] x = random.longs((n + 1L) * lanes).toArray();
      // The selectivity rises from 0 to 1 in each half of the input.
      Buffer<long[]> filtered =
          Pipeline.of(cl.buffer(type, x).slice(1, n + 1))
              .filter("(v, n) -> index * 7919 % 101 < index * 2 % n * 102 / n", n)
              .toBuffer();
      assertThat(filtered.read())
          .isEqualTo(
              LongStream.range(0, n)
                  .filter(i -> i * 7919 % 101 < i * 2 % n * 102 / n)
                  .flatMap(i -> Arrays.stream(x, (int) (i + 1) * lanes, (int) (i + 2) * lanes))
                  .toArray());
    }
  }

  @Test
  void laterStepsDoNotRunOnRejectedElements() {
    long[] x = random.longs(100_003, -2, 3).toArray();
    Pipeline<long[]> quotients =
        Pipeline.of(cl.buffer(x), cl.buffer(x))
            .filter("(v, mask) -> mask")
            .map(Type.LONG, "(v, w) -> { fault_if(v == 0, FAULT_DIVISION, fault); return 6 / v; }")
            .filter("v -> v > -4 // No -6.");
    assertThat(quotients.toBuffer().read())
        .isEqualTo(Arrays.stream(x).filter(v -> v != 0 && v != -1).map(v -> 6 / v).toArray());
  }

  @Test
  void writesIntoTargetsThatOverlapTheInputs() {
    int n = 200_003;
    for (int shift : new int[] {0, 1, -1, 700}) {
      int[] x = random.ints(n + 2000, 0, 1000).toArray();
      Buffer<int[]> buffer = cl.buffer(x);
      Pipeline.of(buffer.slice(1001, 1001 + n))
          .map(Type.INT, "v -> v + 1")
          .into(buffer.slice(1001 + shift, 1001 + shift + n));
      int[] expected = x.clone();
      IntStream.range(1001, 1001 + n).forEach(i -> expected[i + shift] = x[i] + 1);
      assertThat(buffer.read()).isEqualTo(expected);
    }
    Buffer<int[]> x = Buffers.iota(cl, Type.INT, n);
    Pipeline.of(x).map(Type.INT, "(v, all, n) -> all[n - 1 - index]", x, n).into(x);
    assertThat(x.read()).isEqualTo(IntStream.range(0, n).map(i -> n - 1 - i).toArray());
  }

  @Test
  void readsAndWritesMisalignedBuffers() {
    Buffer<byte[]> bytes = cl.buffer(new byte[] {9, 1, 0, 0, 0, 2, 0, 0, 0, 9});
    Buffer<int[]> misaligned = bytes.slice(1, 9).reinterpret(Type.INT);
    Pipeline.of(misaligned).map(Type.INT, "v -> v + 1").into(misaligned);
    assertThat(bytes.read()).containsExactly(9, 2, 0, 0, 0, 3, 0, 0, 0, 9);
  }

  @Test
  void faultLeavesTargetUnchangedAndLeaksNoBuffer() {
    Buffer<long[]> x = cl.buffer(new long[] {1, 2, 1L << 31});
    Buffer<int[]> target = cl.buffer(new int[] {7, 8, 9});
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> Pipeline.of(x).into(target));
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> Pipeline.of(x).convert(Type.INT).toBuffer());
    assertThat(target.read()).containsExactly(7, 8, 9);
    assertThat(cl.memory().liveBytes()).isEqualTo(x.bytes() + target.bytes());
  }

  @Test
  void conversionsFromDoubleThrowOnlyOutOfRange() {
    assumeFp64();
    assertThat(convert(Type.DOUBLE, Type.INT, -2147483648.9, 2147483647.9, -0.9))
        .containsExactly(Integer.MIN_VALUE, Integer.MAX_VALUE, 0);
    for (Runnable outOfRange :
        List.<Runnable>of(
            () -> convert(Type.DOUBLE, Type.INT, 2147483648.0),
            () -> convert(Type.DOUBLE, Type.INT, Double.NaN),
            () -> convert(Type.DOUBLE, Type.FLOAT, 1e39))) {
      assertThatExceptionOfType(ArithmeticException.class).isThrownBy(outOfRange::run);
    }
  }

  @Test
  void conversionsThrowOnlyOutOfRange() {
    assertThat(convert(Type.FLOAT, Type.ULONG, -0.5, 0x1p63).toString())
        .isEqualTo("[0, 9223372036854775808]");
    assertThat(convert(Type.INT, Type.HALF, 2049, -65504)).containsExactly(2048f, -65504f);
    assertThat(convert(Type.HALF.vector(3), Type.CHAR.vector(3), 1.5, -128, 127))
        .containsExactly(List.of((byte) 1, (byte) -128, (byte) 127));
    for (Runnable outOfRange :
        List.<Runnable>of(
            () -> convert(Type.FLOAT, Type.ULONG, -1),
            () -> convert(Type.FLOAT, Type.ULONG, 0x1p64),
            () -> convert(Type.INT, Type.HALF, 65520),
            () -> convert(Type.INT, Type.UINT, -1))) {
      assertThatExceptionOfType(ArithmeticException.class).isThrownBy(outOfRange::run);
    }
  }

  @Test
  void structsHalvesAndVectorsPassThrough() {
    Body[] bodies =
        IntStream.range(0, 5003)
            .mapToObj(i -> new Body(new Point(i, -i), i % 7, (byte) i))
            .toArray(Body[]::new);
    Pipeline<Body[]> heavy =
        Pipeline.of(cl.buffer(Type.struct(Body.class), bodies))
            .filter("(b, limit) -> b.mass > limit.x", new Point(4, 0));
    assertThat(heavy.toBuffer().read())
        .isEqualTo(Arrays.stream(bodies).filter(b -> b.mass > 4).toArray());
    Fn toPosition =
        Fn.of(Type.HALF.vector(3), "b -> extend(b.position)")
            .using("float3 extend(Point p) { return (float3)(p.x, p.y, 0.5f); }");
    assertThat(heavy.map(toPosition).toBuffer().get(2)).isEqualTo(List.of(12f, -12f, 0.5f));
  }

  @Test
  void iotaGeneratesSequencesAndThrowsOnOverflow() {
    assertThat(Buffers.iota(cl, Type.UCHAR, 3, 255, -5).toString()).endsWith("[255 250 245]");
    assertThat(Buffers.iota(cl, Type.FLOAT, 3, 1, 0.5).read()).containsExactly(1f, 1.5f, 2f);
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> Buffers.iota(cl, Type.UCHAR, 257));
    assertThat(Buffers.iota(cl, Type.ULONG, 2, Long.MAX_VALUE, 1).read())
        .containsExactly(Long.MAX_VALUE, Long.MIN_VALUE);
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> Buffers.iota(cl, Type.LONG, 2, Long.MAX_VALUE, 1))
        .withMessage(
            "The last term of the sequence must fit in long, but was 9223372036854775808.");
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> Buffers.iota(cl, Type.ULONG, 3, 1, -1));
  }

  @Test
  void preludeMacrosAreScopedToTheirStep() {
    String doublingPrelude =
        "#define K 2 // Or /* more\n#define min \\\n max\nint shared(int v) { return v; }";
    Fn multiply = Fn.of(Type.INT, "v -> min(v * K, 0)").using(doublingPrelude);
    Fn add = Fn.of(Type.INT, "v -> min(v + K, 105)").using("#undef K\n#define K 100");
    Pipeline<?> steps = Pipeline.of(cl.buffer(new int[] {3, 1})).map(multiply).map(add);
    assertThat(steps.toBuffer().read()).isEqualTo(new int[] {105, 102});
    Fn multiplyWithHelper =
        Fn.of(Type.INT, "v -> min(shared(v) * K, 0)")
            .using(doublingPrelude)
            .using("enum { UNUSED };");
    assertThat(
            steps
                .map(multiply)
                .map(multiplyWithHelper)
                .map(Type.INT, "v -> min(v, 410)")
                .toBuffer()
                .read())
        .isEqualTo(new int[] {410, 408});
  }

  @Test
  void userCodeMayUseNamesOfGeneratedCode() {
    Fn halved =
        Fn.of(Type.INT, "fault -> step0(fault)")
            .using(
                "#ifndef INLINE\n#define INLINE static inline\n#endif\nINLINE int step0(int v) { return v / 2; }");
    assertThat(Pipeline.of(cl.buffer(new int[] {8, 4})).map(halved).sum()).isEqualTo(6L);
  }

  @Test
  void userMacrosAndHelpersDoNotConflictWithKernels() {
    String macros =
        "#define GROUP_SIZE 2\n#define DIVISOR 3\n#define ADD(a, b) add_exact(a, b, fault)";
    Fn scaled =
        Fn.of(Type.LONG, "TILE_SIZE -> ADD(map(TILE_SIZE) * GROUP_SIZE / DIVISOR, LONG_MAX - 20);")
            .using(macros)
            .using("long map(long v) { return v; }");
    Pipeline<?> steps = Pipeline.of(cl.buffer(new long[] {12, 30, 18})).map(scaled);
    assertThat(steps.filter(Fn.of(Type.INT, "v -> GROUP_SIZE").using(macros)).min())
        .isEqualTo(Long.MAX_VALUE - 12);
    assertThatExceptionOfType(ArithmeticException.class)
        .isThrownBy(() -> Pipeline.of(cl.buffer(new long[] {33})).map(scaled).toBuffer());
  }

  @Test
  void errorsDescribeInvalidArguments() {
    Buffer<float[]> x = cl.buffer(Type.FLOAT, 3);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Pipeline.of(x, x.slice(0, 2)))
        .withMessageContaining("float[3] and float[2]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Pipeline.of(x).map(Type.FLOAT, "x * 2"))
        .withMessageContaining("(a, b) -> a * b");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Pipeline.of(x).map(Type.FLOAT, "(a, b) -> a"))
        .withMessageContaining("[a, b]");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Pipeline.of(x).into(cl.buffer(Type.INT, 3)))
        .withMessageContaining("fractions");
    assertThatExceptionOfType(BuildException.class)
        .isThrownBy(() -> Pipeline.of(x).map(Type.FLOAT, "v -> v * typo").toBuffer())
        .withMessageContainingAll("<lambda>:1:10: error", "v -> v * typo")
        .withMessageNotContaining("map.cl");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Pipeline.of(x).map(Type.FLOAT, "v -> { v * 2; }"))
        .withMessageContaining("no return");
    assertThatExceptionOfType(BuildException.class)
        .isThrownBy(() -> Pipeline.of(x).map(Type.FLOAT, "v -> v *= 2; v + 1").toBuffer());
    try (Context other = Context.open()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Pipeline.of(x, other.buffer(Type.FLOAT, 3)))
          .withMessageContaining("another context");
    }
  }

  private <A> List<Object> convert(Type<A> from, Type<?> to, Number... values) {
    return List.copyOf(Pipeline.of(cl.buffer(from, from.toArray(values))).convert(to).toBuffer());
  }
}
