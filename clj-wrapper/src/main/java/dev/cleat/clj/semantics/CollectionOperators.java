package dev.cleat.clj.semantics;

import static dev.cleat.clj.semantics.Operator.VARIADIC;
import static dev.cleat.clj.semantics.Operators.CORE;

import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.ScalarType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Defines the functions of clojure.core on vectors and maps, which are unrolled. */
final class CollectionOperators {
  private CollectionOperators() {}

  static void addTo(Operators table) {
    table.add(CORE + "vector", 0, VARIADIC, (_, arguments) -> new Value.Vector(arguments));
    table.add(
        CORE + "get",
        2,
        3,
        (e, arguments) -> lookUp(e, arguments.get(0), arguments.get(1), getOrNil(arguments, 2)));
    table.add(
        CORE + "nth",
        2,
        3,
        (e, arguments) ->
            getItem(
                e,
                requireItems(e, arguments.get(0)),
                arguments.get(1),
                arguments.size() == 3 ? arguments.get(2) : null));
    table.add(
        CORE + "first", 1, 1, (e, arguments) -> getOrNil(requireItems(e, arguments.getFirst()), 0));
    table.add(
        CORE + "second",
        1,
        1,
        (e, arguments) -> getOrNil(requireItems(e, arguments.getFirst()), 1));
    table.add(
        CORE + "peek",
        1,
        1,
        (e, arguments) -> getOrNil(requireItems(e, arguments.getFirst()).reversed(), 0));
    table.add(
        CORE + "count",
        1,
        1,
        (e, arguments) ->
            arguments.getFirst() instanceof Value.DeviceArray array
                ? DeviceOperators.getLength(array)
                : Scalar.ofNumber(Numeric.ofLiteral(requireItems(e, arguments.getFirst()).size())));
    table.add(CORE + "assoc", 3, VARIADIC, CollectionOperators::associateAll);
    table.add(CORE + "update", 3, VARIADIC, CollectionOperators::update);
    table.add(CORE + "mapv", 2, VARIADIC, CollectionOperators::map);
    table.add(CORE + "reduce", 2, 3, CollectionOperators::reduce);
  }

  /** Compiles {@code get}. */
  static Value lookUp(Emitter emitter, Value collection, Value key, Value defaultValue) {
    if (collection instanceof Value.Vector(List<Value> items) && key instanceof Scalar) {
      return getItem(emitter, items, key, defaultValue);
    } else if (collection instanceof Value.Struct struct) {
      int index = struct.findKey(requireKeyword(emitter, key));
      return index < 0 ? defaultValue : struct.values().get(index);
    }
    throw emitter.createTypeError(key instanceof Scalar ? "a vector" : "a map", collection);
  }

  private static Value getOrNil(List<Value> values, int index) {
    return index < values.size() ? values.get(index) : Scalar.NIL;
  }

  /** Compiles {@code nth}. With no {@code defaultValue}, an index that is out of bounds throws. */
  static Value getItem(
      Emitter emitter, List<Value> items, Value indexValue, @Nullable Value defaultValue) {
    Expression index =
        Casts.convert(emitter, Casts.requireLong(emitter, indexValue), ScalarType.LONG);
    if (index instanceof Constant(_, long bits) && bits >= 0 && bits < items.size()) {
      return items.get((int) bits);
    } else if (index instanceof Constant || items.isEmpty()) {
      if (defaultValue == null) {
        throw emitter.createError("the index is out of bounds for " + items.size() + " items.");
      }
      return defaultValue;
    } else if (defaultValue == null) {
      checkIndex(emitter, index, items.size());
    }
    Value result = defaultValue == null ? items.getLast() : defaultValue;
    for (int i = 0; i < items.size(); i++) {
      result = Shapes.select(emitter, testIndex(emitter, index, i), items.get(i), result);
    }
    return result;
  }

