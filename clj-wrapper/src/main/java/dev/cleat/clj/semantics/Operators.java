package dev.cleat.clj.semantics;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** The table of all operators, by the qualified name of their var or static method. */
public final class Operators {
  /** The reason for rejecting {@code /} on integers. */
  public static final String RATIO_ERROR =
      "integers divide to a ratio. Use quot, or make one of them a float or a double.";

  static final String CORE = "clojure.core/";

  /** An operation on one number. */
  interface Unary {
    Numeric apply(Emitter emitter, Numeric operand);
  }

  /** An operation on two numbers. */
  interface Binary {
    Numeric apply(Emitter emitter, Numeric left, Numeric right);
  }

  private static final Map<String, Operator> ALL = createTable();

  private final Map<String, Operator> operatorsByName = new HashMap<>();

  private Operators() {}

  public static Map<String, Operator> getAll() {
    return ALL;
  }

  void add(String name, int minArity, int maxArity, BiFunction<Emitter, List<Value>, Value> body) {
    operatorsByName.put(name, new Operator(minArity, maxArity, body));
  }

  void addUnary(String name, Unary operation) {
    add(
        name,
        1,
        1,
        (emitter, arguments) ->
            Scalar.ofNumber(
                operation.apply(emitter, Casts.requireNumber(emitter, arguments.getFirst()))));
  }

  void addBinary(String name, Binary operation) {
    add(name, 2, 2, (emitter, arguments) -> reduce(emitter, operation, arguments));
  }

  /** Adds an operator that folds two or more numbers from the left. */
  void addVariadic(String name, Binary operation) {
    add(name, 2, Operator.VARIADIC, (emitter, arguments) -> reduce(emitter, operation, arguments));
  }

  /** Folds at least one number from the left. */
  static Value reduce(Emitter emitter, Binary operation, List<Value> arguments) {
    Numeric result = Casts.requireNumber(emitter, arguments.getFirst());
    for (Value argument : arguments.subList(1, arguments.size())) {
      result = operation.apply(emitter, result, Casts.requireNumber(emitter, argument));
    }
    return Scalar.ofNumber(result);
  }

  private static Map<String, Operator> createTable() {
    Operators table = new Operators();
    CoreOperators.addTo(table);
    MathOperators.addTo(table);
    CollectionOperators.addTo(table);
    DeviceOperators.addTo(table);
    return Collections.unmodifiableMap(table.operatorsByName);
  }
}
