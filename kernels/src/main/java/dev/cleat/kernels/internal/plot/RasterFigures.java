package dev.cleat.kernels.internal.plot;

import static dev.cleat.kernels.internal.render.LabelFormatter.formatCount;
import static dev.cleat.kernels.internal.render.LabelFormatter.formatInteger;
import static dev.cleat.kernels.internal.render.LabelFormatter.formatNumber;
import static dev.cleat.kernels.internal.render.LabelFormatter.formatNumberPair;

import dev.cleat.Buffer;
import dev.cleat.Image2D;
import dev.cleat.Type;
import dev.cleat.kernels.internal.downsample.BlockGrid;
import dev.cleat.kernels.internal.downsample.BlockPopcount;
import dev.cleat.kernels.internal.downsample.BlockStatistics;
import dev.cleat.kernels.internal.downsample.BufferDownsampler;
import dev.cleat.kernels.internal.downsample.ColumnLayout;
import dev.cleat.kernels.internal.downsample.ScalarColumn;
import dev.cleat.kernels.internal.render.Axis;
import dev.cleat.kernels.internal.render.Figure;
import dev.cleat.kernels.internal.render.Palette;
import dev.cleat.kernels.internal.render.Panel;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.DoubleToIntFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Creates the figures of heat maps, bit matrices and images. */
public final class RasterFigures {
  /** The longer side of a figure's plot area, in screen pixels. */
  private static final int MAX_SIZE = 512;

  /** The resolution of heat maps and density plots, which keeps their PNG under 64 KB. */
  private static final int MAX_BLOCKS_PER_SIDE = 256;

  private static final int EMPTY_BLOCK_RGB = 0xf1f2f5;
  private static final int MAX_CIRCLE_COUNT = 32;

  /** The color scale is logarithmic if the highest density exceeds the lowest by this factor. */
  private static final int LOG_SCALE_MIN_RATIO = 100;

  private RasterFigures() {}

  /** Creates a figure with one heat map of block means for each scalar column of {@code buffer}. */
  public static Figure createHeatMap(Buffer<?> buffer, long width) {
    ColumnLayout layout = ColumnLayout.of(buffer.type());
    int panelsPerRow = layout.totalColumnCount() > 1 ? 2 : 1;
    BlockGrid grid =
        BlockGrid.of(width, buffer.length() / width, MAX_BLOCKS_PER_SIDE / panelsPerRow);
    BufferDownsampler downsampler = new BufferDownsampler(buffer, grid);
    List<Panel> panels = new ArrayList<>();
    for (ScalarColumn column : layout.columns()) {
      panels.add(
          createHeatMapPanel(column, downsampler.computeStatistics(column), grid, panelsPerRow));
    }
    String caption =
        "%s as %s of %s%s"
            .formatted(
                buffer.label(),
                formatCount(grid.height(), "row"),
                formatInteger(width),
                describeDownsampling("mean", grid));
    return new Figure(caption, panels, panelsPerRow, Captions.formatFootnotes(layout));
  }

  /**
   * Creates a figure of a bit matrix's set bits, or of their density per block if it is large. A
   * block has the background color only if none of its bits is set.
   *
   * @param rowStride the distance between rows in {@code words}
   */
  public static Figure createBitMatrixFigure(
      Buffer<long[]> words, long rowCount, long columnCount, long rowStride) {
    boolean fitsPlotArea = Math.max(rowCount, columnCount) <= MAX_SIZE;
    BlockGrid grid =
        BlockGrid.of(columnCount, rowCount, fitsPlotArea ? MAX_SIZE : MAX_BLOCKS_PER_SIDE);
    long[] setBitCounts = BlockPopcount.countSetBits(grid, words, rowStride);
    // In percent, and NaN for an empty block.
    double[] densities = new double[setBitCounts.length];
    Arrays.setAll(
        densities,
        i -> setBitCounts[i] == 0 ? Double.NaN : 100.0 * setBitCounts[i] / grid.getCellCount(i));
    DoubleSummaryStatistics range =
        Arrays.stream(densities).filter(density -> density > 0).summaryStatistics();
    boolean isLogScale = range.getMax() > LOG_SCALE_MIN_RATIO * range.getMin();
    Axis axis =
        isLogScale
            ? new Axis(Math.log10(range.getMin()), Math.log10(range.getMax()), true)
            : new Axis(0, range.getCount() == 0 ? 100 : range.getMax(), false);
    DoubleUnaryOperator scale = isLogScale ? Math::log10 : DoubleUnaryOperator.identity();
    double[] intensities = Arrays.stream(densities).map(scale).map(axis::toFraction).toArray();
    // Reversed viridis, without its yellow end, which has too little contrast with the background.
    DoubleToIntFunction colormap = intensity -> Palette.interpolateViridis(0.7 * (1 - intensity));

    RasterPlot plot =
        new RasterPlot(
            "",
            grid,
            MAX_SIZE,
            PngImage.ofIntensities(intensities, grid, colormap, EMPTY_BLOCK_RGB),
            fitsPlotArea || range.getCount() == 0
                ? null
                : new ColorBar(colormap, axis, label -> formatPercentage(label, isLogScale)),
            List.of(),
            TextRaster.renderBits(intensities, grid));
    String caption =
        "%s × %s bits, %s set%s"
            .formatted(
                formatInteger(rowCount),
                formatInteger(columnCount),
                formatInteger(Arrays.stream(setBitCounts).sum()),
                describeDownsampling("density", grid));
    return Figure.of(caption, plot);
  }

