package dev.cleat.internal.clc.pass.bounds;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Nodes;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Templates;
import dev.cleat.internal.clc.ast.Types;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds a comma expression. Its steps evaluate operands once and in order into temporary
 * variables, so that a check and an access can both use them. An expression is called stable if it
 * has no side effects and may be evaluated again after the steps.
 */
final class Sequence {
  /** The type of 1.0, which is float on a device without double precision. */
  private static final CType LITERAL_TYPE = new CType.Opaque("__typeof__(1.0)");

  private final FunctionRewriter function;
  private final Location location;
  private final List<Expression> steps = new ArrayList<>();

  Sequence(FunctionRewriter function, Location location) {
    this.function = function;
    this.location = location;
  }

  /** Returns an empty sequence, for steps that are evaluated only under a condition. */
  Sequence createBranch() {
    return new Sequence(function, location);
  }

  boolean isEmpty() {
    return steps.isEmpty();
  }

  void add(Expression step) {
    steps.add(step);
  }

  void assign(Expression target, Expression value) {
    add(new Expression.Assignment(location, target.type(), null, target, value));
  }

  /** Adds a step that converts a rewritten value to {@code type}, and returns its variable. */
  Expression store(CType type, Expression value) {
    Expression temporary = function.declareTemporary(type, location);
    assign(temporary, value);
    return temporary;
  }

  /**
   * Rewrites an original operand and returns its stable value. An operand that cannot be copied,
   * such as an image, is only rewritten.
   */
  Expression evaluate(Expression operand) {
    Expression value = function.rewriteExpression(operand);
    boolean isCopyable =
        operand.type() instanceof CType.Scalar || operand.type() instanceof CType.Vector;
    if (!isCopyable || isConstant(operand)) {
      return value;
    }
    return store(hasLiteralType(operand) ? LITERAL_TYPE : operand.type(), value);
  }

  /** Evaluates an integer operand, also one whose type only the driver knows. */
  Expression evaluateIndex(Expression index) {
    return index.type() instanceof CType.Unknown
        ? store(CType.Scalar.LONG, function.rewriteExpression(index))
        : evaluate(index);
  }

  /** Creates an expression from a format of {@link Templates}. It is not added as a step. */
  Expression create(CType type, String format, Object... arguments) {
    return Templates.createExpression(location, type, format, arguments);
  }

  /** Returns an expression that evaluates the steps, and then {@code result}. */
  Expression finish(Expression result) {
    return steps.isEmpty()
        ? result
        : create(Types.decayArray(result.type()), "$0, $1", steps, result);
  }

  /** Returns an expression of type void that evaluates the steps. */
  Expression finishWithoutResult() {
    return finish(create(CType.Scalar.VOID, "(void)0"));
  }

  /** Returns {@code value} if all {@code conditions} hold. Otherwise it is zero, unevaluated. */
  Expression guard(List<Expression> conditions, Expression value) {
    if (conditions.isEmpty()) {
      return value;
    }
    CType type = value.type();
    if (type instanceof CType.Opaque) {
      // An event cannot be the result of a conditional expression.
      Expression result = store(type, create(CType.Scalar.INT, "0"));
      add(guard(conditions, create(CType.Scalar.VOID, "(void)($0 = $1)", result, value)));
      return result;
    }
    Expression choice =
        new Expression.Conditional(
            location, type, combine(conditions), value, createZero(location, type));
    boolean isPromoted = !Types.isSameType(Types.promoteInteger(type), type);
    return isPromoted ? new Expression.Cast(location, QualifiedType.of(type), choice) : choice;
  }

  /** Returns the conjunction of one or more conditions. It evaluates all, and so has no branch. */
  Expression combine(List<Expression> conditions) {
    return conditions.stream()
        .reduce((left, right) ->
            new Expression.Binary(
                location, CType.Scalar.INT, BinaryOperator.BITWISE_AND, left, right))
        .orElseThrow();
  }

  static Expression createZero(Location location, CType type) {
    String format =
        switch (type) {
          case CType.Struct _ -> "($0){0}";
          case CType.Unknown _ -> "0";
          default -> "($0)(0)";
        };
    return Templates.createExpression(location, type, format, type);
  }

  /** Returns whether an expression is a double only because it contains a literal such as 0.5. */
  private static boolean hasLiteralType(Expression expression) {
    if (expression.type() != CType.Scalar.DOUBLE
        || expression instanceof Expression.Cast
        || expression instanceof Expression.Call) {
      return false;
    }
    List<Expression> doubleOperands =
        Nodes.getChildren(expression).stream()
            .filter(Expression.class::isInstance)
            .map(Expression.class::cast)
            .filter(operand -> Types.getElementType(operand.type()) == CType.Scalar.DOUBLE)
            .toList();
    return doubleOperands.isEmpty()
        ? isConstant(expression)
        : doubleOperands.stream().allMatch(Sequence::hasLiteralType);
  }

  private static boolean isConstant(Expression operand) {
    return operand instanceof Expression.IntegerLiteral
        || operand instanceof Expression.FloatLiteral
        || operand instanceof Expression.Predefined
        || operand instanceof Expression.Unevaluated;
  }
}
