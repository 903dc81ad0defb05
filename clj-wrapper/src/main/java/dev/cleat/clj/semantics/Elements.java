package dev.cleat.clj.semantics;

import dev.cleat.Type;
import dev.cleat.clj.semantics.Scalar.Kind;
import dev.cleat.internal.ir.ElementLayout;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.ScalarType;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Converts between Clojure values and the scalars of buffer elements. As on the host, an OpenCL
 * vector or an array field is a vector, and a struct is a map.
 */
public final class Elements {
  /** Creates a struct type whose elements are maps on the host. */
  public interface StructFactory {
    /** Returns the type with the C name {@code name}, and one of {@code keys} for each field. */
    Type<?> create(String name, List<String> keys, List<Type.Field> fields);
  }

  private static final Set<Integer> LANE_COUNTS = Set.of(2, 3, 4, 8, 16);

  private Elements() {}

  /** Returns the value of an element of {@code type}, from its scalars in layout order. */
  public static Value fromScalars(
      Emitter emitter, Type<?> type, List<? extends Expression> scalars) {
    Iterator<? extends Expression> remaining = scalars.iterator();
    return assemble(type, () -> fromScalar(emitter, remaining.next()));
  }

  /** Returns the value of an IR {@code scalar} that was read from an array or a parameter. */
  public static Scalar fromScalar(Emitter emitter, Expression scalar) {
    emitter.recordRead(scalar.type());
    return scalar.type() == ScalarType.BOOL
        ? Scalar.ofBoolean(scalar)
        : Scalar.ofNumber(Casts.fromStorage(emitter, scalar));
  }

  /** Returns the scalars that store {@code value} as {@code type}, with checks that they fit. */
  public static List<Expression> toScalars(Emitter emitter, Type<?> type, Value value) {
    List<Expression> scalars = new ArrayList<>();
    Iterator<ScalarType> types = ElementLayout.of(type).getFieldTypes().iterator();
    for (Value member : flatten(emitter, createTemplate(type), value)) {
      scalars.add(toScalar(emitter, types.next(), member));
    }
    return scalars;
  }

  /** Converts {@code value} to {@code type}. It rounds to a float, but an integer must fit. */
  static Expression toScalar(Emitter emitter, ScalarType type, Value value) {
    if (type == ScalarType.BOOL) {
      if (!(value instanceof Scalar scalar) || scalar.number() != null) {
        throw emitter.createTypeError("a boolean", value);
      }
      return scalar.truth();
    }
    Numeric number = Casts.requireNumber(emitter, value);
    if (type.isInteger()) {
      number = Casts.toInteger(emitter, Casts.requireInteger(emitter, number), type);
    } else if (type == ScalarType.DOUBLE) {
      number = Casts.toReal(emitter, number, Numeric.Category.DOUBLE);
    }
    return Casts.convert(emitter, number, type);
  }

  /**
   * Returns the element type for the result {@code value}.
   *
   * @param inputTypes a map that has the fields of one of these structs keeps that type
   */
  public static Type<?> inferType(
      Emitter emitter, Value value, List<Type<?>> inputTypes, StructFactory factory) {
    return switch (value) {
      case Scalar scalar -> inferScalarType(emitter, scalar);
      case Value.Vector(List<Value> items) -> {
        Type<?> laneType = inferItemType(emitter, items, inputTypes, factory);
        if (!canFormVector(laneType, items.size())) {
          throw emitter.createError(
              ("a vector in a buffer has 2, 3, 4, 8 or 16 numbers, but the result has %s items of"
                      + " type %s. Return a map, or use ar/map-unzip.")
                  .formatted(items.size(), laneType));
        }
        yield laneType.vector(items.size());
      }
      case Value.Struct struct ->
          inputTypes.stream()
              .filter(type -> isAssignable(createTemplate(type), struct))
              .findFirst()
              .orElseGet(() -> createStruct(emitter, struct, inputTypes, factory));
      default -> throw emitter.createTypeError("a number, a boolean, a vector or a map", value);
    };
  }

  private static Type<?> inferScalarType(Emitter emitter, Scalar scalar) {
    Numeric number = scalar.number();
    if (number == null) {
      return Type.BOOL;
    }
    Kind firstKind = scalar.kinds().iterator().next();
    if (firstKind != Kind.NUMBER) {
      throw emitter.createError(
          "its result is sometimes a number and sometimes %s. Give each branch a number."
              .formatted(firstKind));
    }
    ScalarType type =
        number.isInteger()
            ? Objects.requireNonNullElse(number.storageType(), ScalarType.LONG)
            : emitter.getRealType(number.category());
    return Type.named(type.getTypeName());
  }

  private static Type<?> inferItemType(
      Emitter emitter, List<Value> items, List<Type<?>> inputTypes, StructFactory factory) {
    Value shape =
        items.stream()
            .reduce((first, second) -> Shapes.join(emitter, first, second))
            .orElseThrow(() -> emitter.createError("a buffer cannot hold an empty vector."));
    return inferType(emitter, shape, inputTypes, factory);
  }

