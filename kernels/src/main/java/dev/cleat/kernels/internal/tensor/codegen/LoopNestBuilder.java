package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.kernels.internal.tensor.codegen.LoopLayout.Form;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Turns the loop variables of a fused kernel into a {@link LoopNest}: orders them by stride,
 * collapses the contiguous ones, and selects the lane dimension and the vector width.
 */
public final class LoopNestBuilder {
  /** How the iterations of a loop variable relate. */
  public enum Role {
    PARALLEL,
    REDUCED,
    /** Reduced by each work-item alone. */
    INNER
  }

  /** A loop counter, from 0 to {@code extent - 1}. */
  public record Variable(long extent, Role role) {}

  /** Adjacent variables that act as one, whose strides are those of the innermost. */
  private record Dimension(int variable, long extent) {}

  /** The longest row that the work-items of a GPU's work-group hold in registers. */
  private static final int MAX_REGISTER_ROW_LENGTH = 4096;

  private static final int MAX_SHORT_ROW_LENGTH = 512;

  private static final int CPU_LANE_COUNT = 16;
  private static final int GPU_ROW_COPY_COUNT = 2;
  private static final int INNER_LOOP_ROW_COPY_COUNT = 4;

  /** Below this extent, a CPU gathers its lanes along a longer dimension. */
  private static final int MIN_CPU_LANE_EXTENT = 8;

  /** The largest extent that still fits in an int after padding to tiles and chunks. */
  private static final long MAX_32_BIT_EXTENT = Integer.MAX_VALUE - (1 << 26);

  private final List<Variable> variables;
  private final List<Access> accesses;
  private final boolean isCpu;
  private final long[] variableExtents;

  /** The input with the most distinct elements, whose layout matters most. */
  private final Access largestInput;

  private LoopNestBuilder(List<Variable> variables, List<Access> accesses, boolean isCpu) {
    this.variables = variables;
    this.accesses = accesses;
    this.isCpu = isCpu;
    this.variableExtents = new long[variables.size()];
    for (int i = 0; i < variableExtents.length; i++) {
      variableExtents[i] = variables.get(i).extent();
    }
    Access largest = accesses.getFirst();
    long maxFootprint = 0;
    for (Access access : accesses) {
      long footprint = access.getFootprint(variableExtents);
      if (access.getKind() == Access.Kind.INPUT && footprint > maxFootprint) {
        largest = access;
        maxFootprint = footprint;
      }
    }
    this.largestInput = largest;
  }

  /**
   * Builds the nest.
   *
   * @param hasRowPasses whether steps along the one reduced variable depend on its reductions
   */
  public static LoopNest build(
      List<Variable> variables, List<Access> accesses, boolean hasRowPasses, boolean isCpu) {
    return new LoopNestBuilder(variables, accesses, isCpu).build(hasRowPasses);
  }

  private LoopNest build(boolean hasRowPasses) {
    List<Dimension> steps = collapse(sortByStride(listDimensions(Role.REDUCED)));
    List<Dimension> outer = listDimensions(Role.PARALLEL);
    outer = collapse(steps.isEmpty() || hasRowPasses ? outer : sortByStride(outer));
    Form form;
    Dimension lane;
    if (steps.isEmpty()) {
      form = Form.MAP;
      lane = removeMapLane(outer);
    } else if (hasRowPasses) {
      lane = steps.removeLast();
      boolean fitsRegisters = !isCpu && lane.extent <= MAX_REGISTER_ROW_LENGTH;
      form = fitsRegisters ? Form.ROW_IN_REGISTERS : Form.ROW_PASSES;
    } else if (!outer.isEmpty() && prefersColumns(outer.getLast(), steps.getLast())) {
      form = Form.COLUMN_REDUCTION;
      lane = outer.removeLast();
    } else {
      form = Form.ROW_REDUCTION;
      lane = steps.removeLast();
    }
    boolean isTransposing = form == Form.MAP && moveContiguousDimensionLast(outer, lane);
    List<Dimension> inner = listDimensions(Role.INNER);
    List<Dimension> dimensions = new ArrayList<>(outer);
    dimensions.add(lane);
    dimensions.addAll(steps);
    dimensions.addAll(inner);
    int[] order = new int[dimensions.size()];
    long[] extents = new long[dimensions.size()];
    for (int i = 0; i < order.length; i++) {
      order[i] = dimensions.get(i).variable;
      extents[i] = dimensions.get(i).extent;
    }
    boolean has64BitIndices =
        countIterations(outer) * (form == Form.COLUMN_REDUCTION ? 2 * lane.extent : 1)
                > MAX_32_BIT_EXTENT
            || countIterations(steps) * lane.extent > MAX_32_BIT_EXTENT
            || countIterations(outer) * lane.extent / 2 > MAX_32_BIT_EXTENT;
    List<Access> orderedAccesses = new ArrayList<>();
    for (Access access : accesses) {
      orderedAccesses.add(access.selectDimensions(order));
      has64BitIndices |= access.getSpan(variableExtents) > MAX_32_BIT_EXTENT;
    }
    int rowCopyCount = selectRowCopyCount(form, !outer.isEmpty(), !inner.isEmpty());
    LoopLayout layout =
        new LoopLayout(
            form,
            outer.size(),
            steps.size(),
            inner.size(),
            selectLaneCount(form, rowCopyCount, lane.extent),
            rowCopyCount,
            has64BitIndices);
    return new LoopNest(layout, extents, orderedAccesses, isTransposing);
  }

