package dev.cleat.internal.ir.range;

import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.range.Value.Condition;
import dev.cleat.internal.range.Atom.Variability;
import dev.cleat.internal.range.AtomTable;
import dev.cleat.internal.range.Constraints;
import dev.cleat.internal.range.IntegerArithmetic;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalGraph;
import dev.cleat.internal.range.IntervalNode;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.Predicate;
import dev.cleat.internal.range.SymbolicInteger;
import java.util.function.Supplier;

/** Creates abstract values, converts them, and merges them where paths meet. */
final class Values {
  /** A path that merges with another, and a condition that holds on it. */
  record Branch(Constraints path, Supplier<Predicate> guard) {}

  static final Value REAL = new Value.Real();
  static final Condition UNKNOWN_CONDITION = new Condition(Predicate.UNKNOWN);

  private final IntervalGraph graph;
  private final IntegerArithmetic arithmetic;
  private final Condition alwaysTrue;
  private final Condition alwaysFalse;
  private final AtomTable atoms;
  private final Flags flags;

  Values(IntervalGraph graph, AtomTable atoms, IntegerArithmetic arithmetic) {
    this.atoms = atoms;
    this.graph = graph;
    this.arithmetic = arithmetic;
    alwaysTrue = new Condition(new Predicate.NonNegative(Polynomial.ZERO, graph.getPassedCheck()));
    alwaysFalse = new Condition(alwaysTrue.predicate().negate());
    flags = new Flags(alwaysTrue.predicate());
  }

  Value createConstant(Expression.Constant constant) {
    ScalarType type = constant.type();
    if (type.isInteger()) {
      return new Value.Integral(
          arithmetic.createConstant(Integers.toIntegerType(type), constant.bits()));
    }
    return type.isFloatingPoint() ? REAL : constant.bits() != 0 ? alwaysTrue : alwaysFalse;
  }

  /** Creates an arbitrary value of {@code type}, about which guards can then add constraints. */
  Value createUnknown(ScalarType type) {
    if (type.isInteger()) {
      return new Value.Integral(arithmetic.createUnknown(Integers.toIntegerType(type)));
    }
    return type.isFloatingPoint() ? REAL : UNKNOWN_CONDITION;
  }

  /** Creates an arbitrary integer from {@code low} to {@code high}. */
  Value createBounded(ScalarType type, long low, long high) {
    IntervalNode range = graph.getConstant(new Interval(low, high));
    return new Value.Integral(
        arithmetic.createVariable(Integers.toIntegerType(type), range, Variability.DATA));
  }

  /** Converts a condition to 0 or 1. */
  Value convertToInteger(Predicate predicate, ScalarType type, Constraints path) {
    return select(
        predicate,
        predicate.split(path.markReachable()),
        createConstant(new Expression.Constant(type, 1)),
        createConstant(new Expression.Constant(type, 0)));
  }

  /** Returns {@code isZero}, the predicate that {@code value} is zero, with its consequences. */
  Predicate addImplications(SymbolicInteger value, Predicate isZero) {
    return flags.addImplications(value, isZero);
  }

  /** Returns {@code condition ? ifTrue : ifFalse}. */
  Value select(Predicate condition, Predicate.Outcomes outcomes, Value ifTrue, Value ifFalse) {
    return join(
        condition,
        ifTrue,
        new Branch(outcomes.whenTrue(), () -> condition),
        ifFalse,
        new Branch(outcomes.whenFalse(), condition::negate));
  }

  /**
   * Returns the value where two paths merge.
   *
   * @param condition true on the first path and false on the second
   */
  @SuppressWarnings("ReferenceEquality") // Comparing predicates by value would traverse them.
  Value join(
      Predicate condition, Value first, Branch firstBranch, Value second, Branch secondBranch) {
    Constraints firstPath = firstBranch.path;
    Constraints secondPath = secondBranch.path;
    if (first == second || secondPath.isUnreachable()) {
      return first;
    }
    if (firstPath.isUnreachable()) {
      return second;
    }
    if (first instanceof Value.Integral(var left) && second instanceof Value.Integral(var right)) {
      int atomCount = atoms.getAtomCount();
      SymbolicInteger joined = arithmetic.join(condition, left, firstPath, right, secondPath);
      if (!joined.polynomial().isInvariantSince(atomCount)) {
        flags.addJoin(joined, left, firstBranch.guard, right, secondBranch.guard);
      }
      return new Value.Integral(joined);
    }
    if (!(first instanceof Condition left && second instanceof Condition right)) {
      return REAL;
    }
    if (right == alwaysFalse || right == alwaysTrue) {
      return joinWithConstant(condition, left.predicate(), right == alwaysTrue);
    }
    return left == alwaysFalse || left == alwaysTrue
        ? joinWithConstant(condition.negate(), right.predicate(), left == alwaysTrue)
        : UNKNOWN_CONDITION;
  }

  /** Returns {@code condition ? operand : constant}. */
  private static Value joinWithConstant(Predicate condition, Predicate operand, boolean constant) {
    return new Condition(constant ? condition.negate().or(operand) : condition.and(operand));
  }
}
