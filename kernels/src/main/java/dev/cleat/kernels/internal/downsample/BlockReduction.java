package dev.cleat.kernels.internal.downsample;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Source;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.KernelLaunches;
import java.util.Map;
import java.util.TreeMap;

/**
 * Launches the {@code reduce_blocks} kernel of block_reduction.h. An instance is also the key of
 * its program in the program cache.
 *
 * @param resourceName the .cl file that defines the accumulator and includes block_reduction.h
 * @param macros the macros that this file requires
 */
record BlockReduction(String resourceName, Map<String, Object> macros) {
  private static final int GPU_LOCAL_SIZE = 256;

  /**
   * With fewer block rows than this per core, a CPU work-group takes one block instead of a row.
   */
  private static final int MIN_BLOCK_ROWS_PER_CORE = 4;

  /**
   * Writes one accumulator for each block of {@code grid} to {@code results}.
   *
   * @param byteOffset the offset of the first cell in {@code input}
   * @param rowStride the distance between rows, in scalars of the type that the kernel loads
   * @param columnStride the distance between columns, in the same unit
   */
  void launch(
      BlockGrid grid,
      Buffer<?> input,
      long byteOffset,
      long rowStride,
      long columnStride,
      Buffer<?> results) {
    Context context = input.context();
    boolean usesCpuVariant = DeviceCapabilities.of(context).prefersCpuKernels();
    int localSize = usesCpuVariant ? 1 : GPU_LOCAL_SIZE;
    int blocksPerGroup =
        usesCpuVariant
                && grid.getBlockRowCount()
                    >= MIN_BLOCK_ROWS_PER_CORE * context.device().computeUnits()
            ? grid.getBlockColumnCount()
            : 1;
    Buffer.Placement placement = input.reinterpret(Type.UCHAR).placement();
    KernelLaunches.getKernel(context, this, () -> createSource(localSize), "reduce_blocks")
        .run(
            KernelLaunches.createRange(grid.getBlockCount() / blocksPerGroup, localSize),
            placement,
            placement.offset() + byteOffset,
            rowStride,
            columnStride,
            grid.width(),
            grid.height(),
            grid.blockWidth(),
            grid.blockHeight(),
            grid.getBlockColumnCount(),
            blocksPerGroup,
            results);
  }

  private Source createSource(int localSize) {
    Source source =
        Source.resource(BlockReduction.class, resourceName)
            .define("LOCAL_SIZE", localSize)
            .define("IS_CPU", localSize == 1 ? 1 : 0);
    // The disk cache's key depends on the order of the macros, so they are sorted by name.
    for (Map.Entry<String, Object> macro : new TreeMap<>(macros).entrySet()) {
      source = source.define(macro.getKey(), macro.getValue());
    }
    return source;
  }
}
