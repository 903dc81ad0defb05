package dev.cleat.internal.ir.codegen;

import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Statement.Break;
import dev.cleat.internal.ir.Statement.Check;
import dev.cleat.internal.ir.Statement.Continue;
import dev.cleat.internal.ir.Statement.Loop;
import dev.cleat.internal.ir.Statement.Return;
import dev.cleat.internal.ir.Trees;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes jumps and labels, and splits long chains of jumps into segments.
 *
 * <p>rusticl nests the code after each conditional jump one level deeper, and llvmpipe ignores the
 * conditions beyond 80 levels. A jump out of a segment therefore stores an exit code and goes to
 * the segment's end. The later segments are skipped, and the jump is taken after the last one.
 * Other drivers thread these jumps back into direct ones.
 */
final class JumpWriter {
  /** The target that leaves the function. */
  static final String RETURN = "return";

  /** The estimated nesting depth from which a statement list is split. */
  private static final int MAX_DEPTH = 48;

  private static final int MIN_SEGMENT_JUMP_COUNT = 2;

  /** A statement list that is split, with the exit code of each target outside it. */
  private static final class Chain {
    final String exitVariable;
    final Set<String> innerTargets = new HashSet<>();
    final Map<String, Integer> exitCodes = new LinkedHashMap<>();
    String segmentEnd = "";

    Chain(String exitVariable) {
      this.exitVariable = exitVariable;
    }
  }

  private final CodeBuffer code;
  private final String returnStatement;
  private final Set<String> usedLabels = new HashSet<>();

  /** The targets of a C {@code break} and a C {@code continue}. */
  private String breakTarget = "";

  private String continueTarget = "";
  private @Nullable Chain chain;
  private int nameCount;
  private int depth;

  JumpWriter(CodeBuffer code, String returnStatement) {
    this.code = code;
    this.returnStatement = returnStatement;
  }

  /** Returns a name that starts with {@code prefix} and is unique in the function. */
  String createName(String prefix) {
    return prefix + nameCount++;
  }

  /** Writes {@code body}, from which a jump can reach the label {@code target} that follows it. */
  void writeLabelled(String target, Runnable body) {
    if (chain != null) {
      chain.innerTargets.add(target);
    }
    body.run();
    if (usedLabels.contains(target)) {
      code.addLine(target + ":;");
    }
  }

  /** Writes the body of a C loop, whose {@code break} reaches {@code end}. */
  void writeLoopBody(String end, String next, Runnable body) {
    String outer = continueTarget;
    continueTarget = next;
    writeBreakable(end, () -> writeLabelled(next, body));
    continueTarget = outer;
  }

  /** Writes the body of a C statement whose {@code break} reaches {@code end}. */
  void writeBreakable(String end, Runnable body) {
    String outer = breakTarget;
    breakTarget = end;
    body.run();
    breakTarget = outer;
  }

  /** Returns the statements that jump to {@code target}. */
  String formatJump(String target) {
    if (chain != null && !chain.innerTargets.contains(target)) {
      chain.exitCodes.putIfAbsent(target, chain.exitCodes.size() + 1);
      return chain.exitVariable
          + " = "
          + chain.exitCodes.get(target)
          + "; "
          + formatJump(chain.segmentEnd);
    } else if (target.equals(RETURN)) {
      return returnStatement;
    } else if (target.equals(breakTarget)) {
      return "break;";
    } else if (target.equals(continueTarget)) {
      return "continue;";
    }
    usedLabels.add(target);
    return "goto " + target + ";";
  }

  /** Writes each statement with {@code writer}, in segments if there are many jumps among them. */
  void writeSequence(List<Statement> statements, Consumer<Statement> writer) {
    int[] jumpCounts = statements.stream().mapToInt(JumpWriter::countJumps).toArray();
    if (statements.size() == 1
        || depth + Arrays.stream(jumpCounts).sum() <= MAX_DEPTH
        || Arrays.stream(jumpCounts).sum() <= MIN_SEGMENT_JUMP_COUNT
        || Trees.containsBarrier(statements)) {
      writeRange(statements, jumpCounts, 0, statements.size(), writer);
      return;
    }
    Chain outer = chain;
    Chain inner = new Chain(createName("cleat_ir_exit"));
    chain = inner;
    code.addLine("int " + inner.exitVariable + " = 0;");
    int maxJumpCount = Math.max(MIN_SEGMENT_JUMP_COUNT, (MAX_DEPTH - depth) / 2);
    int start = 0;
    while (start < statements.size()) {
      int end = findSegmentEnd(jumpCounts, start, maxJumpCount);
      int first = start;
      inner.segmentEnd = createName("segment");
      code.openBlock("if (" + inner.exitVariable + " == 0)");
      writeLabelled(inner.segmentEnd, () -> writeRange(statements, jumpCounts, first, end, writer));
      code.closeBlock();
      start = end;
    }
    chain = outer;
    inner.exitCodes.forEach((target, exitCode) ->
        code.addLine(
            "if (" + inner.exitVariable + " == " + exitCode + ") { " + formatJump(target) + " }"));
  }

  private void writeRange(
      List<Statement> statements,
      int[] jumpCounts,
      int start,
      int end,
      Consumer<Statement> writer) {
    int outerDepth = depth++;
    for (int index = start; index < end; index++) {
      writer.accept(statements.get(index));
      depth += jumpCounts[index];
    }
    depth = outerDepth;
  }

  private static int findSegmentEnd(int[] jumpCounts, int start, int maxJumpCount) {
    int count = jumpCounts[start];
    int end = start + 1;
    while (end < jumpCounts.length
        && (jumpCounts[end] == 0 || count + jumpCounts[end] <= maxJumpCount)) {
      count += jumpCounts[end++];
    }
    return end;
  }

  /** Returns an upper bound of the jumps that leave {@code root}, including interrupt polls. */
  private static int countJumps(Statement root) {
    int[] count = {0};
    Trees.forEachStatement(
        List.of(root),
        statement -> {
          switch (statement) {
            case Check _, Break _, Continue _, Return _, Loop _ -> count[0]++;
            default -> {}
          }
        });
    return count[0];
  }
}
