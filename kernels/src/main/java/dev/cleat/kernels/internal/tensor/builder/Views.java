package dev.cleat.kernels.internal.tensor.builder;

import dev.cleat.kernels.internal.tensor.graph.AffineMap;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Operation;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Creates views, which select and rearrange elements. A view of a view becomes a single view. */
public final class Views {
  private Views() {}

  /** Returns the same elements in row-major order, with another shape. */
  public static Node reshape(Node input, long... shape) {
    if (Shapes.getSize(shape) != input.getSize()) {
      throw new IllegalArgumentException(
          "Cannot reshape %s to %s: the element counts %s and %s differ."
              .formatted(
                  Shapes.format(input.getShape()),
                  Shapes.format(shape),
                  input.getSize(),
                  Shapes.getSize(shape)));
    }
    if (input.hasShape(shape)) {
      return input;
    }
    long[][] coefficients = input.getSize() == 0 ? null : splitAxes(input, shape);
    if (coefficients != null) {
      return createView(input, shape, new long[input.getRank()], coefficients);
    }
    long[] strides = Shapes.getRowMajorStrides(shape);
    Arrays.setAll(strides, axis -> shape[axis] > 1 ? strides[axis] : 0);
    return createView(input, shape, AffineMap.createFlat(input.getShape(), 0, strides), true);
  }

  /** Returns the view whose axis {@code i} is the input's axis {@code axes[i]}. */
  public static Node permute(Node input, int... axes) {
    int rank = input.getRank();
    if (!Arrays.equals(IntStream.of(axes).sorted().toArray(), IntStream.range(0, rank).toArray())) {
      throw new IllegalArgumentException(
          "axes must list each axis of the shape %s once, but was %s."
              .formatted(Shapes.format(input.getShape()), Arrays.toString(axes)));
    }
    long[] shape = new long[rank];
    long[][] coefficients = new long[rank][rank];
    for (int axis = 0; axis < rank; axis++) {
      shape[axis] = input.getAxisSize(axes[axis]);
      coefficients[axes[axis]][axis] = 1;
    }
    return createView(input, shape, new long[rank], coefficients);
  }

  /** Returns {@code count} indices of an axis, which begin at {@code start} and differ by step. */
  public static Node slice(Node input, int axis, long start, long count, long step) {
    long[] shape = input.getShape();
    if (count > 0) {
      Objects.checkIndex(start, shape[axis]);
      Objects.checkIndex(Math.addExact(start, Math.multiplyExact(count - 1, step)), shape[axis]);
    }
    shape[axis] = count;
    long[] offsets = new long[shape.length];
    offsets[axis] = start;
    long[][] coefficients = new long[shape.length][shape.length];
    for (int i = 0; i < shape.length; i++) {
      coefficients[i][i] = i == axis ? step : 1;
    }
    return createView(input, shape, offsets, coefficients);
  }

  /** Returns the view that reverses an axis. */
  public static Node flip(Node input, int axis) {
    long size = input.getAxisSize(axis);
    return slice(input, axis, size - 1, size, -1);
  }

  /** Returns the view that adds leading axes, and repeats the axes of size 1. */
  public static Node broadcast(Node input, long... shape) {
    if (input.hasShape(shape)) {
      return input;
    }
    int addedAxisCount = shape.length - input.getRank();
    long[][] coefficients = new long[input.getRank()][shape.length];
    for (int axis = 0; axis < input.getRank(); axis++) {
      long size = input.getAxisSize(axis);
      if (addedAxisCount < 0 || (size != 1 && size != shape[addedAxisCount + axis])) {
        throw new IllegalArgumentException(
            "Cannot broadcast the shape %s to %s."
                .formatted(Shapes.format(input.getShape()), Shapes.format(shape)));
      }
      coefficients[axis][addedAxisCount + axis] = size == 1 ? 0 : 1;
    }
    return createView(input, shape, new long[input.getRank()], coefficients);
  }

  /** Returns the coefficients of a reshape that only splits axes, or null if it merges some. */
  private static long @Nullable [][] splitAxes(Node input, long[] shape) {
    long[][] coefficients = new long[input.getRank()][shape.length];
    int newAxis = shape.length - 1;
    for (int axis = input.getRank() - 1; axis >= 0; axis--) {
      long stride = 1;
      while (stride < input.getAxisSize(axis)) {
        coefficients[axis][newAxis] = stride;
        stride *= shape[newAxis--];
      }
      if (stride != input.getAxisSize(axis)) {
        return null;
      }
    }
    return coefficients;
  }

  private static Node createView(Node input, long[] shape, long[] offsets, long[][] coefficients) {
    for (long[] row : coefficients) {
      for (int axis = 0; axis < shape.length; axis++) {
        row[axis] = shape[axis] > 1 ? row[axis] : 0;
      }
    }
    return createView(input, shape, new AffineMap(offsets, coefficients), false);
  }

  private static Node createView(Node input, long[] shape, AffineMap map, boolean mergesAxes) {
    Operation view =
        input.getOperation() instanceof Operation.View inner && (!mergesAxes || input.isFlat())
            ? new Operation.View(
                inner.input(),
                inner.map().compose(map),
                inner.mergesAxes() || (mergesAxes && input.getSize() > 1))
            : new Operation.View(input, map, mergesAxes);
    return Nodes.createNode(input.getContext(), input.getType(), shape, view);
  }
}
