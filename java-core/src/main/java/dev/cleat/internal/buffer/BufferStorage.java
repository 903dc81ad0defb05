package dev.cleat.internal.buffer;

import dev.cleat.Type;
import dev.cleat.internal.context.DeviceContext;
import dev.cleat.internal.io.RawFiles;
import dev.cleat.internal.memory.Allocation;
import dev.cleat.internal.memory.Cleanup;
import dev.cleat.internal.memory.DeviceAllocator;
import dev.cleat.internal.memory.DeviceAllocator.InitialContent;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.transfer.ChunkCopier;
import dev.cleat.internal.types.Codec;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A typed range of device memory: either a root that owns an allocation, or a view of part of a
 * root. The allocation is freed when the root is closed, or when it and all its views are
 * unreachable.
 *
 * @param <A> the Java array type that holds the elements on the host
 */
public final class BufferStorage<A> implements AutoCloseable {
  /** Allocates the memory of a new root. */
  public interface Allocator {
    Allocation allocate(long bytes, String label);
  }

  private final DeviceContext context;
  private final Type<A> type;
  private final Codec<A> codec;
  private final long length;
  private final Span span;
  private final Cleanup cleanup;

  /** Null if this is a root. */
  private final @Nullable BufferStorage<?> root;

  /** Whether closing this storage frees the allocation. */
  private final boolean ownsAllocation;

  private volatile boolean closed;
  private @Nullable Object cachedArgument;

  private BufferStorage(DeviceContext context, Type<A> type, long length, Allocation allocation) {
    this.context = context;
    this.type = type;
    this.codec = Codec.of(type);
    this.length = length;
    this.span = allocation.createSpan(this);
    this.root = null;
    this.ownsAllocation = true;
    DeviceAllocator allocator = context.getEngine().allocator;
    this.cleanup = context.registerResource(this, () -> allocator.release(allocation));
  }

  private BufferStorage(
      BufferStorage<?> parent, Type<A> type, long byteOffset, long length, boolean ownsAllocation) {
    this.context = parent.context;
    this.type = type;
    this.codec = Codec.of(type);
    this.length = length;
    this.span = parent.getSpan().slice(byteOffset, length * type.bytes());
    this.root = parent.getRoot();
    this.ownsAllocation = ownsAllocation;
    this.cleanup = parent.cleanup;
  }

  /** Allocates {@code length} elements through {@code allocator}. */
  public static <A> BufferStorage<A> allocate(
      DeviceContext context, Type<A> type, long length, Allocator allocator) {
    long maxLength = Long.MAX_VALUE / type.bytes();
    if (length < 0 || length > maxLength) {
      throw new IllegalArgumentException(
          "length must be %s for a buffer of %s, but was %s."
              .formatted(length < 0 ? "non-negative" : "at most " + maxLength, type, length));
    }
    Allocation allocation =
        allocator.allocate(length * type.bytes(), Codec.of(type).formatLabel(length));
    return new BufferStorage<>(context, type, length, allocation);
  }

  /** Allocates {@code length} elements from the context's pool. */
  public static <A> BufferStorage<A> allocate(
      DeviceContext context, Type<A> type, long length, InitialContent content) {
    return allocate(
        context,
        type,
        length,
        (bytes, label) -> context.getEngine().allocator.allocateBuffer(bytes, label, content));
  }

  /** Allocates {@code length} elements whose values are undefined. */
  public static <A> BufferStorage<A> allocateUninitialized(
      DeviceContext context, Type<A> type, long length) {
    return allocate(context, type, length, InitialContent.UNINITIALIZED);
  }

  /** Allocates a copy of a host array. */
  public static <A> BufferStorage<A> allocateFrom(DeviceContext context, Type<A> type, A values) {
    BufferStorage<A> storage =
        allocate(context, type, Codec.of(type).countElements(values), InitialContent.UPLOAD);
    return storage.initializeOrClose(() -> storage.uploadCheckingEachChunk(values));
  }

  /** Allocates a copy of a file of raw elements. */
  public static <A> BufferStorage<A> allocateFromFile(
      DeviceContext context, Type<A> type, Path file) {
    return RawFiles.load(
        file,
        Codec.of(type),
        (length, source) -> {
          BufferStorage<A> storage = allocateUninitialized(context, type, length);
          return storage.initializeOrClose(() -> storage.uploadChunks(source));
        });
  }

  public DeviceContext getContext() {
    return context;
  }

  public Type<A> getType() {
    return type;
  }

  public Codec<A> getCodec() {
    return codec;
  }

  public long getLength() {
    return length;
  }

  public long getByteSize() {
    return span.bytes();
  }

  /** Returns the name in messages, such as {@code float[3]}. */
  public String getLabel() {
    return codec.formatLabel(length);
  }

  /** Returns the storage that owns the allocation, which may be this one. */
  public BufferStorage<?> getRoot() {
    return root == null ? this : root;
  }

  /** Returns the memory range, or throws {@link IllegalStateException} if this is closed. */
  public Span getSpan() {
    if (isClosed()) {
      throw new IllegalStateException(getLabel() + " is closed.");
    }
    return span;
  }

  /**
   * Returns the memory range if a sub-buffer can start at its offset.
   *
   * @throws IllegalArgumentException otherwise, with a message that lacks its subject and full stop
   */
  public Span getAlignedSpan() {
    long alignment = context.getDevice().alignmentBytes;
    if (getSpan().offset() % alignment != 0 && span.bytes() > 0) {
      throw createAlignmentError(alignment, "on this device");
    }
    return span;
  }

