package dev.cleat.kernels.internal.downsample;

import dev.cleat.Buffer;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.device.DeviceCapabilities;
import dev.cleat.kernels.internal.device.Fp64;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Computes per-block statistics of a buffer's columns with block_statistics.cl. Results are cached,
 * so columns that one pass over the buffer covers cost one launch.
 */
public final class BufferDownsampler {
  /** A launch that covers {@code columnCount} adjacent scalars of each element. */
  private record Pass(Type<?> scalarType, int byteOffset, int columnCount) {}

  // The field indices of statistics_t in block_statistics.cl.
  private static final int MIN_FIELD = 0;
  private static final int MAX_FIELD = 1;
  private static final int SUM_FIELD = 2;
  private static final int WEIGHT_FIELD = 3;
  private static final int NAN_COUNT_FIELD = 4;
  private static final int INFINITY_COUNT_FIELD = 5;
  private static final int FIELD_COUNT = 6;

  /** LANE_COUNT in block_statistics.cl, which limits the columns of a pass. */
  private static final int LANE_COUNT = 16;

  /** At full resolution, a buffer of up to this many scalars is downloaded, to avoid a build. */
  private static final int MAX_DOWNLOAD_LENGTH = 1 << 20;

  private final Buffer<?> buffer;
  private final BlockGrid grid;
  private final Map<Pass, double[]> resultsByPass = new HashMap<>();

  /**
   * Creates a downsampler in which the elements of {@code buffer} are the cells of {@code grid}.
   */
  public BufferDownsampler(Buffer<?> buffer, BlockGrid grid) {
    this.buffer = buffer;
    this.grid = grid;
  }

  /** Returns the statistics of {@code column} for each block, in row-major order. */
  public List<BlockStatistics> computeStatistics(ScalarColumn column) {
    if (!column.isAlignedIn(buffer)) {
      return column.applyToAlignedCopy(
          buffer, (copy, aligned) -> new BufferDownsampler(copy, grid).computeStatistics(aligned));
    }
    Type<?> scalarType = column.scalarType();
    if (grid.isFullResolution() && buffer.bytes() / scalarType.bytes() <= MAX_DOWNLOAD_LENGTH) {
      return column.readValues(buffer).stream()
          .map(value -> BlockStatistics.of(toDouble(value)))
          .toList();
    }
    int stride = column.getStride(buffer);
    // A GPU has the bandwidth for one pass per column, but too little local memory for the
    // accumulators of many columns.
    Pass pass =
        DeviceCapabilities.of(buffer.context()).prefersCpuKernels() && stride <= LANE_COUNT
            ? new Pass(scalarType, 0, stride)
            : new Pass(scalarType, column.byteOffset(), 1);
    double[] results = resultsByPass.computeIfAbsent(pass, _ -> runPass(pass, column));
    List<BlockStatistics> blocks = new ArrayList<>(grid.getBlockCount());
    int columnIndex = (column.byteOffset() - pass.byteOffset) / scalarType.bytes();
    for (int offset = columnIndex * FIELD_COUNT;
        offset < results.length;
        offset += pass.columnCount * FIELD_COUNT) {
      blocks.add(decodeStatistics(results, offset));
    }
    return List.copyOf(blocks);
  }

  private static BlockStatistics decodeStatistics(double[] results, int offset) {
    boolean hasFiniteValues = results[offset + MIN_FIELD] <= results[offset + MAX_FIELD];
    double min = hasFiniteValues ? results[offset + MIN_FIELD] : Double.NaN;
    double max = hasFiniteValues ? results[offset + MAX_FIELD] : Double.NaN;
    double mean = results[offset + SUM_FIELD] / results[offset + WEIGHT_FIELD];
    return new BlockStatistics(
        min,
        max,
        // Clamped, so that the mean of constant data is exact despite rounding errors.
        Math.max(min, Math.min(mean, max)),
        (long) results[offset + NAN_COUNT_FIELD],
        (long) results[offset + INFINITY_COUNT_FIELD]);
  }

  private static double toDouble(Object value) {
    return value instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) value).doubleValue();
  }

  @SuppressWarnings("try") // The scope closes the temporary buffers.
  private double[] runPass(Pass pass, ScalarColumn column) {
    Type<?> sumType = DeviceCapabilities.of(buffer.context()).getWidestFloatType();
    Type<?> scalarType = pass.scalarType;
    Fp64.checkType(
        buffer.context().device(),
        scalarType,
        "Read the buffer and view its values as floats, or select a device with fp64.");
    boolean isBool = scalarType.equals(Type.BOOL);
    boolean comparesAsFloat =
        scalarType.bytes() <= Short.BYTES
            || scalarType.equals(Type.FLOAT)
            || sumType.equals(Type.FLOAT);
    Map<String, Object> macros =
        Map.of(
            "STORAGE_TYPE", isBool ? "uchar" : scalarType.name(),
            "VALUE_TYPE", comparesAsFloat ? "float" : "double",
            "MASK_TYPE", comparesAsFloat ? "int" : "long",
            "SUM_TYPE", sumType.name(),
            "COLUMN_COUNT", pass.columnCount,
            "IS_BOOL", isBool ? 1 : 0,
            "IS_HALF", scalarType.equals(Type.HALF) ? 1 : 0,
            "IS_FLOATING_POINT", column.isFloatingPoint() ? 1 : 0);
    try (Scope scope = buffer.context().scope()) {
      Buffer<?> alignedInput =
          buffer.placement().offset() % scalarType.bytes() == 0 ? buffer : buffer.copy();
      long resultLength = (long) FIELD_COUNT * pass.columnCount * grid.getBlockCount();
      Buffer<?> resultBuffer = buffer.context().uninitialized(sumType, resultLength);
      int stride = column.getStride(buffer);
      new BlockReduction("block_statistics.cl", macros)
          .launch(grid, alignedInput, pass.byteOffset, grid.width() * stride, stride, resultBuffer);
      Object results = resultBuffer.read();
      if (results instanceof float[] floats) {
        return IntStream.range(0, floats.length).mapToDouble(i -> floats[i]).toArray();
      }
      return (double[]) results;
    }
  }
}
