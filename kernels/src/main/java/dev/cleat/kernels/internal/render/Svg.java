package dev.cleat.kernels.internal.render;

import static dev.cleat.kernels.internal.render.XmlElement.formatPixels;

import java.util.Base64;

/** SVG primitives and font metrics. All lengths are in pixels. */
public final class Svg {
  /** Slightly more than the mean width of a character. */
  public static final double CHARACTER_WIDTH = 7;

  public static final int LINE_HEIGHT = 17;

  private Svg() {}

  /** Creates a text element. {@code anchor} is "start", "middle" or "end". */
  public static XmlElement createText(double x, double y, String anchor, String text) {
    return XmlElement.of("text", "x", x, "y", y, "text-anchor", anchor).withText(text);
  }

  public static XmlElement createRect(
      double x, double y, double width, double height, String fill) {
    return XmlElement.of("rect", "x", x, "y", y, "width", width, "height", height, "fill", fill);
  }

  public static String formatPoint(double x, double y) {
    return formatPixels(x) + " " + formatPixels(y);
  }

  /** Returns the path data of a rectangle with the given bottom left corner. */
  public static String formatBarPath(double left, double bottom, double width, double height) {
    String heightText = formatPixels(height);
    return "M"
        + formatPoint(left, bottom)
        + "v-"
        + heightText
        + "h"
        + formatPixels(width)
        + "v"
        + heightText
        + "z";
  }

  public static String formatDataUri(String mimeType, byte[] content) {
    return "data:" + mimeType + ";base64," + Base64.getEncoder().encodeToString(content);
  }
}
