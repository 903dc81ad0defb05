package dev.cleat.internal.clc.pass.bounds;

import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.analysis.Lvalues;
import dev.cleat.internal.clc.ast.AddressSpace;
import dev.cleat.internal.clc.ast.BinaryOperator;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.QualifiedType;
import dev.cleat.internal.clc.ast.Symbol;
import dev.cleat.internal.clc.ast.Templates;
import dev.cleat.internal.clc.ast.Types;
import dev.cleat.internal.clc.ast.UnaryOperator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Computes the bounds of the pointers in one function. Bounds hold a byte offset instead of a base
 * address, so they do not change when a pointer is converted to another address space, and private
 * arrays can stay in registers.
 */
final class PointerTracker {
  /** A stable pointer or lvalue, and a stable expression for the bounds of its address. */
  record Tracked(Expression value, Expression bounds) {}

  private final FunctionRewriter function;
  private final CheckPlan plan;
  private final SupportCode support;
  private final Map<Symbol, Symbol.Variable> shadows = new LinkedHashMap<>();

  PointerTracker(FunctionRewriter function, CheckPlan plan, SupportCode support) {
    this.function = function;
    this.plan = plan;
    this.support = support;
  }

  /** Returns the variable that holds the bounds of {@code variable}. */
  Symbol.Variable getShadow(Symbol variable) {
    return shadows.computeIfAbsent(
        variable,
        _ ->
            new Symbol.Variable(
                "cleat_bounds" + shadows.size(),
                QualifiedType.of(SupportCode.BOUNDS_TYPE),
                Symbol.Storage.BLOCK));
  }

  /** Returns the variables for which a shadow has been requested. */
  List<Symbol> getShadowedVariables() {
    return List.copyOf(shadows.keySet());
  }

  /**
   * Adds the evaluation of an original pointer expression to {@code steps}. The bounds are valid if
   * the plan requires them.
   */
  Tracked track(Expression pointer, Sequence steps) {
    Location location = pointer.location();
    return switch (PointerOrigin.classify(pointer, plan.getSites())) {
      case PointerOrigin.Null _ ->
          new Tracked(pointer, SupportCode.createEmptyBounds(location, FaultCode.NO_OBJECT));
      case PointerOrigin.Variable(var symbol) -> new Tracked(pointer, getBounds(symbol, location));
      case PointerOrigin.Update(var symbol) when plan.hasShadow(symbol) ->
          trackUpdate(pointer, symbol, steps);
      case PointerOrigin.Address(var lvalue) -> {
        Tracked object = trackAddress(lvalue, steps);
        yield pointer.type() instanceof CType.Array
            ? object
            : new Tracked(steps.create(pointer.type(), "&$0", object.value), object.bounds);
      }
      case PointerOrigin.Sum(var base, var operator, var index) ->
          advance(track(base, steps), operator, steps.evaluateIndex(index));
      case PointerOrigin.Conversion(var cast) -> {
        Tracked operand = track(cast.operand(), steps);
        yield new Tracked(
            new Expression.Cast(location, cast.writtenType(), operand.value), operand.bounds);
      }
      case PointerOrigin.Choice choice -> trackChoice(choice, pointer.type(), steps);
      case PointerOrigin.Comma(var discarded, var result) -> {
        steps.add(function.rewriteExpression(discarded));
        yield track(result, steps);
      }
      case PointerOrigin.ArgumentField(var argument) when plan.needsRegistration(argument) -> {
        Expression value = steps.store(pointer.type(), function.rewriteExpression(pointer));
        yield new Tracked(
            value,
            steps.create(
                SupportCode.BOUNDS_TYPE,
                "cleat_get_object_bounds($0, $1, (size_t)$2)",
                SupportCode.STATE,
                argument.index(),
                value));
      }
      case PointerOrigin.Result(var call) when plan.hasShadow(call.function()) ->
          new Tracked(
              steps.store(call.type(), function.rewriteExpression(call)),
              steps.store(SupportCode.BOUNDS_TYPE, SupportCode.createReturnedBounds(location)));
      default ->
          new Tracked(
              pointer.type() instanceof CType.Unknown
                  ? function.rewriteExpression(pointer)
                  : steps.store(pointer.type(), function.rewriteExpression(pointer)),
              SupportCode.createEmptyBounds(location, FaultCode.UNKNOWN_OBJECT));
    };
  }

  /** Returns {@code pointer} as {@code type}, after storing its bounds in {@code boundsTarget}. */
  Expression transfer(Expression pointer, CType type, Expression boundsTarget) {
    Sequence steps = new Sequence(function, pointer.location());
    Tracked tracked = track(pointer, steps);
    steps.assign(boundsTarget, tracked.bounds);
    // After a comma, 0 is no longer a null pointer constant.
    return steps.finish(
        PointerOrigin.isNull(tracked.value)
            ? Sequence.createZero(pointer.location(), type)
            : tracked.value);
  }

