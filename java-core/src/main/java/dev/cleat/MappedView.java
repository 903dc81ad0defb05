package dev.cleat;

import dev.cleat.internal.buffer.MappedStorage;

/**
 * A buffer's elements, mapped into host memory for reading and writing without further transfers.
 * While the view is open, nothing else may use the buffer or any slice of its memory. Once the view
 * or the buffer is closed, every access throws {@link IllegalStateException}.
 *
 * @param <A> the Java array type that holds the elements on the host
 */
public final class MappedView<A> implements Resource {
  final MappedStorage<A> storage;

  MappedView(MappedStorage<A> storage) {
    this.storage = storage;
  }

  /** {@return the element type} */
  public Type<A> type() {
    return storage.getBuffer().getType();
  }

  /** {@return the number of elements} */
  public long length() {
    return storage.getBuffer().getLength();
  }

  /**
   * Reads one element.
   *
   * @param index the element's index
   * @return the element, boxed as {@link Type} describes
   * @throws IndexOutOfBoundsException if {@code index} is outside the view
   */
  public Object get(long index) {
    return storage.getElement(index);
  }

  /**
   * Replaces one element.
   *
   * @param index the element's index
   * @param value the new element, which is converted as a kernel argument is
   * @throws IndexOutOfBoundsException if {@code index} is outside the view
   * @throws IllegalArgumentException if {@code value} does not fit the type
   */
  public void set(long index, Object value) {
    storage.setElement(index, value);
  }

  /**
   * Reads a range of elements.
   *
   * @param from the first index, inclusive
   * @param to the last index, exclusive
   * @return a new array
   * @throws IndexOutOfBoundsException unless {@code 0 <= from <= to <= length()}
   */
  public A read(long from, long to) {
    return storage.read(from, to);
  }

  /**
   * Replaces consecutive elements.
   *
   * @param start the index of the first element to replace
   * @param values the new elements
   * @throws IndexOutOfBoundsException if the elements extend outside the view
   * @throws IllegalArgumentException if a value does not fit the type. No element is then replaced.
   */
  public void write(long start, A values) {
    storage.write(start, values);
  }

  @Override
  public boolean isClosed() {
    return storage.isClosed();
  }

  /** Unmaps the buffer, which makes the host's writes visible to the device. */
  @Override
  public void close() {
    storage.close();
  }

  @Override
  public String toString() {
    return (isClosed() ? "closed view of " : "view of ") + storage.getBuffer().getLabel();
  }
}
