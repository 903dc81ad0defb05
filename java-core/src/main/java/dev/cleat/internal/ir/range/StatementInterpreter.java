package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.Address;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.range.Value.Condition;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.IntervalOperation;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.Predicate;
import dev.cleat.internal.range.SymbolicInteger;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Interprets statements. It visits each one once, and a loop's body in a state that covers all
 * iterations. A trial, with which {@link LoopHead} examines one iteration, states no goals and does
 * not enter inner loops.
 */
final class StatementInterpreter {
  /** The key of the states that leave the function, which is the same for any results. */
  private static final Statement RETURN = new Statement.Return(List.of());

  private final Analysis analysis;
  private final ExpressionInterpreter expressions;
  private final boolean isTrial;

  /** The merged state of the executions of each jump whose target has not been reached yet. */
  private final Map<Statement, State> pendingJumps = new HashMap<>();

  /** The number of jumps so far whose target has not been reached yet, by jump and in total. */
  private final Map<Statement, Integer> jumpCounts = new HashMap<>();

  private int pendingJumpCount;
  private State state;

  /** The iterations of the longest loop nest so far in the current loop, or null if it has none. */
  private @Nullable IntervalNode longestNestCounts;

  StatementInterpreter(Analysis analysis, State state, boolean isTrial) {
    this.analysis = analysis;
    this.state = state;
    this.isTrial = isTrial;
    expressions = new ExpressionInterpreter(analysis, isTrial);
  }

  void interpretFunction() {
    interpretBody(analysis.function.body());
    joinJumps(RETURN);
    analysis.accesses.setExitState(state);
  }

  /** Interprets the body of {@code loop}, and returns the state in which the loop repeats. */
  State interpretIteration(Statement.Loop loop) {
    interpretBody(loop.body());
    joinJumps(new Statement.Continue(loop.label()));
    return state;
  }

  private void interpretBody(List<Statement> body) {
    body.forEach(this::interpret);
  }

  private void interpret(Statement statement) {
    analysis.addWork(1);
    switch (statement) {
      case Statement.Assign(var target, var value) ->
          state.assign(target, expressions.evaluate(value, state));
      case Statement.Load(var target, var address) -> {
        visitAccess(statement, address);
        state.assignUnknown(target);
      }
      case Statement.Store(var address, var value) -> {
        expressions.evaluate(value, state);
        visitAccess(statement, address);
      }
      case Statement.Atomic(var target, _, var address, var operands) -> {
        operands.forEach(operand -> expressions.evaluate(operand, state));
        visitAccess(statement, address);
        state.assignUnknown(target);
      }
      case Statement.Barrier _ -> {}
      case Statement.Check check -> interpretCheck(check);
      case Statement.If branch -> interpretIf(branch);
      case Statement.Switch _, Statement.Block _, Statement.Loop _ -> interpretRegion(statement);
      case Statement.Break _, Statement.Continue _ -> jump(statement);
      case Statement.Return(var results) -> {
        results.forEach(result -> expressions.evaluate(result, state));
        jump(RETURN);
      }
      case Statement.Call _ ->
          throw new IllegalArgumentException("function must have no calls, but has one.");
    }
  }

  private void visitAccess(Statement access, Address address) {
    if (!isTrial) {
      SymbolicInteger index = expressions.evaluateInteger(address.index(), state);
      analysis.goals.addIndexExpressions(List.of(address.index()));
      analysis.accesses.addAccess(access, address, index, state);
    }
  }

  private void interpretCheck(Statement.Check check) {
    if (isTrial) {
      return;
    }
    Constraints path = state.path;
    check.values().forEach(value -> expressions.evaluate(value, state));
    Condition condition = expressions.evaluateCondition(check.condition(), state);
    IntervalNode failed = analysis.graph.getFailedCheck();
    IntervalNode proof =
        condition.prover() != null
            ? condition.prover().apply(path)
            : condition.predicate().split(path.markReachable()).whenFalse().restrict(failed);
    analysis.goals.addCheck(check, proof, path);
    // Only a check that no launch can prove says something new. In a kernel with barriers, a
    // work-item continues after a fault.
    if (proof.isConstant(Interval.UNBOUNDED) && !analysis.uses.hasBarrier()) {
      state.path = condition.predicate().split(path).whenTrue().restoreTightness(path);
    }
  }

