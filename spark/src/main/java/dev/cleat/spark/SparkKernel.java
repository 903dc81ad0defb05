package dev.cleat.spark;

import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Program;
import dev.cleat.Source;
import dev.cleat.Type;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A serializable description of a kernel. It contains the source with its includes, so executors
 * need none of its files. Creating it needs no device.
 *
 * <pre>{@code
 * SparkKernel scale = SparkKernel.of("""
 *     kernel void scale(global float* x, float a) { x[get_global_id(0)] *= a; }""");
 * JavaRDD<float[]> doubled = arrays.mapPartitions(scale.inPlace(Type.FLOAT, Argument.INPUT, 2f));
 * }</pre>
 */
public final class SparkKernel implements Serializable {
  private static final long serialVersionUID = 1;

  /** A placeholder for an argument that changes with each input array. */
  public enum Argument {
    /** The array, as a buffer. */
    INPUT,
    /** A buffer of zeros, which becomes the result. */
    OUTPUT,
    /** The number of elements in the input. */
    LENGTH
  }

  private final String sourceName;
  private final String text;
  private final String options;
  private final boolean checksBounds;
  private final @Nullable String kernelName;

  private SparkKernel(Source source, @Nullable String name) {
    Map<String, Object> info = source.info();
    if (!Boolean.TRUE.equals(info.get("self-contained"))) {
      throw new IllegalArgumentException(
          source
              + " cannot be sent to executors, because a macro names one of its includes or its PTX"
              + " is edited. Use a literal include path, or build it in the task with TaskDevice.");
    }
    this.sourceName = source.toString();
    this.text = String.valueOf(info.get("text"));
    this.options = String.valueOf(info.get("options"));
    this.checksBounds = Boolean.TRUE.equals(info.get("bounds-checks"));
    this.kernelName = name;
  }

  /**
   * Describes the only kernel in a string.
   *
   * @param source OpenCL C text
   * @return the description
   * @throws IllegalArgumentException if a macro names an include, or the source has a PTX edit
   */
  public static SparkKernel of(String source) {
    return of(Source.of(source, "<source>", 1));
  }

  /**
   * Describes the only kernel of a source.
   *
   * @param source the source, whose files are read now
   * @return the description
   * @throws IllegalArgumentException if a macro names an include, or the source has a PTX edit
   */
  public static SparkKernel of(Source source) {
    return new SparkKernel(source, null);
  }

  /**
   * Describes one kernel of a source.
   *
   * @param source the source, whose files are read now
   * @param name the name of the kernel
   * @return the description
   * @throws IllegalArgumentException if a macro names an include, or the source has a PTX edit
   */
  public static SparkKernel of(Source source, String name) {
    return new SparkKernel(source, name);
  }

  /**
   * Creates a function that runs a Java lambda on each array of a partition, and returns the
   * outputs.
   *
   * <pre>{@code
   * arrays.mapPartitions(SparkKernel.ofLambda(Type.INT, Type.FLOAT, (x, y, i) -> y[i] = a * x[i]));
   * }</pre>
   *
   * @param <I> the input array type
   * @param <O> the output array type
   * @param input the element type of the input arrays: a scalar, or the struct of a record
   * @param output the element type of the output arrays
   * @param body the code of one work-item. It is serialized with its captures, which it should not
   *     write, and each executor compiles it.
   * @return a function for {@code mapPartitions}
   * @throws IllegalArgumentException if a type is a vector
   */
  public static <I, O> ArrayFunction<I, O> ofLambda(
      Type<I> input, Type<O> output, ArrayKernelBody<I, O> body) {
    if (input.lanes() > 1 || output.lanes() > 1) {
      throw new IllegalArgumentException(
          "input and output must not be vector types, but were %s and %s. Use scalars and perItem."
              .formatted(input, output));
    }
    Objects.requireNonNull(body, "body");
    return new ArrayFunction<>(new LambdaLauncher<>(body, input.arrayClass(), output.arrayClass()));
  }

  /**
   * Creates a function that runs this kernel on each array of a partition, and returns the outputs.
   *
   * @param <I> the input array type
   * @param <O> the output array type
   * @param input the element type of the input arrays
   * @param output the element type of the output arrays
   * @param arguments the kernel's arguments: {@link Argument}s, numbers, and primitive arrays or
   *     their broadcasts. An array is passed as a vector or a read-only buffer. {@code INPUT} and
   *     {@code OUTPUT} are required.
   * @return a function for {@code mapPartitions}
   * @throws IllegalArgumentException if a type is a struct, an argument is not serializable, or the
   *     placeholders do not match the kind of function
   */
  public <I, O> ArrayFunction<I, O> over(Type<I> input, Type<O> output, Object... arguments) {
    return new ArrayFunction<>(
        new SourceLauncher<>(this, input, output, Argument.OUTPUT, arguments));
  }

  /**
   * Like {@link #over}, for a kernel that modifies its input. The results are new arrays, and the
   * input arrays are unchanged.
   *
   * @param <A> the array type
   * @param type the element type of the arrays
   * @param arguments the kernel's arguments, with {@code INPUT} and without {@code OUTPUT}
   * @return a function for {@code mapPartitions}
   * @throws IllegalArgumentException if a type is a struct, an argument is not serializable, or the
   *     placeholders do not match the kind of function
   */
  public <A> ArrayFunction<A, A> inPlace(Type<A> type, Object... arguments) {
    return new ArrayFunction<>(new SourceLauncher<>(this, type, type, Argument.INPUT, arguments));
  }

  /**
   * Returns the kernel in the running task's {@linkplain TaskDevice#context context}. The first
   * task that asks builds the program, while the others wait. They share the kernel, so do not
   * close it.
   *
   * @return the shared kernel
   * @throws dev.cleat.BuildException if the source does not build
   * @throws IllegalStateException outside a Spark task
   */
  public Kernel get() {
    Context context = TaskDevice.context();
    Map<List<Object>, CachedProgram> programs =
        context.cached(CachedProgram.class, ConcurrentHashMap::new);
    return context.unscoped(() ->
        programs
            .computeIfAbsent(List.of(text, options, checksBounds), _ -> buildProgram(context))
            .getKernel(kernelName));
  }

  @Override
  public String toString() {
    return kernelName == null ? "the kernel of " + sourceName : "the kernel " + kernelName;
  }

  private CachedProgram buildProgram(Context context) {
    return new CachedProgram(
        context.program(
            Source.of(text, sourceName, 1).options(options).withBoundsChecks(checksBounds)),
        new ConcurrentHashMap<>());
  }

  private record CachedProgram(Program program, Map<String, Kernel> kernels) {
    Kernel getKernel(@Nullable String name) {
      return name == null
          ? kernels.computeIfAbsent("", _ -> program.kernel())
          : kernels.computeIfAbsent(name, program::kernel);
    }
  }
}
