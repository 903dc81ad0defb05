package dev.cleat.kernels.internal.outofcore;

import dev.cleat.Context;
import dev.cleat.MemoryUse;
import dev.cleat.kernels.internal.bitmatmul.ProductExecutor;
import dev.cleat.kernels.internal.bitmatrix.BitLayout;
import dev.cleat.kernels.internal.bitmatrix.MatrixSize;

/**
 * Divides a streamed product into tiles, and the result's tiles into blocks that fit in device
 * memory. The schedule is output-stationary: a block stays on the device while the operand tiles
 * stream past it, so the result is transferred once. The left operand is uploaded once for each
 * column of blocks, and the right operand once for each row of blocks, except for the tiles that
 * are still cached from the previous block.
 *
 * @param tileRows the rows in a tile of the left operand or of the result
 * @param tileSize all other tile dimensions, in bits
 * @param blockHeight the height of a block, in tiles
 * @param blockWidth the width of a block, in tiles
 * @param slotCount the operand tiles that the device caches
 * @param rowMajor whether the blocks are traversed row by row, instead of column by column
 */
record BlockingPlan(
    long tileRows, int tileSize, int blockHeight, int blockWidth, int slotCount, boolean rowMajor) {
  /**
   * The tile size is reduced until this many tiles fit. With fewer, more bytes are transferred, and
   * the memory pool cannot retain a product's scratch buffer.
   */
  private static final int MIN_RESIDENT_TILES = 16;

  /** With this many tiles, any device is rarely transferring, so more gain nothing. */
  private static final int MAX_RESIDENT_TILES = 256;

  /** A product needs no more scratch memory than its two operands and its result occupy. */
  private static final int SCRATCH_TILES = 3;

  /** The slots for uploads in flight, beyond those that two steps of the depth occupy. */
  private static final int PREFETCH_SLOTS = 3;

  /** Returns the words that the context can allocate, if each buffer is rounded up by an eighth. */
  static long countAvailableWords(Context context) {
    MemoryUse memory = context.memory();
    // Unless the limit is lower, a quarter of the device is left to the driver and other programs.
    long reservedBytes = Math.max(0, memory.limit() - context.device().globalMemory() / 4 * 3);
    return Math.max(0, memory.freeBytes() - reservedBytes) / 9 * 8 / Long.BYTES;
  }

  /** Returns the largest tile size of which enough tiles fit. It divides {@code stripColumns}. */
  static int selectTileSize(long availableWords, int stripColumns) {
    int tileSize = stripColumns;
    while (tileSize > ProductExecutor.SUBPRODUCT_ALIGNMENT) {
      long tileWords = countWords(tileSize, tileSize);
      if (MIN_RESIDENT_TILES * tileWords <= availableWords - countScratchWords(tileWords)) {
        break;
      }
      tileSize /= 2;
    }
    return tileSize;
  }

  /** Returns the plan that uploads the fewest bytes or, if none fits, the smallest plan. */
  static BlockingPlan of(MatrixSize left, MatrixSize right, long availableWords, int stripColumns) {
    int tileSize = selectTileSize(availableWords, stripColumns);
    long tileWords = countWords(tileSize, tileSize);
    // Narrow tiles are made taller, so that each still amortizes its transfer and its launch.
    long maxTileColumns = Math.min(tileSize, Math.max(left.columns(), right.columns()));
    long tileRows = Math.min(left.rows(), tileWords / countWords(1, maxTileColumns));
    BlockingPlan best = new BlockingPlan(tileRows, tileSize, 1, 1, 2, true);
    long maxHeight = Math.min(Math.ceilDiv(left.rows(), tileRows), MAX_RESIDENT_TILES);
    long columnTileCount = Math.ceilDiv(right.columns(), tileSize);
    long budgetWords =
        Math.min(availableWords - countScratchWords(tileWords), MAX_RESIDENT_TILES * tileWords);
    double minUploadWords = Double.POSITIVE_INFINITY;
    for (int height = 1; height <= maxHeight; height++) {
      for (int width = 1;
          width <= Math.min(columnTileCount, MAX_RESIDENT_TILES / height);
          width++) {
        long operandWords = budgetWords - (long) height * width * best.countResultTileWords(right);
        int slotCount =
            (int) Math.min(MAX_RESIDENT_TILES, operandWords / best.countSlotWords(right));
        for (boolean rowMajor : new boolean[] {true, false}) {
          BlockingPlan candidate =
              new BlockingPlan(tileRows, tileSize, height, width, slotCount, rowMajor);
          if (slotCount >= 2 * Math.min(height, width) + PREFETCH_SLOTS
              && candidate.estimateUploadWords(left, right) < minUploadWords) {
            best = candidate;
            minUploadWords = candidate.estimateUploadWords(left, right);
          }
        }
      }
    }
    return best;
  }

  /** Returns the words in the largest tile of the result. */
  long countResultTileWords(MatrixSize right) {
    return countWords(tileRows, Math.min(tileSize, right.columns()));
  }

  /** Returns the words in the largest tile of either operand. */
  long countSlotWords(MatrixSize right) {
    long depth = Math.min(tileSize, right.rows());
    return Math.max(
        countWords(tileRows, depth), countWords(depth, Math.min(tileSize, right.columns())));
  }

  private double estimateUploadWords(MatrixSize left, MatrixSize right) {
    double blockRowCount = (double) Math.ceilDiv(left.rows(), blockHeight * tileRows);
    double blockColumnCount = (double) Math.ceilDiv(right.columns(), (long) blockWidth * tileSize);
    double stepCount = (double) Math.ceilDiv(right.rows(), tileSize);
    // Consecutive blocks share one operand's tiles, and traverse the depth in opposite directions.
    double hitRate = Math.min(1, slotCount / ((blockHeight + blockWidth) * stepCount));
    double leftUploadCount =
        blockColumnCount - (blockColumnCount - 1) * hitRate / (rowMajor ? 1 : blockRowCount);
    double rightUploadCount =
        blockRowCount - (blockRowCount - 1) * hitRate / (rowMajor ? blockColumnCount : 1);
    return (double) left.countWords() * leftUploadCount
        + (double) right.countWords() * rightUploadCount;
  }

  private static long countScratchWords(long tileWords) {
    return Math.max(SCRATCH_TILES * tileWords, ProductExecutor.MIN_SCRATCH_LIMIT_WORDS);
  }

  private static long countWords(long rows, long columns) {
    return rows * BitLayout.computeStride(columns);
  }
}
