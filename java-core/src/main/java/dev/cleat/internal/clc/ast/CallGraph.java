package dev.cleat.internal.clc.ast;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The calls between the functions that a program defines. */
public final class CallGraph {
  private final TranslationUnit unit;
  private final Map<Symbol.Function, Declaration.Function> definitions = new HashMap<>();
  private final Map<Symbol.Function, List<Expression.Call>> calls = new HashMap<>();
  private final Map<Symbol.Function, List<Declaration.Unsupported>> unsupportedParts =
      new HashMap<>();

  public CallGraph(TranslationUnit unit) {
    this.unit = unit;
    for (Declaration.Function function : unit.getFunctions()) {
      List<Expression.Call> functionCalls = new ArrayList<>();
      List<Declaration.Unsupported> parts = new ArrayList<>();
      for (Node node : Nodes.listPreorder(function)) {
        if (node instanceof Expression.Call call) {
          functionCalls.add(call);
        } else if (node instanceof Declaration.Unsupported part) {
          parts.add(part);
        }
      }
      definitions.put(function.symbol(), function);
      calls.put(function.symbol(), List.copyOf(functionCalls));
      unsupportedParts.put(function.symbol(), parts);
    }
  }

  /** Finds the definition of a function. It is empty if the program has only a prototype. */
  public Optional<Declaration.Function> findDefinition(Symbol.Function function) {
    return Optional.ofNullable(definitions.get(function));
  }

  /** Returns the calls in the body of {@code caller}, in source order. */
  public List<Expression.Call> getCalls(Symbol.Function caller) {
    return calls.getOrDefault(caller, List.of());
  }

  /** Returns the functions that {@code caller} calls, or names in text that was not parsed. */
  public Set<Symbol.Function> getCallees(Symbol.Function caller) {
    Set<Symbol.Function> callees = new LinkedHashSet<>();
    getCalls(caller).forEach(call -> callees.add(call.function()));
    unsupportedParts
        .getOrDefault(caller, List.of())
        .forEach(part -> callees.addAll(part.callees()));
    return callees;
  }

  /**
   * Returns the definitions that {@code root} reaches, with its own last. Each precedes its
   * callers, unless they are recursive.
   */
  public List<Declaration.Function> findReachable(Symbol.Function root) {
    record Frame(Symbol.Function function, Iterator<Symbol.Function> callees) {}
    List<Declaration.Function> postorder = new ArrayList<>();
    Set<Symbol.Function> visited = new HashSet<>(Set.of(root));
    Deque<Frame> stack = new ArrayDeque<>(List.of(new Frame(root, getCallees(root).iterator())));
    while (!stack.isEmpty()) {
      Iterator<Symbol.Function> callees = stack.getFirst().callees();
      if (callees.hasNext()) {
        Symbol.Function callee = callees.next();
        if (visited.add(callee)) {
          stack.push(new Frame(callee, getCallees(callee).iterator()));
        }
      } else {
        findDefinition(stack.pop().function()).ifPresent(postorder::add);
      }
    }
    return postorder;
  }

  /** Finds text that cannot be analysed in the functions that {@code root} reaches. */
  public Optional<Declaration.Unsupported> findUnsupported(Symbol.Function root) {
    return findReachable(root).stream()
        .flatMap(function -> unsupportedParts.getOrDefault(function.symbol(), List.of()).stream())
        .findFirst();
  }

  /**
   * Returns the program without the kernels that {@code root} does not reach. Other unreachable
   * functions become prototypes, since a {@code sizeof} may name them. Rejected declarations are
   * removed too, unless {@code root} may need them, in which case nothing is.
   */
  public TranslationUnit removeUnreachable(Symbol.Function root) {
    if (findUnsupported(root).isPresent()
        && unit.declarations().stream().anyMatch(Declaration.Unsupported.class::isInstance)) {
      return unit;
    }
    Set<Symbol.Function> reachable = new HashSet<>();
    findReachable(root).forEach(function -> reachable.add(function.symbol()));
    List<Declaration> declarations = new ArrayList<>();
    for (Declaration declaration : unit.declarations()) {
      if (!(declaration instanceof Declaration.Function function)
          || function.body() == null
          || reachable.contains(function.symbol())) {
        declarations.add(declaration);
      } else if (!function.isKernel()) {
        declarations.add(function.withBody(null));
      }
    }
    declarations.removeIf(Declaration.Unsupported.class::isInstance);
    return unit.withDeclarations(declarations);
  }
}
