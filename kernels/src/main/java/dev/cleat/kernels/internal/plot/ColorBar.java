package dev.cleat.kernels.internal.plot;

import dev.cleat.kernels.internal.render.Axis;
import dev.cleat.kernels.internal.render.Axis.Tick;
import dev.cleat.kernels.internal.render.Palette;
import dev.cleat.kernels.internal.render.PlotArea;
import dev.cleat.kernels.internal.render.Svg;
import dev.cleat.kernels.internal.render.XmlElement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleToIntFunction;
import java.util.function.UnaryOperator;

/**
 * The vertical color scale beside a raster plot. Lengths are in pixels.
 *
 * @param colormap maps a fraction of {@code axis}, from 0 to 1, to RGB
 * @param labelMapper converts the label of a tick on {@code axis} to the text that is shown
 */
record ColorBar(DoubleToIntFunction colormap, Axis axis, UnaryOperator<String> labelMapper) {
  private static final int BAR_WIDTH = 12;

  private static final int TICK_LENGTH = 3;
  private static final int GRADIENT_SEGMENT_COUNT = 9;

  /** Returns the width of the bar with its ticks and labels. */
  double computeWidth(double height) {
    return 2 * BAR_WIDTH + Svg.CHARACTER_WIDTH * Axis.getMaxLabelLength(computeTicks(height));
  }

  List<XmlElement> renderSvg(double left, double height) {
    List<XmlElement> stops = new ArrayList<>();
    for (int i = 0; i <= GRADIENT_SEGMENT_COUNT; i++) {
      String offset = 100 * i / GRADIENT_SEGMENT_COUNT + "%";
      int rgb = colormap.applyAsInt(1 - (double) i / GRADIENT_SEGMENT_COUNT);
      stops.add(XmlElement.of("stop", "offset", offset, "stop-color", Palette.toCssColor(rgb)));
    }
    // All SVG images in a page share one ID namespace, so the ID is derived from the colormap.
    String gradientId = "ramp" + Integer.toHexString(colormap.applyAsInt(0));
    List<XmlElement> elements = new ArrayList<>();
    elements.add(
        XmlElement.of("linearGradient", "id", gradientId, "x2", 0, "y2", 1).withChildren(stops));
    elements.add(
        Svg.createRect(left, 0, BAR_WIDTH, height, "url(#" + gradientId + ")")
            .withStyle("stroke", Palette.FOREGROUND_COLOR, "stroke-width", 0.5));
    double right = left + BAR_WIDTH;
    for (Tick tick : computeTicks(height)) {
      double y = tick.fraction() * height;
      elements.add(Svg.createRect(right, y - 0.5, TICK_LENGTH, 1, Palette.FOREGROUND_COLOR));
      elements.add(Svg.createText(right + 2 * TICK_LENGTH, y + 4, "start", tick.label()));
    }
    return elements;
  }

  private List<Tick> computeTicks(double height) {
    return PlotArea.computeBottomUpTicks(axis, height).stream()
        .map(tick -> new Tick(tick.fraction(), labelMapper.apply(tick.label())))
        .toList();
  }
}
