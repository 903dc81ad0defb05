package dev.cleat.kernels.internal.io.csv;

import dev.cleat.kernels.internal.io.text.LineReader;
import dev.cleat.kernels.internal.io.text.Quoting;
import org.jspecify.annotations.Nullable;

/**
 * Infers a file's decimal mark, and scans its cells with it. The first number that is valid with
 * only one mark decides. Until then, 1.234 has a decimal point, and 1,234 is ambiguous.
 */
final class DecimalMarkDetector {
  private final NumberScanner scanner;
  private final LineReader lines;
  private char decimalMark;
  private boolean isDecided;

  /** Whether a cell such as 1.234 has been read as a fraction before the decision. */
  private boolean hasAssumedPoint;

  DecimalMarkDetector(NumberScanner scanner, LineReader lines, @Nullable Character markOption) {
    this.scanner = scanner;
    this.lines = lines;
    this.decimalMark = markOption == null ? '.' : markOption;
    this.isDecided = markOption != null;
  }

  /** Decides on the mark if {@code cell} is valid with only one. */
  void inspectCell(CharSequence cell) {
    if (!isDecided) {
      boolean acceptsPoint = scanner.scan(cell, '.');
      if (acceptsPoint != scanner.scan(cell, ',')) {
        decimalMark = acceptsPoint || hasAssumedPoint ? '.' : ',';
        isDecided = true;
      }
    }
  }

  /**
   * Returns whether {@code cell} is a finite number, which the scanner then holds.
   *
   * @throws IllegalArgumentException if the cell's mark is ambiguous, or is not the file's
   */
  boolean scanCell(CharSequence cell, long lineNumber) {
    boolean isNumber = scanner.scan(cell, decimalMark);
    if (!isDecided && (!isNumber || scanner.dependsOnMark())) {
      inspectCell(cell);
      isNumber = scanner.scan(cell, decimalMark);
      if (isNumber && !isDecided && cell.toString().contains(",")) {
        throw createError(
            cell, lineNumber, "The comma in %s may be a decimal mark or a thousands separator.");
      }
      hasAssumedPoint |= isNumber;
    }
    if (!isNumber && scanner.scan(cell, NumberScanner.getOtherMark(decimalMark))) {
      throw createError(
          cell,
          lineNumber,
          "The number %s does not have the file's decimal mark, which is a "
              + (decimalMark == '.' ? "point." : "comma."));
    }
    return isNumber;
  }

  private IllegalArgumentException createError(CharSequence cell, long lineNumber, String format) {
    return lines.createError(
        lineNumber,
        format.formatted(Quoting.quoteText(cell.toString())) + " Set the option decimal.");
  }
}
