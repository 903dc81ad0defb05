package dev.cleat.internal.memory;

import dev.cleat.Step;
import dev.cleat.internal.queue.ContextLock;
import dev.cleat.internal.queue.Tracer;
import dev.cleat.internal.queue.TrackedQueue;

/**
 * Keeps a block coherent with shared host memory that the device cannot access directly.
 *
 * <p>The host may change its memory whenever the block is idle. So each batch of commands between
 * two idle periods uploads the bytes that it uses, once, and each command that writes is followed
 * by a download. Guarded by the {@link ContextLock}.
 */
final class HostMirror {
  private final MemoryBlock block;
  private final Tracer tracer;

  // The byte range that the current batch has uploaded. The end is exclusive.
  private long uploadedStart;
  private long uploadedEnd;

  HostMirror(MemoryBlock block, Tracer tracer) {
    this.block = block;
    this.tracer = tracer;
  }

  /**
   * Uploads the mirrored spans of a command that is about to be enqueued. All blocks are tested for
   * idleness first, so that one of these uploads ending early does not start a new batch.
   */
  static void uploadAll(TrackedQueue queue, Span.Access[] accesses) {
    boolean hasMirror = false;
    for (Span.Access access : accesses) {
      HostMirror mirror = access.getBlock().mirror;
      hasMirror |= mirror != null;
      if (mirror != null && mirror.block.isIdle()) {
        mirror.uploadedEnd = mirror.uploadedStart;
      }
    }
    for (int i = 0; hasMirror && i < accesses.length; i++) {
      HostMirror mirror = accesses[i].getBlock().mirror;
      if (mirror != null) {
        mirror.extendUploadedRange(queue, accesses[i].span());
      }
    }
  }

  /** Copies {@code span} back to the host, after a command that writes it. */
  void download(TrackedQueue queue, Span span) {
    long offset = span.offset();
    long bytes = span.bytes();
    if (bytes > 0) {
      tracer.traceStep(
          queue,
          Step.Kind.DOWNLOAD,
          span.getLabel(),
          bytes,
          () ->
              queue.recordCommand(
                  queue
                      .getNativeQueue()
                      .enqueueRead(block.memory, offset, bytes, block.hostAddress + offset)));
    }
  }

  private void extendUploadedRange(TrackedQueue queue, Span span) {
    if (uploadedStart == uploadedEnd) {
      uploadedStart = span.offset();
      uploadedEnd = uploadedStart;
    }
    long start = Math.min(uploadedStart, span.offset());
    long end = Math.max(uploadedEnd, span.getEndOffset());
    uploadRange(queue, span.getLabel(), start, uploadedStart - start);
    uploadRange(queue, span.getLabel(), uploadedEnd, end - uploadedEnd);
    uploadedStart = start;
    uploadedEnd = end;
  }

  private void uploadRange(TrackedQueue queue, String label, long offset, long bytes) {
    if (bytes > 0) {
      tracer.traceStep(
          queue,
          Step.Kind.UPLOAD,
          label,
          bytes,
          () ->
              queue.recordCommand(
                  queue
                      .getNativeQueue()
                      .enqueueWrite(block.memory, offset, bytes, block.hostAddress + offset)));
      block.recordAccess(queue, queue.getLastSequenceNumber(), true);
    }
  }
}
