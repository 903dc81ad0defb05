package dev.cleat.clj.semantics;

import dev.cleat.clj.semantics.Numeric.Category;
import dev.cleat.clj.semantics.Scalar.Kind;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.range.Interval;
import dev.cleat.internal.range.IntervalOperation;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Merges values where control flow joins. A <em>shape</em> is a value whose expressions are only
 * placeholders for their IR types, so equal shapes have equal types. Its <em>components</em> are
 * the IR values that hold a value of that shape.
 */
public final class Shapes {
  private static final Expression UNKNOWN_TRUTH = new Variable(-1, ScalarType.BOOL);

  private static final List<Interval> TYPE_THRESHOLDS =
      List.of(IntegerRange.getLimits(ScalarType.INT));

  /** The product of two integers of 12 bits is still exact in a float. */
  private static final List<Interval> VALUE_THRESHOLDS =
      List.of(
          IntegerRange.getSymmetricBounds(IntegerRange.FLOAT_PRECISION / 2),
          IntegerRange.getSymmetricBounds(IntegerRange.FLOAT_PRECISION));

  private Shapes() {}

  /** Returns the shape of a value that is either {@code first} or {@code second}. */
  public static Value join(Emitter emitter, Value first, Value second) {
    return zipScalars(emitter, first, second, (left, right) -> joinScalars(emitter, left, right));
  }

  /** Returns the components that hold {@code value} in {@code shape}. */
  public static List<Expression> getComponents(Emitter emitter, Value shape, Value value) {
    List<Expression> components = new ArrayList<>();
    zipScalars(
        emitter,
        shape,
        value,
        (target, source) -> {
          Numeric number = target.number();
          if (number != null) {
            components.add(
                source.number() == null
                    ? number.expression()
                    : convert(emitter, number, source.number()));
          }
          if (!(target.truth() instanceof Constant)) {
            components.add(source.truth());
          }
          return target;
        });
    return components;
  }

  /** Returns the value of {@code shape} that {@code components} hold. */
  public static Value assemble(
      Emitter emitter, Value shape, List<? extends Expression> components) {
    Iterator<? extends Expression> remaining = components.iterator();
    return zipScalars(
        emitter,
        shape,
        shape,
        (target, _) -> {
          Numeric number =
              target.number() == null ? null : target.number().withExpression(remaining.next());
          Expression truth = target.truth() instanceof Constant ? target.truth() : remaining.next();
          return Scalar.of(target.kinds(), truth, number);
        });
  }

  /** Returns {@code ifTrue} if {@code condition} holds, and otherwise {@code ifFalse}. */
  static Value select(Emitter emitter, Expression condition, Value ifTrue, Value ifFalse) {
    Value shape = join(emitter, ifTrue, ifFalse);
    return select(
        emitter,
        shape,
        condition,
        getComponents(emitter, shape, ifTrue),
        getComponents(emitter, shape, ifFalse));
  }

  /** Returns the value of {@code shape} whose components {@code condition} selects. */
  public static Value select(
      Emitter emitter,
      Value shape,
      Expression condition,
      List<Expression> ifTrue,
      List<Expression> ifFalse) {
    List<Expression> components = new ArrayList<>();
    for (int i = 0; i < ifTrue.size(); i++) {
      components.add(emitter.emitSelect(condition, ifTrue.get(i), ifFalse.get(i)));
    }
    return assemble(emitter, shape, components);
  }

  /** Lets comparisons refine the range of a loop {@code variable} that is an integer. */
  public static void registerCounter(Emitter emitter, Value variable) {
    if (variable instanceof Scalar scalar
        && scalar.number() != null
        && scalar.number().category() == Category.LONG) {
      emitter.addCounter(scalar.number().expression());
    }
  }

  /**
   * Returns the shape of a loop {@code variable} that must also hold values of {@code nextShape}. A
   * bound that moves advances to the next threshold, so that the fixed-point iteration ends.
   *
   * @param usesLimits whether the values that the variable was compared with are thresholds
   */
  public static Value widen(Emitter emitter, Value variable, Value nextShape, boolean usesLimits) {
    return zipScalars(
        emitter,
        variable,
        nextShape,
        (current, next) -> {
          Scalar joined = joinScalars(emitter, current, next);
          Numeric previous = current.number();
          Numeric number = joined.number();
          if (previous == null || previous.range() == null || number == null) {
            return joined;
          }
          List<IntegerRange> limits = emitter.findCounterLimits(previous.expression());
          Numeric widened =
              widenRange(
                  previous.getRange(), number, usesLimits && limits != null ? limits : List.of());
          return joined.withNumber(join(emitter, widened, widened));
        });
  }

