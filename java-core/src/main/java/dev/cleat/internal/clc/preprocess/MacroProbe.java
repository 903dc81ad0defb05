package dev.cleat.internal.clc.preprocess;

import java.util.List;
import java.util.Map;

/** Asks a device's compiler for the definitions of macros. Each distinct question costs a build. */
public interface MacroProbe {
  /** A probe for a compiler that predefines no macro. */
  MacroProbe NONE = (_, _) -> Map.of();

  /**
   * Expands macros in an empty program that is built with {@code options}.
   *
   * @param invocations macro names, each with its arguments if it has any
   * @return the expansion of each invocation whose macro is defined
   */
  Map<String, String> expandMacros(String options, List<String> invocations);
}
