package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.Parameter;
import dev.cleat.internal.ir.range.AccessCollector.Accesses;
import dev.cleat.internal.ir.range.AccessCollector.Sweep;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.launch.LaunchProgram;
import dev.cleat.internal.range.launch.LaunchValues;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Computes the {@link Footprint} of each global array of a kernel for a launch. Thread-safe. */
final class FootprintProof {
  private record Axis(long stride, long size) {}

  private final Map<Array, Accesses> accessesByArray = new HashMap<>();
  private final LaunchProgram program;

  FootprintProof(Analysis analysis) {
    IntervalNode anyIndex = analysis.graph.getConstant(Interval.UNBOUNDED);
    var outputs = new ArrayList<IntervalNode>();
    for (Parameter parameter : analysis.function.parameters()) {
      if (parameter instanceof Array array) {
        Accesses accesses =
            analysis.isComplete()
                ? analysis.accesses.getAccesses(array)
                : new Accesses(anyIndex, anyIndex, List.of());
        accessesByArray.put(array, accesses);
        outputs.add(accesses.reads());
        outputs.add(accesses.writes());
        for (Sweep sweep : accesses.sweeps()) {
          outputs.add(sweep.isAlwaysRun());
          outputs.addAll(sweep.strides());
        }
      }
    }
    program = analysis.inputs.compile(outputs);
  }

  Map<Array, Footprint> evaluate(LaunchValues launch) {
    Function<IntervalNode, Interval> results = program.evaluate(launch);
    var footprints = new HashMap<Array, Footprint>();
    accessesByArray.forEach((array, accesses) -> {
      Interval writes = results.apply(accesses.writes());
      boolean isOverwritten =
          accesses.sweeps().stream().anyMatch(sweep -> covers(sweep, writes, results, launch));
      footprints.put(array, new Footprint(results.apply(accesses.reads()), writes, isOverwritten));
    });
    return footprints;
  }

  /**
   * Returns whether {@code sweep} writes each index in {@code writes}, which contains all of its
   * indices. That holds if they are consecutive and there are as many.
   */
  private static boolean covers(
      Sweep sweep, Interval writes, Function<IntervalNode, Interval> results, LaunchValues launch) {
    if (!results.apply(sweep.isAlwaysRun()).equals(Interval.ZERO)
        || writes.low() < 0
        || writes.high() > Integer.MAX_VALUE) {
      return false;
    }
    var axes = new ArrayList<Axis>();
    for (int dimension = 0; dimension < launch.getDimensionCount(); dimension++) {
      Interval stride = results.apply(sweep.strides().get(dimension));
      long size = launch.getGlobalSize(dimension);
      if (size > 1) {
        if (stride.low() != stride.high()) {
          return false;
        }
        axes.add(new Axis(Math.abs(stride.low()), size));
      }
    }
    axes.sort(Comparator.comparingLong(Axis::stride));
    long coveredCount = sweep.elementCount();
    for (Axis axis : axes) {
      if (axis.stride > coveredCount) {
        return false;
      }
      coveredCount += axis.stride * (axis.size - 1);
    }
    return coveredCount == writes.high() - writes.low() + 1;
  }
}
