package dev.cleat.internal.clc.analysis;

import dev.cleat.internal.clc.Lexer;
import dev.cleat.internal.clc.Lexer.Token;
import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Symbol;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the calls that close a cycle in the call graph, by a depth-first search. */
public final class RecursionFinder {
  /**
   * A call of a function that the program declares.
   *
   * @param isResolved false in unparsed text, where the call may be of a built-in of that name
   */
  public record Call(Symbol.Function callee, Location location, boolean isResolved) {}

  private record Frame(Symbol.Function function, Iterator<Call> calls) {}

  private final ParsedProgram program;
  private final Predicate<String> isBuiltin;
  private final Map<String, Integer> overloadCounts = new HashMap<>();
  private final Set<Symbol.Function> visited = new HashSet<>();
  private final Set<Symbol.Function> active = new HashSet<>();
  private final Deque<Frame> stack = new ArrayDeque<>();
  private final List<Call> recursiveCalls = new ArrayList<>();

  private RecursionFinder(ParsedProgram program, Predicate<String> isBuiltin) {
    this.program = program;
    this.isBuiltin = isBuiltin;
  }

  /**
   * Returns at least one call of each cycle.
   *
   * @param isBuiltin whether a name is that of a built-in function
   */
  public static List<Call> findRecursiveCalls(ParsedProgram program, Predicate<String> isBuiltin) {
    RecursionFinder finder = new RecursionFinder(program, isBuiltin);
    List<Declaration.Function> functions = program.unit().getFunctions();
    functions.forEach(function -> finder.overloadCounts.merge(function.name(), 1, Integer::sum));
    functions.forEach(function -> finder.searchFrom(function.symbol()));
    return finder.recursiveCalls;
  }

  private void searchFrom(Symbol.Function root) {
    enterFunction(root);
    while (!stack.isEmpty()) {
      Iterator<Call> calls = stack.getFirst().calls();
      if (!calls.hasNext()) {
        active.remove(stack.pop().function());
        continue;
      }
      Call call = calls.next();
      if (!active.contains(call.callee())) {
        enterFunction(call.callee());
      } else if (call.isResolved() || !isBuiltin.test(call.callee().name())) {
        recursiveCalls.add(call);
      }
    }
  }

  private void enterFunction(Symbol.Function function) {
    if (visited.add(function)) {
      active.add(function);
      stack.push(new Frame(function, listCalls(function).iterator()));
    }
  }

  private List<Call> listCalls(Symbol.Function caller) {
    List<Call> calls = new ArrayList<>();
    for (Expression.Call call : program.callGraph().getCalls(caller)) {
      calls.add(new Call(call.function(), call.location(), true));
    }
    program.callGraph().findDefinition(caller).stream()
        .flatMap(definition -> Nodes.findAll(definition, Declaration.Unsupported.class).stream())
        .forEach(part -> calls.addAll(listUnparsedCalls(part)));
    return calls;
  }

  /** Omits calls of overloaded names, which only the driver can resolve. */
  private List<Call> listUnparsedCalls(Declaration.Unsupported part) {
    List<Token> tokens = Lexer.tokenize(part.text());
    Set<String> calledNames = new HashSet<>();
    for (int i = 1; i < tokens.size(); i++) {
      if (tokens.get(i).is("(")) {
        calledNames.add(tokens.get(i - 1).text());
      }
    }
    return part.callees().stream()
        .filter(callee -> calledNames.contains(callee.name()))
        .filter(callee -> overloadCounts.getOrDefault(callee.name(), 0) == 1)
        .map(callee -> new Call(callee, part.location(), false))
        .toList();
  }
}
