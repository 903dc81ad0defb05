package dev.cleat.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Reducer;
import dev.cleat.tensor.GroupingOperations.Groups;
import dev.cleat.tensor.GroupingOperations.Unique;
import dev.cleat.tensor.SortingOperations.Selection;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The axes and shapes of the tensor forms. The tests of dev.cleat.array cover their kernels. */
@Tag("driver-independent")
class OrderingTest {
  @AutoClose private static final Context CL = Context.open();
  private static final float NAN = Float.NaN;

  private final Tensor x = Tensor.of(CL, new float[] {3, 0, 3, 1, -0f, NAN}, 2, 3);

  @Test
  void sortsAlongEitherAxis() {
    assertThat(x.sort().toFloatArray()).isEqualTo(new float[] {0, 3, 3, -0f, 1, NAN});
    assertThat(x.argsort(1, true).toLongArray()).containsExactly(0, 2, 1, 2, 0, 1);
    assertThat(x.argsort(0, false).toLongArray()).containsExactly(1, 0, 0, 0, 1, 1);
    assertThat(Tensor.zeros(CL, Type.FLOAT, 2, 0).sort().shape()).containsExactly(2, 0);
  }

  @Test
  void selectsAlongEitherAxis() {
    Selection top = x.topK(2);
    assertThat(top.values().toFloatArray()).isEqualTo(new float[] {3, 3, NAN, 1});
    assertThat(top.indices().toLongArray()).containsExactly(0, 2, 2, 0);
    Tensor smallest = x.bottomK(1, 0).values();
    assertThat(smallest.shape()).containsExactly(1, 3);
    assertThat(smallest.toFloatArray()).isEqualTo(new float[] {1, -0f, 3});
    assertThatIllegalArgumentException().isThrownBy(() -> x.topK(4)).withMessageContaining("was 4");
  }

  @Test
  void searchesForQueriesOfAnyShape() {
    Tensor indices = Tensor.of(CL, new float[] {0, 1, 3}).searchsorted(x, true);
    assertThat(indices.shape()).containsExactly(2, 3);
    assertThat(indices.toLongArray()).containsExactly(3, 1, 3, 2, 1, 3);
  }

  @Test
  void findsUniqueElementsWithOneZeroAndEveryNan() {
    Unique unique = Tensor.of(CL, new float[] {3, 0, NAN, 3, -0f, NAN}, 2, 3).uniqueAll();
    assertThat(unique.values().toFloatArray()).isEqualTo(new float[] {0, 3, NAN, NAN});
    assertThat(unique.indices().toLongArray()).containsExactly(1, 0, 2, 5);
    assertThat(unique.inverseIndices().toLongArray()).containsExactly(1, 0, 2, 1, 0, 3);
    assertThat(unique.counts().toLongArray()).containsExactly(2, 2, 1, 1);
    assertThat(x.uniqueCounts().values().toLongArray()).containsExactly(2, 1, 2, 1);
    assertThat(x.get(0, 0).uniqueValues().toFloatArray()).containsExactly(3);
    assertThat(x.slice(0, 0, 0).uniqueAll().counts().shape()).containsExactly(0);
  }

  @Test
  void reducesRowsByKey() {
    Tensor rows = Tensor.of(CL, new float[] {1, 2, 3, 4, 5, 6}, 3, 2);
    Groups groups = rows.reduceByKey(Tensor.of(CL, new int[] {70, -1, 70}), Reducer.SUM);
    assertThat(groups.keys().toLongArray()).containsExactly(-1, 70);
    assertThat(groups.values().shape()).containsExactly(2, 2);
    assertThat(groups.values().toFloatArray()).containsExactly(3, 4, 6, 8);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> x.reduceByKey(Tensor.arange(CL, 3), Reducer.SUM))
        .withMessageContainingAll("[2, 3]", "[3]");
  }

  @Test
  void addsRowsByIndexToACopy() {
    Tensor target = Tensor.of(CL, new float[] {1, 2, 3, 4}, 2, 2);
    Tensor sums = target.scatterAdd(Tensor.of(CL, new int[] {1, 1}), target);
    assertThat(sums.toFloatArray()).containsExactly(1, 2, 7, 10);
    assertThat(target.toFloatArray()).containsExactly(1, 2, 3, 4);
    assertThatExceptionOfType(IndexOutOfBoundsException.class)
        .isThrownBy(() -> target.scatterAdd(Tensor.of(CL, new int[] {0, 2}), target))
        .withMessageContaining("shape [2, 2]");
  }
}
