package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Binary.Guarantee;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.pass.ProvenGoals;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.launch.SiteConditions;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Numbers what the analysis tries to prove about a function: that a check passes, that a loop is
 * bounded, or that an operation does not overflow. A goal's number is its site in the proof.
 */
final class Goals {
  /** A statement about one node of the function. */
  sealed interface Goal {
    record CheckPasses(int site) implements Goal {}

    record LoopIsBounded(int label) implements Goal {}

    record OperationFits(Binary operation, Guarantee guarantee) implements Goal {}
  }

  private final SiteConditions conditions;
  private final List<Goal> goals = new ArrayList<>();

  /** An expression can be shared by several statements, and its goals must then hold in all. */
  private final Map<Guarantee, IdentityHashMap<Binary, Integer>> indicesByGuarantee =
      new EnumMap<>(Guarantee.class);

  private final List<Expression> indexExpressions = new ArrayList<>();

  Goals(SiteConditions conditions) {
    this.conditions = conditions;
  }

  List<Goal> getGoals() {
    return goals;
  }

  void addCheck(Statement.Check check, IntervalNode proof, Constraints path) {
    int index = addGoal(new Goal.CheckPasses(check.site()));
    if (check.condition() instanceof Expression.Constant) {
      // A throw is proven away in the launches that cannot reach it.
      conditions.addCheck(index, proof, path);
    } else {
      addCondition(index, proof, path);
    }
  }

  void addLoop(Statement.Loop loop, IntervalNode isBounded, Constraints path) {
    addCondition(addGoal(new Goal.LoopIsBounded(loop.label())), isBounded, path);
  }

  void addGuarantee(Binary operation, Guarantee guarantee, IntervalNode proof, Constraints path) {
    int index =
        indicesByGuarantee
            .computeIfAbsent(guarantee, _ -> new IdentityHashMap<>())
            .computeIfAbsent(operation, _ -> addGoal(new Goal.OperationFits(operation, guarantee)));
    addCondition(index, proof, path);
    if (operation.operator().isDivision()) {
      indexExpressions.add(operation);
    }
  }

  /** Notes expressions that compute an index or control a loop. */
  void addIndexExpressions(List<Expression> expressions) {
    indexExpressions.addAll(expressions);
  }

  /**
   * Gives up on the guarantees that depend on the launch, except in divisions, indices and loop
   * conditions. They gain little elsewhere, and a new argument could cause a build.
   */
  void abandonUnstableGuarantees(VariableUses uses) {
    Set<Expression> indexOperations = Collections.newSetFromMap(new IdentityHashMap<>());
    uses.visitSources(
        indexExpressions,
        expression ->
            !isHashOperation(expression)
                && !expression.type().isFloatingPoint()
                && indexOperations.add(expression));
    for (int i = 0; i < goals.size(); i++) {
      if (goals.get(i) instanceof Goal.OperationFits(var operation, _)
          && !indexOperations.contains(operation)
          && !isAlwaysProven(i)) {
        conditions.abandonSite(i);
      }
    }
  }

  void abandonAll() {
    goals.clear();
  }

  /** Returns the goals that do not hold for all values of the parameters. */
  BitSet findConditionalGoals() {
    var conditional = new BitSet();
    for (int i = 0; i < goals.size(); i++) {
      conditional.set(i, !isAlwaysProven(i));
    }
    return conditional;
  }

  /**
   * Returns {@code function} with each of {@code goals} applied, unless it is in {@code unproven}.
   */
  static IrFunction apply(IrFunction function, List<Goal> goals, BitSet unproven) {
    var provenSites = new HashSet<Integer>();
    var boundedLabels = new HashSet<Integer>();
    var guarantees = new IdentityHashMap<Binary, Guarantee>();
    for (int i = unproven.nextClearBit(0); i < goals.size(); i = unproven.nextClearBit(i + 1)) {
      switch (goals.get(i)) {
        case Goal.CheckPasses(int site) -> provenSites.add(site);
        case Goal.LoopIsBounded(int label) -> boundedLabels.add(label);
        // The stronger guarantee of an operation has the greater number.
        case Goal.OperationFits(var operation, var guarantee) ->
            guarantees.put(operation, guarantee);
      }
    }
    return new ProvenGoals(provenSites, boundedLabels, guarantees).applyTo(function);
  }

  /** Returns whether an expression mixes bits, so that its operands are expected to wrap. */
  private static boolean isHashOperation(Expression expression) {
    return expression instanceof Expression.Intrinsic
        || (expression instanceof Binary(var operator, _, _, _)
            && expression.type().isInteger()
            && (operator == BinaryOperator.AND
                || operator == BinaryOperator.XOR
                || operator == BinaryOperator.SHIFT_RIGHT_UNSIGNED));
  }

  private boolean isAlwaysProven(int index) {
    return isPassed(conditions.getCheck(index));
  }

  private static boolean isPassed(IntervalNode check) {
    return check.isConstant(Interval.ZERO) || check.isConstant(Interval.EMPTY);
  }

  private int addGoal(Goal goal) {
    goals.add(goal);
    return goals.size() - 1;
  }

  /**
   * A goal that depends on data stays unproven even in a launch that cannot reach it. Otherwise an
   * argument that selects a branch would also select a variant.
   */
  private void addCondition(int index, IntervalNode proof, Constraints path) {
    if (proof.isConstant(Interval.UNBOUNDED) && !path.isUnreachable()) {
      conditions.abandonSite(index);
    } else {
      conditions.addCheck(index, proof, isPassed(proof) ? path.markReachable() : path);
    }
  }
}
