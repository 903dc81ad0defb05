package dev.cleat.kernels.internal.downsample;

import static java.lang.Math.ceilDiv;

/**
 * A partition of {@code width} × {@code height} cells into rectangular blocks, each of which is
 * downsampled to one pixel. All four sizes are in cells. Blocks are indexed in row-major order.
 */
public record BlockGrid(long width, long height, long blockWidth, long blockHeight) {
  /** The resolution that the short side of a long, thin grid keeps, if it has enough cells. */
  private static final int SHORT_SIDE_BLOCK_COUNT = 64;

  /**
   * Returns the grid with the smallest square blocks such that neither side has more than {@code
   * maxBlocksPerSide}. Blocks are not square if that would reduce a short side to too few blocks.
   */
  public static BlockGrid of(long width, long height, int maxBlocksPerSide) {
    long squareSize = ceilDiv(Math.max(width, height), maxBlocksPerSide);
    int shortSideBlockCount = Math.min(maxBlocksPerSide, SHORT_SIDE_BLOCK_COUNT);
    return new BlockGrid(
        width,
        height,
        Math.min(squareSize, ceilDiv(width, shortSideBlockCount)),
        Math.min(squareSize, ceilDiv(height, shortSideBlockCount)));
  }

  public int getBlockColumnCount() {
    return (int) ceilDiv(width, blockWidth);
  }

  public int getBlockRowCount() {
    return (int) ceilDiv(height, blockHeight);
  }

  public int getBlockCount() {
    return getBlockColumnCount() * getBlockRowCount();
  }

  /** Returns whether each block is a single cell, so that no reduction is needed. */
  public boolean isFullResolution() {
    return blockWidth == 1 && blockHeight == 1;
  }

  /**
   * Returns the number of cells in a block. Blocks at the right and bottom edges may be partial.
   */
  public long getCellCount(int blockIndex) {
    return Math.min(blockWidth, width - blockIndex % getBlockColumnCount() * blockWidth)
        * Math.min(blockHeight, height - blockIndex / getBlockColumnCount() * blockHeight);
  }

  /** Returns the index of the block that contains the cell at the row-major {@code cellIndex}. */
  public int getBlockIndex(int cellIndex) {
    return (int)
        (cellIndex / width / blockHeight * getBlockColumnCount() + cellIndex % width / blockWidth);
  }
}