  /** Rows share the loads of an inner loop. On a GPU they also keep more loads in flight. */
  private int selectRowCopyCount(Form form, boolean hasRows, boolean hasInnerLoop) {
    if (!hasRows || (form != Form.MAP && form != Form.ROW_REDUCTION)) {
      return 1;
    }
    if (hasInnerLoop) {
      return INNER_LOOP_ROW_COPY_COUNT;
    }
    return isCpu ? 1 : GPU_ROW_COPY_COUNT;
  }

  /** A GPU's work-item needs about eight loads in flight. More lanes cost registers and builds. */
  private int selectLaneCount(Form form, int rowCopyCount, long laneExtent) {
    if (isCpu) {
      return CPU_LANE_COUNT;
    }
    return switch (form) {
      // Wide vectors amortize the team's exchanges, and narrow ones keep short rows coalesced.
      case ROW_IN_REGISTERS -> laneExtent > MAX_SHORT_ROW_LENGTH ? 16 : 8;
      // Each lane has its own accumulators, so the loop is unrolled instead.
      case COLUMN_REDUCTION -> 2;
      case ROW_REDUCTION, ROW_PASSES -> 4;
      case MAP -> rowCopyCount > 1 || countInputs() > 1 ? 4 : 8;
    };
  }

  private long countInputs() {
    return accesses.stream().filter(access -> access.getKind() == Access.Kind.INPUT).count();
  }

  private Dimension removeMapLane(List<Dimension> outer) {
    if (outer.isEmpty()) {
      return new Dimension(variables.size(), 1);
    }
    int laneIndex = outer.size() - 1;
    for (int i = laneIndex - 1; i >= 0; i--) {
      laneIndex = isTooShort(outer.get(laneIndex), outer.get(i)) ? i : laneIndex;
    }
    return outer.remove(laneIndex);
  }

  private boolean prefersColumns(Dimension parallel, Dimension reduced) {
    if (isTooShort(parallel, reduced) || isTooShort(reduced, parallel)) {
      return parallel.extent > reduced.extent;
    }
    long parallelStride = Math.abs(largestInput.getStride(parallel.variable));
    return parallelStride != 0
        && parallelStride < Math.abs(largestInput.getStride(reduced.variable));
  }

  private boolean isTooShort(Dimension lane, Dimension alternative) {
    return isCpu && lane.extent < MIN_CPU_LANE_EXTENT && alternative.extent >= CPU_LANE_COUNT;
  }

  /** Makes adjacent rows share cache lines, if an input is contiguous across the rows. */
  private boolean moveContiguousDimensionLast(List<Dimension> outer, Dimension lane) {
    for (Access access : accesses) {
      if (access.getKind() == Access.Kind.INPUT && Math.abs(access.getStride(lane.variable)) > 1) {
        for (int i = 0; i < outer.size(); i++) {
          if (Math.abs(access.getStride(outer.get(i).variable)) == 1) {
            outer.add(outer.remove(i));
            return true;
          }
        }
      }
    }
    return false;
  }

  private List<Dimension> listDimensions(Role role) {
    List<Dimension> dimensions = new ArrayList<>();
    for (int i = 0; i < variables.size(); i++) {
      if (variables.get(i).role() == role) {
        dimensions.add(new Dimension(i, variableExtents[i]));
      }
    }
    return dimensions;
  }

  /** Sorts by descending stride, with the dimensions that the largest input lacks first. */
  private List<Dimension> sortByStride(List<Dimension> dimensions) {
    dimensions.sort(
        Comparator.comparingLong(dimension -> {
          long stride = Math.abs(largestInput.getStride(dimension.variable));
          return stride == 0 ? Long.MIN_VALUE : -stride;
        }));
    return dimensions;
  }

  private List<Dimension> collapse(List<Dimension> dimensions) {
    List<Dimension> collapsed = new ArrayList<>();
    for (Dimension dimension : dimensions) {
      if (!collapsed.isEmpty() && areContiguous(collapsed.getLast(), dimension)) {
        long extent = collapsed.removeLast().extent * dimension.extent;
        collapsed.add(new Dimension(dimension.variable, extent));
      } else {
        collapsed.add(dimension);
      }
    }
    return collapsed;
  }

  private boolean areContiguous(Dimension outer, Dimension inner) {
    for (Access access : accesses) {
      if (access.getStride(outer.variable) != access.getStride(inner.variable) * inner.extent) {
        return false;
      }
    }
    return true;
  }

  private static long countIterations(List<Dimension> dimensions) {
    long count = 1;
    for (Dimension dimension : dimensions) {
      count *= dimension.extent;
    }
    return count;
  }
}
