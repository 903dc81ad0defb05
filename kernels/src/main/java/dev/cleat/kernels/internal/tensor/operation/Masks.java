package dev.cleat.kernels.internal.tensor.operation;

import static dev.cleat.kernels.internal.tensor.operation.Elementwise.applyOperator;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.array.Pipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.builder.Reductions;
import dev.cleat.kernels.internal.tensor.builder.Views;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import dev.cleat.kernels.internal.tensor.schedule.Evaluator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/** Selections whose shape depends on the data. They evaluate their masks and counts at once. */
public final class Masks {
  private Masks() {}

  /** Replaces the leading axes, which {@code mask} covers, by one with the selected elements. */
  public static Node selectByMask(Node source, Node mask) {
    long[] shape = source.getShape();
    int maskRank = mask.getRank();
    if (!ElementTypes.isBool(mask.getType())) {
      throw new IllegalArgumentException(
          "mask must have type bool, but had " + mask.getType() + ".");
    }
    if (maskRank > shape.length
        || !Arrays.equals(mask.getShape(), Arrays.copyOf(shape, maskRank))) {
      throw new IllegalArgumentException(
          "mask must have the leading axes of shape %s, but had shape %s."
              .formatted(Shapes.format(shape), Shapes.format(mask.getShape())));
    }
    long[] rowsShape =
        LongStream.concat(LongStream.of(mask.getSize()), Arrays.stream(shape).skip(maskRank))
            .toArray();
    return Nodes.take(Views.reshape(source, rowsShape), 0, findNonzeroPositions(mask));
  }

  /** Returns the indices of the nonzero elements, as one node for each axis. */
  public static List<Node> findNonzeroIndices(Node node) {
    Products.checkMinRank(node, 1, "nonzero");
    Node positions = findNonzeroPositions(node);
    List<Node> indices = new ArrayList<>();
    for (int axis = node.getRank() - 1; axis > 0; axis--) {
      indices.add(applyOperator(Operator.REMAINDER, positions, node.getAxisSize(axis)));
      positions = applyOperator(Operator.FLOOR_DIVIDE, positions, node.getAxisSize(axis));
    }
    indices.add(positions);
    return indices.reversed();
  }

  /** Repeats each element along {@code axis} as often as its entry in {@code counts} says. */
  public static Node repeatElements(Node source, Node counts, int axis) {
    int index = AxisIndices.normalizeAxis(source, axis);
    long size = source.getAxisSize(index);
    ElementTypes.checkInteger(counts.getType(), "counts");
    if (counts.getRank() > 1 || (counts.getSize() != size && counts.getSize() != 1)) {
      throw new IllegalArgumentException(
          "counts must have shape [%s] for axis %s of shape %s, but had shape %s."
              .formatted(
                  size, axis, Shapes.format(source.getShape()), Shapes.format(counts.getShape())));
    }
    if (size == 0) {
      return source;
    }
    Node longCounts = Views.broadcast(Nodes.convert(counts, Type.LONG), size);
    Node ends = Reductions.cumulativeSum(longCounts, 0);
    // A sum of non-negative counts is negative after its first overflow.
    Node minima = applyOperator(Operator.MINIMUM, longCounts, ends);
    long min = (Long) Downloads.readItem(Reductions.min(minima, new int[] {0}, false));
    if (min < 0) {
      throw new IllegalArgumentException(
          "counts and their partial sums must be non-negative longs, but one was " + min + ".");
    }
    Buffer<?> endBuffer = Evaluator.evaluate(ends);
    Node positions = Nodes.createRange(source.getContext(), (Long) endBuffer.get(size - 1));
    return Nodes.take(source, index, Ordering.searchSorted(ends, positions, true));
  }

  private static Node findNonzeroPositions(Node node) {
    Context context = node.getContext();
    try (Buffer<?> flags = Evaluator.evaluateToNewBuffer(Nodes.convert(node, Type.BOOL))) {
      Pipeline<long[]> pipeline =
          Pipeline.of(flags).map(Type.LONG, "flag -> flag ? index : -1").filter("i -> i >= 0");
      Buffer<?> positions = context.unscoped(pipeline::toBuffer);
      return Nodes.fromBuffer(positions, positions.length());
    }
  }
}
