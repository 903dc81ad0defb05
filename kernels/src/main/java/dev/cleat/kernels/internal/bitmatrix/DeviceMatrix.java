package dev.cleat.kernels.internal.bitmatrix;

import dev.cleat.Buffer;
import dev.cleat.BufferBacked;
import dev.cleat.Context;
import dev.cleat.Type;
import java.util.function.Consumer;

/**
 * A bit matrix in device memory, which owns its buffer. The bit at (row, column) is bit {@code
 * column % 64} of word {@code row * stride + column / 64}. All padding bits of a row are zero, and
 * every operation must keep them zero.
 *
 * @param stride the distance between rows in words, from {@link BitLayout#computeStride}
 */
public record DeviceMatrix(Buffer<long[]> buffer, long rows, long columns, long stride)
    implements BufferBacked, AutoCloseable {
  /** Allocates a matrix whose words, including the padding, are undefined. */
  public static DeviceMatrix createUninitialized(Context context, long rows, long columns) {
    long wordCount = new MatrixSize(rows, columns).countWords();
    return new DeviceMatrix(
        context.uninitialized(Type.ULONG, wordCount),
        rows,
        columns,
        BitLayout.computeStride(columns));
  }

  /**
   * Allocates a matrix and passes it to {@code initializer}, which must write all its words. The
   * matrix is closed if the initializer throws.
   */
  public static DeviceMatrix create(
      Context context, long rows, long columns, Consumer<DeviceMatrix> initializer) {
    DeviceMatrix matrix = createUninitialized(context, rows, columns);
    try {
      initializer.accept(matrix);
      return matrix;
    } catch (RuntimeException | Error e) {
      matrix.close();
      throw e;
    }
  }

  /** Allocates a matrix with no set bits. */
  public static DeviceMatrix createZeros(Context context, long rows, long columns) {
    return create(context, rows, columns, DeviceMatrix::clear);
  }

  /** Like {@link #create}, with the context and dimensions of this matrix, which must be open. */
  public DeviceMatrix createSameSize(Consumer<DeviceMatrix> initializer) {
    checkOpen();
    return create(getContext(), rows, columns, initializer);
  }

  public DeviceMatrix copy() {
    return createSameSize(result -> buffer.copyTo(result.buffer));
  }

  public void clear() {
    buffer.fill(0);
  }

  public Context getContext() {
    return buffer.context();
  }

  public MatrixSize getSize() {
    return new MatrixSize(rows, columns);
  }

  /** Whether both are the same matrix, so that a write to one changes the other. */
  @SuppressWarnings("ReferenceEquality") // Aliasing is the identity of the buffer.
  public boolean isAliasOf(DeviceMatrix other) {
    return buffer == other.buffer;
  }

  /** Throws {@link IllegalStateException} if the matrix is closed. */
  public void checkOpen() {
    if (buffer.isClosed()) {
      throw new IllegalStateException("The " + this + " is closed.");
    }
  }

  /** Checks that both matrices are open and belong to the same context. */
  public void checkCompatible(DeviceMatrix other) {
    checkOpen();
    other.checkOpen();
    if (other.getContext() != getContext()) {
      throw new IllegalArgumentException(
          "Operands must belong to one context, but the %s belongs to another context than the %s."
              .formatted(other, this));
    }
  }

  /** Checks that {@code target} is compatible with this operand, and has the result's size. */
  public void checkTarget(DeviceMatrix target, long resultRows, long resultColumns) {
    checkCompatible(target);
    target.getSize().checkTarget(resultRows, resultColumns);
  }

  @Override
  public void close() {
    buffer.close();
  }

  /** Returns the description for messages, such as {@code 3 x 4 bit matrix}. */
  @Override
  public String toString() {
    return getSize().toString();
  }
}
