package dev.cleat.array;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.kernels.internal.arithmetic.PairwiseArithmetic;
import dev.cleat.kernels.internal.arithmetic.Sequences;
import dev.cleat.kernels.internal.compact.StreamCompaction;
import dev.cleat.kernels.internal.fusion.PipelineRun;
import dev.cleat.kernels.internal.gather.Gather;
import dev.cleat.kernels.internal.keyed.KeyedReduction;
import dev.cleat.kernels.internal.keyed.ScatterAdd;
import dev.cleat.kernels.internal.random.RandomNumbers;
import dev.cleat.kernels.internal.scatter.Scatter;
import dev.cleat.kernels.internal.select.BinarySearch;
import dev.cleat.kernels.internal.select.RowSelection;
import dev.cleat.kernels.internal.sort.SortBuffers;
import dev.cleat.kernels.internal.sort.Sorting;

/**
 * Algorithms over whole buffers, or any slices of them. Only the scatters modify an argument; each
 * other result is a new buffer, which the caller or its scope closes. The buffers of one call must
 * belong to one context. Maps, filters, reductions, scans and histograms are in {@link Pipeline}.
 */
public final class Buffers {
  /**
   * The result of {@link #sortByKey} and {@link #reduceByKey}.
   *
   * @param keys the keys, in ascending order
   * @param values the values, in the order of their keys
   * @param <K> the array type of the keys
   * @param <V> the array type of the values
   */
  public record Sorted<K, V>(Buffer<K> keys, Buffer<V> values) implements AutoCloseable {
    /** Closes both buffers. */
    @Override
    public void close() {
      keys.close();
      values.close();
    }
  }

  /**
   * The result of {@link #topK} and {@link #bottomK}.
   *
   * @param values the selected elements, in order
   * @param indices their indices in the input
   * @param <A> the array type of the elements
   */
  public record Selected<A>(Buffer<A> values, Buffer<long[]> indices) implements AutoCloseable {
    /** Closes both buffers. */
    @Override
    public void close() {
      values.close();
      indices.close();
    }
  }

  private Buffers() {}

  /**
   * Sorts numbers in the order of {@code Arrays.sort}: -0.0 before 0.0, and NaNs last. Unsigned
   * integers are ordered by value.
   *
   * @param numbers the elements to sort
   * @param <A> the array type of the elements
   * @return a new buffer with the elements in ascending order
   * @throws IllegalArgumentException if the elements are vectors or structs
   */
  @SuppressWarnings("unchecked") // A sort keeps the type.
  public static <A> Buffer<A> sort(Buffer<A> numbers) {
    return (Buffer<A>) Sorting.sortKeys(numbers);
  }

  /**
   * Sorts numbers in the reverse of the order of {@link #sort}, so NaNs come first.
   *
   * @param numbers the elements to sort
   * @param <A> the array type of the elements
   * @return a new buffer with the elements in descending order
   * @throws IllegalArgumentException if the elements are vectors or structs
   */
  @SuppressWarnings("unchecked") // A sort keeps the type.
  public static <A> Buffer<A> sortDescending(Buffer<A> numbers) {
    return (Buffer<A>) RowSelection.sortRows(numbers, numbers.length(), true);
  }

  /**
   * Sorts values by their keys. The sort is stable: values with equal keys keep their order.
   *
   * @param keys numbers, which are ordered as by {@link #sort}
   * @param values one element of any type for each key
   * @param <K> the array type of the keys
   * @param <V> the array type of the values
   * @return new buffers with the sorted keys and their values
   * @throws IllegalArgumentException if the lengths differ, or the keys are vectors or structs
   */
  @SuppressWarnings("unchecked") // A sort keeps both types.
  public static <K, V> Sorted<K, V> sortByKey(Buffer<K> keys, Buffer<V> values) {
    SortBuffers sorted = Sorting.sortByKey(keys, values);
    return new Sorted<>((Buffer<K>) sorted.keys(), (Buffer<V>) sorted.payload());
  }

