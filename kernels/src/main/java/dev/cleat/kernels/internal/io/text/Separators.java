package dev.cleat.kernels.internal.io.text;

import java.io.IOException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The field separators that a user or a file states explicitly. */
public final class Separators {
  /** Excel's first line, such as {@code sep=;}. */
  private static final Pattern DECLARATION = Pattern.compile("(?i)sep=[^\"']");

  private Separators() {}

  /** Throws unless {@link CsvTokenizer} can split at {@code separator}. */
  public static void checkSeparator(char separator) {
    if ("\"'\r\n".indexOf(separator) >= 0) {
      throw new IllegalArgumentException(
          "separator must not be a quote or a line terminator, but was U+%04X."
              .formatted((int) separator));
    }
  }

  /**
   * Consumes a spreadsheet's {@code sep=;} line if one is next. Returns {@code separatorOption} if
   * that is set, and otherwise the declared separator or null.
   */
  public static @Nullable Character readDeclaration(
      LineReader lines, @Nullable Character separatorOption) throws IOException {
    LineReader lookahead = lines.createLookahead();
    boolean isDeclared =
        lookahead.nextNonBlankLine()
            && DECLARATION.matcher(lookahead.getLine()).matches()
            && lines.nextNonBlankLine();
    return isDeclared && separatorOption == null
        ? Character.valueOf(lookahead.getLine().charAt("sep=".length()))
        : separatorOption;
  }
}
