package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.KernelLaunches;
import dev.cleat.kernels.internal.fusion.BoundPipeline;
import dev.cleat.kernels.internal.fusion.ElementTypes;
import dev.cleat.kernels.internal.fusion.KernelSpec;
import dev.cleat.kernels.internal.tensor.graph.ElementFunction;
import dev.cleat.kernels.internal.tensor.graph.ReduceOperator;
import dev.cleat.kernels.internal.tensor.graph.Shapes;
import java.util.Arrays;
import java.util.List;

/** Launches axis_scan.cl: the cumulative sums or products along one axis of a row-major tensor. */
public final class AxisScan {
  /** The consecutive elements of a line that a GPU's work-item scans in registers. */
  private static final int ITEMS_PER_THREAD = 8;

  /** The adjacent lines that a work-group scans together, for coalescing or vectorization. */
  private static final int MAX_GPU_LINE_COUNT = 32;

  private static final int CPU_LINE_COUNT = 256;
  private static final int GPU_GROUPS_PER_UNIT = 8;

  /** A chunk has at least this many elements for each work-item of a GPU, or of a CPU. */
  private static final int MIN_GPU_CHUNK_ITEMS = 32;

  private static final int MIN_CPU_CHUNK_ITEMS = 1 << 16;

  /** The number of longs in the largest accumulator. */
  private static final int ACCUMULATOR_LENGTH = 2;

  private AxisScan() {}

  /** Returns a new buffer with the inclusive scan of each line along {@code axis}. */
  public static Buffer<?> run(
      ReduceOperator operator, Buffer<?> input, long[] shape, int axis, Type<?> resultType) {
    Context context = input.context();
    int groupSize = FusedKernel.selectGroupSize(context);
    long axisLength = shape[axis];
    long innerSize = Shapes.getSize(Arrays.copyOfRange(shape, axis + 1, shape.length));
    long outerSize = input.length() / axisLength / innerSize;
    long computeUnitCount = context.device().computeUnits();
    int lineStep = 1;
    int teamSize = 1;
    long blockCount;
    long chunkLength;
    long outerPerGroup = 1;
    if (groupSize == 1) {
      outerPerGroup = Math.max(1, MIN_CPU_CHUNK_ITEMS / (axisLength * innerSize));
      blockCount = Math.ceilDiv(outerSize, outerPerGroup) * Math.ceilDiv(innerSize, CPU_LINE_COUNT);
      // Chunks read the input twice, which pays only if several cores would be idle.
      long chunkCount = computeUnitCount >= 3 * blockCount ? computeUnitCount / blockCount : 1;
      chunkLength = Math.max(Math.ceilDiv(axisLength, chunkCount), MIN_CPU_CHUNK_ITEMS / innerSize);
    } else {
      long targetGroupCount = computeUnitCount * GPU_GROUPS_PER_UNIT;
      lineStep = LaunchGrid.roundUpToPowerOfTwo(innerSize, Math.min(MAX_GPU_LINE_COUNT, groupSize));
      teamSize =
          LaunchGrid.roundUpToPowerOfTwo(
              Math.ceilDiv(axisLength, ITEMS_PER_THREAD), groupSize / lineStep);
      blockCount = Math.ceilDiv(outerSize * innerSize, groupSize / teamSize);
      long items = Math.ceilDiv(axisLength, Math.max(1, targetGroupCount / blockCount) * teamSize);
      chunkLength =
          Math.ceilDiv(Math.max(items, MIN_GPU_CHUNK_ITEMS), ITEMS_PER_THREAD)
              * ITEMS_PER_THREAD
              * teamSize;
    }
    long chunkCount = Math.ceilDiv(axisLength, chunkLength);
    BoundPipeline pipeline = BoundPipeline.ofBuffers(List.of(input));
    Kernel kernel =
        createSpec(operator, pipeline, resultType, groupSize).getKernel(context, "scan_axis");
    Buffer<?> result = context.uninitialized(resultType, input.length());
    long totalCount = (chunkCount - 1) * outerSize * innerSize;
    try (Buffer<?> totals =
        context.uninitialized(Type.ULONG, (totalCount + 1) * ACCUMULATOR_LENGTH)) {
      for (int pass = chunkCount > 1 ? 0 : 1; pass < 2; pass++) {
        boolean storesTotals = pass == 0;
        kernel.run(
            KernelLaunches.createRange(
                blockCount * (chunkCount - (storesTotals ? 1 : 0)), groupSize),
            pipeline.createArguments(
                result,
                totals,
                storesTotals ? 1 : 0,
                outerSize,
                axisLength,
                innerSize,
                blockCount,
                chunkLength,
                outerPerGroup,
                lineStep,
                teamSize));
      }
    }
    return result;
  }

  private static KernelSpec createSpec(
      ReduceOperator operator, BoundPipeline pipeline, Type<?> resultType, int groupSize) {
    Accumulator accumulator =
        Accumulator.select(
            operator,
            ElementFunction.getComputeType(pipeline.getValueType()),
            false,
            DeviceCapabilities.of(pipeline.context()).usesFp64());
    String sum = accumulator.isCompensated() ? "REDUCE_COMPENSATED_SUM" : "REDUCE_PLAIN_SUM";
    return new KernelSpec(AxisScan.class, "axis_scan.cl", pipeline.signature(), List.of())
        .withDefines("GROUP_SIZE", groupSize, "ITEMS_PER_THREAD", ITEMS_PER_THREAD)
        .withDefines("CPU_LINE_COUNT", CPU_LINE_COUNT)
        .withDefines("REDUCER", operator == ReduceOperator.PRODUCT ? "REDUCE_PLAIN_PRODUCT" : sum)
        .withDefines("TOTAL_TYPE", accumulator.type().getTypeName())
        .withDefines("RESULT_TYPE", ElementTypes.getComputeType(resultType))
        .withDefines("OUTPUT_TYPE", ElementTypes.getStorageName(resultType))
        .withDefines("STORE_RESULT(v, i, to)", ElementTypes.formatStore(resultType));
  }
}