  /**
   * Computes the permutation that sorts numbers. Equal numbers keep their order.
   *
   * @param numbers the keys, which are ordered as by {@link #sort}
   * @return a new {@code long} buffer with the indices for which {@link #gather} sorts the numbers
   * @throws IllegalArgumentException if the elements are vectors or structs
   */
  @SuppressWarnings("unchecked") // The indices are longs.
  public static Buffer<long[]> argsort(Buffer<?> numbers) {
    return (Buffer<long[]>) Sorting.argsort(numbers);
  }

  /**
   * Computes the permutation that sorts numbers in descending order. Equal numbers keep their
   * order.
   *
   * @param numbers the keys, which are ordered as by {@link #sortDescending}
   * @return a new {@code long} buffer with the indices for which {@link #gather} sorts the numbers
   * @throws IllegalArgumentException if the elements are vectors or structs
   */
  @SuppressWarnings("unchecked") // The indices are longs.
  public static Buffer<long[]> argsortDescending(Buffer<?> numbers) {
    long length = numbers.length();
    return (Buffer<long[]>) RowSelection.selectIndices(numbers, length, length, true);
  }

  /**
   * Selects the largest numbers without a full sort. NaN is the largest number, and of equal
   * numbers, the one with the lower index comes first.
   *
   * @param numbers the elements, in any order
   * @param k how many to select
   * @param <A> the array type of the elements
   * @return new buffers with the {@code k} largest numbers in descending order, and their indices
   * @throws IllegalArgumentException if {@code k} is negative or exceeds the length, or the
   *     elements are vectors or structs
   */
  public static <A> Selected<A> topK(Buffer<A> numbers, long k) {
    return selectFirst(numbers, k, true);
  }

  /**
   * Selects the smallest numbers, as {@link #topK} selects the largest.
   *
   * @param numbers the elements, in any order
   * @param k how many to select
   * @param <A> the array type of the elements
   * @return new buffers with the {@code k} smallest numbers in ascending order, and their indices
   * @throws IllegalArgumentException if {@code k} is negative or exceeds the length, or the
   *     elements are vectors or structs
   */
  public static <A> Selected<A> bottomK(Buffer<A> numbers, long k) {
    return selectFirst(numbers, k, false);
  }

  /**
   * Finds where each query belongs in sorted numbers, by binary search. -0.0 equals 0.0.
   *
   * @param sorted numbers in the order of {@link #sort}
   * @param queries numbers of the same type
   * @param afterEqual whether a query goes after the elements that equal it, or else before them
   * @param <A> the array type of the elements
   * @return a new {@code long} buffer with the number of elements that precede each query
   * @throws IllegalArgumentException if the types differ, or are vectors or structs
   */
  @SuppressWarnings("unchecked") // The indices are longs.
  public static <A> Buffer<long[]> searchSorted(
      Buffer<A> sorted, Buffer<A> queries, boolean afterEqual) {
    return (Buffer<long[]>) BinarySearch.findInsertionPoints(sorted, queries, afterEqual);
  }

  /**
   * Reduces the values of each key, in their order. The results repeat from run to run, and no
   * value affects the result of another key. All NaNs are one key, and so are -0.0 and 0.0.
   *
   * @param keys numbers, which need not be sorted or consecutive
   * @param values one element for each key
   * @param reducer the operator
   * @param <K> the array type of the keys
   * @return new buffers with the distinct keys in ascending order, and the result for each, in the
   *     type that {@link Pipeline#scan(Reducer)} gives
   * @throws IllegalArgumentException if the lengths differ, the keys are vectors or structs, or the
   *     reducer does not accept the values' type
   * @throws ArithmeticException if an integer result overflows
   */
  @SuppressWarnings("unchecked") // The keys keep their type.
  public static <K> Sorted<K, ?> reduceByKey(Buffer<K> keys, Buffer<?> values, Reducer reducer) {
    KeyedReduction.Result result =
        PipelineRun.execute(
            keys.context(), run -> KeyedReduction.reduce(keys, values, reducer.bindOperator(run)));
    return new Sorted<>((Buffer<K>) result.keys(), result.totals());
  }

