package dev.cleat.notebook;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Internal: the failure of a cell, with the notebook lines that are involved. */
public final class CellException extends Exception {
  private static final long serialVersionUID = 1;
  private static final int MAX_LOCATION_COUNT = 8;
  private static final String ANSI_RED = "\033[1;31m";
  private static final String ANSI_GREEN = "\033[32m";
  private static final String ANSI_RESET = "\033[0m";

  /**
   * A source location in a notebook.
   *
   * @param cellNumber the cell's execution count
   * @param line the 1-based line in that cell
   * @param column the 1-based column, or 0 if it is unknown
   */
  public record Location(int cellNumber, int line, int column) {}

  private final String errorName;
  private final transient List<Location> locations;

  /**
   * Creates the exception.
   *
   * @param errorName the title that Jupyter shows, such as the name of the original exception
   * @param message the message, which is truncated if it is too long
   * @param locations the stack of notebook locations, innermost first
   */
  public CellException(String errorName, String message, List<Location> locations) {
    super(Cell.truncate(message));
    this.errorName = errorName;
    this.locations = locations.stream().distinct().limit(MAX_LOCATION_COUNT).toList();
  }

  String getErrorName() {
    return errorName;
  }

  /** Returns the lines of the Jupyter traceback. {@code cellSources} is keyed by cell number. */
  List<String> formatTraceback(Map<Integer, String> cellSources) {
    List<String> lines = new ArrayList<>();
    String message = String.valueOf(getMessage()).stripTrailing();
    lines.add(ANSI_RED + errorName + ANSI_RESET + (message.isEmpty() ? "" : ": " + message));
    for (Location location : locations) {
      String label = "  cell " + location.cellNumber() + ", line " + location.line() + ": ";
      String sourceLine =
          cellSources
              .getOrDefault(location.cellNumber(), "")
              .lines()
              .skip(Math.max(0, location.line() - 1))
              .findFirst()
              .orElse("");
      lines.add(ANSI_GREEN + label + ANSI_RESET + Cell.truncate(sourceLine.strip()));
      int column =
          location.column() - 1 - (sourceLine.length() - sourceLine.stripLeading().length());
      if (column >= 0 && column < Cell.MAX_TEXT_LENGTH) {
        lines.add(" ".repeat(label.length() + column) + ANSI_RED + "^" + ANSI_RESET);
      }
    }
    return lines;
  }
}
