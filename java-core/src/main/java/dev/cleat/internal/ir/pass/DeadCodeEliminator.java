package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Rewriter;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Statement.Assign;
import dev.cleat.internal.ir.Statement.Load;
import dev.cleat.internal.ir.Trees;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Removes the assignments and loads whose values reach no effect and no condition. */
final class DeadCodeEliminator extends Rewriter {
  private final Map<Integer, List<Statement>> definitionsById = new HashMap<>();
  private final BitSet liveIds = new BitSet();
  private final Deque<Statement> worklist = new ArrayDeque<>();

  private DeadCodeEliminator() {}

  static IrFunction removeDeadCode(IrFunction function) {
    DeadCodeEliminator eliminator = new DeadCodeEliminator();
    Trees.forEachStatement(function.body(), eliminator::classifyStatement);
    while (!eliminator.worklist.isEmpty()) {
      for (Expression root : eliminator.worklist.pop().getExpressions()) {
        Trees.forEachExpression(root, eliminator::markLive);
      }
    }
    return function.withBody(eliminator.rewriteBody(function.body()));
  }

  private void classifyStatement(Statement statement) {
    if (isRemovable(statement)) {
      definitionsById
          .computeIfAbsent(statement.getTargets().getFirst().id(), _ -> new ArrayList<>())
          .add(statement);
    } else {
      worklist.push(statement);
    }
  }

  private void markLive(Expression expression) {
    if (expression instanceof Variable(int id, _) && !liveIds.get(id)) {
      liveIds.set(id);
      worklist.addAll(definitionsById.getOrDefault(id, List.of()));
    }
  }

  private static boolean isRemovable(Statement statement) {
    return statement instanceof Assign || statement instanceof Load;
  }

  @Override
  protected void rewriteStatement(Statement statement, List<Statement> output) {
    if (!isRemovable(statement) || liveIds.get(statement.getTargets().getFirst().id())) {
      output.add(copyStatement(statement));
    }
  }

  @Override
  protected Expression rewriteExpression(Expression expression) {
    return expression;
  }
}
