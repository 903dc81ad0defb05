package dev.cleat.internal.clc;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A program as one ASCII text, with its includes expanded. The compiler reads nothing else, so the
 * text can be a cache key. Its {@code #line} directives name each file by its index in {@code
 * files}.
 *
 * @param selfContained false if the text has an include that only the compiler can resolve
 */
public record FlattenedSource(String text, List<SourceFile> files, boolean selfContained) {
  /** The name of each file in a build log, without its index. */
  public static final String FILE_PREFIX = "cleat-source-";

  /** Matches {@link #formatLineDirective}. The groups are the line and the file's index. */
  static final Pattern LINE_DIRECTIVE =
      Pattern.compile("# ?line (\\d{1,9}) \"" + FILE_PREFIX + "(\\d{1,9})\"");

  private static final Pattern NAMED_LINE_DIRECTIVE = Pattern.compile("#line (\\d{1,9}) \"(.*)\"");

  /** Returns the same program with an edited text, which must keep the line numbers. */
  public FlattenedSource withText(String edited) {
    return new FlattenedSource(edited, files, selfContained);
  }

  /** Returns the text with line directives that name the user's files instead of their indices. */
  public String formatWithFileNames() {
    return Pattern.compile("(?m)^#line (\\d{1,9}) \"" + FILE_PREFIX + "(\\d{1,9})\"$")
        .matcher(text)
        .replaceAll(directive -> {
          int fileIndex = Integer.parseInt(directive.group(2));
          if (fileIndex >= files.size()) {
            return "$0";
          }
          SourceFile file = files.get(fileIndex);
          long line = Long.parseLong(directive.group(1)) + file.firstLine() - 1;
          String escapedName = file.name().replaceAll("[\\\\\"\\p{Cntrl}]", "/");
          return Matcher.quoteReplacement("#line " + line + " \"" + escapedName + "\"");
        });
  }

  /** The identifiers in it, outside comments and strings. */
  public Set<String> findIdentifiers() {
    return Lexer.tokenize(text).stream()
        .filter(Lexer.Token::isName)
        .map(Lexer.Token::text)
        .collect(Collectors.toSet());
  }

  /** Returns the location of the first token outside directives, or else of the text's end. */
  public SourceMap.Location findFirstCodeLocation() {
    List<Lexer.Token> tokens = Lexer.tokenize(text);
    int offset =
        tokens.stream()
            .filter(token -> token.directive() == 0)
            .mapToInt(Lexer.Token::start)
            .findFirst()
            .orElse(text.length());
    return new SourceMap(text, Lexer.findDirectives(tokens)).getLocation(offset);
  }

  /**
   * Returns the user's file name and line number, such as {@code saxpy.cl:3}. It follows the file's
   * own line directives, which the output of {@link #formatWithFileNames} has.
   */
  public String formatLocation(SourceMap.Location location) {
    String fileText = files.get(Math.min(location.file(), files.size() - 1)).text();
    List<String> precedingLines = fileText.lines().limit(Math.max(0, location.line() - 1)).toList();
    for (int i = precedingLines.size() - 1; i >= 0; i--) {
      Matcher directive = NAMED_LINE_DIRECTIVE.matcher(precedingLines.get(i));
      if (directive.matches()) {
        long line = Long.parseLong(directive.group(1)) + precedingLines.size() - 1 - i;
        return directive.group(2) + ":" + line;
      }
    }
    return createDiagnostic((_, file, line, _, _, _) -> file + ":" + line, "", location, "");
  }

  /** Creates a diagnostic for the location of a token or a node. */
  public <T> T createDiagnostic(
      DiagnosticFactory<T> factory, String severity, SourceMap.Location location, String message) {
    return createDiagnostic(
        factory, severity, location.file(), location.line(), location.column(), message);
  }

  /** Creates a diagnostic for a location in one of the files, with the user's line number. */
  public <T> T createDiagnostic(
      DiagnosticFactory<T> factory,
      String severity,
      int file,
      int line,
      int column,
      String message) {
    SourceFile source = files.get(Math.min(file, files.size() - 1));
    String text = source.text();
    // A missing brace is found after the last line.
    int start = 0;
    int number = 1;
    for (int end = text.indexOf('\n');
        number < line && end >= 0 && end + 1 < text.length();
        number++) {
      start = end + 1;
      end = text.indexOf('\n', start);
    }
    int end = text.indexOf('\n', start);
    String lineText = text.substring(start, end < 0 ? text.length() : end);
    return factory.create(
        severity,
        source.name(),
        source.firstLine() + number - 1,
        toUnescapedColumn(column, lineText),
        message,
        lineText);
  }

  /** Converts a column of the {@linkplain #escapeToAscii escaped} line to one of {@code line}. */
  private static int toUnescapedColumn(int column, String line) {
    int offset = 0;
    int remainingLength = column - 1;
    while (remainingLength > 0 && offset < line.length()) {
      int next = line.offsetByCodePoints(offset, 1);
      remainingLength -= escapeToAscii(line.substring(offset, next)).length();
      offset = next;
    }
    return Math.min(column, offset + Math.max(0, remainingLength) + 1);
  }

  /** Returns the directive that sets the file and the number of the next line. */
  public static String formatLineDirective(int file, int line) {
    return "#line " + line + " \"" + FILE_PREFIX + file + "\"\n";
  }

  /** Replaces non-ASCII characters with universal character names, which mean the same. */
  public static String escapeToAscii(CharSequence text) {
    StringBuilder out = new StringBuilder(text.length());
    text.codePoints()
        .forEach(c -> {
          if (c < 128) {
            out.append((char) c);
          } else {
            out.append(String.format(Locale.ROOT, "\\U%08X", c));
          }
        });
    return out.toString();
  }
}
