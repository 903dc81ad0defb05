package dev.cleat.internal.ir.bytecode.value;

import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Select;
import dev.cleat.internal.ir.Expression.Variable;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.bytecode.classfile.UnsupportedCodeException;
import dev.cleat.internal.ir.bytecode.value.Value.ArrayChoice;
import dev.cleat.internal.ir.bytecode.value.Value.ArrayView;
import dev.cleat.internal.ir.bytecode.value.Value.EnumValue;
import dev.cleat.internal.ir.bytecode.value.Value.HostObject;
import dev.cleat.internal.ir.bytecode.value.Value.Marker;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Joins the values that reach one point along several paths, by assigning them to variables. */
public final class ValueMerger {
  /** Bounds the depth of records in records, as in a captured linked list. */
  private static final int MAX_DEPTH = 32;

  private record Move(Variable target, Expression source) {}

  private final Emitter emitter;
  private final ObjectAccess objects;

  public ValueMerger(Emitter emitter, ObjectAccess objects) {
    this.emitter = emitter;
    this.objects = objects;
  }

  /** Returns a value that has a new variable for each scalar in which {@code values} differ. */
  public Value join(List<Value> values) {
    return join(values, false, 0);
  }

  /** Returns a value like {@code value} that has a new variable for each of its scalars. */
  public Value createVariables(Value value) {
    return join(List.of(value), true, 0);
  }

  /**
   * Returns the variables of a value that a loop assigns. An array may be swapped there with any of
   * the {@code liveValues}.
   */
  public Value createLoopVariables(Value value, List<Value> liveValues) {
    List<Value> options =
        listOptions(
            liveValues.stream()
                .filter(
                    live -> isArrayLike(live) && live.getRuntimeClass() == value.getRuntimeClass())
                .toList());
    return options.size() > 1
        ? new ArrayChoice(createVariable(ScalarType.INT), options)
        : createVariables(value);
  }

  /** Assigns each source to the variables of its target, all at the same time. */
  public void assignAll(List<Value> targets, List<Value> sources) {
    List<Move> moves = new ArrayList<>();
    for (int i = 0; i < targets.size(); i++) {
      addMoves(targets.get(i), sources.get(i), moves);
    }
    Set<Expression> assigned = new HashSet<>();
    moves.forEach(move -> assigned.add(move.target));
    moves.replaceAll(move ->
        assigned.contains(move.source)
            ? new Move(move.target, emitter.builder.evaluate(move.source))
            : move);
    moves.forEach(move -> emitter.builder.assign(move.target, move.source));
  }

  private Value join(List<Value> values, boolean isMutable, int depth) {
    emitter.countSteps(values.size());
    Value first = values.getFirst();
    boolean areEqual = values.stream().allMatch(first::equals);
    if (areEqual && !isMutable) {
      return first;
    } else if (values.contains(Marker.NONE)) {
      return Marker.NONE;
    } else if (depth > MAX_DEPTH) {
      throw new UnsupportedCodeException("nests records more than " + MAX_DEPTH + " deep");
    }
    if (needsChoice(values)) {
      return new ArrayChoice(createVariable(ScalarType.INT), listOptions(values));
    }
    List<Value> flat = values.stream().map(objects::flatten).toList();
    flat.forEach(value -> checkCompatible(flat.getFirst(), value));
    return switch (flat.getFirst()) {
      case Scalar scalar -> new Scalar(createVariable(scalar.expression().type()));
      case EnumValue constant -> new EnumValue(constant.type(), createVariable(ScalarType.INT));
      case ArrayView view ->
          new ArrayView(
              view.array(),
              view.type(),
              view.name(),
              createVariable(ScalarType.INT),
              view.lengths());
      case Instance instance -> {
        Instance joined = new Instance(instance.getType());
        for (String key : instance.getFields().keySet()) {
          List<Value> fields = flat.stream().map(value -> getField(value, key)).toList();
          joined.getFields().put(key, join(fields, isMutable, depth + 1));
        }
        yield joined;
      }
      default -> first;
    };
  }

