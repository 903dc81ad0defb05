package dev.cleat.internal.clc.pass.bounds;

import dev.cleat.internal.clc.analysis.CheckSite;
import dev.cleat.internal.clc.analysis.Lvalues;
import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.clc.ast.UnaryOperator;
import java.util.ArrayList;
import java.util.List;

/** Rewrites the checked reads, assignments and divisions of one function. */
final class AccessRewriter {
  private final FunctionRewriter function;
  private final CheckPlan plan;
  private final SupportCode support;
  private final PointerTracker pointers;

  AccessRewriter(
      FunctionRewriter function, CheckPlan plan, SupportCode support, PointerTracker pointers) {
    this.function = function;
    this.plan = plan;
    this.support = support;
    this.pointers = pointers;
  }

  /** Returns whether an access to {@code lvalue} passes through a checked subscript or pointer. */
  boolean isChecked(Expression lvalue) {
    for (Expression part = lvalue; part != null; part = Lvalues.findOwner(part)) {
      if (Lvalues.findPointer(part) != null && !plan.getChecks(part, CheckSite.class).isEmpty()) {
        return true;
      }
    }
    return false;
  }

  Expression rewriteRead(Expression lvalue) {
    Sequence steps = new Sequence(function, lvalue.location());
    List<Expression> checks = new ArrayList<>();
    Expression stable = resolve(lvalue, steps, checks);
    return steps.finish(steps.guard(checks, stable));
  }

  Expression rewriteIncrement(Expression.Unary unary) {
    Sequence steps = new Sequence(function, unary.location());
    List<Expression> checks = new ArrayList<>();
    Expression target = resolve(unary.operand(), steps, checks);
    return steps.finish(
        steps.guard(
            checks,
            new Expression.Unary(unary.location(), unary.type(), unary.operator(), target)));
  }

  /**
   * Rewrites an assignment so that it computes its value in a temporary variable, and stores that
   * if the checks pass. The right side is always evaluated, since it may contain a barrier.
   */
  Expression rewriteAssignment(Expression.Assignment assignment) {
    Sequence steps = new Sequence(function, assignment.location());
    CType type = getPrintableType(assignment.target());
    BinaryOperator operator = assignment.operator();
    // Compilers evaluate the right side first. Where no side effect can tell, the target comes
    // first, so that the fault that is reported is the first in the source.
    Expression value;
    if (!function.hasSideEffects(assignment.value())
        && !function.hasSideEffects(assignment.target())) {
      value = function.rewriteExpression(assignment.value());
    } else if (operator == null) {
      value = steps.store(type, function.rewriteExpression(assignment.value()));
    } else {
      value = evaluateFactors(assignment.value(), steps);
    }
    List<Expression> checks = new ArrayList<>();
    Expression target = resolve(assignment.target(), steps, checks);
    List<Expression> isValid =
        checks.isEmpty() ? checks : List.of(steps.store(CType.Scalar.BOOL, steps.combine(checks)));
    Expression result = steps.store(type, operator == null ? value : steps.guard(isValid, target));
    if (operator != null) {
      for (CheckSite.Division site : plan.getChecks(assignment, CheckSite.Division.class)) {
        value = createSafeDivisor(steps.store(site.type(), result), value, steps);
      }
      steps.add(new Expression.Assignment(assignment.location(), type, operator, result, value));
    }
    steps.add(
        steps.guard(isValid, steps.create(CType.Scalar.VOID, "(void)($0 = $1)", target, result)));
    return steps.finish(result);
  }

  Expression rewriteDivision(Expression.Binary division) {
    Sequence steps = new Sequence(function, division.location());
    CType type = division.type();
    Expression dividend = steps.store(type, function.rewriteExpression(division.left()));
    Expression divisor =
        createSafeDivisor(dividend, function.rewriteExpression(division.right()), steps);
    return steps.finish(
        new Expression.Binary(division.location(), type, division.operator(), dividend, divisor));
  }

