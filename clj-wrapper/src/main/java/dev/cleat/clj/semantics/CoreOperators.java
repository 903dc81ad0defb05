package dev.cleat.clj.semantics;

import static dev.cleat.clj.semantics.Arithmetic.MINUS_ONE;
import static dev.cleat.clj.semantics.Arithmetic.ONE;
import static dev.cleat.clj.semantics.Arithmetic.ZERO;
import static dev.cleat.clj.semantics.Operator.VARIADIC;
import static dev.cleat.clj.semantics.Operators.CORE;
import static dev.cleat.internal.ir.BinaryOperator.ADD;
import static dev.cleat.internal.ir.BinaryOperator.AND;
import static dev.cleat.internal.ir.BinaryOperator.DIVIDE;
import static dev.cleat.internal.ir.BinaryOperator.MULTIPLY;
import static dev.cleat.internal.ir.BinaryOperator.OR;
import static dev.cleat.internal.ir.BinaryOperator.REMAINDER;
import static dev.cleat.internal.ir.BinaryOperator.SUBTRACT;
import static dev.cleat.internal.ir.BinaryOperator.XOR;

import dev.cleat.clj.semantics.Arithmetic.Overflow;
import dev.cleat.clj.semantics.Numeric.Category;
import dev.cleat.clj.semantics.Operators.Binary;
import dev.cleat.clj.semantics.Operators.Unary;
import dev.cleat.clj.semantics.Scalar.Kind;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;

/** Defines the scalar functions of clojure.core. */
final class CoreOperators {
  /** A test of two values. */
  private interface Relation {
    Scalar test(Emitter emitter, Value left, Value right);
  }

  private CoreOperators() {}

  static void addTo(Operators table) {
    addArithmetic(table);
    addCasts(table);
    addBitOperations(table);
    addComparisons(table);
    addTypePredicates(table);
  }

  /**
   * Adds addition, subtraction, multiplication, increment, decrement and negation.
   *
   * @param nameFormat the qualified name, with %s for each of the six {@code names}
   * @param adapter converts the operands and the result of an operation
   */
  static void addRingOperations(
      Operators table,
      String nameFormat,
      List<String> names,
      Overflow overflow,
      UnaryOperator<Binary> adapter) {
    List<String> qualified = names.stream().map(name -> nameFormat.replace("%s", name)).toList();
    Binary add = adapter.apply(createArithmetic(ADD, overflow));
    Binary subtract = adapter.apply(createArithmetic(SUBTRACT, overflow));
    Binary negate = adapter.apply((e, operand, _) -> Arithmetic.negate(e, overflow, operand));
    table.addBinary(qualified.get(0), add);
    table.addBinary(qualified.get(1), subtract);
    table.addBinary(qualified.get(2), adapter.apply(createArithmetic(MULTIPLY, overflow)));
    table.addUnary(qualified.get(3), (e, operand) -> add.apply(e, operand, ONE));
    table.addUnary(qualified.get(4), (e, operand) -> subtract.apply(e, operand, ONE));
    table.addUnary(qualified.get(5), (e, operand) -> negate.apply(e, operand, ZERO));
  }

  static Binary createDivision(BinaryOperator operator) {
    return (e, left, right) -> Arithmetic.divideWithRemainder(e, operator, left, right);
  }

  static void addPredicate(Operators table, String name, BiFunction<Emitter, Value, Scalar> test) {
    table.add(name, 1, 1, (e, arguments) -> test.apply(e, arguments.getFirst()));
  }

  private static void addArithmetic(Operators table) {
    Binary add = createArithmetic(ADD, Overflow.THROW);
    Binary subtract = createArithmetic(SUBTRACT, Overflow.THROW);
    addMonoid(table, "+", add, ZERO);
    addMonoid(table, "*", createArithmetic(MULTIPLY, Overflow.THROW), ONE);
    addFold(table, "-", subtract, (e, x) -> Arithmetic.negate(e, Overflow.THROW, x));
    addFold(table, "/", Arithmetic::divide, (e, x) -> Arithmetic.divide(e, ONE, x));
    Map.of("min", BinaryOperator.MIN, "max", BinaryOperator.MAX)
        .forEach((name, operator) ->
            addFold(
                table, name, (e, x, y) -> Arithmetic.getExtremum(e, operator, x, y), (_, x) -> x));
    table.addUnary(CORE + "inc", (e, x) -> add.apply(e, x, ONE));
    table.addUnary(CORE + "dec", (e, x) -> subtract.apply(e, x, ONE));
    table.addUnary(CORE + "abs", Arithmetic::getAbsolute);
    table.addBinary(CORE + "quot", createDivision(DIVIDE));
    table.addBinary(CORE + "rem", createDivision(REMAINDER));
    table.addBinary(CORE + "mod", createDivision(BinaryOperator.FLOOR_MODULO));
    table.addBinary(CORE + "unchecked-divide-int", adaptToInts(createDivision(DIVIDE)));
    table.addBinary(CORE + "unchecked-remainder-int", adaptToInts(createDivision(REMAINDER)));
    table.add(CORE + "identity", 1, 1, (_, arguments) -> arguments.getFirst());
    List<String> names = List.of("add", "subtract", "multiply", "inc", "dec", "negate");
    addRingOperations(table, CORE + "unchecked-%s", names, Overflow.WRAP, UnaryOperator.identity());
    addRingOperations(
        table, CORE + "unchecked-%s-int", names, Overflow.WRAP, CoreOperators::adaptToInts);
  }

