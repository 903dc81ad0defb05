package dev.cleat.internal.ir;

/**
 * The meaning of a check.
 *
 * @param location the source location as it appears in a message, such as {@code Life.java:12}
 * @param factory creates the exception for a failure
 */
public record CheckSite(String location, ExceptionFactory factory) {
  /** Creates the exception for a failed check. */
  @FunctionalInterface
  public interface ExceptionFactory {
    /**
     * Returns the exception.
     *
     * @param subject the start of a sentence, such as {@code step (Life.java:12): work-item 7}
     * @param first the check's first value, or 0
     * @param second the check's second value, or 0
     */
    Throwable create(String subject, long first, long second);
  }

  /** Returns the site of a bounds check, whose values are the index and the length. */
  public static CheckSite ofIndex(String location, String arrayName) {
    return new CheckSite(
        location,
        (subject, index, length) ->
            new IndexOutOfBoundsException(formatIndexError(subject, arrayName, index, length)));
  }

  /** Returns the site of a check that a divisor is not zero. */
  public static CheckSite ofDivision(String location) {
    return new CheckSite(
        location, (subject, _, _) -> new ArithmeticException(subject + " divides by zero."));
  }

  /** Returns the site of a check that an operation on {@code type} does not overflow. */
  public static CheckSite ofOverflow(String location, ScalarType type) {
    return new CheckSite(
        location,
        (subject, _, _) ->
            new ArithmeticException(subject + " causes " + type.getTypeName() + " overflow."));
  }

  /** Returns the site of a barrier, whose exception rejects a kernel in which it may diverge. */
  public static CheckSite ofBarrier(String location) {
    return new CheckSite(
        location,
        (subject, _, _) ->
            new IllegalArgumentException(
                subject
                    + " may not reach this barrier as often as the others of its group. The"
                    + " conditions before a barrier can depend only on captured values, sizes, group"
                    + " IDs, buffers that the kernel does not write, and local memory that is not"
                    + " written between the adjacent barriers."));
  }

  /** Returns the message for an index that is out of bounds. */
  public static String formatIndexError(String subject, String arrayName, long index, long length) {
    return "%s accesses %s[%s], but %s has length %s."
        .formatted(subject, arrayName, index, arrayName, length);
  }
}
