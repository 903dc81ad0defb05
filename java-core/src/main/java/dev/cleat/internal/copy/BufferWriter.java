package dev.cleat.internal.copy;

import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.types.Codec;
import dev.cleat.internal.types.StructCodec;

/** Overwrites a buffer with a host array, and leaves it unchanged if an element is rejected. */
public final class BufferWriter {
  /** The smallest half buffer that is written through a temporary buffer. */
  private static final long MIN_TEMPORARY_BYTES = 1 << 20;

  /** An optional temporary buffer takes at most 1/n of the free memory. */
  private static final int FREE_MEMORY_DIVISOR = 8;

  private BufferWriter() {}

  public static <A> void write(BufferStorage<A> target, A values) {
    Codec<A> codec = target.getCodec();
    int count = codec.countElements(values);
    if (count != target.getLength()) {
      throw new IndexOutOfBoundsException(
          ("values must have %s elements to replace %s, but has %s. To write part of the buffer,"
                  + " pass a start index.")
              .formatted(target.getLength(), target.getLabel(), count));
    }
    // A struct can be checked only by encoding it.
    if (codec instanceof StructCodec<?> || isTemporaryFasterThanCheck(target)) {
      try (BufferStorage<A> temporary =
          BufferStorage.allocateFrom(target.getContext(), target.getType(), values)) {
        BufferCopier.copy(temporary, target);
      }
    } else {
      codec.checkOverflow(values);
      target.upload(values);
    }
  }

  /**
   * Whether {@code target} is a large half buffer on a GPU with enough free memory. There a device
   * copy costs far less than a separate overflow check, which reads the host array once more.
   */
  private static boolean isTemporaryFasterThanCheck(BufferStorage<?> target) {
    DeviceContext context = target.getContext();
    return target.getCodec().isHalf()
        && target.getByteSize() >= MIN_TEMPORARY_BYTES
        && context.getDevice().isGpu
        && !context.getDevice().isSimulator()
        && target.getByteSize()
            <= context.getEngine().allocator.getFreeBytes() / FREE_MEMORY_DIVISOR;
  }
}
