package dev.cleat.kernels.internal.tensor.operation;

import dev.cleat.Context;
import dev.cleat.Type;
import dev.cleat.internal.types.Values;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.tensor.graph.Node;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result types of mixed operands. The rules are those of the array API standard. Where it has
 * none, a bool takes the other type, and an integer takes the other's floating-point type.
 */
public final class TypePromotion {
  private TypePromotion() {}

  /**
   * Returns the common type of two tensors.
   *
   * @throws IllegalArgumentException for {@code ulong} and a signed integer type
   */
  public static Type<?> promoteTypes(Type<?> left, Type<?> right) {
    if (left.equals(right)) {
      return left;
    }
    if (getKindRank(left) != getKindRank(right)) {
      Type<?> higher = getKindRank(left) > getKindRank(right) ? left : right;
      Type<?> lower = getKindRank(left) > getKindRank(right) ? right : left;
      // An integer above 65,504 would become infinite as a half.
      return higher.equals(Type.HALF) && lower.bytes() > 1 ? Type.FLOAT : higher;
    }
    if (ElementTypes.isSigned(left) == ElementTypes.isSigned(right)) {
      return left.bytes() > right.bytes() ? left : right;
    }
    Type<?> signed = ElementTypes.isSigned(left) ? left : right;
    Type<?> unsigned = ElementTypes.isSigned(left) ? right : left;
    if (signed.bytes() > unsigned.bytes()) {
      return signed;
    }
    return switch (unsigned.bytes()) {
      case Byte.BYTES -> Type.SHORT;
      case Short.BYTES -> Type.INT;
      case Integer.BYTES -> Type.LONG;
      default ->
          throw new IllegalArgumentException(
              "The types %s and %s have no common type. Convert one operand with astype."
                  .formatted(left, right));
    };
  }

  /**
   * Returns the common type of nodes and scalars. A scalar changes the result only if it is of a
   * higher kind than all nodes, in the order bool, integer, floating point.
   */
  static Type<?> promoteOperands(Context context, List<?> operands) {
    Type<?> type = Type.BOOL;
    for (Object operand : operands) {
      if (operand instanceof Node node) {
        type = promoteTypes(type, node.getType());
      }
    }
    for (Object operand : operands) {
      if (!(operand instanceof Node
          || (operand instanceof Number && ElementTypes.isFloatingPoint(type)))) {
        Type<?> scalarType = getDefaultType(context, operand);
        type = getKindRank(scalarType) > getKindRank(type) ? scalarType : type;
      }
    }
    return type;
  }

  /** Returns the type of a number or a Boolean on its own. */
  public static Type<?> getDefaultType(Context context, @Nullable Object scalar) {
    return switch (scalar) {
      case Boolean _ -> Type.BOOL;
      case Number number -> Values.isInteger(number) ? Type.LONG : getDefaultRealType(context);
      case null, default ->
          throw new IllegalArgumentException(
              "An element must be a number or a Boolean, but was " + Values.describe(scalar) + ".");
    };
  }

  /** Returns the type in which integers enter a function of real numbers. */
  static Type<?> getDefaultRealType(Context context) {
    return Fp64.isSupported(context.device()) ? Type.DOUBLE : Type.FLOAT;
  }

  private static int getKindRank(Type<?> type) {
    return ElementTypes.isBool(type) ? 0 : ElementTypes.isFloatingPoint(type) ? 2 : 1;
  }
}
