package dev.cleat.internal.clc.preprocess;

import dev.cleat.internal.clc.Lexer;
import dev.cleat.internal.clc.Lexer.Token;
import java.util.ArrayList;
import java.util.List;

/**
 * A token during macro expansion.
 *
 * @param offset its offset in the source, or that of the macro invocation that produced it
 * @param isExpandable false once it has occurred inside the expansion of the macro that it names
 */
record MacroToken(String text, int offset, boolean hasLeadingSpace, boolean isExpandable) {
  /** Converts consecutive tokens of the source. */
  static List<MacroToken> convertAll(List<Token> tokens) {
    List<MacroToken> converted = new ArrayList<>(tokens.size());
    int previousEnd = -1;
    for (Token token : tokens) {
      converted.add(
          new MacroToken(
              token.text().replace("\\\n", ""), token.start(), token.start() != previousEnd, true));
      previousEnd = token.end();
    }
    return converted;
  }

  /** Tokenizes generated text, and locates its tokens at {@code offset}. */
  static List<MacroToken> tokenize(String text, int offset) {
    return convertAll(Lexer.tokenize(text)).stream()
        .map(token -> token.withOffset(offset))
        .toList();
  }

  /** Joins tokens on one line, with a space wherever the source has whitespace. */
  static String join(List<MacroToken> tokens) {
    StringBuilder line = new StringBuilder();
    tokens.forEach(token ->
        line.append(token.hasLeadingSpace && !line.isEmpty() ? " " : "").append(token.text));
    return line.toString();
  }

  boolean is(String other) {
    return text.equals(other);
  }

  boolean isIdentifier() {
    return Lexer.isIdentifier(text);
  }

  MacroToken withText(String newText) {
    return new MacroToken(newText, offset, hasLeadingSpace, true);
  }

  MacroToken withOffset(int newOffset) {
    return new MacroToken(text, newOffset, hasLeadingSpace, isExpandable);
  }

  MacroToken withLeadingSpace(boolean hasSpace) {
    return new MacroToken(text, offset, hasSpace, isExpandable);
  }

  MacroToken withoutExpansion() {
    return new MacroToken(text, offset, hasLeadingSpace, false);
  }
}
