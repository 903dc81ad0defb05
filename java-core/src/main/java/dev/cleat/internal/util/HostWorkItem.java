package dev.cleat.internal.util;

import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** The IDs of the work-item that a thread is running on the host. */
public final class HostWorkItem {
  private static final int MAX_DIMENSION_COUNT = 3;
  private static final ScopedValue<HostWorkItem> CURRENT = ScopedValue.newInstance();

  private final long[] offset;
  private final long[] globalSize;
  private final long[] localSize;
  private final long[] globalId = new long[MAX_DIMENSION_COUNT];

  private HostWorkItem(List<Long> offsets, List<Long> sizes, List<Long> localSizes) {
    this.offset = padDimensions(offsets, 0);
    this.globalSize = padDimensions(sizes, 1);
    this.localSize = padDimensions(localSizes, 1);
  }

  /** Calls {@code body} with the three global IDs of each work-item of a range, in order. */
  public static void runEach(
      List<Long> offsets, List<Long> sizes, List<Long> localSizes, Consumer<long[]> body) {
    if (!sizes.contains(0L)) {
      HostWorkItem item = new HostWorkItem(offsets, sizes, localSizes);
      ScopedValue.where(CURRENT, item).run(() -> item.iterate(MAX_DIMENSION_COUNT - 1, body));
    }
  }

  /** Returns this thread's work-item, after checking that {@code dimension} is 0, 1 or 2. */
  public static HostWorkItem getCurrent(int dimension) {
    Objects.checkIndex(dimension, MAX_DIMENSION_COUNT);
    return CURRENT.orElseThrow(() ->
        new IllegalStateException(
            "Work-item IDs exist only inside Context.parallelFor and KernelBody.runOnHost."));
  }

  public long getGlobalId(int dimension) {
    return globalId[dimension];
  }

  public long getGlobalSize(int dimension) {
    return globalSize[dimension];
  }

  public long getLocalId(int dimension) {
    return (globalId[dimension] - offset[dimension]) % localSize[dimension];
  }

  public long getLocalSize(int dimension) {
    return localSize[dimension];
  }

  public long getGroupId(int dimension) {
    return (globalId[dimension] - offset[dimension]) / localSize[dimension];
  }

  public long getGroupCount(int dimension) {
    return globalSize[dimension] / localSize[dimension];
  }

  private void iterate(int dimension, Consumer<long[]> body) {
    for (long i = 0; i < globalSize[dimension]; i++) {
      globalId[dimension] = offset[dimension] + i;
      if (dimension == 0) {
        body.accept(globalId);
      } else {
        iterate(dimension - 1, body);
      }
    }
  }

  private static long[] padDimensions(List<Long> values, long defaultValue) {
    long[] padded = new long[MAX_DIMENSION_COUNT];
    for (int d = 0; d < padded.length; d++) {
      padded[d] = d < values.size() ? values.get(d) : defaultValue;
    }
    return padded;
  }
}
