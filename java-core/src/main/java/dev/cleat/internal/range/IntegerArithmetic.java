package dev.cleat.internal.range;

import static dev.cleat.internal.range.IntervalOperation.ADD;
import static dev.cleat.internal.range.IntervalOperation.AND;
import static dev.cleat.internal.range.IntervalOperation.CHECK_DISJOINT;
import static dev.cleat.internal.range.IntervalOperation.DIVIDE;
import static dev.cleat.internal.range.IntervalOperation.HULL;
import static dev.cleat.internal.range.IntervalOperation.MAX;
import static dev.cleat.internal.range.IntervalOperation.MIN;
import static dev.cleat.internal.range.IntervalOperation.REMAINDER;
import static dev.cleat.internal.range.IntervalOperation.SHIFT_LEFT;
import static dev.cleat.internal.range.IntervalOperation.SHIFT_RIGHT;
import static dev.cleat.internal.range.IntervalOperation.WRAP;

import dev.cleat.internal.range.Atom.Variability;
import java.util.function.Supplier;

/**
 * Fixed-width arithmetic on symbolic integers. Unsigned operations and conversions wrap around,
 * which matters only where a value is compared, divided or widened. A signed operation that may
 * overflow has no valid result.
 */
public final class IntegerArithmetic {
  /** A deeper nest of operations is replaced by its range. */
  private static final int MAX_ATOM_DEPTH = 6;

  /** A longer sum of values from memory is replaced by its range. */
  private static final int MAX_DATA_TERM_COUNT = 8;

  private final IntervalGraph graph;
  private final AtomTable atoms;

  /** Overflow is ignored in values that depend on atoms from this index on. */
  private int firstUncheckedAtom = Integer.MAX_VALUE;

  private long ignoredCheckCount;

  /** Creates the arithmetic of one analysis. */
  public IntegerArithmetic(IntervalGraph graph, AtomTable atoms) {
    this.graph = graph;
    this.atoms = atoms;
  }

  /** Returns the value of {@code type} that has the low bits of {@code bits}. */
  public SymbolicInteger createConstant(IntegerType type, long bits) {
    long value = type.wrap(bits);
    return create(type, Polynomial.of(value), type.signed() || value >= 0, graph.getPassedCheck());
  }

  /** Creates a value of which only the type is known. */
  public SymbolicInteger createUnknown(IntegerType type) {
    return createVariable(type, graph.getConstant(type.getRange()), Variability.DATA);
  }

  /** Creates a value that is in {@code range}. */
  public SymbolicInteger createVariable(
      IntegerType type, IntervalNode range, Variability variability) {
    return new SymbolicInteger(
        type, atoms.createVariable(range, variability), true, graph.getPassedCheck());
  }

  /** Returns a value with the given components, or an unknown one if the polynomial is unknown. */
  public SymbolicInteger create(
      IntegerType type, Polynomial polynomial, boolean exact, IntervalNode validity) {
    return polynomial.isUnknown()
        ? createUnknown(type)
        : new SymbolicInteger(type, polynomial, exact, validity);
  }

  /** Converts {@code value} to {@code type}. */
  public SymbolicInteger convert(SymbolicInteger value, IntegerType type, Constraints path) {
    if (type.equals(value.type())) {
      return value;
    }
    SymbolicInteger source =
        type.bitCount() > value.type().bitCount() ? makeExact(value, path) : value;
    boolean exact = source.exact() && type.contains(value.type());
    return create(type, source.polynomial(), exact, source.validity());
  }

  /**
   * Returns {@code value} in an exact form. Wrap-around is expected of narrow types and of values
   * from memory. Other values keep their polynomial, and are valid only if they do not wrap.
   */
  public SymbolicInteger makeExact(SymbolicInteger value, Constraints path) {
    if (value.exact()) {
      return value;
    }
    Polynomial polynomial = value.polynomial();
    if (polynomial.isConstant() || isWrapExpected(value)) {
      return wrap(value, path);
    }
    IntervalNode fits = checkNoOverflow(polynomial, value.type().getRange(), path);
    return create(value.type(), polynomial, true, graph.requireBoth(value.validity(), fits));
  }

