package dev.cleat;

import java.util.List;
import java.util.stream.Collectors;

/** Thrown if a program does not build. The message quotes each error's file, line and source. */
public final class BuildException extends CleatException {
  private static final long serialVersionUID = 1;

  /** The compiler's messages that have a source location. */
  private final Diagnostic[] diagnostics;

  /** The driver's build log. */
  private final String log;

  /**
   * Describes a failed build.
   *
   * @param sourceName the name of the program
   * @param status the error code of {@code clBuildProgram}
   * @param diagnostics the compiler's messages that have a source location
   * @param log the driver's build log
   */
  public BuildException(String sourceName, int status, List<Diagnostic> diagnostics, String log) {
    super(
        sourceName + " does not build:\n" + formatErrors(diagnostics, log),
        "clBuildProgram",
        status);
    this.diagnostics = diagnostics.toArray(Diagnostic[]::new);
    this.log = log;
  }

  /** {@return the compiler's errors, warnings and notes} */
  public List<Diagnostic> diagnostics() {
    return List.of(diagnostics);
  }

  /** {@return the driver's build log} */
  public String log() {
    return log;
  }

  /** Appends the log if no error has a source location, as is the case for linker errors. */
  private static String formatErrors(List<Diagnostic> diagnostics, String log) {
    String text =
        diagnostics.stream().map(diagnostic -> diagnostic + "\n").collect(Collectors.joining());
    boolean hasError =
        diagnostics.stream().anyMatch(diagnostic -> diagnostic.severity().equals("error"));
    return (hasError ? text : text + log).stripTrailing();
  }
}
