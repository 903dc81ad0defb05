package dev.cleat;

import dev.cleat.internal.driver.NativeKernel;
import dev.cleat.internal.driver.NativeKernel.ParameterInfo;
import dev.cleat.internal.launch.CompiledKernel;
import dev.cleat.internal.launch.KernelArgument;
import dev.cleat.internal.launch.ParameterBinder;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A kernel that is ready to run. It keeps no arguments between launches, so threads can share it.
 *
 * <p>Each argument is checked against the kernel's signature, with typedefs resolved:
 *
 * <ul>
 *   <li>A scalar takes any number that fits: {@code 2} or {@code 0.1} for a {@code float}, but not
 *       {@code 2.5} or {@code 3000000000L} for an {@code int}.
 *   <li>A vector takes an array or a list of its lanes, and a struct takes a record.
 *   <li>A pointer takes a {@link Buffer} of its element type. Signed and unsigned types are
 *       interchangeable, as are a scalar and its vectors, except for those of three lanes. A slice
 *       may start at any offset that is aligned for the types that the kernel accesses, and {@code
 *       null} is passed as {@code NULL}.
 *   <li>A {@code local} pointer takes a {@link Local}, an image a {@link DeviceImage}, and a
 *       sampler a {@link Sampler}.
 * </ul>
 */
public final class Kernel implements Resource {
  /**
   * A suggested local size for a range.
   *
   * @param localSize the size of a work-group in each dimension
   * @param fromDriver true if {@code clGetKernelSuggestedLocalWorkSizeKHR} returned it, and false
   *     if Cleat derived it from the kernel's limits
   */
  public record Suggestion(List<Long> localSize, boolean fromDriver) {}

  /**
   * The declaration of a parameter.
   *
   * @param name the name in the source
   * @param type the type without its qualifiers, such as {@code float*}
   * @param space the address space: {@code global}, {@code constant}, {@code local} or {@code
   *     private}
   * @param written whether it is a buffer or an image that the kernel may write
   */
  public record Parameter(String name, String type, String space, boolean written) {}

  final CompiledKernel compiled;
  private final Context context;
  private final Source source;

  Kernel(Context context, Source source, CompiledKernel compiled) {
    this.context = context;
    this.source = source;
    this.compiled = compiled;
  }

  /**
   * Enqueues a launch, and normally returns without waiting for it. It waits if the kernel calls
   * printf, and then delivers the output. It also waits for a launch on {@linkplain
   * Context#shared(Type, java.lang.foreign.MemorySegment) an arena's memory}.
   *
   * <p>In a {@linkplain #isBoundsChecked bounds-checked} kernel, an access outside an argument or a
   * variable does not touch memory, and causes an {@link IndexOutOfBoundsException}. This call
   * throws it if the range and the arguments predict it, or if the kernel prints. Otherwise the
   * next wait of this thread throws it, or any thread's read of a buffer that the launch may have
   * written. If this thread is interrupted during a wait, the kernel's loops that have no provable
   * bound and no barrier end, and the wait throws {@link
   * java.util.concurrent.CancellationException}.
   *
   * @param range the work-items to run. An empty range runs nothing.
   * @param arguments one value for each parameter
   * @throws IllegalArgumentException if an argument or the local size does not match the kernel
   * @throws IllegalStateException if the kernel or an argument is closed
   * @throws IndexOutOfBoundsException if this call waited, and a launch of this thread had a fault
   */
  public void run(Range range, @Nullable Object... arguments) {
    compiled.run(range, arguments);
  }

  /**
   * Suggests a local size that divides a range.
   *
   * @param range the work-items of the launch. Its own local size is ignored.
   * @param arguments the arguments of the launch, on which the driver's suggestion may depend
   * @return the local size and its origin
   * @throws IllegalArgumentException if an argument does not match the kernel
   * @throws IllegalStateException if the kernel or an argument is closed
   */
  public Suggestion suggestLocalSize(Range range, @Nullable Object... arguments) {
    KernelArgument[] converted = compiled.convertArguments(arguments);
    long[] fromLimits = compiled.computeUnpaddedLocalSize(range.withoutLocalSize());
    Optional<long[]> fromDriver = compiled.queryDriverLocalSize(range, converted);
    return new Suggestion(Range.toList(fromDriver.orElse(fromLimits)), fromDriver.isPresent());
  }

