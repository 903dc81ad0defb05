package dev.cleat;

/**
 * A value whose data is one buffer, such as a bit matrix. Kernels accept it instead of that buffer,
 * and {@link Scope#keep} keeps that buffer.
 */
public interface BufferBacked {
  /** {@return the backing buffer itself, not a copy} */
  Buffer<?> buffer();

  /**
   * {@return whether a scope can own the buffer} If not, {@link Scope#keep} does not ask for it.
   */
  default boolean isScoped() {
    return true;
  }
}
