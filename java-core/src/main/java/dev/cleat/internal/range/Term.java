package dev.cleat.internal.range;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A product of a non-zero coefficient and atoms.
 *
 * @param atoms the factors, sorted, with repetitions for powers
 */
record Term(long coefficient, List<Atom> atoms) {
  boolean isUniform() {
    return atoms.isEmpty() || atoms.getFirst().isUniform();
  }

  /** Orders terms lexicographically by their atoms, with the constant term last. */
  int compareAtoms(Term other) {
    for (int i = 0; i < atoms.size() && i < other.atoms.size(); i++) {
      int order = atoms.get(i).compareTo(other.atoms.get(i));
      if (order != 0) {
        return order;
      }
    }
    return Integer.compare(other.atoms.size(), atoms.size());
  }

  /** Returns the product, or throws an ArithmeticException if its coefficient overflows. */
  Term multiply(Term other) {
    List<Atom> factors = atoms;
    if (!other.atoms.isEmpty()) {
      factors = new ArrayList<>(atoms);
      factors.addAll(other.atoms);
      factors.sort(null);
    }
    return new Term(Math.multiplyExact(coefficient, other.coefficient), factors);
  }

  /** Returns the quotient, or null if {@code divisor} is not a factor of this term. */
  @Nullable Term divide(Term divisor) {
    if (coefficient % divisor.coefficient != 0 || !atoms.containsAll(divisor.atoms)) {
      return null;
    }
    var factors = new ArrayList<>(atoms);
    for (Atom atom : divisor.atoms) {
      if (!factors.remove(atom)) {
        return null;
      }
    }
    return new Term(coefficient / divisor.coefficient, factors);
  }
}
