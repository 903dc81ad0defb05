package dev.cleat.array;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.cleat.Buffer;
import dev.cleat.kernels.internal.select.RowSelection;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SelectionTest extends KernelVariantTestBase {
  private static final float[] SPECIAL_VALUES = {
    Float.NaN, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, 0f, -0f, 1f
  };

  @Test
  @Tag("small")
  void selectsTheFirstOfEqualElements() {
    float[] values = generateWithTies(2 * 1251);
    assertThat((long[]) RowSelection.selectIndices(cl.buffer(values), 1251, 3, true).read())
        .isEqualTo(selectOnHost(values, 1251, 3, true));
  }

  @Test
  void selectsInRowsOfAnyShapeAsAStableSortDoes() {
    int[][] shapes = {
      {1, 1, 1}, {1, 300_007, 1}, {1, 300_007, 100}, {1, 70_001, 5000}, {3, 4099, 4099},
      {700, 97, 5}, {40, 1000, 10}, {3000, 7, 7}, {20, 513, 200}, {2, 3000, 0}
    };
    for (int[] shape : shapes) {
      int rowLength = shape[1];
      float[] sorted = generateFloats(shape[0] * rowLength);
      Arrays.sort(sorted);
      float[] infinities = new float[sorted.length];
      Arrays.fill(infinities, Float.NEGATIVE_INFINITY);
      for (float[] values : new float[][] {generateWithTies(sorted.length), sorted, infinities}) {
        boolean isDescending = random.nextInt(3) > 0;
        Buffer<?> indices =
            RowSelection.selectIndices(cl.buffer(values), rowLength, shape[2], isDescending);
        assertThat((long[]) indices.read())
            .as("%s, descending: %s", Arrays.toString(shape), isDescending)
            .isEqualTo(selectOnHost(values, rowLength, shape[2], isDescending));
      }
    }
  }

  @Test
  void sortsInDescendingOrderWithNansFirst() {
    float[] values = generateWithTies(5000);
    long[] expected = selectOnHost(values, values.length, values.length, true);
    assertThat(Buffers.argsortDescending(cl.buffer(values)).read()).isEqualTo(expected);
    assertThat(Buffers.sortDescending(cl.buffer(values)).read())
        .isEqualTo(gatherOnHost(values, expected));
    assertThat(Buffers.sortDescending(cl.buffer(new float[0])).read()).isEmpty();
  }

  @Test
  void selectsExtremeIntegersOfASlice() {
    Buffer<long[]> numbers = cl.buffer(new long[] {9, 5, Long.MIN_VALUE, Long.MAX_VALUE, -1});
    assertThat(Buffers.bottomK(numbers.slice(1, 5), 2).values().read())
        .containsExactly(Long.MIN_VALUE, -1);
    assertThat(Buffers.topK(numbers.slice(1, 5), 2).indices().read()).containsExactly(2, 0);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Buffers.topK(numbers, 6))
        .withMessage("k must be from 0 to the length, 5, but was 6.");
  }

  @Test
  void findsInsertionPointsOnEitherSide() {
    float[] queries = generateWithTies(200);
    for (int length : new int[] {0, 1, 2, 6, 255, 1000}) {
      float[] sorted = generateWithTies(length);
      Arrays.sort(sorted);
      for (boolean afterEqual : new boolean[] {false, true}) {
        long[] expected = new long[queries.length];
        for (int i = 0; i < queries.length; i++) {
          for (float element : sorted) {
            expected[i] +=
                Float.compare(element + 0f, queries[i] + 0f) < (afterEqual ? 1 : 0) ? 1 : 0;
          }
        }
        assertThat(Buffers.searchSorted(cl.buffer(sorted), cl.buffer(queries), afterEqual).read())
            .isEqualTo(expected);
      }
    }
  }

  private float[] generateWithTies(int length) {
    float[] values = generateFloats(length);
    for (int i = 0; i < length; i += 1 + random.nextInt(20)) {
      values[i] = SPECIAL_VALUES[random.nextInt(SPECIAL_VALUES.length)];
    }
    return values;
  }

  private static long[] selectOnHost(float[] values, int rowLength, int k, boolean isDescending) {
    Comparator<Float> order = isDescending ? Comparator.reverseOrder() : Comparator.naturalOrder();
    return IntStream.range(0, values.length / rowLength)
        .boxed()
        .flatMap(row ->
            IntStream.range(0, rowLength)
                .boxed()
                .sorted(Comparator.comparing(column -> values[row * rowLength + column], order))
                .limit(k))
        .mapToLong(Integer::longValue)
        .toArray();
  }

  private static float[] gatherOnHost(float[] values, long[] indices) {
    float[] gathered = new float[indices.length];
    for (int i = 0; i < indices.length; i++) {
      gathered[i] = values[(int) indices[i]];
    }
    return gathered;
  }
}
