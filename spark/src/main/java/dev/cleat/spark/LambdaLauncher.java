package dev.cleat.spark;

import dev.cleat.Range;
import dev.cleat.spark.internal.BatchIterators;
import java.lang.reflect.Array;
import java.util.Iterator;
import java.util.List;

/** Runs a Java lambda, which each executor compiles from the classes of the job. */
record LambdaLauncher<I, O>(ArrayKernelBody<I, O> body, Class<I> inputClass, Class<O> outputClass)
    implements ArrayLauncher<I, O> {
  @Override
  public boolean isInPlace() {
    return false;
  }

  @Override
  public Iterator<O> mapPartition(Iterator<I> arrays, ItemSize itemSize) {
    return BatchIterators.mapBatches(
        arrays, () -> List.of(mapArray(arrays.next(), itemSize)).iterator(), () -> {});
  }

  private O mapArray(I array, ItemSize itemSize) {
    int length = Array.getLength(array);
    String label = inputClass.componentType().getSimpleName() + "[" + length + "]";
    long workItemCount = itemSize.countWorkItems("the lambda", length, label);
    // The body may write to its input, which can belong to a cached RDD.
    I input = createArray(inputClass, length);
    System.arraycopy(array, 0, input, 0, length);
    O output = createArray(outputClass, Math.toIntExact(workItemCount * itemSize.outputCount()));
    ArrayKernelBody<I, O> code = body;
    TaskDevice.context().parallelFor(Range.of(workItemCount), i -> code.run(input, output, i));
    return output;
  }

  private static <A> A createArray(Class<A> arrayClass, int length) {
    return arrayClass.cast(Array.newInstance(arrayClass.componentType(), length));
  }
}
