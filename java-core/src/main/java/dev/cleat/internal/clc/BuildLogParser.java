package dev.cleat.internal.clc;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses the build logs of all drivers into diagnostics that refer to the user's files and lines.
 */
public final class BuildLogParser {
  private static final String SEVERITY = "(?:(?:fatal )?(error|warning|note): )?";

  /**
   * PoCL prints the severity before the location, and a macro's spelling location after it. Clang
   * prints the severity after the location.
   */
  private static final Pattern MESSAGE =
      Pattern.compile(
          SEVERITY
              + "\\S*?"
              + FlattenedSource.FILE_PREFIX
              + "(\\d{1,9}):(\\d{1,9}):(\\d{1,9})(?: <Spelling=.*?\\d>)?: "
              + SEVERITY
              + "(.*)");

  private static final Pattern UNMAPPED_LOCATION =
      Pattern.compile("(?:input\\.cl|<kernel>):(\\d{1,9})");

  private BuildLogParser() {}

  /** Returns the distinct messages that have a source location, in log order. */
  public static <T> List<T> parse(
      String log, FlattenedSource program, DiagnosticFactory<T> factory) {
    List<T> messages = new ArrayList<>();
    for (String entry : applyLineDirectives(log, program).lines().distinct().toList()) {
      Matcher match = MESSAGE.matcher(entry);
      if (!match.matches()) {
        continue;
      }
      String severity = match.group(1) != null ? match.group(1) : match.group(5);
      messages.add(
          program.createDiagnostic(
              factory,
              severity == null ? "note" : severity,
              Integer.parseInt(match.group(2)),
              Integer.parseInt(match.group(3)),
              Integer.parseInt(match.group(4)),
              match.group(6).replaceAll("^\"(.*)\"$", "$1")));
    }
    return List.copyOf(messages);
  }

  /**
   * Applies the {@code #line} directives for a compiler that counts the lines of the whole text.
   */
  private static String applyLineDirectives(String log, FlattenedSource program) {
    List<String> lines = program.text().lines().toList();
    return UNMAPPED_LOCATION
        .matcher(log)
        .replaceAll(location -> {
          int line = Math.min(Integer.parseInt(location.group(1)), lines.size());
          for (int directiveLine = line - 1; directiveLine > 0; directiveLine--) {
            Matcher directive =
                FlattenedSource.LINE_DIRECTIVE.matcher(lines.get(directiveLine - 1));
            if (directive.matches()) {
              return FlattenedSource.FILE_PREFIX
                  + directive.group(2)
                  + ":"
                  + (Integer.parseInt(directive.group(1)) + line - directiveLine - 1);
            }
          }
          return "$0";
        });
  }
}
