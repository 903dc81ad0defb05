package dev.cleat.kernels.internal.plot;

import static dev.cleat.kernels.internal.render.LabelFormatter.TERMINAL_WIDTH;
import static dev.cleat.kernels.internal.render.LabelFormatter.formatInteger;
import static dev.cleat.kernels.internal.render.LabelFormatter.formatNumberPair;
import static dev.cleat.kernels.internal.render.LabelFormatter.truncateText;

import dev.cleat.Buffer;
import dev.cleat.kernels.internal.downsample.BlockGrid;
import dev.cleat.kernels.internal.downsample.BlockStatistics;
import dev.cleat.kernels.internal.downsample.BufferDownsampler;
import dev.cleat.kernels.internal.downsample.ColumnLayout;
import dev.cleat.kernels.internal.downsample.ScalarColumn;
import dev.cleat.kernels.internal.render.Axis;
import dev.cleat.kernels.internal.render.BrailleCanvas;
import dev.cleat.kernels.internal.render.Figure;
import dev.cleat.kernels.internal.render.Legend;
import dev.cleat.kernels.internal.render.Palette;
import dev.cleat.kernels.internal.render.Panel;
import dev.cleat.kernels.internal.render.PlotArea;
import dev.cleat.kernels.internal.render.Svg;
import dev.cleat.kernels.internal.render.SvgPathBuilder;
import dev.cleat.kernels.internal.render.TextAxes;
import dev.cleat.kernels.internal.render.XmlElement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A plot of values against their indices. If a block has several elements, the line becomes a band
 * from the block's minimum to its maximum (min-max decimation), so a single spike stays visible.
 */
public final class LinePlot implements Panel {
  /** One column's statistics for each block of the grid. */
  private record Series(ScalarColumn column, List<BlockStatistics> blocks) {}

  // Lengths in pixels.
  private static final int WIDTH = 600;
  private static final int HEIGHT = 240;
  private static final int COMPACT_HEIGHT = 120;
  private static final int PIXELS_PER_TEXT_ROW = 24;

  private static final int MULTI_SERIES_TEXT_ROW_COUNT = 4;
  private static final double Y_MARGIN_FRACTION = 0.04;

  /** Up to this many points, each has a marker. With more, only isolated points have one. */
  private static final int MAX_MARKER_COUNT = 64;

  private final BlockGrid grid;
  private final List<Series> seriesList;
  private final int height;

  private LinePlot(BlockGrid grid, List<Series> seriesList, int height) {
    this.grid = grid;
    this.seriesList = seriesList;
    this.height = height;
  }

  /** Creates a figure with one plot for each struct field, and one series for each scalar in it. */
  public static Figure createFigure(Buffer<?> buffer) {
    ColumnLayout layout = ColumnLayout.of(buffer.type());
    BlockGrid grid = BlockGrid.of(buffer.length(), 1, WIDTH);
    BufferDownsampler downsampler = new BufferDownsampler(buffer, grid);
    Map<String, List<Series>> seriesByField = new LinkedHashMap<>();
    for (ScalarColumn column : layout.columns()) {
      seriesByField
          .computeIfAbsent(column.fieldName(), _ -> new ArrayList<>())
          .add(new Series(column, downsampler.computeStatistics(column)));
    }
    int height = seriesByField.size() == 1 ? HEIGHT : COMPACT_HEIGHT;
    String captionSuffix =
        grid.isFullResolution()
            ? ""
            : ", the least and greatest of each " + formatInteger(grid.blockWidth());
    List<Panel> panels =
        seriesByField.values().stream()
            .<Panel>map(seriesList -> new LinePlot(grid, seriesList, height))
            .toList();
    return new Figure(buffer.label() + captionSuffix, panels, 1, Captions.formatFootnotes(layout));
  }

  @Override
  public String heading() {
    return Captions.formatHeading(seriesList.getFirst().column.fieldName(), mergeStatistics());
  }

  @Override
  public PlotArea computePlotArea() {
    return new PlotArea(
        WIDTH, height, computeXAxis(), PlotArea.computeBottomUpTicks(computeYAxis(), height));
  }

