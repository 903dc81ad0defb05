package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Node;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Statement;
import java.util.List;

/** Recognizes the control flow that the interpreter can follow. */
final class ControlFlow {
  private ControlFlow() {}

  /**
   * Returns whether a function has no {@code goto}, no unparsed text, no case label inside another
   * statement, and no {@code break} or {@code continue} that leaves an expression.
   */
  static boolean isStructured(Declaration.Function function) {
    return areStructured(Nodes.getChildren(function), false, false);
  }

  /** Returns the items of a {@code switch} body, among which its labels are. */
  static List<Statement> listItems(Statement.Switch statement) {
    return statement.body() instanceof Statement.Block block
        ? block.statements()
        : List.of(statement.body());
  }

  static List<Statement> listInitializers(Statement.Loop loop) {
    return loop instanceof Statement.For forLoop ? forLoop.initializers() : List.of();
  }

  static boolean isCaseLabel(Node node) {
    return node instanceof Statement.Case || node instanceof Statement.Default;
  }

  private static boolean isStructured(Node node, boolean mayBreak, boolean mayContinue) {
    return switch (node) {
      case Statement.Goto _, Statement.Case _, Statement.Default _ -> false;
      case Declaration.Unsupported _, Declaration.Template _ -> false;
      case Statement.Break _ -> mayBreak;
      case Statement.Continue _ -> mayContinue;
      case Statement.Loop _ -> areStructured(Nodes.getChildren(node), true, true);
      case Statement.Switch statement -> {
        boolean structured = isStructured(statement.selector(), false, false);
        for (Statement item : listItems(statement)) {
          structured &= isCaseLabel(item) || isStructured(item, true, mayContinue);
        }
        yield structured;
      }
      case Expression _ -> areStructured(Nodes.getChildren(node), false, false);
      default -> areStructured(Nodes.getChildren(node), mayBreak, mayContinue);
    };
  }

  private static boolean areStructured(
      List<? extends Node> nodes, boolean mayBreak, boolean mayContinue) {
    for (Node node : nodes) {
      if (!isStructured(node, mayBreak, mayContinue)) {
        return false;
      }
    }
    return true;
  }
}
