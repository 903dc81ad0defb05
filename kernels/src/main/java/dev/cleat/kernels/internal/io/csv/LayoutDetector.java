package dev.cleat.kernels.internal.io.csv;

import dev.cleat.kernels.internal.io.csv.SampleRow.CellType;
import dev.cleat.kernels.internal.io.text.Blanks;
import dev.cleat.kernels.internal.io.text.LineReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the header and the first data row in a sample. A row with a number is skipped only if it is
 * above the header, so a malformed data row is reported, and never taken for a title.
 */
final class LayoutDetector {
  private static final Pattern INTEGER = Pattern.compile("[-+]?\\d{1,18}");
  private static final Pattern DIGITS_WITHOUT_LETTERS =
      Pattern.compile("[^\\p{L}\\d]*+\\d\\P{L}*+");
  private static final int MIN_YEAR = 1800;
  private static final int MAX_YEAR = 2200;

  private final TableSample sample;
  private final CsvOptions options;
  private final LineReader lines;
  private final boolean hasTextKeys;

  /** The sample without comments. */
  private final List<SampleRow> rows;

  /** The number of cells in most rows of data. */
  private final int rowSize;

  /** The most cells that a row of data has before its trailing empty ones. */
  private final int usedRowSize;

  /** The columns that hold numbers in most rows of data. */
  private final List<Integer> numericColumns;

  private LayoutDetector(TableSample sample, CsvOptions options, LineReader lines) {
    this.sample = sample;
    this.options = options;
    this.lines = lines;
    List<SampleRow> numericRows = sample.getNumericRows();
    List<SampleRow> votingRows = numericRows.isEmpty() ? sample.rows() : numericRows;
    rowSize = findCommonSize(votingRows);
    List<SampleRow> fullRows =
        votingRows.stream().filter(row -> row.size() == rowSize && row.hasNumber()).toList();
    usedRowSize = fullRows.stream().mapToInt(SampleRow::getUsedSize).max().orElse(rowSize);
    hasTextKeys = rowSize > 1 && 2 * countCells(fullRows, 0, CellType.TEXT) > fullRows.size();
    rows = sample.rows().stream().filter(row -> !isComment(row)).toList();
    numericColumns =
        IntStream.range(0, rowSize)
            .filter(column ->
                countCells(fullRows, column, CellType.NUMBER)
                    >= Math.max(1, countCells(fullRows, column, CellType.TEXT)))
            .boxed()
            .toList();
  }

  /**
   * Returns the layout of a file. {@code lines} creates the errors.
   *
   * @throws IllegalArgumentException if the file is empty, or its header is ambiguous
   */
  static TableLayout detectLayout(TableSample sample, CsvOptions options, LineReader lines) {
    if (sample.rows().isEmpty()) {
      throw lines.createError("The file has no rows.");
    }
    return new LayoutDetector(sample, options, lines).createLayout();
  }

  private TableLayout createLayout() {
    List<SampleRow> preamble = rows.stream().takeWhile(row -> !isData(row)).toList();
    SampleRow header = Boolean.FALSE.equals(options.hasHeader) ? null : findHeader(preamble);
    long headerLineNumber = header == null ? 0 : header.lineNumber();
    List<SampleRow> dataRows =
        rows.stream()
            .filter(row -> row.lineNumber() > headerLineNumber)
            .dropWhile(row -> header == null ? isTitle(row) : isUnitRow(row, headerLineNumber))
            .toList();
    int columnCount = header == null ? 1 : header.getUsedSize();
    for (SampleRow row : dataRows) {
      columnCount = Math.max(columnCount, row.size() == rowSize ? row.getUsedSize() : 0);
    }
    return new TableLayout(
        columnCount,
        header == null
            ? List.of()
            : IntStream.range(0, columnCount).mapToObj(header::getCell).toList(),
        headerLineNumber,
        dataRows,
        dataRows.isEmpty()
            ? sample.rows().getLast().lineNumber() + 1
            : dataRows.getFirst().lineNumber(),
        hasTextKeys);
  }

