package dev.cleat.internal.clc.preprocess;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.SourceMap;
import dev.cleat.internal.clc.SourceMap.Location;
import org.jspecify.annotations.Nullable;

/** Writes expanded tokens as text, each on its source line and, where possible, in its column. */
final class TokenWriter {
  /** The largest gap between two lines that is filled with line feeds instead of a directive. */
  private static final int MAX_LINE_GAP = 8;

  /** These characters never merge with an adjacent token. */
  private static final String SEPARATORS = "()[],";

  private final String source;
  private final SourceMap sourceMap;
  private final StringBuilder out = new StringBuilder();

  /** The largest source offset of the tokens so far. A macro's tokens repeat earlier offsets. */
  private int maxOffset = -1;

  /** The source location of the current line, or null after a directive. */
  private @Nullable Location currentLine;

  private int lineStart;

  TokenWriter(String source, SourceMap sourceMap) {
    this.source = source;
    this.sourceMap = sourceMap;
  }

  void writeDirective(String directive, int offset) {
    writeLineDirective(sourceMap.getLocation(offset));
    out.append(directive).append('\n');
    currentLine = null;
  }

  void writeToken(MacroToken token) {
    if (token.offset() > maxOffset || currentLine == null) {
      maxOffset = Math.max(maxOffset, token.offset());
      moveToColumn(token);
    } else if (token.hasLeadingSpace()
        || !(isSeparator(token.text().charAt(0)) || isSeparator(out.charAt(out.length() - 1)))) {
      out.append(' ');
    }
    out.append(token.text());
  }

  private void moveToColumn(MacroToken token) {
    Location location = sourceMap.getLocation(maxOffset);
    boolean followsDirective = currentLine == null;
    int lineGap =
        currentLine == null || currentLine.file() != location.file()
            ? -1
            : location.line() - currentLine.line();
    if (lineGap > 0 && lineGap <= MAX_LINE_GAP) {
      lineStart = out.repeat('\n', lineGap).length();
    } else if (lineGap != 0) {
      writeLineDirective(location);
    }
    currentLine = location;
    if (followsDirective) {
      // Indenting after each of a line's many pragmas would take quadratic space.
      lineStart -= location.column() - 1;
      return;
    }
    // Two tokens may be adjacent only if they are in the source.
    boolean mayBeAdjacent =
        out.length() == lineStart
            || (source.startsWith(token.text(), maxOffset)
                && source.charAt(maxOffset - 1) == out.charAt(out.length() - 1));
    out.repeat(
        ' ', Math.max(lineStart + location.column() - 1 - out.length(), mayBeAdjacent ? 0 : 1));
  }

  private void writeLineDirective(Location location) {
    out.append('\n')
        .append(FlattenedSource.formatLineDirective(location.file(), Math.max(1, location.line())));
    lineStart = out.length();
  }

  private static boolean isSeparator(char character) {
    return SEPARATORS.indexOf(character) >= 0;
  }

  String getText() {
    return out + "\n";
  }
}
