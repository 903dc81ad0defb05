package dev.cleat.internal.clc.range;

import dev.cleat.internal.range.launch.LaunchValues;
import java.util.Arrays;

/**
 * A launch without a device. An argument is a number, which is an integer or a size in bytes, or an
 * array, which holds an image's sizes or the {@code int} fields of a vector or struct.
 */
final class TestLaunch implements LaunchValues {
  /** The argument for a NULL pointer. */
  static final long NULL = -1;

  private final long[] globalSize;
  private long[] localSize;
  private long[] offset;
  private Object[] arguments = {};

  private TestLaunch(long[] globalSize) {
    this.globalSize = globalSize;
    localSize = new long[globalSize.length];
    offset = new long[globalSize.length];
  }

  static TestLaunch of(long... globalSize) {
    return new TestLaunch(globalSize);
  }

  TestLaunch withLocalSize(long... localSize) {
    this.localSize = localSize;
    return this;
  }

  TestLaunch withOffset(long... offset) {
    this.offset = offset;
    return this;
  }

  TestLaunch withArguments(Object... arguments) {
    this.arguments = arguments;
    return this;
  }

  @Override
  public int getDimensionCount() {
    return globalSize.length;
  }

  @Override
  public long getGlobalOffset(int dimension) {
    return offset[dimension];
  }

  @Override
  public long getGlobalSize(int dimension) {
    return globalSize[dimension];
  }

  @Override
  public long getLocalSize(int dimension) {
    return localSize[dimension];
  }

  @Override
  public long getInteger(int parameter, int byteOffset, int byteCount) {
    return arguments[parameter] instanceof int[] fields
        ? fields[byteOffset / Integer.BYTES]
        : ((Number) arguments[parameter]).longValue();
  }

  @Override
  public long getByteSize(int parameter) {
    return Math.max(0, getInteger(parameter, 0, Long.BYTES));
  }

  @Override
  public boolean isNull(int parameter) {
    return getInteger(parameter, 0, Long.BYTES) == NULL;
  }

  @Override
  public long getImageSize(int parameter, int axis) {
    return ((int[]) arguments[parameter])[axis];
  }

  @Override
  public String toString() {
    return "global size %s, local size %s, offset %s, arguments %s"
        .formatted(
            Arrays.toString(globalSize),
            Arrays.toString(localSize),
            Arrays.toString(offset),
            Arrays.deepToString(arguments));
  }
}
