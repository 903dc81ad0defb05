package dev.cleat.array;

import static dev.cleat.array.SharedContext.CL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.cleat.Buffer;
import dev.cleat.Type;
import java.util.Arrays;
import java.util.Comparator;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The algorithms on a mask whose true bytes have many values, as a user's kernel may store. */
class BoolTest {
  private static final int LENGTH = 8209;

  private final boolean[] flags = new boolean[LENGTH];
  private Buffer<boolean[]> mask;

  @BeforeEach
  void createMask() {
    SplittableRandom random = new SplittableRandom(1);
    byte[] bytes = new byte[LENGTH];
    for (int i = 2; i < LENGTH; i++) {
      flags[i] = random.nextBoolean();
      bytes[i] = (byte) (flags[i] ? random.nextInt(1, 256) : 0);
    }
    mask = CL.buffer(bytes).reinterpret(Type.BOOL);
  }

  @Test
  void sumsAndScansCountTheTrueElements() {
    long[] counts = IntStream.range(0, LENGTH).mapToLong(i -> flags[i] ? 1 : 0).toArray();
    Arrays.parallelPrefix(counts, Long::sum);
    assertThat(Pipeline.of(mask).sum()).isEqualTo(counts[LENGTH - 1]);
    assertThat(Pipeline.of(mask).scan(Reducer.SUM).read()).isEqualTo(counts);
  }

  @Test
  void maxIsTrueIfAnyElementIsTrue() {
    assertThat(Pipeline.of(mask).reduce(Reducer.MAX)).contains(true);
    assertThat(Pipeline.of(mask.slice(0, 2)).reduce(Reducer.MAX)).contains(false);
    assertThat(Pipeline.of(mask).max()).isEqualTo(1);
  }

  @Test
  void lambdasTakeAndReturnZeroOrOne() {
    Buffer<boolean[]> negated =
        Pipeline.of(mask)
            .map(Type.BOOL, "(m, k) -> m == k ? 0 : 256", new Type.Value(Type.BOOL, true))
            .convert(Type.FLOAT)
            .map(Type.FLOAT, "v -> v / 2")
            .convert(Type.BOOL)
            .toBuffer();
    assertThat(negated.reinterpret(Type.CHAR).read())
        .containsExactly(IntStream.range(0, LENGTH).map(i -> flags[i] ? 0 : 1).toArray());
  }

  @Test
  void sortIsStableForTrueKeysWithDifferentBytes() {
    long[] expected =
        IntStream.range(0, LENGTH)
            .boxed()
            .sorted(Comparator.comparing(i -> flags[i]))
            .mapToLong(i -> i)
            .toArray();
    assertThat(Buffers.argsort(mask).read()).isEqualTo(expected);
  }

  @Test
  void operationsThatNeedNumbersRejectBools() {
    Buffer<int[]> numbers = CL.buffer(Type.INT, LENGTH);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Pipeline.of(numbers).into(mask))
        .withMessageContaining("as bool, which holds only true and false");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Pipeline.of(mask).scan(Reducer.SUM, Type.BOOL))
        .withMessageContaining("as bool, which holds only true and false");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Buffers.gather(numbers, mask))
        .withMessage("indices must have an integer type, but had type bool.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Buffers.iota(CL, Type.BOOL, 2))
        .withMessageContaining("but was bool");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Buffers.uniform(CL, Type.BOOL, 2, 1))
        .withMessageContaining("but was bool");
  }
}
