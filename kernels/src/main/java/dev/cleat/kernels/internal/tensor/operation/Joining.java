package dev.cleat.kernels.internal.tensor.operation;

import dev.cleat.Type;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import java.util.Arrays;
import java.util.List;

/** Joins nodes along an axis, in their common type. */
public final class Joining {
  private Joining() {}

  /** Joins along an existing axis. */
  public static Node concatenate(List<Node> nodes, int axis) {
    Node first = getFirst(nodes);
    int index = AxisIndices.normalizeAxis(first, axis);
    int[] otherAxes = AxisIndices.listOtherAxes(first.getRank(), index);
    for (Node node : nodes) {
      if (node.getRank() != first.getRank()
          || !Arrays.equals(
              Manipulation.getSizes(node, otherAxes), Manipulation.getSizes(first, otherAxes))) {
        throw new IllegalArgumentException(
            "Cannot concatenate shapes %s and %s: they may differ only in axis %s."
                .formatted(Shapes.format(first.getShape()), Shapes.format(node.getShape()), axis));
      }
    }
    Type<?> type = TypePromotion.promoteOperands(first.getContext(), nodes);
    return Nodes.concat(index, nodes.stream().map(node -> Nodes.convert(node, type)).toList());
  }

  /** Joins along a new axis. */
  public static Node stack(List<Node> nodes, int axis) {
    long[] shape = getFirst(nodes).getShape();
    for (Node node : nodes) {
      if (!Arrays.equals(node.getShape(), shape)) {
        throw new IllegalArgumentException(
            "Cannot stack shapes %s and %s: they must be equal."
                .formatted(Shapes.format(shape), Shapes.format(node.getShape())));
      }
    }
    return concatenate(
        nodes.stream().map(node -> Manipulation.expandAxes(node, axis)).toList(), axis);
  }

  /** Makes {@code axis} one longer, with {@code value} at its first index. */
  public static Node prependScalar(Node node, Object value, int axis) {
    long[] shape = node.getShape();
    shape[AxisIndices.normalizeAxis(node, axis)] = 1;
    Node prefix = Creation.createFull(node.getContext(), node.getType(), value, shape);
    return concatenate(List.of(prefix, node), axis);
  }

  private static Node getFirst(List<Node> nodes) {
    if (nodes.isEmpty()) {
      throw new IllegalArgumentException("tensors must have at least one tensor, but was empty.");
    }
    return nodes.getFirst();
  }
}
