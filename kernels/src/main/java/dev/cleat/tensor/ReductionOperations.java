package dev.cleat.tensor;

import dev.cleat.Type;
import dev.cleat.kernels.internal.tensor.builder.Reductions;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.operation.AxisIndices;
import dev.cleat.kernels.internal.tensor.operation.Joining;

/**
 * The reductions and scans of a {@link Tensor}. An axis can be negative, and then counts from the
 * end. An axis that does not exist, or that is named twice, throws {@link
 * IllegalArgumentException}.
 */
public sealed interface ReductionOperations permits Tensor {
  /**
   * Adds the elements. Integers and bools give a {@code long}, or a {@code ulong} if they are
   * unsigned integers.
   *
   * @param axes the axes to reduce, or none for all axes
   * @return the sums
   */
  default Tensor sum(int... axes) {
    return sum(Axes.ofOrAll(axes));
  }

  /**
   * Does what {@link #sum(int...)} does, and can keep the reduced axes.
   *
   * @param axes the axes to reduce
   * @return the sums
   */
  default Tensor sum(Axes axes) {
    return axes.reduce(this, Reductions::sum);
  }

  /**
   * Multiplies the elements, in the type that {@link #sum(int...)} gives.
   *
   * @param axes the axes to reduce, or none for all axes
   * @return the products
   */
  default Tensor prod(int... axes) {
    return prod(Axes.ofOrAll(axes));
  }

  /**
   * Does what {@link #prod(int...)} does, and can keep the reduced axes.
   *
   * @param axes the axes to reduce
   * @return the products
   */
  default Tensor prod(Axes axes) {
    return axes.reduce(this, Reductions::prod);
  }

  /**
   * Finds the smallest element, or NaN if there is one.
   *
   * @param axes the axes to reduce, or none for all axes
   * @return the minima
   * @throws IllegalArgumentException if a reduced axis is empty
   */
  default Tensor min(int... axes) {
    return min(Axes.ofOrAll(axes));
  }

  /**
   * Does what {@link #min(int...)} does, and can keep the reduced axes.
   *
   * @param axes the axes to reduce
   * @return the minima
   */
  default Tensor min(Axes axes) {
    return axes.reduce(this, Reductions::min);
  }

  /**
   * Finds the largest element, or NaN if there is one.
   *
   * @param axes the axes to reduce, or none for all axes
   * @return the maxima
   * @throws IllegalArgumentException if a reduced axis is empty
   */
  default Tensor max(int... axes) {
    return max(Axes.ofOrAll(axes));
  }

  /**
   * Does what {@link #max(int...)} does, and can keep the reduced axes.
   *
   * @param axes the axes to reduce
   * @return the maxima
   */
  default Tensor max(Axes axes) {
    return axes.reduce(this, Reductions::max);
  }

  /**
   * Finds the first smallest element, or the first NaN.
   *
   * @param axes the axes to reduce, or none for all axes
   * @return its row-major position within the reduced axes, as a {@code long}
   * @throws IllegalArgumentException if a reduced axis is empty
   */
  default Tensor argmin(int... axes) {
    return argmin(Axes.ofOrAll(axes));
  }

  /**
   * Does what {@link #argmin(int...)} does, and can keep the reduced axes.
   *
   * @param axes the axes to reduce
   * @return its row-major position within the reduced axes, as a {@code long}
   */
  default Tensor argmin(Axes axes) {
    return axes.reduce(this, Reductions::argmin);
  }

  /**
   * Finds the first largest element, or the first NaN.
   *
   * @param axes the axes to reduce, or none for all axes
   * @return its row-major position within the reduced axes, as a {@code long}
   * @throws IllegalArgumentException if a reduced axis is empty
   */
  default Tensor argmax(int... axes) {
    return argmax(Axes.ofOrAll(axes));
  }

  /**
   * Does what {@link #argmax(int...)} does, and can keep the reduced axes.
   *
   * @param axes the axes to reduce
   * @return its row-major position within the reduced axes, as a {@code long}
   */
  default Tensor argmax(Axes axes) {
    return axes.reduce(this, Reductions::argmax);
  }

  /**
   * Averages the elements. Integers and bools give the default floating-point type.
   *
   * @param axes the axes to reduce, or none for all axes
   * @return the arithmetic means
   */
  default Tensor mean(int... axes) {
    return mean(Axes.ofOrAll(axes));
  }

  /**
   * Does what {@link #mean(int...)} does, and can keep the reduced axes.
   *
   * @param axes the axes to reduce
   * @return the arithmetic means
   */
  default Tensor mean(Axes axes) {
    return axes.reduce(this, Reductions::mean);
  }

  /**
   * Computes the population variance, which stays accurate far from zero.
   *
   * @param axes the axes to reduce, or none for all axes
   * @return the variances
   */
  default Tensor var(int... axes) {
    return var(Axes.ofOrAll(axes));
  }

