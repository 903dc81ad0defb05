package dev.cleat.internal.range.launch;

import dev.cleat.internal.range.IntegerType;
import dev.cleat.internal.range.Interval;

/**
 * A quantity that a proof reads from each launch.
 *
 * @param index a dimension of the range, or a parameter
 * @param offset a byte offset in an argument, or an axis of an image
 */
public record LaunchInput(Kind kind, int index, int offset, IntegerType type) {
  /** A limit on sizes and IDs that lets most overflow checks be decided before the launch. */
  private static final long MAX_SIZE = 1L << 48;

  private static final long MAX_LOCAL_SIZE = 1L << 20;

  /** What is read. */
  public enum Kind {
    DIMENSION_COUNT,
    GLOBAL_OFFSET,
    GLOBAL_SIZE,
    LOCAL_SIZE,
    GROUP_COUNT,
    GLOBAL_ID,
    LOCAL_ID,
    GROUP_ID,
    /** The global ID of the first work-item of a group. */
    GROUP_START,
    INTEGER,
    BYTE_SIZE,
    IS_NULL,
    IMAGE_SIZE
  }

  /** Returns the values that the analysis assumes. A launch with any other has no proof. */
  Interval getEnvelope() {
    return switch (kind) {
      case INTEGER -> type.getRange();
      case LOCAL_SIZE -> new Interval(1, MAX_LOCAL_SIZE);
      case LOCAL_ID -> new Interval(0, MAX_LOCAL_SIZE - 1);
      default -> new Interval(0, Math.min(MAX_SIZE, type.getRange().high()));
    };
  }

  /** Returns whether the work-items of a launch have different values. */
  boolean isId() {
    return switch (kind) {
      case GLOBAL_ID, LOCAL_ID, GROUP_ID, GROUP_START -> true;
      default -> false;
    };
  }

  /** Stores the least and greatest value in the two elements of {@code bounds}. */
  void read(LaunchValues launch, long[] bounds) {
    switch (kind) {
      case DIMENSION_COUNT -> store(bounds, launch.getDimensionCount());
      case BYTE_SIZE -> store(bounds, launch.getByteSize(index));
      case IS_NULL -> store(bounds, launch.isNull(index) ? 1 : 0);
      case IMAGE_SIZE -> store(bounds, launch.getImageSize(index, offset));
      case INTEGER -> {
        long value = type.wrap(launch.getInteger(index, offset, type.bitCount() / Byte.SIZE));
        store(bounds, value < 0 && !type.signed() ? Interval.POSITIVE_INFINITY : value);
      }
      default -> readRange(launch, bounds);
    }
  }

  private void readRange(LaunchValues launch, long[] bounds) {
    boolean exists = index < launch.getDimensionCount();
    long start = exists ? launch.getGlobalOffset(index) : 0;
    long size = exists ? launch.getGlobalSize(index) : 1;
    if (kind == Kind.GLOBAL_OFFSET || kind == Kind.GLOBAL_ID) {
      store(bounds, start, kind == Kind.GLOBAL_ID ? start + size - 1 : start);
      return;
    }
    long localSize = exists ? launch.getLocalSize(index) : 1;
    boolean known = localSize != LaunchValues.UNKNOWN_LOCAL_SIZE;
    long minLocalSize = known ? localSize : 1;
    long maxLocalSize = known ? localSize : Math.clamp(size, 1, MAX_LOCAL_SIZE);
    long maxGroupCount = Math.ceilDiv(size, minLocalSize);
    long paddedSize = maxGroupCount * minLocalSize;
    switch (kind) {
      case GLOBAL_SIZE -> store(bounds, size);
      // A driver with non-uniform work-groups gives the last one a smaller size.
      case LOCAL_SIZE -> store(bounds, paddedSize == size ? minLocalSize : 1, maxLocalSize);
      case GROUP_COUNT -> store(bounds, Math.ceilDiv(size, maxLocalSize), maxGroupCount);
      case LOCAL_ID -> store(bounds, 0, maxLocalSize - 1);
      case GROUP_ID -> store(bounds, 0, maxGroupCount - 1);
      default -> store(bounds, start, start + paddedSize - minLocalSize);
    }
  }

  private static void store(long[] bounds, long value) {
    store(bounds, value, value);
  }

  private static void store(long[] bounds, long low, long high) {
    bounds[0] = low;
    bounds[1] = high;
  }
}
