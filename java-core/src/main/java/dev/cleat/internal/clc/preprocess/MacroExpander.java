package dev.cleat.internal.clc.preprocess;

import dev.cleat.internal.clc.SourceMap;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.preprocess.MacroTable.Macro;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Expands macros according to C99 section 6.10.3, with {@code __VA_OPT__} and GNU C's comma before
 * {@code ## __VA_ARGS__}. The driver's own macros stay unexpanded.
 */
final class MacroExpander {
  /** The maximum number of tokens that the expansions of one program may read and produce. */
  private static final int MAX_TOKEN_COUNT = 4 << 20;

  /** A long token counts as one more for each so many characters. */
  private static final int CHARACTERS_PER_TOKEN = 16;

  private static final int MAX_ARGUMENT_DEPTH = 256;

  /** Starts the text of a token that marks the end of the named macro's expansion. */
  private static final String END_MARKER = " ";

  private static final Pattern STRING_METACHARACTER = Pattern.compile("\\\\(?!U\\p{XDigit}{8})|\"");

  private final MacroTable macros;
  private final SourceMap sourceMap;
  private final Function<MacroToken, MacroToken> expandDynamicMacro;
  private final Set<String> activeMacros = new HashSet<>();
  private long tokenCount;
  private int argumentDepth;

  /** {@code expandDynamicMacro} replaces names such as {@code __LINE__}, and keeps other tokens. */
  MacroExpander(
      MacroTable macros, SourceMap sourceMap, Function<MacroToken, MacroToken> expandDynamicMacro) {
    this.macros = macros;
    this.sourceMap = sourceMap;
    this.expandDynamicMacro = expandDynamicMacro;
  }

  List<MacroToken> expand(List<MacroToken> tokens) {
    return expand(tokens, false);
  }

  /** Expands the condition of an {@code #if}, except for the operands of {@code defined}. */
  List<MacroToken> expandCondition(List<MacroToken> tokens) {
    return expand(tokens, true);
  }

  private List<MacroToken> expand(List<MacroToken> tokens, boolean isCondition) {
    Deque<MacroToken> input = new ArrayDeque<>(tokens);
    List<MacroToken> output = new ArrayList<>();
    boolean isDefinedOperand = false;
    for (MacroToken token = readToken(input); token != null; token = readToken(input)) {
      Macro macro = token.isExpandable() && !isDefinedOperand ? macros.find(token.text()) : null;
      if (macro == null || (macro.parameters() != null && !startsArguments(input))) {
        output.add(expandDynamicMacro.apply(token));
        isDefinedOperand =
            isCondition && (token.is("defined") || (isDefinedOperand && token.is("(")));
        continue;
      }
      List<MacroToken> replacement = substitute(macro, token, readArguments(macro, token, input));
      activeMacros.add(token.text());
      input.push(token.withText(END_MARKER + token.text()));
      for (int i = replacement.size() - 1; i >= 0; i--) {
        input.push(
            i == 0
                ? replacement.get(i).withLeadingSpace(token.hasLeadingSpace())
                : replacement.get(i));
      }
    }
    return output;
  }

  private List<MacroToken> expandArgument(List<MacroToken> argument, MacroToken invocation) {
    if (++argumentDepth > MAX_ARGUMENT_DEPTH) {
      throw createError(
          "its macro arguments are nested more than " + MAX_ARGUMENT_DEPTH + " deep", invocation);
    }
    List<MacroToken> expanded = expand(argument);
    argumentDepth--;
    return expanded;
  }

  private @Nullable MacroToken readToken(Deque<MacroToken> input) {
    skipEndMarkers(input);
    MacroToken token = input.poll();
    return token != null && activeMacros.contains(token.text()) ? token.withoutExpansion() : token;
  }

  private void skipEndMarkers(Deque<MacroToken> input) {
    while (!input.isEmpty() && input.getFirst().text().startsWith(END_MARKER)) {
      activeMacros.remove(input.pop().text().substring(END_MARKER.length()));
    }
  }

  private boolean startsArguments(Deque<MacroToken> input) {
    skipEndMarkers(input);
    return !input.isEmpty() && input.getFirst().is("(");
  }

  /** Reads the arguments of an invocation, and returns them by parameter name. */
  private Map<String, List<MacroToken>> readArguments(
      Macro macro, MacroToken invocation, Deque<MacroToken> input) {
    List<String> parameters = macro.parameters();
    if (parameters == null) {
      return Map.of();
    }
    input.pop();
    List<List<MacroToken>> arguments = new ArrayList<>(List.of(new ArrayList<>()));
    for (int depth = 1; depth > 0; ) {
      MacroToken token = readToken(input);
      if (token == null) {
        throw createError(
            "the arguments of " + invocation.text() + " contain a directive or are unterminated",
            invocation);
      }
      countToken(token, invocation);
      depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
      if (depth == 1
          && token.is(",")
          && !(macro.isVariadic() && arguments.size() == parameters.size())) {
        arguments.add(new ArrayList<>());
      } else if (depth > 0) {
        arguments.getLast().add(token);
      }
    }
    if (macro.isVariadic() && arguments.size() == parameters.size() - 1) {
      arguments.add(List.of());
    } else if (parameters.isEmpty() && arguments.getFirst().isEmpty()) {
      arguments.removeFirst();
    }
    if (arguments.size() != parameters.size()) {
      throw createError(
          invocation.text()
              + " expects "
              + parameters.size()
              + " arguments, but got "
              + arguments.size(),
          invocation);
    }
    Map<String, List<MacroToken>> argumentsByName = new HashMap<>();
    for (int i = 0; i < parameters.size(); i++) {
      argumentsByName.put(parameters.get(i), arguments.get(i));
    }
    return Collections.unmodifiableMap(argumentsByName);
  }

  /**
   * Returns the body of a macro with its parameters replaced and {@code #} and {@code ##} applied.
   */
  private List<MacroToken> substitute(
      Macro macro, MacroToken invocation, Map<String, List<MacroToken>> arguments) {
    macro.body().forEach(token -> countToken(token, invocation));
    List<MacroToken> body =
        macro.isVariadic() ? expandVaOpt(macro.body(), invocation, arguments) : macro.body();
    List<MacroToken> output = new ArrayList<>();
    Map<String, List<MacroToken>> expandedArguments = new HashMap<>();
    // Whether the left operand of a following ## has produced a token.
    boolean hasLeftOperand = false;
    for (int i = 0; i < body.size(); i++) {
      MacroToken token = body.get(i).withOffset(invocation.offset());
      if (token.is("##")) {
        continue;
      }
      boolean isPasted = i > 0 && body.get(i - 1).is("##");
      String nextText = i + 1 < body.size() ? body.get(i + 1).text() : "";
      List<MacroToken> argument = arguments.get(token.text());
      List<MacroToken> stringified = token.is("#") ? arguments.get(nextText) : null;
      List<MacroToken> operand = argument == null ? List.of(token) : argument;
      if (stringified != null) {
        operand = List.of(token.withText(stringify(stringified)));
        i++;
      } else if (argument != null && !isPasted && !nextText.equals("##")) {
        operand =
            expandedArguments.computeIfAbsent(
                token.text(), _ -> expandArgument(argument, invocation));
      }
      if (argument != null || stringified != null) {
        operand.forEach(operandToken -> countToken(operandToken, invocation));
      }
      if (isPasted && hasLeftOperand) {
        pasteOperand(output, operand, argument != null && macro.isVariadic(), invocation);
      } else if (!operand.isEmpty()) {
        output.add(operand.getFirst().withLeadingSpace(token.hasLeadingSpace()));
        output.addAll(operand.subList(1, operand.size()));
      }
      hasLeftOperand = (!operand.isEmpty() || (isPasted && hasLeftOperand)) && !output.isEmpty();
    }
    return output;
  }

  /** Appends the right operand of {@code ##} to {@code output}, which ends in the left one. */
  private void pasteOperand(
      List<MacroToken> output,
      List<MacroToken> operand,
      boolean isVariadicArgument,
      MacroToken invocation) {
    if (isVariadicArgument && output.getLast().is(",")) {
      if (operand.isEmpty()) {
        output.removeLast();
      }
      output.addAll(operand);
    } else if (!operand.isEmpty()) {
      MacroToken left = output.removeLast();
      output.add(left.withText(left.text() + operand.getFirst().text()));
      countToken(output.getLast(), invocation);
      output.addAll(operand.subList(1, operand.size()));
    }
  }

  /** Keeps or drops the content of each {@code __VA_OPT__} in a macro's body, according to C23. */
  private List<MacroToken> expandVaOpt(
      List<MacroToken> body, MacroToken invocation, Map<String, List<MacroToken>> arguments) {
    List<MacroToken> output = new ArrayList<>();
    for (int index = 0; index < body.size(); index++) {
      if (!body.get(index).is("__VA_OPT__")) {
        output.add(body.get(index));
        continue;
      }
      int start = index;
      for (int depth = 0; (depth > 0 || index == start) && index + 1 < body.size(); ) {
        index++;
        depth += body.get(index).is("(") ? 1 : body.get(index).is(")") ? -1 : 0;
      }
      List<MacroToken> variadicArgument = arguments.get("__VA_ARGS__");
      if (variadicArgument == null
          || index < start + 2
          || (start > 0 && body.get(start - 1).text().startsWith("#"))
          || (index + 1 < body.size() && body.get(index + 1).is("##"))) {
        throw createError(
            "it has a __VA_OPT__ next to # or ##, or without __VA_ARGS__", invocation);
      }
      variadicArgument.forEach(token -> countToken(token, invocation));
      if (!expandArgument(variadicArgument, invocation).isEmpty()) {
        output.addAll(body.subList(start + 2, index));
      }
    }
    return output;
  }

  private void countToken(MacroToken token, MacroToken invocation) {
    tokenCount += 1 + token.text().length() / CHARACTERS_PER_TOKEN;
    if (tokenCount > MAX_TOKEN_COUNT) {
      throw createError(
          "its macros expand to more than " + MAX_TOKEN_COUNT + " tokens", invocation);
    }
  }

  private UnsupportedSourceException createError(String reason, MacroToken token) {
    return new UnsupportedSourceException(reason, sourceMap.getLocation(token.offset()));
  }

  private static String stringify(List<MacroToken> argument) {
    return quoteString(MacroToken.join(argument));
  }

  /** Returns a string literal whose value is {@code text}. */
  static String quoteString(String text) {
    return '"' + STRING_METACHARACTER.matcher(text).replaceAll("\\\\$0") + '"';
  }
}
