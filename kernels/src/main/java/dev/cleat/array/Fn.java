package dev.cleat.array;

import dev.cleat.Type;
import dev.cleat.kernels.internal.fusion.LambdaFunction;
import dev.cleat.kernels.internal.fusion.TextFunction;
import java.util.List;
import java.util.stream.Stream;

/**
 * A function that runs on the device, for the elements of a {@link Pipeline}. It must be pure,
 * since it may run more than once for an element. It is written in Java, by the rules of {@link
 * ElementFunction}, or in OpenCL C.
 */
// Not annotated as functional: Clojure 1.12.0 would wrap an ar/fn, which is an Fn already.
public interface Fn {
  /**
   * Generates the code for arguments of the given types. Each use of the function calls this
   * method, so it should be fast.
   *
   * @param argumentTypes the types of the elements; {@code half} is passed as {@code float}
   * @return the function's OpenCL C, result type and constants
   * @throws IllegalArgumentException if the function does not accept these types
   */
  Code compile(List<Type<?>> argumentTypes);

  /**
   * Creates a function from a lambda whose body is OpenCL C, such as {@code "(x, y, k) -> k * x +
   * y"} or {@code "v -> { float s = sin(v); return s * s; }"}. The body can also use {@code index},
   * the element's position. It is compiled when a pipeline first runs it.
   *
   * @param result the type to which the body's value is converted, by the rules of C
   * @param lambda untyped parameters, an arrow, and an expression or a block with {@code return}
   * @param constants values for the last parameters: numbers with the type of their class, records,
   *     {@link Type.Value}s, and buffers or other {@link dev.cleat.BufferBacked} values, which are
   *     passed as pointers. New values cause no rebuild.
   * @return the function
   * @throws IllegalArgumentException if {@code lambda} does not have that form, or a constant has
   *     another class
   */
  static Fn of(Type<?> result, String lambda, Object... constants) {
    return TextFunction.parse(result, lambda, constants);
  }

  /**
   * Creates a function from Java code that takes one element of any type.
   *
   * @param function a lambda with declared parameter types, or a method reference. The record or
   *     the primitive that it returns determines the result type.
   * @param <T> the record or the boxed primitive of the element
   * @return the function
   */
  static <T> Fn of(ElementFunction.Generic1<T, ?> function) {
    return new LambdaFunction(function, null);
  }

  /**
   * Creates a function from Java code that takes two elements of any type.
   *
   * @param function a lambda with declared parameter types, or a method reference. The record or
   *     the primitive that it returns determines the result type.
   * @param <T> the record or the boxed primitive of the first element
   * @param <U> the record or the boxed primitive of the second element
   * @return the function
   */
  static <T, U> Fn of(ElementFunction.Generic2<T, U, ?> function) {
    return new LambdaFunction(function, null);
  }

  /**
   * Creates a function from Java code that takes three elements of any type.
   *
   * @param function a lambda with declared parameter types, or a method reference. The record or
   *     the primitive that it returns determines the result type.
   * @param <T> the record or the boxed primitive of the first element
   * @param <U> the record or the boxed primitive of the second element
   * @param <V> the record or the boxed primitive of the third element
   * @return the function
   */
  static <T, U, V> Fn of(ElementFunction.Generic3<T, U, V, ?> function) {
    return new LambdaFunction(function, null);
  }

  /**
   * {@return a function of one float, from Java code}
   *
   * @param function a lambda or a method reference
   */
  static Fn ofFloat(ElementFunction.Float1 function) {
    return new LambdaFunction(function, Type.FLOAT);
  }

  /**
   * {@return a function of two floats, from Java code}
   *
   * @param function a lambda or a method reference
   */
  static Fn ofFloat(ElementFunction.Float2 function) {
    return new LambdaFunction(function, Type.FLOAT);
  }

  /**
   * {@return a function of three floats, from Java code}
   *
   * @param function a lambda or a method reference
   */
  static Fn ofFloat(ElementFunction.Float3 function) {
    return new LambdaFunction(function, Type.FLOAT);
  }

  /**
   * {@return a function of one double, from Java code}
   *
   * @param function a lambda or a method reference
   */
  static Fn ofDouble(ElementFunction.Double1 function) {
    return new LambdaFunction(function, Type.DOUBLE);
  }

  /**
   * {@return a function of two doubles, from Java code}
   *
   * @param function a lambda or a method reference
   */
  static Fn ofDouble(ElementFunction.Double2 function) {
    return new LambdaFunction(function, Type.DOUBLE);
  }

  /**
   * {@return a function of three doubles, from Java code}
   *
   * @param function a lambda or a method reference
   */
  static Fn ofDouble(ElementFunction.Double3 function) {
    return new LambdaFunction(function, Type.DOUBLE);
  }

  /**
   * {@return a function of one int, from Java code}
   *
   * @param function a lambda or a method reference
   */
  static Fn ofInt(ElementFunction.Int1 function) {
    return new LambdaFunction(function, Type.INT);
  }

  /**
   * {@return a function of two ints, from Java code}
   *
   * @param function a lambda or a method reference
   */
  static Fn ofInt(ElementFunction.Int2 function) {
    return new LambdaFunction(function, Type.INT);
  }

  /**
   * {@return a function of three ints, from Java code}
   *
   * @param function a lambda or a method reference
   */
  static Fn ofInt(ElementFunction.Int3 function) {
    return new LambdaFunction(function, Type.INT);
  }

  /**
   * {@return a function of one long, from Java code}
   *
   * @param function a lambda or a method reference
   */
  static Fn ofLong(ElementFunction.Long1 function) {
    return new LambdaFunction(function, Type.LONG);
  }

  /**
   * {@return a function of two longs, from Java code}
   *
   * @param function a lambda or a method reference
   */
  static Fn ofLong(ElementFunction.Long2 function) {
    return new LambdaFunction(function, Type.LONG);
  }

  /**
   * {@return a function of three longs, from Java code}
   *
   * @param function a lambda or a method reference
   */
  static Fn ofLong(ElementFunction.Long3 function) {
    return new LambdaFunction(function, Type.LONG);
  }

  /**
   * Adds code that is emitted before this function.
   *
   * @param prelude helper functions, macros or includes. Its macros are not visible to the other
   *     steps of a pipeline.
   * @return a new function with the prelude
   */
  default Fn using(String prelude) {
    return argumentTypes -> {
      Code code = compile(argumentTypes);
      List<String> preludes = Stream.concat(code.preludes().stream(), Stream.of(prelude)).toList();
      return new Code(code.parameters(), code.body(), code.result(), code.constants(), preludes);
    };
  }
}
