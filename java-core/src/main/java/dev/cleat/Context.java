package dev.cleat;

import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.build.ProgramBuilder;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.copy.BufferFiller;
import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.lambda.LambdaKernel;
import dev.cleat.internal.launch.ApiUnwrapper;
import dev.cleat.internal.memory.Cleanup;
import dev.cleat.internal.transfer.TypedTransfers;
import dev.cleat.internal.types.Values;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One device, and the buffers, programs and queues created for it. Closing the context waits for
 * its commands and releases all of them.
 *
 * <pre>{@code
 * try (Context cl = Context.open()) {
 *   Kernel twice = cl.kernel("kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }");
 *   Buffer<float[]> x = cl.buffer(new float[] {1, 2, 3});
 *   twice.run(Range.of(3), x);
 *   float[] result = x.read();
 * }
 * }</pre>
 *
 * <p>Commands run in the order of their calls. Reads, maps and {@link #finish} wait for them. On a
 * CPU, a write also waits for the commands that use its buffer.
 *
 * <p>A context is thread-safe. A method that allocates or builds throws {@link
 * IllegalStateException} if the context is closed, and {@link CleatException} if the driver fails
 * or device memory is exhausted.
 */
public final class Context implements Resource {
  static {
    ApiUnwrapper.register(new DefaultApiUnwrapper());
  }

  final DeviceContext state;
  final Engine engine;
  private final Device device;
  private final CommandQueue defaultQueue;
  private final MemoryUse memory;

  Context(Device device, NativeContext handle, boolean allowsZeroCopy) {
    this.device = device;
    this.state = new DeviceContext(handle, allowsZeroCopy);
    this.engine = state.getEngine();
    this.defaultQueue = new CommandQueue(this, engine.queues.defaultQueue, false);
    this.memory = new MemoryUse(this);
  }

  /**
   * Opens a context on the {@linkplain Device#preferred preferred device}.
   *
   * @return the new context
   * @throws CleatException if there is no device
   */
  public static Context open() {
    return open(Device.preferred());
  }

  /**
   * Opens a context on a device.
   *
   * @param device the device that runs the context's commands
   * @return the new context
   * @throws CleatException if the driver cannot create a context
   */
  public static Context open(Device device) {
    return new Context(device, NativeContext.create(device.nativeDevice), true);
  }

  /** {@return the device that runs this context's commands} */
  public Device device() {
    return device;
  }

  /**
   * Allocates a buffer of zeros.
   *
   * @param <A> the Java array type of the elements
   * @param type the element type
   * @param length the number of elements
   * @return the new buffer
   * @throws IllegalArgumentException if {@code length} is negative, or its size in bytes overflows
   */
  public <A> Buffer<A> buffer(Type<A> type, long length) {
    return new Buffer<>(this, BufferFiller.allocateZeroed(state, type, length));
  }

  /**
   * Allocates a buffer with a copy of an array. {@link Type#toArray} converts a collection to one.
   *
   * @param <A> the Java array type of the elements
   * @param type the element type
   * @param values the elements, with the lanes of each vector in sequence
   * @return the new buffer
   * @throws IllegalArgumentException if the array's length is not a multiple of the lane count, or
   *     a value does not fit {@code type}
   */
  public <A> Buffer<A> buffer(Type<A> type, A values) {
    return new Buffer<>(this, BufferStorage.allocateFrom(state, type, values));
  }

  /**
   * Allocates a {@code char} buffer with a copy of an array. Kernels also accept it for {@code
   * uchar}.
   *
   * @param values the elements
   * @return the new buffer
   */
  public Buffer<byte[]> buffer(byte[] values) {
    return buffer(Type.CHAR, values);
  }

  /**
   * Allocates a {@code short} buffer with a copy of an array.
   *
   * @param values the elements
   * @return the new buffer
   */
  public Buffer<short[]> buffer(short[] values) {
    return buffer(Type.SHORT, values);
  }

  /**
   * Allocates an {@code int} buffer with a copy of an array.
   *
   * @param values the elements
   * @return the new buffer
   */
  public Buffer<int[]> buffer(int[] values) {
    return buffer(Type.INT, values);
  }

  /**
   * Allocates a {@code long} buffer with a copy of an array.
   *
   * @param values the elements
   * @return the new buffer
   */
  public Buffer<long[]> buffer(long[] values) {
    return buffer(Type.LONG, values);
  }

  /**
   * Allocates a {@code float} buffer with a copy of an array.
   *
   * @param values the elements
   * @return the new buffer
   */
  public Buffer<float[]> buffer(float[] values) {
    return buffer(Type.FLOAT, values);
  }

  /**
   * Allocates a {@code double} buffer with a copy of an array.
   *
   * @param values the elements
   * @return the new buffer
   */
  public Buffer<double[]> buffer(double[] values) {
    return buffer(Type.DOUBLE, values);
  }

  /**
   * Allocates a {@code bool} buffer with a copy of an array. Each value takes one byte.
   *
   * @param values the elements
   * @return the new buffer
   */
  public Buffer<boolean[]> buffer(boolean[] values) {
    return buffer(Type.BOOL, values);
  }

  /**
   * Allocates a buffer with the content of a file in the format of {@link Buffer#save}.
   *
   * @param <A> the Java array type of the elements
   * @param type the element type
   * @param file a regular file of raw elements
   * @return the new buffer
   * @throws IllegalArgumentException if the file does not exist, or its size is not a multiple of
   *     the element size
   * @throws java.io.UncheckedIOException if the file cannot be read
   */
  public <A> Buffer<A> load(Type<A> type, Path file) {
    return new Buffer<>(this, BufferStorage.allocateFromFile(state, type, file));
  }

  /**
   * Allocates a buffer without clearing it, for results that a kernel writes in full.
   *
   * @param <A> the Java array type of the elements
   * @param type the element type
   * @param length the number of elements
   * @return the new buffer, whose elements are undefined
   * @throws IllegalArgumentException if {@code length} is negative, or its size in bytes overflows
   */
  public <A> Buffer<A> uninitialized(Type<A> type, long length) {
    return new Buffer<>(this, BufferStorage.allocateUninitialized(state, type, length));
  }

  /**
   * Allocates a buffer of zeros in page-locked host memory, for which {@link Buffer#map} is
   * fastest.
   *
   * @param <A> the Java array type of the elements
   * @param type the element type
   * @param length the number of elements
   * @return the new buffer
   * @throws IllegalArgumentException if {@code length} is negative, or its size in bytes overflows
   */
  public <A> Buffer<A> pinned(Type<A> type, long length) {
    return allocateBuffer(type, length, engine.allocator::allocatePinned);
  }

  /**
   * Creates a buffer whose content is a segment of native memory. Kernels see what the host has
   * written there, and the host sees their results after a wait. From a launch until that wait, the
   * host must not access the segment. Closing the buffer is such a wait. A CPU uses the segment in
   * place if its address is a multiple of {@link Device#alignment}. Otherwise Cleat copies it
   * before and after each use.
   *
   * <p>A confined or shared arena may be closed between any two calls, so a launch on its memory
   * waits for completion. Closing the arena during such a call throws in the closing thread.
   *
   * @param <A> the Java array type of the elements
   * @param type the element type
   * @param memory writable native memory, in the device's layout
   * @return the new buffer
   * @throws IllegalArgumentException if {@code memory} is on the heap or read-only, or its size is
   *     not a multiple of the element size
   */
  public <A> Buffer<A> shared(Type<A> type, MemorySegment memory) {
    long length = TypedTransfers.countSharedElements(type.codec, memory);
    return allocateBuffer(
        type, length, (_, label) -> engine.allocator.allocateShared(memory, label));
  }

  /**
   * Shares the remaining bytes of a direct buffer, as {@link #shared(Type, MemorySegment)} does.
   *
   * @param <A> the Java array type of the elements
   * @param type the element type
   * @param direct a writable direct buffer, in native byte order unless its numbers are single
   *     bytes
   * @return the new buffer
   * @throws IllegalArgumentException if {@code direct} is not such a buffer, or its remaining size
   *     is not a multiple of the element size
   */
  public <A> Buffer<A> shared(Type<A> type, ByteBuffer direct) {
    return shared(type, TypedTransfers.toNativeOrderSegment(type.codec, direct));
  }

  /**
   * Builds a program, or loads it from the disk cache.
   *
   * @param source the source and its build settings
   * @return the program
   * @throws BuildException if the source does not build
   * @throws IllegalArgumentException if the source's file or resource does not exist
   */
  public Program program(Source source) {
    return new Program(this, source, ProgramBuilder.build(state, source.spec));
  }

  /**
   * Builds a program from text.
   *
   * @param source OpenCL C text
   * @return the program
   * @throws BuildException if the source does not build
   */
  public Program program(String source) {
    return program(Source.of(source));
  }

  /**
   * Builds a source that has exactly one kernel.
   *
   * @param source the source and its build settings
   * @return the kernel
   * @throws BuildException if the source does not build
   * @throws IllegalArgumentException if it has no kernel, or more than one
   */
  public Kernel kernel(Source source) {
    try (Program program = program(source)) {
      return program.kernel();
    }
  }

  /**
   * Builds a source and selects one of its kernels.
   *
   * @param source the source and its build settings
   * @param name the name of the kernel
   * @return the kernel
   * @throws BuildException if the source does not build
   * @throws IllegalArgumentException if it has no kernel of that name
   */
  public Kernel kernel(Source source, String name) {
    try (Program program = program(source)) {
      return program.kernel(name);
    }
  }

  /**
   * Builds text that has exactly one kernel.
   *
   * @param source OpenCL C text
   * @return the kernel
   * @throws BuildException if the source does not build
   * @throws IllegalArgumentException if it has no kernel, or more than one
   */
  public Kernel kernel(String source) {
    return kernel(Source.of(source));
  }

  /**
   * Builds text and selects one of its kernels.
   *
   * @param source OpenCL C text
   * @param name the name of the kernel
   * @return the kernel
   * @throws BuildException if the source does not build
   * @throws IllegalArgumentException if it has no kernel of that name
   */
  public Kernel kernel(String source, String name) {
    return kernel(Source.of(source), name);
  }

  /**
   * Runs Java code on the device, once for each index of a range. The first call compiles the
   * body's bytecode, and later calls reuse that code with the current values of its captures.
   *
   * <pre>{@code
   * cl.parallelFor(Range.of(n), i -> y.setFloat(i, a * x.getFloat(i) + y.getFloat(i)));
   * }</pre>
   *
   * <p>A captured buffer stays on the device, and the call does not wait. A captured Java array is
   * uploaded if the body reads it. If the body writes one, the call waits, and the array then holds
   * the results. An exception in a work-item is thrown by this thread's next wait.
   *
   * @param range one dimension of indices that fit in an int
   * @param body the code of one work-item
   * @throws IllegalArgumentException if {@code body} cannot run on a device, or {@code range} does
   *     not suit its indices. The message gives the method, the line and the reason.
   */
  public void parallelFor(Range range, KernelBody.Int1D body) {
    LambdaKernel.run(state, range, body);
  }

  /**
   * Runs Java code in two dimensions, as {@link #parallelFor(Range, KernelBody.Int1D)} does.
   *
   * @param range two dimensions of indices that fit in an int
   * @param body the code of one work-item
   */
  public void parallelFor(Range range, KernelBody.Int2D body) {
    LambdaKernel.run(state, range, body);
  }

  /**
   * Runs Java code in three dimensions, as {@link #parallelFor(Range, KernelBody.Int1D)} does.
   *
   * @param range three dimensions of indices that fit in an int
   * @param body the code of one work-item
   */
  public void parallelFor(Range range, KernelBody.Int3D body) {
    LambdaKernel.run(state, range, body);
  }

  /**
   * Runs Java code with long indices in one dimension, as {@link #parallelFor(Range,
   * KernelBody.Int1D)} does.
   *
   * @param range one dimension of indices
   * @param body the code of one work-item
   */
  public void parallelForLong(Range range, KernelBody.Long1D body) {
    LambdaKernel.run(state, range, body);
  }

  /**
   * Runs Java code with long indices in two dimensions, as {@link #parallelFor(Range,
   * KernelBody.Int1D)} does.
   *
   * @param range two dimensions of indices
   * @param body the code of one work-item
   */
  public void parallelForLong(Range range, KernelBody.Long2D body) {
    LambdaKernel.run(state, range, body);
  }

  /**
   * Runs Java code with long indices in three dimensions, as {@link #parallelFor(Range,
   * KernelBody.Int1D)} does.
   *
   * @param range three dimensions of indices
   * @param body the code of one work-item
   */
  public void parallelForLong(Range range, KernelBody.Long3D body) {
    LambdaKernel.run(state, range, body);
  }

  /**
   * Compiles a body to OpenCL C, for reading. The text has all checks, of which a launch omits
   * those that it proves unnecessary.
   *
   * @param body the code of one work-item
   * @return the source of its kernel
   * @throws IllegalArgumentException if {@code body} cannot run on a device
   */
  public String generateSource(KernelBody body) {
    return LambdaKernel.generateSource(body);
  }

  /**
   * {@return the result of {@link #generateSource(KernelBody)} for a lambda}
   *
   * @param body the code of one work-item in one dimension
   */
  public String generateSource(KernelBody.Int1D body) {
    return LambdaKernel.generateSource(body);
  }

  /**
   * {@return the result of {@link #generateSource(KernelBody)} for a lambda}
   *
   * @param body the code of one work-item in two dimensions
   */
  public String generateSource(KernelBody.Int2D body) {
    return LambdaKernel.generateSource(body);
  }

  /**
   * {@return the result of {@link #generateSource(KernelBody)} for a lambda}
   *
   * @param body the code of one work-item in three dimensions
   */
  public String generateSource(KernelBody.Int3D body) {
    return LambdaKernel.generateSource(body);
  }

  /**
   * Sends the printf output of kernels to a sink instead of {@code System.out}.
   *
   * @param sink called by the thread that launched the kernel, before the launch returns
   */
  public void sendOutputTo(Consumer<String> sink) {
    state.getSinks().setOutputSink(sink);
  }

  /**
   * Sends warnings to a sink instead of the {@link System.Logger} named {@code dev.cleat}.
   *
   * @param sink called by the thread that builds or launches
   */
  public void sendWarningsTo(Consumer<Diagnostic> sink) {
    state.getSinks().setWarningSink(sink);
  }

  /**
   * {@return the default queue, which receives the commands outside {@link CommandQueue#submit}}
   */
  public CommandQueue queue() {
    return defaultQueue;
  }

  /** {@return a new queue, whose commands may overlap with those of the other queues} */
  public CommandQueue newQueue() {
    return new CommandQueue(this, engine.queues.acquireQueue(), true);
  }

  /**
   * Opens a scope, which closes the resources that this thread creates in this context from now on.
   *
   * @return the scope
   * @throws IllegalStateException if this context is closed
   */
  public Scope scope() {
    return new Scope(state.openScope());
  }

  /**
   * Creates resources that this thread's open scopes do not close.
   *
   * @param <T> the type of the result
   * @param factory called once, on this thread
   * @return the result of {@code factory}
   */
  public <T> T unscoped(Supplier<T> factory) {
    return state.callUnscoped(factory);
  }

  /**
   * Runs {@code body}, waits for its commands, and reports their times. {@code Profile} sums them.
   *
   * @param body called once, on this thread
   * @return the kernels and transfers that any thread enqueued meanwhile, ordered by start time
   */
  public List<Step> trace(Runnable body) {
    return engine.trace(body);
  }

  /** {@return this context's allocations, pool and memory limit} */
  public MemoryUse memory() {
    return memory;
  }

  /**
   * Returns a value that is created once for this context, such as a library's kernel. It is
   * created outside all scopes, and lives as long as the context. Concurrent callers wait for its
   * creation.
   *
   * @param <T> the type of the value, which must be the same in all calls with this key
   * @param key identifies the value by {@code equals}
   * @param factory creates the value, which must not be null
   * @return the cached value
   */
  public <T> T cached(Object key, Supplier<T> factory) {
    return state.getCached(key, factory);
  }

  /**
   * Waits for the commands on all queues.
   *
   * @throws IndexOutOfBoundsException if a launch of this thread had a fault
   * @throws java.util.concurrent.CancellationException if an interrupt stopped such a launch
   * @throws CleatException if a command failed, or an unchecked kernel overran a buffer on a CPU
   * @throws IllegalStateException if this context is closed
   */
  public void finish() {
    try {
      engine.finish();
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public boolean isClosed() {
    return engine.isClosed();
  }

  /**
   * Waits for all commands, and releases all resources.
   *
   * @throws CleatException as {@link #finish} does, but only after the release
   */
  @Override
  public void close() {
    state.close();
  }

  @Override
  public String toString() {
    return (isClosed() ? "closed context on " : "context on ") + device.name();
  }

  Cleanup registerResource(Object owner, Runnable release) {
    return state.registerResource(owner, release);
  }

  void checkSameContext(Context resourceContext, Object resource) {
    if (resourceContext != this) {
      throw new IllegalArgumentException(
          Values.describe(resource)
              + " belongs to another context. Transfer data between contexts through the host.");
    }
  }

  <A> Buffer<A> allocateBuffer(Type<A> type, long length, BufferStorage.Allocator allocator) {
    return new Buffer<>(this, BufferStorage.allocate(state, type, length, allocator));
  }
}
