package dev.cleat.internal.range;

import dev.cleat.internal.range.Atom.Variability;
import java.util.HashMap;
import java.util.Map;

/** Creates the atoms of one analysis. Equal operations on equal operands share an atom. */
public final class AtomTable {
  private final Map<Atom.Definition, Polynomial> derivedAtoms = new HashMap<>();
  private int atomCount;

  /** Returns the number of atoms so far, for {@link Polynomial#isInvariantSince}. */
  public int getAtomCount() {
    return atomCount;
  }

  /** Creates an integer of which only {@code range} is known. */
  public Polynomial createVariable(IntervalNode range, Variability variability) {
    int index = atomCount++;
    int lastVariableIndex = variability == Variability.UNIFORM ? -1 : index;
    return Polynomial.of(
        new Atom(index, new Atom.Variable(range), variability, 0, lastVariableIndex));
  }

  /** Returns the result of an arithmetic operation on mathematical integers. */
  Polynomial apply(IntervalOperation operation, Polynomial left, Polynomial right) {
    if (left.isConstant() && right.isConstant()) {
      Interval result =
          operation.apply(
              Interval.of(left.getConstantTerm()), Interval.of(right.getConstantTerm()));
      if (result.low() == result.high()) {
        return Polynomial.of(result.low());
      }
    }
    return getDerivedAtom(new Atom.Application(operation, left, right), left, right);
  }

  /** Returns the value of {@code type} that has the same low bits as {@code operand}. */
  Polynomial wrap(Polynomial operand, IntegerType type) {
    return getDerivedAtom(new Atom.Wrapped(operand, type), operand, Polynomial.ZERO);
  }

  private Polynomial getDerivedAtom(Atom.Definition definition, Polynomial left, Polynomial right) {
    if (left.isUnknown() || right.isUnknown()) {
      return Polynomial.UNKNOWN;
    }
    Polynomial result = derivedAtoms.get(definition);
    if (result == null) {
      Variability variability = left.getVariability().max(right.getVariability());
      result =
          Polynomial.of(
              new Atom(
                  atomCount++,
                  definition,
                  variability == Variability.UNIFORM
                      ? variability
                      : variability.max(Variability.DERIVED),
                  1 + Math.max(left.getDepth(), right.getDepth()),
                  Math.max(left.getLastVariableIndex(), right.getLastVariableIndex())));
      derivedAtoms.put(definition, result);
    }
    return result;
  }
}
