package dev.cleat.tensor;

import static dev.cleat.tensor.ReferenceTensor.insertAt;
import static dev.cleat.tensor.ReferenceTensor.removeAt;
import static dev.cleat.tensor.ReferenceTensor.replaceAt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Compares the public operations with {@link ReferenceTensor}, on random shapes and arguments. */
@Tag("driver-independent")
class RandomOperationsTest extends TensorTestBase {
  private record Pair(Tensor actual, ReferenceTensor expected) {}

  private static final int ITERATION_COUNT = Integer.getInteger("cleat.tensor.iterations", 3);
  private static final int VIEW_KIND_COUNT = 8;

  private final Random random = new Random(18);

  @Test
  void slicesFollowPythonForAllBoundsAndSteps() {
    Tensor x = createSequence(4);
    for (long start = -6; start <= 6; start++) {
      for (long stop = -6; stop <= 6; stop++) {
        for (long step : new long[] {-3, -1, 1, 2}) {
          List<Float> expected = new ArrayList<>();
          long first = start < 0 ? start + 4 : start;
          long end = stop < 0 ? stop + 4 : stop;
          for (long i = step > 0 ? Math.max(first, 0) : Math.min(first, 3);
              i >= 0 && i < 4 && (step > 0 ? i < end : i > end);
              i += step) {
            expected.add((float) (i + 1));
          }
          Slice slice = Slice.of(start, stop).step(step);
          assertThat(x.slice(slice).toList()).as("%s", slice).isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void chainsOfViewsMatchTheReference() {
    for (int i = 0; i < ITERATION_COUNT * 2; i++) {
      Pair pair = createPair(List.of(Type.FLOAT, Type.INT, Type.UCHAR, Type.HALF).get(i % 4));
      for (int step = 0; step < 4; step++) {
        pair = applyView(pair, (i * 4 + step * 3) % VIEW_KIND_COUNT);
      }
      pair.expected.assertMatches(pair.actual, "chain " + i);
    }
  }

  @Test
  void reductionsMatchTheReference() {
    for (int i = 0; i < ITERATION_COUNT; i++) {
      Pair pair = createPair(Type.FLOAT);
      Tensor x = pair.actual;
      int axis = 1;
      assertReduces(pair, x.sum(-2), axis, line -> Arrays.stream(line).sum());
      assertReduces(
          pair, x.var(Axes.of(axis), 1), axis, RandomOperationsTest::computeSampleVariance);
      assertReduces(pair, x.argmax(axis), axis, RandomOperationsTest::findFirstMaximum);
      assertThat(x.mean(Axes.keep(0, -1)).shape()).containsExactly(1, x.shape(1), 1);
    }
  }

  @Test
  void gathersAndMasksMatchTheReference() {
    for (int i = 0; i < ITERATION_COUNT; i++) {
      Pair pair = createPair(Type.FLOAT);
      ReferenceTensor source = pair.expected;
      long size = source.shape[0];
      long[] indices = random.longs(5, -size, size).toArray();
      source
          .remapAxis(0, indices.length, j -> Math.floorMod(indices[(int) j], size))
          .assertMatches(pair.actual.take(Tensor.of(CL, indices), 0), "take");

      long[] counts = random.longs(size, 0, 3).toArray();
      long[] repeated =
          LongStream.range(0, size)
              .flatMap(j -> LongStream.generate(() -> j).limit(counts[(int) j]))
              .toArray();
      source
          .remapAxis(0, repeated.length, j -> repeated[(int) j])
          .assertMatches(pair.actual.repeat(Tensor.of(CL, counts), 0), "repeat");

      long[] selected = Arrays.stream(repeated).distinct().toArray();
      source
          .remapAxis(0, selected.length, j -> selected[(int) j])
          .assertMatches(pair.actual.mask(Tensor.of(CL, counts).greater(0)), "mask");
    }
  }

  @Test
  void productsMatchTheReference() {
    for (int i = 0; i < ITERATION_COUNT; i++) {
      Pair pair = createPair(Type.FLOAT);
      ReferenceTensor left = pair.expected;
      long innerSize = left.shape[2];
      ReferenceTensor right = ReferenceTensor.createRandom(random, innerSize, 3);
      ReferenceTensor product =
          new ReferenceTensor(
              replaceAt(left.shape, 2, 3),
              index ->
                  LongStream.range(0, innerSize)
                      .mapToDouble(k ->
                          left.getElement(index[0], index[1], k) * right.getElement(k, index[2]))
                      .sum());
      Tensor x = pair.actual;
      Tensor y = right.upload(Type.FLOAT);
      product.assertMatches(x.matmul(y), "matmul");
      product.assertMatches(x.tensordot(y, 1), "tensordot");
      product.assertMatches(x.tensordot(y.transpose(), new int[] {2}, new int[] {-1}), "axes");
      product.assertMatches(x.expandDims(2).vecdot(y.transpose()), "vecdot");
      Tensor column = y.slice(Slice.ELLIPSIS, Slice.at(0));
      ReferenceTensor firstColumn = product.reduceAxis(2, line -> line[0]);
      firstColumn.assertMatches(x.matmul(column), "vector on the right");
      firstColumn.assertMatches(column.matmul(x.matrixTranspose()), "vector on the left");
    }
  }

  private Pair createPair(Type<?> type) {
    ReferenceTensor expected =
        ReferenceTensor.createRandom(random, random.longs(3, 2, 7).toArray());
    return new Pair(expected.upload(type), expected);
  }

  /** Applies one operation along a random axis. The rank stays 3, and no axis becomes empty. */
  private Pair applyView(Pair pair, int kind) {
    Tensor x = pair.actual;
    ReferenceTensor source = pair.expected;
    int axis = random.nextInt(3);
    int userAxis = random.nextBoolean() ? axis : axis - 3;
    long size = source.shape[axis];
    long shift = random.nextInt(-9, 10);
    long[] counts = replaceAt(new long[] {1, 1, 1}, axis, 2);
    return switch (kind) {
      case 0 -> new Pair(x.flip(userAxis), source.remapAxis(axis, size, i -> size - 1 - i));
      case 1 ->
          new Pair(
              x.roll(shift, userAxis),
              source.remapAxis(axis, size, i -> Math.floorMod(i - shift, size)));
      case 2 -> new Pair(x.repeat(2, userAxis), source.remapAxis(axis, 2 * size, i -> i / 2));
      case 3 -> new Pair(x.tile(counts), source.remapAxis(axis, 2 * size, i -> i % size));
      case 4 ->
          new Pair(
              x.moveAxis(userAxis, 0),
              new ReferenceTensor(
                  insertAt(removeAt(source.shape, axis), 0, size),
                  index -> source.getElement(insertAt(removeAt(index, 0), axis, index[0]))));
      case 5 ->
          new Pair(
              Tensor.stack(x.unstack(userAxis).reversed(), userAxis),
              source.remapAxis(axis, size, i -> size - 1 - i));
      case 6 ->
          new Pair(
              Tensor.concat(List.of(x, x.slice(userAxis, 0, 1)), userAxis),
              source.remapAxis(axis, size + 1, i -> i % size));
      default ->
          new Pair(
              x.triu(shift % 2),
              new ReferenceTensor(
                  source.shape,
                  index -> index[2] - index[1] >= shift % 2 ? source.getElement(index) : 0));
    };
  }

  private static void assertReduces(
      Pair input, Tensor actual, int axis, ToDoubleFunction<double[]> reducer) {
    input
        .expected
        .reduceAxis(axis, reducer)
        .assertMatches(actual, Arrays.toString(input.expected.shape));
  }

  private static double computeSampleVariance(double[] line) {
    double mean = Arrays.stream(line).average().orElseThrow();
    return Arrays.stream(line).map(x -> (x - mean) * (x - mean)).sum() / (line.length - 1);
  }

  private static int findFirstMaximum(double[] line) {
    return Arrays.stream(line).boxed().toList().indexOf(Arrays.stream(line).max().orElseThrow());
  }
}
