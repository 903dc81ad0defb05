package dev.cleat.internal.range;

import static dev.cleat.internal.range.IntervalOperation.ADD;
import static dev.cleat.internal.range.IntervalOperation.CHECK_WITHIN;
import static dev.cleat.internal.range.IntervalOperation.DIVIDE;
import static dev.cleat.internal.range.IntervalOperation.EXCLUDE;
import static dev.cleat.internal.range.IntervalOperation.HULL;
import static dev.cleat.internal.range.IntervalOperation.INTERSECT;
import static dev.cleat.internal.range.IntervalOperation.MAX;
import static dev.cleat.internal.range.IntervalOperation.MIN;
import static dev.cleat.internal.range.IntervalOperation.MULTIPLY;
import static dev.cleat.internal.range.IntervalOperation.SOLVE_PRODUCT;
import static dev.cleat.internal.range.IntervalOperation.SUBTRACT;

import dev.cleat.internal.range.Atom.Variability;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.Set;

/**
 * What is known on one path through a kernel: bounds on polynomials, and whether a launch can reach
 * the path at all. Immutable; an assumption returns a new instance.
 */
public final class Constraints {
  /** The number of bounds that are kept. Forgetting the oldest one is sound. */
  private static final int MAX_BOUND_COUNT = 64;

  /** A bound on a sum of more terms does not narrow the sum's atoms. */
  private static final int MAX_SOLVED_TERM_COUNT = 6;

  /** How many nested minima and maxima of a guard are expanded. */
  private static final int MAX_EXPANSION_DEPTH = 2;

  private final IntervalGraph graph;

  /** Keyed by polynomials with no uniform term and a content of one. */
  private final SequencedMap<Polynomial, IntervalNode> bounds;

  /** Empty if the path is unreachable, and otherwise zero. */
  private final IntervalNode reachability;

  /** What the guards of the path depend on. */
  private final Set<Variability> guardKinds;

  private final RangeEstimator estimator;

  /** Creates the constraints at the entry of a kernel, where nothing is known. */
  public Constraints(IntervalGraph graph) {
    this(graph, new LinkedHashMap<>(), graph.getPassedCheck(), EnumSet.of(Variability.UNIFORM));
  }

  private Constraints(
      IntervalGraph graph,
      SequencedMap<Polynomial, IntervalNode> bounds,
      IntervalNode reachability,
      Set<Variability> guardKinds) {
    while (bounds.size() > MAX_BOUND_COUNT) {
      bounds.pollFirstEntry();
    }
    this.graph = graph;
    this.bounds = bounds;
    this.reachability = reachability;
    this.guardKinds = guardKinds;
    estimator = new RangeEstimator(graph, bounds);
  }

  /** Returns an interval that contains {@code value} whenever a work-item is on this path. */
  public IntervalNode getRange(Polynomial value) {
    return estimator.estimate(value);
  }

  /** Returns the check that {@code value} is finite and within {@code limits} on this path. */
  public IntervalNode checkWithin(Polynomial value, Interval limits) {
    return graph.apply(CHECK_WITHIN, getRange(value), limits);
  }

  /** Returns the check that {@code value} is not negative on this path. */
  public IntervalNode checkNonNegative(Polynomial value) {
    return graph.apply(IntervalOperation.CHECK_DISJOINT, getRange(value), Interval.NEGATIVE);
  }

  /** Returns {@code node} if a launch can reach this path, and otherwise the empty interval. */
  public IntervalNode restrict(IntervalNode node) {
    return graph.apply(ADD, reachability, node);
  }

  /** Returns whether no launch can reach this path. */
  public boolean isUnreachable() {
    return reachability.isConstant(Interval.EMPTY);
  }

  /** Returns whether {@code value} probably attains the ends of its range on this path. */
  public boolean isTight(Polynomial value) {
    Set<Variability> kinds = addKinds(value);
    return !kinds.contains(Variability.DERIVED)
        && !kinds.contains(Variability.DATA)
        && !(kinds.contains(Variability.GLOBAL_ID) && kinds.contains(Variability.GROUP_ID));
  }

  /** Returns these constraints after a jump. */
  public Constraints markUnreachable() {
    return new Constraints(graph, bounds, graph.getConstant(Interval.EMPTY), guardKinds);
  }

  /** Returns these constraints under a further guard that is not understood. */
  public Constraints markApproximate() {
    return guardKinds.contains(Variability.DATA)
        ? this
        : new Constraints(graph, bounds, reachability, addKinds(Polynomial.UNKNOWN));
  }

  /** Returns the same bounds on a path that every launch reaches. */
  public Constraints markReachable() {
    return new Constraints(graph, bounds, graph.getPassedCheck(), guardKinds);
  }

  /** Returns these constraints, which are as {@linkplain #isTight tight} as {@code earlier}. */
  public Constraints restoreTightness(Constraints earlier) {
    return guardKinds.equals(earlier.guardKinds)
        ? this
        : new Constraints(graph, bounds, reachability, earlier.guardKinds);
  }

  /** Adds the guard {@code value >= 0}, which applies to a launch only if {@code check} passes. */
  public Constraints assumeNonNegative(Polynomial value, IntervalNode check) {
    return assumeNonNegative(value, check, MAX_EXPANSION_DEPTH);
  }

  /** Adds the guard {@code value == 0}, which applies to a launch only if {@code check} passes. */
  public Constraints assumeZero(Polynomial value, IntervalNode check) {
    return addGuard(value, check);
  }

  /** Adds the guard {@code value != 0}, which applies to a launch only if {@code check} passes. */
  public Constraints assumeNonZero(Polynomial value, IntervalNode check) {
    return addGuard(value, graph.apply(EXCLUDE, getRange(value), check));
  }

