package dev.cleat.internal.ir.bytecode.capture;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;

/** A rectangular array of several dimensions, which the device receives as one flat array. */
public final class NestedArray {
  private final String name;
  private final Object root;
  private final List<Integer> lengths = new ArrayList<>();
  private final List<Object> rows;

  /**
   * Lists the innermost arrays.
   *
   * @throws IllegalArgumentException if a row is null, or the rows differ in length
   */
  public NestedArray(String name, Object array) {
    this.name = name;
    this.root = array;
    List<Object> level = List.of(array);
    lengths.add(measureRows(level));
    for (Class<?> type = array.getClass().componentType();
        type.isArray();
        type = type.componentType()) {
      List<Object> nested = new ArrayList<>();
      level.forEach(parent -> Collections.addAll(nested, (Object[]) parent));
      level = nested;
      lengths.add(measureRows(level));
    }
    this.rows = level;
  }

  /** Returns the innermost component type of an array class. */
  public static Class<?> getElementClass(Class<?> arrayClass) {
    return arrayClass.isArray() ? getElementClass(arrayClass.componentType()) : arrayClass;
  }

  public String getName() {
    return name;
  }

  /** Returns the outermost array. */
  public Object getRoot() {
    return root;
  }

  public int getLength(int dimension) {
    return lengths.get(dimension);
  }

  /** Returns the innermost arrays in row-major order. */
  public List<Object> getRows() {
    return Collections.unmodifiableList(rows);
  }

  /** Returns a new array with all elements in row-major order. */
  public Object flatten() {
    int rowLength = lengths.getLast();
    long count = (long) rows.size() * rowLength;
    if (count > Integer.MAX_VALUE) {
      throw new IllegalArgumentException(
          "%s must have at most %s elements in all, but has %s. Use a buffer instead."
              .formatted(name, Integer.MAX_VALUE, count));
    }
    Object flat =
        java.lang.reflect.Array.newInstance(getElementClass(root.getClass()), (int) count);
    for (int i = 0; i < rows.size(); i++) {
      System.arraycopy(rows.get(i), 0, flat, i * rowLength, rowLength);
    }
    return flat;
  }

  /** Copies an array that {@link #flatten} returned back to the rows. */
  public void updateFrom(Object flat) {
    int rowLength = lengths.getLast();
    for (int i = 0; i < rows.size(); i++) {
      System.arraycopy(flat, i * rowLength, rows.get(i), 0, rowLength);
    }
  }

  private int measureRows(List<Object> level) {
    if (level.stream().anyMatch(Objects::isNull)) {
      throw new IllegalArgumentException(name + " must be rectangular, but has a null row.");
    }
    int expected = level.isEmpty() ? 0 : java.lang.reflect.Array.getLength(level.getFirst());
    for (Object row : level) {
      int length = java.lang.reflect.Array.getLength(row);
      if (length != expected) {
        throw new IllegalArgumentException(
            "%s must be rectangular, but has rows of the lengths %s and %s."
                .formatted(name, expected, length));
      }
    }
    return expected;
  }
}
