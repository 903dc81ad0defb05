package dev.cleat.internal.types;

/** Thrown if an item of an array or a collection cannot be converted to the element type. */
final class InvalidElementException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  private final long index;
  private final String reason;

  /** The {@code reason} is a message with no subject, such as "needs a number, but got null". */
  InvalidElementException(String typeName, long index, String reason) {
    super("Item " + index + " of the " + typeName + " buffer " + reason + ".");
    this.index = index;
    this.reason = reason;
  }

  /** Returns the reason and the index, for an array that is a struct's field and not a buffer. */
  String formatWithoutSubject() {
    return reason + " (at index " + index + ")";
  }
}
