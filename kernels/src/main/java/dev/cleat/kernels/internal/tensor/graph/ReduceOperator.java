package dev.cleat.kernels.internal.tensor.graph;

/** How a reduction combines elements. NaN propagates, and is the first extremum of its group. */
public enum ReduceOperator {
  /** Accumulates floats as doubles, and compensates the rounding errors if no type is wider. */
  SUM,
  /** A sum of values that were widened beforehand, and so need no compensation. */
  WIDENED_SUM,
  PRODUCT,
  MIN,
  MAX,
  ARGMIN,
  ARGMAX;

  /** Whether the result is the position of an element. */
  public boolean findsPosition() {
    return this == ARGMIN || this == ARGMAX;
  }
}
