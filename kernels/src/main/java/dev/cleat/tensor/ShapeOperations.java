package dev.cleat.tensor;

import static dev.cleat.tensor.Tensor.unwrap;

import dev.cleat.kernels.internal.tensor.builder.Views;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.operation.AxisIndices;
import dev.cleat.kernels.internal.tensor.operation.Manipulation;
import dev.cleat.kernels.internal.tensor.operation.Masks;
import dev.cleat.kernels.internal.tensor.operation.Products;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The operations that rearrange the elements of a {@link Tensor}. They copy nothing by themselves,
 * and fuse with the operations around them.
 *
 * <p>An axis can be negative, and then counts from the end. An axis that does not exist, or that is
 * named twice, throws {@link IllegalArgumentException}.
 */
public sealed interface ShapeOperations permits Tensor {
  /**
   * Gives the elements another shape, in the same row-major order.
   *
   * @param shape the new sizes. One can be -1, and then follows from the others.
   * @return the reshaped tensor
   * @throws IllegalArgumentException if the number of elements would change
   */
  default Tensor reshape(long... shape) {
    return new Tensor(Manipulation.reshape(unwrap(this), shape));
  }

  /** {@return a vector of all elements, in row-major order} */
  default Tensor flatten() {
    return reshape(-1);
  }

  /** {@return this tensor with the order of its axes reversed} */
  default Tensor transpose() {
    int rank = unwrap(this).getRank();
    return permuteDims(IntStream.range(0, rank).map(axis -> rank - 1 - axis).toArray());
  }

  /**
   * {@return this tensor with its last two axes swapped}
   *
   * @throws IllegalArgumentException if it has fewer than two axes
   */
  default Tensor matrixTranspose() {
    Products.checkMinRank(unwrap(this), 2, "A matrix transpose");
    return moveAxis(-1, -2);
  }

  /**
   * Reorders the axes.
   *
   * @param axes for each axis of the result, the axis of this tensor
   * @return the permuted tensor
   */
  default Tensor permuteDims(int... axes) {
    return new Tensor(Manipulation.permuteAxes(unwrap(this), axes));
  }

  /**
   * Moves one axis, and keeps the order of the others.
   *
   * @param source its position in this tensor
   * @param destination its position in the result
   * @return the permuted tensor
   */
  default Tensor moveAxis(int source, int destination) {
    return new Tensor(Manipulation.moveAxis(unwrap(this), source, destination));
  }

  /**
   * Inserts axes of size 1.
   *
   * @param axes their positions in the result
   * @return the tensor of higher rank
   */
  default Tensor expandDims(int... axes) {
    return new Tensor(Manipulation.expandAxes(unwrap(this), axes));
  }

  /**
   * Removes axes of size 1.
   *
   * @param axes the axes to remove, or none for all axes of size 1
   * @return the tensor of lower rank
   * @throws IllegalArgumentException if one of {@code axes} has another size
   */
  default Tensor squeeze(int... axes) {
    return axes.length == 0
        ? reshape(Arrays.stream(unwrap(this).getShape()).filter(size -> size != 1).toArray())
        : new Tensor(Manipulation.squeezeAxes(unwrap(this), axes));
  }

  /**
   * Repeats the elements along new leading axes, and along axes of size 1.
   *
   * @param shape the shape of the result
   * @return the broadcast tensor
   * @throws IllegalArgumentException if this tensor does not broadcast to {@code shape}
   */
  default Tensor broadcastTo(long... shape) {
    return new Tensor(Views.broadcast(unwrap(this), shape));
  }

  /**
   * Reverses the order of the elements along axes.
   *
   * @param axes the axes to reverse, or none for all axes
   * @return the reversed tensor
   */
  default Tensor flip(int... axes) {
    Node node = unwrap(this);
    return new Tensor(Manipulation.flipAxes(node, Axes.ofOrAll(axes).resolveIndices(node)));
  }

  /**
   * Rotates the elements in row-major order, and keeps the shape.
   *
   * @param shift the distance by which each element moves toward the end
   * @return the rotated tensor
   */
  default Tensor roll(long shift) {
    return flatten().roll(shift, 0).reshape(unwrap(this).getShape());
  }

  /**
   * Rotates the elements along an axis.
   *
   * @param shift the distance by which each element moves toward the end of the axis
   * @param axis the axis to rotate
   * @return the rotated tensor
   */
  default Tensor roll(long shift, int axis) {
    return new Tensor(Manipulation.rollAxis(unwrap(this), shift, axis));
  }

  /**
   * Repeats each element, so that {@code [1, 2]} becomes {@code [1, 1, 2, 2]}.
   *
   * @param count the number of copies, which must be non-negative
   * @param axis the axis that grows
   * @return the longer tensor
   */
  default Tensor repeat(long count, int axis) {
    return new Tensor(Manipulation.repeatElements(unwrap(this), count, axis));
  }

  /**
   * Repeats each element a number of times of its own. This waits for {@code counts}.
   *
   * @param counts a non-negative integer for each index of the axis, or one for all
   * @param axis the axis that changes its size
   * @return the tensor of the copies
   */
  default Tensor repeat(Tensor counts, int axis) {
    return new Tensor(Masks.repeatElements(unwrap(this), counts.node, axis));
  }

  /**
   * Repeats the whole tensor, so that {@code [1, 2]} becomes {@code [1, 2, 1, 2]}.
   *
   * @param counts the number of copies along each of the last axes. Extra ones add leading axes.
   * @return the larger tensor
   */
  default Tensor tile(long... counts) {
    return new Tensor(Manipulation.tile(unwrap(this), counts));
  }

  /**
   * Splits this tensor along an axis, which is the inverse of {@link Tensor#stack}.
   *
   * @param axis the axis to remove
   * @return an immutable list with one tensor for each index of the axis
   */
  default List<Tensor> unstack(int axis) {
    Node node = unwrap(this);
    int removed = AxisIndices.normalizeAxis(node, axis);
    return LongStream.range(0, node.getAxisSize(removed))
        .mapToObj(index -> new Tensor(Manipulation.selectIndex(node, removed, index)))
        .toList();
  }
}