  private static void addCasts(Operators table) {
    table.addUnary(CORE + "long", Casts::toLong);
    table.addUnary(CORE + "unchecked-long", Casts::wrapToLong);
    Map.of("int", ScalarType.INT, "short", ScalarType.SHORT, "byte", ScalarType.BYTE)
        .forEach((name, type) -> {
          table.addUnary(CORE + name, (e, x) -> Casts.toInteger(e, x, type));
          table.addUnary(CORE + "unchecked-" + name, (e, x) -> Casts.wrapToInteger(e, x, type));
        });
    table.addUnary(CORE + "float", Casts::toFloat);
    table.addUnary(CORE + "unchecked-float", (e, x) -> Casts.toReal(e, x, Category.FLOAT));
    for (String name : List.of("double", "unchecked-double")) {
      table.addUnary(CORE + name, (e, x) -> Casts.toReal(e, x, Category.DOUBLE));
    }
  }

  private static void addBitOperations(Operators table) {
    Binary and = createBitwise(AND);
    Binary or = createBitwise(OR);
    Binary xor = createBitwise(XOR);
    Unary invert = (e, x) -> xor.apply(e, x, MINUS_ONE);
    Unary getMask = (e, index) -> Arithmetic.shift(e, BinaryOperator.SHIFT_LEFT, ONE, index);
    table.addVariadic(CORE + "bit-and", and);
    table.addVariadic(CORE + "bit-or", or);
    table.addVariadic(CORE + "bit-xor", xor);
    table.addVariadic(CORE + "bit-and-not", (e, x, y) -> and.apply(e, x, invert.apply(e, y)));
    table.addUnary(CORE + "bit-not", invert);
    Map.of(
            "bit-shift-left", BinaryOperator.SHIFT_LEFT,
            "bit-shift-right", BinaryOperator.SHIFT_RIGHT,
            "unsigned-bit-shift-right", BinaryOperator.SHIFT_RIGHT_UNSIGNED)
        .forEach((name, operator) ->
            table.addBinary(CORE + name, (e, x, y) -> Arithmetic.shift(e, operator, x, y)));
    table.addBinary(CORE + "bit-set", (e, x, index) -> or.apply(e, x, getMask.apply(e, index)));
    table.addBinary(CORE + "bit-flip", (e, x, index) -> xor.apply(e, x, getMask.apply(e, index)));
    table.addBinary(
        CORE + "bit-clear",
        (e, x, index) -> and.apply(e, x, invert.apply(e, getMask.apply(e, index))));
    table.add(
        CORE + "bit-test",
        2,
        2,
        (e, arguments) -> {
          Value bit =
              Operators.reduce(e, (_, x, i) -> and.apply(e, x, getMask.apply(e, i)), arguments);
          return Predicates.compare(e, Comparison.NOT_EQUAL, Casts.requireNumber(e, bit), ZERO);
        });
  }

