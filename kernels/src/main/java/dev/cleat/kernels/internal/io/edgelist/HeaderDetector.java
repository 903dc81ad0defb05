package dev.cleat.kernels.internal.io.edgelist;

import dev.cleat.kernels.internal.io.text.LineReader;
import dev.cleat.kernels.internal.io.text.Quoting;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the header of an edge list, which holds the column titles. It may follow a preamble: rows
 * that are neither header nor edges, such as a report's name or date.
 */
final class HeaderDetector {
  private static final int MAX_PREAMBLE_ROW_COUNT = 20;

  /**
   * The result of the detection.
   *
   * @param rowCount the number of rows above the first edge
   * @param titles the column titles, or an empty list
   * @param isCertain false if a header may have been mistaken for an edge or vice versa, so that
   *     the caller must verify the decision against the rest of the file
   */
  record Header(int rowCount, List<String> titles, boolean isCertain) {}

  private final LineReader lines;
  private final List<SampleRow> sample;

  HeaderDetector(LineReader lines, List<SampleRow> sample) {
    this.lines = lines;
    this.sample = sample;
  }

  /** Detects the header. {@code headerOption} is null unless the user said whether there is one. */
  Header detectHeader(@Nullable Boolean headerOption) {
    if (Boolean.FALSE.equals(headerOption)) {
      return new Header(0, List.of(), true);
    }
    // The strongest evidence is a row with known titles, such as "source" and "target".
    int index = findRow(i -> hasEndpointTitles(i) && followsOnlyPreamble(i));
    if (index >= 0) {
      return createHeader(index, true);
    }
    index = findRow(this::hasEndpointTitles);
    if (index > 0 && headerOption == null && !sample.getFirst().getType(0).isNumber()) {
      long lineNumber = sample.get(index).lineNumber();
      throw lines.createError(
          lineNumber,
          ("This row repeats the header, or is the header below a title, or is an edge. Remove it,"
                  + " set the option skipLines to %s, or set the option header.")
              .formatted(lineNumber - 1));
    }
    // Without known titles, look for text above numbers, or for an attribute title such as
    // "weight".
    index =
        findRow(i ->
            (looksLikeHeader(i) || hasAttributeTitle(i))
                && followsOnlyPreamble(i)
                && isSeparatedFromPreamble(i));
    if (index >= 0 && looksLikeHeader(index)) {
      return createHeader(index, headerOption != null);
    }
    if (index >= 0 && headerOption == null) {
      throw createAttributeTitleError(index);
    }
    if (index >= 0 && !followsRowWithSameFieldCount(index)) {
      return createHeader(index, true);
    }
    // The user says that there is a header, so take the first row with more than one field.
    if (headerOption != null) {
      return createHeader(Math.max(0, findRow(i -> sample.get(i).countNonEmpty() > 1)), true);
    }
    return new Header(0, List.of(), false);
  }

  private Header createHeader(int index, boolean isCertain) {
    return new Header(index + 1, sample.get(index).values(), isCertain);
  }

  private IllegalArgumentException createAttributeTitleError(int index) {
    long lineNumber = sample.get(index).lineNumber();
    return lines.createError(
        lineNumber,
        "%s may be a header or an edge. Set the option header.%s"
            .formatted(
                Quoting.quoteText(String.join(" | ", sample.get(index).values())),
                followsRowWithSameFieldCount(index)
                    ? " If it is the header, also set the option skipLines to %s."
                        .formatted(lineNumber - 1)
                    : ""));
  }

  private boolean followsRowWithSameFieldCount(int index) {
    long fieldCount = sample.get(index).countNonEmpty();
    return sample.subList(0, index).stream().anyMatch(row -> row.countNonEmpty() == fieldCount);
  }

  /** Returns the index of the first possible header row that satisfies {@code condition}, or -1. */
  private int findRow(IntPredicate condition) {
    return IntStream.range(0, Math.min(sample.size(), MAX_PREAMBLE_ROW_COUNT + 1))
        .filter(condition)
        .findFirst()
        .orElse(-1);
  }

  private List<SampleRow> getRowsBelow(int index) {
    return sample.subList(index + 1, sample.size());
  }

  /**
   * Returns whether a row names a source and a target column, and the rows below have those
   * columns. The second condition excludes a sentence such as "flights from here to there".
   */
  private boolean hasEndpointTitles(int index) {
    int columnCount =
        index + 1 < sample.size()
            ? SampleRow.getMaxFieldCount(getRowsBelow(index))
            : Integer.MAX_VALUE;
    return ColumnTitles.findEndpoints(sample.get(index).values()).stream()
        .anyMatch(pair -> Math.max(pair.source(), pair.target()) < columnCount);
  }

