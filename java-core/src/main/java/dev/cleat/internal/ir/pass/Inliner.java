package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.IrLimitException;
import dev.cleat.internal.ir.Rewriter;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Statement.Assign;
import dev.cleat.internal.ir.Statement.Block;
import dev.cleat.internal.ir.Statement.Break;
import dev.cleat.internal.ir.Statement.Call;
import dev.cleat.internal.ir.Statement.Check;
import dev.cleat.internal.ir.Statement.Return;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Replaces each call with a block that holds the callee's body. The builder has reserved IDs and
 * check sites for it, and has limited the total size.
 */
final class Inliner extends Rewriter {
  private final int idOffset;
  private final int siteOffset;
  private final Map<Integer, Array> argumentsById = new HashMap<>();

  /** The variables that receive the results, or null outside any callee. */
  private final @Nullable List<Variable> resultTargets;

  private final int exitLabel;
  private int depth;

  private Inliner(
      int idOffset,
      int siteOffset,
      @Nullable List<Variable> resultTargets,
      int exitLabel,
      int depth) {
    this.idOffset = idOffset;
    this.siteOffset = siteOffset;
    this.resultTargets = resultTargets;
    this.exitLabel = exitLabel;
    this.depth = depth;
  }

  static IrFunction inlineCalls(IrFunction function) {
    return function.withBody(new Inliner(0, 0, null, -1, 0).rewriteBody(function.body()));
  }

  @Override
  public List<Statement> rewriteBody(List<Statement> body) {
    IrLimitException.checkNestingDepth(depth++);
    List<Statement> rewritten = super.rewriteBody(body);
    depth--;
    return rewritten;
  }

  @Override
  protected void rewriteStatement(Statement statement, List<Statement> output) {
    switch (copyStatement(statement)) {
      case Call call -> inlineCall(call, output);
      case Check(var condition, int site, var values) ->
          output.add(new Check(condition, siteOffset + site, values));
      case Statement.Barrier(boolean fences, int site) ->
          output.add(new Statement.Barrier(fences, siteOffset + site));
      case Return(var values) when resultTargets != null -> {
        for (int index = 0; index < values.size(); index++) {
          output.add(new Assign(resultTargets.get(index), values.get(index)));
        }
        output.add(new Break(exitLabel));
      }
      case Statement copy -> output.add(copy);
    }
  }

  private void inlineCall(Call call, List<Statement> output) {
    IrFunction callee = call.callee();
    int calleeOffset = idOffset + call.idOffset();
    int label = calleeOffset + callee.idCount();
    Inliner inliner =
        new Inliner(calleeOffset, siteOffset + call.siteOffset(), call.targets(), label, depth);
    for (int index = 0; index < call.arguments().size(); index++) {
      int id = callee.parameters().get(index).id();
      switch (call.arguments().get(index)) {
        case Array array -> inliner.argumentsById.put(id, array);
        case Expression value ->
            output.add(new Assign(new Variable(calleeOffset + id, value.type()), value));
      }
    }
    output.add(new Block(label, inliner.rewriteBody(callee.body())));
  }

  @Override
  protected Expression rewriteExpression(Expression expression) {
    return resultTargets != null && expression instanceof ScalarParameter(int id, ScalarType type)
        ? new Variable(idOffset + id, type)
        : super.rewriteExpression(expression);
  }

  @Override
  protected Variable rewriteVariable(Variable variable) {
    return new Variable(idOffset + variable.id(), variable.type());
  }

  @Override
  protected Array rewriteArray(Array array) {
    Array argument = argumentsById.get(array.id());
    return argument != null
        ? argument
        : new Array(idOffset + array.id(), array.space(), array.layout(), array.length());
  }

  @Override
  protected int rewriteLabel(int label) {
    return idOffset + label;
  }
}