  private @Nullable SampleRow findHeader(List<SampleRow> preamble) {
    List<SampleRow> candidates = preamble.stream().filter(this::isHeader).toList();
    if (!candidates.isEmpty()) {
      return selectHeader(candidates);
    }
    SampleRow first = rows.stream().filter(row -> !isTitle(row)).findFirst().orElse(null);
    if (first == null) {
      return rows.isEmpty() ? null : rows.getLast();
    }
    int firstIndex = rows.indexOf(first);
    SampleRow header = firstIndex == 0 ? null : completeHeader(rows.get(firstIndex - 1), first);
    if (header == null) {
      header = findCommentedHeader(first);
    }
    return header != null ? header : isNumericHeader(first, firstIndex) ? first : null;
  }

  /** Selects among the rows of text that have a title for each column. */
  private SampleRow selectHeader(List<SampleRow> candidates) {
    if (options.skippedLineCount != null || numericColumns.isEmpty()) {
      return candidates.getFirst();
    }
    SampleRow last = candidates.getLast();
    SampleRow previous = candidates.get(Math.max(0, candidates.size() - 2));
    if (rowSize > 1 && previous.lineNumber() == last.lineNumber() - 1) {
      throw lines.createError(
          previous.lineNumber(),
          "This row or the next may be the header. Set the option skipLines to the number of lines"
              + " above the header.");
    }
    return last;
  }

  /**
   * Interprets a row of text that is directly above the data, but lacks some titles. It returns
   * null if the row is the title of the whole table.
   */
  private @Nullable SampleRow completeHeader(SampleRow row, SampleRow firstDataRow) {
    long titleCount = row.cells().stream().filter(cell -> !cell.isEmpty()).count();
    if (row.size() == rowSize) {
      boolean isHeader = titleCount > 1 || row.getCell(0).isEmpty() || requiresHeader();
      return titleCount > 0 && isHeader ? row : null;
    }
    boolean isAdjacent = row.lineNumber() == firstDataRow.lineNumber() - 1;
    if (!isAdjacent || titleCount == 0) {
      return null;
    }
    if (row.size() == rowSize - 1 && titleCount > 1 && hasRowNames()) {
      // R's write.table has no cell above the row names.
      List<String> titles = new ArrayList<>(row.cells());
      titles.addFirst("");
      return SampleRow.of(row.lineNumber(), titles, false, new NumberScanner());
    }
    if (titleCount > 1 ? sample.separator() != Blanks.SEPARATOR : mayHaveDecimalCommas()) {
      throw lines.createError(
          row.lineNumber(),
          ("This row has %s cells, but the rows below it have %s. If it is a title, set the option"
                  + " skipLines. If their commas are decimal marks, set the option decimal.")
              .formatted(row.size(), rowSize));
    }
    return null;
  }

  /** Finds a header such as {@code # x,y}, as numpy.savetxt writes it. */
  private @Nullable SampleRow findCommentedHeader(SampleRow firstDataRow) {
    for (SampleRow row : sample.rows()) {
      if (row.isComment() && row.lineNumber() == firstDataRow.lineNumber() - 1) {
        List<String> titles = new ArrayList<>(row.cells());
        String firstTitle = titles.removeFirst().substring(1).strip();
        if (titles.size() < rowSize) {
          titles.addFirst(firstTitle.isEmpty() ? "#" : firstTitle);
        }
        SampleRow header = SampleRow.of(row.lineNumber(), titles, false, new NumberScanner());
        return header.size() == rowSize && isHeader(header) ? header : null;
      }
    }
    return null;
  }

  /** Decides whether the first row with a number is a header, such as {@code name,2025,2026}. */
  private boolean isNumericHeader(SampleRow row, int rowIndex) {
    if (requiresHeader()) {
      return true;
    }
    List<SampleRow> laterRows = rows.subList(rowIndex + 1, rows.size());
    List<String> numbers =
        IntStream.range(0, row.size())
            .filter(column -> row.getType(column) == CellType.NUMBER)
            .mapToObj(row::getCell)
            .toList();
    boolean isSequence = numbers.size() > 1 && isConsecutive(numbers) && !laterRows.isEmpty();
    long start = isSequence ? Long.parseLong(numbers.getFirst()) : -1;
    if (start == 0
        && row.getCell(0).isEmpty()
        && numbers.size() == rowSize - 1
        && hasRowNumbers(laterRows)) {
      return true; // The default labels of pandas.
    }
    boolean mayBeLabels =
        (start >= MIN_YEAR && start <= MAX_YEAR && !isConsecutive(laterRows.getFirst().cells()))
            || (start == 0
                && laterRows.size() > 1
                && laterRows.stream().noneMatch(this::hasInteger));
    if (mayBeLabels || (row.hasNumber() && !isData(row) && row.size() == rowSize)) {
      throw lines.createError(
          row.lineNumber(),
          "This row may be the header, or %sa row of data. Set the option header or skipLines."
              .formatted(mayBeLabels ? "" : "a malformed title or "));
    }
    return false;
  }

