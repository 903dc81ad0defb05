package dev.cleat.kernels.internal.tensor.builder;

import dev.cleat.Type;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.kernels.internal.tensor.builder.CheckedTensor.Reduction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares random graphs with the host's results. The elements stay small integers, so the results
 * are exact. The property {@code cleat.test.graphCount} asks for more graphs.
 */
@Tag("driver-independent")
class RandomGraphTest extends EngineTestBase {
  private static final int STEP_COUNT = 9;
  private static final int MAX_SIZE = 200_000;
  private static final int MAX_MAGNITUDE = 50;
  private static final List<Long> AXIS_SIZES = List.of(1L, 2L, 3L, 4L, 6L, 16L, 17L, 40L, 130L);

  private SplittableRandom choices = new SplittableRandom(0);
  private Type<?> type = Type.FLOAT;

  static IntStream listSeeds() {
    int firstSeed = Integer.getInteger("cleat.test.firstSeed", 0);
    return IntStream.range(firstSeed, firstSeed + Integer.getInteger("cleat.test.graphCount", 2));
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void matchesTheHost(int seed) {
    choices = new SplittableRandom(seed);
    type = pick(List.of(Type.FLOAT, Type.FLOAT, Type.INT, Type.LONG));
    long[] shape = new long[choices.nextInt(1, 5)];
    do {
      Arrays.setAll(shape, _ -> pick(AXIS_SIZES));
    } while (Arrays.stream(shape).reduce(1, Math::multiplyExact) > MAX_SIZE / 8);
    CheckedTensor tensor = createIntegers(type, shape);
    for (int step = 0; step < STEP_COUNT; step++) {
      tensor = limitMagnitude(applyStep(tensor).convert(type));
    }
    tensor.assertExact();
  }

  private CheckedTensor applyStep(CheckedTensor tensor) {
    int rank = tensor.shape.length;
    if (rank == 0) {
      return tensor.apply(pickOperator(), createIntegers(type, pick(AXIS_SIZES), pick(AXIS_SIZES)));
    }
    int axis = choices.nextInt(rank);
    long size = tensor.shape[axis];
    boolean canGrow = tensor.expected.length < MAX_SIZE / 40;
    return switch (choices.nextInt(canGrow ? 14 : 10)) {
      case 0 -> tensor.permute(shuffleAxes(rank));
      case 1 -> slice(tensor, axis);
      case 2 -> tensor.reshape(pickShape(tensor.expected.length));
      case 3 -> tensor.apply(pickOperator(), createIntegers(type, dropAxes(tensor.shape)));
      case 4 -> tensor.apply(pickOperator(), tensor.slice(axis, size - 1, size, -1));
      case 5 -> reduce(tensor, choices.nextBoolean(), pickAxes(rank));
      case 6 -> tensor.apply(pickOperator(), reduce(tensor, true, pickAxes(rank)));
      case 7 -> tensor.apply(pickOperator(), reduce(tensor, true, rank - 1));
      case 8 -> {
        int[] axes = pickAxes(rank);
        yield reduce(tensor, false, axes).apply(pickOperator(), reduce(tensor, false, axes));
      }
      case 9 -> tensor.scan(axis, false);
      case 10 -> tensor.concat(axis, slice(tensor, axis).apply(pickOperator(), 2));
      case 11 ->
          tensor.take(
              axis,
              CheckedTensor.create(cl, Type.INT, _ -> (double) choices.nextLong(-size, size), 19));
      case 12 -> {
        CheckedTensor range = CheckedTensor.createRange(cl, tensor.expected.length);
        yield tensor.apply(pickOperator(), range.reshape(tensor.shape).convert(type));
      }
      default -> contract(tensor);
    };
  }

  /** Reduces the last axis against each row of a matrix, as a distance matrix does. */
  private CheckedTensor contract(CheckedTensor tensor) {
    int rank = tensor.shape.length;
    long[] shape = Arrays.copyOf(tensor.shape, rank + 1);
    shape[rank] = shape[rank - 1];
    shape[rank - 1] = 1;
    CheckedTensor matrix = createIntegers(type, pick(List.of(3L, 17L, 40L)), shape[rank]);
    return reduce(tensor.reshape(shape).apply(pickOperator(), matrix), false, rank);
  }

  private CheckedTensor reduce(CheckedTensor tensor, boolean keepsAxes, int... axes) {
    Reduction reduction =
        pick(
            List.of(
                Reduction.SUM,
                Reduction.SUM,
                Reduction.SUM,
                Reduction.MIN,
                Reduction.MAX,
                Reduction.ARGMIN,
                Reduction.ARGMAX));
    return limitMagnitude(tensor.reduce(reduction, keepsAxes, axes).convert(type));
  }

  private CheckedTensor slice(CheckedTensor tensor, int axis) {
    long size = tensor.shape[axis];
    long step = choices.nextLong(1, 3);
    long start = choices.nextLong(Math.min(size, 3));
    long count = Math.ceilDiv(size - start, step);
    return choices.nextBoolean()
        ? tensor.slice(axis, start, count, step)
        : tensor.slice(axis, size - 1 - start, count, -step);
  }

  private static CheckedTensor limitMagnitude(CheckedTensor tensor) {
    return Arrays.stream(tensor.expected).anyMatch(value -> Math.abs(value) > 20 * MAX_MAGNITUDE)
        ? tensor.apply(BinaryOperator.MIN, MAX_MAGNITUDE).apply(BinaryOperator.MAX, -MAX_MAGNITUDE)
        : tensor;
  }

  private BinaryOperator pickOperator() {
    return pick(
        List.of(
            BinaryOperator.ADD,
            BinaryOperator.SUBTRACT,
            BinaryOperator.MULTIPLY,
            BinaryOperator.MAX));
  }

  private long[] pickShape(long size) {
    List<Long> shape = new ArrayList<>();
    long remainder = size;
    for (int i = 0; i < 3; i++) {
      long axisSize = pick(AXIS_SIZES);
      if (remainder % axisSize == 0) {
        shape.add(axisSize);
        remainder /= axisSize;
      }
    }
    shape.add(choices.nextInt(shape.size() + 1), remainder);
    return shape.stream().mapToLong(Long::longValue).toArray();
  }

  private long[] dropAxes(long[] shape) {
    return Arrays.stream(shape).map(size -> choices.nextBoolean() ? size : 1).toArray();
  }

  private int[] pickAxes(int rank) {
    int mask = choices.nextInt(1, 1 << rank);
    return IntStream.range(0, rank).filter(axis -> ((mask >> axis) & 1) != 0).toArray();
  }

  private int[] shuffleAxes(int rank) {
    List<Integer> axes = new ArrayList<>(IntStream.range(0, rank).boxed().toList());
    Collections.shuffle(axes, choices);
    return axes.stream().mapToInt(Integer::intValue).toArray();
  }

  private <T> T pick(List<T> values) {
    return values.get(choices.nextInt(values.size()));
  }
}
