package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.clc.range.LoopUpdates.Frequency;
import dev.cleat.internal.clc.range.LoopUpdates.Update;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.Induction;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.IntervalOperation;
import dev.cleat.internal.range.LoopModel;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.Predicate;
import dev.cleat.internal.range.SymbolicInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns the state before a loop into one that holds at the start of every iteration. An induction
 * variable gets its recurrence, and any other variable that the loop assigns becomes unknown.
 */
final class LoopHead {
  private static final int MAX_UPDATE_COUNT = 16;

  /** A larger count may be reduced modulo the width of an {@code int}. */
  private static final int MAX_SHIFT_COUNT = 30;

  /**
   * An induction variable.
   *
   * @param initial its value before the loop
   * @param updatesBeforeCondition how many of its updates run before the loop's condition
   */
  private record Variable(Value initial, Induction induction, int updatesBeforeCondition) {}

  private final Analysis analysis;
  private final IntervalGraph graph;
  private final State state;
  private final ExpressionInterpreter expressions;
  private final LoopModel model;
  private final Constraints entryPath;
  private final List<Induction> controlling = new ArrayList<>();
  private final Map<Target, Variable> variables = new LinkedHashMap<>();

  /** Changes {@code state} to the state at the head of {@code loop}. */
  LoopHead(Analysis analysis, State state, ExpressionInterpreter expressions, Statement.Loop loop) {
    this.analysis = analysis;
    this.state = state;
    this.expressions = expressions;
    graph = analysis.graph;
    var updates = new LoopUpdates(loop);
    analysis.addWork(updates.nodeCount);
    entryPath = state.path;
    var initialValues = new LinkedHashMap<Target, Value>();
    for (Target target : updates.updatesByTarget.keySet()) {
      Value initial = state.read(target);
      var whole = new Target(target.variable(), Target.WHOLE);
      if (initial != null
          && (target.equals(whole) || !updates.updatesByTarget.containsKey(whole))) {
        initialValues.put(target, initial);
      }
    }
    model = new LoopModel(graph, analysis.atoms, analysis.arithmetic, entryPath);
    for (Target target : initialValues.keySet()) {
      state.write(target, Value.UNKNOWN);
    }
    for (var initial : initialValues.entrySet()) {
      Target target = initial.getKey();
      addVariable(
          target, initial.getValue(), updates.updatesByTarget.getOrDefault(target, List.of()));
      Variable variable = variables.get(target);
      if (variable != null && updates.conditionSymbols.contains(target.variable())) {
        controlling.add(variable.induction);
      }
    }
    model.solve(controlling, path -> evaluateCondition(loop.condition(), path));

    state.path = updates.hasEarlyExit ? model.getHeadPath().markApproximate() : model.getHeadPath();
    for (var entry : variables.entrySet()) {
      Induction induction = entry.getValue().induction;
      setValue(
          entry.getKey(),
          entry.getValue(),
          induction.getHeadValue(),
          model.checkValidity(induction));
    }
  }

  /**
   * Runs {@code interpretation} of an iteration, and visits the loop's site. The loop is bounded if
   * its own iterations are, and also their product with those of the loops inside it.
   */
  void visitIteration(Statement.Loop loop, Runnable interpretation) {
    IntervalNode siblingCounts = analysis.longestNestCounts;
    analysis.longestNestCounts = null;
    interpretation.run();
    IntervalNode innerCounts = analysis.longestNestCounts;
    IntervalNode once = graph.getConstant(new Interval(1, 1));
    IntervalNode nestCounts =
        model.countNestIterations(controlling, innerCounts == null ? once : innerCounts);
    IntervalNode isBounded = model.checkBounded(controlling);
    if (innerCounts != null) {
      isBounded = graph.requireBoth(isBounded, model.checkNestBounded(nestCounts));
    }
    analysis.siteProver.visitLoop(loop, isBounded, entryPath);
    analysis.longestNestCounts =
        analysis.siteProver.isInTrial()
            ? siblingCounts
            : graph.apply(
                IntervalOperation.HULL,
                siblingCounts == null ? once : siblingCounts,
                entryPath.restrict(nestCounts));
  }

  /** Returns the constraints where the loop's {@code condition} is true. */
  Constraints assumeContinuing(Predicate condition, Constraints path) {
    return model.assumeContinuing(condition, path);
  }

  /** Returns whether an induction variable is in scope in {@code other}. */
  boolean hasInductionIn(State other) {
    return variables.keySet().stream().anyMatch(target -> other.read(target) != null);
  }

  private void addVariable(Target target, Value initial, List<Update> updates) {
    CType type = target.getType();
    int updatesBeforeCondition = 0;
    for (Update update : updates) {
      // A trial does not count the iterations of inner loops, which would take further trials.
      boolean repeats = update.frequency() == Frequency.REPEATEDLY;
      if (update.operator() == null
          || (repeats && (!isAdditive(update) || analysis.siteProver.isInTrial()))) {
        return;
      }
      updatesBeforeCondition += update.precedesCondition() ? 1 : 0;
    }
    Induction induction = null;
    if (updates.size() <= MAX_UPDATE_COUNT && initial instanceof Value.Pointer pointer) {
      Polynomial elementSize = Operators.getElementSize(type);
      induction = createLinear(pointer.offset(), pointer.validity(), null, elementSize, updates);
    } else if (updates.size() <= MAX_UPDATE_COUNT
        && initial instanceof Value.Scalar
        && type != CType.Scalar.BOOL) {
      SymbolicInteger start = analysis.conversions.toIndex(initial, state.path);
      Interval limits = start.type().getRange();
      induction =
          updates.size() == 1 && !isAdditive(updates.getFirst())
              ? createGeometric(start, updates.getFirst())
              : createLinear(start.polynomial(), start.validity(), limits, Polynomial.ONE, updates);
    }
    if (induction != null && !induction.values().getLast().isUnknown()) {
      variables.put(target, new Variable(initial, induction, updatesBeforeCondition));
    }
  }

