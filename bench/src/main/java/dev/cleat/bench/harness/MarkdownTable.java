package dev.cleat.bench.harness;

import java.util.List;

/** Prints a Markdown table under a heading to standard output, one row at a time. */
public final class MarkdownTable {
  /** A column's header and alignment. */
  public record Column(String header, boolean rightAligned) {
    /** Creates a left-aligned column. */
    public static Column ofText(String header) {
      return new Column(header, false);
    }

    /** Creates a right-aligned column. */
    public static Column ofNumbers(String header) {
      return new Column(header, true);
    }
  }

  /** Prints the heading and the header row. */
  public MarkdownTable(String heading, List<Column> columns) {
    IO.println("\n## " + heading + "\n");
    printRow(columns.stream().map(Column::header).toList());
    List<String> delimiters =
        columns.stream().map(column -> column.rightAligned() ? "--:" : "---").toList();
    IO.println("|" + String.join("|", delimiters) + "|");
  }

  /** Prints a row that has one cell for each column. */
  public void printRow(List<String> cells) {
    IO.println("| " + String.join(" | ", cells) + " |");
  }

  /** Prints a paragraph, which ends the table. */
  public void printNote(String text) {
    IO.println("\n" + text);
  }
}
