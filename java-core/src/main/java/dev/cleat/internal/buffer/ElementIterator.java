package dev.cleat.internal.buffer;

import dev.cleat.CleatException;
import dev.cleat.internal.types.Values;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.StringJoiner;
import java.util.concurrent.CancellationException;

/**
 * Iterates over a buffer's elements. It downloads chunks of growing size, so that reading only the
 * first elements is cheap.
 */
public final class ElementIterator implements Iterator<Object> {
  private static final int MIN_CHUNK_BYTES = 4 << 10;
  private static final int MAX_CHUNK_BYTES = 1 << 20;
  private static final long CHUNK_GROWTH_FACTOR = 4;
  private static final int PREVIEW_LENGTH = 10;

  private final BufferStorage<?> buffer;
  private final int elementBytes;
  private final boolean retainsFailures;
  private ByteBuffer chunk = ByteBuffer.allocate(0);
  private int chunkPosition;
  private long nextIndex;

  public ElementIterator(BufferStorage<?> buffer) {
    this(buffer, false);
  }

  private ElementIterator(BufferStorage<?> buffer, boolean retainsFailures) {
    this.buffer = buffer;
    this.elementBytes = buffer.getType().bytes();
    this.retainsFailures = retainsFailures;
  }

  /** Returns the first elements in brackets, or the reason why they cannot be read. */
  public static String formatPreview(BufferStorage<?> buffer) {
    if (buffer.isClosed()) {
      return "closed";
    }
    try {
      long length = buffer.getLength();
      StringJoiner text = new StringJoiner(" ", "[", length > PREVIEW_LENGTH ? " ...]" : "]");
      new ElementIterator(buffer.slice(0, Math.min(PREVIEW_LENGTH, length)), true)
          .forEachRemaining(element -> text.add(Values.formatElement(element)));
      return text.toString();
    } catch (CleatException | IndexOutOfBoundsException | CancellationException e) {
      return "unread. " + e.getMessage();
    } catch (IllegalStateException e) {
      if (buffer.isClosed()) {
        return "closed";
      }
      return buffer.isMapped() ? "mapped" : "unread. " + e.getMessage();
    }
  }

  @Override
  public boolean hasNext() {
    return nextIndex < buffer.getLength();
  }

  @Override
  public Object next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    if (chunkPosition == chunk.capacity()) {
      downloadNextChunk();
    }
    Object element = buffer.getCodec().decodeElement(chunk, chunkPosition);
    chunkPosition += elementBytes;
    nextIndex++;
    return element;
  }

  private void downloadNextChunk() {
    int targetBytes =
        Math.clamp(CHUNK_GROWTH_FACTOR * chunk.capacity(), MIN_CHUNK_BYTES, MAX_CHUNK_BYTES);
    int count =
        (int) Math.min(buffer.getLength() - nextIndex, Math.max(1, targetBytes / elementBytes));
    byte[] bytes = new byte[count * elementBytes];
    buffer
        .slice(nextIndex, nextIndex + count)
        .downloadChunks(
            (position, window) -> window.get(bytes, (int) position, window.remaining()),
            retainsFailures);
    chunk = ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
    chunkPosition = 0;
  }
}