  private static void addComparisons(Operators table) {
    Map.of(
            "<", Comparison.LESS,
            "<=", Comparison.LESS_OR_EQUAL,
            ">", Comparison.GREATER,
            ">=", Comparison.GREATER_OR_EQUAL,
            "==", Comparison.EQUAL)
        .forEach((name, comparison) ->
            table.add(
                CORE + name,
                1,
                VARIADIC,
                (e, arguments) -> testNeighbours(e, createComparison(comparison), arguments)));
    table.add(
        CORE + "=",
        1,
        VARIADIC,
        (e, arguments) -> testNeighbours(e, Predicates::testEquality, arguments));
    table.add(
        CORE + "not=",
        1,
        VARIADIC,
        (e, arguments) ->
            Predicates.negate(e, testNeighbours(e, Predicates::testEquality, arguments)));
    Map.of("zero?", Comparison.EQUAL, "pos?", Comparison.GREATER, "neg?", Comparison.LESS)
        .forEach((name, comparison) ->
            addPredicate(
                table,
                CORE + name,
                (e, x) -> Predicates.compare(e, comparison, Casts.requireNumber(e, x), ZERO)));
    Map.of(
            "pos-int?", Comparison.GREATER,
            "neg-int?", Comparison.LESS,
            "nat-int?", Comparison.GREATER_OR_EQUAL)
        .forEach((name, comparison) ->
            addPredicate(
                table, CORE + name, (e, x) -> Predicates.testIntegerSign(e, x, comparison)));
    Map.of("even?", Comparison.EQUAL, "odd?", Comparison.NOT_EQUAL)
        .forEach((name, comparison) ->
            addPredicate(
                table,
                CORE + name,
                (e, x) -> Predicates.testLowestBit(e, Casts.requireNumber(e, x), comparison)));
    Map.of("NaN?", MathFunction.IS_NAN, "infinite?", MathFunction.IS_INFINITE)
        .forEach((name, test) ->
            addPredicate(
                table,
                CORE + name,
                (e, x) -> Predicates.classify(e, Casts.requireNumber(e, x), test)));
  }

  private static void addTypePredicates(Operators table) {
    addPredicate(table, CORE + "not", Predicates::negate);
    addPredicate(table, CORE + "boolean", (_, x) -> Predicates.toBoolean(x));
    Map.of(
            "nil?", Set.of(Kind.NIL),
            "true?", Set.of(Kind.TRUE),
            "false?", Set.of(Kind.FALSE),
            "boolean?", Scalar.BOOLEAN,
            "number?", Scalar.ONLY_NUMBER)
        .forEach((name, kinds) ->
            addPredicate(table, CORE + name, (e, x) -> Predicates.testKind(e, x, kinds)));
    addPredicate(
        table,
        CORE + "some?",
        (e, x) -> Predicates.negate(e, Predicates.testKind(e, x, Set.of(Kind.NIL))));
    Map.of("integer?", true, "int?", true, "float?", false)
        .forEach((name, expectsInteger) ->
            addPredicate(
                table, CORE + name, (e, x) -> Predicates.testCategory(e, x, expectsInteger)));
  }

  private static void addMonoid(Operators table, String name, Binary operation, Numeric identity) {
    table.add(
        CORE + name,
        0,
        VARIADIC,
        (e, arguments) ->
            arguments.isEmpty()
                ? Scalar.ofNumber(identity)
                : Operators.reduce(e, operation, arguments));
  }

  /** Adds an operator that folds its operands, but applies {@code unary} to a single one. */
  private static void addFold(Operators table, String name, Binary binary, Unary unary) {
    table.add(
        CORE + name,
        1,
        VARIADIC,
        (e, arguments) ->
            arguments.size() == 1
                ? Scalar.ofNumber(unary.apply(e, Casts.requireNumber(e, arguments.getFirst())))
                : Operators.reduce(e, binary, arguments));
  }

  private static Scalar testNeighbours(Emitter emitter, Relation relation, List<Value> operands) {
    Scalar result = Predicates.TRUE;
    for (int i = 1; i < operands.size(); i++) {
      Scalar holds = relation.test(emitter, operands.get(i - 1), operands.get(i));
      result = Predicates.requireBoth(emitter, result, holds);
    }
    return result;
  }

  private static Relation createComparison(Comparison comparison) {
    return (e, left, right) ->
        Predicates.compare(
            e, comparison, Casts.requireNumber(e, left), Casts.requireNumber(e, right));
  }

  private static Binary createArithmetic(BinaryOperator operator, Overflow overflow) {
    return (e, left, right) -> Arithmetic.apply(e, operator, overflow, left, right);
  }

  private static Binary createBitwise(BinaryOperator operator) {
    return (e, left, right) -> Arithmetic.applyBitwise(e, operator, left, right);
  }

  private static Binary adaptToInts(Binary operation) {
    return (e, left, right) -> {
      Numeric first = Casts.toInteger(e, left, ScalarType.INT);
      Numeric second = Casts.toInteger(e, right, ScalarType.INT);
      return Casts.wrapToInteger(e, operation.apply(e, first, second), ScalarType.INT);
    };
  }
}
