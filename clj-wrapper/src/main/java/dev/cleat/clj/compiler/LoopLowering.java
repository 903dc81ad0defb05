package dev.cleat.clj.compiler;

import dev.cleat.clj.compiler.FormLowering.BranchLowering;
import dev.cleat.clj.semantics.Emitter;
import dev.cleat.clj.semantics.Shapes;
import dev.cleat.clj.semantics.Value;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.Statement;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * Lowers {@code loop} and {@code recur}. The types of the loop variables are a fixed point: the
 * body is lowered again, with wider shapes, until each {@code recur} passes values that fit them.
 */
final class LoopLowering {
  /**
   * One loop in the inlined function. It keeps its shapes from one pass over the enclosing loop to
   * the next, without which the time would be exponential in the depth of a loop nest.
   */
  private static final class LoopState {
    final IdentityHashMap<Form.Loop, List<LoopState>> nestedLoops = new IdentityHashMap<>();
    final IdentityHashMap<Form.Loop, Integer> visitCounts = new IdentityHashMap<>();
    List<Value> shapes = List.of();
    List<Value> requiredShapes = List.of();
    List<Variable> components = List.of();
    int label;

    /** Returns the state of the next visit of {@code loop} in the current pass. */
    LoopState visit(Form.Loop loop) {
      List<LoopState> states = nestedLoops.computeIfAbsent(loop, _ -> new ArrayList<>());
      int visitCount = visitCounts.merge(loop, 1, Integer::sum);
      if (states.size() < visitCount) {
        states.add(new LoopState());
      }
      return states.get(visitCount - 1);
    }
  }

  /** Variables that bound each other could advance their thresholds forever. */
  private static final int MAX_PASSES_WITH_LIMITS = 4;

  private final Emitter emitter;
  private final BranchLowering branches;
  private LoopState current = new LoopState();

  LoopLowering(Emitter emitter, BranchLowering branches) {
    this.emitter = emitter;
    this.branches = branches;
  }

  Branch lower(Form.Loop loop, Environment environment, boolean isValueUsed) {
    LoopState outer = current;
    current = outer.visit(loop);
    try {
      List<Value> initialValues = loop.names().stream().map(environment::getLocal).toList();
      current.shapes = getInitialShapes(initialValues);
      for (int pass = 0; ; pass++) {
        List<Statement> statements =
            emitter.builder.collect(() -> declareVariables(loop.names(), initialValues));
        List<Value> variables = getVariables();
        Branch body =
            branches.lower(loop.body(), environment.bindAll(loop.names(), variables), isValueUsed);
        if (!current.requiredShapes.equals(current.shapes)) {
          current.shapes = widen(variables, pass < MAX_PASSES_WITH_LIMITS);
        } else if (body.value() == null) {
          throw emitter.createError("it never ends.");
        } else {
          statements.addAll(LoopRotation.createLoop(current.label, body.statements()));
          return new Branch(statements, body.value());
        }
      }
    } finally {
      current = outer;
    }
  }

  /** Emits the jump to the next iteration of the innermost loop. */
  void emitRecur(List<Value> values) {
    current.requiredShapes = joinAll(current.requiredShapes, values);
    // If a value does not fit its variable, this pass is discarded.
    if (current.requiredShapes.equals(current.shapes)) {
      List<Expression> sources = new ArrayList<>();
      for (Expression source : getComponents(values)) {
        boolean isOverwritten = current.components.subList(0, sources.size()).contains(source);
        sources.add(isOverwritten ? emitter.builder.evaluate(source) : source);
      }
      for (int i = 0; i < sources.size(); i++) {
        if (!sources.get(i).equals(current.components.get(i))) {
          emitter.builder.assign(current.components.get(i), sources.get(i));
        }
      }
    }
    emitter.builder.emit(new Statement.Continue(current.label));
  }

  private List<Value> getInitialShapes(List<Value> initialValues) {
    try {
      return joinAll(initialValues, current.shapes.isEmpty() ? initialValues : current.shapes);
    } catch (IllegalArgumentException _) {
      // The previous pass bound other arrays or functions.
      return joinAll(initialValues, initialValues);
    }
  }

  /** Starts a pass, with new variables for the current shapes. */
  private void declareVariables(List<String> names, List<Value> initialValues) {
    current.visitCounts.clear();
    current.requiredShapes = current.shapes;
    current.label = emitter.builder.createLabel();
    current.components = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      for (Expression component :
          Shapes.getComponents(emitter, current.shapes.get(i), initialValues.get(i))) {
        current.components.add(emitter.builder.evaluate(component, names.get(i)));
      }
    }
  }

  private List<Value> getVariables() {
    Value shapes = new Value.Vector(current.shapes);
    List<Value> variables =
        ((Value.Vector) Shapes.assemble(emitter, shapes, current.components)).items();
    variables.forEach(variable -> Shapes.registerCounter(emitter, variable));
    return variables;
  }

  private List<Expression> getComponents(List<Value> values) {
    return Shapes.getComponents(
        emitter, new Value.Vector(current.shapes), new Value.Vector(values));
  }

  private List<Value> joinAll(List<Value> first, List<Value> second) {
    return ((Value.Vector) Shapes.join(emitter, new Value.Vector(first), new Value.Vector(second)))
        .items();
  }

  private List<Value> widen(List<Value> variables, boolean usesLimits) {
    Value required = new Value.Vector(current.requiredShapes);
    return ((Value.Vector) Shapes.widen(emitter, new Value.Vector(variables), required, usesLimits))
        .items();
  }
}
