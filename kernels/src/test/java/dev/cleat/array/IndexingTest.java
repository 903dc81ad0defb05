package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.cleat.Buffer;
import dev.cleat.Type;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class IndexingTest extends KernelVariantTestBase {
  @Test
  @Tag("small")
  void gathersAndScattersWithTheLastValueWinning() {
    for (int n : LENGTHS) {
      int[] values = generateInts(n);
      for (int[] indices :
          new int[][] {
            random.ints(n, 0, n + 1).toArray(), IntStream.range(0, n).map(i -> n - i).toArray()
          }) {
        int[] expected = generateInts(n + 1);
        Buffer<int[]> target = cl.buffer(expected);
        assertThat(Buffers.gather(target, cl.buffer(indices)).read())
            .isEqualTo(Arrays.stream(indices).map(i -> expected[i]).toArray());
        IntStream.range(0, n).forEach(i -> expected[indices[i]] = values[i]);
        assertThat(Buffers.scatter(cl.buffer(values), cl.buffer(indices), target).read())
            .isEqualTo(expected);
      }
    }
  }

  @Test
  void scatterAcceptsOneBufferAsAllArguments() {
    Buffer<int[]> x = cl.buffer(new int[] {1, 2, 3, 0});
    assertThat(Buffers.scatter(x, x, x).read()).containsExactly(0, 1, 2, 3);
  }

  @Test
  void reportsFirstInvalidIndexAndWritesNothing() {
    Buffer<int[]> x = cl.buffer(new int[] {1, 2, 3, 4});
    Buffer<int[]> indices = cl.buffer(new int[] {0, 0, -1, 4});
    String message = "Index -1 at position 2 is out of bounds for int[4].";
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> Buffers.gather(x, indices))
        .withMessage(message);
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> Buffers.scatter(indices, indices, x))
        .withMessage(message);
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> Buffers.gather(x.slice(0, 0), indices))
        .withMessage("Index 0 at position 0 is out of bounds for int[0].");
    assertThatIndexOutOfBoundsException()
        .isThrownBy(() -> Pipeline.of(x).histogram(4))
        .withMessage("Index 4 at position 3 is out of bounds for 4 bins.");
    assertThat(x.read()).containsExactly(1, 2, 3, 4);
    assertThat(cl.memory().liveBytes()).isEqualTo(x.bytes() + indices.bytes());
  }

  @Test
  @Tag("small")
  void histogramsCountIntegers() {
    for (int n : LENGTHS) {
      for (int bins : new int[] {1, 4096, 4097, 70_000}) {
        int[] x = random.ints(n, 0, bins).toArray();
        long[] expected = new long[bins];
        Arrays.stream(x).forEach(v -> expected[v]++);
        assertThat(Pipeline.of(cl.buffer(x)).histogram(bins).read()).isEqualTo(expected);
      }
    }
  }

  @Test
  @Tag("small")
  void rangeHistogramIgnoresOutliersAtEveryLength() {
    for (int n : LENGTHS) {
      int[] x = random.ints(n, -50, 1050).toArray();
      long[] expected = new long[100];
      Arrays.stream(x)
          .filter(v -> v >= 0 && v <= 1000)
          .forEach(v -> expected[Math.min(v / 10, 99)]++);
      Pipeline<float[]> floats = Pipeline.of(cl.buffer(x)).convert(Type.FLOAT);
      assertThat(floats.histogram(100, 0, 1000).read()).isEqualTo(expected);
      long[] expectedFine = new long[8000];
      Arrays.stream(x)
          .filter(v -> v >= 0 && v <= 1000)
          .forEach(v -> expectedFine[Math.min(v * 8, 7999)]++);
      assertThat(floats.histogram(8000, 0, 1000).read()).isEqualTo(expectedFine);
    }
  }

  @Test
  void vectorizedBinningMatchesScalarBinning() {
    float[] samples = {
      -1e30f,
      -0.7f,
      0.1f,
      0.3f,
      0.7f,
      Math.nextDown(0.7f),
      0.9f,
      Math.nextUp(0.9f),
      Float.NaN,
      Float.POSITIVE_INFINITY,
      0.55f
    };
    float[] repeatedSamples = new float[16 * samples.length];
    for (int i = 0; i < repeatedSamples.length; i++) {
      repeatedSamples[i] = samples[i % samples.length];
    }
    long[] expected = Pipeline.of(cl.buffer(samples)).histogram(16, -0.7, 0.9).read();
    assertThat(Pipeline.of(cl.buffer(repeatedSamples)).histogram(16, -0.7, 0.9).read())
        .isEqualTo(Arrays.stream(expected).map(count -> 16 * count).toArray());
  }

  @Test
  void rangeHistogramIncludesBothEndsAndRoundsEdgesToValueType() {
    float[] x = {-0.1f, -0.01f, 0, 0.05f, 0.1f, 0.11f, -1, Float.NaN, Float.POSITIVE_INFINITY};
    Pipeline<float[]> numbers = Pipeline.of(cl.buffer(x));
    assertThat(numbers.histogram(2, -0.1, 0.1).read()).containsExactly(2, 3);
    float[] tenths = {0, 0.1f, 0.2f, 0.3f, 0.4f, 0.5f, 0.6f, 0.7f, 0.8f, 0.9f};
    assertThat(Pipeline.of(cl.buffer(Type.HALF, tenths)).histogram(10, 0, 1).read())
        .containsOnly(1);
    if (capabilities.usesFp64()) {
      assertThat(Pipeline.of(cl.buffer(tenths)).histogram(10, 0, 1).read()).containsOnly(1);
    }
    assertThat(Pipeline.indices(cl, 980).histogram(49, 0, 980).read()).containsOnly(20);
    assertThatIllegalArgumentException().isThrownBy(() -> numbers.histogram(2, 1, 1));
    assertThatIllegalArgumentException().isThrownBy(() -> numbers.histogram(0, 0, 1));
  }
}
