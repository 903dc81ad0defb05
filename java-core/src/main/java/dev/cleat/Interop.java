package dev.cleat;

import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.types.Values;
import java.util.Optional;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_mem;

/**
 * Converts between Cleat's objects and JOCL's handles, for libraries such as JOCLBlast.
 *
 * <p>A handle is borrowed: do not release it, and keep its Cleat object open and reachable while
 * you use it. Commands that you enqueue on a {@linkplain #queue queue's handle} are ordered with
 * Cleat's own on that queue, and Cleat's waits include them. Finish any other queue yourself.
 *
 * <p>NVIDIA's driver crashes if sub-buffers overlap. Cleat prevents that for its own slices, but
 * does not know about the sub-buffers that you create.
 */
public final class Interop {
  private Interop() {}

  /**
   * Returns the handle of a device.
   *
   * @param device any device
   * @return the borrowed handle
   */
  public static cl_device_id device(Device device) {
    return device.nativeDevice.id;
  }

  /**
   * Returns the handle of a context.
   *
   * @param context an open context
   * @return the borrowed handle
   * @throws IllegalStateException if {@code context} is closed
   */
  public static cl_context context(Context context) {
    context.engine.checkOpen();
    return context.engine.context.id;
  }

  /**
   * Returns the handle of a queue, which is in-order and has profiling enabled.
   *
   * @param queue an open queue
   * @return the borrowed handle
   * @throws IllegalStateException if {@code queue} is closed
   */
  public static cl_command_queue queue(CommandQueue queue) {
    return queue.context.engine.queues.exportQueue(queue.getTrackedQueue()).id;
  }

  /**
   * Returns the handle of a buffer. The memory object may be larger than the buffer.
   *
   * @param buffer a buffer, or a slice whose byte offset is a multiple of {@link Device#alignment}
   * @return the borrowed handle
   * @throws IllegalArgumentException if {@code buffer} is misaligned, or is shared host memory that
   *     Cleat copies for each use
   * @throws IllegalStateException if {@code buffer} is closed, mapped or read-only
   */
  public static cl_mem memory(Buffer<?> buffer) {
    Span span;
    try {
      span = buffer.storage.getAlignedSpan();
    } catch (IllegalArgumentException e) {
      throw Values.prependSubject("JOCL", e);
    }
    return buffer.context().engine.scheduler.exportMemory(span).id;
  }

  /**
   * Returns the handle of an image.
   *
   * @param image an open image
   * @return the borrowed handle
   * @throws IllegalStateException if {@code image} is closed
   */
  public static cl_mem memory(DeviceImage<?> image) {
    return image.context().engine.scheduler.exportMemory(image.storage.getSpan()).id;
  }

  /**
   * Wraps a context that was created through JOCL. Cleat retains it, and releases only that
   * reference when the result is closed.
   *
   * @param context the handle of the context
   * @param device the handle of one of its devices
   * @return the new context
   * @throws IllegalArgumentException if {@code device} is not one of {@link Device#all}
   */
  public static Context adopt(cl_context context, cl_device_id device) {
    Device rootDevice =
        Device.all().stream()
            .filter(candidate -> candidate.nativeDevice.id.equals(device))
            .findFirst()
            .orElseThrow(() ->
                new IllegalArgumentException(
                    "device must be a root device, but was " + device + "."));
    return new Context(
        rootDevice,
        NativeContext.adopt(context, rootDevice.nativeDevice),
        /* allowsZeroCopy= */ true);
  }

  /**
   * Wraps a buffer that was created through JOCL, without copying it. Cleat retains the handle.
   *
   * @param <A> the Java array type of the elements
   * @param context the context in which {@code memory} was created
   * @param memory the handle of the buffer
   * @param type the element type
   * @return the new buffer
   * @throws IllegalArgumentException if {@code memory} belongs to another context, or its size is
   *     not a multiple of the element size
   */
  public static <A> Buffer<A> adopt(Context context, cl_mem memory, Type<A> type) {
    Engine engine = context.engine;
    NativeMemory adopted = engine.callWhileOpen(() -> NativeMemory.adopt(engine.context, memory));
    Buffer<A> buffer;
    try {
      long sizeBytes = adopted.getSizeBytes();
      if (sizeBytes % type.bytes() != 0) {
        throw new IllegalArgumentException(
            ("memory has %s bytes, which is not a whole number of %s (%s bytes each). Adopt it as"
                    + " uchar, and reinterpret a slice.")
                .formatted(sizeBytes, type, type.bytes()));
      }
      buffer =
          context.allocateBuffer(
              type,
              sizeBytes / type.bytes(),
              (bytes, label) ->
                  engine.allocator.allocateCustom(bytes, label, null, () -> Optional.of(adopted)));
    } catch (RuntimeException e) {
      adopted.release();
      throw e;
    }
    engine.scheduler.exportMemory(buffer.span());
    return buffer;
  }
}
