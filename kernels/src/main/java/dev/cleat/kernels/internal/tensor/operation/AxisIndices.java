package dev.cleat.kernels.internal.tensor.operation;

import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Checks users' axis numbers, where -1 is the last axis, and makes them non-negative. */
public final class AxisIndices {
  private AxisIndices() {}

  /** Normalizes an axis of {@code node}. */
  public static int normalizeAxis(Node node, int axis) {
    return normalizeAxis(node, axis, node.getRank());
  }

  /** Normalizes distinct axes of {@code node}. */
  public static int[] normalizeAxes(Node node, int... axes) {
    return normalizeAxes(node, axes, node.getRank());
  }

  /** Returns the axes below {@code rank} that are not in {@code excluded}, in ascending order. */
  public static int[] listOtherAxes(int rank, int... excluded) {
    return IntStream.range(0, rank).filter(axis -> !containsAxis(excluded, axis)).toArray();
  }

  /** Normalizes an axis of a result that has {@code rank} and derives from {@code node}. */
  static int normalizeAxis(Node node, int axis, int rank) {
    if (axis < -rank || axis >= rank) {
      String shape = Shapes.format(node.getShape());
      throw new IllegalArgumentException(
          rank == 0
              ? "A tensor of shape " + shape + " has no axes, but axis was " + axis + "."
              : "axis must be between %s and %s for shape %s, but was %s."
                  .formatted(-rank, rank - 1, shape, axis));
    }
    return axis < 0 ? axis + rank : axis;
  }

  static int[] normalizeAxes(Node node, int[] axes, int rank) {
    int[] result = new int[axes.length];
    Arrays.fill(result, -1);
    for (int i = 0; i < axes.length; i++) {
      int axis = normalizeAxis(node, axes[i], rank);
      if (containsAxis(result, axis)) {
        throw new IllegalArgumentException(
            "axes must be distinct for shape %s, but were %s."
                .formatted(Shapes.format(node.getShape()), Arrays.toString(axes)));
      }
      result[i] = axis;
    }
    return result;
  }

  static boolean containsAxis(int[] axes, int axis) {
    for (int candidate : axes) {
      if (candidate == axis) {
        return true;
      }
    }
    return false;
  }
}
