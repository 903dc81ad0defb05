package dev.cleat.spark;

import dev.cleat.spark.ArrayLauncher.ItemSize;
import java.util.Collections;
import java.util.Iterator;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.api.java.function.MapPartitionsFunction;

/**
 * Runs a {@link SparkKernel} on each array of a partition, for the {@code mapPartitions} of an RDD
 * or a Dataset. Each array is one launch, with a work-item for each of its elements. A task has one
 * array at a time on the device.
 *
 * @param <I> the input array type
 * @param <O> the output array type
 */
public final class ArrayFunction<I, O>
    implements FlatMapFunction<Iterator<I>, O>, MapPartitionsFunction<I, O> {
  private static final long serialVersionUID = 1;

  private final ArrayLauncher<I, O> launcher;
  private final ItemSize itemSize;

  ArrayFunction(ArrayLauncher<I, O> launcher) {
    this(launcher, new ItemSize(1, 1));
  }

  private ArrayFunction(ArrayLauncher<I, O> launcher, ItemSize itemSize) {
    this.launcher = launcher;
    this.itemSize = itemSize;
  }

  /**
   * Returns a copy of this function with other element counts for each work-item. The length of
   * each input array must then be a multiple of {@code inputs}.
   *
   * @param inputs the number of input elements that a work-item reads
   * @param outputs the number of output elements that a work-item writes
   * @return the new function
   * @throws IllegalArgumentException if a count is below 1, or if the counts differ for an in-place
   *     kernel
   */
  public ArrayFunction<I, O> perItem(int inputs, int outputs) {
    if (inputs < 1 || outputs < 1 || (launcher.isInPlace() && inputs != outputs)) {
      throw new IllegalArgumentException(
          "inputs and outputs must be at least 1, and equal for an in-place kernel, but got %s and %s."
              .formatted(inputs, outputs));
    }
    return new ArrayFunction<>(launcher, new ItemSize(inputs, outputs));
  }

  /**
   * Maps one partition lazily. Spark calls this inside a task.
   *
   * @param arrays the input arrays of the partition
   * @return one output array for each input array, in order
   * @throws IllegalArgumentException if an argument does not match the kernel's signature
   */
  @Override
  public Iterator<O> call(Iterator<I> arrays) {
    if (!arrays.hasNext()) {
      return Collections.emptyIterator();
    }
    return launcher.mapPartition(arrays, itemSize);
  }
}