  /** Returns the shape of a number that is either {@code first} or {@code second}. */
  static Numeric join(Emitter emitter, Numeric first, Numeric second) {
    IntegerRange range =
        first.range() == null || second.range() == null
            ? (first.range() == null ? second.range() : first.range())
            : first.getRange().apply(IntervalOperation.HULL, second.getRange());
    if (range == null || !first.isInteger() || !second.isInteger()) {
      Category category = Casts.promote(List.of(first, second));
      return new Numeric(category, new Constant(emitter.getRealType(category), 0), range, null);
    }
    if ((first.category() == Category.ULONG || second.category() == Category.ULONG)
        && range.fits(ScalarType.ULONG)) {
      return new Numeric(
          Category.ULONG, new Constant(ScalarType.ULONG, 0), range, ScalarType.ULONG);
    }
    ScalarType type = range.fits(ScalarType.INT) ? ScalarType.INT : ScalarType.LONG;
    return new Numeric(
        Category.LONG, new Constant(type, 0), range, joinStorageTypes(first, second, range));
  }

  /** Converts {@code number} to the type of {@code shape}. A ulong must fit a long. */
  static Expression convert(Emitter emitter, Numeric shape, Numeric number) {
    return Casts.convert(
        emitter,
        shape.category() == Category.LONG ? Casts.toLong(emitter, number) : number,
        shape.expression().type());
  }

  private static Scalar joinScalars(Emitter emitter, Scalar first, Scalar second) {
    Set<Kind> kinds = EnumSet.copyOf(first.kinds());
    kinds.addAll(second.kinds());
    Numeric left = first.number() == null ? second.number() : first.number();
    Numeric number =
        left == null
            ? null
            : join(emitter, left, Objects.requireNonNullElse(second.number(), left));
    return Scalar.of(kinds, UNKNOWN_TRUTH, number);
  }

  private static @Nullable ScalarType joinStorageTypes(
      Numeric first, Numeric second, IntegerRange range) {
    List<ScalarType> types =
        Stream.of(first, second)
            .map(Numeric::storageType)
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    if (types.isEmpty()) {
      return null;
    }
    return types.size() == 1 && range.fits(types.getFirst()) ? types.getFirst() : ScalarType.LONG;
  }

  private static Numeric widenRange(
      IntegerRange previous, Numeric joined, List<IntegerRange> limits) {
    IntegerRange range = joined.getRange();
    IntegerRange widened =
        new IntegerRange(
            widenBounds(previous, range, limits, TYPE_THRESHOLDS, IntegerRange::typeBounds),
            widenBounds(previous, range, limits, VALUE_THRESHOLDS, IntegerRange::valueBounds));
    ScalarType storageType = joined.storageType();
    return joined.withRange(
        storageType == null ? widened : widened.restrictTo(IntegerRange.of(storageType)));
  }

  private static Interval widenBounds(
      IntegerRange previousRange,
      IntegerRange nextRange,
      List<IntegerRange> limits,
      List<Interval> defaultThresholds,
      Function<IntegerRange, Interval> getBounds) {
    List<Interval> thresholds = new ArrayList<>(defaultThresholds);
    limits.stream().map(getBounds).reduce(IntervalOperation.HULL::apply).ifPresent(thresholds::add);
    Interval previous = getBounds.apply(previousRange);
    Interval next = getBounds.apply(nextRange);
    long low = Interval.NEGATIVE_INFINITY;
    long high = Interval.POSITIVE_INFINITY;
    for (Interval threshold : thresholds) {
      low = threshold.low() <= next.low() ? Math.max(low, threshold.low()) : low;
      high = threshold.high() >= next.high() ? Math.min(high, threshold.high()) : high;
    }
    return new Interval(
        next.low() < previous.low() ? low : next.low(),
        next.high() > previous.high() ? high : next.high());
  }

  /** Combines the corresponding scalars of two values that have the same structure. */
  private static Value zipScalars(
      Emitter emitter, Value first, Value second, BiFunction<Scalar, Scalar, Scalar> combiner) {
    if (first instanceof Scalar left && second instanceof Scalar right) {
      return combiner.apply(left, right);
    }
    List<Value> members = new ArrayList<>();
    if (first instanceof Value.Vector(List<Value> left)
        && second instanceof Value.Vector(List<Value> right)
        && left.size() == right.size()) {
      for (int i = 0; i < left.size(); i++) {
        members.add(zipScalars(emitter, left.get(i), right.get(i), combiner));
      }
      return new Value.Vector(members);
    } else if (first instanceof Value.Struct left
        && second instanceof Value.Struct right
        && left.keys().size() == right.keys().size()
        && left.keys().stream().allMatch(key -> right.findKey(key) >= 0)) {
      for (int i = 0; i < left.keys().size(); i++) {
        Value other = right.values().get(right.findKey(left.keys().get(i)));
        members.add(zipScalars(emitter, left.values().get(i), other, combiner));
      }
      return new Value.Struct(left.keys(), members);
    } else if (first.equals(second)) {
      return first;
    } else if (first instanceof Value.Unsupported || second instanceof Value.Unsupported) {
      throw emitter.createTypeError(
          "a number", first instanceof Value.Unsupported ? first : second);
    }
    throw emitter.createError(
        "a value is sometimes %s and sometimes %s, but must have one type."
            .formatted(first.describeType(), second.describeType()));
  }
}
