package dev.cleat.notebook;

import dev.cleat.notebook.CellException.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import jdk.jshell.DeclarationSnippet;
import jdk.jshell.Diag;
import jdk.jshell.EvalException;
import jdk.jshell.JShell;
import jdk.jshell.Snippet;
import jdk.jshell.UnresolvedReferenceException;

/** Translates JShell's diagnostics and exceptions, which refer to snippets, to cell locations. */
final class JShellErrorTranslator {
  private static final int MAX_CAUSE_COUNT = 8;

  /** The offset at which a snippet starts in {@code code}, the source of a cell. */
  record SnippetOrigin(int cellNumber, String code, int offset) {
    Location locate(long position, boolean withColumn) {
      String precedingText = code.substring(0, (int) Math.min(code.length(), offset + position));
      int line = 1 + (int) precedingText.chars().filter(c -> c == '\n').count();
      return new Location(
          cellNumber,
          line,
          withColumn ? precedingText.length() - precedingText.lastIndexOf('\n') : 0);
    }

    Location locateStart() {
      return locate(0, false);
    }
  }

  private final JShell shell;
  private final Map<String, SnippetOrigin> originsByFileName = new HashMap<>();

  JShellErrorTranslator(JShell shell) {
    this.shell = shell;
  }

  void recordOrigin(Snippet snippet, SnippetOrigin origin) {
    originsByFileName.put("#" + snippet.id(), origin);
  }

  /** Returns the exception for the first compiler error in a rejected snippet. */
  CellException translateCompileError(Snippet snippet, SnippetOrigin origin) {
    return shell
        .diagnostics(snippet)
        .filter(Diag::isError)
        .findFirst()
        .map(error ->
            new CellException(
                "Compile error",
                error.getMessage(null).replaceAll("\\s+location: class\\s*$", ""),
                List.of(origin.locate(Math.max(0, error.getPosition()), true))))
        .orElseGet(() -> new CellException("Compile error", "", List.of(origin.locateStart())));
  }

  CellException translateUnresolvedReference(DeclarationSnippet snippet, SnippetOrigin origin) {
    String missing = String.join(", ", shell.unresolvedDependencies(snippet).toList());
    return new CellException(
        "Compile error",
        snippet.name() + " refers to " + missing + ", which is not declared.",
        List.of(origin.locateStart()));
  }

  CellException translateException(Throwable e, SnippetOrigin origin) {
    if (e instanceof UnresolvedReferenceException unresolved) {
      return translateUnresolvedReference(unresolved.getSnippet(), origin);
    }
    List<Location> locations = new ArrayList<>();
    for (StackTraceElement frame : e.getStackTrace()) {
      SnippetOrigin frameOrigin = originsByFileName.get(frame.getFileName());
      if (frameOrigin != null && frame.getLineNumber() > 0) {
        locations.add(
            new Location(
                frameOrigin.cellNumber(),
                frameOrigin.locateStart().line() + frame.getLineNumber() - 1,
                0));
      }
    }
    String message = Objects.toString(e.getMessage(), "");
    for (Throwable cause :
        Stream.iterate(e.getCause(), Objects::nonNull, Throwable::getCause)
            .limit(MAX_CAUSE_COUNT)
            .toList()) {
      String causeMessage = cause.getMessage();
      if (!message.contains(causeMessage == null ? getSimpleName(cause) : causeMessage)) {
        message +=
            "\nCaused by "
                + getSimpleName(cause)
                + (causeMessage == null ? "" : ": " + causeMessage);
      }
    }
    return new CellException(
        getSimpleName(e), message, locations.isEmpty() ? List.of(origin.locateStart()) : locations);
  }

  private static String getSimpleName(Throwable e) {
    String name =
        e instanceof EvalException evalException
            ? evalException.getExceptionClassName()
            : e.getClass().getName();
    return name.replaceAll(".*[.$]", "");
  }
}
