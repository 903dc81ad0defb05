package dev.cleat.internal.lambda;

import dev.cleat.internal.ir.bytecode.capture.NestedArray;
import java.util.IdentityHashMap;
import java.util.List;

/** The arguments of one launch, with a flat copy in place of each multidimensional array. */
final class FlattenedArrays {
  /** A Java array that one or more parameters receive. */
  private static final class Capture {
    final Object value;
    final Object flat;
    boolean isWritten;

    Capture(Object value) {
      this.value = value;
      this.flat = value instanceof NestedArray nested ? nested.flatten() : value;
    }
  }

  private final Object[] arguments;
  private final IdentityHashMap<Object, Capture> capturesByArray = new IdentityHashMap<>();

  /**
   * Flattens the arrays.
   *
   * @throws IllegalArgumentException if a row has several copies, of which the kernel writes one
   */
  FlattenedArrays(Object[] values, List<Boolean> isWrittenByParameter) {
    this.arguments = values.clone();
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      Object array = value instanceof NestedArray nested ? nested.getRoot() : value;
      if (array.getClass().isArray()) {
        Capture capture = capturesByArray.computeIfAbsent(array, _ -> new Capture(value));
        capture.isWritten |= isWrittenByParameter.get(i);
        arguments[i] = capture.flat;
      }
    }
    checkRowsAreDistinct();
  }

  Object[] getArguments() {
    return arguments;
  }

  /** Copies the results of the launch to the rows. */
  void updateRows() {
    for (Capture capture : capturesByArray.values()) {
      if (capture.isWritten && capture.value instanceof NestedArray nested) {
        nested.updateFrom(capture.flat);
      }
    }
  }

  private void checkRowsAreDistinct() {
    IdentityHashMap<Object, Capture> owners = new IdentityHashMap<>(capturesByArray);
    for (Capture capture : capturesByArray.values()) {
      if (capture.value instanceof NestedArray nested) {
        for (Object row : nested.getRows()) {
          Capture other = owners.put(row, capture);
          if (other != null && (other.isWritten || capture.isWritten)) {
            throw new IllegalArgumentException(
                ("The rows of %s must be distinct from each other and from other captured arrays,"
                        + " because the kernel writes them, but one row is shared.")
                    .formatted(nested.getName()));
          }
        }
      }
    }
  }
}
