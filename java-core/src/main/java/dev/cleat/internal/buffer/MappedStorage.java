package dev.cleat.internal.buffer;

import dev.cleat.internal.memory.Cleanup;
import dev.cleat.internal.memory.HostMapping;
import dev.cleat.internal.types.Codec;
import dev.cleat.internal.types.StructCodec;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.function.ObjIntConsumer;

/**
 * Bounds-checked element access to a buffer that is mapped into host memory.
 *
 * @param <A> the Java array type that holds the elements on the host
 */
public final class MappedStorage<A> {
  /** Reads or writes mapped memory from {@code offset} on. */
  private interface MemoryAction {
    Object apply(ByteBuffer memory, int offset);
  }

  private final BufferStorage<A> buffer;
  private final Codec<A> codec;
  private final int elementBytes;
  private final HostMapping mapping;
  private final Cleanup cleanup;

  /** Waits for the commands that use {@code buffer}, and maps it. */
  public MappedStorage(BufferStorage<A> buffer) {
    this.buffer = buffer;
    this.codec = buffer.getCodec();
    this.elementBytes = buffer.getType().bytes();
    this.mapping = HostMapping.open(buffer.getContext().getEngine().scheduler, buffer.getSpan());
    this.cleanup = buffer.getContext().registerResource(this, mapping::close);
  }

  public BufferStorage<A> getBuffer() {
    return buffer;
  }

  public Object getElement(long index) {
    return accessElements(index, 1, codec::decodeElement);
  }

  public void setElement(long index, Object value) {
    byte[] bytes = codec.toBytes("An element of the view", value);
    accessElements(index, 1, (memory, offset) -> memory.put(offset, bytes));
  }

  /** Copies the elements from {@code from} (inclusive) to {@code to} (exclusive) to a new array. */
  public A read(long from, long to) {
    buffer.checkRange(from, to);
    A array = codec.createArray(to - from);
    forEachChunk(
        from, (int) (to - from), (chunk, arrayIndex) -> codec.decode(chunk, array, arrayIndex));
    return array;
  }

  /** Overwrites elements from {@code start} on, or none if one of {@code values} is rejected. */
  public void write(long start, A values) {
    int count = codec.countElements(values);
    buffer.checkRange(start, start + count);
    codec.checkOverflow(values);
    if (codec instanceof StructCodec<?>) {
      // A struct can be checked only by encoding it, so encode into scratch memory first.
      forEachChunk(
          start,
          count,
          (chunk, arrayIndex) ->
              codec.encode(values, arrayIndex, ByteBuffer.allocate(chunk.remaining())));
    }
    forEachChunk(start, count, (chunk, arrayIndex) -> codec.encode(values, arrayIndex, chunk));
  }

  public boolean isClosed() {
    return mapping.isClosed();
  }

  public void close() {
    cleanup.close();
  }

  /** Passes each chunk of the elements, with the index of its first one relative to start. */
  private void forEachChunk(long start, int count, ObjIntConsumer<ByteBuffer> action) {
    int maxChunkLength = Codec.MAX_ELEMENT_BYTES / elementBytes;
    // An empty range still makes one access, which throws if the mapping is closed.
    for (long done = 0; done == 0 || done < count; done += maxChunkLength) {
      int arrayIndex = (int) done;
      int chunkLength = Math.min(maxChunkLength, count - arrayIndex);
      accessElements(
          start + done,
          chunkLength,
          (memory, offset) -> {
            action.accept(
                memory.slice(offset, chunkLength * elementBytes).order(memory.order()), arrayIndex);
            return memory;
          });
    }
  }

  private Object accessElements(long start, int count, MemoryAction action) {
    buffer.checkRange(start, start + count);
    long position = start * elementBytes;
    try {
      synchronized (mapping) {
        return action.apply(mapping.getWindow(position), HostMapping.getOffsetInWindow(position));
      }
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
