package dev.cleat;

import dev.cleat.internal.buffer.BufferStorage;
import dev.cleat.internal.buffer.ElementIterator;
import dev.cleat.internal.buffer.MappedStorage;
import dev.cleat.internal.copy.BufferCopier;
import dev.cleat.internal.copy.BufferFiller;
import dev.cleat.internal.copy.BufferWriter;
import dev.cleat.internal.copy.RectCopier;
import dev.cleat.internal.io.RawFiles;
import dev.cleat.internal.memory.Span;
import dev.cleat.internal.transfer.TypedTransfers;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.AbstractCollection;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;

/**
 * Elements of one {@link Type} in a device's memory.
 *
 * <p>A read waits for the commands before it. A write returns once the caller may modify the
 * source. To transfer a range of elements, take a {@link #slice}: {@code x.slice(10, 20).read()}
 * reads ten.
 *
 * <p>A buffer is also a read-only collection, which downloads as it is iterated. Its equality is
 * identity, and {@link #toString} downloads only the elements that it shows.
 *
 * <p>A method that accesses the elements throws {@link IllegalStateException} if the buffer is
 * closed or mapped, and one that writes them also throws it if the buffer {@link #isReadOnly}. A
 * method that waits throws {@link CleatException} as {@link Context#finish} does.
 *
 * @param <A> the Java array type that holds the elements on the host
 */