  @Override
  public double getRightMargin() {
    return seriesList.size() == 1 ? DEFAULT_RIGHT_MARGIN : createLegend().computeWidth();
  }

  @Override
  public XmlElement renderSvg() {
    List<XmlElement> elements = new ArrayList<>();
    elements.add(computePlotArea().renderAxes(/* hasGridLines= */ true));
    for (int i = 0; i < seriesList.size(); i++) {
      elements.add(renderSeriesSvg(seriesList.get(i).blocks, Palette.getSeriesColor(i)));
    }
    elements.add(renderNonFiniteMarks());
    if (seriesList.size() > 1) {
      elements.add(createLegend().renderSvg(WIDTH));
    }
    return XmlElement.of("g").withChildren(elements);
  }

  /** Text has no colors to distinguish series, so each series is plotted separately. */
  @Override
  public List<String> renderText() {
    boolean isMultiSeries = seriesList.size() > 1;
    int rowCount = isMultiSeries ? MULTI_SERIES_TEXT_ROW_COUNT : height / PIXELS_PER_TEXT_ROW;
    List<String> lines = new ArrayList<>();
    for (Series series : seriesList) {
      if (isMultiSeries) {
        lines.add(truncateText(series.column.name(), TERMINAL_WIDTH));
      }
      lines.addAll(renderSeriesText(series.blocks, rowCount));
    }
    return lines;
  }

  /**
   * Draws each run of blocks that have finite values: forwards through the maxima and, if the
   * series is downsampled, backwards through the minima, which outlines the band.
   */
  private XmlElement renderSeriesSvg(List<BlockStatistics> blocks, String color) {
    Axis yAxis = computeYAxis();
    boolean isBand = !grid.isFullResolution();
    SvgPathBuilder linePath = new SvgPathBuilder();
    SvgPathBuilder markerPath = new SvgPathBuilder();
    for (int runStart = 0, runEnd; runStart < blocks.size(); runStart = runEnd + 1) {
      runEnd = runStart;
      while (runEnd < blocks.size() && blocks.get(runEnd).hasFiniteValues()) {
        runEnd++;
      }
      for (int i = runStart; i < runEnd; i++) {
        double x = computeBlockX(i, WIDTH);
        double y = height * (1 - yAxis.toFraction(blocks.get(i).max()));
        if (i == runStart) {
          linePath.moveTo(x, y);
        } else {
          linePath.lineTo(x, y);
        }
        if (!isBand && (blocks.size() <= MAX_MARKER_COUNT || runEnd == runStart + 1)) {
          // A zero-length line with round caps is a dot.
          markerPath.moveTo(x, y);
          markerPath.lineTo(x, y);
        }
      }
      for (int i = runEnd - 1; isBand && i >= runStart; i--) {
        linePath.lineTo(
            computeBlockX(i, WIDTH), height * (1 - yAxis.toFraction(blocks.get(i).min())));
      }
    }
    return XmlElement.of(
            "g",
            "stroke",
            color,
            "stroke-linejoin",
            "round",
            "stroke-linecap",
            "round",
            "opacity",
            seriesList.size() > 1 && isBand ? "0.7" : "1")
        .withChildren(
            XmlElement.of(
                "path", "d", linePath, "stroke-width", 1.5, "fill", isBand ? color : "none"),
            XmlElement.of("path", "d", markerPath, "stroke-width", 5));
  }

  /** Draws a short vertical line above each block that contains a NaN or an infinity. */
  private XmlElement renderNonFiniteMarks() {
    StringBuilder path = new StringBuilder();
    for (int i = 0; i < grid.getBlockCount(); i++) {
      if (hasNonFiniteValues(i)) {
        path.append("M" + Svg.formatPoint(computeBlockX(i, WIDTH), -6) + "v8");
      }
    }
    return XmlElement.of(
        "path", "d", path, "stroke", Palette.toCssColor(Palette.ALERT_RGB), "stroke-width", 2);
  }

