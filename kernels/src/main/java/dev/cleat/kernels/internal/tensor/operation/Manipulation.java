package dev.cleat.kernels.internal.tensor.operation;

import static dev.cleat.kernels.internal.tensor.operation.AxisIndices.containsAxis;
import static dev.cleat.kernels.internal.tensor.operation.AxisIndices.normalizeAxes;
import static dev.cleat.kernels.internal.tensor.operation.AxisIndices.normalizeAxis;

import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.builder.Views;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rearranges the elements of one node. Axes are as users pass them, and may be negative. */
public final class Manipulation {
  private static final long INFERRED_SIZE = -1;

  private Manipulation() {}

  /** Reshapes {@code node}. One size may be -1, and then follows from the others. */
  public static Node reshape(Node node, long... shape) {
    return Views.reshape(node, resolveShape(node.getShape(), shape));
  }

  /**
   * Returns {@code shape} with a -1 replaced, so that it has as many elements as {@code source}.
   */
  public static long[] resolveShape(long[] source, long[] shape) {
    long elementCount = Shapes.getSize(source);
    long[] resolved = shape.clone();
    int inferredAxis = Arrays.stream(shape).boxed().toList().indexOf(INFERRED_SIZE);
    boolean isValid = true;
    if (inferredAxis >= 0) {
      resolved[inferredAxis] = 1;
      isValid = Arrays.stream(resolved).allMatch(size -> size > 0);
      resolved[inferredAxis] = isValid ? elementCount / Shapes.getSize(resolved) : 0;
    }
    if (!isValid || Shapes.getSize(resolved) != elementCount) {
      throw new IllegalArgumentException(
          "Cannot reshape %s to %s: the new shape must have %s elements, and at most one -1."
              .formatted(Shapes.format(source), Shapes.format(shape), elementCount));
    }
    return resolved;
  }

  public static Node permuteAxes(Node node, int... axes) {
    if (axes.length != node.getRank()) {
      throw new IllegalArgumentException(
          "axes must name each axis of shape %s, but were %s."
              .formatted(Shapes.format(node.getShape()), Arrays.toString(axes)));
    }
    return Views.permute(node, normalizeAxes(node, axes));
  }

  public static Node moveAxis(Node node, int source, int destination) {
    int moved = normalizeAxis(node, source);
    List<Integer> order =
        new ArrayList<>(
            Arrays.stream(AxisIndices.listOtherAxes(node.getRank(), moved)).boxed().toList());
    order.add(normalizeAxis(node, destination), moved);
    return Views.permute(node, order.stream().mapToInt(Integer::intValue).toArray());
  }

  /** Inserts axes of size 1, at these positions of the result. */
  public static Node expandAxes(Node node, int... axes) {
    long[] shape = new long[node.getRank() + axes.length];
    int[] newAxes = normalizeAxes(node, axes, shape.length);
    for (int axis = 0, sourceAxis = 0; axis < shape.length; axis++) {
      shape[axis] = containsAxis(newAxes, axis) ? 1 : node.getAxisSize(sourceAxis++);
    }
    return Views.reshape(node, shape);
  }

  /** Removes axes of size 1. */
  public static Node squeezeAxes(Node node, int... axes) {
    int[] removed = normalizeAxes(node, axes);
    if (Arrays.stream(removed).anyMatch(axis -> node.getAxisSize(axis) != 1)) {
      throw new IllegalArgumentException(
          "axes must have size 1 in shape %s, but were %s."
              .formatted(Shapes.format(node.getShape()), Arrays.toString(axes)));
    }
    return Views.reshape(node, getSizes(node, AxisIndices.listOtherAxes(node.getRank(), removed)));
  }

  /** Removes {@code axis}, and keeps the elements at {@code index} on it. -1 is the last index. */
  public static Node selectIndex(Node node, int axis, long index) {
    long size = node.getAxisSize(axis);
    if (index < -size || index >= size) {
      throw new IndexOutOfBoundsException(
          "Index %s is out of bounds for an axis of size %s.".formatted(index, size));
    }
    return squeezeAxes(Views.slice(node, axis, index < 0 ? index + size : index, 1, 1), axis);
  }

