package dev.cleat.array;

import dev.cleat.kernels.internal.fusion.PipelineRun;
import dev.cleat.kernels.internal.fusion.TextFunction;
import dev.cleat.kernels.internal.reduce.ReduceOperator;
import dev.cleat.kernels.internal.reduce.ReduceOperator.BuiltIn;

/**
 * An associative operator for the reductions and scans of a {@link Pipeline}.
 *
 * <p>The built-in reducers are exact for integers: sums and products are {@code long}, or {@code
 * ulong} for that type, and throw an {@link ArithmeticException} if the result does not fit. Floats
 * are summed with about twice their precision. Bools count as 0 and 1, so their sum is the number
 * that are true. Their minimum and maximum are bools: whether all are true, and whether any is.
 */
public final class Reducer {
  /** Addition. */
  public static final Reducer SUM = new Reducer(BuiltIn.SUM);

  /** Multiplication. */
  public static final Reducer PRODUCT = new Reducer(BuiltIn.PRODUCT);

  /** The minimum, as by {@link Math#min}: NaN propagates, and -0.0 is less than 0.0. */
  public static final Reducer MIN = new Reducer(BuiltIn.MIN);

  /** The maximum, as by {@link Math#max}: NaN propagates, and 0.0 is greater than -0.0. */
  public static final Reducer MAX = new Reducer(BuiltIn.MAX);

  /** The greatest common divisor of integers, which is never negative. */
  public static final Reducer GCD = new Reducer(BuiltIn.GCD);

  /** The least common multiple of integers, which is never negative. */
  public static final Reducer LCM = new Reducer(BuiltIn.LCM);

  final ReduceOperator operator;

  private Reducer(ReduceOperator operator) {
    this.operator = operator;
  }

  /**
   * Creates a reducer from a function of two elements, each of at most 8 KiB.
   *
   * @param function an associative function, which need not be commutative. If its result has
   *     another type than the elements, they are converted to that type first.
   * @return the reducer
   */
  public static Reducer of(Fn function) {
    return new Reducer(new ReduceOperator.Custom(function));
  }

  /**
   * Creates a reducer from a {@linkplain Fn#of lambda} whose result has the type of the elements.
   *
   * @param lambda an associative function of two elements, such as {@code "(a, b) -> a ^ b"}
   * @param constants values for any further parameters
   * @return the reducer
   * @throws IllegalArgumentException if {@link Fn#of} would reject the lambda or a constant
   */
  public static Reducer of(String lambda, Object... constants) {
    return of(TextFunction.parse(null, lambda, constants));
  }

  /**
   * Creates a reducer from Java code that combines two records or boxed primitives.
   *
   * @param function an associative lambda with declared parameter types, or a method reference
   * @param <T> the class of the elements
   * @return the reducer
   */
  public static <T> Reducer of(ElementFunction.Generic2<T, T, T> function) {
    return of(Fn.of(function));
  }

  /**
   * {@return a reducer from Java code that combines two floats}
   *
   * @param function an associative lambda or method reference. Narrower elements are widened.
   */
  public static Reducer ofFloat(ElementFunction.Float2 function) {
    return of(Fn.ofFloat(function));
  }

  /**
   * {@return a reducer from Java code that combines two doubles}
   *
   * @param function an associative lambda or method reference. Narrower elements are widened.
   */
  public static Reducer ofDouble(ElementFunction.Double2 function) {
    return of(Fn.ofDouble(function));
  }

  /**
   * {@return a reducer from Java code that combines two ints}
   *
   * @param function an associative lambda or method reference. Narrower elements are widened.
   */
  public static Reducer ofInt(ElementFunction.Int2 function) {
    return of(Fn.ofInt(function));
  }

  /**
   * {@return a reducer from Java code that combines two longs}
   *
   * @param function an associative lambda or method reference. Narrower elements are widened.
   */
  public static Reducer ofLong(ElementFunction.Long2 function) {
    return of(Fn.ofLong(function));
  }

  /** Returns the operator, with the deferred constants of its function resolved by {@code run}. */
  ReduceOperator bindOperator(PipelineRun run) {
    return operator instanceof ReduceOperator.Custom(Fn function)
        ? new ReduceOperator.Custom(run.bindFunction(function))
        : operator;
  }
}
