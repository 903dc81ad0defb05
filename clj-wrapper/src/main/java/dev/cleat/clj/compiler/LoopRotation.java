package dev.cleat.clj.compiler;

import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.ir.UnaryOperator;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns the body of a Clojure loop, which exits unless it recurs, into an IR loop, which repeats
 * unless it breaks. The exit tests come first and the updates last, as the prover expects.
 */
final class LoopRotation {
  private LoopRotation() {}

  /** Returns the loop for {@code body}, in which each {@code recur} continues {@code label}. */
  static List<Statement> createLoop(int label, List<Statement> body) {
    List<Statement> rotated = new ArrayList<>();
    List<Integer> exitIndices = new ArrayList<>();
    List<Statement> remaining = body;
    while (true) {
      int index = findLastRecur(label, remaining);
      Statement last = index < 0 ? null : remaining.get(index);
      List<Statement> following = remaining.subList(index + 1, remaining.size());
      if (last instanceof Statement.Continue) {
        rotated.addAll(remaining.subList(0, index));
        return exitIndices.size() == 1
            ? moveExitAfterLoop(label, rotated, exitIndices.getFirst())
            : List.of(new Statement.Loop(label, rotated, false));
      }
      Statement.If exit = last instanceof Statement.If branch ? orientAsExit(label, branch) : null;
      if (exit == null
          || findLastRecur(label, exit.thenBody()) >= 0
          || (!following.isEmpty() && Trees.canComplete(exit.elseBody()))) {
        rotated.addAll(remaining);
        rotated.add(new Statement.Break(label));
        return List.of(new Statement.Loop(label, rotated, false));
      }
      List<Statement> exitBody = new ArrayList<>(exit.thenBody());
      exitBody.addAll(following);
      exitBody.add(new Statement.Break(label));
      rotated.addAll(remaining.subList(0, index));
      exitIndices.add(rotated.size());
      rotated.add(new Statement.If(exit.condition(), exitBody, List.of()));
      remaining = exit.elseBody();
    }
  }

  /** Moves the statements of the only exit behind the loop, which leaves a plain counted loop. */
  private static List<Statement> moveExitAfterLoop(int label, List<Statement> body, int exitIndex) {
    Statement.If exit = (Statement.If) body.get(exitIndex);
    body.set(
        exitIndex,
        new Statement.If(exit.condition(), List.of(new Statement.Break(label)), List.of()));
    List<Statement> statements = new ArrayList<>(exit.thenBody());
    statements.removeLast();
    statements.addFirst(new Statement.Loop(label, body, false));
    return statements;
  }

  /** Returns an equivalent of {@code branch} whose else body recurs. */
  private static Statement.If orientAsExit(int label, Statement.If branch) {
    return findLastRecur(label, branch.elseBody()) >= 0
        ? branch
        : new Statement.If(
            new Expression.Unary(UnaryOperator.NOT, branch.condition()),
            branch.elseBody(),
            branch.thenBody());
  }

  /** Returns the index of the last statement that is or contains a recur, or -1. */
  private static int findLastRecur(int label, List<Statement> body) {
    Statement recur = new Statement.Continue(label);
    int index = body.size() - 1;
    while (index >= 0 && !Trees.containsStatement(List.of(body.get(index)), recur::equals)) {
      index--;
    }
    return index;
  }
}
