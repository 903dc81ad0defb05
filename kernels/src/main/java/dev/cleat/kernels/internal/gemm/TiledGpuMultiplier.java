package dev.cleat.kernels.internal.gemm;

import dev.cleat.Device;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.device.KernelLaunches;
import java.util.List;

/**
 * One tile shape of the portable kernel in tiled_gpu.h.
 *
 * @param itemRows the rows of the tile that one work-item accumulates
 * @param stepBytes the depth of a step, in bytes of the accumulator type
 * @param groupsPerUnit the number of work-groups that keep a compute unit busy
 * @param multiplyAddsPerNano the rate of a busy compute unit, in floats
 */
record TiledGpuMultiplier(
    int rows,
    int columns,
    int itemRows,
    int itemColumns,
    int stepBytes,
    int groupsPerUnit,
    double multiplyAddsPerNano)
    implements GpuTileMultiplier {
  static final TiledGpuMultiplier LARGE = new TiledGpuMultiplier(128, 128, 8, 8, 64, 2, 155);
  static final TiledGpuMultiplier MEDIUM = new TiledGpuMultiplier(64, 64, 8, 4, 64, 4, 135);
  static final TiledGpuMultiplier SMALL = new TiledGpuMultiplier(32, 32, 4, 4, 64, 12, 70);
  static final TiledGpuMultiplier TALL = new TiledGpuMultiplier(128, 16, 4, 4, 64, 6, 75);
  static final TiledGpuMultiplier WIDE = new TiledGpuMultiplier(16, 128, 4, 4, 64, 6, 75);
  private static final List<TiledGpuMultiplier> SHAPES = List.of(LARGE, MEDIUM, SMALL, TALL, WIDE);

  /** The local memory that {@link #LARGE} needs, rounded up. */
  private static final int LARGE_LOCAL_BYTES = 40 << 10;

  /** The smallest depth that justifies a split. */
  private static final int MIN_SPLIT_DEPTH = 128;

  /** The cost of starting and storing a tile, as an equivalent depth. */
  private static final int OVERHEAD_DEPTH = 24;

  /** The shortest time of a step, which waits for one global load. */
  private static final double STEP_LATENCY_NANOS = 500;

  /** Lists the shapes that fit in a device's local memory, of which OpenCL guarantees 32 KiB. */
  static List<TiledGpuMultiplier> listShapes(Device device) {
    return device.localMemory() >= LARGE_LOCAL_BYTES ? SHAPES : SHAPES.subList(1, SHAPES.size());
  }

  @Override
  public long suggestSplitCount(Product product) {
    return Math.min(
        product.countComputeUnits() * groupsPerUnit / product.countTiles(rows, columns),
        product.k() / MIN_SPLIT_DEPTH);
  }

  @Override
  public double estimateNanos(Product product) {
    int sumBytes = product.getElementType().getSumType().bytes();
    long tilesPerUnit =
        Math.ceilDiv(product.countTiles(rows, columns), product.countComputeUnits());
    int step = stepBytes / sumBytes;
    double depth = (double) Sizes.roundUp(product.splitDepth(), step) + OVERHEAD_DEPTH;
    double tileNanos = depth * rows * columns * sumBytes / Float.BYTES / multiplyAddsPerNano;
    return Math.max((double) tilesPerUnit * tileNanos, depth / step * STEP_LATENCY_NANOS);
  }

  @Override
  public void multiply(Product product) {
    long tileCount = product.countTiles(rows, columns);
    for (long first = 0; first < tileCount; first += GpuKernels.MAX_GROUP_COUNT) {
      GpuKernels.getKernel(product, getKernelName())
          .run(
              createRange(Math.min(GpuKernels.MAX_GROUP_COUNT, tileCount - first)),
              product.createArguments(0L, first));
    }
  }

  Range createRange(long tileCount) {
    return KernelLaunches.createRange(
        tileCount, (long) (rows / itemRows) * (columns / itemColumns));
  }

  String getKernelName() {
    return "multiply_" + rows + "x" + columns;
  }

  /** Adds the kernel for this shape to a source from {@link ElementType#loadSource}. */
  Source addKernel(Source source) {
    return source.prelude(
        getKernelName(),
        """
        #define TILE_ROWS %s
        #define TILE_COLUMNS %s
        #define ITEM_ROWS %s
        #define ITEM_COLUMNS %s
        #define TILE_STEP (%s / SUM_BYTES)
        #define TILE_KERNEL %s
        #include "dev/cleat/kernels/internal/gemm/tiled_gpu.h"
        """
            .formatted(rows, columns, itemRows, itemColumns, stepBytes, getKernelName()));
  }
}
