package dev.cleat.tensor;

import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.io.csv.CsvOptions;
import dev.cleat.kernels.internal.io.text.Separators;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Immutable options for reading a table of numbers from delimited text. {@link #detected} infers
 * the separator, the header and the decimal mark, and rejects a file that has two plausible
 * interpretations. Each other method returns a modified copy.
 *
 * <pre>{@code
 * Table table = Tensor.readCsv(cl, file, Csv.detected().columns("height", "weight"));
 * }</pre>
 */
public final class Csv {
  private static final Csv DETECTED = new Csv(_ -> {});

  final CsvOptions options = new CsvOptions();

  /** All assignments so far. A copy replays them on its own options. */
  private final Consumer<CsvOptions> assignments;

  private Csv(Consumer<CsvOptions> assignments) {
    this.assignments = assignments;
    assignments.accept(options);
  }

  /** {@return the default options, with which everything is inferred from the file} */
  public static Csv detected() {
    return DETECTED;
  }

  /**
   * {@return a copy that specifies whether the file has a header}
   *
   * @param hasHeader whether a row above the data has the titles of the columns
   */
  public Csv header(boolean hasHeader) {
    return withAssignment(copy -> copy.hasHeader = hasHeader);
  }

  /**
   * {@return a copy with a field separator}
   *
   * @param separator the character between cells; a space means any run of spaces and tabs
   * @throws IllegalArgumentException if {@code separator} is a quote or a line terminator
   */
  public Csv separator(char separator) {
    Separators.checkSeparator(separator);
    return withAssignment(copy -> copy.separator = separator);
  }

  /**
   * {@return a copy with a decimal mark} The other mark then separates thousands.
   *
   * @param mark a point or a comma
   * @throws IllegalArgumentException if {@code mark} is another character
   */
  public Csv decimal(char mark) {
    if (mark != '.' && mark != ',') {
      throw new IllegalArgumentException("mark must be '.' or ',', but was '" + mark + "'.");
    }
    return withAssignment(copy -> copy.decimalMark = mark);
  }

  /**
   * {@return a copy that ignores the first lines of the file} The next row of titles is then the
   * header, and a second one directly below it, as of units, is ignored.
   *
   * @param lineCount the number of lines above the header or the data
   * @throws IllegalArgumentException if {@code lineCount} is negative
   */
  public Csv skipLines(long lineCount) {
    if (lineCount < 0) {
      throw new IllegalArgumentException(
          "lineCount must be non-negative, but was " + lineCount + ".");
    }
    return withAssignment(copy -> copy.skippedLineCount = lineCount);
  }

  /**
   * {@return a copy that reads only some columns} The others can hold any text.
   *
   * @param columns each column's title, or its index from 0, in the order of the result
   * @throws IllegalArgumentException if there is no column, or one is neither a {@code String} nor
   *     a non-negative {@code Integer}
   */
  public Csv columns(Object... columns) {
    List<Object> selection = List.of(columns);
    if (selection.isEmpty()
        || !selection.stream()
            .allMatch(
                column -> column instanceof String || (column instanceof Integer i && i >= 0))) {
      throw new IllegalArgumentException(
          "columns must be one or more titles or non-negative indices, but was " + selection + ".");
    }
    return withAssignment(copy -> copy.columns = selection);
  }

  /**
   * {@return a copy with an element type} The default is {@code double}, or {@code float} on a
   * device without fp64. An integer type is read exactly, and accepts no empty cell.
   *
   * @param type a scalar integer or floating-point type
   * @throws IllegalArgumentException if {@code type} is another type
   */
  public Csv type(Type<?> type) {
    if (type.lanes() != 1
        || !(ElementTypes.isInteger(type) || ElementTypes.isFloatingPoint(type))) {
      throw new IllegalArgumentException(
          "type must be a scalar integer or floating-point type, but was " + type + ".");
    }
    return withAssignment(copy -> copy.type = type);
  }

  /**
   * {@return a copy with a text encoding}
   *
   * @param charset the file's encoding; the default is UTF-8
   */
  public Csv charset(Charset charset) {
    Objects.requireNonNull(charset, "charset");
    return withAssignment(copy -> copy.charset = charset);
  }

  private Csv withAssignment(Consumer<CsvOptions> assignment) {
    return new Csv(assignments.andThen(assignment));
  }
}