  /**
   * Does what {@link #var(int...)} does, and can keep the reduced axes.
   *
   * @param axes the axes to reduce
   * @return the variances
   */
  default Tensor var(Axes axes) {
    return var(axes, 0);
  }

  /**
   * Does what {@link #var(Axes)} does, but divides by the element count minus {@code correction}.
   *
   * @param axes the axes to reduce
   * @param correction 0 for a population, or 1 for a sample
   * @return the variances
   */
  default Tensor var(Axes axes, double correction) {
    return axes.reduce(
        this, (x, indices, keeps) -> Reductions.variance(x, indices, keeps, correction));
  }

  /**
   * Computes the population standard deviation.
   *
   * @param axes the axes to reduce, or none for all axes
   * @return the standard deviations
   */
  default Tensor std(int... axes) {
    return std(Axes.ofOrAll(axes));
  }

  /**
   * Does what {@link #std(int...)} does, and can keep the reduced axes.
   *
   * @param axes the axes to reduce
   * @return the standard deviations
   */
  default Tensor std(Axes axes) {
    return std(axes, 0);
  }

  /**
   * Does what {@link #std(Axes)} does, but divides by the element count minus {@code correction}.
   *
   * @param axes the axes to reduce
   * @param correction 0 for a population, or 1 for a sample
   * @return the standard deviations
   */
  default Tensor std(Axes axes, double correction) {
    return axes.reduce(
        this, (x, indices, keeps) -> Reductions.standardDeviation(x, indices, keeps, correction));
  }

  /**
   * Tests whether at least one element is nonzero.
   *
   * @param axes the axes to reduce, or none for all axes
   * @return a {@code bool} tensor
   */
  default Tensor any(int... axes) {
    return any(Axes.ofOrAll(axes));
  }

  /**
   * Does what {@link #any(int...)} does, and can keep the reduced axes.
   *
   * @param axes the axes to reduce
   * @return a {@code bool} tensor
   */
  default Tensor any(Axes axes) {
    return axes.reduce(this, Reductions::any);
  }

  /**
   * Tests whether all elements are nonzero.
   *
   * @param axes the axes to reduce, or none for all axes
   * @return a {@code bool} tensor
   */
  default Tensor all(int... axes) {
    return all(Axes.ofOrAll(axes));
  }

  /**
   * Does what {@link #all(int...)} does, and can keep the reduced axes.
   *
   * @param axes the axes to reduce
   * @return a {@code bool} tensor
   */
  default Tensor all(Axes axes) {
    return axes.reduce(this, Reductions::all);
  }

  /**
   * Counts the nonzero elements.
   *
   * @param axes the axes to reduce, or none for all axes
   * @return the counts, as {@code long}s
   */
  default Tensor countNonzero(int... axes) {
    return countNonzero(Axes.ofOrAll(axes));
  }

  /**
   * Does what {@link #countNonzero(int...)} does, and can keep the reduced axes.
   *
   * @param axes the axes to reduce
   * @return the counts, as {@code long}s
   */
  default Tensor countNonzero(Axes axes) {
    return ((Tensor) this).astype(Type.BOOL).sum(axes);
  }

  /**
   * Computes the running sums along an axis, in the type that {@link #sum(int...)} gives.
   *
   * @param axis the axis to scan
   * @return a tensor of the same shape
   */
  default Tensor cumulativeSum(int axis) {
    Node node = Tensor.unwrap(this);
    return new Tensor(Reductions.cumulativeSum(node, AxisIndices.normalizeAxis(node, axis)));
  }

  /**
   * Does what {@link #cumulativeSum(int)} does, and can start with the empty sum.
   *
   * @param axis the axis to scan
   * @param includesInitial whether to prepend 0, which makes the axis one longer
   * @return the running sums
   */
  default Tensor cumulativeSum(int axis, boolean includesInitial) {
    Tensor result = cumulativeSum(axis);
    return includesInitial ? new Tensor(Joining.prependScalar(result.node, 0, axis)) : result;
  }

  /**
   * Computes the running products along an axis, in the type that {@link #prod(int...)} gives.
   *
   * @param axis the axis to scan
   * @return a tensor of the same shape
   */
  default Tensor cumulativeProd(int axis) {
    Node node = Tensor.unwrap(this);
    return new Tensor(Reductions.cumulativeProduct(node, AxisIndices.normalizeAxis(node, axis)));
  }

  /**
   * Does what {@link #cumulativeProd(int)} does, and can start with the empty product.
   *
   * @param axis the axis to scan
   * @param includesInitial whether to prepend 1, which makes the axis one longer
   * @return the running products
   */
  default Tensor cumulativeProd(int axis, boolean includesInitial) {
    Tensor result = cumulativeProd(axis);
    return includesInitial ? new Tensor(Joining.prependScalar(result.node, 1, axis)) : result;
  }
}
