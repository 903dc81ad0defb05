package dev.cleat.internal.clc.parse;

import dev.cleat.internal.clc.Lexer;
import dev.cleat.internal.clc.Lexer.Token;
import dev.cleat.internal.clc.SourceMap;
import dev.cleat.internal.clc.SourceMap.Location;
import dev.cleat.internal.clc.UnsupportedSourceException;
import dev.cleat.internal.clc.ast.Declaration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A cursor over the tokens of a preprocessed program. Directives are kept apart from the tokens.
 */
final class TokenStream {
  /** A directive and the index of the token that follows it. */
  private record Directive(int tokenIndex, Declaration.Verbatim declaration) {}

  private final String source;
  private final SourceMap sourceMap;
  private final List<Token> tokens = new ArrayList<>();
  private final List<Directive> directives = new ArrayList<>();
  private final Map<Integer, String> insertedTags = new HashMap<>();
  private final int[] closingIndices;
  private int index;
  private int nextDirective;
  private long readCount;
  private boolean hasPackPragma;

  TokenStream(String source) {
    this.source = source;
    List<Token> all = Lexer.tokenize(source);
    List<List<Token>> lines = Lexer.findDirectives(all);
    sourceMap = new SourceMap(source, lines);
    for (int i = 0; i < all.size(); ) {
      Token token = all.get(i);
      if (token.directive() > 0) {
        List<Token> line = lines.get(token.directive() - 1);
        addDirective(token, Lexer.joinTokens(line));
        i += line.size();
      } else {
        if (!token.is("__extension__")) {
          tokens.add(token);
        }
        i++;
      }
    }
    closingIndices = matchBrackets();
  }

  private void addDirective(Token first, String text) {
    if (!text.startsWith("#line ")) {
      hasPackPragma |= text.matches("(?s)# ?pragma +pack\\b.*");
      directives.add(
          new Directive(
              tokens.size(), new Declaration.Verbatim(sourceMap.getLocation(first.start()), text)));
    }
  }

  private int[] matchBrackets() {
    int[] closing = new int[tokens.size()];
    Deque<Integer> open = new ArrayDeque<>();
    for (int i = 0; i < closing.length; i++) {
      closing[i] = i;
      char first = getText(i).charAt(0);
      if ("([{".indexOf(first) >= 0) {
        open.push(i);
      } else if (")]}".indexOf(first) >= 0) {
        if (open.isEmpty() || "([{".indexOf(getText(open.getFirst())) != ")]}".indexOf(first)) {
          throw new UnsupportedSourceException(
              "'" + first + "' has no opening bracket", getLocation(i));
        }
        closing[open.pop()] = i;
      }
    }
    if (!open.isEmpty()) {
      throw new UnsupportedSourceException(
          "'" + getText(open.getFirst()) + "' has no closing bracket",
          getLocation(open.getFirst()));
    }
    return closing;
  }

  int getIndex() {
    return index;
  }

  /** Returns how often a token was read, which measures the parser's work. */
  long getReadCount() {
    return readCount;
  }

  boolean hasPackPragma() {
    return hasPackPragma;
  }

  boolean isAtEnd() {
    return index >= tokens.size();
  }

  /** Returns the text of a token, or an empty string beyond the last. */
  String getText(int tokenIndex) {
    readCount++;
    return tokenIndex < tokens.size() ? tokens.get(tokenIndex).text() : "";
  }

  boolean isIdentifier(int tokenIndex) {
    return tokenIndex < tokens.size() && tokens.get(tokenIndex).isName();
  }

  /** Returns the index after a token, or after the whole bracketed group that it opens. */
  int getGroupEnd(int tokenIndex) {
    return tokenIndex < tokens.size() ? closingIndices[tokenIndex] + 1 : tokenIndex;
  }

  String peek() {
    return getText(index);
  }

  String peek(int distance) {
    return getText(index + distance);
  }

  boolean isAt(String text) {
    return peek().equals(text);
  }

  String next() {
    if (isAtEnd()) {
      throw createSyntaxError("a token");
    }
    return getText(index++);
  }

  void seek(int tokenIndex) {
    index = tokenIndex;
  }

  /** Consumes the current token if it is {@code text}, and returns whether it was. */
  boolean accept(String text) {
    boolean matches = isAt(text);
    index += matches ? 1 : 0;
    return matches;
  }

  void expect(String text) {
    if (!accept(text)) {
      throw createSyntaxError("'" + text + "'");
    }
  }

  String expectIdentifier() {
    if (!isIdentifier(index)) {
      throw createSyntaxError("an identifier");
    }
    return next();
  }

  /** Returns whether the next tokens are {@code (name)(}, which names a function. */
  boolean isAtParenthesizedFunctionName() {
    return isAt("(") && isIdentifier(index + 1) && peek(2).equals(")") && peek(3).equals("(");
  }

  /** Consumes an identifier, and the parentheses around it if it has any. */
  String expectFunctionName() {
    boolean isParenthesized = accept("(");
    String name = expectIdentifier();
    if (isParenthesized) {
      expect(")");
    }
    return name;
  }

  Location getLocation() {
    return getLocation(index);
  }

  private Location getLocation(int tokenIndex) {
    return sourceMap.getLocation(
        tokenIndex < tokens.size() ? tokens.get(tokenIndex).start() : source.length());
  }

  /** Removes and returns the directives before the current token. */
  List<Declaration.Verbatim> takeDirectives() {
    List<Declaration.Verbatim> taken = new ArrayList<>();
    while (nextDirective < directives.size()
        && directives.get(nextDirective).tokenIndex() <= index) {
      taken.add(directives.get(nextDirective++).declaration());
    }
    return taken;
  }

  /** Creates a tag for the struct, union or enum whose opening brace is the current token. */
  String insertTag() {
    String tag = "cleat_tag_" + index;
    insertedTags.put(index, tag);
    return tag;
  }

  /**
   * Returns the tokens from {@code start} up to the current one on one line, with inserted tags.
   */
  String getSpellingSince(int start) {
    StringBuilder text = new StringBuilder();
    for (int i = start; i < index; i++) {
      String tag = insertedTags.get(i);
      boolean hasSpace = i > start && tokens.get(i - 1).end() < tokens.get(i).start();
      text.append(tag != null ? " " + tag + " " : hasSpace ? " " : "").append(getText(i));
    }
    return text.toString();
  }

  /**
   * Returns the source from token {@code start} up to the current one, with the directives inside
   * it.
   */
  String takeSourceSince(int start) {
    StringBuilder text = new StringBuilder();
    int end = index;
    // A failed attempt to parse the tokens may have taken some of the directives.
    while (nextDirective > 0 && directives.get(nextDirective - 1).tokenIndex() > start) {
      nextDirective--;
    }
    for (index = start; index < end; ) {
      takeDirectives()
          .forEach(directive -> text.append('\n').append(directive.text()).append('\n'));
      boolean startsLine =
          index > start && getLocation(index).line() != getLocation(index - 1).line();
      boolean hasSpace = index > start && tokens.get(index - 1).end() < tokens.get(index).start();
      text.append(startsLine ? "\n" : hasSpace ? " " : "").append(next());
    }
    return text.toString().strip();
  }

  UnsupportedSourceException createError(String reason) {
    return new UnsupportedSourceException(reason, getLocation());
  }

  UnsupportedSourceException createSyntaxError(String expected) {
    return createError(
        "the parser expected "
            + expected
            + ", but found "
            + (isAtEnd() ? "the end of the source" : "'" + peek() + "'"));
  }
}
