package dev.cleat.kernels.internal.tensor.graph;

import dev.cleat.Type;
import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.Intrinsic;
import dev.cleat.internal.ir.Expression.ScalarParameter;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A pure function of elements, as an IR expression in which the parameter with ID {@code i} is
 * input {@code i}. Functions with equal bodies are equal, and share their kernels.
 */
public final class ElementFunction {
  private static final Map<Type<?>, ScalarType> COMPUTE_TYPES =
      Map.ofEntries(
          Map.entry(Type.BOOL, ScalarType.BOOL),
          Map.entry(Type.CHAR, ScalarType.BYTE),
          Map.entry(Type.UCHAR, ScalarType.UBYTE),
          Map.entry(Type.SHORT, ScalarType.SHORT),
          Map.entry(Type.USHORT, ScalarType.USHORT),
          Map.entry(Type.INT, ScalarType.INT),
          Map.entry(Type.UINT, ScalarType.UINT),
          Map.entry(Type.LONG, ScalarType.LONG),
          Map.entry(Type.ULONG, ScalarType.ULONG),
          Map.entry(Type.HALF, ScalarType.FLOAT),
          Map.entry(Type.FLOAT, ScalarType.FLOAT),
          Map.entry(Type.DOUBLE, ScalarType.DOUBLE));

  private final String name;
  private final Expression body;
  private final int hash;

  /** Creates a function. Its name appears only in plans. */
  public ElementFunction(String name, Expression body) {
    this.name = name;
    this.body = body;
    this.hash = body.hashCode();
  }

  /** Returns the type in which functions see elements of a scalar type: float for half. */
  public static ScalarType getComputeType(Type<?> type) {
    ScalarType computeType = COMPUTE_TYPES.get(type);
    if (computeType == null) {
      throw new IllegalArgumentException(
          "A tensor must have a scalar element type, but had type " + type + ".");
    }
    return computeType;
  }

  /** Returns the function that applies an operator to two inputs of one type. */
  public static ElementFunction createBinary(BinaryOperator operator, ScalarType type) {
    return new ElementFunction(
        operator.name().toLowerCase(Locale.ROOT),
        new Expression.Binary(
            operator, new ScalarParameter(0, type), new ScalarParameter(1, type)));
  }

  /** Returns the conversion in which integers wrap, and floating-point values saturate. */
  public static ElementFunction createConversion(ScalarType source, Type<?> target) {
    ScalarType type = getComputeType(target);
    Expression value = new ScalarParameter(0, source);
    Expression body;
    if (type == ScalarType.BOOL) {
      body = new Expression.Compare(Comparison.NOT_EQUAL, value, Constant.ofNumber(source, 0));
    } else if (type.isInteger()) {
      Convert.Mode mode = source.isFloatingPoint() ? Convert.Mode.SATURATE : Convert.Mode.WRAP;
      body = new Convert(mode, type, value);
    } else if (target.equals(Type.HALF) && source.isFloatingPoint()) {
      Expression bits = new Intrinsic(MathFunction.TO_HALF_BITS, List.of(value));
      body = new Intrinsic(MathFunction.FROM_HALF_BITS, List.of(bits));
    } else {
      body = new Convert(Convert.Mode.ROUND, type, value);
    }
    return new ElementFunction("astype", body);
  }

  public String getName() {
    return name;
  }

  public Expression getBody() {
    return body;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ElementFunction function
        && hash == function.hash
        && body.equals(function.body);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
