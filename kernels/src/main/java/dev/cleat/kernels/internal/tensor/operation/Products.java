package dev.cleat.kernels.internal.tensor.operation;

import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.gemm.Gemm;
import dev.cleat.kernels.internal.gemm.StridedMatrices;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.builder.Reductions;
import dev.cleat.kernels.internal.tensor.builder.Views;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import dev.cleat.kernels.internal.tensor.graph.StridedBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Matrix, vector and tensor products, in the operands' common type. */
public final class Products {
  private Products() {}

  /** Multiplies as NumPy's {@code matmul} does. */
  public static Node multiplyMatrices(Node left, Node right) {
    if (left.getRank() == 0 || right.getRank() == 0) {
      throw createShapeError("matmul", left, right, "each must have at least one axis");
    }
    Type<?> type = promoteToNumericType("matmul", left, right);
    Node rows = Nodes.convert(left.getRank() == 1 ? Manipulation.expandAxes(left, 0) : left, type);
    Node columns =
        Nodes.convert(right.getRank() == 1 ? Manipulation.expandAxes(right, 1) : right, type);
    long innerSize = getSizeFromEnd(rows, 1);
    if (innerSize != getSizeFromEnd(columns, 2)) {
      String reason =
          "the inner sizes %s and %s must be equal"
              .formatted(innerSize, getSizeFromEnd(columns, 2));
      throw createShapeError("matmul", left, right, reason);
    }
    long[] batchShape;
    try {
      batchShape = Shapes.broadcast(getBatchShape(rows), getBatchShape(columns));
    } catch (IllegalArgumentException _) {
      throw createShapeError("matmul", left, right, "the leading axes must broadcast");
    }
    LongStream.Builder shape = LongStream.builder();
    Arrays.stream(batchShape).forEach(shape);
    if (left.getRank() > 1) {
      shape.add(getSizeFromEnd(rows, 2));
    }
    if (right.getRank() > 1) {
      shape.add(getSizeFromEnd(columns, 1));
    }
    return Nodes.createOpaque(
        left.getContext(),
        "matmul",
        type,
        shape.build().toArray(),
        List.of(rows, columns),
        inputs -> Gemm.multiply(toMatrices(inputs.get(0)), toMatrices(inputs.get(1))));
  }

  /** Sums the products along {@code axis} of each operand, and broadcasts the other axes. */
  public static Node multiplyVectors(Node left, Node right, int axis) {
    Type<?> type = promoteToNumericType("vecdot", left, right);
    Node x = Manipulation.moveAxis(left, axis, -1);
    Node y = Manipulation.moveAxis(right, axis, -1);
    if (getSizeFromEnd(x, 1) != getSizeFromEnd(y, 1)) {
      throw createShapeError("vecdot", left, right, "axis " + axis + " must have the same size");
    }
    Node products =
        Elementwise.applyOperator(
            Operator.MULTIPLY, Nodes.convert(x, ElementTypes.getComputeType(type)), y);
    return Nodes.convert(Reductions.sum(products, new int[] {products.getRank() - 1}, false), type);
  }

  /** Contracts each of {@code leftAxes} with the corresponding one of {@code rightAxes}. */
  public static Node contractAxes(Node left, Node right, int[] leftAxes, int[] rightAxes) {
    int[] leftInner = AxisIndices.normalizeAxes(left, leftAxes);
    int[] rightInner = AxisIndices.normalizeAxes(right, rightAxes);
    if (!Arrays.equals(
        Manipulation.getSizes(left, leftInner), Manipulation.getSizes(right, rightInner))) {
      String reason =
          "the axes %s and %s must have equal sizes"
              .formatted(Arrays.toString(leftAxes), Arrays.toString(rightAxes));
      throw createShapeError("tensordot", left, right, reason);
    }
    int[] leftOuter = AxisIndices.listOtherAxes(left.getRank(), leftInner);
    int[] rightOuter = AxisIndices.listOtherAxes(right.getRank(), rightInner);
    Node product =
        multiplyMatrices(
            foldToMatrix(left, leftOuter, leftInner), foldToMatrix(right, rightInner, rightOuter));
    return Views.reshape(
        product,
        LongStream.concat(
                Arrays.stream(Manipulation.getSizes(left, leftOuter)),
                Arrays.stream(Manipulation.getSizes(right, rightOuter)))
            .toArray());
  }

  /** Throws unless {@code node} has {@code minRank} axes. {@code subject} starts the message. */
  public static void checkMinRank(Node node, int minRank, String subject) {
    if (node.getRank() < minRank) {
      throw new IllegalArgumentException(
          "%s needs a rank of at least %s, but got shape %s."
              .formatted(subject, minRank, Shapes.format(node.getShape())));
    }
  }

  private static Node foldToMatrix(Node node, int[] rowAxes, int[] columnAxes) {
    int[] order = IntStream.concat(Arrays.stream(rowAxes), Arrays.stream(columnAxes)).toArray();
    return Views.reshape(
        Views.permute(node, order),
        Shapes.getSize(Manipulation.getSizes(node, rowAxes)),
        Shapes.getSize(Manipulation.getSizes(node, columnAxes)));
  }

  private static Type<?> promoteToNumericType(String name, Node left, Node right) {
    Type<?> type = TypePromotion.promoteTypes(left.getType(), right.getType());
    if (ElementTypes.isBool(type)) {
      throw new IllegalArgumentException(
          name + " needs a numeric type, but got bool. Convert an operand with astype.");
    }
    return type;
  }

  private static long getSizeFromEnd(Node node, int distance) {
    return node.getAxisSize(node.getRank() - distance);
  }

  private static long[] getBatchShape(Node matrices) {
    return Arrays.copyOf(matrices.getShape(), matrices.getRank() - 2);
  }

  private static StridedMatrices toMatrices(StridedBuffer view) {
    return StridedMatrices.of(
        view.getBuffer(), view.getOffset(), view.getShape(), view.getStrides());
  }

  private static IllegalArgumentException createShapeError(
      String name, Node left, Node right, String reason) {
    return new IllegalArgumentException(
        "%s cannot take shapes %s and %s: %s."
            .formatted(
                name, Shapes.format(left.getShape()), Shapes.format(right.getShape()), reason));
  }
}
