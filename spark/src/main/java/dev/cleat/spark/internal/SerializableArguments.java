package dev.cleat.spark.internal;

import dev.cleat.Buffer;
import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Type;
import dev.cleat.spark.SparkKernel.Argument;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/** A kernel's arguments in serializable form, restricted to classes that every executor has. */
public final class SerializableArguments implements Serializable {
  private static final long serialVersionUID = 1;

  private final Serializable[] values;

  /**
   * Copies and validates the arguments.
   *
   * @param resultArgument the placeholder whose buffer is the result: {@code OUTPUT}, or {@code
   *     INPUT} for an in-place kernel
   */
  public SerializableArguments(Object[] arguments, Argument resultArgument) {
    values = new Serializable[arguments.length];
    Arrays.setAll(values, i -> copyForSerialization(arguments[i], i));
    List<Object> argumentList = Arrays.asList(arguments);
    if (!argumentList.contains(Argument.INPUT)
        || argumentList.contains(Argument.OUTPUT) != (resultArgument == Argument.OUTPUT)) {
      throw new IllegalArgumentException(
          "arguments must contain INPUT, and OUTPUT unless the kernel works in place, but were %s%s."
              .formatted(argumentList, resultArgument == Argument.INPUT ? " in place" : ""));
    }
  }

  /** Returns the arguments for one partition, with each array for a pointer parameter uploaded. */
  public List<Object> upload(Kernel kernel) {
    List<Kernel.Parameter> parameters = kernel.parameters();
    List<Object> uploaded = new ArrayList<>();
    for (int i = 0; i < values.length; i++) {
      Object value = values[i] instanceof Broadcast<?> broadcast ? broadcast.value() : values[i];
      Optional<Type<?>> type = findElementType(value);
      if (type.isPresent() && i < parameters.size() && parameters.get(i).type().endsWith("*")) {
        if (parameters.get(i).written()) {
          // Writes would be visible to the next launch, so results would depend on partitioning.
          throw new IllegalArgumentException(
              "%s: argument %s (%s) is an array that all launches share. Declare it const."
                  .formatted(kernel.name(), i + 1, parameters.get(i).name()));
        }
        value = uploadArray(kernel.context(), type.get(), value);
      }
      uploaded.add(value);
    }
    return uploaded;
  }

  private static Serializable copyForSerialization(@Nullable Object value, int index) {
    if (value instanceof Argument
        || value instanceof Broadcast
        || (value instanceof Number && value.getClass().getName().startsWith("java."))) {
      return (Serializable) value;
    }
    if (value != null && findElementType(value).isPresent()) {
      Object copy = Array.newInstance(value.getClass().getComponentType(), Array.getLength(value));
      System.arraycopy(value, 0, copy, 0, Array.getLength(value));
      return (Serializable) copy;
    }
    throw new IllegalArgumentException(
        ("Argument %s cannot be sent to executors: it is %s. Pass INPUT, OUTPUT, LENGTH, a number,"
                + " an array of numbers or booleans, or its broadcast.")
            .formatted(index + 1, value == null ? "null" : "a " + value.getClass().getTypeName()));
  }

  private static Optional<Type<?>> findElementType(Object array) {
    return Stream.<Type<?>>of(
            Type.CHAR, Type.SHORT, Type.INT, Type.LONG, Type.FLOAT, Type.DOUBLE, Type.BOOL)
        .filter(type -> type.arrayClass().isInstance(array))
        .findFirst();
  }

  private static <A> Buffer<A> uploadArray(Context context, Type<A> type, Object array) {
    return context.buffer(type, type.toArray(array));
  }
}
