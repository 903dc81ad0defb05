package dev.cleat.internal.clc.range;

import dev.cleat.internal.clc.analysis.Lvalues;
import dev.cleat.internal.clc.ast.CType;
import dev.cleat.internal.clc.ast.Expression;
import dev.cleat.internal.clc.ast.Symbol;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an assignment changes: a variable, or one lane of a short integer vector variable.
 *
 * @param lane {@link #WHOLE} for the whole variable
 */
record Target(Symbol.Variable variable, int lane) {
  static final int WHOLE = -1;

  /** Returns the target that {@code lvalue} designates exactly, if there is one. */
  static @Nullable Target find(Expression lvalue) {
    if (lvalue instanceof Expression.Swizzle swizzle
        && swizzle.base()
            instanceof Expression.Identifier(_, CType.Vector type, Symbol.Variable vector)
        && Conversions.isTrackedVector(type)) {
      List<Integer> lanes = Swizzles.listIndices(swizzle, type.length());
      return lanes.size() == 1 ? new Target(vector, lanes.getFirst()) : null;
    }
    return lvalue instanceof Expression.Identifier(_, _, Symbol.Variable variable)
        ? new Target(variable, WHOLE)
        : null;
  }

  /** Returns the variable that {@code lvalue} designates in whole or in part, if there is one. */
  static Symbol.@Nullable Variable findVariable(Expression lvalue) {
    Expression root = lvalue;
    for (Expression owner = lvalue; owner != null; owner = Lvalues.findOwner(owner)) {
      root = owner;
    }
    return root instanceof Expression.Identifier(_, _, Symbol.Variable variable) ? variable : null;
  }

  CType getType() {
    CType type = variable.type().type();
    return lane == WHOLE ? type : Conversions.getLaneType(type);
  }
}
