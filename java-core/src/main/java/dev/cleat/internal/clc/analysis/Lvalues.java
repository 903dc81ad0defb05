package dev.cleat.internal.clc.analysis;

import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The structure of expressions that designate an object or a part of one. */
public final class Lvalues {
  private Lvalues() {}

  /**
   * Returns whether the type of {@code base} limits its subscripts. That holds for vectors and
   * arrays, except where an array is used to span the rest of a buffer: if it has no length, or is
   * the last field of a struct and has at most one element.
   */
  public static boolean hasDeclaredLength(Expression base) {
    if (!(base.type() instanceof CType.Array(_, var length, var lengthText))) {
      return base.type() instanceof CType.Vector;
    }
    if (length.isEmpty()) {
      return !lengthText.isEmpty() || base instanceof Expression.Identifier;
    }
    return length.getAsLong() > 1
        || !(base instanceof Expression.Member(_, _, var owner, var field)
            && owner.type() instanceof CType.Struct struct
            && (struct.isUnion() || struct.fields().getLast().name().equals(field.name())));
  }

  /** Returns the struct, array or vector from which {@code part} selects, if there is one. */
  public static @Nullable Expression findOwner(Expression part) {
    return switch (part) {
      case Expression.Member member -> member.base();
      case Expression.Swizzle swizzle -> swizzle.base();
      case Expression.Subscript subscript when hasDeclaredLength(subscript.base()) ->
          subscript.base();
      default -> null;
    };
  }

  /** Returns the lvalue that an assignment, increment or decrement changes, and otherwise null. */
  public static @Nullable Expression findTarget(Expression expression) {
    return switch (expression) {
      case Expression.Assignment assignment -> assignment.target();
      case Expression.Unary unary when unary.operator().modifiesOperand() -> unary.operand();
      default -> null;
    };
  }

  /** Returns the operand of a dereference or the base of a subscript, and otherwise null. */
  public static @Nullable Expression findPointer(Expression lvalue) {
    return switch (lvalue) {
      case Expression.Subscript subscript -> subscript.base();
      case Expression.Unary unary when unary.operator() == UnaryOperator.DEREFERENCE ->
          unary.operand();
      default -> null;
    };
  }
}
