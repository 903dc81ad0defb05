package dev.cleat.tensor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.cleat.Type;
import java.util.Arrays;
import java.util.Random;
import java.util.function.LongUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A tensor of doubles on the host, whose operations are loops over indices. */
final class ReferenceTensor {
  final long[] shape;
  final double[] values;

  /** Creates the tensor whose element at each index is the result of {@code element}. */
  ReferenceTensor(long[] shape, ToDoubleFunction<long[]> element) {
    this.shape = shape;
    this.values = new double[(int) Arrays.stream(shape).reduce(1, Math::multiplyExact)];
    for (int position = 0; position < values.length; position++) {
      long[] index = new long[shape.length];
      long rest = position;
      for (int axis = shape.length - 1; axis >= 0; axis--) {
        index[axis] = rest % shape[axis];
        rest /= shape[axis];
      }
      values[position] = element.applyAsDouble(index);
    }
  }

  /** Returns small integers, which every numeric type holds exactly. */
  static ReferenceTensor createRandom(Random random, long... shape) {
    return new ReferenceTensor(shape, _ -> random.nextInt(10));
  }

  static long[] replaceAt(long[] array, int position, long value) {
    long[] result = array.clone();
    result[position] = value;
    return result;
  }

  static long[] removeAt(long[] array, int position) {
    return IntStream.range(0, array.length)
        .filter(i -> i != position)
        .mapToLong(i -> array[i])
        .toArray();
  }

  static long[] insertAt(long[] array, int position, long value) {
    return IntStream.rangeClosed(0, array.length)
        .mapToLong(i -> i == position ? value : array[i < position ? i : i - 1])
        .toArray();
  }

  /** Returns an element. The index can have extra leading axes, and axes of size 1 broadcast. */
  double getElement(long... index) {
    long position = 0;
    for (int axis = 0; axis < shape.length; axis++) {
      long coordinate = index[index.length - shape.length + axis];
      position = position * shape[axis] + (shape[axis] == 1 ? 0 : coordinate);
    }
    return values[(int) position];
  }

  /** Gives {@code axis} a new size, and reads each of its indices from another one. */
  ReferenceTensor remapAxis(int axis, long size, LongUnaryOperator toSource) {
    return new ReferenceTensor(
        replaceAt(shape, axis, size),
        index -> getElement(replaceAt(index, axis, toSource.applyAsLong(index[axis]))));
  }

  /** Replaces each line along {@code axis} by one number. */
  ReferenceTensor reduceAxis(int axis, ToDoubleFunction<double[]> reducer) {
    return new ReferenceTensor(
        removeAt(shape, axis),
        index ->
            reducer.applyAsDouble(
                LongStream.range(0, shape[axis])
                    .mapToDouble(i -> getElement(insertAt(index, axis, i)))
                    .toArray()));
  }

  Tensor upload(Type<?> type) {
    return Tensor.of(TensorTestBase.CL, type, values).reshape(shape);
  }

  void assertMatches(Tensor actual, String description) {
    assertThat(actual.shape()).as(description).isEqualTo(shape);
    // The stored elements are converted on the host, which needs no further program.
    double[] actualValues =
        actual.buffer().stream()
            .mapToDouble(
                x -> x instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) x).doubleValue())
            .toArray();
    assertThat(actualValues).as(description).containsExactly(values, within(1e-4));
  }
}
