package dev.cleat.spark;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Scope;
import dev.cleat.Type;
import dev.cleat.spark.SparkKernel.Argument;
import dev.cleat.spark.internal.BatchIterators;
import dev.cleat.spark.internal.SerializableArguments;
import java.util.Iterator;
import java.util.List;

/** Runs a kernel in OpenCL C, whose shared arguments are uploaded once for each partition. */
final class SourceLauncher<I, O> implements ArrayLauncher<I, O> {
  private static final long serialVersionUID = 1;

  private final SparkKernel kernel;
  private final String inputTypeName;
  private final String outputTypeName;
  private final Argument resultArgument;
  private final SerializableArguments arguments;

  SourceLauncher(
      SparkKernel kernel,
      Type<I> input,
      Type<O> output,
      Argument resultArgument,
      Object[] arguments) {
    this.kernel = kernel;
    this.inputTypeName = getTypeName(input);
    this.outputTypeName = getTypeName(output);
    this.resultArgument = resultArgument;
    this.arguments = new SerializableArguments(arguments, resultArgument);
  }

  @Override
  public boolean isInPlace() {
    return resultArgument == Argument.INPUT;
  }

  @Override
  public Iterator<O> mapPartition(Iterator<I> arrays, ItemSize itemSize) {
    Kernel deviceKernel = kernel.get();
    List<Object> sharedArguments = arguments.upload(deviceKernel);
    // After coalesce, one task processes many partitions, so release the buffers after each.
    return BatchIterators.mapBatches(
        arrays,
        () -> List.of(runKernel(deviceKernel, sharedArguments, arrays.next(), itemSize)).iterator(),
        () ->
            sharedArguments.stream()
                .filter(Buffer.class::isInstance)
                .forEach(buffer -> ((Buffer<?>) buffer).close()));
  }

  @SuppressWarnings({"unchecked", "try"}) // The type names came from Type<I> and Type<O>.
  private O runKernel(
      Kernel deviceKernel, List<Object> sharedArguments, I array, ItemSize itemSize) {
    Context context = deviceKernel.context();
    try (Scope scope = context.scope()) {
      Buffer<I> input = context.buffer((Type<I>) Type.named(inputTypeName), array);
      long workItemCount =
          itemSize.countWorkItems(deviceKernel.name(), input.length(), input.label());
      Buffer<?> output =
          resultArgument == Argument.INPUT
              ? input
              : context.buffer(Type.named(outputTypeName), workItemCount * itemSize.outputCount());
      Object[] launchArguments = sharedArguments.toArray();
      for (int i = 0; i < launchArguments.length; i++) {
        if (launchArguments[i] instanceof Argument placeholder) {
          launchArguments[i] =
              switch (placeholder) {
                case INPUT -> input;
                case OUTPUT -> output;
                case LENGTH -> input.length();
              };
        }
      }
      deviceKernel.run(Range.of(workItemCount), launchArguments);
      return (O) output.read();
    }
  }

  private static String getTypeName(Type<?> type) {
    if (!type.arrayClass().getComponentType().isPrimitive()) {
      throw new IllegalArgumentException(
          "The element type must be a scalar or a vector, but was the struct %s. Use TaskDevice for structs."
              .formatted(type));
    }
    return type.name();
  }
}
