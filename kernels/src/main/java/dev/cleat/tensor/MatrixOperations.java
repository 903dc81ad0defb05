package dev.cleat.tensor;

import static dev.cleat.tensor.Tensor.unwrap;

import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import dev.cleat.kernels.internal.tensor.operation.Creation;
import dev.cleat.kernels.internal.tensor.operation.Operator;
import dev.cleat.kernels.internal.tensor.operation.Products;
import java.util.stream.IntStream;

/**
 * The linear algebra of a {@link Tensor}. A product has its operands' common type, which must not
 * be {@code bool}. Shapes that do not match throw {@link IllegalArgumentException}.
 */
public sealed interface MatrixOperations permits Tensor {
  /**
   * Multiplies the matrices in the last two axes, and broadcasts the other axes. A vector acts as a
   * row on the left and as a column on the right, and the result lacks that axis.
   *
   * @param other the right operand
   * @return the product
   */
  default Tensor matmul(Tensor other) {
    return new Tensor(Products.multiplyMatrices(unwrap(this), other.node));
  }

  /**
   * Computes dot products along the last axis, and broadcasts the other axes.
   *
   * @param other the right operand
   * @return the dot products
   */
  default Tensor vecdot(Tensor other) {
    return vecdot(other, -1);
  }

  /**
   * Computes dot products along an axis, and broadcasts the other axes.
   *
   * @param other the right operand
   * @param axis the axis of each operand, where -1 is the last
   * @return the dot products
   */
  default Tensor vecdot(Tensor other, int axis) {
    return new Tensor(Products.multiplyVectors(unwrap(this), other.node, axis));
  }

  /**
   * Contracts the last axes of this tensor with the first axes of another.
   *
   * @param other the right operand
   * @param axisCount the number of axes to contract, which is 0 for the outer product
   * @return a tensor with the remaining axes of both
   */
  default Tensor tensordot(Tensor other, int axisCount) {
    Node node = unwrap(this);
    if (axisCount < 0 || axisCount > Math.min(node.getRank(), other.ndim())) {
      throw new IllegalArgumentException(
          "axisCount must be between 0 and the ranks of shapes %s and %s, but was %s."
              .formatted(Shapes.format(node.getShape()), Shapes.format(other.shape()), axisCount));
    }
    return tensordot(
        other, IntStream.range(-axisCount, 0).toArray(), IntStream.range(0, axisCount).toArray());
  }

  /**
   * Contracts pairs of axes.
   *
   * @param other the right operand
   * @param axes axes of this tensor
   * @param otherAxes the corresponding axes of {@code other}
   * @return a tensor with the remaining axes of both
   */
  default Tensor tensordot(Tensor other, int[] axes, int[] otherAxes) {
    return new Tensor(Products.contractAxes(unwrap(this), other.node, axes, otherAxes));
  }

  /** {@return the matrices in the last two axes, with zeros above the main diagonal} */
  default Tensor tril() {
    return tril(0);
  }

  /**
   * Zeroes the elements above a diagonal of the matrices in the last two axes.
   *
   * @param offset the distance of that diagonal above the main one
   * @return the lower triangles
   */
  default Tensor tril(long offset) {
    return new Tensor(Creation.keepTriangle(unwrap(this), Operator.LESS_EQUAL, offset));
  }

  /** {@return the matrices in the last two axes, with zeros below the main diagonal} */
  default Tensor triu() {
    return triu(0);
  }

  /**
   * Zeroes the elements below a diagonal of the matrices in the last two axes.
   *
   * @param offset the distance of that diagonal above the main one
   * @return the upper triangles
   */
  default Tensor triu(long offset) {
    return new Tensor(Creation.keepTriangle(unwrap(this), Operator.GREATER_EQUAL, offset));
  }
}
