package dev.cleat.kernels.internal.tensor.operation;

import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.types.NumericCodec;
import dev.cleat.internal.types.Values;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.tensor.builder.Nodes;
import dev.cleat.kernels.internal.tensor.graph.Node;

/** Converts numbers and Booleans to nodes of rank 0, which are kernel arguments. */
public final class Scalars {
  private Scalars() {}

  /**
   * Returns a node with the value of {@code scalar}.
   *
   * @throws IllegalArgumentException if it does not fit {@code type}
   */
  public static Node createNode(Context context, Type<?> type, Object scalar) {
    ElementTypes.checkScalar(type, "A tensor");
    long bits;
    try {
      bits = toBits(type, scalar);
    } catch (IllegalArgumentException e) {
      throw Values.prependSubject("A scalar of type " + type, e);
    }
    Constant constant =
        type.equals(Type.HALF)
            ? Constant.ofFloat(Float.float16ToFloat((short) bits))
            : new Constant(getComputeType(type), bits);
    return Nodes.createScalar(context, type, constant);
  }

  /** Returns a node of the number's default type, or of the first wider one that it fits. */
  public static Node createNode(Context context, Number number) {
    Type<?> type = TypePromotion.getDefaultType(context, number);
    if (!fitsType(type, number)) {
      type = fitsType(Type.ULONG, number) ? Type.ULONG : TypePromotion.getDefaultRealType(context);
    }
    return createNode(context, type, number);
  }

  /** Whether {@code scalar} converts to {@code type}. */
  static boolean fitsType(Type<?> type, Object scalar) {
    try {
      toBits(type, scalar);
      return true;
    } catch (IllegalArgumentException _) {
      return false;
    }
  }

  /** Returns the type in which functions see elements of {@code type}. */
  static ScalarType getComputeType(Type<?> type) {
    return ScalarType.of(getCodec(type).getKind());
  }

  private static long toBits(Type<?> type, Object scalar) {
    if (scalar instanceof Boolean flag && !ElementTypes.isBool(type)) {
      return getCodec(type).toScalarBits(flag ? 1 : 0);
    }
    if (scalar instanceof Number number && ElementTypes.isBool(type)) {
      return number.doubleValue() != 0 ? 1 : 0;
    }
    return getCodec(type).toScalarBits(scalar);
  }

  private static NumericCodec<?> getCodec(Type<?> type) {
    return NumericCodec.find(type.name()).orElseThrow();
  }
}
