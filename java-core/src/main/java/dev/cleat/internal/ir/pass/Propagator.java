package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Rewriter;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Statement.Assign;
import dev.cleat.internal.ir.Statement.Loop;
import dev.cleat.internal.ir.Trees;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Propagates constants and copies, moves each value that is read once to its use, and folds the
 * resulting expressions. The assignments that become dead are left for {@link DeadCodeEliminator}.
 *
 * <p>A logical clock orders the assignments. A definition reaches a use if its statement list is
 * still being visited, and none of its operands was assigned since. Entering a loop counts as an
 * assignment of every variable that the loop assigns.
 */
final class Propagator extends Rewriter {
  /** No value is moved if its tree has more nodes than this, which keeps lines short. */
  private static final int MAX_MOVED_NODE_COUNT = 24;

  /** A statement list, which is open while it is being visited. */
  private static final class Scope {
    boolean isOpen = true;
  }

  private record Definition(Expression value, int time, Scope scope, int loopDepth) {}

  private final int[] readCounts;
  private final int[] assignmentTimes;
  private final @Nullable Definition[] definitions;
  private Scope scope = new Scope();
  private int time;
  private int loopDepth;

  /** The depth of the expression node that is being rewritten. */
  private int expressionDepth;

  private Propagator(IrFunction function) {
    readCounts = new int[function.idCount()];
    assignmentTimes = new int[function.idCount()];
    definitions = new Definition[function.idCount()];
    Trees.forEachExpression(
        function.body(),
        expression -> {
          if (expression instanceof Variable variable) {
            readCounts[variable.id()]++;
          }
        });
  }

  static IrFunction propagateValues(IrFunction function) {
    return function.withBody(new Propagator(function).rewriteBody(function.body()));
  }

  @Override
  public List<Statement> rewriteBody(List<Statement> body) {
    Scope outer = scope;
    scope = new Scope();
    List<Statement> rewritten = super.rewriteBody(body);
    scope.isOpen = false;
    scope = outer;
    return rewritten;
  }

  @Override
  protected void rewriteStatement(Statement statement, List<Statement> output) {
    if (statement instanceof Loop loop) {
      Trees.forEachStatement(loop.body(), this::invalidateTargets);
      loopDepth++;
      output.add(copyStatement(loop));
      loopDepth--;
      return;
    }
    Statement copy = copyStatement(statement);
    if (copy instanceof Assign(Variable target, Expression value)) {
      if (value instanceof Variable source && source.id() == target.id()) {
        return;
      }
      Definition definition = new Definition(value, time, scope, loopDepth);
      invalidateTargets(copy);
      definitions[target.id()] = definition;
    } else {
      invalidateTargets(copy);
    }
    output.add(copy);
  }

  private void invalidateTargets(Statement statement) {
    for (Variable target : statement.getTargets()) {
      assignmentTimes[target.id()] = ++time;
      definitions[target.id()] = null;
    }
  }

  @Override
  protected Expression rewriteExpression(Expression expression) {
    if (expression instanceof Variable variable) {
      Definition definition = definitions[variable.id()];
      return definition != null && canSubstitute(variable, definition)
          ? definition.value()
          : variable;
    }
    expressionDepth++;
    Expression rewritten = super.rewriteExpression(expression);
    expressionDepth--;
    return ExpressionSimplifier.simplify(rewritten);
  }

  private boolean canSubstitute(Variable variable, Definition definition) {
    Expression value = definition.value();
    if (!definition.scope().isOpen) {
      return false;
    }
    if (!value.getOperands().isEmpty()) {
      boolean isMovable = readCounts[variable.id()] == 1 && definition.loopDepth() == loopDepth;
      if (!(isMovable || isWidenedLeaf(value))
          || expressionDepth + countNodes(value) > MAX_MOVED_NODE_COUNT) {
        return false;
      }
    }
    return isUnchangedSince(value, definition.time());
  }

  /** Such a conversion is worth copying, since its use often converts the value back. */
  private static boolean isWidenedLeaf(Expression value) {
    return value instanceof Convert(_, ScalarType type, Expression operand)
        && operand.getOperands().isEmpty()
        && ExpressionSimplifier.isLossless(operand.type(), type);
  }

  private boolean isUnchangedSince(Expression value, int definitionTime) {
    if (value instanceof Variable variable) {
      return assignmentTimes[variable.id()] <= definitionTime;
    }
    for (Expression operand : value.getOperands()) {
      if (!isUnchangedSince(operand, definitionTime)) {
        return false;
      }
    }
    return true;
  }

  private static int countNodes(Expression value) {
    int count = 1;
    for (Expression operand : value.getOperands()) {
      count += countNodes(operand);
    }
    return count;
  }
}
