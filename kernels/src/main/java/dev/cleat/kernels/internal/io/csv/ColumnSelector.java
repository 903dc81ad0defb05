package dev.cleat.kernels.internal.io.csv;

import dev.cleat.kernels.internal.io.csv.SampleRow.CellType;
import dev.cleat.kernels.internal.io.text.LineReader;
import dev.cleat.kernels.internal.io.text.Quoting;
import java.text.Normalizer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Resolves the option columns to column indices. */
final class ColumnSelector {
  private static final int MAX_LISTED_TITLE_COUNT = 20;

  private ColumnSelector() {}

  /** Without the option, it selects all columns except leading ones that are untitled labels. */
  static int[] selectColumns(TableLayout layout, @Nullable List<Object> columns, LineReader lines) {
    if (columns == null) {
      return IntStream.range(0, layout.columnCount())
          .dropWhile(column -> isUntitledLabel(layout, column))
          .toArray();
    }
    Map<String, List<Integer>> indicesByTitle =
        IntStream.range(0, layout.titles().size())
            .boxed()
            .collect(Collectors.groupingBy(column -> normalizeTitle(layout.titles().get(column))));
    return columns.stream()
        .mapToInt(column ->
            column instanceof Integer index
                ? checkIndex(layout, index, lines)
                : findTitle(layout, indicesByTitle, column.toString(), lines))
        .toArray();
  }

  /** Recognizes the row numbers or names of pandas and R, and a spreadsheet's empty margin. */
  private static boolean isUntitledLabel(TableLayout layout, int column) {
    return column + 1 < layout.titles().size()
        && layout.titles().get(column).isEmpty()
        && layout.dataRows().stream()
            .allMatch(row ->
                row.getType(column) != CellType.NUMBER
                    || (column == 0 && row.getCell(0).matches("\\d++")));
  }

  private static int checkIndex(TableLayout layout, int index, LineReader lines) {
    if (index >= layout.columnCount()) {
      throw lines.createError(
          layout.firstDataLineNumber(),
          "The option columns has the index %s, but the rows have only %s columns."
              .formatted(index, layout.columnCount()));
    }
    return index;
  }

  private static int findTitle(
      TableLayout layout,
      Map<String, List<Integer>> indicesByTitle,
      String title,
      LineReader lines) {
    List<Integer> indices = indicesByTitle.getOrDefault(normalizeTitle(title), List.of());
    if (indices.size() == 1) {
      return indices.getFirst();
    }
    String titles =
        layout.titles().stream()
            .limit(MAX_LISTED_TITLE_COUNT)
            .map(Quoting::quoteText)
            .collect(Collectors.joining(", "));
    throw lines.createError(
        layout.headerLineNumber(),
        indices.isEmpty()
            ? "No column has the title %s. %s"
                .formatted(
                    Quoting.quoteText(title),
                    titles.isEmpty()
                        ? "The file has no header."
                        : "The titles start with " + titles + ".")
            : "The columns %s all have the title %s. Select one by its index."
                .formatted(indices, Quoting.quoteText(title)));
  }

  private static String normalizeTitle(String title) {
    return Normalizer.normalize(title.strip(), Normalizer.Form.NFC);
  }
}
