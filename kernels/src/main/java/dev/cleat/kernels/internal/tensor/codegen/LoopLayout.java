package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.internal.ir.ScalarType;

/**
 * The part of a loop nest that is compiled into a kernel. Its dimensions are numbered in this
 * order: outer dimensions, the lane dimension, step dimensions, inner dimensions. See grid.h.
 *
 * @param outerCount the parallel dimensions other than the lane dimension
 * @param stepCount the reduced dimensions other than the lane dimension
 * @param innerCount the dimensions that a work-item reduces alone
 * @param laneCount the width of the vectors
 * @param rowCopyCount the rows that a work-item holds at a time
 */
public record LoopLayout(
    Form form,
    int outerCount,
    int stepCount,
    int innerCount,
    int laneCount,
    int rowCopyCount,
    boolean has64BitIndices) {
  /** How the work-items traverse the dimensions. */
  public enum Form {
    /** No dimension is reduced by several work-items. */
    MAP,
    /** The lane dimension is reduced, and a long row may be split among work-groups. */
    ROW_REDUCTION,
    /** The lane dimension is parallel, and a long column may be split among work-groups. */
    COLUMN_REDUCTION,
    /** A team loops over its row once for each reduction that later steps depend on. */
    ROW_PASSES,
    /** As {@link #ROW_PASSES}, for a row that fits in one tile, and so is loaded once. */
    ROW_IN_REGISTERS;

    boolean canSplitReductions() {
      return this == ROW_REDUCTION || this == COLUMN_REDUCTION;
    }
  }

  int getLaneDimension() {
    return outerCount;
  }

  int getInnerDimension(int innerLoop) {
    return outerCount + 1 + stepCount + innerLoop;
  }

  int getDimensionCount() {
    return getInnerDimension(innerCount);
  }

  /** Whether the kernel needs a dimension's extent as a divisor, to split a flattened index. */
  boolean isDivisor(int dimension) {
    return (dimension > 0 && dimension < outerCount)
        || (dimension > outerCount + 1 && dimension < getInnerDimension(0));
  }

  ScalarType getIndexType() {
    return has64BitIndices ? ScalarType.LONG : ScalarType.INT;
  }
}