  /** Returns an error on this slice's offset, whose message lacks its subject and full stop. */
  public IllegalArgumentException createAlignmentError(long alignment, String reason) {
    return new IllegalArgumentException(
        ("needs a slice that starts on a multiple of %s bytes %s, but %s starts at byte %s.\nPass"
                + " the whole buffer and an index, the slice's placement, or a copy of it")
            .formatted(alignment, reason, getLabel(), span.offset()));
  }

  /** Returns the value of the last {@link #setCachedArgument} call, or null. */
  public @Nullable Object getCachedArgument() {
    return cachedArgument;
  }

  /**
   * Caches the result of checking this buffer against a kernel parameter. Threads race for the
   * field, so {@code argument} must be immutable.
   */
  public void setCachedArgument(Object argument) {
    cachedArgument = argument;
  }

  /** Returns a view of the elements from {@code from} (inclusive) to {@code to} (exclusive). */
  public BufferStorage<A> slice(long from, long to) {
    checkRange(from, to);
    return new BufferStorage<>(
        this, type, from * type.bytes(), to - from, /* ownsAllocation= */ false);
  }

  /** Returns a view of the same bytes as elements of {@code newType}. */
  public <B> BufferStorage<B> reinterpret(Type<B> newType) {
    long newLength = Codec.of(newType).countElementsInBytes(this, getByteSize());
    return new BufferStorage<>(this, newType, 0, newLength, /* ownsAllocation= */ false);
  }

  /**
   * Returns an independent buffer that shares this one's memory until either is written, or null if
   * the memory cannot be shared.
   */
  public @Nullable BufferStorage<A> tryShare() {
    Allocation alias = context.getEngine().scheduler.copyOnWrite.tryShare(getSpan());
    if (alias == null) {
      return null;
    }
    BufferStorage<?> aliasRoot =
        new BufferStorage<>(context, getRoot().type, getRoot().length, alias);
    return new BufferStorage<>(aliasRoot, type, span.offset(), length, /* ownsAllocation= */ true);
  }

  /** Makes all later writes to this allocation throw, and returns this storage. */
  public BufferStorage<A> markReadOnly() {
    context.getEngine().scheduler.copyOnWrite.markReadOnly(span);
    return this;
  }

  public boolean isReadOnly() {
    return span.isReadOnly();
  }

  /** Downloads all elements into a new array. */
  public A read() {
    return readInto(codec.createArray(length));
  }

  /** Downloads all elements into the start of {@code array}, and returns it. */
  public A readInto(A array) {
    if (codec.countElements(array) < length) {
      throw new IndexOutOfBoundsException(
          "array must hold at least %s elements to read %s, but holds %s. Read a slice instead."
              .formatted(length, getLabel(), codec.countElements(array)));
    }
    downloadChunks(createDecoder(array));
    return array;
  }

  /** Starts a download of all elements into {@code array}, which must be long enough. */
  public CompletableFuture<A> readIntoAsync(A array) {
    return context
        .getEngine()
        .transfers
        .downloadAsync(getSpan(), type.bytes(), createDecoder(array), array);
  }

  /** Downloads all elements into {@code array} as boxed values. It must be long enough. */
  public void readBoxedInto(Object[] array) {
    int elementBytes = type.bytes();
    downloadChunks((position, window) -> {
      int firstIndex = toIndex(position);
      for (int i = 0, count = window.remaining() / elementBytes; i < count; i++) {
        array[firstIndex + i] = codec.decodeElement(window, i * elementBytes);
      }
    });
  }

  /** Uploads {@code values}, which the caller has checked for length and overflow. */
  public void upload(A values) {
    uploadChunks((position, window) -> codec.encode(values, toIndex(position), window));
  }

  /** Uploads all elements, in chunks of whole elements that {@code source} fills. */
  public void uploadChunks(ChunkCopier source) {
    context.getEngine().transfers.upload(getSpan(), type.bytes(), source);
  }

  /** Downloads all elements, in chunks of whole elements that {@code sink} consumes. */
  public void downloadChunks(ChunkCopier sink) {
    downloadChunks(sink, false);
  }

  /** Runs {@code initializer} and returns this storage, or closes it if the initializer throws. */
  public BufferStorage<A> initializeOrClose(Runnable initializer) {
    try {
      initializer.run();
      return this;
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  public boolean isClosed() {
    return closed || cleanup.isClosed();
  }

  /** Frees the allocation if this owns it. Closing any other view affects only that view. */
  @Override
  public void close() {
    closed = true;
    if (ownsAllocation) {
      cleanup.close();
    }
  }

  @Override
  public String toString() {
    return getLabel();
  }

  /** With {@code retainsFailures}, the fault of a launch is also thrown by the next wait. */
  void downloadChunks(ChunkCopier sink, boolean retainsFailures) {
    context.getEngine().transfers.download(getSpan(), type.bytes(), sink, retainsFailures);
  }

  boolean isMapped() {
    return context.getEngine().scheduler.isMapped(span);
  }

  void checkRange(long from, long to) {
    if (from < 0 || to < from || to > length) {
      throw new IndexOutOfBoundsException(
          (to == from + 1 ? "Index " + from : "Range [" + from + ", " + to + ")")
              + " is out of bounds for "
              + getLabel()
              + ".");
    }
  }

  /** Checks each chunk for overflow just before encoding it, so that RAM is read only once. */
  private void uploadCheckingEachChunk(A values) {
    uploadChunks((position, window) -> {
      codec.checkOverflow(values, toIndex(position), window.remaining() / type.bytes());
      codec.encode(values, toIndex(position), window);
    });
  }

  private ChunkCopier createDecoder(A array) {
    return (position, window) -> codec.decode(window, array, toIndex(position));
  }

  private int toIndex(long byteOffset) {
    return (int) (byteOffset / type.bytes());
  }
}
