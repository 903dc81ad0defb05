package dev.cleat.internal.memory;

import dev.cleat.Step;
import dev.cleat.internal.driver.NativeMemory;
import dev.cleat.internal.driver.os.HostMemory;
import dev.cleat.internal.queue.Command;
import dev.cleat.internal.queue.TrackedQueue;
import java.util.ArrayList;
import java.util.List;

/** Fills memory with {@code clEnqueueFillBuffer}, within the limits of each driver. */
public final class FillCommands {
  private static final int MAX_PATTERN_BYTES = 128;

  /** The size of the sub-buffers through which a fill goes where the driver limits its offsets. */
  private static final long CHUNK_BYTES = 1L << 30;

  /** The host zeroes this many bytes in less time than it takes to enqueue a command. */
  private static final byte[] ZEROS = new byte[64 << 10];

  private FillCommands() {}

  /** Whether OpenCL can fill {@code span} with a pattern of this size. */
  public static boolean isSupported(Span span, int patternBytes) {
    return span.bytes() != 0
        && Integer.bitCount(patternBytes) == 1
        && patternBytes <= MAX_PATTERN_BYTES
        && span.offset() % patternBytes == 0;
  }

  /** Enqueues a fill that {@link #isSupported}. The pattern's length must divide the span's. */
  public static void enqueueFill(CommandScheduler scheduler, Span span, byte[] pattern) {
    scheduler.enqueueCommand(
        Step.Kind.FILL,
        _ ->
            enqueueChunks(
                scheduler.queues.getCurrentQueue(),
                span.allocation().block,
                span.offset(),
                span.bytes(),
                pattern),
        span.toAccess(Span.AccessMode.OVERWRITE));
  }

  /** Zeroes an allocation, on the host or with a command. The caller holds the lock. */
  static void fillWithZeros(TrackedQueue queue, Allocation allocation) {
    MemoryBlock block = allocation.block;
    long bytes = allocation.bytes;
    Command customCommand = allocation.zeroFillCommand;
    if (block.hostAddress != 0 && bytes <= ZEROS.length && block.isIdle()) {
      HostMemory.asByteBuffer(block.hostAddress, (int) bytes).put(ZEROS, 0, (int) bytes);
    } else if (customCommand != null) {
      long event = customCommand.enqueue(queue.getNativeQueue());
      block.recordAccess(queue, queue.recordCommand(event), true);
    } else if (bytes > 0) {
      boolean usesWords =
          bytes % Integer.BYTES == 0 && !queue.getDevice().quirks.hasSlowMultiByteFills();
      long event = enqueueChunks(queue, block, 0, bytes, new byte[usesWords ? Integer.BYTES : 1]);
      block.recordAccess(queue, queue.recordCommand(event), true);
    }
  }

  /** Enqueues one or more fills. It records all but the last, and returns the last one's event. */
  private static long enqueueChunks(
      TrackedQueue queue, MemoryBlock block, long offset, long bytes, byte[] pattern) {
    if (!queue.getDevice().quirks.faultsOnFillsBeyond2Gib()) {
      return queue.getNativeQueue().enqueueFill(block.memory, offset, bytes, pattern);
    }
    long end = offset + bytes;
    long firstChunkStart = offset / CHUNK_BYTES * CHUNK_BYTES;
    // Creating a sub-buffer can fail, so all are created before the first fill is enqueued.
    List<NativeMemory> chunks = new ArrayList<>();
    for (long chunkStart = firstChunkStart; chunkStart < end; chunkStart += CHUNK_BYTES) {
      long chunkEnd = Math.min(chunkStart + CHUNK_BYTES, block.capacityBytes);
      chunks.add(
          chunkStart == 0
              ? block.memory
              : block.subBuffers.getOrCreate(chunkStart, chunkEnd, true));
    }
    for (int i = 0; ; i++) {
      long chunkStart = firstChunkStart + i * CHUNK_BYTES;
      long startInChunk = Math.max(offset - chunkStart, 0);
      long endInChunk = Math.min(end - chunkStart, CHUNK_BYTES);
      long event =
          queue
              .getNativeQueue()
              .enqueueFill(chunks.get(i), startInChunk, endInChunk - startInChunk, pattern);
      if (chunkStart + endInChunk == end) {
        return event;
      }
      queue.recordCommand(event);
    }
  }
}
