package dev.cleat.internal.fault;

import dev.cleat.CleatException;
import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.driver.os.HostMemory;
import dev.cleat.internal.fault.layout.FaultRecord;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import dev.cleat.internal.util.Sizes;
import java.nio.ByteBuffer;

/** Fault records in host memory that a CPU device accesses directly. They need no command. */
final class SharedRecordMemory implements RecordMemory {
  private final HostMemory hostMemory;
  private final ByteBuffer hostView;
  private final NativeMemory deviceBuffer;

  SharedRecordMemory(NativeContext context, int bytes) {
    long alignment = context.device.alignmentBytes;
    hostMemory = HostMemory.allocate(bytes + alignment).orElseThrow(() -> createError(bytes));
    long address = Sizes.roundUp(hostMemory.address, alignment);
    hostView = HostMemory.asByteBuffer(address, bytes);
    try {
      deviceBuffer =
          NativeMemory.createHostBackedBuffer(context, address, bytes)
              .orElseThrow(() -> createError(bytes));
    } catch (RuntimeException e) {
      hostMemory.free();
      throw e;
    }
  }

  static CleatException createError(int bytes) {
    return new CleatException(
        "The driver cannot allocate " + Sizes.formatBytes(bytes) + " for the bounds checks.");
  }

  @Override
  public NativeMemory getDeviceBuffer() {
    return deviceBuffer;
  }

  @Override
  public ByteBuffer getHostView() {
    return hostView;
  }

  @Override
  public SyncPoint scheduleRead(int start, int end, SyncPoint writer, TrackedQueue readQueue) {
    return writer;
  }

  @Override
  public void setFlag(int offset) {
    hostView.putInt(offset, 1);
  }

  @Override
  public void clearHeader(int offset) {
    hostView.put(offset, new byte[FaultRecord.HEADER_SIZE]);
  }

  @Override
  public void release() {
    deviceBuffer.release();
    hostMemory.free();
  }
}
