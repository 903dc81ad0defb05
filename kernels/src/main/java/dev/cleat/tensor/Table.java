package dev.cleat.tensor;

import java.util.List;

/**
 * A table of numbers that {@link Tensor#readCsv} has read.
 *
 * @param columns the title of each column, or an empty list if the file has no header
 * @param data a matrix with one row for each row of the file
 */
public record Table(List<String> columns, Tensor data) {
  /**
   * {@return a view of one column, which has rank 1}
   *
   * @param title the title of exactly one column
   * @throws IllegalArgumentException if no column or several have that title
   */
  public Tensor column(String title) {
    int index = columns.indexOf(title);
    if (index < 0 || index != columns.lastIndexOf(title)) {
      throw new IllegalArgumentException(
          "title must occur once in %s, but was \"%s\".".formatted(columns, title));
    }
    return data.slice(Slice.ALL, Slice.at(index));
  }
}
