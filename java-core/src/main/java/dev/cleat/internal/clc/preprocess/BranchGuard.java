package dev.cleat.internal.clc.preprocess;

import dev.cleat.internal.clc.FlattenedSource;
import dev.cleat.internal.clc.SourceMap;

/**
 * Copies a program's text with directives that make the compiler reject it, unless the compiler
 * takes exactly the branches that the {@link Preprocessor} took. Each such branch defines a marker
 * macro, and the end of the text tests all markers. Each token keeps its source line.
 */
public final class BranchGuard {
  private static final String MESSAGE = "cleat_branch_mismatch";

  /** The directive that fails the build. */
  static final String ERROR_DIRECTIVE = "#error " + MESSAGE + "\n";

  private static final String MARKER_PREFIX = "CLEAT_BRANCH_";

  private final String text;
  private final SourceMap sourceMap;
  private final StringBuilder guarded = new StringBuilder();
  private int copiedLength;
  private int markerCount;

  /** The program starts at the offset {@code start} of {@code text}. */
  BranchGuard(String text, int start, SourceMap sourceMap) {
    this.text = text;
    this.sourceMap = sourceMap;
    this.copiedLength = start;
  }

  /** Returns whether a guard caused the failure of the build that wrote {@code log}. */
  public static boolean hasFailed(String log) {
    return log.contains(MESSAGE);
  }

  /** Marks the branch whose directive ends at the offset {@code end} as taken. */
  void markBranch(int end) {
    copyUpTo(end);
    guarded.append('\n');
    defineMarker();
    restoreLine(end);
  }

  /** Marks that no branch was taken before the {@code #endif} between these offsets. */
  void markMissingElse(int start, int end) {
    copyUpTo(start);
    guarded.append("#else\n");
    defineMarker();
    copyUpTo(end);
    guarded.append('\n');
    restoreLine(end);
  }

  boolean isEmpty() {
    return markerCount == 0;
  }

  /** Returns the guarded text. */
  String finish() {
    copyUpTo(text.length());
    guarded.append("\n\n");
    for (int i = 0; i < markerCount; i++) {
      guarded.append("#ifndef " + MARKER_PREFIX + i + "\n" + ERROR_DIRECTIVE + "#endif\n");
    }
    return guarded.toString();
  }

  private void copyUpTo(int offset) {
    guarded.append(text, copiedLength, offset);
    copiedLength = offset;
  }

  private void defineMarker() {
    guarded.append("#define ").append(MARKER_PREFIX).append(markerCount++).append('\n');
  }

  private void restoreLine(int offset) {
    SourceMap.Location location = sourceMap.getLocation(offset);
    guarded.append(
        FlattenedSource.formatLineDirective(location.file(), Math.max(1, location.line())));
  }
}