public final class Buffer<A> extends AbstractCollection<Object>
    implements Resource, BufferBacked, BufferElements {
  /**
   * An argument for a {@code global} pointer that passes a slice with any alignment. The kernel
   * receives the start of the whole allocation, and must take the {@link #offset} as another
   * argument.
   *
   * @param slice the elements that the kernel accesses
   */
  public record Placement(Buffer<?> slice) {
    /** {@return the distance in bytes from the kernel's pointer to the slice's first element} */
    public long offset() {
      return slice.span().offset();
    }
  }

  final BufferStorage<A> storage;
  private final Context context;

  Buffer(Context context, BufferStorage<A> storage) {
    this.context = context;
    this.storage = storage;
  }

  /** {@return the context that owns this buffer} */
  public Context context() {
    return context;
  }

  /** {@return the element type} */
  public Type<A> type() {
    return storage.getType();
  }

  /** {@return the number of elements, where a vector or a struct counts as one} */
  public long length() {
    return storage.getLength();
  }

  /** {@return the size on the device, in bytes} */
  public long bytes() {
    return storage.getByteSize();
  }

  /**
   * Reads all elements.
   *
   * @return a new array
   * @throws IllegalStateException if the buffer is too long for a Java array
   */
  public A read() {
    return storage.read();
  }

  /**
   * Reads all elements into the start of an array.
   *
   * @param array the destination
   * @return {@code array}
   * @throws IndexOutOfBoundsException if {@code array} is too short
   */
  public A readInto(A array) {
    return storage.readInto(array);
  }

  /**
   * Reads a rectangle of this buffer, viewed as a row-major matrix.
   *
   * @param rect the elements to read
   * @return a new array with the rectangle's rows in sequence
   * @throws IndexOutOfBoundsException if {@code rect} extends beyond the last row
   */
  public A read(Rect rect) {
    return RectCopier.read(storage, rect);
  }

  /**
   * Starts to read the elements as they are after the commands enqueued so far.
   *
   * @return a future of a new array
   */
  public CompletableFuture<A> readAsync() {
    A array = storage.getCodec().createArray(length());
    try (BufferStorage<A> snapshot = BufferCopier.createSnapshot(storage)) {
      return snapshot.readIntoAsync(array);
    }
  }

  /**
   * Reads all elements into an NIO buffer from its position on, without changing the position.
   *
   * @param target a buffer of this type's numbers, or a {@code ByteBuffer} in either byte order
   * @throws IndexOutOfBoundsException if too little of {@code target} remains
   * @throws IllegalArgumentException if {@code target} is read-only or has another element type
   */
  public void readTo(java.nio.Buffer target) {
    TypedTransfers.download(context.engine.transfers, span(), storage.getCodec(), target);
  }

  /**
   * Reads all elements into the start of a segment, in the device's layout.
   *
   * @param target the destination
   * @throws IndexOutOfBoundsException if {@code target} is smaller than {@link #bytes}
   * @throws IllegalArgumentException if {@code target} is read-only
   */
  public void readTo(MemorySegment target) {
    TypedTransfers.download(context.engine.transfers, span(), storage.getCodec(), target);
  }

  /**
   * Replaces all elements.
   *
   * @param values the new elements
   * @return this buffer
   * @throws IndexOutOfBoundsException if {@code values} has another number of elements
   * @throws IllegalArgumentException if a value does not fit the type. No element is then replaced.
   */
  public Buffer<A> write(A values) {
    BufferWriter.write(storage, values);
    return this;
  }

  /**
   * Replaces consecutive elements.
   *
   * @param start the index of the first element to replace
   * @param values the new elements
   * @return this buffer
   * @throws IndexOutOfBoundsException if the elements extend outside this buffer
   * @throws IllegalArgumentException if a value does not fit the type. No element is then replaced.
   */
  public Buffer<A> write(long start, A values) {
    BufferWriter.write(
        storage.slice(start, start + storage.getCodec().countElements(values)), values);
    return this;
  }

  /**
   * Replaces a rectangle of this buffer, viewed as a row-major matrix.
   *
   * @param rect the elements to replace
   * @param values the rectangle's rows in sequence
   * @return this buffer
   * @throws IndexOutOfBoundsException if {@code rect} extends beyond the last row, or its area
   *     differs from the number of values
   */
  public Buffer<A> write(Rect rect, A values) {
    RectCopier.write(storage, rect, values);
    return this;
  }

  /**
   * Replaces all elements with the remaining content of an NIO buffer, without changing its
   * position.
   *
   * @param source a buffer of this type's numbers, or a {@code ByteBuffer} in either byte order
   * @return this buffer
   * @throws IndexOutOfBoundsException if the remaining content has another size
   * @throws IllegalArgumentException if {@code source} has another element type
   */
  public Buffer<A> writeFrom(java.nio.Buffer source) {
    TypedTransfers.upload(context.engine.transfers, span(), storage.getCodec(), source);
    return this;
  }

  /**
   * Replaces all elements with the content of a segment.
   *
   * @param source the new elements, in the device's layout
   * @return this buffer
   * @throws IndexOutOfBoundsException if the size of {@code source} is not {@link #bytes}
   */
  public Buffer<A> writeFrom(MemorySegment source) {
    TypedTransfers.upload(context.engine.transfers, span(), storage.getCodec(), source);
    return this;
  }

  /**
   * Writes the elements to a file in the device's layout, little-endian and with no header.
   *
   * @param file the file to create or replace. A failure leaves an existing file unchanged.
   * @throws java.io.UncheckedIOException if the file cannot be written
   */
  public void save(Path file) {
    RawFiles.save(context.engine.transfers, span(), storage.getCodec(), file);
  }

  /**
   * Reads one element. Each call is a transfer, so use {@link #read()} or {@link #map} for many.
   *
   * @param index the element's index
   * @return the element, boxed as {@link Type} describes
   * @throws IndexOutOfBoundsException if {@code index} is outside this buffer
   */
  public Object get(long index) {
    return new ElementIterator(storage.slice(index, index + 1)).next();
  }

  /**
   * Replaces one element.
   *
   * @param index the element's index
   * @param value the new element, which is converted as a kernel argument is
   * @return this buffer
   * @throws IndexOutOfBoundsException if {@code index} is outside this buffer
   * @throws IllegalArgumentException if {@code value} does not fit the type
   */
  public Buffer<A> set(long index, Object value) {
    BufferFiller.fill(storage.slice(index, index + 1), value);
    return this;
  }

  /**
   * Sets all elements to one value.
   *
   * @param value the new element, which is converted as a kernel argument is
   * @return this buffer
   * @throws IllegalArgumentException if {@code value} does not fit the type
   */
  public Buffer<A> fill(Object value) {
    BufferFiller.fill(storage, value);
    return this;
  }

  /**
   * Copies all elements on the device.
   *
   * @param target a buffer of the same type and length, which may overlap this one
   * @throws IndexOutOfBoundsException if {@code target} has another length
   * @throws IllegalArgumentException if {@code target} has another type or context
   */
  public void copyTo(Buffer<A> target) {
    context.checkSameContext(target.context, target);
    BufferCopier.copy(storage, target.storage);
  }

  /**
   * {@return a new writable buffer with the same elements, copied on the device} The copy of a
   * {@link #snapshot} shares its memory until it is first written.
   */
  public Buffer<A> copy() {
    return new Buffer<>(
        context,
        isReadOnly() ? BufferCopier.duplicateOnWrite(storage) : BufferCopier.duplicate(storage));
  }

  /**
   * Returns a read-only buffer with the elements as they are after the commands enqueued so far. It
   * keeps them when this buffer is written or closed.
   *
   * <p>The two share their memory, and this buffer moves to a copy when it is next written. Cleat
   * copies at once if the buffer is pinned, shared with the host or exported through {@link
   * Interop}, or is a slice of less than a sixteenth of its memory.
   *
   * @return the snapshot, which a kernel accepts for a {@code const} or {@code constant} pointer
   */
  public Buffer<A> snapshot() {
    return new Buffer<>(context, BufferCopier.duplicateOnWrite(storage).markReadOnly());
  }

  /**
   * {@return whether this is a {@link #snapshot} or a view of one, which cannot be written or
   * mapped}
   */
  public boolean isReadOnly() {
    return storage.isReadOnly();
  }

  /**
   * Returns a view of a range of elements, which needs no closing. It can be passed to a kernel. If
   * Cleat cannot analyze that kernel, start it on the {@linkplain Device#alignment device's
   * alignment}, or pass its {@link #placement}.
   *
   * @param from the first index, inclusive
   * @param to the last index, exclusive
   * @return a buffer that shares this buffer's memory
   * @throws IndexOutOfBoundsException unless {@code 0 <= from <= to <= length()}
   */
  public Buffer<A> slice(long from, long to) {
    return new Buffer<>(context, storage.slice(from, to));
  }

  /**
   * Returns a view of the same bytes as another type, which needs no closing.
   *
   * @param <B> the Java array type of the new elements
   * @param newType the element type of the view
   * @return a buffer that shares this buffer's memory
   * @throws IllegalArgumentException if {@link #bytes} is not a multiple of the new element size
   */
  public <B> Buffer<B> reinterpret(Type<B> newType) {
    return new Buffer<>(context, storage.reinterpret(newType));
  }

  /** {@return a kernel argument that passes this slice whatever its alignment} */
  public Placement placement() {
    return new Placement(this);
  }

  /**
   * Tests for shared memory, which slices and reinterpretations of one buffer can have.
   *
   * @param other any buffer
   * @return whether the two have a byte in common
   */
  public boolean overlaps(Buffer<?> other) {
    return !isEmpty() && !other.isEmpty() && span().overlaps(other.span());
  }

  /**
   * Waits for the commands that use this buffer, and maps its elements into host memory.
   *
   * @return the view, which must be closed before the buffer is used again
   */
  public MappedView<A> map() {
    return new MappedView<>(new MappedStorage<>(storage));
  }

  @Override
  public Buffer<A> buffer() {
    return this;
  }

  /**
   * {@return the {@link #length} as an {@code int}}
   *
   * @throws IllegalStateException if the length exceeds {@code Integer.MAX_VALUE}
   */
  @Override
  public int size() {
    if (length() > Integer.MAX_VALUE) {
      throw new IllegalStateException(
          label() + " is too long for size(), which returns an int. Use its length instead.");
    }
    return (int) length();
  }

  @Override
  public boolean isEmpty() {
    return length() == 0;
  }

  @Override
  public Iterator<Object> iterator() {
    return new ElementIterator(storage);
  }

  @Override
  public Object[] toArray() {
    Object[] elements = new Object[size()];
    storage.readBoxedInto(elements);
    return elements;
  }

  @Override
  public boolean isClosed() {
    return storage.isClosed();
  }

  /** Releases the memory, and closes all slices and views of it. A slice closes only itself. */
  @Override
  public void close() {
    storage.close();
  }

  /** {@return the type and the length as messages show them, such as {@code float[3]}} */
  public String label() {
    return storage.getLabel();
  }

  /** {@return the label and the first elements, such as {@code float[3] [1.0 2.0 3.0]}} */
  @Override
  public String toString() {
    return label() + " " + ElementIterator.formatPreview(storage);
  }

  Span span() {
    return storage.getSpan();
  }
}