  private static boolean canFormVector(Type<?> laneType, int laneCount) {
    return LANE_COUNTS.contains(laneCount)
        && laneType.lanes() == 1
        && laneType.offsets().isEmpty()
        && !laneType.equals(Type.BOOL);
  }

  private static Type<?> createStruct(
      Emitter emitter, Value.Struct struct, List<Type<?>> inputTypes, StructFactory factory) {
    if (struct.keys().isEmpty()) {
      throw emitter.createError("a buffer cannot hold an empty map.");
    }
    List<Type.Field> fields = new ArrayList<>();
    for (int i = 0; i < struct.keys().size(); i++) {
      String name = Value.Struct.toFieldName(struct.keys().get(i));
      if (struct.values().get(i) instanceof Value.Vector(List<Value> items)) {
        Type<?> itemType = inferItemType(emitter, items, inputTypes, factory);
        fields.add(
            canFormVector(itemType, items.size())
                ? new Type.Field(name, itemType.vector(items.size()), 0)
                : new Type.Field(name, itemType, items.size()));
      } else {
        Type<?> type = inferType(emitter, struct.values().get(i), inputTypes, factory);
        fields.add(new Type.Field(name, type, 0));
      }
    }
    // One program may declare several of these structs, so the name depends on the fields.
    String name = "result_" + Integer.toHexString(fields.toString().hashCode());
    return factory.create(name, struct.keys(), fields);
  }

  /**
   * Whether {@code value} has the structure of {@code template}, and no fraction for an integer.
   */
  private static boolean isAssignable(Value template, Value value) {
    return switch (template) {
      case Value.Vector(List<Value> expected) -> {
        boolean matches =
            value instanceof Value.Vector(List<Value> items) && items.size() == expected.size();
        for (int i = 0; matches && i < expected.size(); i++) {
          matches = isAssignable(expected.get(i), ((Value.Vector) value).items().get(i));
        }
        yield matches;
      }
      case Value.Struct expected -> {
        boolean matches =
            value instanceof Value.Struct struct && struct.keys().size() == expected.keys().size();
        for (int i = 0; matches && i < expected.keys().size(); i++) {
          Value.Struct struct = (Value.Struct) value;
          int index = struct.findKey(expected.keys().get(i));
          matches =
              index >= 0 && isAssignable(expected.values().get(i), struct.values().get(index));
        }
        yield matches;
      }
      default -> {
        ScalarType type = ((Leaf) template).type();
        yield value instanceof Scalar scalar
            && (scalar.number() == null
                ? type == ScalarType.BOOL
                : type.isFloatingPoint() || (type.isInteger() && scalar.number().isInteger()));
      }
    };
  }

  /** Returns the scalars of {@code value} in the order of those of {@code template}. */
  private static List<Value> flatten(Emitter emitter, Value template, Value value) {
    List<Value> members = new ArrayList<>();
    switch (template) {
      case Value.Vector(List<Value> expected) -> {
        if (!(value instanceof Value.Vector(List<Value> items))
            || items.size() != expected.size()) {
          throw emitter.createTypeError(template.describeType(), value);
        }
        for (int i = 0; i < expected.size(); i++) {
          members.addAll(flatten(emitter, expected.get(i), items.get(i)));
        }
      }
      case Value.Struct(List<String> keys, List<Value> expected) -> {
        for (int i = 0; i < keys.size(); i++) {
          if (!(value instanceof Value.Struct struct) || struct.findKey(keys.get(i)) < 0) {
            throw emitter.createTypeError(template.describeType(), value);
          }
          Value field = struct.values().get(struct.findKey(keys.get(i)));
          members.addAll(flatten(emitter, expected.get(i), field));
        }
      }
      default -> members.add(value);
    }
    return members;
  }

  /** A scalar in the template of an element type. */
  private record Leaf(ScalarType type) implements Value {
    @Override
    public String describeType() {
      return "a " + type.getTypeName();
    }
  }

  private static Value createTemplate(Type<?> type) {
    Iterator<ScalarType> types = ElementLayout.of(type).getFieldTypes().iterator();
    return assemble(type, () -> new Leaf(types.next()));
  }

  /** Builds a value with the structure of {@code type} from its scalars in layout order. */
  private static Value assemble(Type<?> type, Supplier<Value> nextScalar) {
    Set<Type.Field> fields = type.offsets().keySet();
    if (fields.isEmpty()) {
      return assembleArray(type.lanes() == 1 ? List.of() : List.of(type.lanes()), nextScalar);
    }
    List<Value> values = new ArrayList<>();
    for (Type.Field field : fields) {
      values.add(assembleArray(field.dimensions(), () -> assemble(field.type(), nextScalar)));
    }
    return new Value.Struct(fields.stream().map(Type.Field::name).toList(), values);
  }

  private static Value assembleArray(List<Integer> dimensions, Supplier<Value> nextItem) {
    if (dimensions.isEmpty()) {
      return nextItem.get();
    }
    List<Value> items = new ArrayList<>();
    for (int i = 0; i < dimensions.getFirst(); i++) {
      items.add(assembleArray(dimensions.subList(1, dimensions.size()), nextItem));
    }
    return new Value.Vector(items);
  }
}