  /** Returns whether the types of a row and of the rows below suggest a header with any titles. */
  private boolean looksLikeHeader(int index) {
    SampleRow row = sample.get(index);
    List<SampleRow> rowsBelow = getRowsBelow(index);
    if (rowsBelow.isEmpty()) {
      return false;
    }
    boolean hasRowIndex =
        row.countNonEmpty() >= 2
            && ColumnTitles.isRowIndex(row.get(0))
            && rowsBelow.stream().noneMatch(other -> other.get(0).isEmpty());
    if (hasRowIndex || row.types().stream().anyMatch(FieldType::isNumber)) {
      return hasRowIndex;
    }
    if (row.countNonEmpty() == 1) {
      // A one-field heading directly above rows of numbers.
      return rowsBelow.getFirst().types().stream().filter(FieldType::isNumber).count() >= 2
          && !rowsBelow.getFirst().types().contains(FieldType.TEXT);
    }
    return IntStream.range(0, row.getFieldCount())
        .filter(column -> row.getType(column) == FieldType.TEXT)
        .filter(column -> isAboveNumbersOrDates(rowsBelow, column))
        .anyMatch(column -> row.countNonEmpty() > 2 || areAllAboveNumbersOrDates(row, rowsBelow));
  }

  /**
   * Returns whether every non-empty field of {@code row} is above numbers or dates. One such field
   * does not imply a header, as {@code a b} above {@code b 7} shows.
   */
  private static boolean areAllAboveNumbersOrDates(SampleRow row, List<SampleRow> rowsBelow) {
    return IntStream.range(0, row.getFieldCount())
        .allMatch(column -> row.get(column).isEmpty() || isAboveNumbersOrDates(rowsBelow, column));
  }

  private static boolean isAboveNumbersOrDates(List<SampleRow> rowsBelow, int column) {
    FieldType type =
        rowsBelow.stream()
            .map(row -> row.getType(column))
            .filter(rowType -> rowType != FieldType.MISSING)
            .findFirst()
            .orElse(FieldType.MISSING);
    return type.isNumber() || (type == FieldType.DATE && rowsBelow.getFirst().countNonEmpty() > 2);
  }

  /** A word such as "comment" may be a title or an edge's value, so it does not imply a header. */
  private boolean hasAttributeTitle(int index) {
    SampleRow row = sample.get(index);
    return index + 1 < sample.size()
        && row.countNonEmpty() > 2
        && row.types().stream().noneMatch(FieldType::isNumber)
        && row.values().stream()
            .skip(2)
            .anyMatch(value -> value.length() > 1 && ColumnTitles.isAttribute(value));
  }

  /** Without known titles, a header below other rows needs numbers below or a blank line above. */
  private boolean isSeparatedFromPreamble(int index) {
    return index == 0
        || areAllAboveNumbersOrDates(sample.get(index), getRowsBelow(index))
        || sample.get(index).lineNumber() > sample.get(index - 1).lineNumber() + 1
        || sample.subList(0, index).stream().allMatch(row -> row.countNonEmpty() == 1);
  }

  /**
   * Returns whether all rows above {@code index} are preamble, meaning that none can be an edge.
   */
  private boolean followsOnlyPreamble(int index) {
    SampleRow header = sample.get(index);
    boolean hasOnlyNumbers =
        index + 1 < sample.size() && !sample.get(index + 1).types().contains(FieldType.TEXT);
    for (int i = 0; i < index; i++) {
      SampleRow row = sample.get(i);
      boolean hasText =
          row.types().contains(FieldType.TEXT) || row.types().contains(FieldType.DATE);
      boolean hasSkippedLineBelow = header.lineNumber() - row.lineNumber() > index - i;
      boolean differsFromEdgeRow =
          row.countNonEmpty() != header.countNonEmpty()
              || (hasOnlyNumbers && hasEndpointTitles(index))
              || row.get(0).endsWith(":")
              || (row.countNonEmpty() == 2 && row.types().contains(FieldType.DATE));
      if (!hasText
          || !(hasSkippedLineBelow || (differsFromEdgeRow && !row.getType(0).isNumber()))) {
        return false;
      }
    }
    return true;
  }
}
