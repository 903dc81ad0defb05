package dev.cleat.internal.clc;

import dev.cleat.internal.clc.Lexer.Token;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.stream.IntStream;

/**
 * Maps an offset in a program's text to a source location, through its {@code #line} directives.
 */
public final class SourceMap {
  /** A file's index, and a line and a column from 1. */
  public record Location(int file, int line, int column) {
    /** The location of what concerns the whole program. */
    public static final Location START = new Location(0, 1, 1);
  }

  /**
   * The line after a directive: its index in the whole text, and its file index and line number.
   */
  private record LineDirective(int textLineIndex, int file, int line) {}

  private final int[] lineStarts;
  private final TreeMap<Integer, LineDirective> directivesByOffset =
      new TreeMap<>(Map.of(0, new LineDirective(0, 0, 1)));

  /** Creates a map for {@code text}, whose {@link Lexer#findDirectives directives} are given. */
  public SourceMap(String text, List<List<Token>> directives) {
    IntStream.Builder starts = IntStream.builder().add(0);
    for (int end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) {
      starts.add(end + 1);
    }
    lineStarts = starts.build().toArray();
    for (List<Token> directive : directives) {
      Matcher match = FlattenedSource.LINE_DIRECTIVE.matcher(Lexer.joinTokens(directive));
      if (match.matches()) {
        int offset = directive.getFirst().start();
        directivesByOffset.put(
            offset,
            new LineDirective(
                getLineIndex(offset) + 1,
                Integer.parseInt(match.group(2)),
                Integer.parseInt(match.group(1))));
      }
    }
  }

  public Location getLocation(int offset) {
    LineDirective directive = directivesByOffset.floorEntry(offset).getValue();
    int lineIndex = getLineIndex(offset);
    return new Location(
        directive.file,
        directive.line + lineIndex - directive.textLineIndex,
        offset - lineStarts[lineIndex] + 1);
  }

  private int getLineIndex(int offset) {
    int index = Arrays.binarySearch(lineStarts, offset);
    return index >= 0 ? index : -index - 2;
  }
}
