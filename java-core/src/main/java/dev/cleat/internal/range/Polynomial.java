package dev.cleat.internal.range;

import dev.cleat.internal.range.Atom.Variability;
import java.util.ArrayList;
import java.util.List;

/**
 * An immutable polynomial in atoms, over the mathematical integers, in a canonical form. A result
 * that exceeds the limits on size is {@link #UNKNOWN}, which propagates like a NaN.
 */
public final class Polynomial {
  private static final int MAX_TERM_COUNT = 32;
  private static final int MAX_DEGREE = 6;

  public static final Polynomial ZERO = new Polynomial(List.of());
  public static final Polynomial ONE = of(1);

  /** An integer of which nothing is known, not even that it equals another such integer. */
  public static final Polynomial UNKNOWN = new Polynomial(List.of());

  /** Sorted by {@link Term#compareAtoms}, so the uniform terms are last. */
  final List<Term> terms;

  private final int hash;

  private Polynomial(List<Term> terms) {
    this.terms = terms;
    int sum = 0;
    for (Term term : terms) {
      sum = 961 * sum + 31 * term.atoms().hashCode() + Long.hashCode(term.coefficient());
    }
    hash = sum;
  }

  /** Returns the constant {@code value}. */
  public static Polynomial of(long value) {
    return value == 0 ? ZERO : of(new Term(value, List.of()));
  }

  static Polynomial of(Atom atom) {
    return of(new Term(1, List.of(atom)));
  }

  static Polynomial of(Term term) {
    return term.coefficient() == Long.MIN_VALUE ? UNKNOWN : new Polynomial(List.of(term));
  }

  /** Returns the sum. */
  public Polynomial add(Polynomial other) {
    if (isUnknown() || other.isUnknown()) {
      return UNKNOWN;
    }
    var sum = new ArrayList<>(terms);
    sum.addAll(other.terms);
    return normalize(sum);
  }

  /** Returns the difference. */
  public Polynomial subtract(Polynomial other) {
    return add(other.multiply(-1));
  }

  /** Returns the product with a constant. */
  public Polynomial multiply(long factor) {
    return factor == 1 ? this : multiply(of(factor));
  }

  /** Returns the product. */
  public Polynomial multiply(Polynomial other) {
    if (isUnknown() || other.isUnknown() || terms.size() * other.terms.size() > MAX_TERM_COUNT) {
      return UNKNOWN;
    }
    var product = new ArrayList<Term>();
    try {
      for (Term left : terms) {
        for (Term right : other.terms) {
          product.add(left.multiply(right));
        }
      }
    } catch (ArithmeticException _) {
      return UNKNOWN;
    }
    return normalize(product);
  }

  /** Returns whether this is {@link #UNKNOWN}. */
  @SuppressWarnings("ReferenceEquality") // Only its identity distinguishes it from zero.
  public boolean isUnknown() {
    return this == UNKNOWN;
  }

  /** Returns whether this is known and has no atom. */
  public boolean isConstant() {
    return terms.isEmpty() ? !isUnknown() : terms.getFirst().atoms().isEmpty();
  }

  /** Returns the term that has no atom. */
  public long getConstantTerm() {
    return terms.isEmpty() || !terms.getLast().atoms().isEmpty()
        ? 0
        : terms.getLast().coefficient();
  }

  /** Returns the greatest variability of an atom. */
  public Variability getVariability() {
    Variability variability = isUnknown() ? Variability.DATA : Variability.UNIFORM;
    for (Atom atom : listAtoms()) {
      variability = variability.max(atom.variability);
    }
    return variability;
  }

  /**
   * Returns whether this depends only on atoms that existed when the count was {@code atomCount}.
   */
  public boolean isInvariantSince(int atomCount) {
    return !isUnknown() && getLastVariableIndex() < atomCount;
  }

  /**
   * Returns the factor of {@code variable} in the terms that contain it.
   *
   * @param variable a polynomial that consists of one atom
   */
  public Polynomial getCoefficient(Polynomial variable) {
    return isUnknown() ? UNKNOWN : divideTerms(variable.terms.getFirst());
  }

  int getLastVariableIndex() {
    int index = -1;
    for (Atom atom : listAtoms()) {
      index = Math.max(index, atom.lastVariableIndex);
    }
    return index;
  }

  int getDepth() {
    int depth = 0;
    for (Atom atom : listAtoms()) {
      depth = Math.max(depth, atom.depth);
    }
    return depth;
  }

  /** Returns the distinct atoms. */
  List<Atom> listAtoms() {
    var atoms = new ArrayList<Atom>();
    for (Term term : terms) {
      for (Atom atom : term.atoms()) {
        if (!atoms.contains(atom)) {
          atoms.add(atom);
        }
      }
    }
    return atoms;
  }

  /** Returns the sum of the terms that are not uniform. */
  Polynomial getVaryingPart() {
    int count = 0;
    while (count < terms.size() && !terms.get(count).isUniform()) {
      count++;
    }
    return count == terms.size() ? this : new Polynomial(List.copyOf(terms.subList(0, count)));
  }

  /** Returns the greatest common divisor of the coefficients, with the sign of the first one. */
  long getContent() {
    long divisor = 0;
    for (Term term : terms) {
      for (long next = Math.abs(term.coefficient()); next != 0; ) {
        long remainder = divisor % next;
        divisor = next;
        next = remainder;
      }
    }
    return terms.isEmpty() ? 1 : divisor * Long.signum(terms.getFirst().coefficient());
  }

  /** Returns this polynomial divided by its content. */
  Polynomial removeContent() {
    long content = getContent();
    return content == 1 ? this : divideTerms(new Term(content, List.of()));
  }

  boolean isAtom() {
    return terms.size() == 1
        && terms.getFirst().coefficient() == 1
        && terms.getFirst().atoms().size() == 1;
  }

  /** Returns the sum of the quotients of those terms that {@code divisor} divides. */
  Polynomial divideTerms(Term divisor) {
    var quotients = new ArrayList<Term>();
    for (Term term : terms) {
      Term quotient = term.divide(divisor);
      if (quotient != null) {
        quotients.add(quotient);
      }
    }
    return normalize(quotients);
  }

  Polynomial divideTerms(Atom divisor) {
    return divideTerms(new Term(1, List.of(divisor)));
  }

  /** Returns the sum of the terms that do not contain {@code atom}. */
  Polynomial removeTerms(Atom atom) {
    var remaining = new ArrayList<Term>();
    for (Term term : terms) {
      if (!term.atoms().contains(atom)) {
        remaining.add(term);
      }
    }
    return new Polynomial(remaining);
  }

  private static Polynomial normalize(List<Term> terms) {
    terms.sort(Term::compareAtoms);
    var merged = new ArrayList<Term>(terms.size());
    for (Term term : terms) {
      long coefficient = term.coefficient();
      if (!merged.isEmpty() && merged.getLast().compareAtoms(term) == 0) {
        try {
          coefficient = Math.addExact(coefficient, merged.removeLast().coefficient());
        } catch (ArithmeticException _) {
          return UNKNOWN;
        }
      }
      if (coefficient == Long.MIN_VALUE || term.atoms().size() > MAX_DEGREE) {
        return UNKNOWN;
      }
      if (coefficient != 0) {
        merged.add(new Term(coefficient, term.atoms()));
      }
    }
    return merged.size() > MAX_TERM_COUNT ? UNKNOWN : new Polynomial(merged);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Polynomial that
        && hash == that.hash
        && isUnknown() == that.isUnknown()
        && terms.equals(that.terms);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
