package dev.cleat.kernels.internal.render;

import java.util.List;

/** One plot in a {@link Figure}. Lengths are in pixels. */
public interface Panel {
  int DEFAULT_RIGHT_MARGIN = 28;

  /** Returns the text above the plot, or "" for none. */
  String heading();

  PlotArea computePlotArea();

  /** Returns the width that the panel needs to the right of its plot area, as for a legend. */
  default double getRightMargin() {
    return DEFAULT_RIGHT_MARGIN;
  }

  /** Returns the height that the panel needs below its plot area. */
  default double getBottomMargin() {
    return PlotArea.BOTTOM_MARGIN;
  }

  /** Renders the plot and its axes, with the origin at the top left corner of the plot area. */
  XmlElement renderSvg();

  /** Returns the lines of the plot and its axes for a terminal, without the heading. */
  List<String> renderText();
}
