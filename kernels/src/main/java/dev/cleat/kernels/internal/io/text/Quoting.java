package dev.cleat.kernels.internal.io.text;

/** Quotes a file's content in error messages. */
public final class Quoting {
  private static final int MAX_QUOTED_LENGTH = 60;

  private Quoting() {}

  /** Returns {@code text} in double quotes, truncated if it is long. */
  public static String quoteText(String text) {
    boolean isTruncated = text.length() > MAX_QUOTED_LENGTH;
    return "\"" + (isTruncated ? text.substring(0, MAX_QUOTED_LENGTH) + "..." : text) + "\"";
  }
}
