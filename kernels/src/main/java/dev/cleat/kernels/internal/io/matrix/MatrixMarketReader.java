package dev.cleat.kernels.internal.io.matrix;

import static dev.cleat.kernels.internal.io.matrix.MatrixMarketWriter.PATTERN_BANNER;
import static dev.cleat.kernels.internal.io.text.Quoting.quoteText;

import dev.cleat.Context;
import dev.cleat.kernels.internal.bitmatrix.DeviceMatrix;
import dev.cleat.kernels.internal.io.text.FieldList;
import dev.cleat.kernels.internal.io.text.LineReader;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads the Matrix Market exchange format. Each nonzero entry becomes a set bit. */
public final class MatrixMarketReader {
  private static final Pattern BANNER_PREFIX = Pattern.compile("(?i)%+\\s*MatrixMarket\\b\\s*");
  private static final Pattern NON_FINITE_NUMBER = Pattern.compile("(?i)[+-]?(nan|inf|infinity)");

  private final LineReader lines;
  private final FieldList fields = new FieldList();

  /** Whether entries have coordinates. Otherwise they are a dense array in column-major order. */
  private final boolean isCoordinateFormat;

  /** What the specification calls the field, such as "real" or "pattern". */
  private final String valueType;

  private final int numbersPerValue;
  private final String symmetry;

  /** Whether the file stores one triangle, in which each entry also implies its transpose. */
  private final boolean storesOneTriangle;

  private final boolean isSkewSymmetric;

  /** Parses the banner, which must be the current line of {@code lines}. */
  public MatrixMarketReader(LineReader lines) {
    this.lines = lines;
    String qualifiers = BANNER_PREFIX.matcher(lines.getLine()).replaceFirst("");
    String[] words = qualifiers.toLowerCase(Locale.ROOT).split("\\s+", -1);
    if (words.length != 4) {
      throw lines.createError(
          "The banner %s needs four words, as in %s."
              .formatted(quoteText(lines.getLine()), PATTERN_BANNER));
    }
    checkQualifier("object", words[0], "matrix");
    checkQualifier("format", words[1], "coordinate", "array");
    checkQualifier(
        "field", words[2], "real", "double", "integer", "unsigned-integer", "complex", "pattern");
    checkQualifier("symmetry", words[3], "general", "symmetric", "skew-symmetric", "hermitian");
    isCoordinateFormat = words[1].equals("coordinate");
    valueType = words[2];
    symmetry = words[3];
    numbersPerValue =
        switch (valueType) {
          case "pattern" -> 0;
          case "complex" -> 2;
          default -> 1;
        };
    storesOneTriangle = !symmetry.equals("general");
    isSkewSymmetric = symmetry.equals("skew-symmetric");
    if (!isCoordinateFormat && numbersPerValue == 0) {
      throw lines.createError("The array format requires values, so its field cannot be pattern.");
    }
  }

  /** Returns whether the current line of {@code lines} is a Matrix Market banner. */
  public static boolean isBanner(LineReader lines) {
    return BANNER_PREFIX.matcher(lines.getLine()).lookingAt();
  }

  public static IllegalArgumentException createMissingBannerError(LineReader lines) {
    return lines.createError(
        "A Matrix Market file must start with a banner such as " + PATTERN_BANNER + ".");
  }

  /** Reads the size line and the entries into a new matrix. */
  public DeviceMatrix readMatrix(Context context) throws IOException {
    if (!nextDataLine()) {
      throw lines.createError("The file ends before its size line.");
    }
    splitLine(
        isCoordinateFormat ? 3 : 2,
        isCoordinateFormat ? "rows, columns and entries" : "rows and columns");
    long rowCount = parseCount(0, "row");
    long columnCount = parseCount(1, "column");
    if (storesOneTriangle && rowCount != columnCount) {
      throw lines.createError(
          "A %s matrix must be square, but was %s x %s."
              .formatted(symmetry, rowCount, columnCount));
    }
    long declaredEntryCount = isCoordinateFormat ? parseCount(2, "entry") : -1;
    MatrixUploader uploader =
        new MatrixUploader(context, rowCount, columnCount, lines::createError);
    if (isCoordinateFormat) {
      readCoordinateEntries(uploader, rowCount, columnCount, declaredEntryCount);
    } else {
      readArrayEntries(uploader, rowCount, columnCount);
    }
    return uploader.finishUpload();
  }

  private void readCoordinateEntries(
      MatrixUploader uploader, long rowCount, long columnCount, long entryCount)
      throws IOException {
    String expectedFields =
        numbersPerValue == 0
            ? "a row and a column"
            : "a row, a column and a " + valueType + " value";
    for (long entryIndex = 0; entryIndex < entryCount; entryIndex++) {
      advanceToEntry(entryIndex, entryCount);
      splitLine(2 + numbersPerValue, expectedFields);
      addEntry(uploader, parseIndex(0, "row", rowCount), parseIndex(1, "column", columnCount), 2);
    }
    checkEndOfFile(entryCount);
  }

