package dev.cleat.clj.semantics;

import static dev.cleat.internal.ir.ScalarType.INT;
import static dev.cleat.internal.ir.ScalarType.LONG;
import static dev.cleat.internal.ir.ScalarType.ULONG;

import dev.cleat.clj.semantics.Numeric.Category;
import dev.cleat.clj.semantics.Scalar.Kind;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalOperation;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Clojure's comparisons and predicates. Each result carries the assumptions that it implies. */
public final class Predicates {
  static final Scalar TRUE = Scalar.ofBoolean(Constant.TRUE);
  static final Scalar FALSE = Scalar.ofBoolean(Constant.FALSE);

  private Predicates() {}

  /** Compiles {@code boolean}. */
  public static Scalar toBoolean(Value value) {
    Scalar condition = Scalar.toCondition(value);
    return Scalar.ofBoolean(condition.truth())
        .withAssumptions(condition.assumptionsIfTruthy(), condition.assumptionsIfFalsy());
  }

  /** Compiles {@code not}. */
  public static Scalar negate(Emitter emitter, Value value) {
    Scalar condition = Scalar.toCondition(value);
    return Scalar.ofBoolean(emitter.emitNot(condition.truth()))
        .withAssumptions(condition.getAssumptions(false), condition.getAssumptions(true));
  }

  static Scalar requireBoth(Emitter emitter, Scalar first, Scalar second) {
    if (first.truth().equals(Constant.TRUE)) {
      return second;
    }
    List<Assumption> assumptions =
        Stream.concat(first.getAssumptions(true).stream(), second.getAssumptions(true).stream())
            .toList();
    return Scalar.ofBoolean(emitter.emitAnd(first.truth(), second.truth()))
        .withAssumptions(assumptions, List.of());
  }

  /** Tests whether {@code value} has one of {@code expectedKinds}. */
  static Scalar testKind(Emitter emitter, Value value, Set<Kind> expectedKinds) {
    if (value instanceof Value.Unsupported && expectedKinds.contains(Kind.NUMBER)) {
      throw emitter.createTypeError("a number", value);
    }
    if (!(value instanceof Scalar scalar)) {
      return FALSE;
    }
    List<Boolean> ifTruthy = matchKinds(emitter, scalar, expectedKinds, Kind.TRUE, Kind.NUMBER);
    List<Boolean> ifFalsy = matchKinds(emitter, scalar, expectedKinds, Kind.NIL, Kind.FALSE);
    if (ifTruthy.isEmpty() || ifFalsy.isEmpty() || ifTruthy.equals(ifFalsy)) {
      return (ifTruthy.isEmpty() ? ifFalsy : ifTruthy).getFirst() ? TRUE : FALSE;
    }
    return ifTruthy.getFirst() ? toBoolean(scalar) : negate(emitter, scalar);
  }

  /** Compiles {@code integer?} if {@code expectsInteger}, and otherwise {@code float?}. */
  static Scalar testCategory(Emitter emitter, Value value, boolean expectsInteger) {
    Numeric number = value instanceof Scalar scalar ? scalar.number() : null;
    if (number != null && number.isMixed()) {
      throw emitter.createMixedError();
    }
    return number == null || number.isInteger() == expectsInteger
        ? testKind(emitter, value, Scalar.ONLY_NUMBER)
        : FALSE;
  }

  /** Tests whether {@code value} is an integer that has {@code comparison} with zero. */
  static Scalar testIntegerSign(Emitter emitter, Value value, Comparison comparison) {
    Scalar isInteger = testCategory(emitter, value, true);
    Numeric number = value instanceof Scalar scalar ? scalar.number() : null;
    return number == null || !number.isInteger()
        ? isInteger
        : requireBoth(emitter, isInteger, compare(emitter, comparison, number, Arithmetic.ZERO));
  }

  /** Compares the lowest bit of an integer with zero. */
  static Scalar testLowestBit(Emitter emitter, Numeric number, Comparison comparison) {
    Expression value = Casts.requireInteger(emitter, number).expression();
    Expression bit =
        emitter.builder.apply(BinaryOperator.AND, value, new Constant(value.type(), 1));
    return Scalar.ofBoolean(
        emitter.builder.compare(comparison, bit, new Constant(value.type(), 0)));
  }

