package dev.cleat.internal.ir.bytecode;

import dev.cleat.internal.ir.BinaryOperator;
import dev.cleat.internal.ir.CheckSite;
import dev.cleat.internal.ir.Comparison;
import dev.cleat.internal.ir.Expression;
import dev.cleat.internal.ir.Expression.Compare;
import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.Expression.Select;
import dev.cleat.internal.ir.Expression.Unary;
import dev.cleat.internal.ir.ScalarType;
import dev.cleat.internal.ir.UnaryOperator;
import dev.cleat.internal.ir.bytecode.value.Emitter;
import java.lang.classfile.Opcode;
import java.util.HashMap;
import java.util.Map;

/** Translates arithmetic, comparisons and conversions. */
final class Arithmetic {
  /** The operands of {@code lcmp} or a relative, and its result if they are unordered. */
  private record ThreeWay(Expression left, Expression right, int unorderedResult) {}

  private final Emitter emitter;
  private final Map<Expression, ThreeWay> threeWayComparisons = new HashMap<>();

  Arithmetic(Emitter emitter) {
    this.emitter = emitter;
  }

  /** Pops the operands of an operator, and returns its result. */
  Expression translate(Opcode opcode, Frame frame) {
    Expression right = frame.popScalar();
    return switch (opcode) {
      case INEG, LNEG, FNEG, DNEG -> emitter.define(new Unary(UnaryOperator.NEGATE, right));
      case LCMP, FCMPG, DCMPG -> compareThreeWay(new ThreeWay(frame.popScalar(), right, 1));
      case FCMPL, DCMPL -> compareThreeWay(new ThreeWay(frame.popScalar(), right, -1));
      default -> apply(getOperator(opcode), frame.popScalar(), right);
    };
  }

  /** Applies an operator, after checking that an integer divisor is not zero. */
  Expression apply(BinaryOperator operator, Expression left, Expression right) {
    if (operator.isDivision()
        && left.type().isInteger()
        && !(right instanceof Constant divisor && divisor.bits() != 0)) {
      emitter.builder.check(
          new Compare(Comparison.NOT_EQUAL, right, new Constant(right.type(), 0)),
          CheckSite.ofDivision(emitter.calls.formatLocation()));
    }
    return emitter.apply(operator, left, right);
  }

  /**
   * Compares an int with zero. That includes a bool, and the result of {@code lcmp} or a relative.
   */
  Expression compareWithZero(Comparison comparison, Expression value) {
    if (threeWayComparisons.get(value) instanceof ThreeWay(var left, var right, int unordered)) {
      boolean holdsIfUnordered =
          switch (comparison) {
            case LESS, LESS_OR_EQUAL -> unordered < 0;
            case GREATER, GREATER_OR_EQUAL -> unordered > 0;
            default -> false;
          };
      return holdsIfUnordered
          ? negate(emitter.compare(invert(comparison), left, right))
          : emitter.compare(comparison, left, right);
    } else if (comparison == Comparison.NOT_EQUAL) {
      return emitter.cast(ScalarType.BOOL, value);
    } else if (comparison == Comparison.EQUAL) {
      return negate(emitter.cast(ScalarType.BOOL, value));
    }
    return emitter.compare(comparison, value, Constant.ofInt(0));
  }

  /** Returns the logical complement of a bool. */
  Expression negate(Expression condition) {
    return emitter.define(emitter.getDefinition(condition).negate());
  }

  /** Returns -1, 0 or 1. A branch tests the operands instead, which leaves this code unused. */
  private Expression compareThreeWay(ThreeWay operands) {
    int sign = operands.unorderedResult;
    Compare isOpposite =
        new Compare(sign > 0 ? Comparison.LESS : Comparison.GREATER, operands.left, operands.right);
    Compare isEqual = new Compare(Comparison.EQUAL, operands.left, operands.right);
    Expression result =
        emitter.builder.select(
            isOpposite,
            Constant.ofInt(-sign),
            new Select(isEqual, Constant.ofInt(0), Constant.ofInt(sign)));
    threeWayComparisons.put(result, operands);
    return result;
  }

  /** Returns the comparison that holds for ordered operands if {@code comparison} does not. */
  private static Comparison invert(Comparison comparison) {
    return switch (comparison) {
      case EQUAL -> Comparison.NOT_EQUAL;
      case NOT_EQUAL -> Comparison.EQUAL;
      case LESS -> Comparison.GREATER_OR_EQUAL;
      case LESS_OR_EQUAL -> Comparison.GREATER;
      case GREATER -> Comparison.LESS_OR_EQUAL;
      case GREATER_OR_EQUAL -> Comparison.LESS;
      default -> throw new IllegalArgumentException(comparison + " has no inverse.");
    };
  }

  private static BinaryOperator getOperator(Opcode opcode) {
    return switch (opcode) {
      case IADD, LADD, FADD, DADD -> BinaryOperator.ADD;
      case ISUB, LSUB, FSUB, DSUB -> BinaryOperator.SUBTRACT;
      case IMUL, LMUL, FMUL, DMUL -> BinaryOperator.MULTIPLY;
      case IDIV, LDIV, FDIV, DDIV -> BinaryOperator.DIVIDE;
      case IREM, LREM, FREM, DREM -> BinaryOperator.REMAINDER;
      case IAND, LAND -> BinaryOperator.AND;
      case IOR, LOR -> BinaryOperator.OR;
      case IXOR, LXOR -> BinaryOperator.XOR;
      case ISHL, LSHL -> BinaryOperator.SHIFT_LEFT;
      case ISHR, LSHR -> BinaryOperator.SHIFT_RIGHT;
      case IUSHR, LUSHR -> BinaryOperator.SHIFT_RIGHT_UNSIGNED;
      default -> throw new IllegalArgumentException(opcode + " is not a binary operator.");
    };
  }
}