  /** Slices as Python does: a negative bound counts from the end, and bounds are clamped. */
  public static Node sliceAxis(
      Node node, int axis, @Nullable Long start, @Nullable Long stop, long step) {
    long size = node.getAxisSize(axis);
    long min = step > 0 ? 0 : -1;
    long max = min + size;
    long first = start == null ? (step > 0 ? min : max) : clampBound(start, size, min);
    long end = stop == null ? (step > 0 ? max : min) : clampBound(stop, size, min);
    long count = Math.max(0, Math.ceilDiv(end - first, step));
    return Views.slice(node, axis, count == 0 ? 0 : first, count, count <= 1 ? 1 : step);
  }

  public static Node flipAxes(Node node, int... axes) {
    Node result = node;
    for (int axis : normalizeAxes(node, axes)) {
      result = Views.flip(result, axis);
    }
    return result;
  }

  public static Node rollAxis(Node node, long shift, int axis) {
    int index = normalizeAxis(node, axis);
    long size = node.getAxisSize(index);
    long tailSize = size == 0 ? 0 : Math.floorMod(shift, size);
    if (tailSize == 0) {
      return node;
    }
    Node head = Views.slice(node, index, 0, size - tailSize, 1);
    return Nodes.concat(
        index, List.of(Views.slice(node, index, size - tailSize, tailSize, 1), head));
  }

  /** Repeats each element {@code count} times along {@code axis}. */
  public static Node repeatElements(Node node, long count, int axis) {
    int index = normalizeAxis(node, axis);
    return repeatAlongNewAxis(node, index, index + 1, count);
  }

  /** Repeats the whole node along each of its last axes, and along new leading axes. */
  public static Node tile(Node node, long... counts) {
    int newAxisCount = Math.max(0, counts.length - node.getRank());
    Node result = expandAxes(node, IntStream.range(0, newAxisCount).toArray());
    for (int i = 0; i < counts.length; i++) {
      int axis = result.getRank() - counts.length + i;
      result = repeatAlongNewAxis(result, axis, axis, counts[i]);
    }
    return result;
  }

  /** Returns the differences of adjacent elements, {@code order} times over. */
  public static Node computeDifferences(Node node, int axis, int order) {
    int index = normalizeAxis(node, axis);
    if (order < 0) {
      throw new IllegalArgumentException("order must be non-negative, but was " + order + ".");
    }
    Operator operator =
        ElementTypes.isBool(node.getType()) ? Operator.NOT_EQUAL : Operator.SUBTRACT;
    Node result = node;
    for (int i = 0; i < order && result.getAxisSize(index) > 0; i++) {
      result =
          Elementwise.applyOperator(
              operator,
              sliceAxis(result, index, 1L, null, 1),
              sliceAxis(result, index, null, -1L, 1));
    }
    return result;
  }

  static long[] getSizes(Node node, int[] axes) {
    return Arrays.stream(axes).mapToLong(node::getAxisSize).toArray();
  }

  private static long clampBound(long bound, long size, long min) {
    return Math.clamp(bound < 0 ? bound + size : bound, min, min + size);
  }

  /** Broadcasts along {@code newAxis}, and merges that with the adjacent {@code axis}. */
  private static Node repeatAlongNewAxis(Node node, int axis, int newAxis, long count) {
    if (count < 0) {
      throw new IllegalArgumentException("count must be non-negative, but was " + count + ".");
    }
    Node expanded = expandAxes(node, newAxis);
    long[] expandedShape = expanded.getShape();
    expandedShape[newAxis] = count;
    long[] shape = node.getShape();
    shape[axis] = Shapes.getSize(new long[] {shape[axis], count});
    return Views.reshape(Views.broadcast(expanded, expandedShape), shape);
  }
}
