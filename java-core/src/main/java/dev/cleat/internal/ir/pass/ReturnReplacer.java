package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Rewriter;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Statement.Block;
import dev.cleat.internal.ir.Statement.Break;
import dev.cleat.internal.ir.Statement.Return;
import dev.cleat.internal.ir.Trees;
import java.util.List;

/**
 * Replaces each return of a kernel that has barriers with a break from a block around its body. The
 * simplifier turns those into branches, at whose ends the generator can make work-items reconverge.
 */
final class ReturnReplacer extends Rewriter {
  private final int label;

  private ReturnReplacer(int label) {
    this.label = label;
  }

  static IrFunction replaceReturns(IrFunction function) {
    if (!function.resultTypes().isEmpty() || !Trees.containsBarrier(function.body())) {
      return function;
    }
    int label = function.idCount();
    Block block = new Block(label, new ReturnReplacer(label).rewriteBody(function.body()));
    return new IrFunction(
        function.parameters(), List.of(), List.of(block), label + 1, function.floatMode());
  }

  @Override
  protected void rewriteStatement(Statement statement, List<Statement> output) {
    output.add(statement instanceof Return ? new Break(label) : copyStatement(statement));
  }
}
