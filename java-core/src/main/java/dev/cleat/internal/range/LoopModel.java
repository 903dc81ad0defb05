package dev.cleat.internal.range;

import static dev.cleat.internal.range.IntervalOperation.ADD;
import static dev.cleat.internal.range.IntervalOperation.CHECK_DISJOINT;
import static dev.cleat.internal.range.IntervalOperation.CHECK_SUBSET;
import static dev.cleat.internal.range.IntervalOperation.CHECK_WITHIN;
import static dev.cleat.internal.range.IntervalOperation.HULL;
import static dev.cleat.internal.range.IntervalOperation.MAX;
import static dev.cleat.internal.range.IntervalOperation.MULTIPLY;

import dev.cleat.internal.range.Atom.Variability;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Derives the invariants of one loop from its induction variables and its condition.
 *
 * <p>A variable with a fixed step is {@code initial + counter * step}, where the counter is the
 * number of completed iterations. The condition bounds the counter, provided that the variables in
 * it do not overflow; the bound in turn shows that they do not. That argument is an induction over
 * the iterations, and its step becomes a check.
 */
public final class LoopModel {
  /** The numbers of iterations for which a loop counts as bounded. */
  private static final Interval BOUNDED_COUNTS = new Interval(0, 1L << 32);

  private static final Interval GEOMETRIC_COUNTS = new Interval(0, Long.SIZE);
  private static final Interval ONE = new Interval(1, 1);
  private static final Interval NON_POSITIVE = new Interval(Interval.NEGATIVE_INFINITY, 0);

  /**
   * An addition to a variable.
   *
   * @param runCounts how often it can run in an iteration, from zero up; null for exactly once
   */
  public record Step(Polynomial amount, @Nullable IntervalNode runCounts) {}

  private final IntervalGraph graph;
  private final AtomTable atoms;
  private final IntegerArithmetic arithmetic;
  private final Constraints entry;
  private final int firstAtom;
  private final Polynomial counter;

  /** For each step with a varying run count, its total so far and its count in one iteration. */
  private final Map<Polynomial, IntervalNode> stepCounters = new LinkedHashMap<>();

  private Constraints headPath;
  private Constraints continuingPath;
  private IntervalNode inductionCheck;

  /** Starts the model of a loop. Atoms that are created later may differ between iterations. */
  public LoopModel(
      IntervalGraph graph, AtomTable atoms, IntegerArithmetic arithmetic, Constraints entry) {
    this.graph = graph;
    this.atoms = atoms;
    this.arithmetic = arithmetic;
    this.entry = entry;
    firstAtom = atoms.getAtomCount();
    counter = atoms.createVariable(graph.getConstant(Interval.NON_NEGATIVE), Variability.COUNTER);
    headPath = entry;
    continuingPath = entry;
    inductionCheck = graph.getFailedCheck();
  }

  /** Returns whether {@code value} is the same in all iterations. */
  public boolean isInvariant(Polynomial value) {
    return value.isInvariantSince(firstAtom);
  }

  /** Returns the values of a variable to which each iteration adds {@code steps}, in order. */
  public List<Polynomial> createLinearValues(Polynomial initial, List<Step> steps) {
    Polynomial head = initial;
    var increments = new ArrayList<Polynomial>();
    for (Step step : steps) {
      IntervalNode runCounts = step.runCounts();
      if (runCounts == null) {
        head = head.add(counter.multiply(step.amount()));
        increments.add(step.amount());
      } else {
        Polynomial total = createDerived(graph.getConstant(Interval.NON_NEGATIVE));
        stepCounters.put(total, runCounts);
        head = head.add(total.multiply(step.amount()));
        increments.add(createDerived(runCounts).multiply(step.amount()));
      }
    }
    var values = new ArrayList<>(List.of(head));
    for (Polynomial increment : increments) {
      values.add(values.getLast().add(increment));
    }
    return values;
  }