  /**
   * Returns the form of {@code value} to keep in a variable, so that all its uses share an atom.
   */
  public SymbolicInteger prepareToStore(SymbolicInteger value, Constraints path) {
    if (value.polynomial().terms.size() > MAX_DATA_TERM_COUNT
        && value.polynomial().getVariability() == Variability.DATA) {
      return replaceByRange(makeExact(value, path), path);
    }
    return isWrapExpected(value) && !value.validity().isConstant(Interval.ZERO)
        ? makeExact(value, path)
        : value;
  }

  /**
   * Applies an arithmetic or bitwise operation, or {@code MIN} or {@code MAX}. The operands have
   * the type of the result, except for a shift count, which is taken modulo the width.
   */
  public SymbolicInteger apply(
      IntervalOperation operation, SymbolicInteger left, SymbolicInteger right, Constraints path) {
    return switch (operation) {
      case ADD, SUBTRACT, MULTIPLY -> applyRingOperation(operation, left, right, path);
      case DIVIDE, REMAINDER -> divide(operation, left, right, path);
      case SHIFT_LEFT, SHIFT_RIGHT -> shift(operation, left, right, path);
      case AND -> mask(left, right, path);
      case OR, XOR -> applyExact(operation, wrap(left, path), wrap(right, path), path);
      case MIN, MAX -> applyExact(operation, makeExact(left, path), makeExact(right, path), path);
      default ->
          throw new IllegalArgumentException(
              "operation must be defined on integers, but was " + operation + ".");
    };
  }

  /** Returns {@code value}, made valid only if {@code check} passes. */
  public SymbolicInteger require(SymbolicInteger value, IntervalNode check) {
    return create(
        value.type(),
        value.polynomial(),
        value.exact(),
        graph.requireBoth(value.validity(), check));
  }

  /** Returns the clamped value, which is undefined if {@code low > high}. */
  public SymbolicInteger clamp(
      SymbolicInteger value, SymbolicInteger low, SymbolicInteger high, Constraints path) {
    SymbolicInteger min = makeExact(low, path);
    SymbolicInteger max = makeExact(high, path);
    IntervalNode ordered = path.checkNonNegative(max.polynomial().subtract(min.polynomial()));
    return require(apply(MIN, apply(MAX, value, min, path), max, path), ordered);
  }

  /** Returns the absolute value, in the unsigned type of the same width. */
  public SymbolicInteger getMagnitude(SymbolicInteger value, Constraints path) {
    SymbolicInteger exact = makeExact(value, path);
    Polynomial larger = atoms.apply(MAX, exact.polynomial(), exact.polynomial().multiply(-1));
    var type = new IntegerType(value.type().bitCount(), false);
    return limitDepth(
        create(type, atoms.apply(MAX, larger, Polynomial.ZERO), true, exact.validity()), path);
  }

  /** Returns the check that {@code value} is within {@code limits}, on which a validity depends. */
  public IntervalNode checkNoOverflow(Polynomial value, Interval limits, Constraints path) {
    IntervalNode check = path.checkWithin(value, limits);
    if (check.isConstant(Interval.ZERO) || value.getLastVariableIndex() < firstUncheckedAtom) {
      return check;
    }
    ignoredCheckCount++;
    return graph.getPassedCheck();
  }

  /**
   * Runs {@code task} as if no value that depends on atoms from index {@code firstAtom} on could
   * overflow. If that raises {@link #getIgnoredCheckCount}, the result is only a conjecture.
   */
  <T> T callIgnoringOverflow(int firstAtom, Supplier<T> task) {
    int previous = firstUncheckedAtom;
    firstUncheckedAtom = Math.min(previous, firstAtom);
    T result = task.get();
    firstUncheckedAtom = previous;
    return result;
  }

  long getIgnoredCheckCount() {
    return ignoredCheckCount;
  }

  /** Returns the check that a division neither divides by zero nor overflows. */
  public IntervalNode checkDivision(
      SymbolicInteger dividend, SymbolicInteger divisor, Constraints path) {
    IntervalNode divisorRange = getRange(divisor, path);
    IntervalNode check = graph.apply(CHECK_DISJOINT, divisorRange, Interval.ZERO);
    if (!divisor.type().signed()) {
      return check;
    }
    long minValue = divisor.type().getRange().low();
    IntervalNode noOverflow =
        graph.requireEither(
            graph.apply(CHECK_DISJOINT, divisorRange, Interval.of(-1)),
            graph.apply(
                IntervalOperation.CHECK_WITHIN,
                getRange(dividend, path),
                new Interval(minValue + 1, Interval.POSITIVE_INFINITY)));
    return graph.requireBoth(check, noOverflow);
  }

