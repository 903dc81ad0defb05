package dev.cleat.kernels.internal.render;

import java.util.ArrayList;
import java.util.List;

/**
 * The color and name of each series, to the right of a plot. Lengths are in pixels.
 *
 * @param maxHeight the height at which entries wrap into another column
 */
public record Legend(List<String> seriesNames, double maxHeight) {
  private static final int MAX_NAME_LENGTH = 24;
  private static final int SWATCH_SIZE = 10;

  /** The distance from the plot to the first swatch, and from a swatch's left edge to its name. */
  private static final int INDENT = 14;

  private static final int COLUMN_GAP = 4;

  public double computeWidth() {
    return INDENT
        + Math.ceil((double) seriesNames.size() / computeRowCount()) * computeColumnWidth();
  }

  public XmlElement renderSvg(double left) {
    List<XmlElement> elements = new ArrayList<>();
    for (int i = 0; i < seriesNames.size(); i++) {
      int column = i / computeRowCount();
      double x = left + INDENT + column * computeColumnWidth();
      double y = i % computeRowCount() * Svg.LINE_HEIGHT;
      String name = LabelFormatter.truncateText(seriesNames.get(i), MAX_NAME_LENGTH);
      elements.add(Svg.createRect(x, y, SWATCH_SIZE, SWATCH_SIZE, Palette.getSeriesColor(i)));
      elements.add(Svg.createText(x + INDENT, y + SWATCH_SIZE - 1, "start", name));
    }
    return XmlElement.of("g").withChildren(elements);
  }

  private int computeRowCount() {
    return Math.max(1, (int) (maxHeight + SWATCH_SIZE) / Svg.LINE_HEIGHT);
  }

  private double computeColumnWidth() {
    int nameLength = Math.min(LabelFormatter.getMaxLength(seriesNames), MAX_NAME_LENGTH);
    return INDENT + COLUMN_GAP + Svg.CHARACTER_WIDTH * nameLength;
  }
}
