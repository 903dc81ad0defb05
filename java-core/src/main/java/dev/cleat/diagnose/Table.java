package dev.cleat.diagnose;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * An immutable table of text. {@link #toString} aligns its columns, numeric ones to the right.
 *
 * @param columns the column headings
 * @param rows the cells of each row
 */
public record Table(List<String> columns, List<List<String>> rows) {
  /** Matches a number with an optional unit, an empty cell, a dash or an ellipsis. */
  private static final Pattern NUMERIC_CELL =
      Pattern.compile("[-+]?(\\d[\\d.,]*([eE][-+]?\\d+)?|NaN|Inf\\w*)( ?[\\p{L}%/]{1,5})?|[-…⋮]?");

  /**
   * Creates a table with immutable copies of the lists.
   *
   * @throws IllegalArgumentException if a row does not have one cell for each column
   */
  public Table {
    columns = List.copyOf(columns);
    rows = rows.stream().map(List::copyOf).toList();
    for (List<String> row : rows) {
      if (row.size() != columns.size()) {
        throw new IllegalArgumentException(
            "The row " + row + " does not have one cell for each of " + columns + ".");
      }
    }
  }

  /**
   * Tests whether a column is numeric.
   *
   * @param column the column's index
   * @return whether each cell is a number with an optional unit, a placeholder or empty
   */
  public boolean isNumeric(int column) {
    return rows.stream().allMatch(row -> NUMERIC_CELL.matcher(row.get(column)).matches());
  }

  @Override
  public String toString() {
    List<List<String>> allRows = new ArrayList<>(rows);
    allRows.addFirst(columns);
    List<StringBuilder> lines = allRows.stream().map(_ -> new StringBuilder()).toList();
    for (int column = 0; column < columns.size(); column++) {
      List<String> cells = getColumn(allRows, column);
      int width = cells.stream().mapToInt(Table::countCodePoints).max().orElse(0);
      boolean alignRight = isNumeric(column);
      for (int row = 0; row < cells.size(); row++) {
        String cell = cells.get(row);
        String padding = " ".repeat(width - countCodePoints(cell));
        lines.get(row).append(alignRight ? padding + cell : cell + padding).append("  ");
      }
    }
    return lines.stream()
        .map(line -> line.toString().stripTrailing())
        .collect(Collectors.joining("\n"));
  }

  private static List<String> getColumn(List<List<String>> rows, int column) {
    return rows.stream().map(row -> row.get(column)).toList();
  }

  private static int countCodePoints(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
