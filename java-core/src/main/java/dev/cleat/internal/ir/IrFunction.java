package dev.cleat.internal.ir;

import java.util.List;

/**
 * The structure of a kernel or a plain function. It holds no user names and no source locations.
 *
 * @param parameters the scalar and array parameters
 * @param resultTypes the types of the results, of which a kernel has none
 * @param body the statements
 * @param idCount an exclusive upper bound of the IDs of parameters, variables, arrays and labels
 * @param floatMode how floating-point operations are rounded. A callee takes its caller's mode.
 */
public record IrFunction(
    List<Parameter> parameters,
    List<ScalarType> resultTypes,
    List<Statement> body,
    int idCount,
    FloatMode floatMode) {
  /** The maximum nesting depth of statements. Drivers parse at most 256 nested brackets. */
  public static final int MAX_NESTING_DEPTH = 200;

  /** The maximum depth of an expression tree. */
  public static final int MAX_EXPRESSION_DEPTH = 64;

  /** The maximum number of statements in a function, once all its calls are inlined. */
  public static final int MAX_STATEMENT_COUNT = 200_000;

  /** The freedom that the driver has with floating-point operations. */
  public enum FloatMode {
    /** Each operation is rounded as in Java. */
    STRICT,
    /** Products and sums may be fused, and division and square root have the device's accuracy. */
    RELAXED
  }

  public IrFunction {
    parameters = List.copyOf(parameters);
    resultTypes = List.copyOf(resultTypes);
    body = List.copyOf(body);
  }

  /** Returns this function with another body. */
  public IrFunction withBody(List<Statement> newBody) {
    return new IrFunction(parameters, resultTypes, newBody, idCount, floatMode);
  }
}
