package dev.cleat.kernels.internal.tensor.builder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.kernels.internal.tensor.graph.ElementFunction;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import dev.cleat.kernels.internal.tensor.schedule.Evaluator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** A node with its expected elements, which plain loops compute eagerly on the host. */
final class CheckedTensor {
  /** The reductions, each with its definition for one group of elements. */
  enum Reduction {
    SUM(group -> Arrays.stream(group).sum()),
    PROD(group -> Arrays.stream(group).reduce(1, (a, b) -> a * b)),
    MIN(group -> Arrays.stream(group).min().orElseThrow()),
    MAX(group -> Arrays.stream(group).max().orElseThrow()),
    ARGMIN(group -> findPosition(group, Arrays.stream(group).min().orElseThrow())),
    ARGMAX(group -> findPosition(group, Arrays.stream(group).max().orElseThrow())),
    ANY(group -> Arrays.stream(group).anyMatch(value -> value != 0) ? 1 : 0),
    ALL(group -> Arrays.stream(group).allMatch(value -> value != 0) ? 1 : 0),
    MEAN(group -> Arrays.stream(group).sum() / group.length),
    STD(group -> {
      double mean = Arrays.stream(group).sum() / group.length;
      return Math.sqrt(Arrays.stream(group).map(v -> (v - mean) * (v - mean)).sum() / group.length);
    });

    @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
    private final ToDoubleFunction<double[]> reference;

    Reduction(ToDoubleFunction<double[]> reference) {
      this.reference = reference;
    }

    Node apply(Node input, int[] axes, boolean keepsAxes) {
      return switch (this) {
        case SUM -> Reductions.sum(input, axes, keepsAxes);
        case PROD -> Reductions.prod(input, axes, keepsAxes);
        case MIN -> Reductions.min(input, axes, keepsAxes);
        case MAX -> Reductions.max(input, axes, keepsAxes);
        case ARGMIN -> Reductions.argmin(input, axes, keepsAxes);
        case ARGMAX -> Reductions.argmax(input, axes, keepsAxes);
        case ANY -> Reductions.any(input, axes, keepsAxes);
        case ALL -> Reductions.all(input, axes, keepsAxes);
        case MEAN -> Reductions.mean(input, axes, keepsAxes);
        case STD -> Reductions.standardDeviation(input, axes, keepsAxes, 0);
      };
    }

    private static int findPosition(double[] group, double value) {
      return IntStream.range(0, group.length)
          .filter(i -> group[i] == value || Double.isNaN(group[i]))
          .findFirst()
          .orElseThrow();
    }
  }

  final Node node;
  final long[] shape;
  final double[] expected;

  private CheckedTensor(Node node, long[] shape, double[] expected) {
    assertThat(node.getShape()).isEqualTo(shape);
    this.node = node;
    this.shape = shape;
    this.expected = expected;
  }

  /** Uploads elements, which {@code generator} gives by position and the type must hold. */
  static <A> CheckedTensor create(
      Context context, Type<A> type, IntToDoubleFunction generator, long... shape) {
    double[] values =
        IntStream.range(0, (int) Shapes.getSize(shape)).mapToDouble(generator).toArray();
    List<Object> elements = new ArrayList<>();
    for (int i = 0; i < values.length; i++) {
      values[i] = type.equals(Type.FLOAT) ? (float) values[i] : values[i];
      if (type.equals(Type.BOOL)) {
        elements.add(values[i] != 0);
      } else if (ElementFunction.getComputeType(type).isInteger()) {
        elements.add((long) values[i]);
      } else {
        elements.add(values[i]);
      }
    }
    Node node = Nodes.fromBuffer(context.buffer(type, type.toArray(elements)), shape);
    return new CheckedTensor(node, shape, values);
  }

  static CheckedTensor createRange(Context context, int length) {
    double[] values = IntStream.range(0, length).asDoubleStream().toArray();
    return new CheckedTensor(Nodes.createRange(context, length), new long[] {length}, values);
  }

