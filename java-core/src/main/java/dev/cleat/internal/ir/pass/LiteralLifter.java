package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Parameter;
import dev.cleat.internal.ir.Rewriter;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Verifier;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/**
 * Turns floating-point literals into parameters, so that editing one causes no rebuild. Equal
 * literals get separate parameters, since an edit may make them differ.
 *
 * <p>+0, infinities and NaN stay in the code. They are initial values and sentinels, with which the
 * driver simplifies comparisons. -0 is lifted, because PoCL 3.1 can return it instead of a +0 that
 * it is compared with. Divisions by powers of two and squares were rewritten earlier.
 */
public final class LiteralLifter extends Rewriter {
  /** OpenCL guarantees 1,024 bytes of arguments. This many words leave some for hidden ones. */
  private static final int MAX_ARGUMENT_WORD_COUNT = 100;

  /** An array is passed as a pointer, an offset and a length. */
  private static final int WORDS_PER_ARRAY = 3;

  private final IdentityHashMap<Constant, ScalarParameter> parametersByLiteral =
      new IdentityHashMap<>();
  private final List<Constant> literals = new ArrayList<>();
  private final List<Parameter> parameters;
  private final int firstId;
  private final int maxLiteralCount;

  private LiteralLifter(IrFunction function) {
    parameters = new ArrayList<>(function.parameters());
    firstId = function.idCount();
    maxLiteralCount =
        MAX_ARGUMENT_WORD_COUNT
            - parameters.stream().mapToInt(p -> p instanceof Array ? WORDS_PER_ARRAY : 1).sum();
  }

  /** Lifts the literals of an optimized {@code function}, as far as the argument space allows. */
  public static LiftedFunction lift(IrFunction function) {
    LiteralLifter lifter = new LiteralLifter(function);
    List<Statement> body = lifter.rewriteBody(function.body());
    int idCount = function.idCount() + lifter.literals.size();
    IrFunction lifted =
        new IrFunction(
            lifter.parameters, function.resultTypes(), body, idCount, function.floatMode());
    assert Verifier.verify(lifted);
    return new LiftedFunction(lifted, lifter.literals);
  }

  @Override
  protected Expression rewriteExpression(Expression expression) {
    if (expression instanceof Binary(var operator, Constant dividend, var divisor, var guarantee)
        && operator == BinaryOperator.DIVIDE
        && isLiftable(dividend)
        && dividend.toDouble() == 1) {
      // A GPU computes a reciprocal in fewer instructions than a quotient.
      return new Binary(operator, dividend, rewriteExpression(divisor), guarantee);
    }
    if (!(expression instanceof Constant literal && isLiftable(literal))) {
      return super.rewriteExpression(expression);
    }
    // Propagation copies one literal to several uses, which share a parameter.
    ScalarParameter parameter = parametersByLiteral.get(literal);
    if (parameter == null && literals.size() < maxLiteralCount) {
      parameter = new ScalarParameter(firstId + literals.size(), literal.type());
      parametersByLiteral.put(literal, parameter);
      parameters.add(parameter);
      literals.add(literal);
    }
    return parameter != null ? parameter : literal;
  }

  private static boolean isLiftable(Constant literal) {
    return literal.type().isFloatingPoint()
        && Double.compare(literal.toDouble(), 0) != 0
        && Double.isFinite(literal.toDouble());
  }
}
