package dev.cleat.kernels.internal.tensor.operation;

import static dev.cleat.kernels.internal.tensor.operation.Elementwise.applyOperator;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.select.BinarySearch;
import dev.cleat.kernels.internal.select.RowSelection;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import dev.cleat.kernels.internal.tensor.schedule.Evaluator;
import java.util.function.Supplier;

/** Sorts and searches along an axis. Each operation evaluates its input, but does not wait. */
public final class Ordering {
  /** The first elements of each lane in some order, and their indices along the axis. */
  public record Selection(Node values, Node indices) {}

  private Ordering() {}

  /** Sorts each lane along {@code axis}. */
  public static Node sort(Node node, int axis, boolean isDescending) {
    Node rows = Manipulation.moveAxis(node, axis, -1);
    Buffer<?> values = Evaluator.evaluate(rows);
    long rowLength = getRowLength(rows);
    Node sorted =
        computeNode(
            node, rows.getShape(), () -> RowSelection.sortRows(values, rowLength, isDescending));
    return Manipulation.moveAxis(sorted, -1, axis);
  }

  /** Returns the indices of a stable sort along {@code axis}, in which -0.0 equals 0.0. */
  public static Node argsort(Node node, int axis, boolean isDescending) {
    boolean hasTwoZeros = ElementTypes.isFloatingPoint(node.getType());
    Node keys = hasTwoZeros ? applyOperator(Operator.ADD, node, 0) : node;
    Node rows = Manipulation.moveAxis(keys, axis, -1);
    return Manipulation.moveAxis(selectIndices(rows, getRowLength(rows), isDescending), -1, axis);
  }

  /** Selects the {@code count} largest or smallest elements of each lane along {@code axis}. */
  public static Selection selectFirst(Node node, long count, int axis, boolean isDescending) {
    Node rows = Manipulation.moveAxis(node, axis, -1);
    Node indices = selectIndices(rows, count, isDescending);
    Buffer<?> source = Evaluator.evaluate(rows);
    Buffer<?> indexBuffer = Evaluator.evaluate(indices);
    Node values =
        computeNode(
            node,
            indices.getShape(),
            () -> RowSelection.gatherInRows(source, getRowLength(rows), indexBuffer, count));
    return new Selection(
        Manipulation.moveAxis(values, -1, axis), Manipulation.moveAxis(indices, -1, axis));
  }

  /** Returns the number of elements of {@code sorted} that precede each query. */
  public static Node searchSorted(Node sorted, Node queries, boolean isRight) {
    checkVector(sorted, "The sorted tensor");
    Type<?> type = TypePromotion.promoteTypes(sorted.getType(), queries.getType());
    Buffer<?> sortedBuffer = Evaluator.evaluate(Nodes.convert(sorted, type));
    Buffer<?> queryBuffer = Evaluator.evaluate(Nodes.convert(queries, type));
    return computeNode(
        sorted,
        queries.getShape(),
        () -> BinarySearch.findInsertionPoints(sortedBuffer, queryBuffer, isRight));
  }

  /** Throws unless {@code node} has rank 1. */
  static void checkVector(Node node, String subject) {
    if (node.getRank() != 1) {
      throw new IllegalArgumentException(
          "%s must have rank 1, but had shape %s."
              .formatted(subject, Shapes.format(node.getShape())));
    }
  }

  /** Wraps the new buffer that {@code operation} returns, in the context of {@code peer}. */
  static Node computeNode(Node peer, long[] shape, Supplier<Buffer<?>> operation) {
    return Nodes.fromBuffer(peer.getContext().unscoped(operation), shape);
  }

  private static Node selectIndices(Node rows, long count, boolean isDescending) {
    Buffer<?> values = Evaluator.evaluate(rows);
    long[] shape = rows.getShape();
    shape[shape.length - 1] = count;
    return computeNode(
        rows,
        shape,
        () -> RowSelection.selectIndices(values, getRowLength(rows), count, isDescending));
  }

  private static long getRowLength(Node rows) {
    return rows.getAxisSize(rows.getRank() - 1);
  }
}
