package dev.cleat.lambda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cleat.Atomics;
import dev.cleat.Buffer;
import dev.cleat.DeviceTestBase;
import dev.cleat.KernelBody;
import dev.cleat.LocalMemory;
import dev.cleat.Range;
import dev.cleat.WorkItem;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tests work-item IDs, local memory, barriers and atomics. */
class WorkGroupTest extends DeviceTestBase {
  private static final int TILE = 4;

  @Test
  void idsMatchThoseOfTheHost() {
    long[][] ids = new long[6][8];
    KernelBody.Int2D body =
        (x, y) ->
            ids[y - 1][x] =
                WorkItem.getGlobalId(1)
                    + 10 * WorkItem.getGlobalSize(0)
                    + 100L * WorkItem.getLocalId(1)
                    + 1000L * WorkItem.getLocalSize(0)
                    + 10_000L * WorkItem.getGroupId(1)
                    + 100_000L * WorkItem.getGroupCount(0)
                    + 1_000_000L * WorkItem.getGroupCount(2);
    Range range = Range.of(8, 6).offset(0, 1).local(4, 2);
    cl.parallelFor(range, body);
    String actual = Arrays.deepToString(ids);
    assertThat(ids[3][0]).isEqualTo(1_214_184);
    KernelBody.runOnHost(range, body);
    assertThat(actual).isEqualTo(Arrays.deepToString(ids));
  }

  @Test
  @Tag("small")
  void multipliesMatricesInTiles() {
    int n = 2 * TILE;
    int[] a = new Random(1).ints((long) n * n, -9, 9).toArray();
    int[] b = new Random(2).ints((long) n * n, -9, 9).toArray();
    int[] product = new int[n * n];
    cl.parallelFor(
        Range.of(n, n).local(TILE, TILE),
        (column, row) -> {
          int[] left = LocalMemory.allocateInts(TILE * TILE);
          int[] right = LocalMemory.allocateInts(TILE * TILE);
          int x = WorkItem.getLocalId(0);
          int y = WorkItem.getLocalId(1);
          int sum = 0;
          for (int start = 0; start < n; start += TILE) {
            left[y * TILE + x] = a[row * n + start + x];
            right[y * TILE + x] = b[(start + y) * n + column];
            WorkItem.barrier();
            for (int k = 0; k < TILE; k++) {
              sum += left[y * TILE + k] * right[k * TILE + x];
            }
            WorkItem.barrier();
          }
          product[row * n + column] = sum;
        });
    int[] expected = new int[n * n];
    KernelBody.runOnHost(
        Range.of(n, n, n), (j, i, k) -> expected[i * n + j] += a[i * n + k] * b[k * n + j]);
    assertThat(product).isEqualTo(expected);
  }

  @Test
  void countsInLocalBinsWhoseNumberIsCaptured() {
    int[] values = new Random(3).ints(256, 0, 1000).toArray();
    for (int binCount : new int[] {5, 16}) {
      int[] histogram = new int[binCount];
      cl.parallelFor(
          Range.of(values.length).local(16),
          i -> {
            int[] bins = LocalMemory.allocateInts(histogram.length);
            int lane = WorkItem.getLocalId(0);
            if (lane < bins.length) {
              bins[lane] = 0;
            }
            WorkItem.barrier();
            Atomics.getAndAdd(bins, values[i] % bins.length, 1);
            WorkItem.barrier();
            if (lane < bins.length) {
              Atomics.getAndAdd(histogram, lane, bins[lane]);
            }
          });
      int[] expected = new int[binCount];
      Arrays.stream(values).forEach(value -> expected[value % binCount]++);
      assertThat(histogram).isEqualTo(expected);
    }
  }

  @Test
  void intAndFloatAtomicsMatchTheHost() {
    assertThat(updateInts(cl::parallelFor)).isEqualTo(updateInts(KernelBody::runOnHost));
  }

  @Test
  void longAtomicsUpdateArraysAndBuffers() {
    assumeTrue(cl.device().extensions().contains("cl_khr_int64_base_atomics"), "no 64-bit atomics");
    long[] array = {0, 0};
    Buffer<long[]> buffer = cl.buffer(new long[] {0, 0});
    KernelBody.Int1D body =
        i -> {
          Atomics.getAndAdd(array, 0, 1L << 33);
          Atomics.getAndMin(array, 1, -((long) i << 33));
          Atomics.getAndOr(buffer, 0, 1L << i);
          Atomics.compareAndExchange(buffer, 1, 0, 1L << 50);
        };
    cl.parallelFor(Range.of(64), body);
    assertThat(array).containsExactly(64L << 33, -(63L << 33));
    assertThat(buffer.read()).containsExactly(-1, 1L << 50);
  }

  @Test
  void hostRejectsBarriersAndLocalMemoryAndIdsOutsideARange() {
    assertThatThrownBy(() -> KernelBody.runOnHost(Range.of(1), _ -> WorkItem.barrier()))
        .isInstanceOf(UnsupportedOperationException.class);
    assertThatThrownBy(() -> LocalMemory.allocateFloats(4))
        .isInstanceOf(UnsupportedOperationException.class);
    assertThatIllegalStateException()
        .isThrownBy(() -> WorkItem.getLocalId(0))
        .withMessageContaining("KernelBody.runOnHost");
    assertThatThrownBy(() -> KernelBody.runOnHost(Range.of(1, 1), _ -> {}))
        .hasMessageContaining("takes 1 index");
    assertThatThrownBy(() -> KernelBody.runOnHost(Range.of(1L << 32), _ -> {}))
        .hasMessageContaining("Use long indices");
  }

  private List<String> updateInts(BiConsumer<Range, KernelBody.Int1D> runner) {
    int[] array = {0, 0, 0, -1, 0, 0, 0, 0};
    int[] tickets = new int[20];
    float[] sum = {0};
    Buffer<int[]> counter = cl.buffer(new int[] {0});
    Buffer<float[]> total = cl.buffer(new float[] {0.5f});
    runner.accept(
        Range.of(tickets.length),
        i -> {
          tickets[Atomics.getAndAdd(counter, 0, 1)] = 1;
          Atomics.getAndAdd(array, 0, i);
          Atomics.getAndMin(array, 1, 5 - i);
          Atomics.getAndMax(array, 2, i - 5);
          Atomics.getAndAnd(array, 3, ~(1 << i));
          Atomics.getAndOr(array, 4, 1 << i);
          Atomics.getAndXor(array, 5, i * i);
          Atomics.getAndSet(array, 6, 9);
          Atomics.compareAndExchange(array, 7, 0, 4);
          Atomics.getAndAdd(sum, 0, i * 0.25f);
          Atomics.getAndAdd(total, 0, 2f);
        });
    return List.of(
        Arrays.toString(array),
        Arrays.toString(tickets),
        Arrays.toString(sum),
        counter + " " + total);
  }
}
