package dev.cleat.internal.copy;

import dev.cleat.CleatException;
import dev.cleat.Step;
import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.engine.Engine;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.memory.Span.AccessMode;
import dev.cleat.internal.types.NumericCodec;

/** Copies whole buffers on the device. */
public final class BufferCopier {
  /** The largest buffer that an asynchronous read copies, so that later writes need not wait. */
  private static final long MAX_SNAPSHOT_BYTES = 64 << 20;

  private BufferCopier() {}

  /** Copies between two buffers of one context, which may overlap. */
  public static <A> void copy(BufferStorage<A> source, BufferStorage<A> target) {
    checkSameTypeAndLength(source, target);
    Span from = source.getSpan();
    Span to = target.getSpan();
    if (from.overlaps(to)) {
      try (BufferStorage<A> temporary = duplicate(source)) {
        copy(temporary, target);
      }
    } else if (ParallelCopyKernels.isFasterForCopy(target)) {
      ParallelCopyKernels.copy(source, target);
    } else if (from.bytes() > 0) {
      Engine engine = source.getContext().getEngine();
      engine.scheduler.enqueueCommand(
          Step.Kind.COPY,
          queue ->
              queue.enqueueCopy(
                  from.getNativeMemory(),
                  from.offset(),
                  to.getNativeMemory(),
                  to.offset(),
                  from.bytes()),
          from.toAccess(AccessMode.READ),
          to.toAccess(AccessMode.OVERWRITE));
    }
    source.getContext().getEngine().faults.recordCopy(from.toRegion(), to.toRegion());
  }

  /** Returns a new buffer with the elements of {@code source}. */
  public static <A> BufferStorage<A> duplicate(BufferStorage<A> source) {
    BufferStorage<A> target =
        BufferStorage.allocateUninitialized(
            source.getContext(), source.getType(), source.getLength());
    return target.initializeOrClose(() -> copy(source, target));
  }

  /** Does what {@link #duplicate} does, but defers the copy to the next write where possible. */
  public static <A> BufferStorage<A> duplicateOnWrite(BufferStorage<A> source) {
    BufferStorage<A> alias = source.tryShare();
    return alias != null ? alias : duplicate(source);
  }

  /**
   * Returns the source for an asynchronous read, which the caller closes. It is a copy if {@code
   * buffer} is small and memory is available. Otherwise it is a view, and later writes wait.
   */
  public static <A> BufferStorage<A> createSnapshot(BufferStorage<A> buffer) {
    try {
      return buffer.getByteSize() <= MAX_SNAPSHOT_BYTES
          ? duplicate(buffer)
          : buffer.slice(0, buffer.getLength());
    } catch (CleatException outOfMemory) {
      return buffer.slice(0, buffer.getLength());
    }
  }

  private static void checkSameTypeAndLength(BufferStorage<?> source, BufferStorage<?> target) {
    boolean isSameType =
        source.getType().equals(target.getType())
            || (source.getCodec() instanceof NumericCodec<?> from
                && target.getCodec() instanceof NumericCodec<?> to
                && from.getLaneCount() == to.getLaneCount()
                && from.isCompatibleWith(to));
    if (!isSameType || source.getLength() != target.getLength()) {
      String message =
          ("Cannot copy %s to %s: target must have the same element type and length. Slice or"
                  + " reinterpret one of them to match the other.")
              .formatted(source.getLabel(), target.getLabel());
      throw isSameType
          ? new IndexOutOfBoundsException(message)
          : new IllegalArgumentException(message);
    }
  }
}
