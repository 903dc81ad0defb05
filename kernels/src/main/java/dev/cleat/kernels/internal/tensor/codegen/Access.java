package dev.cleat.kernels.internal.tensor.codegen;

import dev.cleat.kernels.internal.tensor.graph.Node;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An address, in elements, that is an affine function of a kernel's loop counters. */
public final class Access {
  /** What is at the address. */
  public enum Kind {
    INPUT,
    OUTPUT,
    /** Nothing: the address itself is the value. */
    POSITION
  }

  private final Kind kind;
  private final @Nullable Node source;
  private final long offset;
  private final long[] strides;

  /**
   * Creates an access.
   *
   * @param source the node that an input reads, which is evaluated before the launch
   * @param strides one for each loop counter; missing ones are 0
   */
  public Access(Kind kind, @Nullable Node source, long offset, long[] strides) {
    this.kind = kind;
    this.source = source;
    this.offset = offset;
    this.strides = strides;
  }

  public Kind getKind() {
    return kind;
  }

  public @Nullable Node getSource() {
    return source;
  }

  public long getOffset() {
    return offset;
  }

  public long getStride(int dimension) {
    return dimension < strides.length ? strides[dimension] : 0;
  }

  /** Returns the access whose dimension {@code i} is this one's {@code dimensions[i]}. */
  Access selectDimensions(int[] dimensions) {
    long[] selected = new long[dimensions.length];
    Arrays.setAll(selected, i -> getStride(dimensions[i]));
    return new Access(kind, source, offset, selected);
  }

  /** Returns the number of iterations that differ in the counters that the address depends on. */
  long getFootprint(long[] extents) {
    long footprint = 1;
    for (int dimension = 0; dimension < extents.length; dimension++) {
      footprint *= getStride(dimension) == 0 ? 1 : extents[dimension];
    }
    return footprint;
  }

  /** Returns the largest distance between two addresses. */
  long getSpan(long[] extents) {
    long span = 0;
    for (int dimension = 0; dimension < extents.length; dimension++) {
      span += Math.abs(getStride(dimension)) * (extents[dimension] - 1);
    }
    return span;
  }
}