  /** Returns an interval that contains {@code value}, whether or not it is valid. */
  public IntervalNode getRange(SymbolicInteger value, Constraints path) {
    SymbolicInteger exact = makeExact(value, path);
    IntervalNode range = graph.apply(ADD, path.getRange(exact.polynomial()), exact.validity());
    return graph.apply(IntervalOperation.INTERSECT, range, value.type().getRange());
  }

  /**
   * Returns the value, of the same type as both, where two reachable paths merge.
   *
   * @param condition true on the first path and false on the second
   */
  public SymbolicInteger join(
      Predicate condition,
      SymbolicInteger first,
      Constraints firstPath,
      SymbolicInteger second,
      Constraints secondPath) {
    if (condition instanceof Predicate.Not(var operand)) {
      return join(operand, second, secondPath, first, firstPath);
    }
    boolean same = first.polynomial().equals(second.polynomial());
    SymbolicInteger left = same ? first : makeExact(first, firstPath);
    SymbolicInteger right = same ? second : makeExact(second, secondPath);
    IntervalNode validity = firstPath.joinChecks(left.validity(), secondPath, right.validity());
    if (!same && condition instanceof Predicate.NonNegative(var tested, var testValidity)) {
      Polynomial difference = right.polynomial().subtract(left.polynomial());
      boolean isMin = isSignTest(tested, difference);
      if (isMin || isSignTest(tested, difference.multiply(-1))) {
        Polynomial extremum = atoms.apply(isMin ? MIN : MAX, left.polynomial(), right.polynomial());
        if (extremum.getDepth() <= MAX_ATOM_DEPTH) {
          return create(first.type(), extremum, true, graph.requireBoth(validity, testValidity));
        }
      }
    }
    Polynomial polynomial = join(left.polynomial(), firstPath, right.polynomial(), secondPath);
    return create(first.type(), polynomial, left.exact() && right.exact(), validity);
  }

  /**
   * Returns a polynomial that stands for {@code first} on one path and {@code second} on another.
   */
  public Polynomial join(
      Polynomial first, Constraints firstPath, Polynomial second, Constraints secondPath) {
    if (first.equals(second)) {
      return first;
    }
    IntervalNode range =
        graph.apply(
            HULL,
            firstPath.restrict(firstPath.getRange(first)),
            secondPath.restrict(secondPath.getRange(second)));
    Variability variability = first.getVariability().max(second.getVariability());
    return atoms.createVariable(range, variability.max(Variability.DERIVED));
  }

  /** Returns whether {@code tested >= 0} means {@code value >= 0} or {@code value > 0}. */
  private static boolean isSignTest(Polynomial tested, Polynomial value) {
    return !tested.isUnknown()
        && (tested.equals(value) || tested.equals(value.subtract(Polynomial.ONE)));
  }

  private static boolean isWrapExpected(SymbolicInteger value) {
    return value.type().bitCount() < Integer.SIZE
        || value.polynomial().getVariability() == Variability.DATA;
  }

  /** Returns {@code value} in an exact form whose validity does not depend on wrap-around. */
  private SymbolicInteger wrap(SymbolicInteger value, Constraints path) {
    IntegerType type = value.type();
    Polynomial polynomial = value.polynomial();
    boolean valid = value.validity().isConstant(Interval.ZERO);
    if (!valid && !type.signed()) {
      return wrapToRange(value, path);
    }
    if (value.exact() || path.checkWithin(polynomial, type.getRange()).isConstant(Interval.ZERO)) {
      return create(type, polynomial, true, value.validity());
    }
    long constant = type.wrap(polynomial.getConstantTerm());
    boolean folds = polynomial.isConstant() && (type.signed() || constant >= 0);
    Polynomial wrapped = folds ? Polynomial.of(constant) : atoms.wrap(polynomial, type);
    return limitDepth(create(type, wrapped, true, value.validity()), path);
  }

  /** Returns an always valid value whose range is that of {@code value}, or else of its type. */
  private SymbolicInteger wrapToRange(SymbolicInteger value, Constraints path) {
    IntervalNode range = graph.apply(ADD, path.getRange(value.polynomial()), value.validity());
    return createVariable(
        value.type(),
        graph.apply(WRAP, range, value.type().getRange()),
        value.polynomial().getVariability().max(Variability.DERIVED));
  }

