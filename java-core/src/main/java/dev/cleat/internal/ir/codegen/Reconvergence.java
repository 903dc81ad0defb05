package dev.cleat.internal.ir.codegen;

import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Statement.Block;
import dev.cleat.internal.ir.Statement.Break;
import dev.cleat.internal.ir.Statement.Continue;
import dev.cleat.internal.ir.Statement.If;
import dev.cleat.internal.ir.Statement.Loop;
import dev.cleat.internal.ir.Statement.Return;
import dev.cleat.internal.ir.Statement.Switch;
import dev.cleat.internal.ir.Trees;
import java.util.BitSet;
import java.util.List;

/**
 * Finds where PoCL needs additional barriers. PoCL 3.1 miscompiles divergent branches that lie
 * between a conditional barrier and a point that is also reached without that barrier. A barrier at
 * the end of the conditional body, and one after the statement, leave no such branch. They are
 * added only where no jump can take some work-items past them.
 */
final class Reconvergence {
  /** A barrier that only PoCL compiles. */
  static final List<String> BARRIER_LINES =
      List.of("#ifdef POCL_DEVICE_ADDRESS_BITS", "barrier(CLK_LOCAL_MEM_FENCE);", "#endif");

  private Reconvergence() {}

  /** Returns whether a barrier must follow {@code statement}. */
  static boolean isNeededAfter(Statement statement) {
    return (statement instanceof If || statement instanceof Switch || statement instanceof Block)
        && Trees.containsBarrier(List.of(statement))
        && !hasEscapingJump(List.of(statement));
  }

  /** Returns whether a barrier must end the conditional {@code body}, which has no final jump. */
  static boolean isNeededAtEnd(List<Statement> body) {
    int last = Trees.findLastBarrier(body);
    return last >= 0 && last < body.size() - 1 && !hasEscapingJump(body.subList(last, body.size()));
  }

  private static boolean hasEscapingJump(List<Statement> body) {
    BitSet innerLabels = new BitSet();
    return Trees.containsStatement(
        body,
        statement -> {
          if (statement instanceof Block block) {
            innerLabels.set(block.label());
          } else if (statement instanceof Loop loop) {
            innerLabels.set(loop.label());
          }
          return switch (statement) {
            case Break(int label) -> !innerLabels.get(label);
            case Continue(int label) -> !innerLabels.get(label);
            default -> statement instanceof Return;
          };
        });
  }
}
