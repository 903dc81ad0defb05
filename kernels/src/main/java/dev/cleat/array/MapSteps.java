package dev.cleat.array;

import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.LambdaFunction;

/**
 * The maps of a {@link Pipeline} that take a Java lambda, which follows the rules of {@link
 * ElementFunction}. It has one parameter for each input buffer, or one after an earlier map.
 */
public sealed interface MapSteps permits Pipeline {
  /**
   * Replaces each element with the result of a function.
   *
   * @param function a function of the elements
   * @return a new pipeline with this step. {@link Pipeline#convert} gives it a static type.
   * @throws IllegalArgumentException if the function does not accept the elements
   */
  Pipeline<?> map(Fn function);

  /**
   * Maps one float to a float.
   *
   * @param function a function of the elements
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<float[]> mapFloat(ElementFunction.Float1 function) {
    return mapTo(Type.FLOAT, function);
  }

  /**
   * Maps two floats to a float.
   *
   * @param function a function of the elements
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<float[]> mapFloat(ElementFunction.Float2 function) {
    return mapTo(Type.FLOAT, function);
  }

  /**
   * Maps three floats to a float.
   *
   * @param function a function of the elements
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<float[]> mapFloat(ElementFunction.Float3 function) {
    return mapTo(Type.FLOAT, function);
  }

  /**
   * Maps one double to a double.
   *
   * @param function a function of the elements
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<double[]> mapDouble(ElementFunction.Double1 function) {
    return mapTo(Type.DOUBLE, function);
  }

  /**
   * Maps two doubles to a double.
   *
   * @param function a function of the elements
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<double[]> mapDouble(ElementFunction.Double2 function) {
    return mapTo(Type.DOUBLE, function);
  }

  /**
   * Maps three doubles to a double.
   *
   * @param function a function of the elements
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<double[]> mapDouble(ElementFunction.Double3 function) {
    return mapTo(Type.DOUBLE, function);
  }

  /**
   * Maps one int to an int.
   *
   * @param function a function of the elements
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<int[]> mapInt(ElementFunction.Int1 function) {
    return mapTo(Type.INT, function);
  }

  /**
   * Maps two ints to an int.
   *
   * @param function a function of the elements
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<int[]> mapInt(ElementFunction.Int2 function) {
    return mapTo(Type.INT, function);
  }

  /**
   * Maps three ints to an int.
   *
   * @param function a function of the elements
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<int[]> mapInt(ElementFunction.Int3 function) {
    return mapTo(Type.INT, function);
  }

  /**
   * Maps one long to a long.
   *
   * @param function a function of the elements
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<long[]> mapLong(ElementFunction.Long1 function) {
    return mapTo(Type.LONG, function);
  }

  /**
   * Maps two longs to a long.
   *
   * @param function a function of the elements
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<long[]> mapLong(ElementFunction.Long2 function) {
    return mapTo(Type.LONG, function);
  }

  /**
   * Maps three longs to a long.
   *
   * @param function a function of the elements
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default Pipeline<long[]> mapLong(ElementFunction.Long3 function) {
    return mapTo(Type.LONG, function);
  }

  /**
   * Maps one element of any type to a value of a given type.
   *
   * @param result the type of the new values, to which the lambda's result widens
   * @param function a lambda with declared parameter types, or a method reference
   * @param <T> the record or the boxed primitive of the element
   * @param <B> the array type of the new values
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default <T, B> Pipeline<B> map(Type<B> result, ElementFunction.Generic1<T, ?> function) {
    return mapTo(result, function);
  }

  /**
   * Maps two elements of any type to a value of a given type.
   *
   * @param result the type of the new values, to which the lambda's result widens
   * @param function a lambda with declared parameter types, or a method reference
   * @param <T> the record or the boxed primitive of the first element
   * @param <U> the record or the boxed primitive of the second element
   * @param <B> the array type of the new values
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default <T, U, B> Pipeline<B> map(Type<B> result, ElementFunction.Generic2<T, U, ?> function) {
    return mapTo(result, function);
  }

  /**
   * Maps three elements of any type to a value of a given type.
   *
   * @param result the type of the new values, to which the lambda's result widens
   * @param function a lambda with declared parameter types, or a method reference
   * @param <T> the record or the boxed primitive of the first element
   * @param <U> the record or the boxed primitive of the second element
   * @param <V> the record or the boxed primitive of the third element
   * @param <B> the array type of the new values
   * @return a new pipeline with this step
   * @throws IllegalArgumentException if the lambda does not accept the elements, or cannot run on a
   *     device
   */
  default <T, U, V, B> Pipeline<B> map(
      Type<B> result, ElementFunction.Generic3<T, U, V, ?> function) {
    return mapTo(result, function);
  }

  private <B> Pipeline<B> mapTo(Type<B> result, ElementFunction function) {
    return map(new LambdaFunction(function, result)).convert(result);
  }
}