  /** Models a variable that moves toward zero, by a factor of two or more unless it is skipped. */
  public Induction createShrinking(SymbolicInteger initial, boolean conditional) {
    IntervalNode range = graph.apply(HULL, entry.getRange(initial.polynomial()), Interval.ZERO);
    List<Polynomial> values = List.of(createDerived(range), createDerived(range));
    return new Induction(initial.polynomial(), values, null, initial.validity(), !conditional);
  }

  /**
   * Models a variable that is multiplied by {@code factor}, two or more, unless that is skipped.
   */
  public Induction createGrowing(SymbolicInteger initial, long factor, boolean conditional) {
    IntervalNode initialRange = entry.getRange(initial.polynomial());
    Polynomial head = createDerived(graph.apply(MAX, initialRange, Interval.NON_NEGATIVE));
    IntervalNode validity =
        graph.requireBoth(initial.validity(), entry.checkNonNegative(initial.polynomial()));
    return new Induction(
        initial.polynomial(),
        List.of(head, head.multiply(factor)),
        initial.type().getRange(),
        validity,
        !conditional);
  }

  /**
   * Derives the invariants.
   *
   * @param controlling the variables that the condition reads
   * @param condition evaluates the condition on a path, taking those variables to be valid
   */
  public void solve(List<Induction> controlling, Function<Constraints, Predicate> condition) {
    long ignoredCheckCount = arithmetic.getIgnoredCheckCount();
    continuingPath =
        arithmetic.callIgnoringOverflow(
            firstAtom, () -> assumeContinuing(condition.apply(entry), entry));
    boolean conjectured = arithmetic.getIgnoredCheckCount() != ignoredCheckCount;

    // Each invariant is about the head value, and holds again if the next value satisfies it.
    var invariants = new LinkedHashMap<Induction, IntervalNode>();
    inductionCheck = graph.getPassedCheck();
    var counting =
        new Induction(
            Polynomial.ZERO,
            List.of(counter, counter.add(Polynomial.ONE)),
            null,
            inductionCheck,
            false);
    invariants.put(counting, estimateHeadRange(counting));
    for (Induction induction : controlling) {
      invariants.put(induction, estimateHeadRange(induction));
    }
    if (conjectured) {
      Constraints path = addInvariants(invariants, graph.getPassedCheck());
      continuingPath = assumeContinuing(condition.apply(path), path);
    }
    for (var invariant : invariants.entrySet()) {
      Induction induction = invariant.getKey();
      inductionCheck = graph.requireBoth(inductionCheck, checkRecurrence(induction));
      if (conjectured) {
        IntervalNode preserved =
            graph.apply(CHECK_SUBSET, estimateHeadRange(induction), invariant.getValue());
        inductionCheck = graph.requireBoth(inductionCheck, preserved);
      }
    }
    headPath = addInvariants(invariants, inductionCheck);
  }

  /** Returns what is known at the start of each iteration, before the condition. */
  public Constraints getHeadPath() {
    return headPath;
  }

  /** Returns how often the loop's condition can be true. */
  public IntervalNode getIterationCounts() {
    IntervalNode counts = graph.apply(HULL, headPath.getRange(counter), Interval.ZERO);
    return graph.apply(IntervalOperation.INTERSECT, counts, Interval.NON_NEGATIVE);
  }

  /** Returns the check that a variable equals its head value at the start of each iteration. */
  public IntervalNode checkValidity(Induction induction) {
    return graph.requireBoth(inductionCheck, checkRecurrence(induction));
  }

  /** Returns the check that the number of iterations has a bound. */
  public IntervalNode checkBounded(List<Induction> controlling) {
    IntervalNode isCounted =
        graph.apply(CHECK_WITHIN, continuingPath.getRange(counter), BOUNDED_COUNTS);
    return graph.requireBoth(
        inductionCheck, graph.requireEither(isCounted, checkGeometric(controlling)));
  }

