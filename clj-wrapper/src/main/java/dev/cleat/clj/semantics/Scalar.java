package dev.cleat.clj.semantics;

import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A value that is a number, a boolean or nil. At run time, only its truthiness distinguishes these.
 *
 * @param kinds what the value may be
 * @param truth a bool that holds if the value is truthy; a constant if the kinds decide that
 * @param number the value if it is a number, or null if it never is
 * @param assumptionsIfTruthy what holds for other values if this one is truthy
 * @param assumptionsIfFalsy what holds for other values if this one is false or nil
 */
public record Scalar(
    Set<Kind> kinds,
    Expression truth,
    @Nullable Numeric number,
    List<Assumption> assumptionsIfTruthy,
    List<Assumption> assumptionsIfFalsy)
    implements Value {
  /** The alternatives for a scalar. */
  public enum Kind {
    NIL,
    FALSE,
    TRUE,
    NUMBER;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public static final Set<Kind> BOOLEAN = Set.of(Kind.TRUE, Kind.FALSE);
  static final Set<Kind> TRUTHY = Set.of(Kind.TRUE, Kind.NUMBER);
  static final Set<Kind> FALSY = Set.of(Kind.NIL, Kind.FALSE);
  static final Set<Kind> ONLY_NUMBER = Set.of(Kind.NUMBER);

  public static final Scalar NIL = of(Set.of(Kind.NIL), Constant.FALSE, null);

  public Scalar {
    kinds = EnumSet.copyOf(kinds);
    if (Collections.disjoint(kinds, FALSY) || Collections.disjoint(kinds, TRUTHY)) {
      truth = Constant.ofBool(Collections.disjoint(kinds, FALSY));
    }
  }

  public static Scalar of(Set<Kind> kinds, Expression truth, @Nullable Numeric number) {
    return new Scalar(kinds, truth, number, List.of(), List.of());
  }

  public static Scalar ofNumber(Numeric number) {
    return of(ONLY_NUMBER, Constant.TRUE, number);
  }

  public static Scalar ofBoolean(Expression truth) {
    return truth instanceof Constant constant
        ? of(Set.of(constant.bits() != 0 ? Kind.TRUE : Kind.FALSE), truth, null)
        : of(BOOLEAN, truth, null);
  }

  /** Returns a scalar with the truthiness of any {@code value}. */
  public static Scalar toCondition(Value value) {
    return value instanceof Scalar scalar ? scalar : ofBoolean(Constant.TRUE);
  }

  /** Returns what holds if the value's truthiness is {@code isTruthy}. */
  public List<Assumption> getAssumptions(boolean isTruthy) {
    List<Assumption> assumptions =
        new ArrayList<>(isTruthy ? assumptionsIfTruthy : assumptionsIfFalsy);
    if (!(truth instanceof Constant)) {
      assumptions.add(new Assumption.Truth(truth, isTruthy));
    }
    return assumptions;
  }

  public Scalar withAssumptions(List<Assumption> ifTruthy, List<Assumption> ifFalsy) {
    return new Scalar(kinds, truth, number, ifTruthy, ifFalsy);
  }

  Scalar withNumber(Numeric newNumber) {
    return new Scalar(kinds, truth, newNumber, assumptionsIfTruthy, assumptionsIfFalsy);
  }

  /** Returns the value where it is known to have one of {@code allowedKinds}. */
  Scalar restrictTo(Set<Kind> allowedKinds) {
    Set<Kind> remaining = EnumSet.copyOf(kinds);
    remaining.retainAll(allowedKinds);
    return remaining.isEmpty()
        ? this
        : new Scalar(
            remaining,
            truth,
            remaining.contains(Kind.NUMBER) ? number : null,
            assumptionsIfTruthy,
            assumptionsIfFalsy);
  }

  @Override
  public String describeType() {
    if (number == null) {
      return kinds.contains(Kind.NIL) ? "nil" : "a boolean";
    }
    return number.isInteger() ? "an integer" : "a floating-point number";
  }
}
