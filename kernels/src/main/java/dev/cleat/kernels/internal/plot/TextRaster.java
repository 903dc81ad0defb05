package dev.cleat.kernels.internal.plot;

import static dev.cleat.kernels.internal.render.LabelFormatter.formatInteger;

import dev.cleat.kernels.internal.downsample.BlockGrid;
import dev.cleat.kernels.internal.render.Axis;
import dev.cleat.kernels.internal.render.BrailleCanvas;
import dev.cleat.kernels.internal.render.TextAxes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Renders a raster plot for a terminal. The input is one intensity, from 0 to 1 or NaN, for each
 * block of a grid. It is pooled further, over a grid whose cells are those blocks.
 */
final class TextRaster {
  /** The characters for intensities from 0 to 1. */
  static final String SHADE_CHARACTERS = " ░▒▓█";

  static final int MAX_ROW_COUNT = 24;

  /** A bit matrix with at most this many rows and columns is drawn with two characters per bit. */
  private static final int MAX_SMALL_MATRIX_SIZE = 32;

  /** If a larger fraction of the braille dots would be set, a bit matrix is drawn in shades. */
  private static final double MAX_DOT_DENSITY = 0.9;

  private enum Pooling {
    MEAN,
    MAX
  }

  private TextRaster() {}

  /** Renders the mean intensity under each character as a shade, or "!" if any is NaN. */
  static List<String> renderMeans(double[] intensities, BlockGrid grid, int maxRowCount) {
    return renderShades(intensities, grid, maxRowCount, Pooling.MEAN);
  }

  /**
   * Renders a bit matrix, in which a NaN intensity marks a block without set bits. Other blocks
   * become braille dots or, if nearly all dots would be set, the shade of their maximum intensity.
   */
  static List<String> renderBits(double[] intensities, BlockGrid grid) {
    if (Math.max(grid.width(), grid.height()) <= MAX_SMALL_MATRIX_SIZE) {
      return addAxes(renderRows(grid, i -> Double.isNaN(intensities[i]) ? "· " : "██"), grid);
    }
    long blocksPerDot =
        Math.max(
            Math.ceilDiv(
                grid.getBlockColumnCount(), BrailleCanvas.CELL_WIDTH * computePlotWidth(grid)),
            Math.ceilDiv(grid.getBlockRowCount(), BrailleCanvas.CELL_HEIGHT * MAX_ROW_COUNT));
    BlockGrid dotGrid =
        new BlockGrid(
            grid.getBlockColumnCount(), grid.getBlockRowCount(), blocksPerDot, blocksPerDot);
    int[] dotIndices =
        IntStream.range(0, intensities.length)
            .filter(i -> !Double.isNaN(intensities[i]))
            .map(dotGrid::getBlockIndex)
            .distinct()
            .toArray();
    if (blocksPerDot > 1 && dotIndices.length > MAX_DOT_DENSITY * dotGrid.getBlockCount()) {
      double lightestShade = 1.0 / SHADE_CHARACTERS.length();
      double[] shiftedIntensities =
          Arrays.stream(intensities)
              .map(intensity -> lightestShade + (Double.isNaN(intensity) ? 0 : intensity))
              .toArray();
      return renderShades(shiftedIntensities, grid, MAX_ROW_COUNT, Pooling.MAX);
    }
    int dotsPerRow = dotGrid.getBlockColumnCount();
    BrailleCanvas canvas = new BrailleCanvas(dotsPerRow, dotGrid.getBlockRowCount());
    for (int dotIndex : dotIndices) {
      canvas.setDot(dotIndex % dotsPerRow, dotIndex / dotsPerRow);
    }
    return addAxes(canvas.renderRows(), grid);
  }

  private static List<String> renderShades(
      double[] intensities, BlockGrid grid, int maxRowCount, Pooling pooling) {
    // A character is half as wide as it is high.
    double aspectRatio = 2.0 * grid.width() / grid.height();
    int width = (int) Math.max(8, Math.min(computePlotWidth(grid), maxRowCount * aspectRatio));
    int height = (int) Math.max(4, Math.min(maxRowCount, width / aspectRatio));
    BlockGrid characterGrid =
        new BlockGrid(
            grid.getBlockColumnCount(),
            grid.getBlockRowCount(),
            Math.ceilDiv(grid.getBlockColumnCount(), width),
            Math.ceilDiv(grid.getBlockRowCount(), height));
    double[] pooled = new double[characterGrid.getBlockCount()];
    for (int i = 0; i < intensities.length; i++) {
      int index = characterGrid.getBlockIndex(i);
      pooled[index] =
          switch (pooling) {
            case MEAN -> pooled[index] + intensities[i] / characterGrid.getCellCount(index);
            case MAX -> Math.max(pooled[index], intensities[i]);
          };
    }
    int repeatCount = 2 * characterGrid.getBlockColumnCount() <= width ? 2 : 1;
    return addAxes(
        renderRows(characterGrid, i -> selectShade(pooled[i]).repeat(repeatCount)), grid);
  }

  private static String selectShade(double intensity) {
    int shadeCount = SHADE_CHARACTERS.length();
    int index = Math.min((int) (intensity * shadeCount), shadeCount - 1);
    return Double.isNaN(intensity) ? "!" : SHADE_CHARACTERS.substring(index, index + 1);
  }

  private static List<String> renderRows(BlockGrid grid, IntFunction<String> blockRenderer) {
    List<String> rows = new ArrayList<>();
    int columnCount = grid.getBlockColumnCount();
    for (int rowStart = 0; rowStart < grid.getBlockCount(); rowStart += columnCount) {
      rows.add(
          IntStream.range(rowStart, rowStart + columnCount)
              .mapToObj(blockRenderer)
              .collect(Collectors.joining()));
    }
    return rows;
  }

  private static int computePlotWidth(BlockGrid grid) {
    return TextAxes.computePlotWidth(List.of(formatInteger(grid.height())));
  }

  private static List<String> addAxes(List<String> rows, BlockGrid grid) {
    return TextAxes.addAxes(
        rows,
        TextAxes.createEndLabels("0", formatInteger(grid.height() - 1), rows.size()),
        Axis.ofCells(grid.width()));
  }
}
