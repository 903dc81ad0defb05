package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Lengths above {@code Integer.MAX_VALUE}. */
@Tag("huge")
class HugeArrayTest {
  private static final long LENGTH = (1L << 31) + 1001;
  private static final long PERIOD = 256;

  @Test
  void countsAndIndicesExceedThirtyTwoBits() {
    try (Context cl = Context.open()) {
      long n = (1L << 32) + 7;
      Pipeline<long[]> indices = Pipeline.indices(cl, n);
      assertThat(indices.map(Type.INT, "i -> i > 2").sum()).isEqualTo(n - 3);
      assertThat(indices.filter("i -> (uint)i == 5").toBuffer().read())
          .containsExactly(5, (1L << 32) + 5);
    }
  }

  @Test
  void everyAlgorithmTakesMoreThanTwoBillionElements() {
    try (Context cl = Context.open()) {
      assumeTrue(cl.device().maxAllocation() > LENGTH && cl.memory().limit() > 3 * LENGTH);
      Buffer<byte[]> x = Pipeline.indices(cl, LENGTH).map(Type.UCHAR, "i -> i").toBuffer();
      long[] counts = Pipeline.of(x).histogram(PERIOD).read();
      assertThat(counts[0]).isEqualTo(LENGTH / PERIOD + 1);
      assertThat(counts[255]).isEqualTo(LENGTH / PERIOD);
      try (Buffer<byte[]> sorted = Buffers.sort(x)) {
        long firstMaxIndex = LENGTH - counts[255];
        assertThat(sorted.slice(firstMaxIndex - 1, firstMaxIndex + 1))
            .hasToString("uchar[2] [254 255]");
        assertThat(sorted.get(LENGTH - 1)).isEqualTo((short) 255);
      }
      try (Buffer<byte[]> filtered = Pipeline.of(x).filter("v -> index != 3").toBuffer()) {
        assertThat(filtered.length()).isEqualTo(LENGTH - 1);
        assertThat(filtered.get(LENGTH - 2)).isEqualTo(x.get(LENGTH - 1));
      }
      try (Buffer<?> sums = Pipeline.of(x).scan(Reducer.of("(a, b) -> a + b"))) {
        long remainder = LENGTH % PERIOD;
        assertThat(sums.get(LENGTH - 1))
            .isEqualTo((short) ((LENGTH / PERIOD * 128 + remainder * (remainder - 1) / 2) % 256));
      }
      Buffer<long[]> last = cl.buffer(new long[] {LENGTH - 1});
      Buffers.scatter(Buffers.gather(x, cl.buffer(new long[] {1L << 31})), last, x);
      assertThat(Pipeline.of(x).filter("v -> index > (1L << 31) + 900").argMin())
          .isEqualTo(LENGTH - 1);
    }
  }
}
