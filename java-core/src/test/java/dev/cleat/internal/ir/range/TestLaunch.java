package dev.cleat.internal.ir.range;

import dev.cleat.internal.range.launch.LaunchValues;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A launch for the prover.
 *
 * @param values for each parameter, its value or its length
 * @param localSize the local size in each dimension, or 0 if the launch leaves it open
 */
record TestLaunch(List<Long> offsets, List<Long> sizes, long localSize, List<Long> values)
    implements LaunchValues {
  static TestLaunch of(long size, long... values) {
    return new TestLaunch(List.of(0L), List.of(size), 0, LongStream.of(values).boxed().toList());
  }

  TestLaunch withHeight(long height) {
    return new TestLaunch(List.of(0L, 0L), List.of(sizes.getFirst(), height), localSize, values);
  }

  TestLaunch withLocalSize(long size) {
    return new TestLaunch(offsets, sizes, size, values);
  }

  @Override
  public int getDimensionCount() {
    return sizes.size();
  }

  @Override
  public long getGlobalOffset(int dimension) {
    return offsets.get(dimension);
  }

  @Override
  public long getGlobalSize(int dimension) {
    return sizes.get(dimension);
  }

  @Override
  public long getLocalSize(int dimension) {
    return localSize;
  }

  @Override
  public long getInteger(int parameter, int byteOffset, int byteCount) {
    return values.get(parameter);
  }
}
