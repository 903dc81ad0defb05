package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Binary.Guarantee;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Rewriter;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Statement.Check;
import dev.cleat.internal.ir.Statement.Loop;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;

/**
 * What the prover has established about one function.
 *
 * @param provenSites the sites of the checks that cannot fail
 * @param boundedLoopLabels the labels of the loops that need no interrupt poll
 * @param guarantees what holds for integer operations, keyed on the identity of their nodes
 */
public record ProvenGoals(
    Set<Integer> provenSites,
    Set<Integer> boundedLoopLabels,
    IdentityHashMap<Binary, Guarantee> guarantees) {
  /** Returns {@code function} with these goals in its nodes, and without the proven checks. */
  @SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
  public IrFunction applyTo(IrFunction function) {
    Rewriter rewriter =
        new Rewriter() {
          @Override
          protected void rewriteStatement(Statement statement, List<Statement> output) {
            switch (statement) {
              case Check check when provenSites.contains(check.site()) -> {}
              case Loop loop when boundedLoopLabels.contains(loop.label()) ->
                  output.add(new Loop(loop.label(), rewriteBody(loop.body()), true));
              default -> output.add(copyStatement(statement));
            }
          }

          @Override
          protected Expression rewriteExpression(Expression expression) {
            Expression copy = super.rewriteExpression(expression);
            return expression instanceof Binary original
                    && guarantees.get(original) instanceof Guarantee guarantee
                    && copy instanceof Binary(var operator, var left, var right, _)
                ? new Binary(operator, left, right, guarantee)
                : copy;
          }
        };
    return Passes.simplify(function.withBody(rewriter.rewriteBody(function.body())));
  }
}