  /**
   * Finds the distinct numbers, by {@link #sort} and {@link #dedupe}.
   *
   * @param numbers the elements, in any order
   * @param <A> the array type of the elements
   * @return a new buffer with each distinct number once, in ascending order
   * @throws IllegalArgumentException if the elements are vectors or structs
   */
  public static <A> Buffer<A> unique(Buffer<A> numbers) {
    try (Buffer<A> sorted = sort(numbers)) {
      return dedupe(sorted);
    }
  }

  /**
   * Removes adjacent duplicates. As in a sort, all NaNs are equal, and -0.0 differs from 0.0.
   *
   * @param numbers the elements, in any order
   * @param <A> the array type of the elements
   * @return a new buffer with the first element of each run of equal numbers
   * @throws IllegalArgumentException if the elements are vectors or structs
   */
  @SuppressWarnings("unchecked") // A filter keeps the type.
  public static <A> Buffer<A> dedupe(Buffer<A> numbers) {
    return (Buffer<A>) StreamCompaction.removeAdjacentDuplicates(numbers);
  }

  /**
   * Reads elements by index.
   *
   * @param values the elements to read
   * @param indices indices into {@code values}, of any integer type
   * @param <A> the array type of the elements
   * @return a new buffer with {@code values[indices[i]]} at each position {@code i}
   * @throws IllegalArgumentException if the indices are not integers
   * @throws IndexOutOfBoundsException if an index is out of bounds. The message names the first.
   */
  public static <A> Buffer<A> gather(Buffer<A> values, Buffer<?> indices) {
    return Gather.gather(values, indices);
  }

  /**
   * Sets {@code target[indices[i]]} to {@code values[i]} for each position {@code i}. If an index
   * occurs more than once, its last value is written. The buffers may overlap.
   *
   * @param values the elements to write
   * @param indices one index into {@code target} for each value, of any integer type
   * @param target the buffer to modify
   * @param <A> the array type of the elements
   * @return {@code target}
   * @throws IllegalArgumentException if the indices are not integers, their number is not that of
   *     the values, or the values have another type than the target
   * @throws IndexOutOfBoundsException if an index is out of bounds, before anything is written. The
   *     message names the first.
   */
  public static <A> Buffer<A> scatter(Buffer<A> values, Buffer<?> indices, Buffer<A> target) {
    Scatter.scatter(values, indices, target);
    return target;
  }

  /**
   * Adds {@code values[i]} to {@code target[indices[i]]} for each position {@code i}. The values of
   * one index are summed first, as by {@link #reduceByKey}. The buffers may overlap.
   *
   * @param values the numbers to add
   * @param indices one index into {@code target} for each value, of any integer type
   * @param target the buffer to modify, which an exception leaves unchanged
   * @param <A> the array type of the elements
   * @return {@code target}
   * @throws IllegalArgumentException if {@link #scatter} would reject the buffers, or the elements
   *     are not numbers
   * @throws IndexOutOfBoundsException if an index is out of bounds. The message names the first.
   * @throws ArithmeticException if an integer result does not fit in the element type
   */
  public static <A> Buffer<A> scatterAdd(Buffer<A> values, Buffer<?> indices, Buffer<A> target) {
    ScatterAdd.addValues(values, indices, target);
    return target;
  }

  /**
   * Creates the sequence 0, 1, 2 and so on.
   *
   * @param context the context of the result
   * @param type a scalar numeric type
   * @param length the number of elements
   * @param <A> the array type of the elements
   * @return a new buffer in which each element is its index
   * @throws IllegalArgumentException if {@code type} is not such a type, or {@code length} is
   *     negative
   * @throws ArithmeticException if an element does not fit in {@code type}
   */
  public static <A> Buffer<A> iota(Context context, Type<A> type, long length) {
    return iota(context, type, length, 0, 1);
  }

