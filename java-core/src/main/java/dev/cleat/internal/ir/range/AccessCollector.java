package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.Address;
import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.range.Atom.Variability;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntegerArithmetic;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.IntervalOperation;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.SymbolicInteger;
import dev.cleat.internal.range.launch.LaunchInput.Kind;
import dev.cleat.internal.range.launch.LaunchInputs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects the indices at which a kernel reads and writes its array parameters. */
final class AccessCollector {
  /** The number of stores to one array for which the analysis tracks that they always run. */
  private static final int MAX_DENSE_STORE_COUNT = 64;

  /** A store whose index is linear in the global IDs, so that it may cover an interval. */
  record DenseStore(Array array, Polynomial index, int field) {}

  /**
   * Stores of adjacent, whole elements.
   *
   * @param isAlwaysRun the check that every work-item runs them
   * @param elementCount the number of elements that one work-item stores
   * @param strides the factor of the global ID in each dimension
   */
  record Sweep(IntervalNode isAlwaysRun, int elementCount, List<IntervalNode> strides) {}

  /** The hulls of the indices that are read and written, and the stores that may cover them. */
  record Accesses(IntervalNode reads, IntervalNode writes, List<Sweep> sweeps) {}

  private final IntervalGraph graph;
  private final IntegerArithmetic arithmetic;
  private final LaunchInputs inputs;
  private final Set<Array> readArrays;
  private final Map<Array, IntervalNode> reads = new HashMap<>();
  private final Map<Array, IntervalNode> writes = new HashMap<>();
  private Map<DenseStore, IntervalNode> completedStores = Map.of();

  AccessCollector(
      IntervalGraph graph, IntegerArithmetic arithmetic, LaunchInputs inputs, IrFunction function) {
    this.graph = graph;
    this.arithmetic = arithmetic;
    this.inputs = inputs;
    readArrays = Trees.findReadArrays(function.body());
  }

  /** Adds a load, a store or an atomic update that runs in {@code state}. */
  void addAccess(Statement access, Address address, SymbolicInteger index, State state) {
    Array array = address.array();
    if (array.space() != Array.Space.GLOBAL) {
      return;
    }
    IntervalNode range = state.path.restrict(arithmetic.getRange(index, state.path));
    if (!(access instanceof Statement.Store)) {
      reads.merge(array, range, this::computeHull);
    }
    if (!(access instanceof Statement.Load)) {
      writes.merge(array, range, this::computeHull);
    }
    if (!readArrays.contains(array) && state.completedStores.size() < MAX_DENSE_STORE_COUNT) {
      SymbolicInteger exact = arithmetic.makeExact(index, state.path);
      if (isLinearInIds(exact.polynomial())) {
        var stores = new LinkedHashMap<>(state.completedStores);
        stores.put(new DenseStore(array, exact.polynomial(), address.field()), exact.validity());
        state.completedStores = stores;
      }
    }
  }

  /** Notes the merged state of all exits of the kernel. */
  void setExitState(State state) {
    completedStores = state.completedStores;
  }

  Accesses getAccesses(Array array) {
    IntervalNode none = graph.getConstant(Interval.EMPTY);
    var sweeps = new ArrayList<Sweep>();
    for (DenseStore store : completedStores.keySet()) {
      if (store.array.equals(array) && store.field == 0) {
        sweeps.add(createSweep(store));
      }
    }
    return new Accesses(reads.getOrDefault(array, none), writes.getOrDefault(array, none), sweeps);
  }

  private Sweep createSweep(DenseStore store) {
    IntervalNode isAlwaysRun = graph.getPassedCheck();
    int elementCount = 0;
    Polynomial index = store.index;
    while (completedStores.containsKey(new DenseStore(store.array, index, 0))) {
      for (int field = 0; field < store.array.layout().fields().size(); field++) {
        var fieldStore = new DenseStore(store.array, index, field);
        isAlwaysRun =
            graph.requireBoth(
                isAlwaysRun, completedStores.getOrDefault(fieldStore, graph.getFailedCheck()));
      }
      elementCount++;
      index = index.add(Polynomial.ONE);
    }
    var unconstrained = new Constraints(graph);
    var strides = new ArrayList<IntervalNode>();
    for (int dimension = 0; dimension < LaunchInputs.MAX_DIMENSION_COUNT; dimension++) {
      strides.add(unconstrained.getRange(store.index.getCoefficient(getGlobalId(dimension))));
    }
    return new Sweep(isAlwaysRun, elementCount, strides);
  }

  /** Returns whether {@code index} is a sum of the global IDs with uniform factors and offset. */
  private boolean isLinearInIds(Polynomial index) {
    Polynomial offset = index;
    for (int dimension = 0; dimension < LaunchInputs.MAX_DIMENSION_COUNT; dimension++) {
      Polynomial stride = index.getCoefficient(getGlobalId(dimension));
      if (stride.getVariability() != Variability.UNIFORM) {
        return false;
      }
      offset = offset.subtract(stride.multiply(getGlobalId(dimension)));
    }
    return offset.getVariability() == Variability.UNIFORM;
  }

  private Polynomial getGlobalId(int dimension) {
    return inputs.getRangeValue(Kind.GLOBAL_ID, dimension).polynomial();
  }

  private IntervalNode computeHull(IntervalNode first, IntervalNode second) {
    return graph.apply(IntervalOperation.HULL, first, second);
  }
}
