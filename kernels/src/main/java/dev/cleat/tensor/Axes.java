package dev.cleat.tensor;

import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.operation.AxisIndices;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The axes of a reduction, and whether the result keeps them with size 1. Kept axes make the result
 * broadcast against the input, as in {@code x.subtract(x.max(Axes.keep(1)))}.
 */
public final class Axes {
  /** All axes, none of which is kept. */
  public static final Axes ALL = new Axes(null, false);

  /** A reduction over distinct, non-negative axes. */
  interface Reduction {
    Node apply(Node input, int[] axes, boolean keepsAxes);
  }

  /** Null for all axes. */
  private final int @Nullable [] indices;

  private final boolean keepsAxes;

  private Axes(int @Nullable [] indices, boolean keepsAxes) {
    this.indices = indices;
    this.keepsAxes = keepsAxes;
  }

  /**
   * Selects axes that the result does not have.
   *
   * @param axes the axes, where -1 is the last. With none, nothing is reduced.
   * @return the selection
   */
  public static Axes of(int... axes) {
    return new Axes(axes.clone(), false);
  }

  /**
   * Selects axes that the result keeps with size 1.
   *
   * @param axes the axes, where -1 is the last. With none, nothing is reduced.
   * @return the selection
   */
  public static Axes keep(int... axes) {
    return of(axes).keepDims();
  }

  /** {@return the same axes, which the result keeps with size 1} */
  public Axes keepDims() {
    return new Axes(indices, true);
  }

  @Override
  public String toString() {
    return (indices == null ? "all axes" : "axes " + Arrays.toString(indices))
        + (keepsAxes ? ", kept" : "");
  }

  static Axes ofOrAll(int[] axes) {
    return axes.length == 0 ? ALL : of(axes);
  }

  Tensor reduce(ReductionOperations tensor, Reduction reduction) {
    Node node = Tensor.unwrap(tensor);
    return new Tensor(reduction.apply(node, resolveIndices(node), keepsAxes));
  }

  int[] resolveIndices(Node node) {
    return indices == null
        ? AxisIndices.listOtherAxes(node.getRank())
        : AxisIndices.normalizeAxes(node, indices);
  }
}
