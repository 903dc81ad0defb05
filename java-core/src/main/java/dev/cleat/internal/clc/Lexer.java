package dev.cleat.internal.clc;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Splits OpenCL C into preprocessing tokens. It drops comments, and expands no macros. */
public final class Lexer {
  /**
   * A token and its offset in the text.
   *
   * @param directive the number, from 1, of the directive that contains it, or 0 outside directives
   */
  public record Token(String text, int start, int directive) {
    public int end() {
      return start + text.length();
    }

    public boolean is(String other) {
      return text.equals(other);
    }

    /** Returns whether this is an identifier or a keyword. */
    public boolean isName() {
      return isIdentifier(text);
    }
  }

  private static final String LINE_SPLICE = "\\\n";

  /** Compilers splice lines at a backslash even if blanks follow it. */
  private static final Pattern SPLICE_WITH_BLANKS = Pattern.compile("\\\\[ \\t]++\\n");

  /** A preprocessing number, or a punctuator of several characters. */
  private static final Pattern NUMBER_OR_OPERATOR =
      Pattern.compile(
          "\\.?\\d(?:[eEpP][-+]|[\\w.])*+|\\.\\.\\.|<<=?|>>=?|##|->|\\+\\+|--|&&|\\|\\||[-+*/%&|^<>=!]=");

  private Lexer() {}

  /**
   * Tokenizes a text whose lines end in a line feed. A line splice inside an identifier becomes a
   * {@code ##} token, unless {@link #normalizeLineSplices} has moved it.
   */
  public static List<Token> tokenize(String text) {
    List<Token> tokens = new ArrayList<>();
    Matcher numberOrOperator = NUMBER_OR_OPERATOR.matcher(text);
    int directiveCount = 0;
    int directive = 0;
    boolean isAtLineStart = true;
    for (int offset = 0; offset < text.length(); ) {
      char character = text.charAt(offset);
      if (Character.isWhitespace(character)) {
        if (character == '\n') {
          directive = 0;
          isAtLineStart = true;
        }
        offset++;
      } else if (text.startsWith(LINE_SPLICE, offset)) {
        if (isIdentifierPart(text, offset - 1)
            && isIdentifierPart(text, offset + LINE_SPLICE.length())) {
          tokens.add(new Token("##", offset, directive));
        }
        offset += LINE_SPLICE.length();
      } else if (text.startsWith("/*", offset)) {
        int commentEnd = text.indexOf("*/", offset + 2);
        offset = commentEnd < 0 ? text.length() : commentEnd + 2;
      } else if (text.startsWith("//", offset)) {
        offset = findLineCommentEnd(text, offset);
      } else {
        if (character == '#' && isAtLineStart) {
          directive = ++directiveCount;
        }
        int end = findTokenEnd(text, offset, numberOrOperator);
        tokens.add(new Token(text.substring(offset, end), offset, directive));
        isAtLineStart = false;
        offset = end;
      }
    }
    return tokens;
  }

  /**
   * Moves each line splice that may be inside a token to the next whitespace, which keeps the line
   * count.
   */
  public static String normalizeLineSplices(String source) {
    String text =
        SPLICE_WITH_BLANKS.matcher(source).replaceAll(Matcher.quoteReplacement(LINE_SPLICE));
    StringBuilder normalized = new StringBuilder(text.length());
    int deferredCount = 0;
    boolean isAfterWhitespace = true;
    for (int offset = 0; offset < text.length(); offset++) {
      char character = text.charAt(offset);
      if (!isAfterWhitespace && character == '\\' && text.startsWith(LINE_SPLICE, offset)) {
        deferredCount++;
        offset++;
        continue;
      }
      isAfterWhitespace = Character.isWhitespace(character);
      if (isAfterWhitespace && deferredCount > 0) {
        normalized.repeat(LINE_SPLICE, deferredCount);
        deferredCount = 0;
      }
      normalized.append(character);
    }
    return normalized.toString();
  }

  /** Returns the tokens of each directive, from its {@code #} on. */
  public static List<List<Token>> findDirectives(List<Token> tokens) {
    List<List<Token>> directives = new ArrayList<>();
    for (Token token : tokens) {
      if (token.directive > directives.size()) {
        directives.add(new ArrayList<>());
      }
      if (token.directive > 0) {
        directives.getLast().add(token);
      }
    }
    return directives;
  }

  /** Returns the token after the {@code #} of a directive, such as {@code include}. */
  public static String getDirectiveKeyword(List<Token> directive) {
    return directive.size() > 1 ? directive.get(1).text : "";
  }

  /** Splits a list in parentheses into its items, each with the parenthesis or comma before it. */
  public static List<List<Token>> splitList(List<Token> list) {
    List<List<Token>> items = new ArrayList<>();
    int start = 0;
    int depth = 0;
    for (int index = 0; index < list.size(); index++) {
      String token = list.get(index).text();
      depth += "([{".contains(token) ? 1 : ")]}".contains(token) ? -1 : 0;
      if (index == list.size() - 1 || (depth == 1 && token.equals(","))) {
        items.add(list.subList(start, index));
        start = index;
      }
    }
    return items;
  }

  /** Joins tokens on one line, with a space between those that are not adjacent in the source. */
  public static String joinTokens(List<Token> tokens) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < tokens.size(); i++) {
      boolean hasSpace = i > 0 && tokens.get(i - 1).end() < tokens.get(i).start();
      text.append(hasSpace ? " " : "").append(tokens.get(i).text());
    }
    return text.toString();
  }

  /** Returns whether the text of a token is an identifier or a keyword. */
  public static boolean isIdentifier(String token) {
    return (isIdentifierPart(token, 0) || token.startsWith("\\U"))
        && !Character.isDigit(token.charAt(0));
  }

  private static int findTokenEnd(String text, int start, Matcher numberOrOperator) {
    char first = text.charAt(start);
    if (first == '"' || first == '\'') {
      return findLiteralEnd(text, start);
    }
    if (!Character.isLetter(first)
        && "_(){}[],;".indexOf(first) < 0
        && numberOrOperator.region(start, text.length()).lookingAt()) {
      return numberOrOperator.end();
    }
    int end = start;
    while (isIdentifierPart(text, end) || text.startsWith("\\U", end)) {
      end++;
    }
    return Math.max(end, start + 1);
  }

  /** Returns the offset after the closing quote, or that of the line's end if there is none. */
  private static int findLiteralEnd(String text, int start) {
    int offset = start + 1;
    while (offset < text.length() && text.charAt(offset) != '\n') {
      char character = text.charAt(offset);
      offset += character == '\\' ? 2 : 1;
      if (character == text.charAt(start)) {
        break;
      }
    }
    return Math.min(offset, text.length());
  }

  private static int findLineCommentEnd(String text, int start) {
    int end = text.indexOf('\n', start);
    while (end >= 0 && text.charAt(end - 1) == '\\') {
      end = text.indexOf('\n', end + 1);
    }
    return end < 0 ? text.length() : end;
  }

  private static boolean isIdentifierPart(String text, int offset) {
    if (offset < 0 || offset >= text.length()) {
      return false;
    }
    char character = text.charAt(offset);
    return character == '_'
        || character == '$'
        || character > 127
        || Character.isLetterOrDigit(character);
  }
}