  private boolean requiresHeader() {
    return options.hasHeader != null
        || (options.columns != null && options.columns.stream().anyMatch(String.class::isInstance));
  }

  private boolean isComment(SampleRow row) {
    return row.isComment() && !(hasTextKeys && row.size() == rowSize);
  }

  private boolean isData(SampleRow row) {
    return row.size() == rowSize
        && !hasTextInNumericColumn(row)
        && numericColumns.stream().anyMatch(column -> row.getType(column) == CellType.NUMBER);
  }

  /** Returns whether a row has no number, and a title for each numeric column except an index. */
  private boolean isHeader(SampleRow row) {
    return (numericColumns.isEmpty() ? row.hasText() : hasTextInNumericColumn(row))
        && !row.hasNumber()
        && row.getUsedSize() <= rowSize
        && numericColumns.stream().allMatch(column -> column == 0 || !row.getCell(column).isEmpty())
        && (row.size() == rowSize || row.getUsedSize() == usedRowSize);
  }

  /** Returns whether a row above all data, in a file without a header, can be skipped. */
  private boolean isTitle(SampleRow row) {
    boolean isMissingValues =
        row.size() == rowSize
            && row.getUsedSize() > 0
            && !hasTextInNumericColumn(row)
            && (hasTextKeys ? row.getUsedSize() > 1 : !row.hasText());
    boolean isMalformedNumbers =
        DIGITS_WITHOUT_LETTERS.matcher(String.join("", row.cells())).matches();
    return !row.hasNumber() && !isMissingValues && !isMalformedNumbers && !isHeader(row);
  }

  /** A second header row is accepted only if the option skipLines has identified the first. */
  private boolean isUnitRow(SampleRow row, long headerLineNumber) {
    return options.skippedLineCount != null
        && row.lineNumber() == headerLineNumber + 1
        && isHeader(row)
        && !isData(row);
  }

  private boolean hasTextInNumericColumn(SampleRow row) {
    return numericColumns.stream().anyMatch(column -> row.getType(column) == CellType.TEXT);
  }

  private boolean hasRowNames() {
    return hasTextKeys || hasRowNumbers(sample.getNumericRows());
  }

  private static boolean hasRowNumbers(List<SampleRow> dataRows) {
    List<String> firstCells = dataRows.stream().map(row -> row.getCell(0)).toList();
    return isConsecutive(firstCells) && List.of("0", "1").contains(firstCells.getFirst());
  }

  /** Returns whether the rows could be one column of numbers such as {@code 1,5}. */
  private boolean mayHaveDecimalCommas() {
    return sample.separator() == ','
        && rowSize == 2
        && options.separator == null
        && options.decimalMark == null
        && sample.getNumericRows().stream()
            .allMatch(row -> String.join(",", row.cells()).matches("[-+]?\\d++(,\\d++)?"));
  }

  private boolean hasInteger(SampleRow row) {
    return row.cells().stream().anyMatch(INTEGER.asMatchPredicate());
  }

  private static boolean isConsecutive(List<String> cells) {
    return cells.stream().allMatch(INTEGER.asMatchPredicate())
        && IntStream.range(1, cells.size())
            .allMatch(i -> Long.parseLong(cells.get(i)) == Long.parseLong(cells.get(i - 1)) + 1);
  }

  private static int countCells(List<SampleRow> rows, int column, CellType type) {
    return Collections.frequency(rows.stream().map(row -> row.getType(column)).toList(), type);
  }

  /** Returns the most frequent size, and the largest of several. */
  private static int findCommonSize(List<SampleRow> rows) {
    Map<Integer, Long> counts =
        rows.stream().collect(Collectors.groupingBy(SampleRow::size, Collectors.counting()));
    return Collections.max(
        counts.keySet(),
        Comparator.<Integer, Long>comparing(size -> counts.getOrDefault(size, 0L))
            .thenComparing(Comparator.naturalOrder()));
  }
}