  CheckedTensor convert(Type<?> type) {
    return new CheckedTensor(Nodes.convert(node, type), shape, expected);
  }

  CheckedTensor apply(MathFunction function) {
    Expression body =
        new Expression.Intrinsic(function, List.of(new Expression.ScalarParameter(0, getType())));
    Node result = Nodes.apply(new ElementFunction(function.name(), body), node.getType(), node);
    return compute(
        result,
        shape,
        index ->
            switch (function) {
              case EXP -> Math.exp(get(index));
              case COS -> Math.cos(get(index));
              case SIN -> Math.sin(get(index));
              default -> throw new IllegalArgumentException(function + " has no reference.");
            });
  }

  CheckedTensor apply(BinaryOperator operator, double scalar) {
    Expression.Constant constant =
        getType().isFloatingPoint()
            ? Expression.Constant.ofReal(getType(), scalar)
            : Expression.Constant.ofNumber(getType(), (long) scalar);
    Node scalarNode = Nodes.createScalar(node.getContext(), node.getType(), constant);
    return apply(operator, new CheckedTensor(scalarNode, new long[0], new double[] {scalar}));
  }

  CheckedTensor apply(BinaryOperator operator, CheckedTensor other) {
    DoubleBinaryOperator reference =
        switch (operator) {
          case ADD -> Double::sum;
          case SUBTRACT -> (a, b) -> a - b;
          case MULTIPLY -> (a, b) -> a * b;
          case DIVIDE -> (a, b) -> a / b;
          case MIN -> Math::min;
          case MAX -> Math::max;
          default -> throw new IllegalArgumentException(operator + " has no reference.");
        };
    ElementFunction function = ElementFunction.createBinary(operator, getType());
    return compute(
        Nodes.apply(function, node.getType(), node, other.node),
        Shapes.broadcast(shape, other.shape),
        index -> reference.applyAsDouble(get(index), other.get(index)));
  }

  CheckedTensor reshape(long... newShape) {
    return new CheckedTensor(Views.reshape(node, newShape), newShape, expected);
  }

  CheckedTensor broadcast(long... newShape) {
    return compute(Views.broadcast(node, newShape), newShape, this::get);
  }

  CheckedTensor permute(int... axes) {
    long[] newShape = IntStream.of(axes).mapToLong(axis -> shape[axis]).toArray();
    return compute(
        Views.permute(node, axes),
        newShape,
        index -> {
          long[] source = new long[axes.length];
          for (int i = 0; i < axes.length; i++) {
            source[axes[i]] = index[i];
          }
          return get(source);
        });
  }

  CheckedTensor slice(int axis, long start, long count, long step) {
    return compute(
        Views.slice(node, axis, start, count, step),
        replace(shape, axis, count),
        index -> get(replace(index, axis, start + index[axis] * step)));
  }

  CheckedTensor concat(int axis, CheckedTensor other) {
    return compute(
        Nodes.concat(axis, List.of(node, other.node)),
        replace(shape, axis, shape[axis] + other.shape[axis]),
        index ->
            index[axis] < shape[axis]
                ? get(index)
                : other.get(replace(index, axis, index[axis] - shape[axis])));
  }

  /** Takes {@code indices} of rank 1. */
  CheckedTensor take(int axis, CheckedTensor indices) {
    return compute(
        Nodes.take(node, axis, indices.node),
        replace(shape, axis, indices.shape[0]),
        index -> getWrapped(index, axis, indices.expected[(int) index[axis]]));
  }

  CheckedTensor takeAlongAxis(int axis, CheckedTensor indices) {
    return compute(
        Nodes.takeAlongAxis(node, axis, indices.node),
        replace(shape, axis, indices.shape[axis]),
        index -> getWrapped(index, axis, indices.get(index)));
  }