  private void interpretIf(Statement.If branch) {
    State entry = state;
    Predicate predicate = expressions.evaluateCondition(branch.condition(), entry).predicate();
    Predicate.Outcomes outcomes = predicate.split(entry.path);
    int previousJumpCount = pendingJumpCount;
    state = entry.enterBranch(branch.condition(), predicate, outcomes.whenTrue());
    interpretBody(branch.thenBody());
    State thenState = state;
    state = entry.enterBranch(branch.condition(), predicate.negate(), outcomes.whenFalse());
    interpretBody(branch.elseBody());
    boolean addsNoConstraint =
        thenState.path == outcomes.whenTrue() && state.path == outcomes.whenFalse();
    state = thenState.join(predicate, state);
    if (addsNoConstraint) {
      state.path = entry.path;
    } else if (pendingJumpCount == previousJumpCount) {
      state.path = state.path.restoreTightness(entry.path);
    }
  }

  private void interpretRegion(Statement region) {
    Constraints entryPath = state.path;
    State.Guard entryGuard = state.lastGuard;
    int previousJumpCount = pendingJumpCount;
    if (region instanceof Statement.Switch choice) {
      interpretSwitch(choice);
    } else if (region instanceof Statement.Block(int label, var body)) {
      interpretBody(body);
      joinJumps(new Statement.Break(label));
    } else if (isTrial) {
      skipLoop((Statement.Loop) region);
    } else {
      interpretLoop((Statement.Loop) region);
    }
    // Unless a jump has left the region, each work-item that has entered it continues here.
    if (pendingJumpCount == previousJumpCount) {
      state.path = state.path.restoreTightness(entryPath);
      state.lastGuard = entryGuard;
    }
  }

  private void interpretSwitch(Statement.Switch choice) {
    State entry = state;
    SymbolicInteger selector =
        analysis.arithmetic.makeExact(
            expressions.evaluateInteger(choice.selector(), entry), entry.path);
    state = entry.copy();
    state.path = entry.path.markApproximate();
    interpretBody(choice.defaultBody());
    State merged = state;
    for (Statement.Switch.Case branch : choice.cases()) {
      long minKey = Collections.min(branch.keys());
      long maxKey = Collections.max(branch.keys());
      state = entry.copy();
      state.path = entry.path.markApproximate();
      // An unsigned key from 2^63 on is negative as a long.
      if (minKey >= 0 || selector.type().signed()) {
        Polynomial value = selector.polynomial();
        state.path =
            state
                .path
                .assumeNonNegative(value.subtract(Polynomial.of(minKey)), selector.validity())
                .assumeNonNegative(Polynomial.of(maxKey).subtract(value), selector.validity());
      }
      interpretBody(branch.body());
      merged = merged.join(state);
    }
    state = merged;
  }

  private void interpretLoop(Statement.Loop loop) {
    IntervalNode siblingCounts = longestNestCounts;
    longestNestCounts = null;
    var head = new LoopHead(analysis, loop, state);
    head.enterLoop();
    interpretIteration(loop);
    IntervalNode nestCounts = head.leaveLoop(longestNestCounts);
    longestNestCounts =
        siblingCounts == null
            ? nestCounts
            : analysis.graph.apply(IntervalOperation.HULL, siblingCounts, nestCounts);
    state.path = state.path.markUnreachable();
    joinJumps(new Statement.Break(loop.label()));
  }

  /** Applies any effect that {@code loop} may have. */
  private void skipLoop(Statement.Loop loop) {
    VariableUses.LoopEffects effects = analysis.uses.getEffects(loop);
    effects.assignedVariables().forEach(state::assignUnknown);
    effects.outerJumps().forEach(this::addJump);
  }

  private void jump(Statement jump) {
    addJump(jump);
    state.path = state.path.markUnreachable();
  }

  private void addJump(Statement jump) {
    pendingJumps.merge(jump, state.copy(), State::join);
    jumpCounts.merge(jump, 1, Integer::sum);
    pendingJumpCount++;
  }

  /** Merges the states that have jumped to the current point into the current one. */
  private void joinJumps(Statement jump) {
    State arriving = pendingJumps.remove(jump);
    if (arriving != null) {
      state = state.join(arriving);
      pendingJumpCount -= Objects.requireNonNull(jumpCounts.remove(jump));
    }
  }
}
