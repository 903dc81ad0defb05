package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.analysis.Builtins;
import dev.cleat.internal.clc.analysis.KernelFeatures;
import dev.cleat.internal.clc.analysis.ParsedProgram;
import dev.cleat.internal.clc.ast.Declaration;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.Rewriter;
import dev.cleat.internal.clc.ast.Statement;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Templates;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;

/**
 * Makes all returns that follow the same barrier leave the kernel through one block, on CPUs.
 *
 * <p>If a return bypasses a barrier, PoCL before version 7 copies the kernel's exit for each path
 * that reaches it, and then sends all work-items of a group down the path of the first. A check
 * adds such paths. A volatile store keeps the optimizer from removing the merged block.
 */
public final class ExitMergePass extends Rewriter {
  private static final String LABEL_PREFIX = "cleat_exit";

  private final ParsedProgram program;
  private final Map<Symbol.Function, Boolean> barrierUses = new HashMap<>();

  /** Each exit is identified by the value of {@link #barrierCount} at its returns. */
  private final NavigableSet<Integer> exits = new TreeSet<>();

  /** The barriers so far, plus the completed statements other than blocks that contain one. */
  private int barrierCount;

  private ExitMergePass(ParsedProgram program) {
    this.program = program;
  }

  /** Returns whether the kernel has both a return statement and a barrier. */
  public static boolean isApplicable(ParsedProgram program, Declaration.Function kernel) {
    return !Nodes.findAll(kernel, Statement.Return.class).isEmpty()
        && new KernelFeatures(program, kernel).usesBarriers();
  }

  static void apply(VariantBuilder variant, VariantSpec spec) {
    VariantSpec.Checks checks = spec.checks();
    if (checks != null
        && checks.targetsCpu()
        && isApplicable(variant.getProgram(), checks.sites().getKernel())) {
      variant.editKernel(kernel ->
          kernel.body() == null ? kernel : new ExitMergePass(variant.getProgram()).merge(kernel));
    }
  }

  @Override
  public Statement rewriteStatement(Statement statement) {
    int initialCount = barrierCount;
    Statement rewritten = super.rewriteStatement(statement);
    if (barrierCount != initialCount && !(statement instanceof Statement.Block)) {
      // A return inside a loop or a branch can bypass a barrier that precedes it in the source.
      barrierCount++;
    }
    if (!(rewritten instanceof Statement.Return(var location, var value)) || barrierCount == 0) {
      return rewritten;
    }
    exits.add(barrierCount);
    Statement jump = new Statement.Goto(location, LABEL_PREFIX + barrierCount);
    return value == null
        ? jump
        : new Statement.Block(
            location, List.of(new Statement.ExpressionStatement(location, value), jump));
  }

  @Override
  public Expression rewriteExpression(Expression expression) {
    if ((expression instanceof Expression.BuiltinCall builtin
            && Builtins.isCollective(builtin.name()))
        || (expression instanceof Expression.Call call && usesBarriers(call.function()))) {
      barrierCount++;
    }
    return super.rewriteExpression(expression);
  }

  private Declaration.Function merge(Declaration.Function kernel) {
    Location location = kernel.location();
    Statement.Block body = Objects.requireNonNull(rewriteFunction(kernel).body());
    List<Statement> statements = new ArrayList<>(body.statements());
    exits.add(barrierCount);
    // The end of the body falls through to the first label.
    for (int exit : exits.reversed()) {
      statements.add(new Statement.Label(location, LABEL_PREFIX + exit));
      statements.add(
          Templates.createStatement(location, "{ volatile char cleat_marker = 0; return; }"));
    }
    return kernel.withBody(new Statement.Block(body.location(), List.copyOf(statements)));
  }

  private boolean usesBarriers(Symbol.Function function) {
    return barrierUses.computeIfAbsent(
        function,
        _ ->
            program
                .callGraph()
                .findDefinition(function)
                .filter(definition -> new KernelFeatures(program, definition).usesBarriers())
                .isPresent());
  }
}
