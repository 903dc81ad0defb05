package dev.cleat.kernels.internal.downsample;

import dev.cleat.Buffer;
import dev.cleat.Type;
import dev.cleat.array.Pipeline;
import dev.cleat.kernels.internal.device.DeviceCapabilities;

/** Computes the histogram of one column of a buffer on the device. */
public final class ColumnHistogram {
  /**
   * A range that is wider than this factor, or narrower than its reciprocal, is rescaled by it, so
   * that the kernel's division by the range neither overflows nor underflows.
   */
  private static final double RESCALE_FACTOR = 0x1p100;

  private ColumnHistogram() {}

  /** Returns the counts of {@code binCount} equal-width bins from {@code low} to {@code high}. */
  public static long[] computeCounts(
      Buffer<?> buffer, ScalarColumn column, int binCount, double low, double high) {
    if (!column.isAlignedIn(buffer)) {
      return column.applyToAlignedCopy(
          buffer, (copy, aligned) -> computeCounts(copy, aligned, binCount, low, high));
    }
    Pipeline<?> values = selectColumn(buffer, column);
    Type<?> floatType = DeviceCapabilities.of(buffer.context()).getWidestFloatType();
    if (floatType.equals(Type.FLOAT) && !column.isFloatingPoint()) {
      // Without fp64, Pipeline.histogram rejects integers that a float would round. A plot
      // tolerates the rounding.
      values = values.convert(floatType);
    }
    double rangeWidth = high - low;
    double factor =
        rangeWidth > RESCALE_FACTOR
            ? 1 / RESCALE_FACTOR
            : rangeWidth < 1 / RESCALE_FACTOR ? RESCALE_FACTOR : 1;
    if (factor != 1) {
      values =
          values.map(floatType, "(v, factor) -> v * factor", new Type.Value(floatType, factor));
    }
    try (Buffer<long[]> counts = values.histogram(binCount, low * factor, high * factor)) {
      return counts.read();
    }
  }

  /** Stride and offset are kernel arguments, so all columns of one scalar type share a program. */
  private static Pipeline<?> selectColumn(Buffer<?> buffer, ScalarColumn column) {
    Type<?> scalarType = column.scalarType();
    Buffer<?> scalars = buffer.reinterpret(scalarType);
    int stride = column.getStride(buffer);
    if (stride == 1) {
      return Pipeline.of(scalars);
    }
    return Pipeline.indices(buffer.context(), buffer.length())
        .map(
            scalarType,
            "(i, scalars, stride, offset) -> "
                + (scalarType.equals(Type.HALF)
                    ? "vload_half(i * stride + offset, scalars)"
                    : "scalars[i * stride + offset]"),
            scalars,
            (long) stride,
            (long) column.byteOffset() / scalarType.bytes());
  }
}
