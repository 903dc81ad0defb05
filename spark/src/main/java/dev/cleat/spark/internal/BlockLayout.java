package dev.cleat.spark.internal;

import java.io.Serializable;

/**
 * The partitioning of a matrix into square blocks, of which those at the bottom and right edges may
 * be smaller. A block's key packs its row and column in the grid of blocks.
 */
public record BlockLayout(long rows, long columns, int blockSize) implements Serializable {
  /** The bit width of a row or column index, both in the grid and within a block. */
  static final int INDEX_BITS = 16;

  static final int INDEX_MASK = (1 << INDEX_BITS) - 1;

  /** A block of this size takes 128 MiB. */
  private static final int MAX_BLOCK_SIZE = 1 << 15;

  public BlockLayout {
    if (blockSize < 1 || blockSize > MAX_BLOCK_SIZE) {
      throw new IllegalArgumentException(
          "blockSize must be from 1 to %s, but was %s.".formatted(MAX_BLOCK_SIZE, blockSize));
    }
    if (rows < 0 || columns < 0) {
      throw new IllegalArgumentException(
          "rows and columns must be non-negative, but were %s and %s.".formatted(rows, columns));
    }
    if (Math.max(rows, columns) > (long) blockSize << INDEX_BITS) {
      throw new IllegalArgumentException(
          "A %s x %s bit matrix has more than %s blocks of %s along a dimension. Increase blockSize."
              .formatted(rows, columns, 1 << INDEX_BITS, blockSize));
    }
  }

  static long packKey(long row, long column) {
    return row << INDEX_BITS | column;
  }

  static int unpackRow(long key) {
    return (int) (key >> INDEX_BITS) & INDEX_MASK;
  }

  static int unpackColumn(long key) {
    return (int) key & INDEX_MASK;
  }

  int getBlockRowCount() {
    return (int) Math.ceilDiv(rows, blockSize);
  }

  int getBlockColumnCount() {
    return (int) Math.ceilDiv(columns, blockSize);
  }

  public long getBlockCount() {
    return (long) getBlockRowCount() * getBlockColumnCount();
  }

  /** Returns the key of the block at a row-major index. */
  public long getKeyAt(long index) {
    return packKey(index / getBlockColumnCount(), index % getBlockColumnCount());
  }

  public long getFirstRow(long key) {
    return (long) unpackRow(key) * blockSize;
  }

  public long getFirstColumn(long key) {
    return (long) unpackColumn(key) * blockSize;
  }

  public int getRowCount(long key) {
    return (int) Math.min(blockSize, rows - getFirstRow(key));
  }

  public int getColumnCount(long key) {
    return (int) Math.min(blockSize, columns - getFirstColumn(key));
  }

  @Override
  public String toString() {
    return "%s x %s bit matrix in blocks of %s".formatted(rows, columns, blockSize);
  }
}
