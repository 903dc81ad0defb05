package dev.cleat.kernels.internal.tensor.graph;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Type;
import java.util.Arrays;

/**
 * A tensor's value in the lazy expression graph. The value never changes. Evaluation replaces the
 * operation with its result, which releases the inputs to the garbage collector.
 */
public final class Node {
  private final Context context;
  private final Type<?> type;
  private final long[] shape;
  private final long size;
  private final long maxSourceSize;
  private final boolean isCreatedFlat;
  private final boolean mayContainReduction;
  private volatile Operation operation;

  /** Guarded by the evaluator's lock. */
  private int computeCount;

  private volatile PendingWork pendingWork;

  public Node(Context context, Type<?> type, long[] shape, Operation operation) {
    this.context = context;
    this.type = type;
    this.shape = shape.clone();
    this.size = Shapes.getSize(shape);
    this.operation = operation;
    long sourceSize = 0;
    boolean hasFlatInputs = true;
    boolean hasReduction = operation instanceof Operation.Reduce;
    for (Node input : operation.inputs()) {
      sourceSize = Math.max(sourceSize, input.getMaxSourceSize());
      hasFlatInputs &= input.isFlat();
      hasReduction |= input.mayContainReduction();
    }
    boolean isFusedInline =
        operation instanceof Operation.Elementwise
            || operation instanceof Operation.UserStep
            || operation instanceof Operation.View
            || operation instanceof Operation.Gather
            || operation instanceof Operation.Iota;
    this.maxSourceSize = isFusedInline ? sourceSize : size;
    this.mayContainReduction =
        hasReduction && (isFusedInline || operation instanceof Operation.Reduce);
    this.isCreatedFlat =
        switch (operation) {
          case Operation.Elementwise _, Operation.UserStep _ -> hasFlatInputs;
          case Operation.View view ->
              (hasFlatInputs || view.mergesAxes()) && hasEvenlySpacedElements(view);
          case Operation.Reduce _, Operation.Gather _ -> false;
          default -> true;
        };
    this.pendingWork = PendingWork.estimate(operation);
  }

  public Context getContext() {
    return context;
  }

  public Type<?> getType() {
    return type;
  }

  /** Returns a copy of the shape. */
  public long[] getShape() {
    return shape.clone();
  }

  public boolean hasShape(long[] otherShape) {
    return Arrays.equals(shape, otherShape);
  }

  public int getRank() {
    return shape.length;
  }

  public long getAxisSize(int axis) {
    return shape[axis];
  }

  /** Returns the element count. */
  public long getSize() {
    return size;
  }

  public long[] getRowMajorStrides() {
    return Shapes.getRowMajorStrides(shape);
  }

  public Operation getOperation() {
    return operation;
  }

  public boolean isEvaluated() {
    return operation instanceof Operation.Stored;
  }

  /** Returns the elements of an evaluated node. */
  public Buffer<?> getBuffer() {
    return ((Operation.Stored) operation).buffer();
  }

  /** Records the result of evaluating this node. */
  public void setBuffer(Buffer<?> buffer) {
    operation = new Operation.Stored(buffer);
    pendingWork = PendingWork.estimate(operation);
  }

  /**
   * Whether an element depends on its indices only through its row-major position. Then an index
   * may exceed its axis, so that a reshape needs no division.
   */
  public boolean isFlat() {
    return isCreatedFlat || size <= 1 || isEvaluated();
  }

  /** Returns the size of the largest stored or reduced node that the elements are computed from. */
  public long getMaxSourceSize() {
    return isEvaluated() ? size : maxSourceSize;
  }

  /** Whether storing this node would take more elements than any of its sources has. */
  public boolean isExpanded() {
    return size > getMaxSourceSize();
  }

  /** Returns false if no pending reduction could be fused into a kernel that computes this node. */
  public boolean mayContainReduction() {
    return mayContainReduction && !isEvaluated();
  }

  /** Returns the number of kernels that have computed this node without storing it. */
  public int getComputeCount() {
    return computeCount;
  }

  public void addComputeCount(int count) {
    computeCount += count;
  }

  /** Returns an upper bound of the work that evaluating this node takes. */
  public PendingWork getPendingWork() {
    return pendingWork;
  }

  /** Replaces the upper bound with an exact count, and returns that. */
  public PendingWork recountPendingWork() {
    PendingWork exactWork = PendingWork.count(this);
    pendingWork = exactWork;
    return exactWork;
  }

  /** Whether a view's row-major order advances through its input with one constant stride. */
  private boolean hasEvenlySpacedElements(Operation.View view) {
    long[] strides = view.map().getStrides(view.input().getRowMajorStrides(), shape.length);
    int innerAxis = -1;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      if (shape[axis] > 1) {
        if (innerAxis >= 0 && strides[axis] != strides[innerAxis] * shape[innerAxis]) {
          return false;
        }
        innerAxis = axis;
      }
    }
    return true;
  }
}
