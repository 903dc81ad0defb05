package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.Induction;
import dev.cleat.internal.range.IntegerArithmetic;
import dev.cleat.internal.range.IntegerType;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.IntervalOperation;
import dev.cleat.internal.range.LoopModel;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.Predicate;
import dev.cleat.internal.range.SymbolicInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns the state before a loop into one that holds at the start of every iteration.
 *
 * <p>A trial interprets one iteration from arbitrary values of the variables that the loop assigns.
 * A variable whose next value is a fixed function of its current one gets that recurrence, and any
 * other becomes unknown. The branches that lead to the next iteration are the loop's condition.
 */
final class LoopHead {
  private static final int MAX_DIVISION_COUNT = 8;

  /** A larger count may be reduced modulo the width of a byte. */
  private static final int MAX_SHIFT_COUNT = 7;

  /**
   * The recurrence of a variable.
   *
   * @param isLinear whether its head value has the variable's low bits even after an overflow
   */
  private record Recurrence(Induction induction, IntegerType type, boolean isLinear) {}

  private final Analysis analysis;
  private final IntervalGraph graph;
  private final IntegerArithmetic arithmetic;
  private final Statement.Loop loop;
  private final State state;
  private final LoopModel model;
  private final Map<Variable, Recurrence> recurrences = new LinkedHashMap<>();

  /** The variables on which the condition depends. */
  private final Set<Variable> controllingVariables = new HashSet<>();

  private final List<Induction> controlling = new ArrayList<>();
  private final Constraints entryPath;
  private boolean dependsOnData;

  /** {@code state} is the state before {@code loop}, which {@link #enterLoop} modifies. */
  LoopHead(Analysis analysis, Statement.Loop loop, State state) {
    this.analysis = analysis;
    this.loop = loop;
    this.state = state;
    graph = analysis.graph;
    arithmetic = analysis.arithmetic;
    entryPath = state.path;
    model = new LoopModel(graph, analysis.atoms, arithmetic, entryPath);
  }

  /** Changes the state to that at the head of the loop. */
  void enterLoop() {
    var initialValues = new LinkedHashMap<Variable, SymbolicInteger>();
    for (Variable variable : analysis.uses.getEffects(loop).assignedVariables()) {
      if (state.find(variable) instanceof Value.Integral(var initial)) {
        initialValues.put(variable, arithmetic.makeExact(initial, state.path));
      }
      state.assignUnknown(variable);
    }
    State next = runTrial(state.copy());
    initialValues.forEach((variable, initial) -> addRecurrence(variable, initial, next));
    findControllingInductions(next);
    model.solve(controlling, this::evaluateCondition);
    state.path = dependsOnData ? model.getHeadPath().markApproximate() : model.getHeadPath();
    recurrences.forEach((variable, recurrence) ->
        assignHeadValue(state, variable, recurrence, model.checkValidity(recurrence.induction)));
  }

  /**
   * States when the loop is bounded, and returns the iterations of the nest that it heads.
   *
   * @param innerCounts the iterations of the longest nest in its body, or null if there is none
   */
  IntervalNode leaveLoop(@Nullable IntervalNode innerCounts) {
    IntervalNode nestCounts =
        model.countNestIterations(
            controlling, innerCounts == null ? graph.getConstant(Interval.of(1)) : innerCounts);
    IntervalNode isBounded = model.checkBounded(controlling);
    if (innerCounts != null) {
      isBounded = graph.requireBoth(isBounded, model.checkNestBounded(nestCounts));
    }
    analysis.goals.addLoop(loop, isBounded, entryPath);
    return graph.apply(IntervalOperation.HULL, nestCounts, Interval.of(1));
  }

  private State runTrial(State head) {
    head.lastGuard = null;
    return new StatementInterpreter(analysis, head, true).interpretIteration(loop);
  }

  private void addRecurrence(Variable variable, SymbolicInteger initial, State nextState) {
    if (!(state.read(variable) instanceof Value.Integral(var current)
        && nextState.read(variable) instanceof Value.Integral(var next))) {
      return;
    }
    Polynomial step = next.polynomial().subtract(current.polynomial());
    Induction induction;
    boolean isLinear = model.isInvariant(step);
    if (isLinear) {
      induction =
          new Induction(
              initial.polynomial(),
              model.createLinearValues(
                  initial.polynomial(), List.of(new LoopModel.Step(step, null))),
              initial.type().getRange(),
              graph.requireBoth(initial.validity(), next.validity()),
              false);
    } else {
      induction = findGeometricInduction(initial, current, next);
    }
    if (induction != null && !induction.values().getLast().isUnknown()) {
      recurrences.put(variable, new Recurrence(induction, initial.type(), isLinear));
    }
  }

