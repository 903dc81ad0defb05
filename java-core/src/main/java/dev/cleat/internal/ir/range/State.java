package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.Predicate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The mutable state of the analysis at one point of a function. */
final class State {
  /** A branch that every path to a point has taken, and those before it in the same iteration. */
  static final class Guard {
    final Expression condition;
    private final Predicate predicate;
    private final @Nullable Guard previous;
    private final int depth;

    private Guard(Expression condition, Predicate predicate, @Nullable Guard previous) {
      this.condition = condition;
      this.predicate = predicate;
      this.previous = previous;
      depth = previous == null ? 1 : previous.depth + 1;
    }
  }

  /** The number of guards that form a condition. Ignoring the later ones is sound. */
  private static final int MAX_GUARD_COUNT = 8;

  private final Analysis analysis;

  /** The values of the temporaries, which all states of one interpretation share. */
  private final Map<Variable, Value> temporaries;

  private final Map<Variable, Value> variables = new LinkedHashMap<>();

  /** For each store, the check that the work-item has executed it. */
  Map<AccessCollector.DenseStore, IntervalNode> completedStores = Map.of();

  Constraints path;
  @Nullable Guard lastGuard;

  State(Analysis analysis, Constraints path) {
    this(analysis, new HashMap<>(), path);
  }

  private State(Analysis analysis, Map<Variable, Value> temporaries, Constraints path) {
    this.analysis = analysis;
    this.temporaries = temporaries;
    this.path = path;
  }

  State copy() {
    analysis.addWork(variables.size() / 4);
    var copy = new State(analysis, temporaries, path);
    copy.variables.putAll(variables);
    copy.completedStores = completedStores;
    copy.lastGuard = lastGuard;
    return copy;
  }

  /** Returns a copy on {@code branchPath}, where {@code predicate} holds for {@code condition}. */
  State enterBranch(Expression condition, Predicate predicate, Constraints branchPath) {
    State branch = copy();
    branch.path = branchPath;
    branch.lastGuard = new Guard(condition, predicate, lastGuard);
    return branch;
  }

  Value read(Variable variable) {
    Value value = find(variable);
    if (value == null) {
      value = analysis.values.createUnknown(variable.type());
    }
    return value;
  }

  /** Returns the value of {@code variable}, or null if it may be unassigned. */
  @Nullable Value find(Variable variable) {
    return (analysis.uses.isTemporary(variable) ? temporaries : variables).get(variable);
  }

  void assign(Variable variable, Value value) {
    if (!variable.type().isFloatingPoint()) {
      (analysis.uses.isTemporary(variable) ? temporaries : variables).put(variable, value);
    }
  }

  void assignUnknown(Variable variable) {
    assign(variable, analysis.values.createUnknown(variable.type()));
  }

  /** Returns the merged state. Neither state may be used afterwards. */
  State join(State other) {
    return join(Predicate.UNKNOWN, other);
  }

  /** Like {@link #join(State)}, where {@code condition} is true here and false in the other. */
  State join(Predicate condition, State other) {
    if (other.path.isUnreachable()) {
      return this;
    }
    if (path.isUnreachable()) {
      return other;
    }
    analysis.addWork(variables.size() / 4);
    variables.keySet().retainAll(other.variables.keySet());
    Guard commonGuard = findCommonGuard(lastGuard, other.lastGuard);
    var branch = new Values.Branch(path, () -> combineGuards(commonGuard));
    var otherBranch = new Values.Branch(other.path, () -> other.combineGuards(commonGuard));
    variables.replaceAll((variable, value) ->
        analysis.values.join(condition, value, branch, other.read(variable), otherBranch));
    joinStores(other);
    lastGuard = commonGuard;
    path = path.join(other.path);
    return this;
  }

  /** Returns the guards after {@code start}, in the order of their execution. */
  List<Guard> listGuards(@Nullable Guard start) {
    var guards = new ArrayList<Guard>();
    for (Guard guard = lastGuard; guard != null && guard != start; guard = guard.previous) {
      guards.add(guard);
    }
    analysis.addWork(guards.size() / 4);
    return guards.reversed().subList(0, Math.min(guards.size(), MAX_GUARD_COUNT));
  }

  /** Returns a condition that follows from the guards after {@code start}. */
  Predicate combineGuards(@Nullable Guard start) {
    return listGuards(start).stream()
        .map(guard -> guard.predicate)
        .reduce((first, second) -> {
          Predicate both = first.and(second);
          return both instanceof Predicate.Unknown ? first : both;
        })
        .orElse(Predicate.UNKNOWN);
  }

  private void joinStores(State other) {
    if (completedStores.equals(other.completedStores)) {
      return;
    }
    IntervalNode failed = analysis.graph.getFailedCheck();
    var joined = new LinkedHashMap<>(completedStores);
    joined.putAll(other.completedStores);
    joined.replaceAll((store, _) ->
        path.joinChecks(
            completedStores.getOrDefault(store, failed),
            other.path,
            other.completedStores.getOrDefault(store, failed)));
    completedStores = joined;
  }

  private static @Nullable Guard findCommonGuard(@Nullable Guard first, @Nullable Guard second) {
    Guard left = first;
    Guard right = second;
    while (left != null && right != null && left != right) {
      if (left.depth >= right.depth) {
        left = left.previous;
      } else {
        right = right.previous;
      }
    }
    return right == null ? null : left;
  }
}
