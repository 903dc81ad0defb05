package dev.cleat.kernels.internal.io.text;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Iterator;

/**
 * Splits the current line into a {@link FieldList} with FastCSV. The parser is fed one line at a
 * time, so it never sees a comment, and reads further lines only inside a quoted field.
 */
public final class CsvTokenizer {
  private final LineReader lines;
  private final char separator;
  private final FieldList fields;
  private final LineFeeder feeder = new LineFeeder();
  private final FieldCollector collector = new FieldCollector();
  private final Iterator<FieldList> records;

  /** Creates a tokenizer that stores each row of {@code lines} in {@code fields}. */
  public CsvTokenizer(LineReader lines, char separator, FieldList fields) {
    this.lines = lines;
    this.separator = separator;
    this.fields = fields;
    this.records = createParserBuilder('"').build(collector, feeder).iterator();
  }

  /** Parses the current line. */
  public void parseLine() throws IOException {
    feeder.loadLine();
    parseRecord();
  }

  /** Parses {@code text} instead of the current line. */
  public void parseText(String text) throws IOException {
    text.getChars(0, text.length(), feeder.prepareBuffer(text.length()), 0);
    feeder.terminateLine();
    parseRecord();
  }

  private void parseRecord() throws IOException {
    long firstLineNumber = lines.getLineNumber();
    try {
      var _ = records.next();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    } catch (CsvParseException e) {
      throw lines.createError(
          firstLineNumber,
          "The quotes in this row do not enclose a whole field. Close each quoted field before"
              + " the separator, and double a quote inside it.");
    }
    if (collector.hasOpenSingleQuote && lines.getLineNumber() == firstLineNumber) {
      parseSingleQuoted(new String(feeder.line, 0, feeder.length));
    }
  }

  /**
   * Parses a line again with ' as the quote character, since a quoted field may span separators.
   */
  private void parseSingleQuoted(String line) {
    try {
      createParserBuilder('\'').ofSingleCsvRecord(collector, line);
    } catch (CsvParseException _) {
      // A name such as 's-Hertogenbosch starts with a quote that is never closed.
      createParserBuilder('"').ofSingleCsvRecord(collector, line);
    }
  }

  private CsvReader.CsvReaderBuilder createParserBuilder(char quote) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .quoteCharacter(quote)
        .skipEmptyLines(false)
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .allowUnclosedQuote(false)
        .trimWhitespacesAroundQuotes(true)
        .maxBufferSize(LineReader.MAX_LINE_LENGTH);
  }

  /** Supplies the loaded line, and the following ones if the parser asks for more. */
  private final class LineFeeder extends Reader {
    private char[] line = new char[256];
    private int length;
    private int position;

    /** Returns the line buffer, with capacity for {@code lineLength} characters and a newline. */
    char[] prepareBuffer(int lineLength) {
      if (lineLength >= line.length) {
        line = new char[2 * lineLength];
      }
      length = lineLength;
      return line;
    }

    void loadLine() {
      lines.copyLineTo(prepareBuffer(lines.getLineLength()));
      terminateLine();
    }

    /** Appends a newline. If blanks separate fields, also converts each blank to a space. */
    void terminateLine() {
      for (int i = 0; separator == Blanks.SEPARATOR && i < length; i++) {
        line[i] = Blanks.isBlank(line[i]) ? Blanks.SEPARATOR : line[i];
      }
      line[length++] = '\n';
      position = 0;
    }

    @Override
    public int read(char[] destination, int offset, int capacity) throws IOException {
      if (position == length) {
        if (!lines.nextLine()) {
          return -1;
        }
        loadLine();
      }
      int count = Math.min(capacity, length - position);
      System.arraycopy(line, position, destination, offset, count);
      position += count;
      return count;
    }

    @Override
    public void close() {}
  }

  /** Copies the parser's fields into one array, without blanks around unquoted ones. */
  private final class FieldCollector extends CsvCallbackHandler<FieldList> {
    private char[] text = new char[256];
    private int textLength;
    private boolean hasOpenSingleQuote;

    @Override
    protected void beginRecord(long lineNumber) {
      fields.clear();
      textLength = 0;
      hasOpenSingleQuote = false;
    }

    @Override
    protected void addField(char[] buffer, int offset, int length, boolean isQuoted) {
      int start = offset;
      int end = offset + length;
      while (!isQuoted && start < end && Blanks.isBlank(buffer[start])) {
        start++;
      }
      while (!isQuoted && start < end && Blanks.isBlank(buffer[end - 1])) {
        end--;
      }
      if (start == end && !isQuoted && separator == Blanks.SEPARATOR) {
        return;
      }
      boolean startsWithQuote = !isQuoted && start < end && buffer[start] == '\'';
      boolean isSingleQuoted = startsWithQuote && end - start > 1 && buffer[end - 1] == '\'';
      hasOpenSingleQuote |= startsWithQuote && !isSingleQuoted;
      appendField(
          buffer,
          isSingleQuoted ? start + 1 : start,
          isSingleQuoted ? end - 1 : end,
          isQuoted || isSingleQuoted);
    }

    private void appendField(char[] buffer, int start, int end, boolean isQuoted) {
      int newLength = textLength + end - start;
      if (newLength > text.length) {
        text = Arrays.copyOf(text, 2 * newLength);
      }
      System.arraycopy(buffer, start, text, textLength, end - start);
      fields.add(textLength, newLength, isQuoted);
      textLength = newLength;
    }

    @Override
    protected FieldList buildRecord() {
      fields.setText(text);
      return fields;
    }

    @Override
    protected RecordType getRecordType() {
      return RecordType.DATA;
    }

    @Override
    protected int getFieldCount() {
      return fields.size();
    }

    @Override
    protected void setComment(char[] buffer, int offset, int length) {}

    @Override
    protected void setEmpty() {}
  }
}
