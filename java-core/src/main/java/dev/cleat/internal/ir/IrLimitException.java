package dev.cleat.internal.ir;

/** Reports that a function exceeds a limit in {@link IrFunction}. */
public final class IrLimitException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  private IrLimitException(String message) {
    super(message);
  }

  /** Throws if {@code depth} exceeds {@link IrFunction#MAX_NESTING_DEPTH}. */
  public static void checkNestingDepth(int depth) {
    if (depth > IrFunction.MAX_NESTING_DEPTH) {
      throw new IrLimitException(
          "Device code can nest conditions, loops and calls at most "
              + IrFunction.MAX_NESTING_DEPTH
              + " deep, but this code nests them deeper.");
    }
  }

  /** Throws if {@code count} exceeds {@link IrFunction#MAX_STATEMENT_COUNT}. */
  public static void checkStatementCount(int count) {
    if (count > IrFunction.MAX_STATEMENT_COUNT) {
      throw new IrLimitException(
          "Device code can have at most "
              + IrFunction.MAX_STATEMENT_COUNT
              + " operations once its calls are inlined, but this code has more.");
    }
  }
}
