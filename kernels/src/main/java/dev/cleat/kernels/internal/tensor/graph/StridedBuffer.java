package dev.cleat.kernels.internal.tensor.graph;

import dev.cleat.Buffer;

/** A view of stored elements. Its offset and strides count elements, and strides have any sign. */
public final class StridedBuffer {
  private final Buffer<?> buffer;
  private final long offset;
  private final long[] shape;
  private final long[] strides;

  public StridedBuffer(Buffer<?> buffer, long offset, long[] shape, long[] strides) {
    this.buffer = buffer;
    this.offset = offset;
    this.shape = shape.clone();
    this.strides = strides.clone();
  }

  public Buffer<?> getBuffer() {
    return buffer;
  }

  public long getOffset() {
    return offset;
  }

  public long[] getShape() {
    return shape.clone();
  }

  public long[] getStrides() {
    return strides.clone();
  }
}
