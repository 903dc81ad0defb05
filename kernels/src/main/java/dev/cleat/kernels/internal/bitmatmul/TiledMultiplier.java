package dev.cleat.kernels.internal.bitmatmul;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Source;
import dev.cleat.Type;
import dev.cleat.internal.util.Sizes;
import dev.cleat.kernels.internal.bitmatrix.BitKernels;
import dev.cleat.kernels.internal.bitmatrix.MatrixWindow;
import dev.cleat.kernels.internal.device.HopperPtx;
import dev.cleat.kernels.internal.device.KernelLaunches;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A multiplier that packs both operands into a scratch buffer and then multiplies tile by tile, as
 * tiled.h describes. The depth must not be 0.
 *
 * @param fileName the resource with the {@code pack} and {@code multiply} kernels
 * @param sourceTransform any further configuration that the source needs
 */
record TiledMultiplier(
    String fileName,
    Tile tile,
    LaunchConfig launch,
    CostModel cost,
    UnaryOperator<Source> sourceTransform)
    implements Multiplier {
  /**
   * The block of the result that one work-group computes. All sizes are in bits.
   *
   * @param rowAlignment the row count of a partial tile is rounded up to a multiple of this
   * @param stepBits the depth that one iteration of the main loop consumes
   */
  record Tile(int rows, int rowAlignment, int columns, int stepBits) {}

  /**
   * The launch geometry.
   *
   * @param groupSize the work-group size of {@code multiply}
   * @param groupsPerUnit the work-groups that are resident on one compute unit
   * @param persistent whether only the resident work-groups are launched, and loop over the tiles
   * @param packTaskWords the words that one task of {@code pack} writes
   */
  record LaunchConfig(int groupSize, int groupsPerUnit, boolean persistent, int packTaskWords) {}

  /**
   * The coefficients of {@link #estimateNanos}, and the value of {@link #getMaxWorkPerUnit}.
   *
   * @param nanosPerWord the time to pack an operand word, or to store a result word
   */
  record CostModel(double multiplyAddsPerNano, double nanosPerWord, double maxWorkPerUnit) {}

  private static final LaunchConfig CPU_LAUNCH = new LaunchConfig(1, 1, false, 64);

  static final TiledMultiplier FOUR_RUSSIANS_CPU =
      new TiledMultiplier(
          "product_four_russians_cpu.cl",
          new Tile(2048, 8, 512, 512),
          CPU_LAUNCH,
          new CostModel(2e4, 0.8, 0x1p40),
          UnaryOperator.identity());

  static final TiledMultiplier GFNI =
      new TiledMultiplier(
          "product_gfni.cl",
          new Tile(1024, 16, 512, 512),
          CPU_LAUNCH,
          new CostModel(4.4e4, 0.8, 0x1p41),
          UnaryOperator.identity());

  /** The work limit is low, because some GPUs' compute units have 1% of the speed of NVIDIA's. */
  static final TiledMultiplier FOUR_RUSSIANS_GPU =
      new TiledMultiplier(
          "product_four_russians_gpu.cl",
          new Tile(1536, 512, 256, 32),
          new LaunchConfig(256, 2, false, 1),
          new CostModel(1.3e6, 0.012, 0x1p36),
          UnaryOperator.identity());

  static final TiledMultiplier MMA =
      new TiledMultiplier(
          "product_mma.cl",
          new Tile(128, 128, 256, 256),
          new LaunchConfig(256, 1, false, 16),
          new CostModel(3e6, 0.012, 0x1p39),
          UnaryOperator.identity());

  static final TiledMultiplier WGMMA =
      new TiledMultiplier(
          "product_wgmma.cl",
          new Tile(192, 192, 256, 512),
          new LaunchConfig(384, 1, true, 16),
          new CostModel(7e6, 0.008, 0x1p41),
          HopperPtx::retargetToSm90a);

  /** The fewest steps of the depth that justify a separate split. */
  private static final int MIN_STEPS_PER_SPLIT = 8;

  /** The task counter of persistent kernels, which follows the packed operands. */
  private static final int COUNTER_WORDS = 1;

  @Override
  public void multiply(Product product) {
    multiply(product, countScratchWords(product));
  }

  @Override
  public void multiply(Product product, long scratchWords) {
    Context context = product.getContext();
    long m = product.getRows();
    long k = product.getDepth();
    long n = product.getColumns();
    long tileCount = Math.ceilDiv(m, tile.rows) * Math.ceilDiv(n, tile.columns);
    long residentGroups = context.device().computeUnits() * launch.groupsPerUnit;
    long stepCount = Math.ceilDiv(k, tile.stepBits);
    long maxSplitCount =
        Math.max(1, Math.min(residentGroups / tileCount, stepCount / MIN_STEPS_PER_SPLIT));
    // Splits have equal numbers of whole steps, so fewer may cover the depth. None may be empty.
    long splitCount = Math.ceilDiv(stepCount, Math.ceilDiv(stepCount, maxSplitCount));
    long taskCount = tileCount * splitCount;
    long groupCount = launch.persistent ? Math.min(residentGroups, taskCount) : taskCount;
    try (Buffer<long[]> packed = context.uninitialized(Type.ULONG, scratchWords)) {
      BitKernels.runCoarse(
          getKernel(product, "pack"),
          (countScratchWords(product) - COUNTER_WORDS) / launch.packTaskWords,
          MatrixWindow.expandArguments(product.left(), product.right(), m, k, n, packed));
      int storeMode = UntiledMultiplier.prepareTarget(product, splitCount);
      getKernel(product, "multiply")
          .run(
              KernelLaunches.createRange(groupCount, launch.groupSize),
              MatrixWindow.expandArguments(
                  packed, product.target(), m, k, n, product.targetWords(), storeMode, splitCount));
    }
  }

  @Override
  public double estimateNanos(Product product, double density) {
    double resultBits = (double) countPackedRows(product) * (double) countPackedColumns(product);
    return LAUNCH_NANOS
        + resultBits * (double) product.getDepth() / cost.multiplyAddsPerNano
        + (resultBits / Long.SIZE + (double) countScratchWords(product)) * cost.nanosPerWord;
  }

  @Override
  public long countScratchWords(Product product) {
    // The packed depth may be an odd number of 32-bit ints, but the number of vectors is even.
    long intsPerVector = Sizes.roundUp(product.getDepth(), tile.stepBits) / Integer.SIZE;
    long vectorCount = countPackedRows(product) + countPackedColumns(product);
    return vectorCount / 2 * intsPerVector + COUNTER_WORDS;
  }

  @Override
  public double getMaxWorkPerUnit() {
    return cost.maxWorkPerUnit;
  }

  private long countPackedRows(Product product) {
    return Sizes.roundUp(product.getRows(), tile.rowAlignment);
  }

  private long countPackedColumns(Product product) {
    return Sizes.roundUp(product.getColumns(), tile.columns);
  }

  private Kernel getKernel(Product product, String kernelName) {
    return KernelLaunches.getKernel(
        product.getContext(),
        List.of(fileName, product.semiring()),
        () ->
            sourceTransform.apply(
                product
                    .loadSource(fileName)
                    .define("TILE_ROWS", tile.rows)
                    .define("ROW_ALIGNMENT", tile.rowAlignment)
                    .define("TILE_COLUMNS", tile.columns)
                    .define("STEP_BITS", tile.stepBits)
                    .define("TILE_GROUP_SIZE", launch.groupSize)
                    .define("TASK_WORDS", launch.packTaskWords)),
        kernelName);
  }
}