  /**
   * Returns the iterations of the nest that this loop heads.
   *
   * @param innerCounts the iterations of the longest inner nest, in one iteration of this loop
   */
  public IntervalNode countNestIterations(List<Induction> controlling, IntervalNode innerCounts) {
    IntervalNode counts =
        graph.apply(
            IntervalOperation.INTERSECT,
            graph.apply(ADD, continuingPath.getRange(counter), ONE),
            graph.apply(ADD, checkGeometric(controlling), GEOMETRIC_COUNTS));
    return graph.apply(MULTIPLY, graph.apply(ADD, counts, inductionCheck), innerCounts);
  }

  /** Returns the check that a result of {@link #countNestIterations} counts as bounded. */
  public IntervalNode checkNestBounded(IntervalNode nestCounts) {
    return graph.apply(CHECK_WITHIN, nestCounts, BOUNDED_COUNTS);
  }

  /** Returns the constraints where the loop's {@code condition} is true. */
  public Constraints assumeContinuing(Predicate condition, Constraints path) {
    return boundStepCounters(assumeNotPassed(condition, condition.split(path).whenTrue()));
  }

  /**
   * Adds that a counter cannot pass a value at which a conjunct such as {@code i != n} stops it.
   */
  private Constraints assumeNotPassed(Predicate conjunct, Constraints path) {
    if (conjunct instanceof Predicate.And(var left, var right, _)) {
      return assumeNotPassed(right, assumeNotPassed(left, path));
    }
    if (conjunct instanceof Predicate.Not(Predicate.Zero(var difference, var validity))
        && !difference.isUnknown()) {
      for (int sign = -1; sign <= 1; sign += 2) {
        Polynomial distance = difference.removeContent().multiply(sign);
        Polynomial initialDistance = distance.add(counter);
        if (isInvariant(initialDistance)) {
          IntervalNode approaches = entry.checkNonNegative(initialDistance);
          return path.assumeNonNegative(
              distance.subtract(Polynomial.ONE), graph.requireBoth(validity, approaches));
        }
      }
    }
    return path;
  }

  /** Returns the check that a positive variable at least doubles or halves in each iteration. */
  private IntervalNode checkGeometric(List<Induction> controlling) {
    IntervalNode check = graph.getFailedCheck();
    for (Induction induction : controlling) {
      if (induction.terminatesIfPositive()) {
        for (Polynomial value : induction.values()) {
          IntervalNode range = continuingPath.getRange(value);
          check = graph.requireEither(check, graph.apply(CHECK_DISJOINT, range, NON_POSITIVE));
        }
      }
    }
    return check;
  }

  private IntervalNode estimateHeadRange(Induction induction) {
    return graph.apply(
        HULL,
        entry.getRange(induction.initial()),
        continuingPath.restrict(continuingPath.getRange(induction.values().getLast())));
  }

  private Constraints addInvariants(Map<Induction, IntervalNode> invariants, IntervalNode check) {
    Constraints path = entry;
    for (var invariant : invariants.entrySet()) {
      IntervalNode range = graph.apply(ADD, invariant.getValue(), check);
      path = path.addInvariant(invariant.getKey().getHeadValue(), range);
    }
    return boundStepCounters(path);
  }

  private Constraints boundStepCounters(Constraints path) {
    Constraints result = path;
    for (var step : stepCounters.entrySet()) {
      IntervalNode totals = graph.apply(MULTIPLY, path.getRange(counter), step.getValue());
      result = result.addInvariant(step.getKey(), totals);
    }
    return result;
  }

  /** Returns the check that no update overflows in an iteration after which the loop continues. */
  private IntervalNode checkRecurrence(Induction induction) {
    IntervalNode check = induction.validity();
    Interval limits = induction.limits();
    if (limits != null) {
      for (Polynomial value : induction.values().subList(1, induction.values().size())) {
        IntervalNode range = continuingPath.restrict(continuingPath.getRange(value));
        check = graph.requireBoth(check, graph.apply(CHECK_WITHIN, range, limits));
      }
    }
    return check;
  }

  private Polynomial createDerived(IntervalNode range) {
    return atoms.createVariable(range, Variability.DERIVED);
  }
}
