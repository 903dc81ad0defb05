package dev.cleat.generated;

/**
 * A way to write a memory access.
 *
 * @param pattern as for {@link Pointer#addOffset}
 * @param byteCount the size of the access, which is also the stride of its index
 * @param helperLine the line of the helper function that makes the access, or 0
 */
record AccessForm(String pattern, int byteCount, int helperLine) {
  /** Returns the call of a function in {@link ExpressionGenerator#HELPER_SOURCE}. */
  static AccessForm ofHelper(String name) {
    String source = ExpressionGenerator.HELPER_SOURCE;
    int line = (int) source.substring(0, source.indexOf(name)).lines().count();
    return new AccessForm(name + "(%s, %s)", Integer.BYTES, line);
  }
}
