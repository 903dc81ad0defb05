package dev.cleat.tensor;

import static dev.cleat.tensor.Tensor.unwrap;

import dev.cleat.kernels.internal.tensor.operation.Ordering;

/**
 * The operations that order the elements of a {@link Tensor} along an axis. NaN is the largest
 * number. Each throws {@link IllegalArgumentException} if the tensor lacks the axis.
 */
public sealed interface SortingOperations permits Tensor {
  /**
   * The result of {@link #topK} and {@link #bottomK}.
   *
   * @param values the selected elements, in order
   * @param indices their {@code long} indices along the axis
   */
  record Selection(Tensor values, Tensor indices) {}

  /** {@return the elements in ascending order along the last axis} */
  default Tensor sort() {
    return sort(-1, false);
  }

  /**
   * {@return the elements in order along an axis}
   *
   * @param axis the axis to sort
   * @param descending whether the largest element comes first
   */
  default Tensor sort(int axis, boolean descending) {
    return new Tensor(Ordering.sort(unwrap(this), axis, descending));
  }

  /** {@return the {@code long} indices that sort the last axis in ascending order} */
  default Tensor argsort() {
    return argsort(-1, false);
  }

  /**
   * {@return the {@code long} indices that sort an axis} Equal elements keep their order.
   *
   * @param axis the axis to sort
   * @param descending whether the largest element comes first
   */
  default Tensor argsort(int axis, boolean descending) {
    return new Tensor(Ordering.argsort(unwrap(this), axis, descending));
  }

  /**
   * {@return the largest elements along the last axis}
   *
   * @param k how many to select, as for {@link #topK(long, int)}
   */
  default Selection topK(long k) {
    return topK(k, -1);
  }

  /**
   * Selects the largest elements along an axis, without a full sort. Of equal elements, the one
   * with the lower index comes first.
   *
   * @param k how many to select
   * @param axis the axis to select from
   * @return tensors in descending order, in which that axis has size {@code k}
   * @throws IllegalArgumentException if {@code k} is negative, or exceeds the size of the axis
   */
  default Selection topK(long k, int axis) {
    return selectFirst(k, axis, true);
  }

  /**
   * Selects the smallest elements along an axis, as {@link #topK(long, int)} selects the largest.
   *
   * @param k how many to select
   * @param axis the axis to select from
   * @return tensors in ascending order, in which that axis has size {@code k}
   * @throws IllegalArgumentException if {@code k} is negative, or exceeds the size of the axis
   */
  default Selection bottomK(long k, int axis) {
    return selectFirst(k, axis, false);
  }

  /**
   * {@return the index in this sorted vector before which each query would be inserted}
   *
   * @param queries numbers of any shape, which go before the elements that equal them
   */
  default Tensor searchsorted(Tensor queries) {
    return searchsorted(queries, false);
  }

  /**
   * Finds where each query belongs in this vector, which must be in ascending order.
   *
   * @param queries numbers of any shape
   * @param afterEqual whether a query goes after the elements that equal it, or else before them
   * @return {@code long} indices with the shape of {@code queries}
   * @throws IllegalArgumentException if this tensor does not have rank 1
   */
  default Tensor searchsorted(Tensor queries, boolean afterEqual) {
    return new Tensor(Ordering.searchSorted(unwrap(this), queries.node, afterEqual));
  }

  private Selection selectFirst(long k, int axis, boolean isDescending) {
    Ordering.Selection selection = Ordering.selectFirst(unwrap(this), k, axis, isDescending);
    return new Selection(new Tensor(selection.values()), new Tensor(selection.indices()));
  }
}
