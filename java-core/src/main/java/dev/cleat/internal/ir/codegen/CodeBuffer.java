package dev.cleat.internal.ir.codegen;

/** Collects the indented lines of a function's body. */
final class CodeBuffer {
  /** Deeper lines are not indented further, which keeps the text linear in size. */
  private static final int MAX_INDENT_DEPTH = 24;

  private final StringBuilder text = new StringBuilder();
  private int depth = 1;

  void addLine(String line) {
    text.repeat("  ", Math.min(depth, MAX_INDENT_DEPTH)).append(line).append('\n');
  }

  /** Adds {@code header} and an opening brace. */
  void openBlock(String header) {
    addLine(header.isEmpty() ? "{" : header + " {");
    depth++;
  }

  /** Closes the current block, and opens an else branch. */
  void openElse() {
    depth--;
    openBlock("} else");
  }

  void closeBlock() {
    depth--;
    addLine("}");
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
