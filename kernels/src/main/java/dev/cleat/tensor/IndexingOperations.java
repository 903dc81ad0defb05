package dev.cleat.tensor;

import static dev.cleat.tensor.Tensor.unwrap;

import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.operation.AxisIndices;
import dev.cleat.kernels.internal.tensor.operation.Manipulation;
import dev.cleat.kernels.internal.tensor.operation.Masks;
import java.util.Arrays;
import java.util.List;

/**
 * The operations that select elements of a {@link Tensor}. A negative index or axis counts from the
 * end. An index outside its axis throws {@link IndexOutOfBoundsException} at the call.
 */
public sealed interface IndexingOperations permits Tensor {
  /**
   * Selects one index on each of the first axes, and removes those axes.
   *
   * @param indices at most one for each axis
   * @return a view, which has rank 0 if there is an index for each axis
   */
  default Tensor get(long... indices) {
    return slice(Arrays.stream(indices).mapToObj(Slice::at).toArray(Slice[]::new));
  }

  /**
   * Indexes as Python's {@code x[1:-1, ::2]} does. Axes that have no item are kept whole.
   *
   * @param items one for each of the first axes, and any new axes
   * @return a view
   * @throws IllegalArgumentException if {@code items} cover more axes than this tensor has
   */
  default Tensor slice(Slice... items) {
    return new Tensor(Slice.applyAll(unwrap(this), items));
  }

  /**
   * Selects a range of one axis, whose bounds are clamped to it.
   *
   * @param axis the axis to slice
   * @param start the first index
   * @param stop the index before which the range ends
   * @return a view of the same rank
   */
  default Tensor slice(int axis, long start, long stop) {
    Node node = unwrap(this);
    return new Tensor(
        Manipulation.sliceAxis(node, AxisIndices.normalizeAxis(node, axis), start, stop, 1));
  }

  /**
   * Gathers whole slices along an axis. This waits for {@code indices}, to check them.
   *
   * @param indices integers of any shape
   * @param axis the axis that they index
   * @return a tensor that has the axes of {@code indices} instead of {@code axis}
   */
  default Tensor take(Tensor indices, int axis) {
    Node node = unwrap(this);
    ElementTypes.checkInteger(indices.dtype(), "indices");
    return new Tensor(Nodes.take(node, AxisIndices.normalizeAxis(node, axis), indices.node));
  }

  /**
   * Gathers single elements along an axis. This waits for {@code indices}, to check them.
   *
   * @param indices integers of this tensor's rank, whose other axes broadcast with this tensor's
   * @param axis the axis that they index
   * @return one element for each index
   */
  default Tensor takeAlongAxis(Tensor indices, int axis) {
    Node node = unwrap(this);
    ElementTypes.checkInteger(indices.dtype(), "indices");
    return new Tensor(
        Nodes.takeAlongAxis(node, AxisIndices.normalizeAxis(node, axis), indices.node));
  }

  /**
   * Selects as Python's {@code x[mask]} does. This waits for {@code mask}.
   *
   * @param mask a {@code bool} tensor whose shape is that of this tensor's first axes
   * @return a tensor that has one axis instead of those, with an index for each true element
   * @throws IllegalArgumentException if {@code mask} has another type or shape
   */
  default Tensor mask(Tensor mask) {
    return new Tensor(Masks.selectByMask(unwrap(this), mask.node));
  }

  /**
   * Finds the nonzero elements, in row-major order. This waits for the device.
   *
   * @return one {@code long} vector for each axis, with the elements' indices on that axis
   * @throws IllegalArgumentException if this tensor has rank 0
   */
  default List<Tensor> nonzero() {
    return Masks.findNonzeroIndices(unwrap(this)).stream().map(Tensor::new).toList();
  }

  /**
   * Subtracts each element from its successor on an axis. For bools, it tests whether they differ.
   *
   * @param axis the axis, which becomes one shorter
   * @return the differences
   */
  default Tensor diff(int axis) {
    return diff(axis, 1);
  }

  /**
   * Applies {@link #diff(int)} repeatedly.
   *
   * @param axis the axis, which becomes {@code order} shorter
   * @param order the number of repetitions, which must be non-negative
   * @return the differences of that order
   */
  default Tensor diff(int axis, int order) {
    return new Tensor(Manipulation.computeDifferences(unwrap(this), axis, order));
  }
}
