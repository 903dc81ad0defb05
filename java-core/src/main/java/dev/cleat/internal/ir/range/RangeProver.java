package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.Array;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.IrFunction;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.launch.LaunchProof;
import dev.cleat.internal.range.launch.LaunchValues;
import dev.cleat.internal.range.launch.ProofResult;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * The range analysis of one kernel. It runs once, and leaves short programs that each launch
 * evaluates with its range, its integer arguments and the lengths of its arrays. Thread-safe.
 *
 * <p>Its sites are goals: that a check passes, that a loop is bounded, or that an operation does
 * not overflow. A launch passes the length of an array as the integer of that parameter.
 */
public final class RangeProver {
  private final IrFunction function;
  private final List<Goals.Goal> goals;
  private final BitSet conditionalGoals;
  private final LaunchProof proof;
  private final FootprintProof footprints;

  /** Analyses {@code function}, which must have no calls. */
  public RangeProver(IrFunction function) {
    this.function = function;
    Analysis analysis = new Analysis(function, Map.of()).run();
    analysis.goals.abandonUnstableGuarantees(analysis.uses);
    goals = analysis.goals.getGoals();
    conditionalGoals = analysis.goals.findConditionalGoals();
    proof = analysis.conditions.compile(analysis.inputs, goals.size());
    footprints = new FootprintProof(analysis);
  }

  /**
   * Returns {@code function} with the goals that hold in every call: without the checks that cannot
   * fail, and with its bounded loops and its operations that cannot overflow marked.
   *
   * @param function a function that has no calls
   * @param parameterRanges the values that some integer parameters are known to be within
   */
  public static IrFunction applyStaticProof(
      IrFunction function, Map<ScalarParameter, Interval> parameterRanges) {
    Goals goals = new Analysis(function, parameterRanges).run().goals;
    return Goals.apply(function, goals.getGoals(), goals.findConditionalGoals());
  }

  /** Returns the goals that {@code launch} does not prove, as {@link LaunchProof#evaluate} does. */
  public ProofResult evaluate(LaunchValues launch) {
    return proof.evaluate(launch);
  }

  /** Returns the elements of each array parameter that {@code launch} may access. */
  public Map<Array, Footprint> findFootprints(LaunchValues launch) {
    return footprints.evaluate(launch);
  }

  /** Returns a new set of the goals that some launch may leave unproven. */
  public BitSet getConditionalGoals() {
    return (BitSet) conditionalGoals.clone();
  }

  /** Returns the kernel for the launches that prove all goals except {@code unprovenGoals}. */
  public IrFunction specialize(BitSet unprovenGoals) {
    return Goals.apply(function, goals, unprovenGoals);
  }
}