  /** {@return the context that owns this kernel} */
  public Context context() {
    return context;
  }

  /** {@return the name in the source} */
  public String name() {
    return compiled.getName();
  }

  /** {@return the name and the parameters, such as {@code twice(global float* x)}} */
  public String signature() {
    return compiled.getSignature();
  }

  /** {@return the parameters, in the order of their declaration} */
  public List<Parameter> parameters() {
    return compiled.getBinders().stream().map(Kernel::toParameter).toList();
  }

  /**
   * {@return the {@linkplain Program#warnings warnings} of its program, and the one that says why
   * it is not bounds-checked}
   */
  public List<Diagnostic> warnings() {
    return compiled.getDiagnostics();
  }

  /**
   * Returns whether its launches are bounds-checked. They are unless {@link
   * Source#withBoundsChecks} turned the checks off, or Cleat cannot analyze or instrument the
   * kernel. In the latter case it runs as written, and one of its {@link #warnings} says why.
   *
   * @return true if no launch can access memory outside its arguments and variables
   */
  public boolean isBoundsChecked() {
    return compiled.isBoundsChecked();
  }

  /** {@return the source that it was built from} */
  public Source source() {
    return source;
  }

  /**
   * Builds the source again from the current content of its files. This kernel is not affected.
   *
   * @return the new kernel
   * @throws BuildException if the source does not build
   * @throws IllegalArgumentException if the source no longer has this kernel
   */
  public Kernel reload() {
    return context.kernel(source, name());
  }

  /** {@return the text of the build: the defines and the source, with its includes expanded} */
  public String text() {
    return compiled.getRequest().source().text();
  }

  /**
   * {@return the largest work-group size that the driver guarantees for this kernel} NVIDIA's
   * driver also runs groups up to the {@linkplain Device#maxGroupSize device's limit}, if the
   * kernel needs few enough registers.
   */
  public long maxGroupSize() {
    return compiled.getHandle().maxWorkGroupSize;
  }

  /** {@return the local memory that it declares in bytes, without its {@link Local} arguments} */
  public long localMemory() {
    return compiled.getHandle().localMemoryBytes;
  }

  /** {@return the private memory of each work-item in bytes, as the driver reports it} */
  public long privateMemory() {
    return compiled.getHandle().privateMemoryBytes;
  }

  /** {@return the kernel's properties, under keys such as {@code "private-memory"}} */
  public Map<String, Object> info() {
    NativeKernel handle = compiled.getHandle();
    Map<String, Object> info = new LinkedHashMap<>();
    info.put("name", name());
    info.put("parameters", compiled.getBinders().stream().map(ParameterBinder::toString).toList());
    info.put("bounds-checked", isBoundsChecked());
    info.put("max-group-size", maxGroupSize());
    info.put("possible-group-size", handle.maxAttemptedWorkGroupSize);
    info.put("group-size-multiple", handle.preferredWorkGroupSizeMultiple);
    info.put("local-memory", localMemory());
    info.put("private-memory", privateMemory());
    if (handle.requiredLocalSize[0] != 0) {
      info.put("required-group-shape", Range.toList(handle.requiredLocalSize));
    }
    return Collections.unmodifiableMap(info);
  }

  @Override
  public boolean isClosed() {
    return compiled.isClosed();
  }

  @Override
  public void close() {
    compiled.close();
  }

  @Override
  public String toString() {
    return (isClosed() ? "closed kernel " : "kernel ") + signature();
  }

  private static Parameter toParameter(ParameterBinder binder) {
    ParameterInfo parameter = binder.getParameter();
    return new Parameter(
        parameter.name(), parameter.typeName(), parameter.addressSpace(), binder.isWritable());
  }
}
