package dev.cleat.internal.driver;

import dev.cleat.internal.driver.os.HostMemory;
import java.nio.ByteBuffer;
import java.util.function.ToIntFunction;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_event;
import org.jspecify.annotations.Nullable;

/**
 * Owns an in-order {@code cl_command_queue}, and is not thread-safe.
 *
 * <p>No enqueue method blocks, and no command accesses the Java heap after its method returns. Each
 * returns the address of its event, which the caller must release, or 0 if {@link #recordsEvents}
 * is false.
 */
public final class NativeQueue {
  /** The host address of a mapping, which is valid once {@code event} is complete. */
  public record MapResult(long hostAddress, long event) {}

  // Byte positions in the scratch buffer: one cl_event, and then three arrays of three size_t.
  private static final int EVENT_POSITION = 0;
  private static final int GLOBAL_OFFSET_POSITION = 8;
  private static final int GLOBAL_SIZE_POSITION = 32;
  private static final int LOCAL_SIZE_POSITION = 56;
  private static final int SCRATCH_BYTES = 128;

  private static final long[] ORIGIN = {0, 0, 0};

  public final cl_command_queue id;
  private final long address;
  private final ByteBuffer scratch = HostMemory.allocateScratch(SCRATCH_BYTES);
  private final long scratchAddress = HostMemory.getAddress(scratch);
  private final boolean requiresFlush;
  private final boolean requiresFillEvents;

  /** Whether all commands return events. Transfers, maps and markers always do. */
  public boolean recordsEvents;

  @SuppressWarnings("deprecation") // The successor of clCreateCommandQueue needs OpenCL 2.0.
  public NativeQueue(NativeContext context, boolean enablesProfiling) {
    long properties = enablesProfiling ? CL.CL_QUEUE_PROFILING_ENABLE : 0;
    id =
        StatusCodes.createObject(
            "clCreateCommandQueue",
            status -> CL.clCreateCommandQueue(context.id, context.device.id, properties, status));
    address = id.getNativePointer();
    requiresFlush = context.device.quirks.requiresFlushToStartCommands();
    requiresFillEvents = context.device.quirks.requiresFillEvents();
  }

  /** Enqueues a kernel with its current arguments. */
  public long enqueueKernel(
      NativeKernel kernel, long[] offset, long[] globalSize, long[] localSize) {
    long offsetBits = 0;
    for (int dimension = 0; dimension < globalSize.length; dimension++) {
      offsetBits |= offset[dimension];
      scratch.putLong(GLOBAL_OFFSET_POSITION + Long.BYTES * dimension, offset[dimension]);
      scratch.putLong(GLOBAL_SIZE_POSITION + Long.BYTES * dimension, globalSize[dimension]);
      scratch.putLong(LOCAL_SIZE_POSITION + Long.BYTES * dimension, localSize[dimension]);
    }
    return checkAndGetEvent(
        "clEnqueueNDRangeKernel",
        DirectCalls.ENQUEUE_ND_RANGE_KERNEL.invoke(
            address,
            kernel.address,
            globalSize.length,
            offsetBits == 0 ? 0 : scratchAddress + GLOBAL_OFFSET_POSITION,
            scratchAddress + GLOBAL_SIZE_POSITION,
            scratchAddress + LOCAL_SIZE_POSITION,
            0,
            0,
            prepareEventPointer(recordsEvents)));
  }

  /** Copies native host memory to the device. It always returns an event. */
  public long enqueueWrite(NativeMemory memory, long offset, long bytes, long hostAddress) {
    return checkAndGetEvent(
        "clEnqueueWriteBuffer",
        DirectCalls.ENQUEUE_WRITE_BUFFER.invoke(
            address,
            memory.address,
            0,
            offset,
            bytes,
            hostAddress,
            0,
            0,
            prepareEventPointer(true)));
  }

  /** Copies device memory to native host memory. It always returns an event. */
  public long enqueueRead(NativeMemory memory, long offset, long bytes, long hostAddress) {
    return checkAndGetEvent(
        "clEnqueueReadBuffer",
        DirectCalls.ENQUEUE_READ_BUFFER.invoke(
            address,
            memory.address,
            0,
            offset,
            bytes,
            hostAddress,
            0,
            0,
            prepareEventPointer(true)));
  }

  /** Maps memory for reading and writing. It always returns an event. */
  public MapResult enqueueMap(NativeMemory memory, long offset, long bytes) {
    long[] status = new long[1];
    long flags = CL.CL_MAP_READ | CL.CL_MAP_WRITE;
    long hostAddress =
        DirectCalls.ENQUEUE_MAP_BUFFER.callLong(
            address,
            memory.address,
            0,
            flags,
            offset,
            bytes,
            0,
            0,
            prepareEventPointer(true),
            status);
    return new MapResult(hostAddress, checkAndGetEvent("clEnqueueMapBuffer", (int) status[0]));
  }

