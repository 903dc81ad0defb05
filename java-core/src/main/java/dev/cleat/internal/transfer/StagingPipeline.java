package dev.cleat.internal.transfer;

import dev.cleat.internal.driver.NativeContext;
import dev.cleat.internal.memory.HostAccessLock;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.queue.QueueManager;
import dev.cleat.internal.queue.TrackedQueue;
import dev.cleat.internal.queue.TrackedQueue.SyncPoint;
import dev.cleat.internal.transfer.StagingPool.StagingBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;

/**
 * Transfers to and from a GPU through page-locked staging buffers.
 *
 * <p>DMA needs page-locked memory, and one core copies at a fraction of the bus bandwidth. So
 * several threads copy one chunk to or from a staging buffer while the neighbouring chunks cross
 * the bus. Only the calling thread calls the driver, which is slow under contention.
 */
final class StagingPipeline {
  /** The {@code bytes} bytes at {@code offset} in the span, and the buffer that stages them. */
  private record Chunk(StagingBuffer buffer, long offset, int bytes) {}

  /** What one thread copies at a time. */
  private static final int TASK_BYTES = 256 << 10;

  private static final int SMALL_BUFFER_BYTES = Span.MAX_ELEMENT_BYTES;
  private static final int MAX_SMALL_BUFFER_COUNT = 32;
  private static final int LARGE_BUFFER_BYTES = 16 << 20;

  /** The smallest chunk that is worth copying on several threads. */
  private static final int MIN_PARALLEL_CHUNK_BYTES = 1 << 20;

  private static final int TARGET_CHUNK_COUNT = 4;
  private static final int MAX_READS_IN_FLIGHT = 3;

  private final QueueManager queues;
  private final StagingPool smallBuffers;
  private final StagingPool largeBuffers;

  StagingPipeline(NativeContext context, QueueManager queues) {
    this.queues = queues;
    smallBuffers = new StagingPool(context, queues, SMALL_BUFFER_BYTES, MAX_SMALL_BUFFER_COUNT);
    largeBuffers = new StagingPool(context, queues, LARGE_BUFFER_BYTES, MAX_READS_IN_FLIGHT + 1);
  }

  /** Enqueues the writes of the locked span. It does not wait for the last ones. */
  void upload(HostAccessLock accessLock, int elementBytes, ChunkCopier source) {
    long totalBytes = accessLock.span.bytes();
    int chunkBytes = computeChunkBytes(totalBytes, elementBytes);
    StagingPool pool = selectPool(chunkBytes);
    for (long offset = 0; offset < totalBytes; offset += chunkBytes) {
      Chunk chunk =
          new Chunk(pool.acquire(), offset, (int) Math.min(chunkBytes, totalBytes - offset));
      try {
        awaitAndCopy(chunk, elementBytes, source);
        enqueueWrite(accessLock, chunk);
      } finally {
        pool.release(chunk.buffer);
      }
    }
  }

  /** Reads {@code span} with commands on {@code queue}. The caller holds the span's access lock. */
  void download(Span span, TrackedQueue queue, int elementBytes, ChunkCopier sink) {
    long totalBytes = span.bytes();
    int chunkBytes = computeChunkBytes(totalBytes, elementBytes);
    StagingPool pool = selectPool(chunkBytes);
    ArrayDeque<Chunk> inFlight = new ArrayDeque<>(MAX_READS_IN_FLIGHT);
    try {
      for (long nextOffset = 0; nextOffset < totalBytes || !inFlight.isEmpty(); ) {
        Chunk next = null;
        synchronized (queues.lock) {
          // Waiting for a second buffer while holding one could deadlock with another download.
          if (nextOffset < totalBytes
              && (inFlight.isEmpty()
                  || (inFlight.size() < MAX_READS_IN_FLIGHT && pool.hasAvailableBuffer()))) {
            int bytes = (int) Math.min(chunkBytes, totalBytes - nextOffset);
            next = new Chunk(pool.acquire(), nextOffset, bytes);
            inFlight.addLast(next);
          }
        }
        if (next != null) {
          enqueueRead(span, queue, next);
          nextOffset += chunkBytes;
        } else {
          awaitAndCopy(inFlight.getFirst(), elementBytes, sink);
          pool.release(inFlight.removeFirst().buffer);
        }
      }
    } finally {
      inFlight.forEach(chunk -> pool.release(chunk.buffer));
    }
  }

  void releaseBuffers() {
    smallBuffers.freeAll();
    largeBuffers.freeAll();
  }

  private void enqueueWrite(HostAccessLock accessLock, Chunk chunk) {
    Span span = accessLock.span;
    TrackedQueue queue = accessLock.queue;
    long offset = span.offset() + chunk.offset;
    synchronized (queues.lock) {
      long event =
          queue
              .getNativeQueue()
              .enqueueWrite(span.getNativeMemory(), offset, chunk.bytes, chunk.buffer.hostAddress);
      long sequenceNumber = queue.recordCommand(event);
      accessLock.recordWrite(sequenceNumber);
      chunk.buffer.lastCommand = new SyncPoint(queue, sequenceNumber);
      queue.getNativeQueue().flush();
    }
  }

  private void enqueueRead(Span span, TrackedQueue queue, Chunk chunk) {
    if (chunk.buffer.lastCommand.queue() != queue) {
      queues.await(chunk.buffer.lastCommand);
    }
    long offset = span.offset() + chunk.offset;
    synchronized (queues.lock) {
      long event =
          queue
              .getNativeQueue()
              .enqueueRead(span.getNativeMemory(), offset, chunk.bytes, chunk.buffer.hostAddress);
      chunk.buffer.lastCommand = new SyncPoint(queue, queue.recordCommand(event));
    }
  }

  /** Waits until the device has finished with the chunk's buffer, and then runs the host's side. */
  private void awaitAndCopy(Chunk chunk, int elementBytes, ChunkCopier copier) {
    queues.await(chunk.buffer.lastCommand);
    CopyWorkers.runInParallel(
        chunk.bytes,
        (long) TASK_BYTES / elementBytes * elementBytes,
        /* keepsWorkersAwake= */ true,
        (offset, bytes) ->
            copier.copyChunk(
                chunk.offset + offset,
                chunk.buffer.view.slice((int) offset, bytes).order(ByteOrder.nativeOrder())));
  }

  private StagingPool selectPool(int chunkBytes) {
    return chunkBytes <= SMALL_BUFFER_BYTES ? smallBuffers : largeBuffers;
  }

  /**
   * Aims at several chunks, so that copying overlaps DMA, each large enough to copy in parallel.
   */
  private static int computeChunkBytes(long totalBytes, int elementBytes) {
    int maxBytes =
        totalBytes < MIN_PARALLEL_CHUNK_BYTES
            ? SMALL_BUFFER_BYTES
            : Math.clamp(
                totalBytes / TARGET_CHUNK_COUNT, MIN_PARALLEL_CHUNK_BYTES, LARGE_BUFFER_BYTES);
    return maxBytes / elementBytes * elementBytes;
  }
}