  /**
   * Returns a stable lvalue for an expression that is not a part of another object, and registers
   * its address if pointers without bounds may refer to it.
   */
  Expression resolveObject(Expression root, Sequence steps) {
    Expression object =
        switch (root) {
          case Expression.Identifier _, Expression.StringLiteral _ -> root;
          case Expression.CompoundLiteral _
              when plan.getSites().findAddressedObject(root).isEmpty() ->
              function.rewriteChildren(root);
          case Expression.CompoundLiteral literal -> {
            CType pointerType =
                new CType.Pointer(literal.writtenType().withAddressSpace(AddressSpace.PRIVATE));
            Expression address = steps.create(pointerType, "&$0", function.rewriteChildren(root));
            yield steps.create(root.type(), "*$0", steps.store(pointerType, address));
          }
          default -> steps.store(root.type(), function.rewriteOperation(root));
        };
    plan.getSites()
        .findAddressedObject(root)
        .filter(plan::needsRegistration)
        .ifPresent(registered -> steps.add(SupportCode.createRegistration(registered, object)));
    return object;
  }

  /** Returns the value in an initializer such as <code>{p}</code>. */
  static Expression removeBraces(Expression initializer) {
    return initializer instanceof Expression.InitializerList(_, _, var elements)
            && elements.size() == 1
        ? removeBraces(elements.getFirst())
        : initializer;
  }

  private Expression getBounds(Symbol.Variable variable, Location location) {
    if (plan.hasShadow(variable)) {
      return Templates.createIdentifier(location, getShadow(variable));
    }
    return plan.findFixedArgument(variable)
        .map(support::createArgumentBounds)
        .orElseGet(() -> SupportCode.createEmptyBounds(location, FaultCode.UNKNOWN_OBJECT));
  }

  private Tracked trackUpdate(Expression update, Symbol.Variable symbol, Sequence steps) {
    Location location = update.location();
    Tracked variable =
        new Tracked(Templates.createIdentifier(location, symbol), getBounds(symbol, location));
    Tracked result = variable;
    Tracked updated;
    if (update instanceof Expression.Assignment(_, _, var operator, _, var value)) {
      updated =
          operator == null
              ? track(value, steps)
              : advance(variable, operator, steps.evaluateIndex(value));
    } else {
      UnaryOperator operator = ((Expression.Unary) update).operator();
      if (operator.isPostfix()) {
        result =
            new Tracked(
                steps.store(update.type(), variable.value),
                steps.store(SupportCode.BOUNDS_TYPE, variable.bounds));
      }
      boolean isIncrement =
          operator == UnaryOperator.PRE_INCREMENT || operator == UnaryOperator.POST_INCREMENT;
      updated =
          advance(
              variable,
              isIncrement ? BinaryOperator.ADD : BinaryOperator.SUBTRACT,
              steps.create(CType.Scalar.INT, "1"));
    }
    steps.assign(variable.bounds, updated.bounds);
    steps.assign(variable.value, updated.value);
    return result;
  }

  private Tracked trackChoice(PointerOrigin.Choice choice, CType type, Sequence steps) {
    Location location = choice.condition().location();
    Expression condition =
        steps.store(CType.Scalar.BOOL, function.rewriteExpression(choice.condition()));
    Sequence trueSteps = steps.createBranch();
    Sequence falseSteps = steps.createBranch();
    Tracked whenTrue = track(choice.whenTrue(), trueSteps);
    Tracked whenFalse = track(choice.whenFalse(), falseSteps);
    if (!trueSteps.isEmpty() || !falseSteps.isEmpty()) {
      steps.add(
          new Expression.Conditional(
              location,
              CType.Scalar.VOID,
              condition,
              trueSteps.finishWithoutResult(),
              falseSteps.finishWithoutResult()));
    }
    return new Tracked(
        new Expression.Conditional(location, type, condition, whenTrue.value, whenFalse.value),
        new Expression.Conditional(
            location, SupportCode.BOUNDS_TYPE, condition, whenTrue.bounds, whenFalse.bounds));
  }

  private Tracked trackAddress(Expression lvalue, Sequence steps) {
    Location location = lvalue.location();
    if (lvalue instanceof Expression.Member(_, var type, var base, var field)) {
      Tracked owner = trackAddress(base, steps);
      Expression offset =
          steps.create(CType.Scalar.ULONG, "__builtin_offsetof($0, $1)", base.type(), field.name());
      return new Tracked(
          new Expression.Member(location, type, owner.value, field),
          SupportCode.advanceBounds(owner.bounds, offset));
    }
    Expression base = Lvalues.findPointer(lvalue);
    if (base != null) {
      Tracked pointer = track(base, steps);
      if (lvalue instanceof Expression.Subscript subscript) {
        pointer = advance(pointer, BinaryOperator.ADD, steps.evaluateIndex(subscript.index()));
      }
      return new Tracked(steps.create(lvalue.type(), "*$0", pointer.value), pointer.bounds);
    }
    Expression object = resolveObject(lvalue, steps);
    return new Tracked(
        object,
        SupportCode.createBounds(
            steps.create(CType.Scalar.ULONG, "sizeof($0)", object),
            plan.getSites().findAddressedObject(lvalue).orElseThrow().index()));
  }

  /** Adds a stable index to a pointer, or subtracts it. */
  private static Tracked advance(Tracked pointer, BinaryOperator operator, Expression index) {
    Location location = index.location();
    CType type = Types.decayArray(pointer.value.type());
    Expression byteCount =
        Templates.createExpression(
            location,
            CType.Scalar.ULONG,
            operator == BinaryOperator.ADD ? "(ulong)$0 * $1" : "-(ulong)$0 * $1",
            index,
            SupportCode.formatElementSize(type));
    return new Tracked(
        new Expression.Binary(location, type, operator, pointer.value, index),
        SupportCode.advanceBounds(pointer.bounds, byteCount));
  }
}
