package dev.cleat.internal.clc.pass.bounds;

import dev.cleat.internal.clc.analysis.Builtins;
import dev.cleat.internal.clc.analysis.CheckSite;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;

/** Rewrites the calls in one function: it passes bounds to helpers, and checks built-ins. */
final class CallRewriter {
  private final FunctionRewriter function;
  private final CheckPlan plan;
  private final SupportCode support;
  private final PointerTracker pointers;

  CallRewriter(
      FunctionRewriter function, CheckPlan plan, SupportCode support, PointerTracker pointers) {
    this.function = function;
    this.plan = plan;
    this.support = support;
    this.pointers = pointers;
  }

  /** Appends the bounds and the check state that the callee expects. */
  Expression rewriteCall(Expression.Call call) {
    Sequence steps = new Sequence(function, call.location());
    List<Integer> boundedIndices = plan.getBoundedParameters(call.function());
    boolean isOrderVisible =
        !boundedIndices.isEmpty() && call.arguments().stream().anyMatch(function::hasSideEffects);
    List<Expression> arguments = new ArrayList<>();
    List<Expression> hiddenArguments = new ArrayList<>();
    for (Expression argument : call.arguments()) {
      if (boundedIndices.contains(arguments.size())) {
        PointerTracker.Tracked pointer = pointers.track(argument, steps);
        arguments.add(pointer.value());
        hiddenArguments.add(pointer.bounds());
      } else {
        arguments.add(
            isOrderVisible ? steps.evaluate(argument) : function.rewriteExpression(argument));
      }
    }
    if (plan.hasState(call.function())) {
      hiddenArguments.add(steps.create(CType.UNKNOWN, SupportCode.STATE));
    }
    arguments.addAll(hiddenArguments);
    return steps.finish(
        new Expression.Call(call.location(), call.type(), call.function(), List.copyOf(arguments)));
  }

  /**
   * Rewrites a call that has a checked site, so that it is skipped after a failed check. A call
   * that a whole group must make is never skipped, but gets an element count of zero.
   */
  Expression rewriteBuiltinCall(Expression.BuiltinCall call) {
    Sequence steps = new Sequence(function, call.location());
    IdentityHashMap<Expression, PointerTracker.Tracked> tracked = new IdentityHashMap<>();
    IdentityHashMap<Expression, Expression> values = new IdentityHashMap<>();
    for (Expression argument : call.arguments()) {
      if (Builtins.isPointer(argument)) {
        PointerTracker.Tracked pointer = pointers.track(argument, steps);
        tracked.put(argument, pointer);
        values.put(argument, pointer.value());
      } else {
        values.put(
            argument,
            isExtentOperand(call, argument)
                ? steps.evaluateIndex(argument)
                : steps.evaluate(argument));
      }
    }
    List<Expression> checks = new ArrayList<>();
    for (CheckSite.ImageAccess site : plan.getChecks(call, CheckSite.ImageAccess.class)) {
      checks.addAll(
          SupportCode.createImageChecks(
              site, getOperand(values, site.getImage()), getOperand(values, site.getCoordinate())));
    }
    Expression count = null;
    for (CheckSite.PointerAccess site : plan.getChecks(call, CheckSite.PointerAccess.class)) {
      checks.add(createCheck(site, getOperand(tracked, site.pointer()), values, steps));
      count = site.extent().count();
    }
    if (count != null) {
      Expression stableCount = getOperand(values, count);
      Expression isValid =
          steps.create(CType.Scalar.BOOL, "$0 != 0 && $1", stableCount, steps.combine(checks));
      values.put(count, steps.guard(List.of(isValid), stableCount));
      checks = List.of();
    }
    List<Expression> arguments =
        call.arguments().stream().map(argument -> getOperand(values, argument)).toList();
    return steps.finish(
        steps.guard(
            checks,
            new Expression.BuiltinCall(call.location(), call.type(), call.name(), arguments)));
  }

  /** Returns whether a check reads {@code argument} as an offset, a count or a stride. */
  @SuppressWarnings("ReferenceEquality") // Nodes are identified by reference.
  private boolean isExtentOperand(Expression.BuiltinCall call, Expression argument) {
    return plan.getChecks(call, CheckSite.PointerAccess.class).stream()
        .map(CheckSite.PointerAccess::extent)
        .anyMatch(extent ->
            extent.offset() == argument
                || extent.count() == argument
                || extent.stride() == argument);
  }

  private Expression createCheck(
      CheckSite.PointerAccess site,
      PointerTracker.Tracked pointer,
      IdentityHashMap<Expression, Expression> values,
      Sequence steps) {
    CheckSite.Extent extent = site.extent();
    if (extent.count() == null) {
      Expression offset =
          extent.offset() == null
              ? steps.create(CType.Scalar.INT, "0")
              : getOperand(values, extent.offset());
      return support.createPointerCheck(site, pointer, offset);
    }
    Expression stride =
        extent.stride() == null
            ? steps.create(CType.Scalar.INT, "1")
            : getOperand(values, extent.stride());
    return support.createSpanCheck(site, pointer, getOperand(values, extent.count()), stride);
  }

  private static <T> T getOperand(IdentityHashMap<Expression, T> operands, Expression argument) {
    return Objects.requireNonNull(operands.get(argument));
  }
}
