package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Node;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.UnaryOperator;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The assignments to variables in one iteration of a loop, in their order of execution. */
final class LoopUpdates {
  private static final int MAX_INNER_LOOP_COUNT = 3;

  /** How often a node runs in an iteration after which the loop continues. */
  enum Frequency {
    ONCE,
    AT_MOST_ONCE,
    REPEATEDLY,
    NEVER;

    Frequency max(Frequency other) {
      return compareTo(other) >= 0 ? this : other;
    }
  }

  /**
   * An assignment {@code variable = variable operator operand}.
   *
   * @param operator null for any other assignment
   * @param operand null for an increment or a decrement
   * @param innerLoops the nested loops that repeat it, each once for every true condition
   */
  record Update(
      @Nullable BinaryOperator operator,
      @Nullable Expression operand,
      Frequency frequency,
      boolean precedesCondition,
      List<Statement.Loop> innerLoops) {}

  final Map<Target, List<Update>> updatesByTarget = new LinkedHashMap<>();
  final Set<Symbol> conditionSymbols = new HashSet<>();

  /** Whether the body may contain a {@code break} or {@code return} that ends the loop. */
  boolean hasEarlyExit;

  int nodeCount;

  private boolean precedesCondition = true;
  private boolean isInCondition;
  private boolean followsContinue;
  private int switchDepth;
  private final List<Statement.Loop> innerLoops = new ArrayList<>();

  /** The number of enclosing parts of inner loops whose run count their condition does not give. */
  private int uncountedDepth;

  LoopUpdates(Statement.Loop loop) {
    if (!(loop instanceof Statement.DoWhile)) {
      visitCondition(loop.condition());
    }
    visit(loop.body(), Frequency.ONCE);
    followsContinue = false;
    if (loop instanceof Statement.For forLoop) {
      visit(forLoop.step(), Frequency.ONCE);
    } else if (loop instanceof Statement.DoWhile) {
      visitCondition(loop.condition());
    }
  }

  private void visitCondition(@Nullable Expression condition) {
    precedesCondition = false;
    isInCondition = true;
    visit(condition, Frequency.ONCE);
    isInCondition = false;
  }

  private void visit(@Nullable Node node, Frequency frequency) {
    if (node == null) {
      return;
    }
    nodeCount++;
    Frequency childFrequency =
        node instanceof Statement.Loop
            ? frequency.max(Frequency.REPEATEDLY)
            : leavesLoop(node, frequency) ? Frequency.NEVER : frequency;
    switchDepth += node instanceof Statement.Switch ? 1 : 0;
    for (Node child : Nodes.getChildren(node)) {
      if (node instanceof Statement.Loop loop) {
        visitLoopPart(loop, child, childFrequency);
      } else {
        visit(child, childFrequency);
      }
      if (isBranch(node)) {
        childFrequency = frequency.max(Frequency.AT_MOST_ONCE);
      }
    }
    switchDepth -= node instanceof Statement.Switch ? 1 : 0;
    switch (node) {
      case Statement.Continue _ -> followsContinue |= frequency != Frequency.REPEATEDLY;
      case Statement.Break _ -> hasEarlyExit |= frequency != Frequency.REPEATEDLY;
      case Statement.Return _ -> hasEarlyExit = true;
      case Expression.Identifier(_, _, var symbol) when isInCondition ->
          conditionSymbols.add(symbol);
      case Expression.Unary(_, _, var operator, var target) when operator.modifiesOperand() -> {
        boolean increments =
            operator == UnaryOperator.PRE_INCREMENT || operator == UnaryOperator.POST_INCREMENT;
        addUpdate(
            target, increments ? BinaryOperator.ADD : BinaryOperator.SUBTRACT, null, frequency);
      }
      case Expression.Assignment assignment -> addAssignment(assignment, frequency);
      default -> {}
    }
  }

  @SuppressWarnings("ReferenceEquality") // Nodes are identified by their position in the tree.
  private void visitLoopPart(Statement.Loop loop, Node part, Frequency frequency) {
    boolean isStep = loop instanceof Statement.For forLoop && part == forLoop.step();
    boolean counted = isStep || (part == loop.body() && !(loop instanceof Statement.DoWhile));
    uncountedDepth += counted ? 0 : 1;
    innerLoops.add(loop);
    visit(part, frequency);
    innerLoops.removeLast();
    uncountedDepth -= counted ? 0 : 1;
  }

  /** Returns whether a node is a block of simple statements that ends by leaving the loop. */
  private boolean leavesLoop(Node node, Frequency frequency) {
    if (!(node instanceof Statement.Block(_, var statements)) || statements.isEmpty()) {
      return false;
    }
    for (Statement statement : statements.subList(0, statements.size() - 1)) {
      if (!(statement instanceof Statement.ExpressionStatement
          || statement instanceof Declaration.Variable)) {
        return false;
      }
    }
    return statements.getLast() instanceof Statement.Break
        && frequency != Frequency.REPEATEDLY
        && switchDepth == 0;
  }

  /** Returns whether the first child of a node decides if the others run. */
  private static boolean isBranch(Node node) {
    return node instanceof Statement.If
        || node instanceof Statement.Switch
        || node instanceof Expression.Conditional
        || (node instanceof Expression.Binary binary && binary.operator().isLogical());
  }

  private void addAssignment(Expression.Assignment assignment, Frequency frequency) {
    Expression target = assignment.target();
    if (assignment.operator() == null
        && assignment.value()
            instanceof Expression.Binary(_, _, var operator, var left, var right)) {
      boolean commutes = operator == BinaryOperator.ADD || operator == BinaryOperator.MULTIPLY;
      if (isSameTarget(target, left) || (commutes && isSameTarget(target, right))) {
        addUpdate(target, operator, isSameTarget(target, left) ? right : left, frequency);
        return;
      }
    }
    addUpdate(target, assignment.operator(), assignment.value(), frequency);
  }

  private void addUpdate(
      Expression lvalue,
      @Nullable BinaryOperator operator,
      @Nullable Expression operand,
      Frequency frequency) {
    Symbol.Variable variable = Target.findVariable(lvalue);
    if (variable != null && frequency != Frequency.NEVER) {
      Target target = Target.find(lvalue);
      boolean counted = uncountedDepth == 0 && innerLoops.size() <= MAX_INNER_LOOP_COUNT;
      updatesByTarget
          .computeIfAbsent(
              target != null ? target : new Target(variable, Target.WHOLE), _ -> new ArrayList<>())
          .add(
              new Update(
                  target != null && counted ? operator : null,
                  operand,
                  followsContinue ? frequency.max(Frequency.AT_MOST_ONCE) : frequency,
                  precedesCondition,
                  counted ? List.copyOf(innerLoops) : List.of()));
    }
  }

  private static boolean isSameTarget(Expression first, Expression second) {
    Target target = Target.find(first);
    return target != null && target.equals(Target.find(second));
  }
}
