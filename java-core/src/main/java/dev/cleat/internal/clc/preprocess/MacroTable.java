package dev.cleat.internal.clc.preprocess;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The macros that the program and its options have defined or undefined so far. */
final class MacroTable {
  /**
   * A macro definition.
   *
   * @param parameters null for an object-like macro
   */
  record Macro(@Nullable List<String> parameters, boolean isVariadic, List<MacroToken> body) {}

  /** The state of a name that {@code #undef} has removed, which hides any macro of the driver's. */
  private static final Macro UNDEFINED = new Macro(null, true, List.of());

  private final Map<String, Macro> macros = new HashMap<>();
  private final Map<String, Deque<Optional<Macro>>> savedMacros = new HashMap<>();

  /** Applies a {@code #define}, whose {@code operands} start with the macro's name. */
  void define(List<MacroToken> operands) {
    List<String> parameters = null;
    boolean isVariadic = false;
    int index = 1;
    if (operands.size() > 1 && operands.get(1).is("(") && !operands.get(1).hasLeadingSpace()) {
      parameters = new ArrayList<>();
      for (index = 2; index < operands.size() && !operands.get(index).is(")"); index++) {
        MacroToken token = operands.get(index);
        isVariadic = token.is("...");
        if (token.isIdentifier()) {
          parameters.add(token.text());
        } else if (isVariadic && !operands.get(index - 1).isIdentifier()) {
          parameters.add("__VA_ARGS__");
        }
      }
      index = Math.min(index + 1, operands.size());
    }
    macros.put(
        operands.getFirst().text(),
        new Macro(parameters, isVariadic, operands.subList(index, operands.size())));
  }

  void undefine(String name) {
    macros.put(name, UNDEFINED);
  }

  /** Applies {@code #pragma push_macro}. */
  void pushMacro(String name) {
    savedMacros
        .computeIfAbsent(name, _ -> new ArrayDeque<>())
        .push(Optional.ofNullable(macros.get(name)));
  }

  /** Applies {@code #pragma pop_macro}. */
  void popMacro(String name) {
    Deque<Optional<Macro>> stack = savedMacros.get(name);
    if (stack != null && !stack.isEmpty()) {
      stack.pop().ifPresentOrElse(macro -> macros.put(name, macro), () -> macros.remove(name));
    }
  }

  List<String> listDefinedNames() {
    return macros.keySet().stream().filter(name -> find(name) != null).sorted().toList();
  }

  @Nullable Macro find(String name) {
    Macro macro = macros.get(name);
    return UNDEFINED.equals(macro) ? null : macro;
  }

  /**
   * Returns whether a directive has determined the state of {@code name}, whatever the driver
   * defines.
   */
  boolean isDetermined(String name) {
    return macros.containsKey(name);
  }
}
