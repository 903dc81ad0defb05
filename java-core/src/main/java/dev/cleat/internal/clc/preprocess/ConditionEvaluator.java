package dev.cleat.internal.clc.preprocess;

import dev.cleat.internal.clc.Lexer;
import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.parse.Parser;
import java.util.List;

/** Evaluates the conditions of {@code #if} and {@code #ifdef}. */
final class ConditionEvaluator {
  private final MacroTable macros;
  private final DriverMacros driverMacros;

  ConditionEvaluator(MacroTable macros, DriverMacros driverMacros) {
    this.macros = macros;
    this.driverMacros = driverMacros;
  }

  boolean isDefined(String name, Location location) {
    return macros.isDetermined(name)
        ? macros.find(name) != null
        : driverMacros.findExpansion(name, location).isPresent();
  }

  /** Evaluates a condition in which the program's macros have been expanded. */
  boolean evaluate(List<MacroToken> condition, Location location) {
    StringBuilder expression = new StringBuilder();
    for (int index = 0; index < condition.size(); index++) {
      MacroToken token = condition.get(index);
      boolean hasArguments = index + 1 < condition.size() && condition.get(index + 1).is("(");
      int end =
          hasArguments && token.isIdentifier() ? findClosingParenthesis(condition, index) : index;
      if (token.is("defined") && index + (hasArguments ? 2 : 1) < condition.size()) {
        index += hasArguments ? 2 : 1;
        expression.append(isDefined(condition.get(index).text(), location) ? "1L " : "0L ");
      } else if (token.isIdentifier() && !macros.isDetermined(token.text())) {
        String invocation =
            hasArguments ? MacroToken.join(condition.subList(index, end + 1)) : token.text();
        boolean isDefined = isDefined(token.text(), location);
        String expansion =
            isDefined ? driverMacros.findExpansion(invocation, location).orElse("0") : token.text();
        Lexer.tokenize(expansion).forEach(part -> appendOperand(expression, part.text()));
      } else {
        appendOperand(expression, token.text());
      }
      index = Math.max(index, end);
    }
    return Parser.evaluateConstant(expression.toString())
            .orElseThrow(() ->
                new UnsupportedSourceException(
                    "the condition of an #if is not an integer constant", location))
        != 0;
  }

  private static int findClosingParenthesis(List<MacroToken> tokens, int nameIndex) {
    int index = nameIndex;
    int depth = 0;
    do {
      index++;
      depth += tokens.get(index).is("(") ? 1 : tokens.get(index).is(")") ? -1 : 0;
    } while (depth > 0 && index + 1 < tokens.size());
    return index;
  }

  /**
   * Appends a token as C. In a condition, integers have 64 bits and remaining identifiers are zero.
   */
  private static void appendOperand(StringBuilder expression, String token) {
    if (Lexer.isIdentifier(token)) {
      expression.append(token.equals("true") ? "1L" : "0L");
    } else {
      boolean needsSuffix =
          Character.isDigit(token.charAt(0)) && !token.contains("l") && !token.contains("L");
      expression.append(token).append(needsSuffix ? "L" : "");
    }
    expression.append(' ');
  }
}
