package dev.cleat.kernels.internal.tensor.schedule;

import dev.cleat.Context;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.tensor.codegen.Access;
import dev.cleat.kernels.internal.tensor.codegen.Instruction;
import dev.cleat.kernels.internal.tensor.codegen.LoopNest;
import dev.cleat.kernels.internal.tensor.codegen.LoopNestBuilder;
import dev.cleat.kernels.internal.tensor.codegen.LoopNestBuilder.Role;
import dev.cleat.kernels.internal.tensor.codegen.LoopNestBuilder.Variable;
import dev.cleat.kernels.internal.tensor.graph.AffineMap;
import dev.cleat.kernels.internal.tensor.graph.Node;
import dev.cleat.kernels.internal.tensor.graph.Operation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The loop variables of a kernel that is being fused, and the rules for which reductions fit them.
 * A set of variables is a mask with one bit for each. A reduction is fused in one of three ways:
 *
 * <ul>
 *   <li>Each output element uses its own result, and it reduces the same axes as its siblings.
 *   <li>It reduces a row, and is broadcast back along that row, as in a softmax.
 *   <li>It is short, and reads its sources many times, as in a distance matrix. Each work-item then
 *       runs it as an inner loop.
 * </ul>
 */
final class LoopSpace {
  /** The longest inner loop, which adds floats in their own precision. */
  private static final int MAX_INNER_LOOP_LENGTH = 256;

  private static final int MAX_INNER_LOOP_COUNT = 4;

  /** A longer row is split among work-groups, unless each compute unit has rows of its own. */
  private static final int MAX_UNSPLIT_ROW_LENGTH = 1 << 14;

  /** The consecutive variables of a reduction, one for each reduced axis with several elements. */
  record ReductionLoop(int firstVariable, int variableCount, int innerLoop) {
    boolean isInner() {
      return innerLoop != Instruction.Reduce.NO_INNER_LOOP;
    }

    long getMask() {
      return ((1L << variableCount) - 1) << firstVariable;
    }

    /** Extends the index of a reduction's result to that of its input. */
    AffineMap createInputIndex(Operation.Reduce reduction, AffineMap resultIndex) {
      AffineMap index = resultIndex;
      int variable = firstVariable;
      for (int axis : reduction.axes()) {
        index = index.insertAxis(axis, reduction.input().getAxisSize(axis) > 1 ? variable++ : -1);
      }
      return index;
    }
  }

  private final Context context;
  private final List<Variable> variables = new ArrayList<>();
  private final int rootVariableCount;

  /** The first reduction that the work-items share, whose axes the others must match. */
  private Operation.@Nullable Reduce sharedReduction;

  private ReductionLoop sharedLoop = new ReductionLoop(0, 0, Instruction.Reduce.NO_INNER_LOOP);
  private long innerMask;
  private boolean hasRowPasses;

  LoopSpace(Node root) {
    this.context = root.getContext();
    for (long size : root.getShape()) {
      if (size > 1) {
        variables.add(new Variable(size, Role.PARALLEL));
      }
    }
    this.rootVariableCount = variables.size();
  }

  /** Whether two reductions traverse their inputs alike, so that one loop serves both. */
  static boolean areSiblings(Operation.Reduce first, Operation.Reduce second) {
    return first.axes().equals(second.axes()) && first.input().hasShape(second.input().getShape());
  }

  int getVariableCount() {
    return variables.size();
  }

  long getRootMask() {
    return (1L << rootVariableCount) - 1;
  }

  AffineMap createRootIndex(Node root) {
    long[][] coefficients = new long[root.getRank()][rootVariableCount];
    int variable = 0;
    for (int axis = 0; axis < root.getRank(); axis++) {
      if (root.getAxisSize(axis) > 1) {
        coefficients[axis][variable++] = 1;
      }
    }
    return new AffineMap(new long[root.getRank()], coefficients);
  }

  long getDependencyMask(AffineMap index) {
    long mask = 0;
    for (int variable = 0; variable < variables.size(); variable++) {
      mask |= index.dependsOn(variable) ? 1L << variable : 0;
    }
    return mask;
  }

  /**
   * Tries to fuse a broadcast reduction as a pass over each row.
   *
   * @param dependencyMask the variables that its result depends on
   * @param loopMask the variables that enclose its use
   */
  boolean tryFuseRow(Operation.Reduce reduction, long dependencyMask, long loopMask) {
    Node input = reduction.input();
    int axis = reduction.axes().getLast();
    long rowLength = input.getAxisSize(axis);
    if ((loopMask & innerMask) != 0
        || listReducedExtents(reduction).size() != 1
        || input.getRowMajorStrides()[axis] != 1
        || (rowLength > MAX_UNSPLIT_ROW_LENGTH
            && input.getSize() / rowLength < 2 * context.device().computeUnits())) {
      return false;
    }
    if (sharedReduction == null) {
      int lastVariable = rootVariableCount - 1;
      if (dependencyMask != getRootMask() >>> 1
          || variables.get(lastVariable).extent() != rowLength) {
        return false;
      }
      variables.set(lastVariable, new Variable(rowLength, Role.REDUCED));
      sharedReduction = reduction;
      sharedLoop = new ReductionLoop(lastVariable, 1, Instruction.Reduce.NO_INNER_LOOP);
    } else if (dependencyMask != getParallelMask() || !areSiblings(sharedReduction, reduction)) {
      return false;
    }
    hasRowPasses = true;
    return true;
  }

  /** Returns the loop for a reduction that depends on all of {@code loopMask}, if one fits. */
  @Nullable ReductionLoop tryAddReduction(Operation.Reduce reduction, long loopMask) {
    List<Long> extents = listReducedExtents(reduction);
    if ((loopMask & innerMask) != 0) {
      return null;
    }
    if (sharedReduction != null && loopMask == getParallelMask()) {
      return areSiblings(sharedReduction, reduction) ? sharedLoop : null;
    }
    boolean isShortContraction =
        loopMask != 0
            && extents.size() == 1
            && extents.getFirst() <= MAX_INNER_LOOP_LENGTH
            && reduction.input().isExpanded();
    int innerLoopCount = Long.bitCount(innerMask);
    if (isShortContraction && innerLoopCount < MAX_INNER_LOOP_COUNT) {
      ReductionLoop loop = addVariables(extents, Role.INNER, innerLoopCount);
      innerMask |= loop.getMask();
      return loop;
    }
    // An inner loop that is already in place runs for each output, with no loop around it.
    if (sharedReduction != null || innerMask != 0) {
      return null;
    }
    sharedReduction = reduction;
    sharedLoop = addVariables(extents, Role.REDUCED, Instruction.Reduce.NO_INNER_LOOP);
    return sharedLoop;
  }

  LoopNest buildNest(List<Access> accesses) {
    boolean isCpu = DeviceCapabilities.of(context).prefersCpuKernels();
    return LoopNestBuilder.build(variables, accesses, hasRowPasses, isCpu);
  }

  private long getParallelMask() {
    return getRootMask() & ~sharedLoop.getMask();
  }

  private ReductionLoop addVariables(List<Long> extents, Role role, int innerLoop) {
    ReductionLoop loop = new ReductionLoop(variables.size(), extents.size(), innerLoop);
    extents.forEach(extent -> variables.add(new Variable(extent, role)));
    return loop;
  }

  private static List<Long> listReducedExtents(Operation.Reduce reduction) {
    List<Long> extents = new ArrayList<>();
    for (int axis : reduction.axes()) {
      if (reduction.input().getAxisSize(axis) > 1) {
        extents.add(reduction.input().getAxisSize(axis));
      }
    }
    return extents;
  }
}
