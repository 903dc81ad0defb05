package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Parameter;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.range.Atom.Variability;
import dev.cleat.internal.range.AtomTable;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntegerArithmetic;
import dev.cleat.internal.range.IntegerType;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.SymbolicInteger;
import dev.cleat.internal.range.launch.LaunchInput;
import dev.cleat.internal.range.launch.LaunchInput.Kind;
import dev.cleat.internal.range.launch.LaunchInputs;
import dev.cleat.internal.range.launch.SiteConditions;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The shared state of the analysis of one function, which has no calls. It limits the work. */
final class Analysis {
  /** The analysis stops and proves nothing after this much work, in interval operations. */
  private static final long MAX_WORK = 3_000_000;

  private static final IntegerType LONG = Integers.toIntegerType(ScalarType.LONG);

  /** Holds the length of any array. A narrow type decides most overflow checks statically. */
  private static final IntegerType LENGTH = new IntegerType(48, false);

  private static final class WorkLimitException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  final IrFunction function;
  final IntervalGraph graph = new IntervalGraph();
  final AtomTable atoms = new AtomTable();
  final IntegerArithmetic arithmetic = new IntegerArithmetic(graph, atoms);
  final Integers integers = new Integers(graph, arithmetic);
  final Values values = new Values(graph, atoms, arithmetic);
  final LaunchInputs inputs = new LaunchInputs(graph, arithmetic, LONG);
  final SiteConditions conditions = new SiteConditions(graph);
  final Goals goals = new Goals(conditions);
  final AccessCollector accesses;
  final VariableUses uses;

  private final Map<Parameter, Integer> parameterIndices = new HashMap<>();
  private final Map<ScalarParameter, SymbolicInteger> boundedParameters = new HashMap<>();
  private long work;
  private boolean isComplete;

  /** Analyses {@code function}, whose parameters in {@code parameterRanges} are in those ranges. */
  Analysis(IrFunction function, Map<ScalarParameter, Interval> parameterRanges) {
    this.function = function;
    for (Parameter parameter : function.parameters()) {
      parameterIndices.put(parameter, parameterIndices.size());
      if (parameter instanceof ScalarParameter scalar && parameterRanges.containsKey(scalar)) {
        IntervalNode range = graph.getConstant(parameterRanges.get(scalar));
        boundedParameters.put(
            scalar,
            arithmetic.createVariable(
                Integers.toIntegerType(scalar.type()), range, Variability.DERIVED));
      }
    }
    uses = new VariableUses(function);
    accesses = new AccessCollector(graph, arithmetic, inputs, function);
  }

  /** Interprets the function, which leaves the results in {@link #goals} and {@link #accesses}. */
  Analysis run() {
    try {
      new StatementInterpreter(this, new State(this, inputs.createEntryPath()), false)
          .interpretFunction();
      isComplete = true;
    } catch (WorkLimitException _) {
      goals.abandonAll();
    }
    return this;
  }

  /** Returns whether the analysis has stayed within its limit. */
  boolean isComplete() {
    return isComplete;
  }

  void addWork(int amount) {
    work += amount;
    if (work + graph.getOperationCount() > MAX_WORK) {
      throw new WorkLimitException();
    }
  }

  /** Returns the value of an integer or bool parameter. A bool is 0 or 1. */
  SymbolicInteger getArgument(ScalarParameter parameter) {
    SymbolicInteger bounded = boundedParameters.get(parameter);
    return bounded != null
        ? bounded
        : getInteger(parameter, Integers.toIntegerType(parameter.type()));
  }

  /** Returns the length of {@code array}, which a launch supplies as the parameter's integer. */
  SymbolicInteger getLength(Array array, Constraints path) {
    return array.isParameter()
        ? arithmetic.convert(getInteger(array, LENGTH), LONG, path)
        : arithmetic.createConstant(LONG, array.length());
  }

  SymbolicInteger getWorkItemValue(WorkItem query) {
    Kind kind =
        switch (query.query()) {
          case GLOBAL_ID -> Kind.GLOBAL_ID;
          case LOCAL_ID -> Kind.LOCAL_ID;
          case GROUP_ID -> Kind.GROUP_ID;
          case GLOBAL_SIZE -> Kind.GLOBAL_SIZE;
          case LOCAL_SIZE -> Kind.LOCAL_SIZE;
          case NUM_GROUPS -> Kind.GROUP_COUNT;
          case GLOBAL_OFFSET -> Kind.GLOBAL_OFFSET;
        };
    return inputs.getRangeValue(kind, query.dimension());
  }

  private SymbolicInteger getInteger(Parameter parameter, IntegerType type) {
    int index = Objects.requireNonNull(parameterIndices.get(parameter));
    return inputs.getSymbol(new LaunchInput(Kind.INTEGER, index, 0, type));
  }
}
