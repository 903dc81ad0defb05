package dev.cleat.notebook;

import java.util.List;
import java.util.Map;
import org.dflib.jjava.jupyter.kernel.LanguageInfo;
import org.jspecify.annotations.Nullable;

/**
 * Internal: the language-specific part of a {@link KernelSession}. All calls come from one thread.
 */
public interface LanguageBackend {
  /**
   * The result of code completion.
   *
   * @param start the offset at which the text to replace starts; it ends at the cursor
   * @param candidates the possible replacements
   */
  record Completions(int start, List<String> candidates) {}

  /** {@return the language's name, version and syntax highlighting modes} */
  LanguageInfo getLanguageInfo();

  /**
   * Evaluates a cell.
   *
   * @param code the cell's source
   * @param cellNumber the cell's execution count, for error locations
   * @return the MIME bundle of the cell's last value, or an empty map if there is none to show
   * @throws CellException if the cell does not compile, throws or is interrupted
   */
  Map<String, String> evaluate(String code, int cellNumber) throws CellException;

  /**
   * {@return the completions of the identifier before the cursor}
   *
   * @param code the cell's source
   * @param cursor the cursor's offset in chars
   */
  Completions complete(String code, int cursor);

  /**
   * {@return the documentation of the name at the cursor or of the enclosing call, or null}
   *
   * @param code the cell's source
   * @param cursor the cursor's offset in chars
   */
  @Nullable String getDocumentation(String code, int cursor);

  /**
   * {@return whether a console should prompt for another line}
   *
   * @param code the input so far
   */
  boolean isIncomplete(String code);
}
