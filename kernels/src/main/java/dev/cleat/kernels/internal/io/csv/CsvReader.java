package dev.cleat.kernels.internal.io.csv;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.Fp64;
import dev.cleat.kernels.internal.io.csv.SampleRow.CellType;
import dev.cleat.kernels.internal.io.input.InputFiles;
import dev.cleat.kernels.internal.io.input.UnsupportedFormats;
import dev.cleat.kernels.internal.io.text.CsvTokenizer;
import dev.cleat.kernels.internal.io.text.FieldList;
import dev.cleat.kernels.internal.io.text.LineReader;
import dev.cleat.kernels.internal.io.text.Quoting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Reads a table of numbers in one pass, after it has inferred the layout from a sample. */
public final class CsvReader {
  /**
   * The selected columns of a file.
   *
   * @param titles their titles, or an empty list without a header
   * @param elements their values, in row-major order
   */
  public record Content(List<String> titles, long rowCount, int columnCount, Buffer<?> elements) {}

  private final LineReader lines;
  private final FieldList fields = new FieldList();
  private final NumberScanner scanner = new NumberScanner();
  private final CsvTokenizer tokenizer;
  private final TableLayout layout;
  private final int[] columns;
  private final DecimalMarkDetector decimalMark;
  private final ElementCollector elements;

  /** In a single column, a blank line is an empty cell, unless one follows every row. */
  private final boolean countsBlankLines;

  private long rowCount;

  /** The rows without any value since the last row with one. At the end, they are dropped. */
  private long emptyRowCount;

  private long firstEmptyLineNumber;

  private CsvReader(LineReader lines, TableSample sample, CsvOptions options, Type<?> type) {
    this.lines = lines;
    this.tokenizer = new CsvTokenizer(lines, sample.separator(), fields);
    this.layout = LayoutDetector.detectLayout(sample, options, lines);
    this.columns = ColumnSelector.selectColumns(layout, options.columns, lines);
    this.decimalMark = new DecimalMarkDetector(scanner, lines, options.decimalMark);
    this.elements = new ElementCollector(type);
    this.countsBlankLines = layout.columnCount() == 1 && hasAdjacentRows(layout);
    for (SampleRow row : layout.dataRows()) {
      for (int column : columns) {
        decimalMark.inspectCell(row.getCell(column));
      }
    }
  }

  /**
   * Reads {@code file} into a new buffer.
   *
   * @throws IllegalArgumentException if the file is malformed or ambiguous
   */
  public static Content read(Context context, Path file, CsvOptions options) {
    try (Scope scope = context.scope()) {
      Content content =
          InputFiles.read(
              file,
              (input, prefix) -> {
                UnsupportedFormats.checkSignature(file, prefix, "Export the table as CSV.");
                return readContent(context, file, input, options);
              });
      scope.keep(content.elements);
      return content;
    }
  }

  private static Content readContent(
      Context context, Path file, InputStream input, CsvOptions options) throws IOException {
    byte[] prefix = input.readNBytes(TableSample.MAX_BYTE_COUNT);
    InputStream wholeInput = new SequenceInputStream(new ByteArrayInputStream(prefix), input);
    LineReader lines = new LineReader(file, options.charset, wholeInput);
    lines.skipToLine(Objects.requireNonNullElse(options.skippedLineCount, 0L));
    // A wrong charset would otherwise be reported as a malformed table.
    LineReader lookahead = lines.createLookahead();
    if (lookahead.nextNonBlankLine()) {
      lookahead.checkEncoding();
    }
    Type<?> defaultType = Fp64.isSupported(context.device()) ? Type.DOUBLE : Type.FLOAT;
    Type<?> type = Objects.requireNonNullElse(options.type, defaultType);
    return new CsvReader(lines, TableSample.read(file, prefix, options), options, type)
        .readTable(context);
  }

  private Content readTable(Context context) throws IOException {
    lines.skipToLine(layout.headerLineNumber());
    if (!layout.titles().isEmpty()) {
      lines.checkEncoding();
    }
    lines.skipToLine(layout.firstDataLineNumber() - 1);
    while (lines.nextLine()) {
      readLine();
    }
    List<String> titles =
        layout.titles().isEmpty()
            ? List.of()
            : Arrays.stream(columns).mapToObj(layout.titles()::get).toList();
    return new Content(titles, rowCount, columns.length, elements.upload(context));
  }

  private void readLine() throws IOException {
    long lineNumber = lines.getLineNumber();
    boolean isComment = TableSample.isComment(lines);
    if (isComment && !layout.hasTextKeys()) {
      return;
    }
    boolean isBlank = lines.isBlankLine();
    tokenizer.parseLine();
    int cellCount = Math.max(1, fields.size());
    boolean isQuoted = fields.isQuoted(0);
    fields.truncate(cellCount);
    if (cellCount < layout.columnCount() && (isComment || fields.size() == 0)) {
      return;
    }
    if (fields.size() == 0 && !isQuoted) {
      if (!isBlank || countsBlankLines) {
        firstEmptyLineNumber = emptyRowCount++ == 0 ? lineNumber : firstEmptyLineNumber;
      }
      return;
    }
    if (cellCount < layout.columnCount() || fields.size() > layout.columnCount()) {
      lines.checkEncoding();
      throw lines.createError(
          lineNumber,
          "Expected %s cells, as in most rows, but found %s in %s."
              .formatted(layout.columnCount(), cellCount, Quoting.quoteText(lines.getLine())));
    }
    for (; emptyRowCount > 0; emptyRowCount--, rowCount++) {
      for (int column : columns) {
        addCell("", column, firstEmptyLineNumber);
      }
    }
    for (int column : columns) {
      addCell(fields.getView(column), column, lineNumber);
    }
    rowCount++;
  }

  private void addCell(CharSequence cell, int column, long lineNumber) {
    boolean fitsType;
    if (decimalMark.scanCell(cell, lineNumber)) {
      fitsType = elements.addNumber(scanner);
    } else {
      Double value = NumberScanner.parseNonFinite(cell);
      if (value == null) {
        lines.checkEncoding();
        boolean isTextColumn =
            layout.dataRows().stream().noneMatch(row -> row.getType(column) == CellType.NUMBER);
        String advice = isTextColumn ? " Select the numeric columns with the option columns." : "";
        throw createCellError(cell, column, lineNumber, "is not a number." + advice);
      }
      fitsType = elements.addNonFinite(value);
    }
    if (!fitsType) {
      throw createCellError(
          cell, column, lineNumber, "cannot be stored as " + elements.getType() + ".");
    }
  }

  private IllegalArgumentException createCellError(
      CharSequence cell, int column, long lineNumber, String problem) {
    String columnName =
        layout.titles().isEmpty()
            ? "the column with index " + column
            : "the column " + Quoting.quoteText(layout.titles().get(column));
    return lines.createError(
        lineNumber,
        "%s in %s %s".formatted(Quoting.quoteText(cell.toString()), columnName, problem));
  }

  private static boolean hasAdjacentRows(TableLayout layout) {
    long previousLineNumber = layout.titles().isEmpty() ? -1 : layout.headerLineNumber();
    for (SampleRow row : layout.dataRows()) {
      if (row.lineNumber() == previousLineNumber + 1) {
        return true;
      }
      previousLineNumber = row.lineNumber();
    }
    return false;
  }
}
