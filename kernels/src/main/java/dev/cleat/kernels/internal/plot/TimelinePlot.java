package dev.cleat.kernels.internal.plot;

import static dev.cleat.kernels.internal.render.LabelFormatter.TERMINAL_WIDTH;
import static dev.cleat.kernels.internal.render.LabelFormatter.formatCount;
import static dev.cleat.kernels.internal.render.LabelFormatter.truncateText;

import dev.cleat.Step;
import dev.cleat.diagnose.Profile;
import dev.cleat.kernels.internal.render.Axis;
import dev.cleat.kernels.internal.render.Axis.Tick;
import dev.cleat.kernels.internal.render.Figure;
import dev.cleat.kernels.internal.render.Legend;
import dev.cleat.kernels.internal.render.Palette;
import dev.cleat.kernels.internal.render.Panel;
import dev.cleat.kernels.internal.render.PlotArea;
import dev.cleat.kernels.internal.render.Svg;
import dev.cleat.kernels.internal.render.TextAxes;
import dev.cleat.kernels.internal.render.XmlElement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A Gantt chart of a profile's steps. Each queue is a row, and each of the kernels and transfers
 * with the longest total time is a series. If there are too many steps to draw individually, time
 * is divided into buckets, and stacked bars show each series' utilization of each bucket.
 */
public final class TimelinePlot implements Panel {
  /** One step. {@code start} and {@code end} are fractions of the profile's duration. */
  private record Span(int row, int series, double start, double end) {}

  private record SeriesKey(Step.Kind kind, String name) {}

  // Lengths in pixels.
  private static final int WIDTH = 540;
  private static final int ROW_HEIGHT = 36;
  private static final int BAR_HEIGHT = 28;
  private static final double BAR_GAP = 0.7;

  // Beyond these limits, the last row or series aggregates all remaining ones.
  private static final int MAX_ROW_COUNT = 12;
  private static final int MAX_SERIES_COUNT = 8;

  // These limits bound the size of the SVG.
  private static final int MAX_INDIVIDUAL_SPAN_COUNT = 500;
  private static final int MAX_BUCKETS_PER_ROW = 180;
  private static final int MAX_TOTAL_BUCKET_COUNT = 3 * MAX_BUCKETS_PER_ROW;

  private static final List<String> TIME_UNITS = List.of("ns", "µs", "ms", "s");

  private final List<String> rowLabels;
  private final List<String> seriesNames;
  private final List<Span> spans;
  private final Axis timeAxis;
  private final String timeUnit;

  private TimelinePlot(Profile profile) {
    List<Integer> queues = profile.steps().stream().map(Step::queue).distinct().sorted().toList();
    rowLabels = limitLabels(queues.stream().map(queue -> "queue " + queue).toList(), MAX_ROW_COUNT);
    Map<Integer, Integer> rowByQueue = new HashMap<>();
    queues.stream().limit(MAX_ROW_COUNT).forEach(queue -> rowByQueue.put(queue, rowByQueue.size()));

    List<Profile.Total> totals = profile.totals();
    seriesNames =
        limitLabels(totals.stream().map(TimelinePlot::formatSeriesName).toList(), MAX_SERIES_COUNT);
    Map<SeriesKey, Integer> seriesByKey = new HashMap<>();
    totals.stream()
        .limit(MAX_SERIES_COUNT)
        .forEach(total ->
            seriesByKey.put(new SeriesKey(total.kind(), total.name()), seriesByKey.size()));

    double durationNanos =
        Math.max(
            1, profile.steps().stream().mapToDouble(TimelinePlot::getEndNanos).max().orElse(0));
    spans =
        profile.steps().stream()
            .map(step ->
                new Span(
                    rowByQueue.getOrDefault(step.queue(), MAX_ROW_COUNT - 1),
                    seriesByKey.getOrDefault(
                        new SeriesKey(step.kind(), step.name()), MAX_SERIES_COUNT - 1),
                    Math.max(0, (double) step.start().toNanos() / durationNanos),
                    getEndNanos(step) / durationNanos))
            .toList();
    int unitIndex = Math.min(TIME_UNITS.size() - 1, (int) Math.log10(durationNanos) / 3);
    timeAxis = new Axis(0, durationNanos / Math.pow(1000, unitIndex), false);
    timeUnit = TIME_UNITS.get(unitIndex);
  }

  /** Creates the figure of {@code profile}, which must have at least one step. */
  public static Figure createFigure(Profile profile) {
    TimelinePlot plot = new TimelinePlot(profile);
    String caption =
        formatCount(profile.steps().size(), "step")
            + " over time, in "
            + plot.timeUnit
            + (plot.isAggregated() ? ". Bar height is the queue's utilization." : "");
    return Figure.of(caption, plot);
  }

  @Override
  public String heading() {
    return "";
  }

  @Override
  public PlotArea computePlotArea() {
    List<Tick> rowTicks =
        IntStream.range(0, rowLabels.size())
            .mapToObj(row -> new Tick((row + 0.5) / rowLabels.size(), rowLabels.get(row)))
            .toList();
    return new PlotArea(WIDTH, (double) ROW_HEIGHT * rowLabels.size(), timeAxis, rowTicks);
  }

  @Override
  public double getRightMargin() {
    return createLegend().computeWidth();
  }

  @Override
  public double getBottomMargin() {
    return Math.max(
        PlotArea.BOTTOM_MARGIN, createLegend().maxHeight() - computePlotArea().height());
  }