  CheckedTensor scan(int axis, boolean isProduct) {
    double[] values = expected.clone();
    int stride = (int) Shapes.getRowMajorStrides(shape)[axis];
    for (int i = 0; i < values.length; i++) {
      if (i / stride % shape[axis] > 0) {
        values[i] = isProduct ? values[i - stride] * values[i] : values[i - stride] + values[i];
      }
    }
    Node result =
        isProduct ? Reductions.cumulativeProduct(node, axis) : Reductions.cumulativeSum(node, axis);
    return new CheckedTensor(result, shape, values);
  }

  /** Reduces the ascending {@code axes}. */
  CheckedTensor reduce(Reduction reduction, boolean keepsAxes, int... axes) {
    long[] groupShape = IntStream.of(axes).mapToLong(axis -> shape[axis]).toArray();
    long[] keptShape = shape.clone();
    IntStream.of(axes).forEach(axis -> keptShape[axis] = 1);
    double[] values =
        generate(
            keptShape,
            index ->
                reduction.reference.applyAsDouble(
                    generate(
                        groupShape,
                        groupIndex -> {
                          for (int i = 0; i < axes.length; i++) {
                            index[axes[i]] = groupIndex[i];
                          }
                          return get(index);
                        })));
    long[] droppedShape =
        IntStream.range(0, shape.length)
            .filter(axis -> Arrays.binarySearch(axes, axis) < 0)
            .mapToLong(axis -> shape[axis])
            .toArray();
    return new CheckedTensor(
        reduction.apply(node, axes, keepsAxes), keepsAxes ? keptShape : droppedShape, values);
  }

  void assertExact() {
    assertClose(0, 0);
  }

  void assertClose(double relativeTolerance, double absoluteTolerance) {
    String plan = Evaluator.explain(node);
    Object[] elements = Evaluator.evaluate(node).toArray();
    assertThat(elements).hasSize(expected.length);
    for (int i = 0; i < elements.length; i++) {
      double actual =
          elements[i] instanceof Boolean flag
              ? (flag ? 1 : 0)
              : ((Number) elements[i]).doubleValue();
      double tolerance = relativeTolerance * Math.abs(expected[i]) + absoluteTolerance;
      if (!(Double.isFinite(expected[i]) && Math.abs(actual - expected[i]) <= tolerance)) {
        assertThat(Double.toString(actual))
            .as("element %s of the plan%n%s%n", i, plan)
            .isEqualTo(Double.toString(expected[i]));
      }
    }
  }

  private ScalarType getType() {
    return ElementFunction.getComputeType(node.getType());
  }

  private double getWrapped(long[] index, int axis, double axisIndex) {
    return get(replace(index, axis, Math.floorMod((long) axisIndex, shape[axis])));
  }

  /** Returns the element at an index of this shape, or of one that it broadcasts to. */
  private double get(long[] index) {
    long position = 0;
    for (int axis = 0; axis < shape.length; axis++) {
      long axisIndex = index[index.length - shape.length + axis];
      position = position * shape[axis] + (shape[axis] == 1 ? 0 : axisIndex);
    }
    return expected[(int) position];
  }

  private static CheckedTensor compute(Node node, long[] shape, ToDoubleFunction<long[]> element) {
    return new CheckedTensor(node, shape, generate(shape, element));
  }

  private static double[] generate(long[] shape, ToDoubleFunction<long[]> element) {
    double[] values = new double[(int) Shapes.getSize(shape)];
    for (int position = 0; position < values.length; position++) {
      long[] index = new long[shape.length];
      long remainder = position;
      for (int axis = shape.length - 1; axis >= 0; axis--) {
        index[axis] = remainder % shape[axis];
        remainder /= shape[axis];
      }
      values[position] = element.applyAsDouble(index);
    }
    return values;
  }

  private static long[] replace(long[] values, int axis, long value) {
    long[] result = values.clone();
    result[axis] = value;
    return result;
  }
}
