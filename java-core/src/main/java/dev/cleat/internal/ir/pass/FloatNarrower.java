package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Binary;
import dev.cleat.internal.ir.Expression.Compare;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Convert;
import dev.cleat.internal.ir.Expression.Intrinsic;
import dev.cleat.internal.ir.Expression.Unary;
import dev.cleat.internal.ir.MathFunction;
import dev.cleat.internal.ir.ScalarType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Computes {@code (float) f((double) x)} in single precision, which is how Java calls {@link Math}
 * with floats. The result is the same for each exactly rounded operation, and has the device's
 * accuracy for a transcendental function.
 */
@SuppressWarnings("BadInstanceof") // A type pattern tests for null and binds the value.
final class FloatNarrower {
  /** The functions whose result is a float if their argument is one. */
  private static final Set<MathFunction> EXACT_FUNCTIONS =
      Set.of(MathFunction.FLOOR, MathFunction.CEIL, MathFunction.RINT, MathFunction.SIGNUM);

  private FloatNarrower() {}

  /** Returns a comparison of doubles as one of floats, if both operands are floats. */
  static Compare narrowComparison(Compare compare) {
    return compare.left().type() == ScalarType.DOUBLE
            && findExactFloat(compare.left()) instanceof Expression left
            && findExactFloat(compare.right()) instanceof Expression right
        ? new Compare(compare.comparison(), left, right)
        : compare;
  }

  /** Returns a conversion of a double to an integer as one of a float, if its operand is one. */
  static Convert narrowConversion(Convert convert) {
    return convert.mode() == Convert.Mode.SATURATE
            && convert.operand().type() == ScalarType.DOUBLE
            && findExactFloat(convert.operand()) instanceof Expression operand
        ? new Convert(convert.mode(), convert.type(), operand)
        : convert;
  }

  /** Returns a float expression for the double {@code value} once rounded, or null. */
  static @Nullable Expression narrow(Expression value) {
    List<Expression> operands = new ArrayList<>();
    if (value instanceof Binary
        || (value instanceof Intrinsic call && canNarrow(call.function()))) {
      for (Expression operand : value.getOperands()) {
        Expression narrowed = findExactFloat(operand);
        if (narrowed == null) {
          return null;
        }
        operands.add(narrowed);
      }
      return value instanceof Binary binary
          ? new Binary(binary.operator(), operands.getFirst(), operands.getLast())
          : new Intrinsic(((Intrinsic) value).function(), operands);
    }
    return findExactFloat(value);
  }

  /** Returns a float expression that equals the double {@code value} exactly, or null. */
  private static @Nullable Expression findExactFloat(Expression value) {
    return switch (value) {
      case Convert(_, _, var operand) when operand.type() == ScalarType.FLOAT -> operand;
      case Constant constant when (float) constant.toDouble() == constant.toDouble() ->
          Constant.ofFloat((float) constant.toDouble());
      case Unary(var operator, var operand) -> {
        Expression narrowed = findExactFloat(operand);
        yield narrowed == null ? null : new Unary(operator, narrowed);
      }
      case Binary(var operator, _, _, _)
          when operator == BinaryOperator.MIN || operator == BinaryOperator.MAX ->
          narrow(value);
      case Intrinsic(var function, _) when EXACT_FUNCTIONS.contains(function) -> narrow(value);
      default -> null;
    };
  }

  private static boolean canNarrow(MathFunction function) {
    return switch (function) {
      case ULP, NEXT_AFTER, FMA, SCALB -> false;
      default -> true;
    };
  }
}
