package dev.cleat.kernels.internal.io.csv;

import java.util.List;

/**
 * One of the first rows of a file, from which its layout is inferred.
 *
 * @param isComment whether the line starts with {@code #}
 */
record SampleRow(long lineNumber, List<String> cells, List<CellType> types, boolean isComment) {
  enum CellType {
    /** Empty, or a word such as NA. */
    MISSING,
    /** A number with either decimal mark. */
    NUMBER,
    TEXT
  }

  static SampleRow of(
      long lineNumber, List<String> cells, boolean isComment, NumberScanner scanner) {
    List<CellType> types = cells.stream().map(cell -> classifyCell(cell, scanner)).toList();
    return new SampleRow(lineNumber, cells, types, isComment);
  }

  int size() {
    return cells.size();
  }

  String getCell(int column) {
    return column < size() ? cells.get(column) : "";
  }

  CellType getType(int column) {
    return column < size() ? types.get(column) : CellType.MISSING;
  }

  boolean hasNumber() {
    return types.contains(CellType.NUMBER);
  }

  boolean hasText() {
    return types.contains(CellType.TEXT);
  }

  /** Returns the number of cells without the empty ones at the end. */
  int getUsedSize() {
    int usedSize = size();
    while (usedSize > 0 && cells.get(usedSize - 1).isEmpty()) {
      usedSize--;
    }
    return usedSize;
  }

  private static CellType classifyCell(String cell, NumberScanner scanner) {
    if (scanner.scan(cell, '.') || scanner.scan(cell, ',')) {
      return CellType.NUMBER;
    }
    Double value = NumberScanner.parseNonFinite(cell);
    return value == null ? CellType.TEXT : value.isNaN() ? CellType.MISSING : CellType.NUMBER;
  }
}
