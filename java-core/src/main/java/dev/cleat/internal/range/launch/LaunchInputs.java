package dev.cleat.internal.range.launch;

import dev.cleat.internal.range.Atom.Variability;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntegerArithmetic;
import dev.cleat.internal.range.IntegerType;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.SymbolicInteger;
import dev.cleat.internal.range.launch.LaunchInput.Kind;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The symbols of one analysis for the quantities that each launch supplies. */
public final class LaunchInputs {
  public static final int MAX_DIMENSION_COUNT = 3;

  private final IntervalGraph graph;
  private final IntegerArithmetic arithmetic;
  private final IntegerType sizeType;
  private final Map<LaunchInput, IntervalNode> nodes = new LinkedHashMap<>();
  private final Map<LaunchInput, SymbolicInteger> symbols = new HashMap<>();

  /** {@code sizeType} is the type of the work-item IDs and of the range's sizes. */
  public LaunchInputs(IntervalGraph graph, IntegerArithmetic arithmetic, IntegerType sizeType) {
    this.graph = graph;
    this.arithmetic = arithmetic;
    this.sizeType = sizeType;
  }

  /** Returns what is known at the start of the kernel: how global and local IDs are related. */
  public Constraints createEntryPath() {
    var path = new Constraints(graph);
    for (int dimension = 0; dimension < MAX_DIMENSION_COUNT; dimension++) {
      Polynomial groupStart =
          getRangeValue(Kind.GLOBAL_ID, dimension)
              .polynomial()
              .subtract(getRangeValue(Kind.LOCAL_ID, dimension).polynomial());
      Polynomial bound = getRangeValue(Kind.GROUP_START, dimension).polynomial();
      path = path.addBound(groupStart, path.getRange(bound));
    }
    return path;
  }

  /** Returns an ID, a size or an offset of the range. */
  public SymbolicInteger getRangeValue(Kind kind, int dimension) {
    return getSymbol(new LaunchInput(kind, dimension, 0, sizeType));
  }

  /** Returns the symbol of {@code input}, which is the same for each call. */
  public SymbolicInteger getSymbol(LaunchInput input) {
    SymbolicInteger symbol = symbols.get(input);
    if (symbol == null) {
      IntervalNode node = graph.createInput(input.getEnvelope());
      Variability variability =
          input.kind() == Kind.GLOBAL_ID
              ? Variability.GLOBAL_ID
              : input.isId() ? Variability.GROUP_ID : Variability.UNIFORM;
      symbol = arithmetic.createVariable(input.type(), node, variability);
      nodes.put(input, node);
      symbols.put(input, symbol);
    }
    return symbol;
  }

  /** Returns the program that computes {@code outputs} from the inputs of a launch. */
  public LaunchProgram compile(List<IntervalNode> outputs) {
    return new LaunchProgram(graph.compile(outputs), nodes);
  }
}
