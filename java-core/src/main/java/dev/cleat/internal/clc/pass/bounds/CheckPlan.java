package dev.cleat.internal.clc.pass.bounds;

import dev.cleat.internal.clc.analysis.CheckSite;
import dev.cleat.internal.clc.analysis.CheckSites;
import dev.cleat.internal.clc.analysis.Lvalues;
import dev.cleat.internal.clc.analysis.MemoryObject;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Node;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Types;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * What a set of checks requires of the rest of a program: which pointers carry bounds, which
 * objects are looked up by address, and which functions receive the work-item's check state.
 */
final class CheckPlan {
  /** A loop whose counter is less than a literal of at most this value counts as short. */
  private static final int MAX_SHORT_LOOP_LIMIT = 256;

  private final CheckSites sites;
  private final BitSet checkedSites;

  /** The pointers that are assigned to each variable, or returned by each function. */
  private final Map<Symbol, List<Expression>> sources = new HashMap<>();

  private final Set<Symbol> modifiedVariables = new HashSet<>();
  private final Set<Symbol> boundedSymbols = new HashSet<>();
  private final Set<AddressSpace> lookupSpaces = EnumSet.noneOf(AddressSpace.class);
  private final Set<Symbol.Function> functionsWithState = new HashSet<>();

  private final IdentityHashMap<Node, Boolean> longLoopResults = new IdentityHashMap<>();

  CheckPlan(CheckSites sites, BitSet checkedSites) {
    this.sites = sites;
    this.checkedSites = checkedSites;
    sites.getFunctions().forEach(this::collectSources);
    Deque<Expression> pending = new ArrayDeque<>();
    for (CheckSite site : sites.getSites()) {
      if (checkedSites.get(site.index()) && site instanceof CheckSite.PointerAccess access) {
        pending.add(access.pointer());
      }
    }
    while (!pending.isEmpty()) {
      pending.addAll(requireBounds(pending.remove()));
    }
    for (Declaration.Function function : sites.getFunctions()) {
      if (hasShadow(function.symbol())
          || Nodes.listPreorder(function).stream().anyMatch(this::usesState)) {
        functionsWithState.add(function.symbol());
      }
    }
    if (hasLookups()) {
      functionsWithState.add(sites.getKernel().symbol());
    }
  }

  CheckSites getSites() {
    return sites;
  }

  /** Returns the checked sites of {@code node} that have the class {@code kind}. */
  <T extends CheckSite> List<T> getChecks(Node node, Class<T> kind) {
    List<T> checks = new ArrayList<>(0);
    for (CheckSite site : sites.getSitesAt(node)) {
      if (checkedSites.get(site.index()) && kind.isInstance(site)) {
        checks.add(kind.cast(site));
      }
    }
    return checks;
  }

  /** Finds the argument at whose start a kernel parameter always points. */
  Optional<MemoryObject> findFixedArgument(Symbol variable) {
    return modifiedVariables.contains(variable) || sites.isAddressTaken(variable)
        ? Optional.empty()
        : sites.findArgument(variable);
  }

  /**
   * Returns whether a variable has a shadow variable for its bounds, or a function returns them.
   */
  boolean hasShadow(Symbol symbol) {
    return boundedSymbols.contains(symbol) && findFixedArgument(symbol).isEmpty();
  }

  /** Returns the indices of the parameters whose bounds the callers of {@code function} pass. */
  List<Integer> getBoundedParameters(Symbol.Function function) {
    List<Declaration.Variable> parameters = getParameters(function);
    return IntStream.range(0, parameters.size())
        .filter(index -> hasShadow(parameters.get(index).symbol()))
        .boxed()
        .toList();
  }

  /** Returns the parameters of a function's definition, or none if it has no definition. */
  List<Declaration.Variable> getParameters(Symbol.Function function) {
    return sites
        .getCallGraph()
        .findDefinition(function)
        .map(Declaration.Function::parameters)
        .orElse(List.of());
  }

  /** Returns whether a checked access may refer to the argument of a kernel parameter. */
  boolean mayAccess(Symbol parameter) {
    return sites
        .findArgument(parameter)
        .filter(argument -> boundedSymbols.contains(parameter) || needsRegistration(argument))
        .isPresent();
  }

  boolean hasState(Symbol.Function function) {
    return functionsWithState.contains(function);
  }

  /** Returns whether a checked access may use a pointer that has no bounds. */
  boolean hasLookups() {
    return !lookupSpaces.isEmpty() && !sites.getObjects().isEmpty();
  }

