package dev.cleat.kernels.internal.io.edgelist;

import dev.cleat.kernels.internal.io.text.LineReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** One of the first rows of an edge list, from which its header and columns are inferred. */
record SampleRow(
    long lineNumber, List<String> values, List<FieldType> types, boolean isFirstFieldQuoted) {
  private static final int MAX_ROW_COUNT = 200;

  /** Reads up to {@code MAX_ROW_COUNT} of the next rows, without consuming them. */
  static List<SampleRow> readSample(LineReader lines, char separator) throws IOException {
    EdgeListRows rows = new EdgeListRows(lines.createLookahead(), separator);
    List<SampleRow> sample = new ArrayList<>();
    try {
      while (sample.size() < MAX_ROW_COUNT && rows.nextRow()) {
        List<String> values = rows.getFields().toList();
        List<FieldType> types = values.stream().map(FieldType::of).toList();
        sample.add(
            new SampleRow(rows.getLineNumber(), values, types, rows.getFields().isQuoted(0)));
      }
      return sample;
    } catch (IllegalArgumentException unclosedQuote) {
      // The lookahead may end inside a quoted field. The full pass reports a real error.
      if (sample.isEmpty()) {
        throw unclosedQuote;
      }
      return sample;
    }
  }

  int getFieldCount() {
    return values.size();
  }

  long countNonEmpty() {
    return values.stream().filter(value -> !value.isEmpty()).count();
  }

  String get(int column) {
    return column < getFieldCount() ? values.get(column) : "";
  }

  FieldType getType(int column) {
    return column < getFieldCount() ? types.get(column) : FieldType.MISSING;
  }

  /** Returns the type of a column, which is the maximum of its fields' types in {@code rows}. */
  static FieldType getType(List<SampleRow> rows, int column) {
    return rows.stream()
        .map(row -> row.getType(column))
        .max(FieldType::compareTo)
        .orElse(FieldType.MISSING);
  }

  static int getMaxFieldCount(List<SampleRow> rows) {
    return rows.stream().mapToInt(SampleRow::getFieldCount).max().orElse(0);
  }
}
