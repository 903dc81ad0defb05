package dev.cleat;

import java.io.Serializable;

/**
 * One compiler message, with its location in the user's source.
 *
 * @param severity {@code error}, {@code warning} or {@code note}
 * @param file the name of the source file
 * @param line the line number, from 1
 * @param column the column number, from 1
 * @param message the text of the message
 * @param sourceLine the text of the source line
 */
public record Diagnostic(
    String severity, String file, int line, int column, String message, String sourceLine)
    implements Serializable {

  private static final int MAX_EXCERPT_LENGTH = 160;

  /** {@return the message as a compiler prints it, with the source line and a caret} */
  @Override
  public String toString() {
    int length = sourceLine.length();
    int caretIndex = Math.clamp(column - 1, 0, length);
    int start = length > MAX_EXCERPT_LENGTH ? Math.max(0, caretIndex - MAX_EXCERPT_LENGTH / 2) : 0;
    String excerpt = sourceLine.substring(start, Math.min(length, start + MAX_EXCERPT_LENGTH));
    String indent = sourceLine.substring(start, caretIndex).replaceAll("[^\t]", " ");
    return "%s:%s:%s: %s: %s\n    %s\n    %s^"
        .formatted(file, line, column, severity, message, excerpt, indent);
  }
}