  /** Creates a figure of an image's pixels or block means. Float channels are clamped to [0, 1]. */
  public static Figure createImageFigure(Image2D<?> image) {
    BlockGrid grid = BlockGrid.of(image.width(), image.height(), MAX_SIZE);
    List<ScalarColumn> columns = ColumnLayout.of(image.format().pixel()).columns();
    List<List<BlockStatistics>> channels;
    try (Buffer<?> pixels = image.toBuffer()) {
      BufferDownsampler downsampler = new BufferDownsampler(pixels, grid);
      channels = columns.stream().map(downsampler::computeStatistics).toList();
    }
    double channelScale = 255 / getFullIntensity(columns.getFirst().scalarType());
    boolean isGrayscale = channels.size() == 1;
    int[] argbPixels = new int[grid.getBlockCount()];
    double[] luma = new double[argbPixels.length];
    for (int i = 0; i < argbPixels.length; i++) {
      int[] rgba = {0, 0, 0, 255};
      for (int channel = 0; channel < (isGrayscale ? 3 : channels.size()); channel++) {
        double mean = channels.get(isGrayscale ? 0 : channel).get(i).mean();
        rgba[channel] = (int) Math.round(Math.clamp(mean * channelScale, 0, 255));
      }
      argbPixels[i] = rgba[3] << 24 | rgba[0] << 16 | rgba[1] << 8 | rgba[2];
      luma[i] = (0.3 * rgba[0] + 0.59 * rgba[1] + 0.11 * rgba[2]) * rgba[3] / (255 * 255);
      for (List<BlockStatistics> channel : channels) {
        if (channel.get(i).hasNonFiniteValues()) {
          argbPixels[i] = 0xff << 24 | Palette.ALERT_RGB;
          luma[i] = Double.NaN;
        }
      }
    }
    BlockStatistics statistics =
        BlockStatistics.mergeAll(channels.stream().flatMap(List::stream).toList());
    RasterPlot plot =
        new RasterPlot(
            statistics.hasNonFiniteValues() ? Captions.formatHeading("", statistics) : "",
            grid,
            MAX_SIZE,
            PngImage.ofArgb(argbPixels, grid),
            null,
            selectCircledBlocks(luma),
            TextRaster.renderMeans(luma, grid, TextRaster.MAX_ROW_COUNT));
    return Figure.of(image + describeDownsampling("mean", grid), plot);
  }

  /** Returns the channel value that is shown at full intensity. */
  private static double getFullIntensity(Type<?> channelType) {
    boolean isFloatingPoint = channelType.equals(Type.FLOAT) || channelType.equals(Type.HALF);
    return isFloatingPoint ? 1 : (1 << (channelType.bytes() * Byte.SIZE)) - 1;
  }

  private static RasterPlot createHeatMapPanel(
      ScalarColumn column, List<BlockStatistics> blocks, BlockGrid grid, int panelsPerRow) {
    DoubleSummaryStatistics means =
        blocks.stream()
            .filter(BlockStatistics::hasFiniteValues)
            .mapToDouble(BlockStatistics::mean)
            .summaryStatistics();
    Axis axis =
        Axis.ofDataRange(
            means.getCount() == 0 ? Double.NaN : means.getMin(),
            means.getMax(),
            0,
            !column.isFloatingPoint() && grid.isFullResolution());
    double[] intensities =
        blocks.stream()
            .mapToDouble(
                block -> block.hasNonFiniteValues() ? Double.NaN : axis.toFraction(block.mean()))
            .toArray();
    List<String> textLines =
        new ArrayList<>(
            TextRaster.renderMeans(intensities, grid, TextRaster.MAX_ROW_COUNT / panelsPerRow));
    textLines.add(
        String.join(
            " [" + TextRaster.SHADE_CHARACTERS + "] ", formatNumberPair(axis.low(), axis.high())));
    return new RasterPlot(
        Captions.formatHeading(column.name(), BlockStatistics.mergeAll(blocks)),
        grid,
        MAX_SIZE / panelsPerRow,
        PngImage.ofIntensities(intensities, grid, Palette::interpolateViridis, Palette.ALERT_RGB),
        new ColorBar(Palette::interpolateViridis, axis, UnaryOperator.identity()),
        selectCircledBlocks(intensities),
        textLines);
  }

  /** Returns the indices of the NaN blocks if they are few enough to be overlooked, else none. */
  private static List<Integer> selectCircledBlocks(double[] intensities) {
    List<Integer> nanBlocks =
        IntStream.range(0, intensities.length)
            .filter(i -> Double.isNaN(intensities[i]))
            .boxed()
            .toList();
    return nanBlocks.size() <= MAX_CIRCLE_COUNT ? nanBlocks : List.of();
  }

  /** Returns a caption suffix such as ", the mean of each 4 × 4", or "" at full resolution. */
  private static String describeDownsampling(String statisticName, BlockGrid grid) {
    return grid.isFullResolution()
        ? ""
        : ", the %s of each %s × %s"
            .formatted(
                statisticName, formatInteger(grid.blockHeight()), formatInteger(grid.blockWidth()));
  }

  /** On a logarithmic scale, {@code tickLabel} is the decimal exponent of the percentage. */
  private static String formatPercentage(String tickLabel, boolean isLogScale) {
    return (isLogScale ? formatNumber(Math.pow(10, Integer.parseInt(tickLabel))) : tickLabel) + "%";
  }
}