  private SymbolicInteger applyRingOperation(
      IntervalOperation operation, SymbolicInteger left, SymbolicInteger right, Constraints path) {
    IntegerType type = left.type();
    SymbolicInteger first = type.signed() ? makeExact(left, path) : left;
    SymbolicInteger second = type.signed() ? makeExact(right, path) : right;
    Polynomial result =
        switch (operation) {
          case ADD -> first.polynomial().add(second.polynomial());
          case SUBTRACT -> first.polynomial().subtract(second.polynomial());
          default -> first.polynomial().multiply(second.polynomial());
        };
    IntervalNode validity = graph.requireBoth(first.validity(), second.validity());
    if (type.signed()) {
      validity = graph.requireBoth(validity, checkNoOverflow(result, type.getRange(), path));
      result = result.isUnknown() ? createUnknown(type).polynomial() : result;
    }
    return create(type, result, type.signed(), validity);
  }

  private SymbolicInteger divide(
      IntervalOperation operation, SymbolicInteger left, SymbolicInteger right, Constraints path) {
    SymbolicInteger dividend = operation == REMAINDER ? wrap(left, path) : makeExact(left, path);
    SymbolicInteger divisor = makeExact(right, path);
    SymbolicInteger result = applyExact(operation, dividend, divisor, path);
    if (operation == DIVIDE && divisor.polynomial().equals(Polynomial.ONE)) {
      result = create(left.type(), dividend.polynomial(), true, result.validity());
    }
    return require(result, checkDivision(dividend, divisor, path));
  }

  private SymbolicInteger shift(
      IntervalOperation operation, SymbolicInteger left, SymbolicInteger right, Constraints path) {
    IntegerType type = left.type();
    var countType = new IntegerType(Integer.numberOfTrailingZeros(type.bitCount()), false);
    SymbolicInteger count = wrap(convert(right, countType, path), path);
    if (operation == SHIFT_RIGHT) {
      return applyExact(operation, wrap(left, path), count, path);
    }
    Polynomial factor = atoms.apply(SHIFT_LEFT, Polynomial.ONE, count.polynomial());
    IntervalNode validity = graph.requireBoth(left.validity(), count.validity());
    return create(type, left.polynomial().multiply(factor), false, validity);
  }

  /** Applies {@code AND}, whose result is bounded whatever bits the operands have. */
  private SymbolicInteger mask(SymbolicInteger left, SymbolicInteger right, Constraints path) {
    IntegerType type = left.type();
    long bits = new IntegerType(type.bitCount(), true).wrap(right.polynomial().getConstantTerm());
    if (right.polynomial().isConstant()
        && right.validity().isConstant(Interval.ZERO)
        && bits < 0
        && Long.bitCount(-bits) == 1) {
      SymbolicInteger count = createConstant(type, Long.numberOfTrailingZeros(bits));
      return shift(SHIFT_LEFT, shift(SHIFT_RIGHT, left, count, path), count, path);
    }
    return applyExact(AND, wrapBits(left, path), wrapBits(right, path), path);
  }

  private SymbolicInteger wrapBits(SymbolicInteger value, Constraints path) {
    return value.validity().isConstant(Interval.ZERO)
        ? wrap(value, path)
        : wrapToRange(value, path);
  }

  private SymbolicInteger applyExact(
      IntervalOperation operation, SymbolicInteger left, SymbolicInteger right, Constraints path) {
    Polynomial result = atoms.apply(operation, left.polynomial(), right.polynomial());
    IntervalNode validity = graph.requireBoth(left.validity(), right.validity());
    return limitDepth(create(left.type(), result, true, validity), path);
  }

  private SymbolicInteger limitDepth(SymbolicInteger value, Constraints path) {
    return value.polynomial().getDepth() > MAX_ATOM_DEPTH ? replaceByRange(value, path) : value;
  }

  private SymbolicInteger replaceByRange(SymbolicInteger value, Constraints path) {
    Variability variability = value.polynomial().getVariability().max(Variability.DERIVED);
    Polynomial variable = atoms.createVariable(path.getRange(value.polynomial()), variability);
    return create(value.type(), variable, value.exact(), value.validity());
  }
}
