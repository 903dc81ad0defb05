package dev.cleat.array;

import java.io.Serializable;

/**
 * The types of the Java lambdas and method references that map and reduce elements on a device.
 * Their code can do what that of {@link dev.cleat.Context#parallelFor} can, except write to
 * captured memory and use work-item IDs, local memory or barriers.
 *
 * <p>An element widens to the type of its parameter, as in a Java call. An unsigned element keeps
 * its value if it widens, and otherwise its bits. The generic forms take records and boxed
 * primitives, and no box is allocated on the device.
 *
 * <p>Captured numbers and records are read when a step is added to a pipeline. The contents of
 * captured buffers, bit matrices and arrays are read by each terminal operation. New values cause
 * no rebuild.
 */
// Not annotated as functional: Clojure would convert its functions, which have no such bytecode.
public sealed interface ElementFunction extends Serializable {
  /** A function of one float. */
  non-sealed interface Float1 extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the element
     * @return the result
     */
    float apply(float a);
  }

  /** A function of two floats. */
  non-sealed interface Float2 extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the first element
     * @param b the second element
     * @return the result
     */
    float apply(float a, float b);
  }

  /** A function of three floats. */
  non-sealed interface Float3 extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the first element
     * @param b the second element
     * @param c the third element
     * @return the result
     */
    float apply(float a, float b, float c);
  }

  /** A function of one double. */
  non-sealed interface Double1 extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the element
     * @return the result
     */
    double apply(double a);
  }

  /** A function of two doubles. */
  non-sealed interface Double2 extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the first element
     * @param b the second element
     * @return the result
     */
    double apply(double a, double b);
  }

  /** A function of three doubles. */
  non-sealed interface Double3 extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the first element
     * @param b the second element
     * @param c the third element
     * @return the result
     */
    double apply(double a, double b, double c);
  }

  /** A function of one int. */
  non-sealed interface Int1 extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the element
     * @return the result
     */
    int apply(int a);
  }

  /** A function of two ints. */
  non-sealed interface Int2 extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the first element
     * @param b the second element
     * @return the result
     */
    int apply(int a, int b);
  }

  /** A function of three ints. */
  non-sealed interface Int3 extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the first element
     * @param b the second element
     * @param c the third element
     * @return the result
     */
    int apply(int a, int b, int c);
  }

  /** A function of one long. */
  non-sealed interface Long1 extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the element
     * @return the result
     */
    long apply(long a);
  }

  /** A function of two longs. */
  non-sealed interface Long2 extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the first element
     * @param b the second element
     * @return the result
     */
    long apply(long a, long b);
  }

  /** A function of three longs. */
  non-sealed interface Long3 extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the first element
     * @param b the second element
     * @param c the third element
     * @return the result
     */
    long apply(long a, long b, long c);
  }

  /**
   * A function of one element of any type.
   *
   * @param <T> the record or the boxed primitive of the element
   * @param <R> the record or the boxed primitive of the result
   */
  non-sealed interface Generic1<T, R> extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the element
     * @return the result
     */
    R apply(T a);
  }

  /**
   * A function of two elements of any type.
   *
   * @param <T> the record or the boxed primitive of the first element
   * @param <U> the record or the boxed primitive of the second element
   * @param <R> the record or the boxed primitive of the result
   */
  non-sealed interface Generic2<T, U, R> extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the first element
     * @param b the second element
     * @return the result
     */
    R apply(T a, U b);
  }

  /**
   * A function of three elements of any type.
   *
   * @param <T> the record or the boxed primitive of the first element
   * @param <U> the record or the boxed primitive of the second element
   * @param <V> the record or the boxed primitive of the third element
   * @param <R> the record or the boxed primitive of the result
   */
  non-sealed interface Generic3<T, U, V, R> extends ElementFunction {
    /**
     * Computes the result at one index.
     *
     * @param a the first element
     * @param b the second element
     * @param c the third element
     * @return the result
     */
    R apply(T a, U b, V c);
  }
}