  /**
   * Creates an arithmetic sequence.
   *
   * @param context the context of the result
   * @param type a scalar numeric type
   * @param length the number of elements
   * @param start the first element
   * @param step the difference between consecutive elements, which may be negative
   * @param <A> the array type of the elements
   * @return a new buffer with {@code start + i * step} at each index {@code i}
   * @throws IllegalArgumentException if {@code type} is not such a type, {@code length} is
   *     negative, or {@code type} is an integer type and {@code start} or {@code step} is not a
   *     64-bit integer
   * @throws ArithmeticException if an element does not fit in {@code type}
   */
  @SuppressWarnings("unchecked") // The buffer has that type.
  public static <A> Buffer<A> iota(
      Context context, Type<A> type, long length, Number start, Number step) {
    return (Buffer<A>) Sequences.createSequence(context, type, length, start, step);
  }

  /**
   * Computes a dot product. That of integers is exact. Any other is computed in double, or in float
   * on a device without fp64.
   *
   * @param x numbers of any scalar type
   * @param y the same number of numbers, of any scalar type
   * @return the sum of {@code x[i] * y[i]}
   * @throws IllegalArgumentException if the lengths differ, or the elements are vectors or structs
   * @throws ArithmeticException if an integer product or the result does not fit in a {@code long},
   *     or in a {@code ulong} if either buffer has that type
   */
  public static Number dot(Buffer<?> x, Buffer<?> y) {
    return PairwiseArithmetic.computeDotProduct(x, y);
  }

  /**
   * Computes the greatest common divisor of each pair of integers, which is never negative.
   *
   * @param x integers of any type
   * @param y the same number of integers, of any type
   * @return a new {@code long} buffer, or a {@code ulong} buffer if either input has that type
   * @throws IllegalArgumentException if the lengths differ, or the elements are not integers
   * @throws ArithmeticException if a result does not fit
   */
  public static Buffer<long[]> gcd(Buffer<?> x, Buffer<?> y) {
    return PairwiseArithmetic.computeGcds(x, y);
  }

  /**
   * Computes the least common multiple of each pair of integers, which is never negative.
   *
   * @param x integers of any type
   * @param y the same number of integers, of any type
   * @return a new {@code long} buffer, or a {@code ulong} buffer if either input has that type
   * @throws IllegalArgumentException if the lengths differ, or the elements are not integers
   * @throws ArithmeticException if a result does not fit
   */
  public static Buffer<long[]> lcm(Buffer<?> x, Buffer<?> y) {
    return PairwiseArithmetic.computeLcms(x, y);
  }

  /**
   * Generates uniform random numbers with Philox4x32-10. Each depends only on the seed, the type
   * and its index, and is the same on every device.
   *
   * @param context the context of the result
   * @param type {@code float}, {@code double}, an integer type, or a vector of these
   * @param length the number of elements
   * @param seed the generator's key
   * @param <A> the array type of the elements
   * @return a new buffer of floating-point numbers in [0, 1), or of integers over their whole range
   * @throws IllegalArgumentException if {@code type} is not such a type, or {@code length} is
   *     negative
   */
  public static <A> Buffer<A> uniform(Context context, Type<A> type, long length, long seed) {
    return RandomNumbers.generateUniform(context, type, length, seed);
  }

  /**
   * Generates normal random numbers with mean 0 and standard deviation 1. They are independent of
   * those that {@link #uniform} generates from the same seed.
   *
   * @param context the context of the result
   * @param type {@code float}, {@code double}, or a vector of these
   * @param length the number of elements
   * @param seed the generator's key
   * @param <A> the array type of the elements
   * @return a new buffer of the numbers
   * @throws IllegalArgumentException if {@code type} is not such a type, or {@code length} is
   *     negative
   */
  public static <A> Buffer<A> normal(Context context, Type<A> type, long length, long seed) {
    return RandomNumbers.generateNormal(context, type, length, seed);
  }

  @SuppressWarnings("unchecked") // The indices are longs.
  private static <A> Selected<A> selectFirst(Buffer<A> numbers, long k, boolean isDescending) {
    try (Scope scope = numbers.context().scope()) {
      Buffer<?> indices = RowSelection.selectIndices(numbers, numbers.length(), k, isDescending);
      Buffer<A> values = RowSelection.gatherInRows(numbers, numbers.length(), indices, k);
      return new Selected<>(scope.keep(values), (Buffer<long[]>) scope.keep(indices));
    }
  }
}
