package dev.cleat.kernels.internal.io.edgelist;

import dev.cleat.kernels.internal.io.text.LineReader;
import dev.cleat.kernels.internal.io.text.Quoting;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Selects the source and target columns of an edge list. Other columns are ignored only if their
 * titles or their types show that they hold no nodes.
 */
final class ColumnSelector {
  /**
   * The selected columns, and what each row must satisfy for that selection to hold.
   *
   * @param titles the title of each column, or an empty list
   * @param maxFieldCount the number of fields that no row may exceed
   * @param nonTextColumns the columns that were ignored because the sample has no text in them
   */
  record Selection(
      Endpoints endpoints, List<String> titles, int maxFieldCount, List<Integer> nonTextColumns) {}

  private final LineReader lines;
  private final List<SampleRow> rows;
  private final List<String> titles;
  private final int columnCount;

  /** {@code titles} is empty if there is no header. {@code rows} has at least one data row. */
  ColumnSelector(LineReader lines, List<String> titles, List<SampleRow> rows) {
    this.lines = lines;
    this.rows = rows;
    // R writes each row's number first, in quotes, and gives that column no title.
    boolean hasRowNames =
        !titles.isEmpty()
            && rows.stream()
                .allMatch(row ->
                    row.isFirstFieldQuoted()
                        && row.getType(0) == FieldType.INTEGER
                        && row.getFieldCount() == titles.size() + 1);
    this.titles = hasRowNames ? Stream.concat(Stream.of(""), titles.stream()).toList() : titles;
    this.columnCount = Math.max(this.titles.size(), SampleRow.getMaxFieldCount(rows));
  }

  Selection selectColumns() {
    List<Endpoints> titledPairs = ColumnTitles.findEndpoints(titles);
    List<Integer> nonEmptyColumns =
        IntStream.range(0, columnCount).filter(this::hasValues).boxed().toList();
    // The evidence, in order of precedence: titles, having only two columns, and field types.
    if (titledPairs.size() == 1 && titledPairs.getFirst().target() <= nonEmptyColumns.getLast()) {
      checkUntitledColumns(titledPairs.getFirst());
      if (nonEmptyColumns.size() > 2) {
        checkNotDateRange(titledPairs.getFirst());
      }
      return new Selection(titledPairs.getFirst(), titles, columnCount, List.of());
    }
    if (nonEmptyColumns.size() <= 2) {
      int source = nonEmptyColumns.size() == 2 ? nonEmptyColumns.getFirst() : 0;
      return createSelection(source, Math.max(1, nonEmptyColumns.getLast()));
    }
    checkNotMatrix();
    List<Integer> candidates = nonEmptyColumns.stream().filter(this::mayHoldNodes).toList();
    if (titledPairs.size() > 1 || candidates.size() < 2 || !areFirstTwoTheEndpoints(candidates)) {
      throw createAmbiguityError(nonEmptyColumns.size());
    }
    return createSelection(candidates.get(0), candidates.get(1));
  }

  /** Selects two columns by elimination, and records the ignored ones that must not hold text. */
  private Selection createSelection(int source, int target) {
    List<Integer> nonTextColumns =
        IntStream.range(0, columnCount)
            .filter(i -> i != source && i != target && getType(i) != FieldType.TEXT)
            .filter(i -> !ColumnTitles.isAttribute(getTitle(i)))
            .filter(i -> getTitle(i).isEmpty() || hasValues(i))
            .boxed()
            .toList();
    return new Selection(new Endpoints(source, target), titles, columnCount, nonTextColumns);
  }

  private boolean hasValues(int column) {
    return rows.stream().anyMatch(row -> !row.get(column).isEmpty());
  }

  private boolean mayHoldNodes(int column) {
    boolean isRowIndex = column == 0 && !titles.isEmpty() && ColumnTitles.isRowIndex(getTitle(0));
    return !isRowIndex
        && !ColumnTitles.isAttribute(getTitle(column))
        && getType(column) != FieldType.DATE;
  }

