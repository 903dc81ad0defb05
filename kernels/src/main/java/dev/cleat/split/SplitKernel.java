package dev.cleat.split;

import dev.cleat.Context;
import dev.cleat.Kernel;
import dev.cleat.Range;
import dev.cleat.Resource;
import dev.cleat.kernels.internal.split.HostArray;
import dev.cleat.kernels.internal.split.SplitLauncher;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A kernel whose range is split over several devices, in proportion to their measured throughput.
 *
 * <pre>{@code
 * SplitKernel split = SplitKernel.of(saxpy, List.of(gpu, cpu));
 * split.run(Range.of(y.length), 2f, x, y);   // x and y are float[], and y now holds the result
 * }</pre>
 *
 * <p>Each pointer parameter that is not {@code const} is an output. Its array is divided into
 * equal, consecutive slices, one for each global ID from 0 to the end of the range, with dimension
 * 0 varying fastest. A work-item may access only its own slice, and only as {@code name[index]} in
 * the kernel function itself. The devices check every such index. If an input is read by the same
 * rule, each device receives only its slices. Any other input is copied in full to every device.
 *
 * <p>{@link DeviceGroup} splits Java lambdas. This class is thread-safe. Concurrent launches run
 * one after another.
 */
public final class SplitKernel implements Resource {
  /**
   * Marks an output as write-only, so that its contents are not uploaded. The kernel reads zeros
   * from it, and elements that the kernel does not write may become zero.
   *
   * @param array the Java array that receives the results
   */
  public record Result(Object array) {}

  private final Kernel kernel;
  private final List<Context> contexts;
  private final SplitLauncher launcher;
  private volatile boolean closed;

  private SplitKernel(Kernel kernel, List<Context> contexts) {
    this.kernel = kernel;
    this.contexts = contexts;
    launcher = SplitLauncher.of(kernel, contexts);
  }

  /**
   * Rebuilds a kernel in each of several contexts.
   *
   * @param kernel the kernel to split, which may belong to any context
   * @param contexts the contexts to run in; closing the result does not close them
   * @return the split kernel
   * @throws IllegalArgumentException if {@code contexts} is empty or has duplicates, or if the
   *     kernel cannot be split safely, for which the message gives the reason
   */
  public static SplitKernel of(Kernel kernel, List<Context> contexts) {
    return new SplitKernel(kernel, DeviceGroup.copyContexts(contexts));
  }

  /**
   * Runs a range on all devices concurrently, and waits until the output arrays hold the results.
   *
   * @param range the range to split
   * @param arguments for each global or constant pointer, a Java array of its element type or a
   *     {@link Result}; for other parameters, the same as in {@link Kernel#run}
   * @throws IllegalArgumentException if an argument is invalid, or if a work-item accesses an
   *     output outside its own slice; all arrays are then unchanged
   * @throws IllegalStateException if this kernel or one of its contexts is closed
   */
  public synchronized void run(Range range, @Nullable Object... arguments) {
    if (isClosed()) {
      throw new IllegalStateException("The split kernel " + kernel.name() + " is closed.");
    }
    List<@Nullable Object> boundArguments = bindArguments(arguments);
    if (range.count() != 0) {
      launcher.run(range, boundArguments);
    }
  }

  /** {@return the fraction of the next range that each context will run, in the contexts' order} */
  public synchronized List<Double> shares() {
    return launcher.getWorkFractions();
  }

  /** {@return whether this kernel or any of its contexts is closed} */
  @Override
  public boolean isClosed() {
    return closed || contexts.stream().anyMatch(Context::isClosed);
  }

  /** Releases the rebuilt kernels, after any running launch. The contexts stay open. */
  @Override
  public synchronized void close() {
    closed = true;
    launcher.close();
  }

  /** {@return the kernel's signature and the names of the devices} */
  @Override
  public String toString() {
    return (isClosed() ? "closed " : "")
        + "kernel "
        + kernel.signature()
        + " split over "
        + contexts.stream().map(context -> context.device().name()).toList();
  }

  /** Checks the arguments, and wraps each that needs a device buffer in a {@link HostArray}. */
  private List<@Nullable Object> bindArguments(@Nullable Object @Nullable [] varargs) {
    List<Kernel.Parameter> parameters = kernel.parameters();
    // Java passes a single null or a single array of records as the varargs array itself.
    @Nullable Object[] arguments =
        varargs == null || varargs.getClass().getComponentType().isRecord()
            ? new Object[] {varargs}
            : varargs;
    if (arguments.length != parameters.size()) {
      throw new IllegalArgumentException(
          "%s takes %s arguments after the range, but got %s."
              .formatted(kernel.signature(), parameters.size(), arguments.length));
    }
    List<@Nullable Object> boundArguments = new ArrayList<>();
    for (int i = 0; i < arguments.length; i++) {
      Kernel.Parameter parameter = parameters.get(i);
      if (!parameter.space().matches("global|constant")) {
        boundArguments.add(arguments[i]);
      } else if (arguments[i] instanceof Result(Object array)) {
        boundArguments.add(HostArray.of(kernel.name(), parameter, array, /* isWriteOnly= */ true));
      } else {
        boundArguments.add(
            HostArray.of(kernel.name(), parameter, arguments[i], /* isWriteOnly= */ false));
      }
    }
    return boundArguments;
  }
}
