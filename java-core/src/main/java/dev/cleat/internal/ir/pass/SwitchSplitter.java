package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Rewriter;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Statement.Assign;
import dev.cleat.internal.ir.Statement.Block;
import dev.cleat.internal.ir.Statement.Break;
import dev.cleat.internal.ir.Statement.Switch;
import dev.cleat.internal.ir.Trees;
import java.util.ArrayList;
import java.util.List;

/**
 * Replaces each long switch with a block of short ones. rusticl turns a switch into nested
 * conditions, and llvmpipe ignores those beyond 80 levels.
 */
final class SwitchSplitter extends Rewriter {
  private static final int MAX_CASE_COUNT = 24;

  private int idCount;

  private SwitchSplitter(int idCount) {
    this.idCount = idCount;
  }

  static IrFunction splitSwitches(IrFunction function) {
    if (!Trees.containsStatement(function.body(), SwitchSplitter::isLongSwitch)) {
      return function;
    }
    SwitchSplitter splitter = new SwitchSplitter(function.idCount());
    List<Statement> body = splitter.rewriteBody(function.body());
    return new IrFunction(
        function.parameters(),
        function.resultTypes(),
        body,
        splitter.idCount,
        function.floatMode());
  }

  private static boolean isLongSwitch(Statement statement) {
    return statement instanceof Switch choice && choice.cases().size() > MAX_CASE_COUNT;
  }

  @Override
  protected void rewriteStatement(Statement statement, List<Statement> output) {
    Statement copy = copyStatement(statement);
    output.add(isLongSwitch(copy) ? splitSwitch((Switch) copy) : copy);
  }

  private Block splitSwitch(Switch choice) {
    Variable selector = new Variable(idCount++, choice.selector().type());
    int label = idCount++;
    List<Statement> body = new ArrayList<>(List.of(new Assign(selector, choice.selector())));
    List<Switch.Case> cases = new ArrayList<>();
    for (Switch.Case branch : choice.cases()) {
      if (cases.size() == MAX_CASE_COUNT) {
        body.add(new Switch(selector, cases, List.of()));
        cases.clear();
      }
      List<Statement> statements = new ArrayList<>(branch.body());
      statements.add(new Break(label));
      cases.add(new Switch.Case(branch.keys(), statements));
    }
    body.add(new Switch(selector, cases, choice.defaultBody()));
    return new Block(label, body);
  }
}
