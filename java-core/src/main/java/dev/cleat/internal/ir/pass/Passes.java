package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.ir.Statement;
import dev.cleat.internal.ir.Trees;
import dev.cleat.internal.ir.Verifier;
import java.util.List;
import java.util.function.Function;

/** The ordered list of the passes that run between a front end and the prover. */
public final class Passes {
  /** A transformation that keeps a function's meaning, parameters and site indices. */
  private record Pass(String name, Function<IrFunction, IrFunction> transformation) {
    IrFunction applyTo(IrFunction function) {
      IrFunction result = transformation.apply(function);
      assert verify(result);
      return result;
    }

    private boolean verify(IrFunction result) {
      try {
        return Verifier.verify(result);
      } catch (IllegalStateException e) {
        throw new IllegalStateException("The pass " + name + " produced invalid IR.", e);
      }
    }
  }

  /** These run once, before the simplifications. */
  private static final List<Pass> LOWERINGS =
      List.of(
          new Pass("inline", Inliner::inlineCalls),
          new Pass("replace returns", ReturnReplacer::replaceReturns),
          new Pass("split switches", SwitchSplitter::splitSwitches));

  /** Each of these exposes work for the others, so they run in rounds. */
  private static final List<Pass> SIMPLIFICATIONS =
      List.of(
          new Pass("propagate", Propagator::propagateValues),
          new Pass("dead code", DeadCodeEliminator::removeDeadCode),
          new Pass("control flow", ControlFlowSimplifier::simplifyControlFlow));

  private static final int MAX_ROUND_COUNT = 5;

  private Passes() {}

  /**
   * Inlines all calls, and simplifies the result.
   *
   * @throws IrLimitException if the inlined function is nested too deeply
   */
  public static IrFunction optimize(IrFunction function) {
    IrFunction result = function;
    for (Pass pass : LOWERINGS) {
      result = pass.applyTo(result);
    }
    return simplify(result);
  }

  /** Runs the simplifications until a round removes no statement. */
  static IrFunction simplify(IrFunction function) {
    IrFunction result = function;
    int previousCount = Integer.MAX_VALUE;
    for (int round = 0; round < MAX_ROUND_COUNT; round++) {
      int count = countStatements(result.body());
      if (count == previousCount) {
        break;
      }
      previousCount = count;
      for (Pass pass : SIMPLIFICATIONS) {
        result = pass.applyTo(result);
      }
    }
    return result;
  }

  private static int countStatements(List<Statement> body) {
    int[] count = {0};
    Trees.forEachStatement(body, _ -> count[0]++);
    return count[0];
  }
}
