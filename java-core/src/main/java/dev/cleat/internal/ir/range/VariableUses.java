package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Trees;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Syntactic properties of the variables and the loops of one function. */
final class VariableUses {
  /**
   * The effects of a loop on the code around it.
   *
   * @param assignedVariables the variables that it assigns, apart from temporaries
   * @param outerJumps its jumps to labels outside it
   */
  record LoopEffects(Set<Variable> assignedVariables, Set<Statement> outerJumps) {}

  /** The variables that are assigned twice, or read where their assignment may not have run. */
  private final BitSet mutableIds = new BitSet();

  private final BitSet assignedIds = new BitSet();
  private final BitSet definedIds = new BitSet();
  private final Map<Variable, List<Expression>> definitions = new HashMap<>();
  private final Map<Integer, LoopEffects> effectsByLabel = new HashMap<>();
  private final boolean hasBarrier;

  VariableUses(IrFunction function) {
    hasBarrier = Trees.containsBarrier(function.body());
    scanBody(function.body());
  }

  /** Returns whether each read of {@code variable} follows its only assignment in one iteration. */
  boolean isTemporary(Variable variable) {
    return !mutableIds.get(variable.id());
  }

  boolean hasBarrier() {
    return hasBarrier;
  }

  LoopEffects getEffects(Statement.Loop loop) {
    return effectsByLabel.computeIfAbsent(loop.label(), _ -> findEffects(loop));
  }

  /**
   * Visits each expression from which one of {@code roots} may be computed, through any assignment.
   *
   * @param visitor returns whether to visit the expression's operands too
   */
  void visitSources(List<Expression> roots, java.util.function.Predicate<Expression> visitor) {
    var pending = new ArrayDeque<>(roots);
    var visitedIds = new BitSet();
    while (!pending.isEmpty()) {
      Expression expression = pending.pop();
      if (!visitor.test(expression)) {
        continue;
      }
      pending.addAll(expression.getOperands());
      if (expression instanceof Variable variable && !visitedIds.get(variable.id())) {
        visitedIds.set(variable.id());
        pending.addAll(definitions.getOrDefault(variable, List.of()));
      }
    }
  }

  private void scanBody(List<Statement> body) {
    for (Statement statement : body) {
      for (Expression root : statement.getExpressions()) {
        Trees.forEachExpression(root, this::scanExpression);
      }
      for (Variable target : statement.getTargets()) {
        if (assignedIds.get(target.id())) {
          mutableIds.set(target.id());
        }
        assignedIds.set(target.id());
        definedIds.set(target.id());
      }
      if (statement instanceof Statement.Assign(var target, var value)) {
        definitions.computeIfAbsent(target, _ -> new ArrayList<>()).add(value);
      }
      statement.getBodies().forEach(this::scanBody);
    }
    for (Statement statement : body) {
      statement.getTargets().forEach(target -> definedIds.clear(target.id()));
    }
  }

  private void scanExpression(Expression expression) {
    if (expression instanceof Variable(int id, _) && !definedIds.get(id)) {
      mutableIds.set(id);
    }
  }

  private LoopEffects findEffects(Statement.Loop loop) {
    var variables = new LinkedHashSet<Variable>();
    var jumps = new LinkedHashSet<Statement>();
    var innerLabels = new BitSet();
    Trees.forEachStatement(
        List.of(loop),
        statement -> {
          switch (statement) {
            case Statement.Block block -> innerLabels.set(block.label());
            case Statement.Loop inner -> innerLabels.set(inner.label());
            case Statement.Break(int label) when !innerLabels.get(label) -> jumps.add(statement);
            case Statement.Continue(int label) when !innerLabels.get(label) -> jumps.add(statement);
            default -> variables.addAll(statement.getTargets());
          }
        });
    variables.removeIf(variable -> isTemporary(variable) || variable.type().isFloatingPoint());
    return new LoopEffects(variables, jumps);
  }
}
