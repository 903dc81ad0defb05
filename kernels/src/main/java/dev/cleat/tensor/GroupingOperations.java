package dev.cleat.tensor;

import static dev.cleat.tensor.Tensor.unwrap;

import dev.cleat.array.Reducer;
import dev.cleat.kernels.internal.tensor.operation.Grouping;

/**
 * The operations on the elements of a {@link Tensor} that are equal, or share a key. They wait for
 * the device. Their results repeat from run to run, and no value affects another group's result.
 */
public sealed interface GroupingOperations permits Tensor {
  /**
   * A result for each distinct key.
   *
   * @param keys the distinct keys, in ascending order
   * @param values the result for each key, along the first axis
   */
  record Groups(Tensor keys, Tensor values) {}

  /**
   * The result of {@link #uniqueAll}.
   *
   * @param values the distinct elements, in ascending order
   * @param indices the row-major position of the first occurrence of each
   * @param inverseIndices for each element of the input, its index in {@code values}
   * @param counts how often each distinct element occurs
   */
  record Unique(Tensor values, Tensor indices, Tensor inverseIndices, Tensor counts) {}

  /** {@return a vector of the distinct elements, in ascending order} Each NaN is distinct. */
  default Tensor uniqueValues() {
    return uniqueCounts().keys();
  }

  /** {@return the {@link #uniqueValues} as the keys, and how often each occurs as the values} */
  default Groups uniqueCounts() {
    return wrapGroups(Grouping.countDistinct(unwrap(this)));
  }

  /** {@return the {@link #uniqueValues}, with their counts and indices} */
  default Unique uniqueAll() {
    Grouping.Distinct distinct = Grouping.indexDistinct(unwrap(this));
    return new Unique(
        new Tensor(distinct.values()),
        new Tensor(distinct.indices()),
        new Tensor(distinct.inverseIndices()),
        new Tensor(distinct.counts()));
  }

  /**
   * Reduces the elements or rows that share a key, as a group-by does.
   *
   * @param keys a vector of numbers, with one for each index of the first axis. They need not be
   *     sorted or consecutive. All NaNs are one key.
   * @param reducer the operator, such as {@link Reducer#SUM}
   * @return the distinct keys and their results. Sums and products of integers have 64 bits.
   * @throws IllegalArgumentException if the shapes do not match, or the reducer rejects the type
   * @throws ArithmeticException if an integer result overflows
   */
  default Groups reduceByKey(Tensor keys, Reducer reducer) {
    return wrapGroups(Grouping.reduceByKey(keys.node, unwrap(this), reducer));
  }

  /**
   * Adds {@code values[i]} to the element or row {@code indices[i]}, for each {@code i}.
   *
   * @param indices a vector of indices into the first axis, from 0, which may repeat
   * @param values numbers that broadcast to one element or row for each index
   * @return a new tensor with this tensor's shape, and the promoted type
   * @throws IllegalArgumentException if the shapes do not match, or the indices are not integers
   * @throws IndexOutOfBoundsException if an index is out of bounds
   * @throws ArithmeticException if an integer result does not fit its type
   */
  default Tensor scatterAdd(Tensor indices, Tensor values) {
    return new Tensor(Grouping.scatterAdd(unwrap(this), indices.node, values.operand));
  }

  private static Groups wrapGroups(Grouping.Groups groups) {
    return new Groups(new Tensor(groups.keys()), new Tensor(groups.values()));
  }
}
