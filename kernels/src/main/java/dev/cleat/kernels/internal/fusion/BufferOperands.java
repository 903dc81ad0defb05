package dev.cleat.kernels.internal.fusion;

import dev.cleat.Buffer;
import dev.cleat.Context;

/** Checks the buffers that an algorithm is given, and aligns them for its kernels. */
public final class BufferOperands {
  private BufferOperands() {}

  /** Throws unless two buffers have the same context and the same length. */
  public static void checkSameLength(Buffer<?> first, Buffer<?> second) {
    checkContext(first.context(), second);
    if (second.length() != first.length()) {
      throw new IllegalArgumentException(
          "The buffers must have the same length, but were %s and %s. Slice the longer one."
              .formatted(first.label(), second.label()));
    }
  }

  /** Throws unless the buffer belongs to the context. */
  public static void checkContext(Context context, Buffer<?> buffer) {
    if (buffer.context() != context) {
      throw new IllegalArgumentException(
          buffer.label()
              + " belongs to another context. Copy it through the host, with read and write.");
    }
  }

  /** Whether the elements have their natural alignment. A reinterpreted byte slice may not. */
  public static boolean isAligned(Buffer<?> buffer) {
    return buffer.placement().offset() % Integer.lowestOneBit(buffer.type().bytes()) == 0;
  }

  /** Returns the placement of the buffer, or of an aligned copy that the caller's scope closes. */
  public static Buffer.Placement getAlignedPlacement(Buffer<?> buffer) {
    return (isAligned(buffer) ? buffer : buffer.copy()).placement();
  }

  /**
   * Returns the buffer, or a copy in the caller's scope if no sub-buffer can start at its offset.
   */
  static Buffer<?> getDeviceAligned(Buffer<?> buffer) {
    long alignment = buffer.context().device().alignment();
    return buffer.placement().offset() % alignment == 0 ? buffer : buffer.copy();
  }
}