  private void addMoves(Value target, Value value, List<Move> moves) {
    emitter.countSteps(1);
    if (target == Marker.NONE || target.equals(value)) {
      return;
    }
    if (target instanceof ArrayChoice choice) {
      addMove(choice.selector(), findOption(choice, value), moves);
      return;
    }
    Value source = objects.flatten(value);
    checkCompatible(target, source);
    switch (target) {
      case Scalar scalar -> addMove(scalar.expression(), source.getExpression(), moves);
      case EnumValue constant -> addMove(constant.ordinal(), ((EnumValue) source).ordinal(), moves);
      case ArrayView view -> addMove(view.offset(), ((ArrayView) source).offset(), moves);
      case Instance instance ->
          instance
              .getFields()
              .forEach((key, field) -> addMoves(field, getField(source, key), moves));
      default -> {}
    }
  }

  /** Returns the index that {@code value} has among the options of {@code target}. */
  private Expression findOption(ArrayChoice target, Value value) {
    if (!(value instanceof ArrayChoice source)) {
      int index = target.options().indexOf(value);
      if (index < 0) {
        throw createMismatchError(target, value);
      }
      return Constant.ofInt(index);
    } else if (source.options().equals(target.options())) {
      return source.selector();
    }
    Expression index = Constant.ofInt(0);
    for (int i = 0; i < source.options().size(); i++) {
      Expression isSelected =
          emitter.compare(Comparison.EQUAL, source.selector(), Constant.ofInt(i));
      index =
          emitter.define(
              new Select(isSelected, findOption(target, source.options().get(i)), index));
    }
    return index;
  }

  /** Returns whether values are arrays or buffers of one class, and not rows of one array. */
  private static boolean needsChoice(List<Value> values) {
    Value first = values.getFirst();
    return values.stream()
            .allMatch(
                value -> isArrayLike(value) && value.getRuntimeClass() == first.getRuntimeClass())
        && listOptions(values).size() > 1
        && !values.stream().allMatch(value -> areRowsOfOneArray(first, value));
  }

  private static boolean areRowsOfOneArray(Value first, Value second) {
    return first instanceof ArrayView view
        && second instanceof ArrayView other
        && view.array().equals(other.array())
        && view.type() == other.type();
  }

  private static boolean isArrayLike(Value value) {
    return value.getRuntimeClass().isArray() || HostValues.isBuffer(value);
  }

  private static List<Value> listOptions(List<Value> values) {
    return values.stream()
        .flatMap(value ->
            value instanceof ArrayChoice choice ? choice.options().stream() : Stream.of(value))
        .distinct()
        .toList();
  }

  private Variable createVariable(ScalarType type) {
    return emitter.builder.createVariable(type, null);
  }

  private static void addMove(Expression target, Expression source, List<Move> moves) {
    if (!target.equals(source)) {
      moves.add(new Move((Variable) target, source));
    }
  }

  private static Value getField(Value instance, String key) {
    return ((Instance) instance).getFields().getOrDefault(key, Marker.NONE);
  }

  private static void checkCompatible(Value first, Value second) {
    boolean isCompatible =
        switch (first) {
          case Scalar _ -> second instanceof Scalar;
          case Instance _, EnumValue _ -> first.getRuntimeClass() == second.getRuntimeClass();
          case ArrayView _ -> areRowsOfOneArray(first, second);
          default -> first.equals(second);
        };
    if (!isCompatible) {
      throw createMismatchError(first, second);
    }
  }

  private static UnsupportedCodeException createMismatchError(Value first, Value second) {
    return new UnsupportedCodeException(
        ("selects between %s and %s at run time. A device has no null and no virtual calls, and a loop"
                + " cannot keep an array that it creates")
            .formatted(describe(first), describe(second)));
  }

  private static String describe(Value value) {
    return switch (value) {
      case Marker _ -> "null";
      case HostObject object -> object.reference().getName();
      case ArrayView view -> view.name();
      case ArrayChoice choice -> describe(choice.options().getFirst());
      default -> "a " + value.getRuntimeClass().getSimpleName();
    };
  }
}