  /** Returns whether the types show that the first two candidates, and no others, are the nodes. */
  private boolean areFirstTwoTheEndpoints(List<Integer> candidates) {
    if (ColumnTitles.isRowKey(getTitle(candidates.getFirst()))) {
      return false;
    }
    List<FieldType> types = candidates.stream().map(this::getType).toList();
    List<FieldType> endpointTypes = types.subList(0, 2);
    List<FieldType> otherTypes =
        types.stream()
            .skip(2)
            .filter(type -> type != FieldType.REAL && type != FieldType.MISSING)
            .toList();
    if (endpointTypes.contains(FieldType.REAL) || otherTypes.isEmpty()) {
      return !endpointTypes.contains(FieldType.REAL);
    }
    // The first two must share a type that no other candidate has. Numbers are also ambiguous if
    // two
    // other candidates share a type.
    FieldType type = endpointTypes.getFirst();
    return type == endpointTypes.getLast()
        && !otherTypes.contains(type)
        && (type == FieldType.TEXT || otherTypes.stream().distinct().count() == otherTypes.size());
  }

  /** A field beyond the titles may be a row number, a further neighbor or the rest of a name. */
  private void checkUntitledColumns(Endpoints endpoints) {
    for (SampleRow row : rows) {
      for (int column = titles.size(); column < row.getFieldCount(); column++) {
        FieldType type = row.getType(column);
        if (!row.get(column).isEmpty()
            && (type == getType(endpoints.target()) || type == FieldType.TEXT)) {
          throw createFieldCountError(lines, row.lineNumber(), row.getFieldCount(), titles.size());
        }
      }
    }
  }

  /** Titles such as "from" and "to" also name a date range, whose end may be text such as "now". */
  private void checkNotDateRange(Endpoints endpoints) {
    int source = endpoints.source();
    int target = endpoints.target();
    if (getType(source) == FieldType.DATE
        || rows.stream()
            .anyMatch(row ->
                row.getType(source) == FieldType.DATE && row.getType(target) == FieldType.DATE)) {
      throw lines.createError(
          rows.getFirst().lineNumber(),
          "The columns %s and %s may hold a date range instead of nodes. Set the option columns."
              .formatted(Quoting.quoteText(getTitle(source)), Quoting.quoteText(getTitle(target))));
    }
  }

  /** Rejects a square table whose diagonal is zero, or whose rows are labeled as its columns. */
  private void checkNotMatrix() {
    boolean hasLabels =
        rows.size() == columnCount - 1
            && IntStream.range(1, columnCount)
                .allMatch(i -> rows.get(i - 1).get(0).equals(getTitle(i)));
    if (hasLabels ? getType(0) == FieldType.TEXT || hasZeroDiagonal(1) : hasZeroDiagonal(0)) {
      throw lines.createError(
          rows.getFirst().lineNumber(),
          "These rows look like an adjacency matrix. If they are, set the option layout. If they"
              + " are edges, set the option columns.");
    }
  }

  private boolean hasZeroDiagonal(int firstColumn) {
    return rows.size() == columnCount - firstColumn
        && IntStream.range(0, rows.size())
            .mapToObj(i -> rows.get(i).get(firstColumn + i))
            .allMatch(value -> FieldType.of(value).isNumber() && FieldType.isZero(value));
  }

  private IllegalArgumentException createAmbiguityError(int nonEmptyColumnCount) {
    SampleRow exampleRow =
        rows.stream()
            .filter(row -> row.getFieldCount() >= nonEmptyColumnCount)
            .findFirst()
            .orElse(rows.getFirst());
    return lines.createError(
        exampleRow.lineNumber(),
        ("Neither titles nor types show which two of the %s columns hold the nodes: %s. Set the"
                + " option columns, or the option layout for an adjacency list, an adjacency"
                + " matrix or an edge index. Put quotes around a name that contains the separator.%s")
            .formatted(
                nonEmptyColumnCount,
                Quoting.quoteText(String.join(" | ", exampleRow.values())),
                titles.isEmpty() ? " If the first row holds titles, set the option header." : ""));
  }

  static IllegalArgumentException createFieldCountError(
      LineReader lines, long lineNumber, int fieldCount, int expectedCount) {
    return lines.createError(
        lineNumber,
        ("This row has %s fields, but %s were expected. Put quotes around a name that contains the"
                + " separator, or set the option columns or layout.")
            .formatted(fieldCount, expectedCount));
  }

  private FieldType getType(int column) {
    return SampleRow.getType(rows, column);
  }

  private String getTitle(int column) {
    return column < titles.size() ? titles.get(column) : "";
  }
}