  public long enqueueUnmap(NativeMemory memory, long hostAddress) {
    return checkAndGetEvent(
        "clEnqueueUnmapMemObject",
        DirectCalls.ENQUEUE_UNMAP_MEM_OBJECT.call(
            address, memory.address, hostAddress, 0, 0, prepareEventPointer(recordsEvents)));
  }

  /** Enqueues a command that does nothing. It always returns an event. */
  public long enqueueMarker() {
    return checkAndGetEvent(
        "clEnqueueMarkerWithWaitList",
        DirectCalls.ENQUEUE_MARKER.invoke(address, 0, 0, prepareEventPointer(true)));
  }

  /** Makes later commands wait until {@code event}, of another queue, is complete. */
  public long enqueueBarrier(long event) {
    return checkAndGetEvent(
        "clEnqueueBarrierWithWaitList",
        DirectCalls.ENQUEUE_BARRIER.call(
            address, 1, new long[] {event}, prepareEventPointer(recordsEvents)));
  }

  /** Repeats a pattern whose size is a power of two and divides the offset and the length. */
  public long enqueueFill(NativeMemory memory, long offset, long bytes, byte[] pattern) {
    return enqueueThroughJocl(
        "clEnqueueFillBuffer", event -> tryEnqueueFill(memory, offset, bytes, pattern, event));
  }

  /** Forces a lazy driver to allocate {@code memory} now. Returns false if memory is exhausted. */
  public boolean commitMemory(NativeMemory memory) {
    int status = StatusCodes.getStatus(() -> tryEnqueueFill(memory, 0, 1, new byte[1], null));
    if (StatusCodes.isOutOfMemory(status)) {
      return false;
    }
    StatusCodes.check("clEnqueueFillBuffer", status);
    return true;
  }

  public long enqueueCopy(
      NativeMemory source, long sourceOffset, NativeMemory target, long targetOffset, long bytes) {
    return enqueueThroughJocl(
        "clEnqueueCopyBuffer",
        event ->
            CL.clEnqueueCopyBuffer(
                id, source.id, target.id, sourceOffset, targetOffset, bytes, 0, null, event));
  }

  public long enqueueCopyToImage(NativeMemory source, NativeMemory image, ImageShape shape) {
    long[] region = shape.toRegion();
    return enqueueThroughJocl(
        "clEnqueueCopyBufferToImage",
        event ->
            CL.clEnqueueCopyBufferToImage(
                id, source.id, image.id, 0, ORIGIN, region, 0, null, event));
  }

  public long enqueueCopyFromImage(NativeMemory image, ImageShape shape, NativeMemory target) {
    long[] region = shape.toRegion();
    return enqueueThroughJocl(
        "clEnqueueCopyImageToBuffer",
        event ->
            CL.clEnqueueCopyImageToBuffer(
                id, image.id, target.id, ORIGIN, region, 0, 0, null, event));
  }

  /** Submits the queued commands to the device. */
  public void flush() {
    StatusCodes.check("clFlush", DirectCalls.FLUSH.invoke(address, 0, 0, 0));
  }

  public void release() {
    StatusCodes.releaseQuietly(() -> CL.clReleaseCommandQueue(id));
  }

  /**
   * Returns the status. If {@code event} is null and the driver needs one, uses a temporary event.
   */
  private int tryEnqueueFill(
      NativeMemory memory, long offset, long bytes, byte[] pattern, @Nullable cl_event event) {
    cl_event temporaryEvent = event == null && requiresFillEvents ? new cl_event() : null;
    int status =
        CL.clEnqueueFillBuffer(
            id,
            memory.id,
            Pointer.to(pattern),
            pattern.length,
            offset,
            bytes,
            0,
            null,
            event == null ? temporaryEvent : event);
    if (temporaryEvent != null && status == CL.CL_SUCCESS) {
      NativeEvents.release(temporaryEvent.getNativePointer());
    }
    return status;
  }

  /**
   * Makes a lazy driver start the last command. The status is ignored, because the command is
   * already enqueued and the caller must record it. The next wait reports a failure.
   */
  private void flushIfRequired() {
    if (requiresFlush) {
      DirectCalls.FLUSH.invoke(address, 0, 0, 0);
    }
  }

  private long prepareEventPointer(boolean requestsEvent) {
    scratch.putLong(EVENT_POSITION, 0);
    return requestsEvent ? scratchAddress + EVENT_POSITION : 0;
  }

  private long checkAndGetEvent(String functionName, int status) {
    StatusCodes.check(functionName, status);
    flushIfRequired();
    return scratch.getLong(EVENT_POSITION);
  }

  private long enqueueThroughJocl(String functionName, ToIntFunction<@Nullable cl_event> command) {
    cl_event event = recordsEvents ? new cl_event() : null;
    StatusCodes.check(functionName, () -> command.applyAsInt(event));
    flushIfRequired();
    return event == null ? 0 : event.getNativePointer();
  }
}
