package dev.cleat.kernels.internal.tensor.builder;

import dev.cleat.Type;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.tensor.codegen.AxisScan;
import dev.cleat.kernels.internal.tensor.graph.ElementFunction;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Operation;
import dev.cleat.kernels.internal.tensor.graph.ReduceOperator;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import dev.cleat.kernels.internal.tensor.schedule.Evaluator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Creates reductions and cumulative operations, with NumPy's result types. {@code axes} are
 * distinct and non-negative. With {@code keepsAxes}, they stay in the shape with size 1.
 */
public final class Reductions {
  private Reductions() {}

  /** Returns the sums. Integers are widened to 64 bits, and wrap. */
  public static Node sum(Node input, int[] axes, boolean keepsAxes) {
    return reduce(ReduceOperator.SUM, input, axes, keepsAxes, getSumType(input));
  }

  /** Returns the products. Integers are widened to 64 bits, and wrap. */
  public static Node prod(Node input, int[] axes, boolean keepsAxes) {
    return reduce(ReduceOperator.PRODUCT, input, axes, keepsAxes, getSumType(input));
  }

  public static Node min(Node input, int[] axes, boolean keepsAxes) {
    return reduce(ReduceOperator.MIN, input, axes, keepsAxes, input.getType());
  }

  public static Node max(Node input, int[] axes, boolean keepsAxes) {
    return reduce(ReduceOperator.MAX, input, axes, keepsAxes, input.getType());
  }

  /** Returns the row-major position, within the axes, of the first minimum. */
  public static Node argmin(Node input, int[] axes, boolean keepsAxes) {
    return reduce(ReduceOperator.ARGMIN, input, axes, keepsAxes, Type.LONG);
  }

  /** Returns the row-major position, within the axes, of the first maximum. */
  public static Node argmax(Node input, int[] axes, boolean keepsAxes) {
    return reduce(ReduceOperator.ARGMAX, input, axes, keepsAxes, Type.LONG);
  }

  /** Returns whether any element is not zero. */
  public static Node any(Node input, int[] axes, boolean keepsAxes) {
    return getGroupSize(input, axes) == 0
        ? fill(input, axes, keepsAxes, Type.BOOL, 0)
        : max(Nodes.convert(input, Type.BOOL), axes, keepsAxes);
  }

  /** Returns whether no element is zero. */
  public static Node all(Node input, int[] axes, boolean keepsAxes) {
    return getGroupSize(input, axes) == 0
        ? fill(input, axes, keepsAxes, Type.BOOL, 1)
        : min(Nodes.convert(input, Type.BOOL), axes, keepsAxes);
  }

  /** Returns the means, which are NaN for empty groups. */
  public static Node mean(Node input, int[] axes, boolean keepsAxes) {
    return Nodes.convert(computeWideMean(input, axes, keepsAxes), getMeanType(input));
  }

  /** Returns the sums of squared deviations, divided by the group size minus {@code correction}. */
  public static Node variance(Node input, int[] axes, boolean keepsAxes, double correction) {
    Node variance = computeWideVariance(input, axes, keepsAxes, correction);
    return Nodes.convert(variance, getMeanType(input));
  }

  /** Returns the square roots of the {@link #variance}. */
  public static Node standardDeviation(
      Node input, int[] axes, boolean keepsAxes, double correction) {
    Node variance = computeWideVariance(input, axes, keepsAxes, correction);
    Expression parameter = new Expression.ScalarParameter(0, getComputeType(variance));
    Expression root = new Expression.Intrinsic(MathFunction.SQRT, List.of(parameter));
    return Nodes.convert(
        Nodes.apply(new ElementFunction("sqrt", root), variance.getType(), variance),
        getMeanType(input));
  }

  public static Node cumulativeSum(Node input, int axis) {
    return scan(ReduceOperator.SUM, "cumulative_sum", input, axis);
  }

  public static Node cumulativeProduct(Node input, int axis) {
    return scan(ReduceOperator.PRODUCT, "cumulative_prod", input, axis);
  }

  private static Node scan(ReduceOperator operator, String name, Node input, int axis) {
    Type<?> type = getSumType(input);
    return Nodes.createOpaque(
        input.getContext(),
        name,
        type,
        input.getShape(),
        List.of(input),
        _ -> AxisScan.run(operator, Evaluator.evaluate(input), input.getShape(), axis, type));
  }

  private static Node computeWideMean(Node input, int[] axes, boolean keepsAxes) {
    Node values = Nodes.convert(input, getMeanType(input));
    Node sum = reduce(ReduceOperator.SUM, values, axes, keepsAxes, getWideType(input));
    return combine(BinaryOperator.DIVIDE, sum, (double) getGroupSize(input, axes));
  }

