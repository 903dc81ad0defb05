package dev.cleat.kernels.internal.render;

import static dev.cleat.kernels.internal.render.XmlElement.formatPixels;

import dev.cleat.kernels.internal.render.Axis.Tick;
import java.util.ArrayList;
import java.util.List;

/**
 * The data rectangle of a plot, with its axes. Lengths are in pixels, and the origin is the top
 * left corner.
 *
 * @param yTicks the ticks on the left edge, with fraction 0 at the top
 */
public record PlotArea(double width, double height, Axis xAxis, List<Tick> yTicks) {
  /** The height of the x axis with its labels. */
  public static final int BOTTOM_MARGIN = 26;

  private static final int TICK_LENGTH = 4;
  private static final int Y_TICK_SPACING = 32;

  /** Returns the ticks of a y axis whose low end is at the top. */
  public static List<Tick> computeTopDownTicks(Axis yAxis, double height) {
    return yAxis.computeTicks(Math.max(4, (int) (height / Y_TICK_SPACING)));
  }

  /** Returns the ticks of a y axis whose low end is at the bottom. */
  public static List<Tick> computeBottomUpTicks(Axis yAxis, double height) {
    return computeTopDownTicks(yAxis, height).stream()
        .map(tick -> new Tick(1 - tick.fraction(), tick.label()))
        .toList();
  }

  /** Returns the width of the y axis with its labels. */
  double getLeftMargin() {
    return Svg.CHARACTER_WIDTH * Axis.getMaxLabelLength(yTicks) + 2 * TICK_LENGTH + 2;
  }

  /** Renders both axes and their labels, and optionally a horizontal grid line at each y tick. */
  public XmlElement renderAxes(boolean hasGridLines) {
    StringBuilder axisPath =
        new StringBuilder("M-.5 0V" + formatPixels(height + 0.5) + "H" + formatPixels(width));
    StringBuilder gridPath = new StringBuilder();
    List<XmlElement> elements = new ArrayList<>();
    for (Tick tick : xAxis.computeHorizontalTicks(width, Svg.CHARACTER_WIDTH)) {
      double x = tick.fraction() * width;
      axisPath.append("M" + Svg.formatPoint(x, height) + "v" + TICK_LENGTH);
      elements.add(Svg.createText(x, height + Svg.LINE_HEIGHT, "middle", tick.label()));
    }
    for (Tick tick : yTicks) {
      double y = tick.fraction() * height;
      axisPath.append("M" + Svg.formatPoint(0, y) + "h-" + TICK_LENGTH);
      gridPath.append("M" + Svg.formatPoint(0, y) + "H" + formatPixels(width));
      elements.add(Svg.createText(-2 * TICK_LENGTH, y + TICK_LENGTH, "end", tick.label()));
    }
    if (hasGridLines) {
      elements.add(
          XmlElement.of(
              "path", "d", gridPath, "stroke", Palette.FOREGROUND_COLOR, "opacity", "0.2"));
    }
    elements.add(
        XmlElement.of("path", "d", axisPath, "stroke", Palette.FOREGROUND_COLOR, "fill", "none"));
    return XmlElement.of("g").withChildren(elements);
  }
}
