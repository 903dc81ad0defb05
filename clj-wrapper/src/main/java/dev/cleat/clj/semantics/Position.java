package dev.cleat.clj.semantics;

/**
 * A form in the user's source.
 *
 * @param text the abbreviated form, which error messages quote
 * @param file the name of the source file, without its directory
 * @param line the line number, or 0 if it is unknown
 */
public record Position(String text, String file, int line) {
  /** Returns the file and line, such as {@code life.clj:12}. */
  public String formatLocation() {
    return line > 0 ? file + ":" + line : file;
  }
}