  private List<String> renderSeriesText(List<BlockStatistics> blocks, int rowCount) {
    BlockStatistics statistics = BlockStatistics.mergeAll(blocks);
    Axis yAxis = Axis.ofDataRange(statistics.min(), statistics.max(), 0, false);
    List<String> endLabels = formatNumberPair(yAxis.high(), yAxis.low());
    int columnCount = TextAxes.computePlotWidth(endLabels);
    int maxX = BrailleCanvas.CELL_WIDTH * columnCount - 1;
    int maxY = BrailleCanvas.CELL_HEIGHT * rowCount - 1;
    BrailleCanvas canvas = new BrailleCanvas(maxX + 1, maxY + 1);
    StringBuilder nonFiniteMarks = new StringBuilder(" ".repeat(columnCount));
    for (int i = 0; i < blocks.size(); i++) {
      BlockStatistics block = blocks.get(i);
      double x = computeBlockX(i, maxX);
      if (block.hasNonFiniteValues()) {
        nonFiniteMarks.setCharAt((int) Math.round(x) / BrailleCanvas.CELL_WIDTH, '!');
      }
      if (block.hasFiniteValues()) {
        int previousIndex = i > 0 && blocks.get(i - 1).hasFiniteValues() ? i - 1 : i;
        BlockStatistics previous = blocks.get(previousIndex);
        // Connect the nearest points of the two blocks' ranges, then draw this block's range.
        double startValue = Math.max(previous.min(), Math.min(block.min(), previous.max()));
        double endValue = Math.max(block.min(), Math.min(startValue, block.max()));
        double previousX = computeBlockX(previousIndex, maxX);
        drawLine(
            canvas, maxY, previousX, yAxis.toFraction(startValue), x, yAxis.toFraction(endValue));
        drawLine(canvas, maxY, x, yAxis.toFraction(block.min()), x, yAxis.toFraction(block.max()));
      }
    }
    List<String> rows = new ArrayList<>(canvas.renderRows());
    List<String> rowLabels = TextAxes.createEndLabels(endLabels.get(0), endLabels.get(1), rowCount);
    if (statistics.hasNonFiniteValues()) {
      rows.addFirst(nonFiniteMarks.toString());
      rowLabels.addFirst("");
    }
    return TextAxes.addAxes(rows, rowLabels, computeXAxis());
  }

  /** Draws a line. x is in dots, with x0 ≤ x1, and y is a fraction from 0 (bottom) to 1 (top). */
  private static void drawLine(
      BrailleCanvas canvas, int maxY, double x0, double y0, double x1, double y1) {
    int stepCount = 1 + (int) Math.max(x1 - x0, Math.abs(y1 - y0) * maxY);
    for (int i = 0; i <= stepCount; i++) {
      canvas.setDot(
          (int) Math.round(x0 + (x1 - x0) * i / stepCount),
          (int) Math.round(maxY * (1 - y0 - (y1 - y0) * i / stepCount)));
    }
  }

  /** Returns the x coordinate of a block's center, from 0 to {@code plotWidth}. */
  private double computeBlockX(int blockIndex, double plotWidth) {
    double centerIndex =
        blockIndex * (double) grid.blockWidth() + (grid.getCellCount(blockIndex) - 1) / 2.0;
    return plotWidth * computeXAxis().toFraction(centerIndex);
  }

  private boolean hasNonFiniteValues(int blockIndex) {
    return seriesList.stream()
        .anyMatch(series -> series.blocks.get(blockIndex).hasNonFiniteValues());
  }

  private Legend createLegend() {
    return new Legend(seriesList.stream().map(series -> series.column.name()).toList(), height);
  }

  private BlockStatistics mergeStatistics() {
    return BlockStatistics.mergeAll(
        seriesList.stream().flatMap(series -> series.blocks.stream()).toList());
  }

  private Axis computeXAxis() {
    return grid.width() == 1 ? Axis.ofCells(1) : new Axis(0, grid.width() - 1.0, true);
  }

  private Axis computeYAxis() {
    BlockStatistics statistics = mergeStatistics();
    boolean isInteger = seriesList.stream().noneMatch(series -> series.column.isFloatingPoint());
    return Axis.ofDataRange(statistics.min(), statistics.max(), Y_MARGIN_FRACTION, isInteger);
  }
}
