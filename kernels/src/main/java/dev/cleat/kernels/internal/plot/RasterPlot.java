package dev.cleat.kernels.internal.plot;

import dev.cleat.kernels.internal.downsample.BlockGrid;
import dev.cleat.kernels.internal.render.Axis;
import dev.cleat.kernels.internal.render.Palette;
import dev.cleat.kernels.internal.render.Panel;
import dev.cleat.kernels.internal.render.PlotArea;
import dev.cleat.kernels.internal.render.XmlElement;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An image with one pixel for each block of a grid, between a row axis and a column axis.
 *
 * @param maxSize the preferred maximum length of the image's longer side, in screen pixels
 * @param circledBlocks the row-major indices of the blocks to mark with a circle, such as isolated
 *     NaNs
 * @param textLines the same plot rendered as text, for a terminal
 */
public record RasterPlot(
    String heading,
    BlockGrid grid,
    int maxSize,
    PngImage image,
    @Nullable ColorBar colorBar,
    List<Integer> circledBlocks,
    List<String> textLines)
    implements Panel {
  // Lengths in screen pixels.
  private static final int MAX_CELL_SIZE = 32;
  private static final int MIN_SIDE_LENGTH = 24;
  private static final int MIN_COLOR_BAR_HEIGHT = 96;
  private static final int COLOR_BAR_GAP = 16;
  private static final int CIRCLE_RADIUS = 6;

  /** The length by which a color bar may extend into the x axis's margin. */
  private static final int COLOR_BAR_OVERHANG = 12;

  @Override
  public PlotArea computePlotArea() {
    double cellSize =
        Math.min(MAX_CELL_SIZE, (double) maxSize / Math.max(grid.width(), grid.height()));
    if (cellSize >= 1 && grid.isFullResolution()) {
      cellSize = Math.floor(cellSize);
    }
    double width = computeSideLength(grid.getBlockColumnCount(), cellSize * grid.width());
    double height = computeSideLength(grid.getBlockRowCount(), cellSize * grid.height());
    Axis rowAxis = Axis.ofCells(grid.height());
    return new PlotArea(
        width,
        height,
        Axis.ofCells(grid.width()),
        height < 2 * MIN_SIDE_LENGTH
            ? rowAxis.computeTicks(/* maxIntervalCount= */ 1)
            : PlotArea.computeTopDownTicks(rowAxis, height));
  }

  @Override
  public double getRightMargin() {
    return DEFAULT_RIGHT_MARGIN
        + (colorBar == null ? 0 : colorBar.computeWidth(computeColorBarHeight()));
  }

  @Override
  public double getBottomMargin() {
    if (colorBar == null) {
      return PlotArea.BOTTOM_MARGIN;
    }
    double excessHeight = computeColorBarHeight() - COLOR_BAR_OVERHANG - computePlotArea().height();
    return PlotArea.BOTTOM_MARGIN + Math.max(0, excessHeight);
  }

  @Override
  public XmlElement renderSvg() {
    PlotArea area = computePlotArea();
    XmlElement imageElement =
        XmlElement.of(
                "image",
                "width",
                area.width(),
                "height",
                area.height(),
                "preserveAspectRatio",
                "none",
                "href",
                image.toDataUri())
            .withStyle("image-rendering", "pixelated");
    return XmlElement.of("g")
        .withChildren(imageElement, area.renderAxes(/* hasGridLines= */ false))
        .withChildren(circledBlocks.stream().map(index -> renderCircle(index, area)).toList())
        .withChildren(
            colorBar == null
                ? List.of()
                : colorBar.renderSvg(area.width() + COLOR_BAR_GAP, computeColorBarHeight()));
  }

  @Override
  public List<String> renderText() {
    return textLines;
  }

  /** Allows at least one screen pixel per block, because a browser would otherwise drop blocks. */
  private static double computeSideLength(int blockCount, double preferredLength) {
    return Math.max(Math.max(MIN_SIDE_LENGTH, blockCount), Math.rint(preferredLength));
  }

  private XmlElement renderCircle(int blockIndex, PlotArea area) {
    int row = blockIndex / grid.getBlockColumnCount();
    int column = blockIndex % grid.getBlockColumnCount();
    double x = (column + 0.5) * area.width() / grid.getBlockColumnCount();
    double y = (row + 0.5) * area.height() / grid.getBlockRowCount();
    return XmlElement.of("circle", "cx", x, "cy", y, "r", CIRCLE_RADIUS)
        .withStyle(
            "fill", "none", "stroke", Palette.toCssColor(Palette.ALERT_RGB), "stroke-width", 2);
  }

  private double computeColorBarHeight() {
    return Math.max(MIN_COLOR_BAR_HEIGHT, Math.min(computePlotArea().height(), maxSize / 2.0));
  }
}