  private static Value associateAll(Emitter emitter, List<Value> arguments) {
    if (arguments.size() % 2 == 0) {
      throw emitter.createError("it needs a value for each key.");
    }
    Value result = arguments.getFirst();
    for (int i = 1; i < arguments.size(); i += 2) {
      result = associate(emitter, result, arguments.get(i), arguments.get(i + 1));
    }
    return result;
  }

  private static Value associate(Emitter emitter, Value collection, Value key, Value value) {
    if (collection instanceof Value.Struct struct) {
      String name = requireKeyword(emitter, key);
      List<String> keys = new ArrayList<>(struct.keys());
      List<Value> values = new ArrayList<>(struct.values());
      int index = struct.findKey(name);
      if (index < 0) {
        keys.add(name);
        values.add(value);
      } else {
        values.set(index, value);
      }
      return new Value.Struct(keys, values);
    }
    List<Value> items = new ArrayList<>(requireItems(emitter, collection));
    Expression index = Casts.convert(emitter, Casts.requireLong(emitter, key), ScalarType.LONG);
    if (index instanceof Constant(_, long bits) && bits >= 0 && bits < items.size()) {
      items.set((int) bits, value);
    } else if (index.equals(Constant.ofLong(items.size()))) {
      items.add(value);
    } else {
      checkIndex(emitter, index, items.size());
      for (int i = 0; i < items.size(); i++) {
        items.set(i, Shapes.select(emitter, testIndex(emitter, index, i), value, items.get(i)));
      }
    }
    return new Value.Vector(items);
  }

  private static Value update(Emitter emitter, List<Value> arguments) {
    Value collection = arguments.get(0);
    Value key = arguments.get(1);
    List<Value> operands = new ArrayList<>(arguments.subList(3, arguments.size()));
    operands.addFirst(lookUp(emitter, collection, key, Scalar.NIL));
    Value updated = DeviceFunction.invoke(emitter, arguments.get(2), operands);
    return associate(emitter, collection, key, updated);
  }

  private static Value map(Emitter emitter, List<Value> arguments) {
    List<List<Value>> vectors =
        arguments.stream().skip(1).map(vector -> requireItems(emitter, vector)).toList();
    int length = vectors.stream().mapToInt(List::size).min().orElseThrow();
    List<Value> results = new ArrayList<>();
    for (int i = 0; i < length; i++) {
      int index = i;
      List<Value> operands = vectors.stream().map(items -> items.get(index)).toList();
      results.add(DeviceFunction.invoke(emitter, arguments.getFirst(), operands));
    }
    return new Value.Vector(results);
  }

  private static Value reduce(Emitter emitter, List<Value> arguments) {
    List<Value> operands = new ArrayList<>(arguments.subList(1, arguments.size() - 1));
    operands.addAll(requireItems(emitter, arguments.getLast()));
    if (operands.isEmpty()) {
      return DeviceFunction.invoke(emitter, arguments.getFirst(), operands);
    }
    Value result = operands.getFirst();
    for (Value operand : operands.subList(1, operands.size())) {
      result = DeviceFunction.invoke(emitter, arguments.getFirst(), List.of(result, operand));
    }
    return result;
  }

  private static Expression testIndex(Emitter emitter, Expression index, int expected) {
    return emitter.builder.compare(Comparison.EQUAL, index, Constant.ofLong(expected));
  }

  private static void checkIndex(Emitter emitter, Expression index, int itemCount) {
    Constant length = Constant.ofLong(itemCount);
    emitter.builder.check(
        emitter.builder.compare(Comparison.IN_BOUNDS, index, length),
        CheckSite.ofIndex(emitter.getPosition().formatLocation(), "vector"),
        index,
        length);
  }

  private static List<Value> requireItems(Emitter emitter, Value value) {
    if (value instanceof Value.Vector(List<Value> items)) {
      return items;
    }
    throw emitter.createTypeError("a vector", value);
  }

  private static String requireKeyword(Emitter emitter, Value value) {
    if (value instanceof Value.Keyword(String name)) {
      return name;
    }
    throw emitter.createTypeError("a keyword", value);
  }
}
