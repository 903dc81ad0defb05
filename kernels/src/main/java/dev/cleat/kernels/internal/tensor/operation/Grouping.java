package dev.cleat.kernels.internal.tensor.operation;

import static dev.cleat.kernels.internal.tensor.operation.Elementwise.applyOperator;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.array.Buffers;
import dev.cleat.array.Reducer;
import dev.cleat.kernels.internal.keyed.ScatterAdd;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.builder.Reductions;
import dev.cleat.kernels.internal.tensor.builder.Views;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import dev.cleat.kernels.internal.tensor.schedule.Evaluator;
import java.util.Arrays;
import java.util.List;

/** The operations on equal elements or keys. Their results depend on the data, so they wait. */
public final class Grouping {
  /** The distinct keys in ascending order, and a result for each. */
  public record Groups(Node keys, Node values) {}

  /** The results of the standard's {@code unique_all}. */
  public record Distinct(Node values, Node indices, Node inverseIndices, Node counts) {}

  private Grouping() {}

  /** Returns the distinct elements, and how often each occurs. Each NaN is distinct. */
  public static Groups countDistinct(Node node) {
    Node sorted = Ordering.sort(Views.reshape(node, node.getSize()), 0, false);
    Node starts = findRunStarts(markRunStarts(sorted));
    return new Groups(Nodes.take(sorted, 0, starts), computeRunLengths(starts, node.getSize()));
  }

  /** As {@link #countDistinct}, with the indices between the input and the distinct elements. */
  public static Distinct indexDistinct(Node node) {
    Node elements = Views.reshape(node, node.getSize());
    Node order = Ordering.argsort(elements, 0, false);
    Node sorted = Nodes.take(elements, 0, order);
    Node marks = markRunStarts(sorted);
    Node starts = findRunStarts(marks);
    Node runIndices = applyOperator(Operator.SUBTRACT, Reductions.cumulativeSum(marks, 0), 1);
    Node inverse = Nodes.take(runIndices, 0, Ordering.argsort(order, 0, false));
    return new Distinct(
        Nodes.take(sorted, 0, starts),
        Nodes.take(order, 0, starts),
        Views.reshape(inverse, node.getShape()),
        computeRunLengths(starts, node.getSize()));
  }

  /** Reduces the slices along the first axis of {@code values} that share a key. */
  public static Groups reduceByKey(Node keys, Node values, Reducer reducer) {
    Ordering.checkVector(keys, "keys");
    if (values.getRank() == 0 || values.getAxisSize(0) != keys.getSize()) {
      throw new IllegalArgumentException(
          "The first axis of the values must match the keys, but the shapes were %s and %s."
              .formatted(Shapes.format(values.getShape()), Shapes.format(keys.getShape())));
    }
    if (values.getRank() == 1) {
      return reduceElements(keys, values, reducer);
    }
    Node distinctKeys =
        reduceElements(keys, Views.broadcast(createOne(keys), keys.getSize()), Reducer.SUM).keys;
    long[] shape = values.getShape();
    shape[0] = distinctKeys.getSize();
    Node groupIndices = Ordering.searchSorted(distinctKeys, keys, false);
    Node totals = reduceElements(expandIndices(groupIndices, shape), values, reducer).values;
    return new Groups(distinctKeys, Views.reshape(totals, shape));
  }

  /** Adds slice i of {@code values} to the slice {@code indices[i]} of a copy of {@code target}. */
  public static Node scatterAdd(Node target, Node indices, Object values) {
    Products.checkMinRank(target, 1, "scatterAdd");
    Ordering.checkVector(indices, "indices");
    Node operand =
        values instanceof Node node
            ? node
            : applyOperator(
                Operator.ADD, Scalars.createNode(target.getContext(), target.getType(), 0), values);
    Type<?> type = TypePromotion.promoteTypes(target.getType(), operand.getType());
    long[] valuesShape = target.getShape();
    valuesShape[0] = indices.getSize();
    Buffer<?> addends =
        Evaluator.evaluate(Views.broadcast(Nodes.convert(operand, type), valuesShape));
    Buffer<?> positions = Evaluator.evaluate(indices);
    if (target.getRank() > 1) {
      String label = "axis 0 of shape " + Shapes.format(target.getShape());
      var _ = ScatterAdd.findMaxIndex(positions, target.getAxisSize(0), label);
      positions = Evaluator.evaluate(expandIndices(indices, target.getShape()));
    }
    try (Buffer<?> result = Evaluator.evaluateToNewBuffer(Nodes.convert(target, type))) {
      ScatterAdd.addValues(addends, positions, result);
      return Ordering.computeNode(target, target.getShape(), result::snapshot);
    }
  }

  private static Node createOne(Node peer) {
    return Scalars.createNode(peer.getContext(), Type.UCHAR, 1);
  }

  private static Groups reduceElements(Node keys, Node values, Reducer reducer) {
    Buffer<?> keyBuffer = Evaluator.evaluate(keys);
    Buffer<?> valueBuffer = Evaluator.evaluate(values);
    Buffers.Sorted<?, ?> result =
        keys.getContext().unscoped(() -> Buffers.reduceByKey(keyBuffer, valueBuffer, reducer));
    long groupCount = result.keys().length();
    return new Groups(
        Nodes.fromBuffer(result.keys(), groupCount), Nodes.fromBuffer(result.values(), groupCount));
  }

  /** Returns the row-major position in {@code shape} of each element of the indexed slices. */
  private static Node expandIndices(Node indices, long[] shape) {
    long sliceSize = Shapes.getSize(Arrays.copyOfRange(shape, 1, shape.length));
    Node column = Views.reshape(Nodes.convert(indices, Type.LONG), indices.getSize(), 1);
    Node positions =
        applyOperator(
            Operator.ADD,
            applyOperator(Operator.MULTIPLY, column, sliceSize),
            Nodes.createRange(indices.getContext(), sliceSize));
    return Shapes.getSize(shape) <= Integer.MAX_VALUE
        ? Nodes.convert(positions, Type.INT)
        : positions;
  }

  /** Returns whether each element differs from the one before it. */
  private static Node markRunStarts(Node sorted) {
    long length = sorted.getSize();
    if (length == 0) {
      return Nodes.convert(sorted, Type.BOOL);
    }
    Node changes =
        applyOperator(
            Operator.NOT_EQUAL,
            Views.slice(sorted, 0, Math.min(1, length - 1), length - 1, 1),
            Views.slice(sorted, 0, 0, length - 1, 1));
    return Joining.prependScalar(changes, true, 0);
  }

  private static Node findRunStarts(Node marks) {
    return Masks.findNonzeroIndices(marks).getFirst();
  }

  private static Node computeRunLengths(Node starts, long length) {
    Node end = Views.broadcast(Scalars.createNode(starts.getContext(), Type.LONG, length), 1);
    return Manipulation.computeDifferences(Nodes.concat(0, List.of(starts, end)), 0, 1);
  }
}
