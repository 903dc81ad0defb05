package dev.cleat.internal.copy;

import dev.cleat.Type;
import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.memory.DeviceAllocator.InitialContent;

/** Fills buffers with a kernel or with the driver's command, whichever is faster. */
public final class BufferFiller {
  private BufferFiller() {}

  /** Allocates a buffer that reads as zeros. It is cleared at its first use, unless overwritten. */
  public static <A> BufferStorage<A> allocateZeroed(
      DeviceContext context, Type<A> type, long length) {
    BufferStorage<A> buffer = BufferStorage.allocate(context, type, length, InitialContent.ZEROS);
    if (!ParallelCopyKernels.isFasterForFill(buffer)) {
      return buffer;
    }
    return buffer.initializeOrClose(() ->
        context
            .getEngine()
            .scheduler
            .setZeroFillCommand(
                buffer.getSpan(), () -> ParallelCopyKernels.createClearCommand(buffer)));
  }

  /** Sets every element of {@code target} to {@code value}. */
  public static void fill(BufferStorage<?> target, Object value) {
    byte[] pattern = target.getCodec().toBytes("An element of " + target.getLabel(), value);
    if (ParallelCopyKernels.isFasterForFill(target)
        && ParallelCopyKernels.supportsPattern(pattern)) {
      ParallelCopyKernels.fill(target, pattern);
    } else {
      target.getContext().getEngine().transfers.fill(target.getSpan(), pattern);
    }
  }
}
