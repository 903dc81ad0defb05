package dev.cleat.kernels.internal.render;

import static dev.cleat.kernels.internal.render.LabelFormatter.TERMINAL_WIDTH;
import static dev.cleat.kernels.internal.render.LabelFormatter.wrapText;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A caption, a grid of plots with {@code panelsPerRow} in each row, and footnotes. */
public record Figure(String caption, List<Panel> panels, int panelsPerRow, List<String> footnotes)
    implements Content {
  // Lengths in pixels.
  private static final int PADDING = 6;
  private static final int MIN_WIDTH = 420;
  private static final int FONT_SIZE = 12;
  private static final int TITLE_FONT_SIZE = 14;
  private static final int FONT_DESCENT = 4;

  /** Returns a figure with a single panel and no footnotes. */
  public static Figure of(String caption, Panel panel) {
    return new Figure(caption, List.of(panel), 1, List.of());
  }

  @Override
  public List<String> renderText() {
    List<String> lines = new ArrayList<>(wrapText(caption, TERMINAL_WIDTH));
    for (Panel panel : panels) {
      lines.addAll(wrapText(panel.heading(), TERMINAL_WIDTH));
      lines.addAll(panel.renderText());
    }
    footnotes.forEach(footnote -> lines.addAll(wrapText(footnote, TERMINAL_WIDTH)));
    return lines;
  }

  @Override
  public XmlElement renderHtml(String title) {
    byte[] svg = renderSvg(title).toString().getBytes(StandardCharsets.UTF_8);
    String dataUri = Svg.formatDataUri("image/svg+xml", svg);
    return Html.createContainer("")
        .withChildren(
            XmlElement.of("img", "src", dataUri, "alt", formatAltText(title))
                .withStyle("max-width", "100%"));
  }

  /** Returns a standalone SVG image that starts with {@code title}, unless that is empty. */
  public XmlElement renderSvg(String title) {
    double leftMargin =
        panels.stream()
            .mapToDouble(panel -> panel.computePlotArea().getLeftMargin())
            .max()
            .orElse(0);
    double panelWidth =
        leftMargin
            + panels.stream()
                .mapToDouble(panel -> panel.computePlotArea().width() + panel.getRightMargin())
                .max()
                .orElse(0);
    int width = (int) Math.max(MIN_WIDTH, 2 * PADDING + panelsPerRow * panelWidth);
    int maxLineLength = computeMaxLineLength(width);
    int maxHeadingLength = panelsPerRow == 1 ? maxLineLength : computeMaxLineLength(panelWidth);

    // The title's font is larger and bold, so fewer characters fit in a line.
    List<XmlElement> titleLines = new ArrayList<>();
    double y = appendLines(wrapText(title, maxLineLength * 3 / 4), PADDING, PADDING, titleLines);
    List<XmlElement> elements = new ArrayList<>();
    elements.add(
        XmlElement.of("g", "font-size", TITLE_FONT_SIZE, "font-weight", "bold")
            .withChildren(titleLines));
    y = appendLines(wrapText(caption, maxLineLength), PADDING, y, elements);
    for (int rowStart = 0; rowStart < panels.size(); rowStart += panelsPerRow) {
      List<Panel> row = panels.subList(rowStart, Math.min(panels.size(), rowStart + panelsPerRow));
      double plotTop = y;
      for (int i = 0; i < row.size(); i++) {
        List<String> heading = wrapText(row.get(i).heading(), maxHeadingLength);
        plotTop = Math.max(plotTop, appendLines(heading, PADDING + i * panelWidth, y, elements));
      }
      plotTop += 2 * PADDING;
      for (int i = 0; i < row.size(); i++) {
        Panel panel = row.get(i);
        String origin =
            Svg.formatPoint(Math.rint(PADDING + i * panelWidth + leftMargin), Math.rint(plotTop));
        elements.add(
            XmlElement.of("g", "transform", "translate(" + origin + ")")
                .withChildren(panel.renderSvg()));
        y = Math.max(y, plotTop + panel.computePlotArea().height() + panel.getBottomMargin());
      }
    }
    for (String footnote : footnotes) {
      y = appendLines(wrapText(footnote, maxLineLength), PADDING, y, elements);
    }
    return createSvgRoot(width, (int) y + PADDING)
        .withChildren(XmlElement.of("title").withText(formatAltText(title)))
        .withChildren(elements);
  }

  private static XmlElement createSvgRoot(int width, int height) {
    return XmlElement.of(
        "svg",
        "xmlns",
        "http://www.w3.org/2000/svg",
        "width",
        width,
        "height",
        height,
        "viewBox",
        "0 0 " + width + " " + height,
        "font-family",
        "Helvetica, Arial, sans-serif",
        "font-size",
        FONT_SIZE,
        "fill",
        Palette.FOREGROUND_COLOR);
  }

  private static int computeMaxLineLength(double width) {
    return (int) ((width - 2 * PADDING) / Svg.CHARACTER_WIDTH);
  }

  private String formatAltText(String title) {
    return String.join(": ", Stream.of(title, caption).filter(text -> !text.isEmpty()).toList());
  }

  /** Appends a text element for each line, and returns the y coordinate below the last one. */
  private static double appendLines(
      List<String> lines, double left, double top, List<XmlElement> elements) {
    double y = top;
    for (String line : lines) {
      y += Svg.LINE_HEIGHT;
      elements.add(Svg.createText(left, y - FONT_DESCENT, "start", line));
    }
    return y;
  }
}
