package dev.cleat.kernels.internal.gemm;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Device;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Source;
import dev.cleat.Type;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.device.HopperPtx;
import dev.cleat.kernels.internal.device.KernelLaunches;

/**
 * A multiplier that packs both operands and multiplies them on Hopper's tensor cores, as
 * hopper_panels.h describes.
 *
 * @param panelsPerTile the number of panels of b in a tile
 * @param stepDepth the depth of a packed block
 * @param multiplyAddsPerNano the rate of one compute unit
 * @param maxScratchBytes the size of the packed operands above which a product runs in parts
 */
record HopperMultiplier(
    ElementType type,
    String fileName,
    int panelsPerTile,
    int stepDepth,
    double multiplyAddsPerNano,
    long maxScratchBytes)
    implements GpuTileMultiplier {
  private static final long MAX_SCRATCH_BYTES = 2L << 30;

  static final HopperMultiplier HALF =
      new HopperMultiplier(ElementType.HALF, "hopper_half.cl", 2, 64, 2800, MAX_SCRATCH_BYTES);
  static final HopperMultiplier FLOAT =
      new HopperMultiplier(ElementType.FLOAT, "hopper_float.cl", 1, 64, 750, MAX_SCRATCH_BYTES);
  static final HopperMultiplier DOUBLE =
      new HopperMultiplier(ElementType.DOUBLE, "hopper_double.cl", 1, 16, 210, MAX_SCRATCH_BYTES);

  /** The tiles that the float kernel flags are recomputed in this shape, which equals its own. */
  private static final TiledGpuMultiplier FALLBACK = TiledGpuMultiplier.LARGE;

  private static final int PANEL_VECTORS = 128;
  private static final int PACK_GROUP_SIZE = 256;

  /** Eight consumer warps and the producer warp. */
  private static final int MULTIPLY_GROUP_SIZE = 288;

  /** The length of a VectorStatistics in hopper_float.cl. */
  private static final int STATISTICS_INTS = 4;

  /** The most tiles of one launch, which keeps tile indices and global sizes within 32 bits. */
  private static final long MAX_TILE_COUNT = GpuKernels.MAX_GROUP_COUNT;

  private static final int MIN_SPLIT_DEPTH = 512;

  /** The time to start and store a tile. */
  private static final double TILE_OVERHEAD_NANOS = 3000;

  @Override
  public long suggestSplitCount(Product product) {
    return Math.min(
        product.countComputeUnits() / countTiles(product), product.k() / MIN_SPLIT_DEPTH);
  }

  @Override
  public double estimateNanos(Product product) {
    boolean isFloat = type == ElementType.FLOAT;
    double unitCount = (double) product.countComputeUnits();
    double packedBytes = (double) countPackedBytes(product) * (double) product.countTasks();
    // The operands are read, written and read again. Floats are read once more for their maxima.
    double memoryNanos = packedBytes / (BYTES_PER_NANO * unitCount);
    return (isFloat ? 5 : 1) * LAUNCH_NANOS
        + (isFloat ? 3 : 2) * memoryNanos
        + Math.max(memoryNanos, estimateTileNanos(product));
  }

  /** Estimates the time of the tensor cores' work. */
  double estimateTileNanos(Product product) {
    double tileNanos =
        (double) Sizes.roundUp(product.splitDepth(), stepDepth)
            * (PANEL_VECTORS * getTileColumns() / multiplyAddsPerNano);
    long waveCount = Math.ceilDiv(countTiles(product), product.countComputeUnits());
    return (double) waveCount * (tileNanos + TILE_OVERHEAD_NANOS);
  }

  @Override
  public void multiply(Product product) {
    Device device = product.getContext().device();
    long scratchLimit = Math.min(maxScratchBytes, device.maxAllocation());
    long maxTaskCount =
        Math.min(
            scratchLimit / countPackedBytes(product),
            MAX_TILE_COUNT / (countTiles(product) / product.countTasks()));
    if (maxTaskCount == 0 && Math.max(product.m(), product.n()) > getTileColumns()) {
      multiplyHalves(product);
      return;
    }
    long partSize = Math.max(1, maxTaskCount);
    for (long first = 0; first < product.countTasks(); first += partSize) {
      multiplyTasks(product, first, Math.min(partSize, product.countTasks() - first));
    }
  }

  Source createSource() {
    Source source = createSource(fileName, MULTIPLY_GROUP_SIZE);
    return type == ElementType.FLOAT
        ? FALLBACK.addKernel(source.define("HAS_TILE_FLAGS", 1))
        : source;
  }

  /** Loads a kernel file with the macros that hopper_panels.h needs for these tiles. */
  Source createSource(String kernelFileName, int groupSize) {
    return HopperPtx.retargetToSm90a(
        type.loadSource(kernelFileName)
            .define("PANEL_VECTORS", PANEL_VECTORS)
            .define("PANEL_BYTES", getPanelBytes())
            .define("B_PANELS_PER_TILE", panelsPerTile)
            .define("STEP_DEPTH", stepDepth)
            .define("PACK_GROUP_SIZE", PACK_GROUP_SIZE)
            .define("MULTIPLY_GROUP_SIZE", groupSize));
  }

  /** Divides the longer side of c in two. */
  private void multiplyHalves(Product product) {
    boolean dividesRows = product.m() >= product.n();
    Product oriented = dividesRows ? product : product.transpose();
    long middle = Sizes.roundUp(oriented.m() / 2, getTileColumns());
    Product first = oriented.sliceRows(0, middle);
    Product second = oriented.sliceRows(middle, oriented.m() - middle);
    multiply(dividesRows ? first : first.transpose());
    multiply(dividesRows ? second : second.transpose());
  }

  private void multiplyTasks(Product product, long firstTask, long taskCount) {
    Context context = product.getContext();
    long packedBytes = countPackedBytes(product) * taskCount;
    long tileCount = countTiles(product) / product.countTasks() * taskCount;
    Range blocks = KernelLaunches.createRange(packedBytes / getPanelBytes(), PACK_GROUP_SIZE);
    Range persistent =
        KernelLaunches.createRange(
            Math.min(tileCount, product.countComputeUnits()), MULTIPLY_GROUP_SIZE);
    try (Buffer<?> packed = context.uninitialized(Type.UCHAR, packedBytes)) {
      if (type != ElementType.FLOAT) {
        Object[] arguments = product.createArguments(firstTask, taskCount, packed);
        getKernel(context, "pack").run(blocks, arguments);
        getKernel(context, "multiply").run(persistent, arguments);
        return;
      }
      long statisticsLength = countPackedVectors(product) * taskCount * STATISTICS_INTS;
      try (Buffer<?> statistics = context.buffer(Type.UINT, statisticsLength);
          Buffer<?> tileFlags = context.buffer(Type.UINT, tileCount)) {
        getKernel(context, "find_maxima")
            .run(blocks, product.createArguments(firstTask, taskCount, statistics));
        getKernel(context, "pack")
            .run(blocks, product.createArguments(firstTask, taskCount, packed, statistics));
        getKernel(context, "multiply")
            .run(
                persistent,
                product.createArguments(firstTask, taskCount, packed, statistics, tileFlags));
        getKernel(context, FALLBACK.getKernelName())
            .run(
                FALLBACK.createRange(tileCount), product.createArguments(firstTask, tileFlags, 0L));
      }
    }
  }

  private int getTileColumns() {
    return panelsPerTile * PANEL_VECTORS;
  }

  private int getPanelBytes() {
    return PANEL_VECTORS * stepDepth * type.getElementBytes();
  }

  long countTiles(Product product) {
    return product.countTiles(PANEL_VECTORS, getTileColumns());
  }

  private long countPackedVectors(Product product) {
    return Sizes.roundUp(product.m(), PANEL_VECTORS) + Sizes.roundUp(product.n(), getTileColumns());
  }

  /** Returns the size of one task's packed operands. */
  private long countPackedBytes(Product product) {
    return countPackedVectors(product)
        * Sizes.roundUp(product.splitDepth(), stepDepth)
        * type.getElementBytes();
  }

  private Kernel getKernel(Context context, String kernelName) {
    return KernelLaunches.getKernel(context, fileName, this::createSource, kernelName);
  }
}
