package dev.cleat.internal.clc.pass;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.Lexer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Spells names in ASCII, since PTX takes nothing else, not even in a kernel's signature. A letter
 * becomes its universal character name with {@code _} for the backslash, which moves no column.
 */
public final class AsciiIdentifierPass {
  private static final Pattern UNIVERSAL = Pattern.compile("\\\\U(000\\p{XDigit}{5})");
  private static final Pattern ENCODED = Pattern.compile("_U(000\\p{XDigit}{5})");

  private AsciiIdentifierPass() {}

  /** Respells the names in a text, and leaves its strings as they are. */
  public static String encode(String text) {
    String ascii = FlattenedSource.escapeToAscii(text);
    if (!ascii.contains("\\U")) {
      return ascii;
    }
    StringBuilder encoded = new StringBuilder(ascii);
    for (Lexer.Token token : Lexer.tokenize(ascii)) {
      if (token.isName()) {
        String name = UNIVERSAL.matcher(token.text()).replaceAll(AsciiIdentifierPass::encodeLetter);
        for (int i = 0; i < name.length(); i++) {
          encoded.setCharAt(token.start() + i, name.charAt(i));
        }
      }
    }
    return encoded.toString();
  }

  /** Reverses {@link #encode} in a name or a build log. */
  public static String decode(String text) {
    return ENCODED
        .matcher(text)
        .replaceAll(each -> isLetter(each) ? Character.toString(parseCodePoint(each)) : "$0");
  }

  /** What cannot be part of a name is left for the compiler to report. */
  private static String encodeLetter(MatchResult universal) {
    return isLetter(universal) ? "_U$1" : "$0";
  }

  private static boolean isLetter(MatchResult match) {
    int character = parseCodePoint(match);
    return character > Byte.MAX_VALUE && Character.isUnicodeIdentifierPart(character);
  }

  private static int parseCodePoint(MatchResult match) {
    return Integer.parseInt(match.group(1), 16);
  }
}
