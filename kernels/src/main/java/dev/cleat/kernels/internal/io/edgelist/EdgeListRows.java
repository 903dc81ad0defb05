package dev.cleat.kernels.internal.io.edgelist;

import dev.cleat.kernels.internal.io.text.Blanks;
import dev.cleat.kernels.internal.io.text.CsvTokenizer;
import dev.cleat.kernels.internal.io.text.FieldList;
import dev.cleat.kernels.internal.io.text.LineReader;
import dev.cleat.kernels.internal.io.text.Quoting;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Iterates over the rows of an edge list. It skips comments and empty rows, and removes what graph
 * libraries print around the fields: the brackets of a tuple, and an attribute dictionary.
 */
public final class EdgeListRows {

  /** A whole row in parentheses (group 1) or square brackets (group 2), with an optional comma. */
  private static final Pattern TUPLE =
      Pattern.compile("\\(((?:[^()]++|\\([^()]*+\\))*+)\\),?|\\[([^\\[\\]()]*+)],?");

  /** A "#" directly before a letter, which may start either a comment or a node name. */
  static final Pattern HASHTAG = Pattern.compile("#\\p{L}[^\"]*");

  private static final int MAX_TUPLE_LENGTH = 1 << 10;

  private final LineReader lines;
  private final char separator;
  private final FieldList fields = new FieldList();
  private final CsvTokenizer tokenizer;
  private final Pattern tupleField;
  private long lineNumber;

  /** A comment with this many fields may be an edge. -1 disables that check. */
  private int ambiguousCommentFieldCount = -1;

  private boolean hasNames;

  EdgeListRows(LineReader lines, char separator) {
    this.lines = lines;
    this.separator = separator;
    this.tokenizer = new CsvTokenizer(lines, separator, fields);
    this.tupleField = compileTupleField(separator);
  }

  /** Returns whether the current line of {@code lines} is a comment. */
  public static boolean isComment(LineReader lines) {
    char first = lines.getFirstCharacter();
    return first == '#' || first == '%' || (first == '/' && lines.startsWith("//"));
  }

  LineReader getLines() {
    return lines;
  }

  char getSeparator() {
    return separator;
  }

  /** Returns the list that holds the fields of whichever row is current. */
  FieldList getFields() {
    return fields;
  }

  /** Matches a tuple that is a whole field, and captures it without the surrounding blanks. */
  private static Pattern compileTupleField(char separator) {
    String tuple = "(\\([^()\"]*+\\))";
    String delimiter = Pattern.quote(String.valueOf(separator));
    return Pattern.compile(
        separator == Blanks.SEPARATOR
            ? "(?<!\\S)" + tuple + "(?!\\S)"
            : "(?<=^|" + delimiter + ")\\s*+" + tuple + "\\s*+(?=$|" + delimiter + ")");
  }

  /** From here on, rejects a comment such as {@code #N/A,1} that has {@code fieldCount} fields. */
  void rejectAmbiguousComments(int fieldCount, boolean hasNames) {
    ambiguousCommentFieldCount = fieldCount;
    this.hasNames = hasNames;
  }

  /** Moves to the next row, and returns whether there is one. */
  boolean nextRow() throws IOException {
    while (lines.nextNonBlankLine()) {
      lineNumber = lines.getLineNumber();
      if (isComment(lines)) {
        checkComment();
      } else {
        splitRow();
        if (fields.size() > 0) {
          return true;
        }
      }
    }
    return false;
  }

  /** Returns the number of the line on which the current row starts. */
  long getLineNumber() {
    return lineNumber;
  }

  IllegalArgumentException createError(String message) {
    return lines.createError(lineNumber, message);
  }

  /**
   * Removes the brackets of a row such as {@code (0, 1)}, and quotes group 1 of each match of
   * {@code tupleField}.
   */
  static String unwrapTuples(String line, Pattern tupleField) {
    if (line.length() > MAX_TUPLE_LENGTH || !(line.startsWith("(") || line.startsWith("["))) {
      return line;
    }
    Matcher tuple = TUPLE.matcher(line);
    String row = tuple.matches() ? tuple.group(line.startsWith("(") ? 1 : 2) : line;
    return line.startsWith("(") && !row.contains("\"")
        ? tupleField.matcher(row).replaceAll("\"$1\"")
        : row;
  }

  private void splitRow() throws IOException {
    char first = lines.getFirstCharacter();
    if ((first == '(' || first == '[') && separator != '\t') {
      tokenizer.parseText(unwrapTuples(lines.getLine(), tupleField));
    } else if (separator != Blanks.SEPARATOR || !splitUnquoted()) {
      tokenizer.parseLine();
    }
    removeAnnotations();
  }

  /** Splits at blanks without the CSV parser, and returns false if a field starts with a quote. */
  private boolean splitUnquoted() {
    lines.splitAtBlanks(fields);
    removeAnnotations();
    for (int i = 0; i < fields.size(); i++) {
      if (fields.charAt(i, 0) == '"' || fields.charAt(i, 0) == '\'') {
        return false;
      }
    }
    return true;
  }

  /** Removes a trailing comment or attribute dictionary that follows two fields. */
  private void removeAnnotations() {
    int count = Math.min(2, fields.size());
    while (count < fields.size() && !startsAnnotation(count)) {
      count++;
    }
    fields.truncate(count);
  }

  private boolean startsAnnotation(int field) {
    return switch (fields.getFirstCharacterIfUnquoted(field)) {
      case '#' -> separator == Blanks.SEPARATOR;
      case '{' ->
          separator != '\t'
              && fields.getLength(field) > 1
              && "}'\"".indexOf(fields.charAt(field, 1)) >= 0;
      default -> false;
    };
  }

  private void checkComment() throws IOException {
    if (ambiguousCommentFieldCount < 0 || !HASHTAG.matcher(lines.getLine()).matches()) {
      return;
    }
    splitRow();
    if (fields.size() == ambiguousCommentFieldCount
        && (hasNames || separator != Blanks.SEPARATOR || FieldType.of(fields.get(1)).isNumber())) {
      throw createHashtagError(lineNumber, fields.get(0));
    }
  }

  IllegalArgumentException createHashtagError(long errorLineNumber, String field) {
    return lines.createError(
        errorLineNumber,
        Quoting.quoteText(field)
            + " may start a comment or an edge. Put a blank after the #, or quotes around the name.");
  }
}
