package dev.cleat.array;

import java.io.Serializable;

/**
 * The types of the Java lambdas and method references that filter elements on a device. The rules
 * of {@link ElementFunction} apply to them.
 */
// Not annotated as functional: Clojure would convert its functions, which have no such bytecode.
public sealed interface ElementPredicate extends Serializable {
  /** A predicate on one float. */
  non-sealed interface Float1 extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the element
     * @return whether to keep them
     */
    boolean test(float a);
  }

  /** A predicate on two floats. */
  non-sealed interface Float2 extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the first element
     * @param b the second element
     * @return whether to keep them
     */
    boolean test(float a, float b);
  }

  /** A predicate on three floats. */
  non-sealed interface Float3 extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the first element
     * @param b the second element
     * @param c the third element
     * @return whether to keep them
     */
    boolean test(float a, float b, float c);
  }

  /** A predicate on one double. */
  non-sealed interface Double1 extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the element
     * @return whether to keep them
     */
    boolean test(double a);
  }

  /** A predicate on two doubles. */
  non-sealed interface Double2 extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the first element
     * @param b the second element
     * @return whether to keep them
     */
    boolean test(double a, double b);
  }

  /** A predicate on three doubles. */
  non-sealed interface Double3 extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the first element
     * @param b the second element
     * @param c the third element
     * @return whether to keep them
     */
    boolean test(double a, double b, double c);
  }

  /** A predicate on one int. */
  non-sealed interface Int1 extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the element
     * @return whether to keep them
     */
    boolean test(int a);
  }

  /** A predicate on two ints. */
  non-sealed interface Int2 extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the first element
     * @param b the second element
     * @return whether to keep them
     */
    boolean test(int a, int b);
  }

  /** A predicate on three ints. */
  non-sealed interface Int3 extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the first element
     * @param b the second element
     * @param c the third element
     * @return whether to keep them
     */
    boolean test(int a, int b, int c);
  }

  /** A predicate on one long. */
  non-sealed interface Long1 extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the element
     * @return whether to keep them
     */
    boolean test(long a);
  }

  /** A predicate on two longs. */
  non-sealed interface Long2 extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the first element
     * @param b the second element
     * @return whether to keep them
     */
    boolean test(long a, long b);
  }

  /** A predicate on three longs. */
  non-sealed interface Long3 extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the first element
     * @param b the second element
     * @param c the third element
     * @return whether to keep them
     */
    boolean test(long a, long b, long c);
  }

  /**
   * A predicate on one element of any type.
   *
   * @param <T> the record or the boxed primitive of the element
   */
  non-sealed interface Generic1<T> extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the element
     * @return whether to keep them
     */
    boolean test(T a);
  }

  /**
   * A predicate on two elements of any type.
   *
   * @param <T> the record or the boxed primitive of the first element
   * @param <U> the record or the boxed primitive of the second element
   */
  non-sealed interface Generic2<T, U> extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the first element
     * @param b the second element
     * @return whether to keep them
     */
    boolean test(T a, U b);
  }

  /**
   * A predicate on three elements of any type.
   *
   * @param <T> the record or the boxed primitive of the first element
   * @param <U> the record or the boxed primitive of the second element
   * @param <V> the record or the boxed primitive of the third element
   */
  non-sealed interface Generic3<T, U, V> extends ElementPredicate {
    /**
     * Tests the elements at one index.
     *
     * @param a the first element
     * @param b the second element
     * @param c the third element
     * @return whether to keep them
     */
    boolean test(T a, U b, V c);
  }
}
