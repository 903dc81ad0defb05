package dev.cleat.internal.ir.bytecode;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.Intrinsic;
import dev.cleat.internal.ir.Expression.Unary;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.UnaryOperator;
import dev.cleat.internal.ir.bytecode.value.Emitter;
import dev.cleat.internal.ir.bytecode.value.Exceptions;
import dev.cleat.internal.ir.bytecode.value.Primitives;
import dev.cleat.internal.ir.bytecode.value.Value;
import dev.cleat.internal.ir.bytecode.value.Value.Scalar;
import java.lang.classfile.TypeKind;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Translates the static methods of the JDK that the IR has an operation for. The other methods of
 * {@code Math} and of the boxes are inlined from their bytecode.
 */
final class JdkIntrinsics {
  private static final Map<String, MathFunction> FUNCTIONS = createFunctionTable();

  /** The functions for which a device gives the results that {@link StrictMath} requires. */
  private static final Set<String> STRICT_FUNCTIONS =
      Set.of("sqrt", "floor", "ceil", "rint", "IEEEremainder");

  private static final Map<String, BinaryOperator> OPERATORS =
      Map.of(
          "min", BinaryOperator.MIN,
          "max", BinaryOperator.MAX,
          "floorDiv", BinaryOperator.FLOOR_DIVIDE,
          "floorMod", BinaryOperator.FLOOR_MODULO);

  private static final Map<String, BinaryOperator> EXACT_OPERATORS =
      Map.of(
          "addExact", BinaryOperator.ADD,
          "subtractExact", BinaryOperator.SUBTRACT,
          "multiplyExact", BinaryOperator.MULTIPLY);

  private final Emitter emitter;
  private final Arithmetic arithmetic;

  JdkIntrinsics(Translation translation) {
    this.emitter = translation.emitter;
    this.arithmetic = translation.arithmetic;
  }

  /** Returns the result of a call, or null if the method is not an intrinsic. */
  @Nullable Value translate(Callee callee, List<Value> arguments) {
    Class<?> owner = callee.owner();
    String name = callee.name();
    if (owner == Objects.class && name.equals("requireNonNull")) {
      return emitter.requireNonNull(arguments.getFirst());
    } else if (owner == String.class && name.equals("valueOf") && arguments.size() == 1) {
      return Exceptions.toText(arguments.getFirst(), TypeKind.from(callee.type().parameterType(0)));
    } else if (arguments.isEmpty() || !arguments.stream().allMatch(Scalar.class::isInstance)) {
      return null;
    } else if (Primitives.isBox(owner) && name.equals("valueOf")) {
      return Primitives.box(arguments.getFirst(), Primitives.getKind(owner));
    }
    List<Expression> operands = arguments.stream().map(Value::getExpression).toList();
    Expression result = null;
    if (owner == Objects.class && name.equals("checkIndex")) {
      result = checkIndex(operands.getFirst(), operands.getLast());
    } else if (Set.of(Math.class, Integer.class, Long.class, Float.class, Double.class)
            .contains(owner)
        || (owner == StrictMath.class && STRICT_FUNCTIONS.contains(name))) {
      result = translateMath(callee, operands);
    }
    return result == null ? null : emitter.toJava(result, callee.getResultKind());
  }

  @SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
  private @Nullable Expression translateMath(Callee callee, List<Expression> operands) {
    String name = callee.name();
    Expression first = operands.getFirst();
    Expression last = operands.getLast();
    boolean takesCount = name.startsWith("rotate") || name.equals("scalb");
    if (first.type() != last.type() && !takesCount) {
      return null;
    } else if (FUNCTIONS.get(name) instanceof MathFunction function) {
      return emitter.define(new Intrinsic(function, operands));
    } else if (OPERATORS.get(name) instanceof BinaryOperator operator) {
      return arithmetic.apply(operator, first, last);
    } else if (EXACT_OPERATORS.get(name) instanceof BinaryOperator operator) {
      CheckSite site = CheckSite.ofOverflow(emitter.calls.formatLocation(), first.type());
      return emitter.builder.applyExact(operator, first, last, site);
    }
    return switch (name) {
      case "abs" -> emitter.define(new Unary(UnaryOperator.ABS, first));
      case "floatToRawIntBits", "doubleToRawLongBits", "intBitsToFloat", "longBitsToDouble" ->
          emitter.define(
              new Convert(
                  Convert.Mode.BIT_CAST, Primitives.getStorageType(callee.getResultKind()), first));
      case "float16ToFloat" ->
          emitter.apply(MathFunction.FROM_HALF_BITS, emitter.cast(ScalarType.SHORT, first));
      default -> null;
    };
  }

  private Expression checkIndex(Expression index, Expression length) {
    emitter.checkIndex(
        index,
        emitter.apply(BinaryOperator.MAX, length, new Constant(length.type(), 0)),
        (subject, actual, limit) ->
            new IndexOutOfBoundsException(
                "%s has the index %s, which is out of bounds for length %s."
                    .formatted(subject, actual, limit)));
    return index;
  }

  private static Map<String, MathFunction> createFunctionTable() {
    Map<String, MathFunction> functions = new HashMap<>();
    // Most constants are the method's name in upper snake case.
    for (MathFunction function : MathFunction.values()) {
      StringBuilder name = new StringBuilder();
      for (String word : function.name().split("_", -1)) {
        String lowerCase = word.toLowerCase(Locale.ROOT);
        name.append(name.isEmpty() ? lowerCase : word.charAt(0) + lowerCase.substring(1));
      }
      functions.put(name.toString(), function);
    }
    functions.put("isNaN", MathFunction.IS_NAN);
    functions.put("IEEEremainder", MathFunction.IEEE_REMAINDER);
    functions.put("numberOfLeadingZeros", MathFunction.LEADING_ZEROS);
    functions.put("numberOfTrailingZeros", MathFunction.TRAILING_ZEROS);
    functions.put("floatToFloat16", MathFunction.TO_HALF_BITS);
    return Map.copyOf(functions);
  }
}