  /** Returns the type of an lvalue. One that only the driver knows is represented by its name. */
  private static CType getPrintableType(Expression lvalue) {
    return lvalue.type() instanceof CType.Unknown
        ? new CType.Opaque(Types.getObjectType(lvalue).withoutQualifiers().toString())
        : lvalue.type();
  }

  /** Returns {@code divisor}, with 1 in each component in which the division would trap. */
  private static Expression createSafeDivisor(
      Expression dividend, Expression divisor, Sequence steps) {
    CType type = dividend.type();
    CType.Scalar element = (CType.Scalar) Types.getElementType(type);
    String traps =
        element.isSigned()
            ? "(($1 == ($0)(0)) | (($1 == ($0)(-1)) & ($2 == ($0)(1UL << $3))))"
            : "$1 == ($0)(0)";
    int signBit = element.getSize() * Byte.SIZE - 1;
    return steps.create(
        type, traps + " ? ($0)(1) : $1", type, steps.store(type, divisor), dividend, signBit);
  }

  /**
   * Evaluates the right side of a compound assignment except for its last multiplication, which the
   * compiler may contract with the assignment's addition.
   */
  private Expression evaluateFactors(Expression value, Sequence steps) {
    return switch (value) {
      case Expression.Binary(var location, var type, var operator, var left, var right)
          when operator == BinaryOperator.MULTIPLY ->
          new Expression.Binary(
              location, type, operator, steps.evaluate(left), steps.evaluate(right));
      case Expression.Binary(_, _, var operator, var left, var right)
          when operator == BinaryOperator.COMMA -> {
        steps.add(function.rewriteExpression(left));
        yield evaluateFactors(right, steps);
      }
      case Expression.Unary(var location, var type, var operator, var operand)
          when operator == UnaryOperator.NEGATE || operator == UnaryOperator.PLUS ->
          new Expression.Unary(location, type, operator, evaluateFactors(operand, steps));
      case Expression.Cast(var location, var type, var operand)
          when Types.isSameType(type.type(), operand.type()) ->
          new Expression.Cast(location, type, evaluateFactors(operand, steps));
      default -> steps.evaluate(value);
    };
  }

  /** Returns a stable form of {@code lvalue}, and adds the conditions for accessing it. */
  private Expression resolve(Expression lvalue, Sequence steps, List<Expression> checks) {
    return switch (lvalue) {
      case Expression.Member(var location, var type, var base, var field) ->
          new Expression.Member(location, type, resolve(base, steps, checks), field);
      case Expression.Swizzle(var location, var type, var base, var components) ->
          new Expression.Swizzle(location, type, resolve(base, steps, checks), components);
      case Expression.Subscript(var location, var type, var base, var index)
          when Lvalues.hasDeclaredLength(base) -> {
        Expression array = resolve(base, steps, checks);
        Expression stableIndex = steps.evaluateIndex(index);
        for (CheckSite.IndexAccess site : plan.getChecks(lvalue, CheckSite.IndexAccess.class)) {
          checks.add(SupportCode.createIndexCheck(site, array, stableIndex));
        }
        yield new Expression.Subscript(location, type, array, stableIndex);
      }
      default -> {
        Expression pointer = Lvalues.findPointer(lvalue);
        yield pointer == null
            ? pointers.resolveObject(lvalue, steps)
            : resolveElement(lvalue, pointers.track(pointer, steps), steps, checks);
      }
    };
  }

  private Expression resolveElement(
      Expression lvalue, PointerTracker.Tracked pointer, Sequence steps, List<Expression> checks) {
    Expression index =
        lvalue instanceof Expression.Subscript subscript
            ? steps.evaluateIndex(subscript.index())
            : steps.create(CType.Scalar.INT, "0");
    for (CheckSite.PointerAccess site : plan.getChecks(lvalue, CheckSite.PointerAccess.class)) {
      checks.add(support.createPointerCheck(site, pointer, index));
    }
    return new Expression.Subscript(lvalue.location(), lvalue.type(), pointer.value(), index);
  }
}