  /** Returns whether a pointer that has no bounds may point into {@code object}. */
  boolean needsRegistration(MemoryObject object) {
    return lookupSpaces.contains(AddressSpace.DEFAULT)
        || lookupSpaces.contains(AddressSpace.GENERIC)
        || lookupSpaces.contains(SupportCode.getAddressSpace(object));
  }

  /** Returns whether {@code node} may run a loop that is neither short nor checked. */
  boolean runsLongLoop(Node node) {
    Boolean known = longLoopResults.putIfAbsent(node, false);
    if (known != null) {
      return known;
    }
    boolean result =
        (node instanceof Statement.Loop loop
                && getChecks(loop, CheckSite.Loop.class).isEmpty()
                && !isShort(loop))
            || (node instanceof Expression.Call call
                && sites
                    .getCallGraph()
                    .findDefinition(call.function())
                    .filter(this::runsLongLoop)
                    .isPresent());
    for (Node child : Nodes.getChildren(node)) {
      result = result || runsLongLoop(child);
    }
    longLoopResults.put(node, result);
    return result;
  }

  private static boolean isShort(Statement.Loop loop) {
    return loop.condition()
            instanceof Expression.Binary(_, _, var operator, _, Expression.IntegerLiteral limit)
        && (operator == BinaryOperator.LESS || operator == BinaryOperator.LESS_OR_EQUAL)
        && limit.value() <= MAX_SHORT_LOOP_LIMIT;
  }

  private void collectSources(Declaration.Function function) {
    for (Node node : Nodes.listPreorder(function)) {
      switch (node) {
        case Declaration.Variable(_, _, var symbol, var initializer) when initializer != null ->
            addSource(symbol, PointerTracker.removeBraces(initializer));
        case Statement.Return(_, var value) when value != null ->
            addSource(function.symbol(), value);
        case Expression.Call call -> {
          List<Declaration.Variable> parameters = getParameters(call.function());
          for (int i = 0; i < Math.min(parameters.size(), call.arguments().size()); i++) {
            addSource(parameters.get(i).symbol(), call.arguments().get(i));
          }
        }
        case Expression expression
            when Lvalues.findTarget(expression) instanceof Expression.Identifier target -> {
          modifiedVariables.add(target.symbol());
          if (expression instanceof Expression.Assignment assignment
              && assignment.operator() == null) {
            addSource(target.symbol(), assignment.value());
          }
        }
        default -> {}
      }
    }
  }

  private void addSource(Symbol symbol, Expression value) {
    sources.computeIfAbsent(symbol, _ -> new ArrayList<>()).add(value);
  }

  /** Notes that {@code pointer} needs bounds, and returns the pointers from which it gets them. */
  private List<Expression> requireBounds(Expression pointer) {
    return switch (PointerOrigin.classify(pointer, sites)) {
      case PointerOrigin.Null _ -> List.of();
      case PointerOrigin.Variable(var symbol) -> requireShadow(symbol);
      case PointerOrigin.Update(var symbol) -> requireShadow(symbol);
      case PointerOrigin.Result(var call) -> requireShadow(call.function());
      case PointerOrigin.Sum sum -> List.of(sum.pointer());
      case PointerOrigin.Comma comma -> List.of(comma.pointer());
      case PointerOrigin.Conversion(var cast) -> List.of(cast.operand());
      case PointerOrigin.Choice choice -> List.of(choice.whenTrue(), choice.whenFalse());
      case PointerOrigin.Address(var lvalue) -> listBasePointer(lvalue);
      case PointerOrigin.Unknown _, PointerOrigin.ArgumentField _ -> {
        lookupSpaces.add(Types.getPointee(pointer.type()).addressSpace());
        yield List.of();
      }
    };
  }

  private List<Expression> requireShadow(Symbol symbol) {
    return boundedSymbols.add(symbol) ? sources.getOrDefault(symbol, List.of()) : List.of();
  }

  private static List<Expression> listBasePointer(Expression lvalue) {
    Expression owner = lvalue;
    while (owner instanceof Expression.Member member) {
      owner = member.base();
    }
    Expression pointer = Lvalues.findPointer(owner);
    return pointer == null ? List.of() : List.of(pointer);
  }

  private boolean usesState(Node node) {
    if (node instanceof Expression.Call call && hasState(call.function())) {
      return true;
    }
    if (node instanceof Expression.Member member
        && hasLookups()
        && PointerOrigin.classify(member, sites) instanceof PointerOrigin.ArgumentField) {
      return true;
    }
    if (node instanceof Expression expression
        && sites.findAddressedObject(expression).filter(this::needsRegistration).isPresent()) {
      return true;
    }
    return getChecks(node, CheckSite.class).stream()
        .anyMatch(site -> !(site instanceof CheckSite.Division));
  }
}
