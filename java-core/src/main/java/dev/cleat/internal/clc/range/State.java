package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.Predicate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The mutable state of one function call at one point: its variables, and its path's constraints.
 */
final class State {
  private final Analysis analysis;

  /** The tracked variables that are in scope. */
  Map<Symbol.Variable, Value> variables = new LinkedHashMap<>();

  Constraints path;

  State(Analysis analysis, Constraints path) {
    this.analysis = analysis;
    this.path = path;
  }

  State copy() {
    analysis.addWork(variables.size() / 4);
    var copy = new State(analysis, path);
    copy.variables.putAll(variables);
    return copy;
  }

  /** Replaces this state by {@code other}, which must not be used afterwards. */
  void replaceBy(State other) {
    variables = other.variables;
    path = other.path;
  }

  /** Converts a value to the type of a variable and stores it. Returns the converted value. */
  Value assign(Symbol.Variable variable, Value value) {
    Value stored = analysis.conversions.convertToStore(value, variable.type().type(), path);
    if (analysis.memory.isTracked(variable)) {
      variables.put(variable, stored);
    }
    return stored;
  }

  /** Returns the value of a target, or null if its variable is not tracked or not in scope. */
  @Nullable Value read(Target target) {
    Value value = variables.get(target.variable());
    return target.lane() != Target.WHOLE && value instanceof Value.Vector(var lanes)
        ? new Value.Scalar(lanes.get(target.lane()))
        : value;
  }

  /** Converts a value to the type of a target and stores it. */
  void write(Target target, Value value) {
    if (target.lane() == Target.WHOLE) {
      assign(target.variable(), value);
    } else if (variables.get(target.variable()) instanceof Value.Vector(var lanes)) {
      var result = new ArrayList<>(lanes);
      CType.Scalar type = Conversions.getLaneType(target.getType());
      result.set(target.lane(), analysis.conversions.toInteger(value, type, path));
      variables.put(target.variable(), new Value.Vector(result));
    }
  }

  /** Merges {@code other}, which must not be used afterwards, into this state. */
  void join(State other) {
    joinVariables(Predicate.UNKNOWN, other);
    path = path.join(other.path);
  }

  /** Interprets both arms of a branch, and merges their states. */
  void branch(Predicate condition, Runnable whenTrue, Runnable whenFalse) {
    branch(condition, CType.Scalar.VOID, toSupplier(whenTrue), toSupplier(whenFalse));
  }

  /**
   * Interprets both arms of a branch, and merges their states. Returns the merged value of {@code
   * type} that the arms yield.
   */
  Value branch(
      Predicate condition, CType type, Supplier<Value> whenTrue, Supplier<Value> whenFalse) {
    Constraints entry = path;
    Predicate.Outcomes outcomes = condition.split(entry);
    State falseState = copy();
    falseState.path = outcomes.whenFalse();
    path = outcomes.whenTrue();
    Value first = analysis.conversions.convert(whenTrue.get(), type, path);
    var trueState = new State(analysis, path);
    trueState.replaceBy(this);
    replaceBy(falseState);
    Value second = analysis.conversions.convert(whenFalse.get(), type, path);

    boolean bothComplete = trueState.path == outcomes.whenTrue() && path == outcomes.whenFalse();
    Value result = analysis.conversions.join(type, condition, first, trueState.path, second, path);
    joinVariables(condition.negate(), trueState);
    path = bothComplete ? entry : path.join(trueState.path);
    return result;
  }

  private static Supplier<Value> toSupplier(Runnable arm) {
    return () -> {
      arm.run();
      return Value.UNKNOWN;
    };
  }

  private void joinVariables(Predicate condition, State other) {
    if (other.path.isUnreachable()) {
      return;
    }
    if (path.isUnreachable()) {
      variables = other.variables;
      return;
    }
    analysis.addWork(variables.size() / 4);
    variables.keySet().retainAll(other.variables.keySet());
    for (var entry : variables.entrySet()) {
      Value second = other.variables.getOrDefault(entry.getKey(), Value.UNKNOWN);
      CType type = entry.getKey().type().type();
      entry.setValue(
          analysis.conversions.join(type, condition, entry.getValue(), path, second, other.path));
    }
  }
}
