package dev.cleat.spark;

import java.io.Serializable;

/**
 * The Java code of one work-item of {@link SparkKernel#ofLambda}. It can do what the body of {@link
 * dev.cleat.Context#parallelFor} can.
 *
 * @param <I> the input array type
 * @param <O> the output array type
 */
// Not annotated as functional: Clojure would convert its functions, which have no such bytecode.
public interface ArrayKernelBody<I, O> extends Serializable {
  /**
   * Runs one work-item.
   *
   * @param input a copy of one array of the partition
   * @param output the result for that array, which starts as zeros
   * @param index the work-item's global ID
   */
  void run(I input, O output, int index);
}