  /** Tests whether {@code number} is NaN, infinite or finite. */
  static Scalar classify(Emitter emitter, Numeric number, MathFunction test) {
    return Scalar.ofBoolean(
        number.isInteger()
            ? Constant.ofBool(test == MathFunction.IS_FINITE)
            : emitter.builder.apply(test, Casts.convert(emitter, number, number.category())));
  }

  /** Compiles {@code =}, under which an integer never equals a floating-point number. */
  static Scalar testEquality(Emitter emitter, Value left, Value right) {
    if (left instanceof Scalar first && right instanceof Scalar second) {
      return testScalarEquality(emitter, first, second);
    } else if (left instanceof Value.Vector(List<Value> first)
        && right instanceof Value.Vector(List<Value> second)) {
      Scalar result = first.size() == second.size() ? TRUE : FALSE;
      for (int i = 0; first.size() == second.size() && i < first.size(); i++) {
        result = requireBoth(emitter, result, testEquality(emitter, first.get(i), second.get(i)));
      }
      return result;
    }
    for (Value operand : List.of(left, right)) {
      if (!(operand instanceof Scalar
          || operand instanceof Value.Vector
          || operand instanceof Value.Keyword)) {
        throw emitter.createTypeError("a number, a boolean, a keyword or a vector", operand);
      }
    }
    return left.equals(right) ? TRUE : FALSE;
  }

  /** Compiles a numeric comparison. */
  static Scalar compare(Emitter emitter, Comparison comparison, Numeric left, Numeric right) {
    if (!left.isInteger() || !right.isInteger()) {
      return Scalar.ofBoolean(compareReals(emitter, comparison, left, right));
    } else if (left.category() == Category.ULONG || right.category() == Category.ULONG) {
      return Scalar.ofBoolean(compareUnsigned(emitter, comparison, left, right));
    }
    ScalarType type = left.getRange().fits(INT) && right.getRange().fits(INT) ? INT : LONG;
    Expression truth =
        emitter.builder.compare(
            comparison, Casts.convert(emitter, left, type), Casts.convert(emitter, right, type));
    return Scalar.ofBoolean(truth)
        .withAssumptions(
            inferBounds(emitter, comparison, left, right),
            inferBounds(emitter, getComplement(comparison), left, right));
  }

  /** Returns whether {@code scalar} matches, if it is one of two kinds with equal truthiness. */
  private static List<Boolean> matchKinds(
      Emitter emitter, Scalar scalar, Set<Kind> expectedKinds, Kind first, Kind second) {
    List<Boolean> results =
        Stream.of(first, second)
            .filter(scalar.kinds()::contains)
            .map(expectedKinds::contains)
            .distinct()
            .toList();
    if (results.size() > 1) {
      throw emitter.createError(
          "a value may be %s or %s, and the device stores only whether it is truthy."
              .formatted(first, second));
    }
    return results;
  }

  private static Scalar testScalarEquality(Emitter emitter, Scalar left, Scalar right) {
    Scalar result = FALSE;
    for (Kind kind : left.kinds()) {
      if (!right.kinds().contains(kind)) {
        continue;
      }
      Scalar areEqual =
          requireBoth(
              emitter,
              testKind(emitter, left, Set.of(kind)),
              testKind(emitter, right, Set.of(kind)));
      Numeric first = left.number();
      Numeric second = right.number();
      if (kind == Kind.NUMBER && first != null && second != null) {
        if (first.isMixed() || second.isMixed()) {
          throw emitter.createMixedError();
        }
        areEqual =
            first.isInteger() == second.isInteger()
                ? requireBoth(emitter, areEqual, compare(emitter, Comparison.EQUAL, first, second))
                : FALSE;
      }
      result =
          result.equals(FALSE)
              ? areEqual
              : Scalar.ofBoolean(
                  emitter.emitSelect(result.truth(), Constant.TRUE, areEqual.truth()));
    }
    return result;
  }