  /** A symmetric array lists its lower triangle, without the diagonal if it is skew-symmetric. */
  private void readArrayEntries(MatrixUploader uploader, long rowCount, long columnCount)
      throws IOException {
    long entryCount =
        storesOneTriangle
            ? rowCount * (isSkewSymmetric ? rowCount - 1 : rowCount + 1) / 2
            : rowCount * columnCount;
    String expectedFields = "one " + valueType + " value";
    long entryIndex = 0;
    for (long column = 0; entryIndex < entryCount; column++) {
      long firstRow = !storesOneTriangle ? 0 : isSkewSymmetric ? column + 1 : column;
      for (long row = firstRow; row < rowCount; row++) {
        advanceToEntry(entryIndex++, entryCount);
        splitLine(numbersPerValue, expectedFields);
        addEntry(uploader, row, column, 0);
      }
    }
    checkEndOfFile(entryCount);
  }

  /** Sets the entry's bit unless its value, which starts at {@code firstValueField}, is zero. */
  private void addEntry(MatrixUploader uploader, long row, long column, int firstValueField) {
    boolean isSet = numbersPerValue == 0;
    for (int i = 0; i < numbersPerValue; i++) {
      isSet |= isNonZero(firstValueField + i);
    }
    if (!isSet) {
      return;
    }
    if (isSkewSymmetric && row == column) {
      throw lines.createError(
          "A skew-symmetric matrix must have zeros on its diagonal, but is nonzero in row %s."
              .formatted(row + 1));
    }
    uploader.setBit(row, column);
    if (storesOneTriangle) {
      uploader.setBit(/* row= */ column, /* column= */ row);
    }
  }

  /** Examines the digits instead of parsing a double, which would round 1e-999 to zero. */
  private boolean isNonZero(int field) {
    int length = fields.getLength(field);
    int index = skipSign(field, 0);
    boolean hasNonZeroDigit = false;
    int digitCount = 0;
    for (boolean hasDecimalPoint = false; index < length; index++) {
      char character = fields.charAt(field, index);
      if (character >= '0' && character <= '9') {
        hasNonZeroDigit |= character != '0';
        digitCount++;
      } else if (character == '.' && !hasDecimalPoint) {
        hasDecimalPoint = true;
      } else {
        break;
      }
    }
    if (digitCount > 0 && (index == length || isExponent(field, index))) {
      return hasNonZeroDigit;
    }
    if (NON_FINITE_NUMBER.matcher(fields.get(field)).matches()) {
      return true;
    }
    throw lines.createError(
        "The value " + fields.quoteField(field) + " is not a number such as -1.5e3.");
  }

  /** Returns whether the rest of a field is an exponent, with E or Fortran's D as its marker. */
  private boolean isExponent(int field, int startIndex) {
    int length = fields.getLength(field);
    int index = skipSign(field, startIndex + 1);
    boolean isValid = "eEdD".indexOf(fields.charAt(field, startIndex)) >= 0 && index < length;
    for (; index < length; index++) {
      isValid &= fields.charAt(field, index) >= '0' && fields.charAt(field, index) <= '9';
    }
    return isValid;
  }

  private int skipSign(int field, int index) {
    char character = index < fields.getLength(field) ? fields.charAt(field, index) : 0;
    return character == '+' || character == '-' ? index + 1 : index;
  }

  private long parseCount(int field, String itemName) {
    long count = fields.parseUnsigned(field);
    if (count < 0 || count == Long.MAX_VALUE) {
      throw lines.createError(
          "The %s count must be a non-negative 64-bit integer, but was %s."
              .formatted(itemName, fields.quoteField(field)));
    }
    return count;
  }

  /** Converts a 1-based index in the file to a 0-based index. */
  private long parseIndex(int field, String dimensionName, long maxIndex) {
    long index = fields.parseUnsigned(field);
    if (index < 1 || index > maxIndex) {
      throw lines.createError(
          "The %s index must be an integer from 1 to %s, but was %s."
              .formatted(dimensionName, maxIndex, fields.quoteField(field)));
    }
    return index - 1;
  }

  private void splitLine(int expectedFieldCount, String expectedFields) {
    lines.splitAtBlanks(fields);
    if (fields.size() != expectedFieldCount) {
      lines.checkEncoding();
      throw lines.createError(
          "Expected " + expectedFields + ", but found " + quoteText(lines.getLine()) + ".");
    }
  }

  private void advanceToEntry(long entryIndex, long entryCount) throws IOException {
    if (!nextDataLine()) {
      throw lines.createError(
          "The file ends after " + entryIndex + " of its " + entryCount + " entries.");
    }
  }

  private void checkEndOfFile(long entryCount) throws IOException {
    if (nextDataLine()) {
      throw lines.createError(
          "Expected the end of the file after %s entries, but found %s."
              .formatted(entryCount, quoteText(lines.getLine())));
    }
  }

  /** Advances to the next line that is neither blank nor a comment. Returns false at EOF. */
  private boolean nextDataLine() throws IOException {
    boolean hasLine = lines.nextNonBlankLine();
    while (hasLine && lines.startsWith("%")) {
      hasLine = lines.nextNonBlankLine();
    }
    return hasLine;
  }

  private void checkQualifier(String name, String value, String... allowedValues) {
    if (!List.of(allowedValues).contains(value)) {
      throw lines.createError(
          "The banner's %s must be %s, but was %s."
              .formatted(name, String.join(" or ", allowedValues), quoteText(value)));
    }
  }
}
