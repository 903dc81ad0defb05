package dev.cleat.kernels.internal.gather;

import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.reduce.ReduceOperator.BuiltIn;
import dev.cleat.kernels.internal.reduce.Reduction;
import java.util.function.Supplier;

/**
 * Reports an index that is out of bounds. A kernel only flags that there is one, so two further
 * reductions find the first such index and its position.
 */
public final class IndexBounds {
  /** The C expression for {@code 0 <= v < a}, which also faults if that is false. */
  public static final String CHECK_EXPRESSION =
      "(fault_if((ulong)v >= a, FAULT_INDEX, fault), (ulong)v < a)";

  private IndexBounds() {}

  /** Calls an operation, and replaces its index fault by the error of {@link #createError}. */
  public static <T> T callWithIndexErrors(
      BoundPipeline indices, long bound, String targetLabel, Supplier<T> operation) {
    try {
      return operation.get();
    } catch (IndexOutOfBoundsException withoutDetails) {
      throw createError(indices, bound, targetLabel);
    }
  }

  /**
   * Creates the error for the first index that is negative, or not less than {@code bound}.
   *
   * @param targetLabel describes what the indices refer to, such as {@code int[4]}
   */
  public static IndexOutOfBoundsException createError(
      BoundPipeline indices, long bound, String targetLabel) {
    BoundPipeline invalidPositions =
        indices.filterValue("(ulong)v >= a", bound).mapValue(Type.LONG, "index");
    Object position = Reduction.reduce(invalidPositions, BuiltIn.MIN).total();
    Object index =
        Reduction.reduce(indices.filterValue("index == a", position), BuiltIn.MIN).total();
    return new IndexOutOfBoundsException(
        "Index %s at position %s is out of bounds for %s.".formatted(index, position, targetLabel));
  }
}
