package dev.cleat.kernels.internal.io.csv;

import dev.cleat.kernels.internal.io.text.Blanks;
import dev.cleat.kernels.internal.io.text.CsvTokenizer;
import dev.cleat.kernels.internal.io.text.FieldList;
import dev.cleat.kernels.internal.io.text.LineReader;
import dev.cleat.kernels.internal.io.text.Separators;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** The first rows of a file, split at the separator that suits them best. */
record TableSample(char separator, List<SampleRow> rows) {
  /** Enough bytes for three lines of the maximum length. */
  static final int MAX_BYTE_COUNT = 4 * LineReader.MAX_LINE_LENGTH;

  private static final int MAX_ROW_COUNT = 1000;

  /** In order of precedence, since a comma or a blank is often part of a cell. */
  private static final List<Character> SEPARATORS = List.of('\t', ';', ',', '|', Blanks.SEPARATOR);

  /** A cell such as #N/A or #DIV/0! at the start of a line, which is no comment. */
  private static final Pattern SPREADSHEET_ERROR = Pattern.compile("#(N/A|[A-Z/0]++[!?])");

  /** Reads the sample from {@code prefix}, the first {@link #MAX_BYTE_COUNT} bytes of the file. */
  static TableSample read(Path file, byte[] prefix, CsvOptions options) throws IOException {
    Character statedSeparator =
        Separators.readDeclaration(openLines(file, prefix, options), options.separator);
    if (statedSeparator != null) {
      return split(file, prefix, options, statedSeparator);
    }
    List<TableSample> tables = new ArrayList<>();
    List<TableSample> lists = new ArrayList<>();
    for (char separator : SEPARATORS) {
      TableSample sample = split(file, prefix, options, separator);
      if (Objects.equals(separator, options.decimalMark) && !sample.hasCommaInCell()) {
        continue;
      }
      if (sample.hasSeveralColumns() && sample.hasOnlyNumbers()) {
        return sample;
      }
      (sample.hasSeveralColumns() ? tables : lists).add(sample);
    }
    // Blanks also split the dates and sentences above or in a single column.
    TableSample singleColumn = lists.isEmpty() ? tables.getFirst() : lists.getFirst();
    return tables.stream()
        .filter(sample -> sample.separator != Blanks.SEPARATOR || !singleColumn.hasOnlyNumbers())
        .findFirst()
        .orElse(singleColumn);
  }

  /** Returns whether the current line starts with a comment marker. */
  static boolean isComment(LineReader lines) {
    return lines.getFirstCharacter() == '#'
        && !SPREADSHEET_ERROR.matcher(lines.getLine()).lookingAt();
  }

  /** Returns the rows that have a number, and are no comments. */
  List<SampleRow> getNumericRows() {
    return rows.stream().filter(row -> row.hasNumber() && !row.isComment()).toList();
  }

  private static LineReader openLines(Path file, byte[] prefix, CsvOptions options)
      throws IOException {
    LineReader lines = new LineReader(file, options.charset, new ByteArrayInputStream(prefix));
    lines.skipToLine(Objects.requireNonNullElse(options.skippedLineCount, 0L));
    return lines;
  }

  private static TableSample split(Path file, byte[] prefix, CsvOptions options, char separator)
      throws IOException {
    LineReader lines = openLines(file, prefix, options);
    var _ = Separators.readDeclaration(lines, null);
    FieldList fields = new FieldList();
    CsvTokenizer tokenizer = new CsvTokenizer(lines, separator, fields);
    NumberScanner scanner = new NumberScanner();
    List<SampleRow> rows = new ArrayList<>();
    while (rows.size() < MAX_ROW_COUNT && lines.nextNonBlankLine()) {
      long lineNumber = lines.getLineNumber();
      boolean isComment = isComment(lines);
      String line = lines.getLine();
      try {
        if (isComment) {
          tokenizer.parseText(line.replace("\"", ""));
        } else {
          tokenizer.parseLine();
        }
        rows.add(SampleRow.of(lineNumber, fields.toList(), isComment, scanner));
      } catch (IllegalArgumentException _) {
        // The quotes may suit another separator. In a data row, the reader reports the error.
        rows.add(SampleRow.of(lineNumber, List.of(line), isComment, scanner));
        tokenizer = new CsvTokenizer(lines, separator, fields);
      }
    }
    if (prefix.length == MAX_BYTE_COUNT && rows.size() > 1) {
      rows.removeLast(); // It may be incomplete.
    }
    return new TableSample(separator, rows);
  }

  /** Without numbers, as in a file that has only a header, the last row decides. */
  private boolean hasSeveralColumns() {
    List<SampleRow> numericRows = rows.stream().filter(SampleRow::hasNumber).toList();
    if (numericRows.isEmpty()) {
      return !rows.isEmpty()
          && rows.getLast().size() > 1
          && rows.getLast().cells().stream().noneMatch(cell -> cell.matches(".*\\d[\\s,;|].*"));
    }
    // Digits in a title are too rare to outvote the rows of a table.
    return 2 * numericRows.stream().filter(row -> row.size() > 1).count() > numericRows.size();
  }

  private boolean hasOnlyNumbers() {
    List<SampleRow> dataRows =
        rows.stream()
            .filter(row -> !row.isComment())
            .dropWhile(row -> row.hasText() || !row.hasNumber())
            .toList();
    return !dataRows.isEmpty() && dataRows.stream().noneMatch(SampleRow::hasText);
  }

  private boolean hasCommaInCell() {
    return getNumericRows().stream()
        .flatMap(row -> row.cells().stream())
        .anyMatch(cell -> cell.contains(","));
  }
}