  private static Node computeWideVariance(
      Node input, int[] axes, boolean keepsAxes, double correction) {
    Type<?> type = getWideType(input);
    long groupSize = getGroupSize(input, axes);
    Node values = Nodes.convert(input, type);
    Node squaredDeviationSum;
    if (groupSize > 0 && type.bytes() > input.getType().bytes()) {
      // One pass: shifting by an element of the group limits the cancellation to a factor of
      // groupSize, which the wider type absorbs.
      Node firstElements = input;
      for (int axis : axes) {
        firstElements = Views.slice(firstElements, axis, 0, 1, 1);
      }
      Node shifted = combine(BinaryOperator.SUBTRACT, values, Nodes.convert(firstElements, type));
      Node sum = reduce(ReduceOperator.WIDENED_SUM, shifted, axes, keepsAxes, type);
      Node squareSum = reduce(ReduceOperator.WIDENED_SUM, square(shifted), axes, keepsAxes, type);
      Node excess = combine(BinaryOperator.DIVIDE, square(sum), (double) groupSize);
      squaredDeviationSum =
          combine(BinaryOperator.MAX, combine(BinaryOperator.SUBTRACT, squareSum, excess), 0);
    } else {
      Node deviations =
          combine(BinaryOperator.SUBTRACT, values, computeWideMean(input, axes, true));
      squaredDeviationSum = reduce(ReduceOperator.SUM, square(deviations), axes, keepsAxes, type);
    }
    return combine(
        BinaryOperator.DIVIDE, squaredDeviationSum, Math.max((double) groupSize - correction, 0));
  }

  private static Node reduce(
      ReduceOperator operator, Node input, int[] axes, boolean keepsAxes, Type<?> type) {
    long groupSize = getGroupSize(input, axes);
    if (groupSize == 0) {
      return switch (operator) {
        case SUM, WIDENED_SUM -> fill(input, axes, keepsAxes, type, 0);
        case PRODUCT -> fill(input, axes, keepsAxes, type, 1);
        default ->
            throw new IllegalArgumentException(
                "%s needs at least one element, but the axes %s of the shape %s have none."
                    .formatted(
                        operator.name().toLowerCase(Locale.ROOT),
                        Arrays.toString(axes),
                        Shapes.format(input.getShape())));
      };
    }
    if (groupSize == 1 && operator.findsPosition()) {
      return fill(input, axes, keepsAxes, type, 0);
    }
    Node result;
    if (groupSize == 1) {
      result = Nodes.convert(input, type);
    } else {
      List<Integer> sortedAxes = new ArrayList<>();
      for (int axis : axes) {
        sortedAxes.add(axis);
      }
      sortedAxes.sort(null);
      Operation reduction = new Operation.Reduce(operator, input, sortedAxes);
      result =
          Nodes.createNode(input.getContext(), type, getResultShape(input, axes, false), reduction);
    }
    return Views.reshape(result, getResultShape(input, axes, keepsAxes));
  }

  private static Node fill(Node input, int[] axes, boolean keepsAxes, Type<?> type, int value) {
    Constant constant = Constant.ofNumber(ElementFunction.getComputeType(type), value);
    return Views.broadcast(
        Nodes.createScalar(input.getContext(), type, constant),
        getResultShape(input, axes, keepsAxes));
  }

  private static Node square(Node input) {
    return combine(BinaryOperator.MULTIPLY, input, input);
  }

  private static Node combine(BinaryOperator operator, Node left, double right) {
    Constant constant = Constant.ofReal(getComputeType(left), right);
    return combine(operator, left, Nodes.createScalar(left.getContext(), left.getType(), constant));
  }

  private static Node combine(BinaryOperator operator, Node left, Node right) {
    return Nodes.apply(
        ElementFunction.createBinary(operator, getComputeType(left)), left.getType(), left, right);
  }

  private static long getGroupSize(Node input, int[] axes) {
    long size = 1;
    for (int axis : axes) {
      size *= input.getAxisSize(axis);
    }
    return size;
  }

  private static long[] getResultShape(Node input, int[] axes, boolean keepsAxes) {
    long[] shape = input.getShape();
    for (int axis : axes) {
      shape[axis] = keepsAxes ? 1 : -1;
    }
    return keepsAxes ? shape : Arrays.stream(shape).filter(size -> size >= 0).toArray();
  }

  private static ScalarType getComputeType(Node node) {
    return ElementFunction.getComputeType(node.getType());
  }

  private static Type<?> getSumType(Node input) {
    ScalarType type = getComputeType(input);
    if (type.isFloatingPoint()) {
      return input.getType();
    }
    return type.isUnsignedInteger() ? Type.ULONG : Type.LONG;
  }

  private static Type<?> getMeanType(Node input) {
    return ElementTypes.isFloatingPoint(input.getType()) ? input.getType() : getWideType(input);
  }

  private static Type<?> getWideType(Node input) {
    return input.getType().equals(Type.DOUBLE)
        ? Type.DOUBLE
        : DeviceCapabilities.of(input.getContext()).getWidestFloatType();
  }
}
