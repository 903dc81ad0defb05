package dev.cleat.internal.clc.pass;

import java.nio.charset.StandardCharsets;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decodes C string literals. */
final class StringLiterals {
  private static final Pattern ESCAPE =
      Pattern.compile(
          "\\\\(?:([0-7]{1,3})|x\\p{XDigit}*?(\\p{XDigit}{1,2})(?!\\p{XDigit})|(?:u|U00(?=0|10))(\\p{XDigit}{4}(?<=u.{4})|\\p{XDigit}{6}(?<=U.{8}))|(.))");

  private StringLiterals() {}

  /** Returns the value of adjacent literals up to its first NUL, with a character for each byte. */
  static String join(Iterable<String> literals) {
    StringBuilder joined = new StringBuilder();
    for (String literal : literals) {
      joined.append(
          ESCAPE
              .matcher(literal.substring(1, literal.length() - 1))
              .replaceAll(escape -> Matcher.quoteReplacement(decodeEscape(escape))));
    }
    return joined.toString().split("\0", -1)[0];
  }

  /** Decodes UTF-8 that is stored as one character for each byte. */
  static String decode(CharSequence bytes) {
    return new String(
        bytes.toString().getBytes(StandardCharsets.ISO_8859_1), StandardCharsets.UTF_8);
  }

  private static String decodeEscape(MatchResult escape) {
    if (escape.group(1) != null) {
      return Character.toString(Integer.parseInt(escape.group(1), 8) & 0xff);
    } else if (escape.group(2) != null) {
      return Character.toString(Integer.parseInt(escape.group(2), 16));
    } else if (escape.group(3) != null) {
      String character = Character.toString(Integer.parseInt(escape.group(3), 16));
      return new String(character.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
    }
    int index = "abefnrtv".indexOf(escape.group(4));
    return index < 0 ? escape.group(4) : "\007\b\033\f\n\r\t\013".substring(index, index + 1);
  }
}
