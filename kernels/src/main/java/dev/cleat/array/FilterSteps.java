package dev.cleat.array;

import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.LambdaFunction;

/**
 * The filters of a {@link Pipeline} that take a Java lambda, which follows the rules of {@link
 * ElementFunction}. It has one parameter for each input buffer, or one after a map. A filter keeps
 * the order and the type of the elements.
 *
 * @param <A> the Java array type that holds the pipeline's values
 */
public sealed interface FilterSteps<A> permits Pipeline {
  /**
   * Keeps the elements for which a function is nonzero, in order.
   *
   * @param predicate a function of the elements
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the function does not accept the elements
   */
  Pipeline<A> filter(Fn predicate);

  /**
   * Filters by a predicate on one float.
   *
   * @param predicate returns true for the elements to keep
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<A> filterFloat(ElementPredicate.Float1 predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on two floats.
   *
   * @param predicate returns true for the elements to keep
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<A> filterFloat(ElementPredicate.Float2 predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on three floats.
   *
   * @param predicate returns true for the elements to keep
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<A> filterFloat(ElementPredicate.Float3 predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on one double.
   *
   * @param predicate returns true for the elements to keep
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<A> filterDouble(ElementPredicate.Double1 predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on two doubles.
   *
   * @param predicate returns true for the elements to keep
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<A> filterDouble(ElementPredicate.Double2 predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on three doubles.
   *
   * @param predicate returns true for the elements to keep
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<A> filterDouble(ElementPredicate.Double3 predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on one int.
   *
   * @param predicate returns true for the elements to keep
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<A> filterInt(ElementPredicate.Int1 predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on two ints.
   *
   * @param predicate returns true for the elements to keep
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<A> filterInt(ElementPredicate.Int2 predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on three ints.
   *
   * @param predicate returns true for the elements to keep
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<A> filterInt(ElementPredicate.Int3 predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on one long.
   *
   * @param predicate returns true for the elements to keep
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<A> filterLong(ElementPredicate.Long1 predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on two longs.
   *
   * @param predicate returns true for the elements to keep
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<A> filterLong(ElementPredicate.Long2 predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on three longs.
   *
   * @param predicate returns true for the elements to keep
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<A> filterLong(ElementPredicate.Long3 predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on one element of any type.
   *
   * @param predicate a lambda with declared parameter types, or a method reference
   * @param <T> the record or the boxed primitive of the element
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default <T> Pipeline<A> filterBy(ElementPredicate.Generic1<T> predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on two elements of any type.
   *
   * @param predicate a lambda with declared parameter types, or a method reference
   * @param <T> the record or the boxed primitive of the first element
   * @param <U> the record or the boxed primitive of the second element
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default <T, U> Pipeline<A> filterBy(ElementPredicate.Generic2<T, U> predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }

  /**
   * Filters by a predicate on three elements of any type.
   *
   * @param predicate a lambda with declared parameter types, or a method reference
   * @param <T> the record or the boxed primitive of the first element
   * @param <U> the record or the boxed primitive of the second element
   * @param <V> the record or the boxed primitive of the third element
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default <T, U, V> Pipeline<A> filterBy(ElementPredicate.Generic3<T, U, V> predicate) {
    return filter(new LambdaFunction(predicate, Type.BOOL));
  }
}
