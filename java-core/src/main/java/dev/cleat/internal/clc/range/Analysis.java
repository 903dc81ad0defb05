package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.range.AtomTable;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntegerArithmetic;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The shared state of the analysis of one kernel. It interprets a function anew for each call, and
 * limits the total work.
 */
final class Analysis {
  /** After this much work, calls are no longer followed. A unit is about one interval operation. */
  private static final long MAX_WORK_FOR_CALLS = 300_000;

  /** After this much further work for each syntax node, the analysis stops and proves nothing. */
  private static final long MAX_WORK_PER_NODE = 100;

  /** Calls are not followed from deeper nodes, which bounds the stack. */
  private static final int MAX_DEPTH_FOR_CALLS = 500;

  private static final class WorkLimitException extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  final CheckSites sites;
  final IntervalGraph graph = new IntervalGraph();
  final AtomTable atoms = new AtomTable();
  final IntegerArithmetic arithmetic = new IntegerArithmetic(graph, atoms);
  final Conversions conversions;
  final Operators operators;
  final LaunchSymbols launch;
  final Memory memory;
  final BuiltinModel builtins;
  final SiteProver siteProver;

  /** The iterations of the longest loop nest so far in the current loop, or null if it has none. */
  @Nullable IntervalNode longestNestCounts;

  private final Map<Symbol.Function, Boolean> structuredFunctions = new HashMap<>();
  private final Set<Symbol.Function> activeFunctions = new HashSet<>();
  private long maxWork = 2 * MAX_WORK_FOR_CALLS;
  private long work;
  private int depth;

  Analysis(CheckSites sites) {
    this.sites = sites;
    conversions = new Conversions(graph, arithmetic);
    operators = new Operators(graph, arithmetic, conversions);
    launch = new LaunchSymbols(graph, arithmetic, sites.getUnit().sizeType());
    memory = new Memory(sites, graph, conversions, launch);
    builtins = new BuiltinModel(graph, arithmetic, conversions, launch);
    siteProver = new SiteProver(sites, graph, arithmetic, conversions, launch);
    for (Declaration.Function function : sites.getFunctions()) {
      maxWork += MAX_WORK_PER_NODE * Nodes.listPreorder(function).size();
      structuredFunctions.put(function.symbol(), ControlFlow.isStructured(function));
    }
  }

  /** Interprets the kernel, which leaves the checks in {@link #siteProver}. */
  void run() {
    Declaration.Function kernel = sites.getKernel();
    var arguments = new ArrayList<Value>();
    for (Declaration.Variable parameter : kernel.parameters()) {
      arguments.add(launch.createArgument(arguments.size(), 0, parameter.symbol().type().type()));
    }
    try {
      interpretCall(kernel, arguments, launch.inputs.createEntryPath());
    } catch (WorkLimitException _) {
      siteProver.abandonFunction(kernel.symbol());
    }
  }

  /** Interprets a call, and returns its result. */
  Value interpretCall(Declaration.Function function, List<Value> arguments, Constraints path) {
    Symbol.Function symbol = function.symbol();
    if (!structuredFunctions.getOrDefault(symbol, false)
        || arguments.size() != function.parameters().size()
        || getWork() > MAX_WORK_FOR_CALLS
        || depth > MAX_DEPTH_FOR_CALLS
        || !activeFunctions.add(symbol)) {
      siteProver.abandonFunction(symbol);
      return Value.UNKNOWN;
    }
    Value result = new StatementInterpreter(this, function, path).interpretBody(arguments);
    activeFunctions.remove(symbol);
    return result;
  }

  void enterNode() {
    depth++;
    addWork(1);
  }

  void leaveNode() {
    depth--;
  }

  void addWork(int amount) {
    work += amount;
    if (getWork() > maxWork) {
      throw new WorkLimitException();
    }
  }

  private long getWork() {
    return work + graph.getOperationCount();
  }
}
