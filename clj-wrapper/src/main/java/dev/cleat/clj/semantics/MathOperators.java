package dev.cleat.clj.semantics;

import static dev.cleat.internal.ir.MathFunction.GET_EXPONENT;
import static dev.cleat.internal.ir.MathFunction.NEXT_AFTER;
import static dev.cleat.internal.ir.MathFunction.SCALB;

import dev.cleat.Philox;
import dev.cleat.clj.semantics.Arithmetic.Overflow;
import dev.cleat.clj.semantics.Numeric.Category;
import dev.cleat.clj.semantics.Operators.Binary;
import dev.cleat.clj.semantics.Operators.Unary;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.IrBuilder;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.bytecode.LambdaCompiler;
import dev.cleat.internal.range.Interval;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Defines the functions of clojure.math, and the static methods of Java's number classes. */
final class MathOperators {
  private static final String MATH = "clojure.math/";

  /** The functions whose name in clojure.math is that of their intrinsic. */
  private static final String REAL_FUNCTIONS =
      "sin cos tan asin acos atan sinh cosh tanh exp expm1 log log10 log1p sqrt cbrt floor ceil"
          + " rint signum ulp pow atan2 hypot copy-sign next-after IEEE-remainder";

  /** Scaling by 2 to this power makes any subnormal float normal. */
  private static final int SUBNORMAL_SCALE = 64;

  private MathOperators() {}

