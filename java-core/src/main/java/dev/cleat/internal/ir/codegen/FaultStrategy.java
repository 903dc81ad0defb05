package dev.cleat.internal.ir.codegen;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How generated code reports a failed check and notices an interrupt. Each method returns OpenCL C.
 * Its names must not clash with the generator's, which are a letter and a number, or begin with
 * {@code cleat_ir_}.
 */
public interface FaultStrategy {
  /** Returns the file-scope text that the other parts need. */
  default String getPrelude() {
    return "";
  }

  /** Returns the declarations of the parameters that follow the function's own. */
  default List<String> getParameters() {
    return List.of();
  }

  /** Returns the statements with which the function begins. */
  default String getDeclarations() {
    return "";
  }

  /** Returns the statements that record a fault at {@code site}, given two long expressions. */
  String formatReport(int site, String first, String second);

  /**
   * Returns the condition under which a work-item stops, or null if it cannot be interrupted. It is
   * evaluated in each iteration of a loop that is not bounded.
   */
  default @Nullable String getInterruptTest() {
    return null;
  }

  /**
   * Returns the form of {@link #getInterruptTest} for a loop in which one iteration can take long.
   */
  default @Nullable String getImmediateInterruptTest() {
    return getInterruptTest();
  }
}
