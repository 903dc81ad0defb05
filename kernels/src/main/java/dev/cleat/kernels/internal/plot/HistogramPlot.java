package dev.cleat.kernels.internal.plot;

import static dev.cleat.kernels.internal.render.LabelFormatter.formatInteger;
import static dev.cleat.kernels.internal.render.LabelFormatter.formatNumber;

import dev.cleat.Buffer;
import dev.cleat.kernels.internal.downsample.BlockGrid;
import dev.cleat.kernels.internal.downsample.BlockStatistics;
import dev.cleat.kernels.internal.downsample.BufferDownsampler;
import dev.cleat.kernels.internal.downsample.ColumnLayout;
import dev.cleat.kernels.internal.downsample.ScalarColumn;
import dev.cleat.kernels.internal.render.Axis;
import dev.cleat.kernels.internal.render.Figure;
import dev.cleat.kernels.internal.render.Palette;
import dev.cleat.kernels.internal.render.Panel;
import dev.cleat.kernels.internal.render.PlotArea;
import dev.cleat.kernels.internal.render.Svg;
import dev.cleat.kernels.internal.render.TextAxes;
import dev.cleat.kernels.internal.render.XmlElement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The histogram of one column. A non-empty bin is always visible, however small its count. */
public final class HistogramPlot implements Panel {
  public static final int MAX_BIN_COUNT = 256;

  // Lengths in pixels.
  private static final int WIDTH = 576;
  private static final int HEIGHT = 240;
  private static final int COMPACT_WIDTH = 256;
  private static final int COMPACT_HEIGHT = 120;
  private static final double MIN_BAR_HEIGHT = 2;

  // Lengths in characters.
  private static final int TEXT_HEIGHT = 8;
  private static final int COMPACT_TEXT_HEIGHT = 4;
  private static final int MAX_TEXT_BAR_WIDTH = 8;

  /** The character at index i is filled to i eighths of its height. */
  private static final String BAR_CHARACTERS = " ▁▂▃▄▅▆▇█";

  /** The block count of the pass that finds the data range. It is enough to occupy a GPU. */
  private static final int RANGE_PASS_BLOCK_COUNT = 2048;

  private final String heading;
  private final HistogramBins bins;
  private final int seriesIndex;
  private final boolean isCompact;

  private HistogramPlot(String heading, HistogramBins bins, int seriesIndex, boolean isCompact) {
    this.heading = heading;
    this.bins = bins;
    this.seriesIndex = seriesIndex;
    this.isCompact = isCompact;
  }

  /**
   * Creates a figure with one histogram for each column of {@code buffer}.
   *
   * @param range the range of all histograms, or null to use each column's data range
   */
  public static Figure createFigure(Buffer<?> buffer, int binCount, @Nullable Axis range) {
    ColumnLayout layout = ColumnLayout.of(buffer.type());
    boolean isCompact = layout.totalColumnCount() > 1;
    BufferDownsampler downsampler =
        new BufferDownsampler(buffer, BlockGrid.of(buffer.length(), 1, RANGE_PASS_BLOCK_COUNT));
    List<Panel> panels = new ArrayList<>();
    for (ScalarColumn column : layout.columns()) {
      BlockStatistics statistics = BlockStatistics.mergeAll(downsampler.computeStatistics(column));
      HistogramBins bins =
          range == null
              ? HistogramBins.ofDataRange(buffer, column, statistics, binCount)
              : HistogramBins.ofRange(buffer, column, binCount, range);
      long outOfRangeCount =
          buffer.length() - statistics.getNonFiniteCount() - bins.getTotalCount();
      String heading =
          Captions.formatHeading(column.name(), statistics)
              + (outOfRangeCount > 0
                  ? ", " + formatInteger(outOfRangeCount) + " outside the range"
                  : "");
      panels.add(new HistogramPlot(heading, bins, panels.size(), isCompact));
    }
    return new Figure(
        buffer.label() + ", counted by value",
        panels,
        isCompact ? 2 : 1,
        Captions.formatFootnotes(layout));
  }

  HistogramBins getBins() {
    return bins;
  }

  @Override
  public String heading() {
    return heading;
  }

  @Override
  public PlotArea computePlotArea() {
    int height = isCompact ? COMPACT_HEIGHT : HEIGHT;
    return new PlotArea(
        isCompact ? COMPACT_WIDTH : WIDTH,
        height,
        bins.axis(),
        PlotArea.computeBottomUpTicks(computeCountAxis(), height));
  }

  @Override
  public XmlElement renderSvg() {
    PlotArea area = computePlotArea();
    double binWidth = area.width() / bins.counts().size();
    double barGap = binWidth < 4 ? 0 : Math.max(1, binWidth / 12);
    Axis countAxis = computeCountAxis();
    StringBuilder barPath = new StringBuilder();
    for (int i = 0; i < bins.counts().size(); i++) {
      long count = bins.counts().get(i);
      if (count > 0) {
        double barHeight =
            Math.max(MIN_BAR_HEIGHT, area.height() * countAxis.toFraction((double) count));
        barPath.append(
            Svg.formatBarPath(
                i * binWidth + barGap / 2, area.height(), binWidth - barGap, barHeight));
      }
    }
    return XmlElement.of("g")
        .withChildren(
            area.renderAxes(/* hasGridLines= */ true),
            XmlElement.of("path", "d", barPath, "fill", Palette.getSeriesColor(seriesIndex)));
  }

  @Override
  public List<String> renderText() {
    int plotWidth = TextAxes.computePlotWidth(List.of(formatInteger(bins.getTotalCount())));
    HistogramBins mergedBins = bins.mergeBins(Math.ceilDiv(bins.counts().size(), plotWidth));
    int barWidth = Math.min(MAX_TEXT_BAR_WIDTH, plotWidth / mergedBins.counts().size());
    int rowCount = isCompact ? COMPACT_TEXT_HEIGHT : TEXT_HEIGHT;
    double maxCount = (double) Math.max(1, mergedBins.getMaxCount());
    List<String> rows = new ArrayList<>();
    for (int row = rowCount - 1; row >= 0; row--) {
      StringBuilder line = new StringBuilder();
      for (long count : mergedBins.counts()) {
        int eighths = (int) Math.ceil(count / maxCount * 8 * rowCount) - 8 * row;
        line.repeat(BAR_CHARACTERS.charAt(Math.clamp(eighths, 0, 8)), barWidth);
      }
      rows.add(line.toString());
    }
    List<String> rowLabels = TextAxes.createEndLabels(formatNumber(maxCount), "0", rowCount);
    return TextAxes.addAxes(rows, rowLabels, mergedBins.axis());
  }

  /** Returns the y axis, which extends 4% beyond the highest bar. */
  private Axis computeCountAxis() {
    return new Axis(0, 1.04 * Math.max(1, bins.getMaxCount()), true);
  }
}
