package dev.cleat.kernels.internal.io.text;

/** Defines a blank: a space, a tab or a no-break space. */
public final class Blanks {
  /** The separator value that means that any run of blanks separates fields. */
  public static final char SEPARATOR = ' ';

  private Blanks() {}

  static boolean isBlank(char character) {
    return character == ' ' || character == '\t' || character == '\u00A0';
  }
}