  @Override
  public XmlElement renderSvg() {
    List<StringBuilder> seriesPaths = seriesNames.stream().map(_ -> new StringBuilder()).toList();
    if (isAggregated()) {
      appendUtilizationBars(seriesPaths);
    } else {
      appendSpanBars(seriesPaths);
    }
    List<XmlElement> elements = new ArrayList<>();
    elements.add(computePlotArea().renderAxes(/* hasGridLines= */ true));
    for (int series = 0; series < seriesPaths.size(); series++) {
      elements.add(
          XmlElement.of(
              "path", "d", seriesPaths.get(series), "fill", Palette.getSeriesColor(series)));
    }
    elements.add(createLegend().renderSvg(WIDTH));
    return XmlElement.of("g").withChildren(elements);
  }

  /**
   * Each character is a bucket, and shows the letter of the series with the highest utilization.
   */
  @Override
  public List<String> renderText() {
    List<String> rows = new ArrayList<>();
    for (double[][] buckets : computeUtilization(TextAxes.computePlotWidth(rowLabels))) {
      StringBuilder row = new StringBuilder();
      for (double[] bucket : buckets) {
        int dominantSeries = 0;
        for (int series = 1; series < bucket.length; series++) {
          if (bucket[series] > bucket[dominantSeries]) {
            dominantSeries = series;
          }
        }
        row.append(bucket[dominantSeries] == 0 ? ' ' : getSeriesLetter(dominantSeries));
      }
      rows.add(row.toString());
    }
    List<String> lines = TextAxes.addAxes(rows, rowLabels, timeAxis);
    for (int series = 0; series < seriesNames.size(); series++) {
      lines.add(
          truncateText(getSeriesLetter(series) + "  " + seriesNames.get(series), TERMINAL_WIDTH));
    }
    return lines;
  }

  /**
   * Returns the fraction of each bucket that each series occupies, indexed by row, bucket and
   * series. Even a step of zero duration makes its entry positive, so that it stays visible.
   */
  double[][][] computeUtilization(int bucketCount) {
    double[][][] utilization = new double[rowLabels.size()][bucketCount][seriesNames.size()];
    for (Span span : spans) {
      double start = span.start * bucketCount;
      double end = span.end * bucketCount;
      int bucket = Math.min((int) start, bucketCount - 1);
      do {
        utilization[span.row][bucket][span.series] +=
            Math.max(Double.MIN_NORMAL, Math.min(end, bucket + 1) - Math.max(start, bucket));
      } while (++bucket < end);
    }
    return utilization;
  }

  private void appendSpanBars(List<StringBuilder> seriesPaths) {
    for (Span span : spans) {
      double barWidth = Math.max(1, (span.end - span.start) * WIDTH - BAR_GAP);
      seriesPaths
          .get(span.series)
          .append(
              Svg.formatBarPath(span.start * WIDTH, getBaselineY(span.row), barWidth, BAR_HEIGHT));
    }
  }

  private void appendUtilizationBars(List<StringBuilder> seriesPaths) {
    int bucketCount = Math.min(MAX_BUCKETS_PER_ROW, MAX_TOTAL_BUCKET_COUNT / rowLabels.size());
    double bucketWidth = (double) WIDTH / bucketCount;
    double[][][] utilization = computeUtilization(bucketCount);
    for (int row = 0; row < utilization.length; row++) {
      for (int bucket = 0; bucket < bucketCount; bucket++) {
        double cumulativeUtilization = 0;
        double stackHeight = 0;
        for (int series = 0; series < seriesPaths.size(); series++) {
          cumulativeUtilization += utilization[row][bucket][series];
          double newStackHeight = Math.ceil(Math.min(1, cumulativeUtilization) * BAR_HEIGHT);
          if (newStackHeight > stackHeight) {
            String bar =
                Svg.formatBarPath(
                    bucket * bucketWidth,
                    getBaselineY(row) - stackHeight,
                    bucketWidth,
                    newStackHeight - stackHeight);
            seriesPaths.get(series).append(bar);
          }
          stackHeight = newStackHeight;
        }
      }
    }
  }

  private boolean isAggregated() {
    return spans.size() > MAX_INDIVIDUAL_SPAN_COUNT;
  }

  private Legend createLegend() {
    return new Legend(seriesNames, (double) Svg.LINE_HEIGHT * seriesNames.size());
  }

  private static char getSeriesLetter(int series) {
    return (char) ('A' + series);
  }

  /** Returns the y coordinate of the bottom edge of a row's bars. */
  private static double getBaselineY(int row) {
    return row * ROW_HEIGHT + (ROW_HEIGHT + BAR_HEIGHT) / 2.0;
  }

  private static double getEndNanos(Step step) {
    return (double) step.start().plus(step.duration()).toNanos();
  }

  private static String formatSeriesName(Profile.Total total) {
    return total.kind() == Step.Kind.KERNEL
        ? total.name()
        : total.kind().name().toLowerCase(Locale.ROOT) + " " + total.name();
  }

  /** Returns at most {@code maxCount} labels. If any are omitted, the last one is "others". */
  private static List<String> limitLabels(List<String> labels, int maxCount) {
    return labels.size() <= maxCount
        ? labels
        : Stream.concat(labels.stream().limit(maxCount - 1), Stream.of("others")).toList();
  }
}