  private static Expression compareReals(
      Emitter emitter, Comparison comparison, Numeric left, Numeric right) {
    Numeric first = right.range() == null ? toExactRealLiteral(left) : left;
    Numeric second = left.range() == null ? toExactRealLiteral(right) : right;
    ScalarType type = emitter.getRealType(Casts.promote(List.of(first, second)));
    if (Stream.of(left, right).allMatch(n -> n.range() != null && !n.getRange().isExactIn(type))) {
      throw emitter.createMixedError();
    }
    return emitter.builder.compare(
        comparison, Casts.convert(emitter, first, type), Casts.convert(emitter, second, type));
  }

  /** Converts an integer literal that a float holds exactly, so that it needs no double. */
  private static Numeric toExactRealLiteral(Numeric number) {
    return number.isInteger()
            && number.expression() instanceof Constant constant
            && new BigDecimal((float) constant.bits()).compareTo(new BigDecimal(constant.bits()))
                == 0
        ? Numeric.ofLiteral((double) constant.bits())
        : number;
  }

  /** Compares the numeric values of two integers, of which at least one is a ulong. */
  private static Expression compareUnsigned(
      Emitter emitter, Comparison comparison, Numeric left, Numeric right) {
    if (left.category() != Category.ULONG) {
      return compareUnsigned(emitter, getConverse(comparison), right, left);
    }
    Expression result =
        emitter.builder.compare(
            comparison, left.expression(), Casts.convert(emitter, right, ULONG));
    if (right.getRange().fits(ULONG)) {
      return result;
    }
    boolean holdsIfGreater =
        comparison == Comparison.GREATER
            || comparison == Comparison.GREATER_OR_EQUAL
            || comparison == Comparison.NOT_EQUAL;
    Expression isNegative = compare(emitter, Comparison.LESS, right, Arithmetic.ZERO).truth();
    return emitter.emitSelect(isNegative, Constant.ofBool(holdsIfGreater), result);
  }

  /** Returns the bounds of the loop variables among the operands, if {@code comparison} holds. */
  private static List<Assumption> inferBounds(
      Emitter emitter, Comparison comparison, Numeric left, Numeric right) {
    List<Assumption> assumptions = new ArrayList<>();
    addBounds(emitter, comparison, left, right.getRange(), assumptions);
    addBounds(emitter, getConverse(comparison), right, left.getRange(), assumptions);
    return assumptions;
  }

  private static void addBounds(
      Emitter emitter,
      Comparison comparison,
      Numeric counter,
      IntegerRange limit,
      List<Assumption> assumptions) {
    List<IntegerRange> limits = emitter.findCounterLimits(counter.expression());
    if (limits == null) {
      return;
    }
    limits.add(limit);
    Interval differences =
        switch (comparison) {
          case LESS -> Interval.NEGATIVE;
          case LESS_OR_EQUAL -> new Interval(Interval.NEGATIVE_INFINITY, 0);
          case GREATER -> new Interval(1, Interval.POSITIVE_INFINITY);
          case GREATER_OR_EQUAL -> Interval.NON_NEGATIVE;
          default -> Interval.ZERO;
        };
    IntegerRange range =
        comparison == Comparison.NOT_EQUAL
            ? counter.getRange().apply(IntervalOperation.EXCLUDE, limit)
            : limit.apply(IntervalOperation.ADD, IntegerRange.of(differences));
    assumptions.add(new Assumption.Bounds(counter.expression(), range));
  }

  /** Returns the comparison that holds for swapped operands. */
  private static Comparison getConverse(Comparison comparison) {
    return switch (comparison) {
      case LESS -> Comparison.GREATER;
      case LESS_OR_EQUAL -> Comparison.GREATER_OR_EQUAL;
      case GREATER -> Comparison.LESS;
      case GREATER_OR_EQUAL -> Comparison.LESS_OR_EQUAL;
      default -> comparison;
    };
  }

  /** Returns the comparison that holds for integers exactly if {@code comparison} does not. */
  private static Comparison getComplement(Comparison comparison) {
    return switch (comparison) {
      case LESS -> Comparison.GREATER_OR_EQUAL;
      case LESS_OR_EQUAL -> Comparison.GREATER;
      case GREATER -> Comparison.LESS_OR_EQUAL;
      case GREATER_OR_EQUAL -> Comparison.LESS;
      case EQUAL -> Comparison.NOT_EQUAL;
      default -> Comparison.EQUAL;
    };
  }
}
