package dev.cleat.internal.range;

/**
 * An integer that a polynomial treats as indivisible. It has one value in each execution of the
 * code that created it, so a constraint on it never goes out of date. Compared by identity.
 */
public final class Atom implements Comparable<Atom> {
  /** What an atom's value depends on, from the most predictable to the least. */
  public enum Variability {
    /** Only on the launch, like a scalar argument. */
    UNIFORM,
    /** On the iteration of a loop. It takes every value of its interval, as do the IDs. */
    COUNTER,
    /** On the global ID of the work-item. */
    GLOBAL_ID,
    /** On the group ID or local ID of the work-item, which are correlated with the global ID. */
    GROUP_ID,
    /** On counters and IDs, in a way that intervals only approximate. */
    DERIVED,
    /** On memory, or on anything else that is not analysed. */
    DATA;

    /** Returns the less predictable of the two. */
    public Variability max(Variability other) {
      return compareTo(other) >= 0 ? this : other;
    }
  }

  /** How an atom's interval is computed. */
  sealed interface Definition {}

  /** A value of which only the interval is known. */
  record Variable(IntervalNode range) implements Definition {}

  /** The result of an operation on mathematical integers. */
  record Application(IntervalOperation operation, Polynomial left, Polynomial right)
      implements Definition {}

  /** The value of {@code type} that has the same low bits as {@code operand}. */
  record Wrapped(Polynomial operand, IntegerType type) implements Definition {}

  final int index;
  final Definition definition;
  final Variability variability;

  /** The nesting depth of the definition, which is zero for a variable. */
  final int depth;

  /** The greatest index of a non-uniform variable that the value depends on, or -1. */
  final int lastVariableIndex;

  Atom(
      int index, Definition definition, Variability variability, int depth, int lastVariableIndex) {
    this.index = index;
    this.definition = definition;
    this.variability = variability;
    this.depth = depth;
    this.lastVariableIndex = lastVariableIndex;
  }

  boolean isUniform() {
    return variability == Variability.UNIFORM;
  }

  /** Orders atoms for elimination: uniform atoms last, and otherwise the newest first. */
  @Override
  public int compareTo(Atom other) {
    int order = Boolean.compare(isUniform(), other.isUniform());
    return order != 0 ? order : Integer.compare(other.index, index);
  }

  @Override
  public boolean equals(Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return index;
  }
}