  private @Nullable Induction findGeometricInduction(
      SymbolicInteger initial, SymbolicInteger current, SymbolicInteger next) {
    SymbolicInteger start = arithmetic.require(initial, next.validity());
    Polynomial factor = next.polynomial().getCoefficient(current.polynomial());
    if (factor.isConstant()
        && factor.getConstantTerm() >= 2
        && next.polynomial().equals(current.polynomial().multiply(factor))) {
      return model.createGrowing(start, factor.getConstantTerm(), false);
    }
    for (Binary division : findDivisions(current.type())) {
      Constant divisor = (Constant) division.right();
      SymbolicInteger quotient =
          analysis.integers.apply(
              division.operator(),
              current,
              arithmetic.createConstant(Integers.toIntegerType(divisor.type()), divisor.bits()),
              state.path);
      if (quotient.polynomial().equals(next.polynomial())) {
        // A logical shift turns a negative value into a large one.
        IntervalNode keepsSign =
            division.operator() == BinaryOperator.SHIFT_RIGHT_UNSIGNED
                ? analysis.integers.checkAtLeast(initial, 0, state.path)
                : graph.getPassedCheck();
        return model.createShrinking(arithmetic.require(start, keepsSign), false);
      }
    }
    return null;
  }

  /** Returns the loop's operations that divide a value of {@code type} by two or more. */
  private List<Binary> findDivisions(IntegerType type) {
    var divisions = new ArrayList<Binary>();
    Trees.forEachExpression(
        loop.body(),
        expression -> {
          analysis.addWork(1);
          if (divisions.size() < MAX_DIVISION_COUNT
              && expression instanceof Binary binary
              && binary.type().isInteger()
              && Integers.toIntegerType(binary.type()).equals(type)
              && isDivisionByConstant(binary)) {
            divisions.add(binary);
          }
        });
    return divisions;
  }

  private static boolean isDivisionByConstant(Binary binary) {
    return binary.right() instanceof Constant(_, long value)
        && switch (binary.operator()) {
          case DIVIDE -> value >= 2;
          case SHIFT_RIGHT, SHIFT_RIGHT_UNSIGNED -> value >= 1 && value <= MAX_SHIFT_COUNT;
          default -> false;
        };
  }

  private void findControllingInductions(State next) {
    List<Expression> conditions =
        next.listGuards(null).stream().map(guard -> guard.condition).toList();
    analysis.uses.visitSources(
        conditions,
        expression -> {
          analysis.addWork(1);
          if (expression instanceof Variable variable && recurrences.containsKey(variable)) {
            controllingVariables.add(variable);
          }
          return !expression.type().isFloatingPoint();
        });
    analysis.goals.addIndexExpressions(conditions);
    recurrences.forEach((variable, recurrence) -> {
      if (controllingVariables.contains(variable)) {
        controlling.add(recurrence.induction);
      }
    });
  }

  /** Returns what holds in each iteration after which the loop repeats. */
  private Predicate evaluateCondition(Constraints path) {
    State head = state.copy();
    head.path = path;
    recurrences.forEach((variable, recurrence) -> {
      boolean isAssumedValid = controllingVariables.contains(variable);
      assignHeadValue(
          head,
          variable,
          recurrence,
          isAssumedValid ? graph.getPassedCheck() : graph.getFailedCheck());
    });
    State next = runTrial(head);
    dependsOnData = !next.path.isTight(Polynomial.ZERO);
    return next.combineGuards(null);
  }

  /** {@code validity} is the check that the variable has not overflowed. */
  private void assignHeadValue(
      State target, Variable variable, Recurrence recurrence, IntervalNode validity) {
    Induction induction = recurrence.induction;
    boolean isExact = !validity.isConstant(Interval.UNBOUNDED);
    if (isExact || recurrence.isLinear) {
      SymbolicInteger value =
          arithmetic.create(
              recurrence.type,
              induction.getHeadValue(),
              isExact,
              isExact ? validity : induction.validity());
      target.assign(variable, new Value.Integral(value));
    }
  }
}
