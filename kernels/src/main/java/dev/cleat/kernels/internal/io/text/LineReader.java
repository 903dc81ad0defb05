package dev.cleat.kernels.internal.io.text;

import java.io.CharArrayReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * A cursor over the lines of a text file. The current line is a range of one reused buffer, so
 * advancing allocates nothing. Lines end with LF, CRLF or CR. A byte-order mark is skipped.
 */
public final class LineReader {
  /** The exclusive limit on the length of a line, in characters. */
  public static final int MAX_LINE_LENGTH = 1 << 20;

  private static final int LOOKAHEAD_LENGTH = 1 << 15;
  private static final char BYTE_ORDER_MARK = '\uFEFF';
  private static final char REPLACEMENT_CHARACTER = '\uFFFD';

  private final Path file;
  private final Charset charset;
  private final Reader reader;

  // The current line is [lineStart, lineEnd) of the buffer, and the unread text is [position,
  // limit).
  private char[] buffer = new char[LOOKAHEAD_LENGTH];
  private int lineStart;
  private int lineEnd;
  private int position;
  private int limit;

  /** Whether the current line ends with CR, so that an LF at {@code position} is part of a CRLF. */
  private boolean skipLineFeed;

  private long lineNumber;

  /** Creates a reader before the first line of {@code input}. {@code file} is for messages only. */
  public LineReader(Path file, Charset charset, InputStream input) {
    this(file, charset, new InputStreamReader(input, charset));
  }

  private LineReader(Path file, Charset charset, Reader reader) {
    this.file = file;
    this.charset = charset;
    this.reader = reader;
  }

  /** Advances to the next line, blank or not. Returns false at the end of the file. */
  public boolean nextLine() throws IOException {
    if (position == limit && !fillBuffer()) {
      return false;
    }
    if (skipLineFeed && buffer[position] == '\n' && ++position == limit && !fillBuffer()) {
      return false;
    }
    lineNumber++;
    int length = 0;
    do {
      int index = position + length;
      while (index < limit && buffer[index] != '\n' && buffer[index] != '\r') {
        index++;
      }
      length = index - position;
    } while (position + length == limit && fillBuffer());
    lineStart = length > 0 && buffer[position] == BYTE_ORDER_MARK ? position + 1 : position;
    lineEnd = position + length;
    skipLineFeed = lineEnd < limit && buffer[lineEnd] == '\r';
    position = Math.min(lineEnd + 1, limit);
    return true;
  }

  /** Advances to the next line that is not blank. Returns false at the end of the file. */
  public boolean nextNonBlankLine() throws IOException {
    while (nextLine()) {
      if (!isBlankLine()) {
        return true;
      }
    }
    return false;
  }

  /** Advances until the current line has {@code targetLineNumber}, or the file ends. */
  public void skipToLine(long targetLineNumber) throws IOException {
    boolean hasLine = true;
    while (hasLine && lineNumber < targetLineNumber) {
      hasLine = nextLine();
    }
  }

  /** Returns whether the current line is empty, or consists of blanks. */
  public boolean isBlankLine() {
    return skipBlanks(lineStart) == lineEnd;
  }

  /** Moves the cursor back, so that the next advance returns the current line again. */
  public void unreadLine() {
    position = lineStart;
    skipLineFeed = false;
    lineNumber--;
  }

  /**
   * Returns an independent reader of the complete lines that follow, without consuming them. It
   * covers at least one line, and those in the next {@code LOOKAHEAD_LENGTH} characters.
   */
  public LineReader createLookahead() throws IOException {
    boolean hasMoreInput = true;
    while (hasMoreInput
        && (limit - position < LOOKAHEAD_LENGTH || findEndOfLastLine() == position)) {
      hasMoreInput = fillBuffer();
    }
    char[] copy = Arrays.copyOfRange(buffer, position, hasMoreInput ? findEndOfLastLine() : limit);
    LineReader lookahead = new LineReader(file, charset, new CharArrayReader(copy));
    lookahead.lineNumber = lineNumber;
    lookahead.skipLineFeed = skipLineFeed;
    return lookahead;
  }

  /** Returns the 1-based number of the current line, or 0 before the first line. */
  public long getLineNumber() {
    return lineNumber;
  }

  /** Returns the current line without leading and trailing whitespace. */
  public String getLine() {
    return new String(buffer, lineStart, lineEnd - lineStart).strip();
  }

  int getLineLength() {
    return lineEnd - lineStart;
  }

  /** Copies the current line to the start of {@code destination}. */
  void copyLineTo(char[] destination) {
    System.arraycopy(buffer, lineStart, destination, 0, lineEnd - lineStart);
  }

  /** Returns the first non-blank character of the current line, or 0 if the line is blank. */
  public char getFirstCharacter() {
    int index = skipBlanks(lineStart);
    return index < lineEnd ? buffer[index] : 0;
  }

  /** Returns whether the current line starts with {@code prefix}, ignoring leading blanks. */
  public boolean startsWith(String prefix) {
    int start = skipBlanks(lineStart);
    for (int i = 0; i < prefix.length(); i++) {
      if (start + i == lineEnd || buffer[start + i] != prefix.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  /** Splits the current line at runs of blanks into {@code fields}. Quotes are not special. */
  public void splitAtBlanks(FieldList fields) {
    fields.clear();
    fields.setText(buffer);
    for (int index = skipBlanks(lineStart); index < lineEnd; index = skipBlanks(index)) {
      int fieldStart = index;
      while (index < lineEnd && !Blanks.isBlank(buffer[index])) {
        index++;
      }
      fields.add(fieldStart, index, /* isQuoted= */ false);
    }
  }

  /** Throws if the current line contains NUL, or bytes that the charset cannot decode. */
  public void checkEncoding() {
    for (int i = lineStart; i < lineEnd; i++) {
      if (buffer[i] == REPLACEMENT_CHARACTER || buffer[i] == 0) {
        throw createError(
            "This is not %s text. Save the file as UTF-8, or set the option charset."
                .formatted(charset));
      }
    }
  }

  /** Returns an exception whose message starts with the file and the current line number. */
  public IllegalArgumentException createError(String message) {
    return createError(lineNumber, message);
  }

  /** Returns an exception whose message starts with the file and {@code errorLineNumber}. */
  public IllegalArgumentException createError(long errorLineNumber, String message) {
    return new IllegalArgumentException(
        file + ", line " + Math.max(1, errorLineNumber) + ": " + message);
  }

  /** Returns the first index from {@code fromIndex} that is not a blank, or {@code lineEnd}. */
  private int skipBlanks(int fromIndex) {
    int index = fromIndex;
    while (index < lineEnd && Blanks.isBlank(buffer[index])) {
      index++;
    }
    return index;
  }

  /** Returns the index after the last unread line terminator, or {@code position} without one. */
  private int findEndOfLastLine() {
    int index = limit;
    while (index > position && buffer[index - 1] != '\n' && buffer[index - 1] != '\r') {
      index--;
    }
    return index;
  }

  /** Moves the unread text to the start of the buffer and appends input. Returns false at EOF. */
  private boolean fillBuffer() throws IOException {
    limit -= position;
    System.arraycopy(buffer, position, buffer, 0, limit);
    position = 0;
    if (limit == MAX_LINE_LENGTH) {
      throw createError("A line must be shorter than " + MAX_LINE_LENGTH + " characters.");
    }
    if (limit == buffer.length) {
      buffer = Arrays.copyOf(buffer, 2 * limit);
    }
    int readCount = reader.read(buffer, limit, buffer.length - limit);
    limit += Math.max(0, readCount);
    return readCount > 0;
  }
}