  static void addTo(Operators table) {
    for (String name : List.of(REAL_FUNCTIONS.split(" ", -1))) {
      addIntrinsic(
          table,
          MATH + name,
          MathFunction.valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_')));
    }
    addIntrinsic(table, "java.lang.Math/fma", MathFunction.FMA);
    addIntrinsic(table, DeviceOperators.DEVICE + "rsqrt", MathFunction.RSQRT);
    Map.of("next-up", Double.POSITIVE_INFINITY, "next-down", Double.NEGATIVE_INFINITY)
        .forEach((name, direction) ->
            table.addUnary(
                MATH + name,
                (e, x) -> applyIntrinsic(e, NEXT_AFTER, List.of(x, Numeric.ofLiteral(direction)))));
    Map.of("to-radians", Math.toRadians(1), "to-degrees", Math.toDegrees(1))
        .forEach((name, factor) ->
            table.addUnary(
                MATH + name,
                (e, x) ->
                    Arithmetic.apply(
                        e, BinaryOperator.MULTIPLY, Overflow.THROW, x, Numeric.ofLiteral(factor))));
    table.addUnary(
        MATH + "round",
        (e, x) -> Casts.wrapToLong(e, applyIntrinsic(e, MathFunction.ROUND, List.of(x))));
    table.addUnary(MATH + "get-exponent", MathOperators::getExponent);
    table.addBinary(MATH + "scalb", MathOperators::scale);
    Map.of("floor-div", BinaryOperator.FLOOR_DIVIDE, "floor-mod", BinaryOperator.FLOOR_MODULO)
        .forEach((name, operator) ->
            table.addBinary(MATH + name, adaptToLongs(CoreOperators.createDivision(operator))));
    CoreOperators.addRingOperations(
        table,
        MATH + "%s-exact",
        List.of("add", "subtract", "multiply", "increment", "decrement", "negate"),
        Overflow.THROW,
        MathOperators::adaptToLongs);
    addBitMethods(table, "java.lang.Long/", ScalarType.LONG);
    addBitMethods(table, "java.lang.Integer/", ScalarType.INT);
    addClassificationMethods(table, "java.lang.Double/", (_, x) -> x);
    addClassificationMethods(table, "java.lang.Float/", Casts::toFloat);
    for (Class<?> owner : List.of(Long.class, Integer.class)) {
      addJavaMethods(table, owner, "reverse", "reverseBytes", "highestOneBit", "lowestOneBit");
    }
    addJavaMethods(table, Float.class, "floatToIntBits", "floatToRawIntBits", "intBitsToFloat");
    addJavaMethods(
        table, Double.class, "doubleToLongBits", "doubleToRawLongBits", "longBitsToDouble");
    Map.of(
            "random-int", "getInt",
            "random-long", "getLong",
            "uniform-float", "getUniformFloat",
            "uniform-double", "getUniformDouble",
            "normal-float", "getNormalFloat",
            "normal-double", "getNormalDouble")
        .forEach((name, methodName) ->
            table.add(
                DeviceOperators.DEVICE + name,
                2,
                2,
                (e, arguments) -> callJavaMethod(e, Philox.class, methodName, arguments)));
  }

  private static void addJavaMethods(Operators table, Class<?> owner, String... names) {
    for (String name : names) {
      table.add(
          owner.getName() + "/" + name,
          1,
          1,
          (e, arguments) -> callJavaMethod(e, owner, name, arguments));
    }
  }

  /** Inlines a static method that is not overloaded, through the Java front end. */
  private static Value callJavaMethod(
      Emitter emitter, Class<?> owner, String name, List<Value> arguments) {
    Method method =
        Stream.of(owner.getMethods()).filter(m -> m.getName().equals(name)).findAny().orElseThrow();
    List<Expression> operands = new ArrayList<>();
    for (Class<?> parameterType : method.getParameterTypes()) {
      ScalarType type = ScalarType.valueOf(parameterType.getName().toUpperCase(Locale.ROOT));
      operands.add(Elements.toScalar(emitter, type, arguments.get(operands.size())));
    }
    Position position = emitter.getPosition();
    return Elements.fromScalar(
        emitter,
        LambdaCompiler.emitStaticCall(
            emitter.builder, method, operands, position.file(), position.line()));
  }

  private static void addIntrinsic(Operators table, String name, MathFunction function) {
    table.add(
        name,
        function.getArity(),
        function.getArity(),
        (e, arguments) -> {
          List<Numeric> numbers = arguments.stream().map(x -> Casts.requireNumber(e, x)).toList();
          return Scalar.ofNumber(applyIntrinsic(e, function, numbers));
        });
  }

  private static Numeric applyIntrinsic(
      Emitter emitter, MathFunction function, List<Numeric> numbers) {
    Category category = Casts.promote(numbers);
    Expression[] arguments =
        numbers.stream().map(x -> Casts.convert(emitter, x, category)).toArray(Expression[]::new);
    return Numeric.ofReal(category, emitter.builder.apply(function, arguments));
  }

  private static Numeric scale(Emitter emitter, Numeric number, Numeric exponent) {
    Category category = Casts.promote(List.of(number));
    Numeric power = Casts.toInteger(emitter, exponent, ScalarType.INT);
    return Numeric.ofReal(
        category,
        emitter.builder.apply(
            SCALB,
            Casts.convert(emitter, number, category),
            Casts.convert(emitter, power, ScalarType.INT)));
  }

  /** Compiles {@code get-exponent}, which treats a float as the double of the same value. */
  private static Numeric getExponent(Emitter emitter, Numeric number) {
    IrBuilder builder = emitter.builder;
    Expression value = Casts.convert(emitter, number, Casts.promote(List.of(number)));
    Constant min = Constant.ofInt(Double.MIN_EXPONENT - 1);
    Constant max = Constant.ofInt(Double.MAX_EXPONENT + 1);
    Expression exponent = builder.apply(GET_EXPONENT, value);
    if (value.type() == ScalarType.FLOAT) {
      Constant scale = Constant.ofInt(SUBNORMAL_SCALE);
      Expression scaledExponent = builder.apply(GET_EXPONENT, builder.apply(SCALB, value, scale));
      Expression subnormalExponent =
          builder.select(
              builder.compare(Comparison.EQUAL, value, Constant.ofFloat(0)),
              min,
              builder.apply(BinaryOperator.SUBTRACT, scaledExponent, scale));
      Expression isSubnormal =
          builder.compare(Comparison.LESS, exponent, Constant.ofInt(Float.MIN_EXPONENT));
      exponent =
          builder.select(
              builder.apply(MathFunction.IS_FINITE, value),
              builder.select(isSubnormal, subnormalExponent, exponent),
              max);
    }
    return Numeric.ofInteger(exponent, IntegerRange.of(new Interval(min.bits(), max.bits())));
  }

  private static void addBitMethods(Operators table, String prefix, ScalarType type) {
    IntegerRange countRange = IntegerRange.of(new Interval(0, type.getBitCount()));
    Map.of(
            "bitCount", MathFunction.BIT_COUNT,
            "numberOfLeadingZeros", MathFunction.LEADING_ZEROS,
            "numberOfTrailingZeros", MathFunction.TRAILING_ZEROS)
        .forEach((name, function) ->
            table.addUnary(
                prefix + name,
                (e, x) ->
                    Numeric.ofInteger(
                        e.builder.apply(function, toArgument(e, x, type)), countRange)));
    Map.of("rotateLeft", MathFunction.ROTATE_LEFT, "rotateRight", MathFunction.ROTATE_RIGHT)
        .forEach((name, function) ->
            table.addBinary(
                prefix + name,
                (e, x, distance) ->
                    Numeric.ofInteger(
                        e.builder.apply(
                            function,
                            toArgument(e, x, type),
                            toArgument(e, distance, ScalarType.INT)),
                        IntegerRange.of(type))));
  }

  private static void addClassificationMethods(Operators table, String prefix, Unary cast) {
    Map.of(
            "isNaN", MathFunction.IS_NAN,
            "isInfinite", MathFunction.IS_INFINITE,
            "isFinite", MathFunction.IS_FINITE)
        .forEach((name, test) ->
            CoreOperators.addPredicate(
                table,
                prefix + name,
                (e, x) -> Predicates.classify(e, cast.apply(e, Casts.requireNumber(e, x)), test)));
  }

  /** Converts {@code number} for a Java parameter of the integer {@code type}. */
  private static Expression toArgument(Emitter emitter, Numeric number, ScalarType type) {
    return Casts.convert(emitter, Casts.toInteger(emitter, number, type), type);
  }

  private static Binary adaptToLongs(Binary operation) {
    return (e, left, right) -> operation.apply(e, Casts.toLong(e, left), Casts.toLong(e, right));
  }
}
