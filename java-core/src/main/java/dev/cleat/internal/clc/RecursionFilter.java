package dev.cleat.internal.clc;

import dev.cleat.internal.clc.Lexer.Token;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Rules out recursion without preprocessing or parsing. A cycle needs a function whose name is
 * used, in a prototype, a macro or a call, before its definition ends.
 */
public final class RecursionFilter {
  /** The names that precede a parenthesis and a block, but no function's name. */
  private static final Set<String> NON_TYPE_NAMES = Set.of("define", "else", "do");

  private static final Set<String> STATEMENT_KEYWORDS = Set.of("if", "for", "while", "switch");

  /** Limits the text of a name that a macro computes, and so keeps the time linear. */
  private static final int MAX_NAME_TOKEN_COUNT = 16;

  private final List<Token> tokens;

  /** For each bracket, the index of its counterpart, or of the last token if it has none. */
  private final int[] counterparts;

  private final boolean isBalanced;

  private RecursionFilter(String text) {
    tokens = Lexer.tokenize(text);
    counterparts = new int[tokens.size()];
    pairBrackets("(", ")");
    isBalanced = pairBrackets("{", "}");
  }

  /** Returns whether a function may be recursive in any branch of the conditionals. */
  public static boolean mayRecurse(String text) {
    return new RecursionFilter(text).hasEarlyUse();
  }

  private boolean hasEarlyUse() {
    Map<String, Integer> firstUses = new HashMap<>();
    Map<String, Integer> definitionEnds = new HashMap<>();
    int lastBodyEnd = 0;
    for (int open = 1; open < tokens.size(); open++) {
      if (tokens.get(open).is("(")) {
        int nameStart = findNameStart(open);
        int body = skipAttributes(counterparts[open] + 1);
        String name = Lexer.joinTokens(tokens.subList(nameStart, open));
        if (!isAt(body, "{")) {
          firstUses.putIfAbsent(name, open);
        } else if (open > lastBodyEnd && isFunctionName(nameStart)) {
          definitionEnds.put(name, counterparts[body]);
          // Functions do not nest, but with unbalanced braces the end of a body is unknown.
          lastBodyEnd = isBalanced ? counterparts[body] : 0;
        }
      }
    }
    return firstUses.entrySet().stream()
        .anyMatch(use -> use.getValue() < definitionEnds.getOrDefault(use.getKey(), 0));
  }

  /** Returns the start of {@code f}, {@code f_##T} or {@code NAME(f)} before a parenthesis. */
  private int findNameStart(int open) {
    int limit = Math.max(0, open - MAX_NAME_TOKEN_COUNT);
    int start = (isAt(open - 1, ")") ? counterparts[open - 1] : open) - 1;
    while (start > limit && isAt(start - 1, "##")) {
      start -= 2;
    }
    return Math.clamp(start, limit, open);
  }

  private int skipAttributes(int start) {
    int index = start;
    while ((isAt(index, "__attribute__") || isAt(index, "__attribute")) && isAt(index + 1, "(")) {
      index = counterparts[index + 1] + 1;
    }
    return index;
  }

  private boolean isFunctionName(int nameStart) {
    Token name = tokens.get(nameStart);
    if (STATEMENT_KEYWORDS.contains(name.text())
        || name.text().startsWith("__attribute")
        || !name.isName()) {
      return false;
    }
    Token previous = tokens.get(Math.max(0, nameStart - 1));
    return previous.is("*")
        || previous.is(")")
        || (previous.isName() && !NON_TYPE_NAMES.contains(previous.text()));
  }

  /** Returns whether each opening bracket is closed. */
  private boolean pairBrackets(String opening, String closing) {
    Deque<Integer> unclosed = new ArrayDeque<>();
    for (int index = 0; index < tokens.size(); index++) {
      if (isAt(index, opening)) {
        unclosed.push(index);
        counterparts[index] = tokens.size() - 1;
      } else if (isAt(index, closing) && !unclosed.isEmpty()) {
        counterparts[index] = unclosed.pop();
        counterparts[counterparts[index]] = index;
      }
    }
    return unclosed.isEmpty();
  }

  private boolean isAt(int index, String text) {
    return index < tokens.size() && tokens.get(index).is(text);
  }
}
