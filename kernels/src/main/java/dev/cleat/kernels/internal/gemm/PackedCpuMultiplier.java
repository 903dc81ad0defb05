package dev.cleat.kernels.internal.gemm;

import dev.cleat.Buffer;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.device.KernelLaunches;

/** Launches packed_cpu.h, with tiles that divide evenly among the threads. */
final class PackedCpuMultiplier implements Multiplier {
  static final PackedCpuMultiplier INSTANCE = new PackedCpuMultiplier();

  static final int MICRO_ROWS = 6;
  static final int BLOCK_ROWS = 96;
  static final int BLOCK_DEPTH = 256;

  /** The distance between packed rows of a. The padding spreads them over the cache sets. */
  static final int A_PITCH = BLOCK_DEPTH + 16;

  /** The widest panel of b, that of floats with AVX-512. */
  private static final int COLUMN_ALIGNMENT = 64;

  /** The kernel packs blocks of this many rows and columns. */
  private static final int PACK_SIDE = 8;

  private static final int MAX_TILE_SIDE = 1056;

  /** A result with no such tile for each thread is divided along its depth instead. */
  private static final int MIN_TILE_SIDE = 128;

  private static final int MIN_SPLIT_DEPTH = 2 * BLOCK_DEPTH;

  /** With this many tiles for each thread, one more or less does not matter. */
  private static final int BALANCED_TILES_PER_THREAD = 8;

  private record Tile(int rows, int columns) {}

  private PackedCpuMultiplier() {}

  @Override
  public long suggestSplitCount(Product product) {
    return Math.min(
        CpuKernels.countThreads(product) / product.countTiles(MIN_TILE_SIDE, MIN_TILE_SIDE),
        product.k() / MIN_SPLIT_DEPTH);
  }

  @Override
  public void multiply(Product product) {
    long maxThreadCount = CpuKernels.countThreads(product);
    Tile tile = selectTile(product, maxThreadCount);
    long tileCount = product.countTiles(tile.rows, tile.columns);
    long threadCount = Math.min(maxThreadCount, tileCount);
    long panelDepth = Sizes.roundUp(Math.min(product.splitDepth(), BLOCK_DEPTH), PACK_SIDE);
    long savedRows = product.splitDepth() > BLOCK_DEPTH ? tile.rows : 0;
    long scratchLength = BLOCK_ROWS * A_PITCH + (panelDepth + savedRows) * tile.columns;
    try (Buffer<?> scratch =
        product
            .getContext()
            .uninitialized(product.getElementType().getSumType(), threadCount * scratchLength)) {
      CpuKernels.getKernel(product, "multiply_packed")
          .run(
              KernelLaunches.createRange(threadCount, 1),
              product.createArguments(
                  tileCount, tile.rows, tile.columns, scratch, scratchLength, panelDepth));
    }
  }

  /** Divides the longer side of the largest tile until each thread has as many tiles. */
  private static Tile selectTile(Product product, long threadCount) {
    long rowParts = Math.ceilDiv(product.m(), MAX_TILE_SIDE);
    long columnParts = Math.ceilDiv(product.n(), MAX_TILE_SIDE);
    while (true) {
      Tile tile =
          new Tile(
              (int) Sizes.roundUp(Math.ceilDiv(product.m(), rowParts), MICRO_ROWS),
              (int) Sizes.roundUp(Math.ceilDiv(product.n(), columnParts), COLUMN_ALIGNMENT));
      long tileCount = product.countTiles(tile.rows, tile.columns);
      if (tileCount % threadCount == 0
          || tileCount >= BALANCED_TILES_PER_THREAD * threadCount
          || Math.max(tile.rows, tile.columns) <= COLUMN_ALIGNMENT) {
        return tile;
      }
      if (tile.rows >= tile.columns) {
        rowParts++;
      } else {
        columnParts++;
      }
    }
  }
}
