package dev.cleat.internal.ir.pass;

import dev.cleat.internal.ir.Expression.Constant;
import dev.cleat.internal.ir.IrFunction;
import java.util.List;

/**
 * A function whose floating-point literals have become parameters.
 *
 * @param function the function, whose last parameters stand for the literals
 * @param literals the argument for each of those parameters
 */
public record LiftedFunction(IrFunction function, List<Constant> literals) {
  public LiftedFunction {
    literals = List.copyOf(literals);
  }
}
