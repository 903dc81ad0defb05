package dev.cleat.internal.parallel;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.Expression.WorkItem;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Rewriter;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.range.launch.LaunchInputs;
import java.util.ArrayList;

/**
 * Makes a kernel take the offsets of its range as its last arguments, so that the driver can launch
 * it from zero. NVIDIA keeps an offset in a signed 32-bit integer.
 */
final class OffsetRewriter extends Rewriter {
  private static final int OFFSET_COUNT = LaunchInputs.MAX_DIMENSION_COUNT;

  private final int firstId;

  private OffsetRewriter(int firstId) {
    this.firstId = firstId;
  }

  /** Returns {@code function} with one more long parameter for each of the three dimensions. */
  static IrFunction addOffsetParameters(IrFunction function) {
    var rewriter = new OffsetRewriter(function.idCount());
    var parameters = new ArrayList<>(function.parameters());
    for (int dimension = 0; dimension < OFFSET_COUNT; dimension++) {
      parameters.add(rewriter.getOffset(dimension));
    }
    return new IrFunction(
        parameters,
        function.resultTypes(),
        rewriter.rewriteBody(function.body()),
        function.idCount() + OFFSET_COUNT,
        function.floatMode());
  }

  @Override
  protected Expression rewriteExpression(Expression expression) {
    return switch (expression) {
      case WorkItem(var query, int dimension) when query == WorkItem.Query.GLOBAL_ID ->
          new Expression.Binary(BinaryOperator.ADD, expression, getOffset(dimension));
      case WorkItem(var query, int dimension) when query == WorkItem.Query.GLOBAL_OFFSET ->
          getOffset(dimension);
      default -> super.rewriteExpression(expression);
    };
  }

  private ScalarParameter getOffset(int dimension) {
    return new ScalarParameter(firstId + dimension, ScalarType.LONG);
  }
}
