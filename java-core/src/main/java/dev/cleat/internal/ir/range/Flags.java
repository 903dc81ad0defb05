package dev.cleat.internal.ir.range;

import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.Polynomial;
import dev.cleat.internal.range.Predicate;
import dev.cleat.internal.range.SymbolicInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Remembers the conditions behind integers that stand for a bool, as they do in bytecode. After
 * {@code inside = x >= 0 && x < n ? 1 : 0}, the test {@code inside != 0} then bounds {@code x}.
 */
final class Flags {
  /** What holds if a flag is zero, and if it is not. Null means that it cannot be. */
  private record Implications(@Nullable Predicate ifZero, @Nullable Predicate ifNonZero) {}

  private final Predicate alwaysTrue;
  private final Map<Polynomial, Implications> implicationsByFlag = new HashMap<>();

  Flags(Predicate alwaysTrue) {
    this.alwaysTrue = alwaysTrue;
  }

  /**
   * Notes that the new atom {@code flag} is one of two values, if those are constants or flags.
   *
   * @param firstGuard gives a condition that holds if the flag is {@code first}
   */
  void addJoin(
      SymbolicInteger flag,
      SymbolicInteger first,
      Supplier<Predicate> firstGuard,
      SymbolicInteger second,
      Supplier<Predicate> secondGuard) {
    Implications left = findImplications(first);
    Implications right = findImplications(second);
    if (left != null && right != null) {
      implicationsByFlag.put(
          flag.polynomial(),
          new Implications(
              merge(left.ifZero, firstGuard, right.ifZero, secondGuard),
              merge(left.ifNonZero, firstGuard, right.ifNonZero, secondGuard)));
    }
  }

  /** Returns {@code isZero}, the predicate that {@code value} is zero, with its consequences. */
  Predicate addImplications(SymbolicInteger value, Predicate isZero) {
    Implications implications = value.isConstant() ? null : findImplications(value);
    if (implications == null) {
      return isZero;
    }
    Predicate isNonZero = imply(isZero.negate(), implications.ifNonZero);
    return imply(isNonZero.negate(), implications.ifZero);
  }

  private static Predicate imply(Predicate condition, @Nullable Predicate consequence) {
    return consequence == null ? condition : new Predicate.Implying(condition, consequence);
  }

  private @Nullable Implications findImplications(SymbolicInteger value) {
    if (value.isConstant()) {
      boolean isZero = value.polynomial().getConstantTerm() == 0;
      return isZero ? new Implications(alwaysTrue, null) : new Implications(null, alwaysTrue);
    }
    return value.exact() && value.validity().isConstant(Interval.ZERO)
        ? implicationsByFlag.get(value.polynomial())
        : null;
  }

  private @Nullable Predicate merge(
      @Nullable Predicate first,
      Supplier<Predicate> firstGuard,
      @Nullable Predicate second,
      Supplier<Predicate> secondGuard) {
    if (first != null) {
      return second != null ? alwaysTrue : firstGuard.get().and(first);
    }
    return second != null ? secondGuard.get().and(second) : null;
  }
}