  /** Adds an invariant, which holds without a guard: {@code value} is in {@code range}. */
  public Constraints addInvariant(Polynomial value, IntervalNode range) {
    return new Constraints(graph, addBounds(value, range), reachability, guardKinds);
  }

  /** Adds a bound on {@code value} like {@link #addInvariant}, but derives none on its atoms. */
  public Constraints addBound(Polynomial value, IntervalNode range) {
    var result = new LinkedHashMap<>(bounds);
    result.putLast(value.getVaryingPart().removeContent(), narrowKey(value, range));
    return new Constraints(graph, result, reachability, guardKinds);
  }

  /** Returns the check that is {@code check} on this path and {@code otherCheck} on another. */
  public IntervalNode joinChecks(IntervalNode check, Constraints other, IntervalNode otherCheck) {
    return check == otherCheck
        ? check
        : graph.apply(HULL, restrict(check), other.restrict(otherCheck));
  }

  /** Returns what is known where this path and {@code other} merge. */
  public Constraints join(Constraints other) {
    if (this == other || other.isUnreachable()) {
      return this;
    }
    if (isUnreachable()) {
      return other;
    }
    var joined = new LinkedHashMap<>(bounds);
    joined.putAll(other.bounds);
    for (var entry : joined.entrySet()) {
      Polynomial key = entry.getKey();
      if (bounds.get(key) != other.bounds.get(key)) {
        entry.setValue(
            graph.apply(HULL, restrict(getRange(key)), other.restrict(other.getRange(key))));
      }
    }
    Set<Variability> kinds = EnumSet.copyOf(guardKinds);
    kinds.addAll(other.guardKinds);
    if (!joined.equals(bounds) || !joined.equals(other.bounds)) {
      kinds.add(Variability.DERIVED);
    }
    return new Constraints(
        graph, joined, graph.apply(HULL, reachability, other.reachability), kinds);
  }

  /** Also applies a guard such as {@code i < min(a, b)} to each of {@code a} and {@code b}. */
  private Constraints assumeNonNegative(Polynomial value, IntervalNode check, int depth) {
    Constraints result = addGuard(value, graph.apply(ADD, check, Interval.NON_NEGATIVE));
    for (Term term : value.terms) {
      if (depth > 0
          && term.atoms().size() == 1
          && term.atoms().getFirst().definition instanceof Atom.Application extremum
          && extremum.operation() == (term.coefficient() > 0 ? MIN : MAX)
          && !term.isUniform()) {
        Polynomial rest = value.subtract(Polynomial.of(term));
        Polynomial first = rest.add(extremum.left().multiply(term.coefficient()));
        Polynomial second = rest.add(extremum.right().multiply(term.coefficient()));
        return result
            .assumeNonNegative(first, check, depth - 1)
            .assumeNonNegative(second, check, depth - 1);
      }
    }
    return result;
  }

  private Constraints addGuard(Polynomial value, IntervalNode range) {
    IntervalNode feasible = graph.apply(INTERSECT, getRange(value), range);
    return new Constraints(
        graph,
        addBounds(value, range),
        restrict(graph.apply(MULTIPLY, feasible, Interval.ZERO)),
        addKinds(value));
  }

  private Set<Variability> addKinds(Polynomial value) {
    Set<Variability> kinds = EnumSet.copyOf(guardKinds);
    kinds.add(value.getVariability());
    for (Atom atom : value.listAtoms()) {
      kinds.add(atom.variability);
    }
    return kinds;
  }

  /** Returns the bounds, with those that follow from {@code value} being in {@code range}. */
  private SequencedMap<Polynomial, IntervalNode> addBounds(Polynomial value, IntervalNode range) {
    Polynomial varying = value.getVaryingPart();
    if (varying.terms.isEmpty() || range.isConstant(Interval.UNBOUNDED)) {
      return bounds;
    }
    var result = new LinkedHashMap<>(bounds);
    Polynomial key = varying.removeContent();
    IntervalNode keyRange = narrowKey(value, range);
    result.putLast(key, keyRange);
    if (key.terms.size() <= MAX_SOLVED_TERM_COUNT) {
      for (Atom atom : key.listAtoms()) {
        Polynomial factor = Polynomial.of(atom);
        if (!atom.isUniform() && !factor.equals(key)) {
          result.putLast(
              factor, narrow(factor, key.divideTerms(atom), key.removeTerms(atom), keyRange));
        } else if (!atom.isUniform()
            && atom.definition instanceof Atom.Application(var operation, var left, var right)
            && operation == DIVIDE) {
          IntervalNode multiple = graph.apply(MULTIPLY, keyRange, getRange(right));
          IntervalNode remainder =
              graph.apply(IntervalOperation.REMAINDER, getRange(left), getRange(right));
          result = new LinkedHashMap<>(addBounds(left, graph.apply(ADD, multiple, remainder)));
          result.putLast(key, keyRange);
        }
      }
    }
    return result;
  }

  /**
   * Returns the range of the key of {@code value}, given that {@code value} is in {@code range}.
   */
  private IntervalNode narrowKey(Polynomial value, IntervalNode range) {
    Polynomial varying = value.getVaryingPart();
    return narrow(
        varying.removeContent(),
        Polynomial.of(varying.getContent()),
        value.subtract(varying),
        range);
  }

  /** Returns the range of {@code x}, given that {@code factor * x + rest} is in {@code range}. */
  private IntervalNode narrow(
      Polynomial x, Polynomial factor, Polynomial rest, IntervalNode range) {
    IntervalNode product = graph.apply(SUBTRACT, range, getRange(rest));
    return graph.apply(
        INTERSECT, getRange(x), graph.apply(SOLVE_PRODUCT, product, getRange(factor)));
  }
}