  private @Nullable Induction createLinear(
      Polynomial initial,
      IntervalNode initialValidity,
      @Nullable Interval limits,
      Polynomial unit,
      List<Update> updates) {
    IntervalNode validity = initialValidity;
    var steps = new ArrayList<LoopModel.Step>();
    for (Update update : updates) {
      SymbolicInteger operand = isAdditive(update) ? evaluateOperand(update) : null;
      if (operand == null || !model.isInvariant(operand.polynomial())) {
        return null;
      }
      Polynomial amount = operand.polynomial().multiply(unit);
      steps.add(
          new LoopModel.Step(
              update.operator() == BinaryOperator.ADD ? amount : amount.multiply(-1),
              update.frequency() == Frequency.ONCE ? null : getRunCounts(update)));
      validity = graph.requireBoth(validity, operand.validity());
    }
    return new Induction(
        initial, model.createLinearValues(initial, steps), limits, validity, false);
  }

  /** Returns how often an update can run in one iteration. */
  private IntervalNode getRunCounts(Update update) {
    IntervalNode counts = graph.getConstant(new Interval(0, 1));
    for (Statement.Loop loop : update.innerLoops()) {
      IntervalNode iterationCounts =
          callAsTrial(() -> {
            ControlFlow.listInitializers(loop).forEach(expressions::interpretStatement);
            return new LoopHead(analysis, state, expressions, loop).model.getIterationCounts();
          });
      counts = graph.apply(IntervalOperation.MULTIPLY, counts, iterationCounts);
    }
    return counts;
  }

  private @Nullable Induction createGeometric(SymbolicInteger initial, Update update) {
    SymbolicInteger operand = evaluateOperand(update);
    BinaryOperator operator = update.operator();
    if (operand == null || !operand.isConstant() || operator == null) {
      return null;
    }
    long constant = operand.polynomial().getConstantTerm();
    if (operator.isShift() ? constant < 1 || constant > MAX_SHIFT_COUNT : constant < 2) {
      return null;
    }
    boolean conditional = update.frequency() != Frequency.ONCE;
    return switch (operator) {
      case MULTIPLY -> model.createGrowing(initial, constant, conditional);
      case SHIFT_LEFT -> model.createGrowing(initial, 1L << constant, conditional);
      case SHIFT_RIGHT -> model.createShrinking(initial, conditional);
      case DIVIDE -> {
        // An unsigned divisor may convert a negative dividend to a large one.
        IntervalNode keepsSign =
            operand.type().signed()
                ? graph.getPassedCheck()
                : state.path.checkNonNegative(initial.polynomial());
        yield model.createShrinking(analysis.arithmetic.require(initial, keepsSign), conditional);
      }
      default -> null;
    };
  }

  private static boolean isAdditive(Update update) {
    return update.operator() == BinaryOperator.ADD || update.operator() == BinaryOperator.SUBTRACT;
  }

  /** Returns the operand of an update, or null if it is not an integer. */
  private @Nullable SymbolicInteger evaluateOperand(Update update) {
    Expression operand = update.operand();
    if (operand != null && !Types.isInteger(operand.type())) {
      return null;
    }
    Value value =
        operand == null
            ? analysis.conversions.createConstant(CType.Scalar.INT, 1)
            : callAsTrial(() -> expressions.evaluate(operand));
    return analysis.conversions.toIndex(value, state.path);
  }

  private Predicate evaluateCondition(@Nullable Expression condition, Constraints path) {
    if (condition == null) {
      return Predicate.UNKNOWN;
    }
    return callAsTrial(() -> {
      state.path = path;
      variables.forEach(this::setValueInCondition);
      return expressions.evaluateCondition(condition);
    });
  }

  private void setValueInCondition(Target target, Variable variable) {
    List<Polynomial> values = variable.induction.values();
    Interval limits = variable.induction.limits();
    IntervalNode validity = graph.getPassedCheck();
    for (int i = 1; limits != null && i <= variable.updatesBeforeCondition; i++) {
      validity =
          graph.requireBoth(
              validity, analysis.arithmetic.checkNoOverflow(values.get(i), limits, state.path));
    }
    setValue(target, variable, values.get(variable.updatesBeforeCondition), validity);
  }

  private void setValue(Target target, Variable variable, Polynomial value, IntervalNode validity) {
    if (variable.initial instanceof Value.Pointer pointer) {
      state.write(target, pointer.withOffset(value, validity));
    } else if (variable.initial instanceof Value.Scalar(var integer)
        && !validity.isConstant(Interval.UNBOUNDED)) {
      state.write(
          target,
          new Value.Scalar(analysis.arithmetic.create(integer.type(), value, true, validity)));
    }
  }

  /** Runs {@code task} without visiting sites, and then restores the state. */
  private <T> T callAsTrial(Supplier<T> task) {
    State saved = state.copy();
    T result = analysis.siteProver.callAsTrial(task);
    state.replaceBy(saved);
    return result;
  }
}
