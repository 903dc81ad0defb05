package dev.cleat.kernels.internal.render;

/** Builds SVG path data from relative commands, which are shorter than absolute coordinates. */
public final class SvgPathBuilder {
  private final StringBuilder pathData = new StringBuilder();
  private boolean isAfterLineCommand;

  // The current point in tenths of a pixel. Integers keep rounding errors from accumulating.
  private long currentX;
  private long currentY;

  public void moveTo(double x, double y) {
    appendCommand("m", x, y);
    isAfterLineCommand = false;
  }

  public void lineTo(double x, double y) {
    // SVG repeats the previous command if its letter is omitted.
    appendCommand(isAfterLineCommand ? " " : "l", x, y);
    isAfterLineCommand = true;
  }

  @Override
  public String toString() {
    return pathData.toString().replace(" -", "-");
  }

  private void appendCommand(String command, double x, double y) {
    long nextX = Math.round(10 * x);
    long nextY = Math.round(10 * y);
    pathData
        .append(command)
        .append(Svg.formatPoint((nextX - currentX) / 10.0, (nextY - currentY) / 10.0));
    currentX = nextX;
    currentY = nextY;
  }
}
